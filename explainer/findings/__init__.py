"""What is true of a model and its rows: numbers, never sentences."""

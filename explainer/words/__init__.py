"""Numbers and findings as plain text: the only place that rounds or phrases."""

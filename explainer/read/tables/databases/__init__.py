"""Tables that stay where they live. No driver is imported until a database is named."""

"""Whole documents, as text or bytes. Nothing here writes a file."""

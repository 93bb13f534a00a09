"""Frozen values in the user's own columns and units."""

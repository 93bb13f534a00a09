"""Columns that the table lacks, or holds in an earlier form: put forward, and then proved."""

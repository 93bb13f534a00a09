"""Keeping the user's text from being read as Markdown."""

import re


def as_markdown(text: str) -> str:
    """Text that Markdown shows as it is, in a line or in a table's cell."""
    escaped = re.sub(r"([\\`*_\[\]<>|&~$#!])", r"\\\1", text)
    return re.sub(r"^(\s*\d*)([-+=.)])(?=\s|$|[-+=])", r"\1\\\2", escaped)

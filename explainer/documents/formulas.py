"""Keeps a spreadsheet from running a CSV cell as a formula."""

import re

# Both patterns mean the same to Python and to pyarrow's RE2.
FORMULA = r"^(\s*[-+=@]|[\t\r])"
HARMLESS = r"^\s*([-+]?[$€£¥₩]?[0-9., ]*[0-9]\.?([eE][-+]?[0-9]+)? ?[%€]?|-+)\s*$"


def as_text_cell(text: str) -> str:
    """The text, after an apostrophe if it looks like a formula. A signed number is not one."""
    return f"'{text}" if re.match(FORMULA, text) and not re.match(HARMLESS, text) else text

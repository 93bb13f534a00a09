"""Keeps a spreadsheet from running a cell of text as a formula."""

import re
from typing import Any

# Both patterns mean the same to Python and to pyarrow's RE2.
FORMULA = r"^(\s*[-+=@]|[\t\r])"
HARMLESS = r"^\s*([-+]?[$€£¥₩]?[0-9., ]*[0-9]\.?([eE][-+]?[0-9]+)? ?[%€]?|-+)\s*$"


def as_text_cell(text: str) -> str:
    """The text, after an apostrophe if it looks like a formula. A signed number is not one."""
    return f"'{text}" if re.match(FORMULA, text) and not re.match(HARMLESS, text) else text


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    """To an XlsxWriter sheet, whose own `write` would turn it into formulas and links."""
    if text.startswith("<r>"):  # `write_string` would pass it on as XML
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text, style)

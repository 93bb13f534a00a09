"""Lines of a delimited file that are not rows: comments, and rows caught between two quotes."""

import csv
import re
from collections.abc import Sequence

from explainer.numerals import numeral

_COMMENT = re.compile(r"#+(\s.*|[^\W\d]+( .*)?|\W*)", re.DOTALL)


def is_comment(line: str, separator: str) -> bool:
    """For a line with the wrong number of cells. "#1042,basic" is a row that was cut short."""
    has_cells = re.search(rf"{re.escape(separator)}[^\s{re.escape(separator)}]", line)
    return bool(_COMMENT.fullmatch(line) and not has_cells)


def swallows_rows(lines: Sequence[str], separator: str, width: int) -> bool:
    """Whether a record of several lines is really several rows, joined by stray quotes."""
    try:
        next(csv.reader(lines, delimiter=separator, strict=True))
    except csv.Error:  # the quote that ends the cell was meant to open another
        return True
    rows = [line.replace('"', "").split(separator) for line in lines if line.strip()]
    if any(len(row) != width for row in rows):
        return False
    numbers = [{at for at, cell in enumerate(row) if numeral(cell)} for row in rows]
    return min(len(rows), width) > 2 or bool(numbers[0] & numbers[-1])

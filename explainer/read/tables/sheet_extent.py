"""How far a sheet's cells reach. Loading a sheet fills the whole rectangle around them."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from explainer.errors import ExplainerError
from explainer.limits import MAX_COLUMNS, MAX_EMPTY_CELLS, MAX_EMPTY_PER_FILLED

_EXCEL_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"[^<>]*+(?<!/)>')
_OPEN_TAG = re.compile(rb"<table:(?:covered-)?(table|table-row|table-cell)([ />][^<>]*)")
_SPANS = re.compile(rb'number-(rows|columns)-spanned="(\d{1,12})"')
_REPEATS = re.compile(rb'-repeated="(\d{1,12})"')


Merge = tuple[tuple[int, int], tuple[int, int]]  # its first and last row and column, from 0


class Place(NamedTuple):
    row: int  # from 1
    column: int  # from 0


class Extent:
    def __init__(self) -> None:
        self.filled = 0
        self.lowest = self.rightmost = (0, 0)  # a row and a column, each from 1
        self.merges: list[Merge] = []  # only in OpenDocument, whose reader does not give them
        self.empty_formulas: list[Place] = []
        self.percentages: Counter[int] = Counter()  # numbers shown so, by column from 0

    def reach(self, row: int, column: int) -> None:
        if row > self.lowest[0]:
            self.lowest = row, column
        if column > self.rightmost[1]:
            self.rightmost = row, column

    def add_excel_rows(self, xml: bytes) -> None:
        cells = _EXCEL_CELL.findall(xml)
        self.filled += len(cells)
        for letters, row in dict(cells).items():  # the last of each column
            self.reach(int(row), column_number(letters))

    def add_excel_percentages(self, xml: bytes, styles: set[int]) -> None:
        listed = b"|".join(b"%d" % style for style in styles)
        cell = rb'<(?:\w+:)?c(?=[^<>]* s="(?:%b)")(?![^<>]* t="[^n])[^<>]* r="([A-Z]{1,3})\d'
        for letters, count in Counter(re.findall(cell % listed + rb"[^<>]*+(?<!/)>", xml)).items():
            self.percentages[column_number(letters) - 1] += count

    def add_open_cell(self, row: int, column: int, attributes: bytes) -> None:
        self.filled += 1
        self.reach(row, column)
        if spans := dict(_SPANS.findall(attributes)):
            high, wide = int(spans.get(b"rows", 1)), int(spans.get(b"columns", 1))
            self.merges.append(((row - 1, column - 1), (row + high - 2, column + wide - 2)))

    def check(self, where: str) -> None:
        area = self.lowest[0] * self.rightmost[1]
        if area > MAX_EMPTY_CELLS + MAX_EMPTY_PER_FILLED * self.filled:
            cells = " and ".join(map(_address, dict.fromkeys([self.rightmost, self.lowest])))
            raise ExplainerError(
                f"The cells in {where} reach as far as {cells}, with millions of empty ones "
                "between. Delete the rows and columns outside the table, or save it as CSV."
            )


def open_document_extents(blocks: Iterable[bytes]) -> list[Extent]:
    """Of each sheet. This format gives a cell no address, and says how often it is repeated."""
    sheets, sheet, row, column, height = [], Extent(), 0, 0, 1
    for tag, attributes in (found for block in blocks for found in _OPEN_TAG.findall(block)):
        repeats = _REPEATS.search(attributes)
        count = int(repeats[1]) if repeats else 1
        if tag == b"table":
            sheet, row = Extent(), 0
            sheets.append(sheet)
        elif tag == b"table-row":
            row, column, height = row + count, 0, count
        else:
            column += count
            if b'value-type="percentage"' in attributes:
                repeated = range(column - count, min(column, MAX_COLUMNS))
                sheet.percentages.update(dict.fromkeys(repeated, height))
            if b"value-type" in attributes:
                sheet.add_open_cell(row, column, attributes)
            elif b":formula=" in attributes and attributes.endswith(b"/"):  # not even an empty text
                sheet.empty_formulas.append(Place(row, column - count))
    return sheets


def column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _address(cell: tuple[int, int]) -> str:
    (row, column), letters = cell, ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row}"

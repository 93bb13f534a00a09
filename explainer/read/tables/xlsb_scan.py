"""How far an .xlsb sheet reaches, its percentages, and its formulas that were never worked out."""

import struct
from collections.abc import Iterator

from explainer.read.tables.percent_formats import percent_styles
from explainer.read.tables.sheet_extent import Extent, Place

_ROW, _TEXT_FORMULA, _NUMBER_FORMULA, _SHEET, _CALCULATION = 0, 8, 9, 156, 157
_FORMAT, _STYLE, _CELL_STYLES = 44, 47, 617
_FILLED_CELLS, _FORMULAS, _NUMBERS = range(2, 12), range(8, 12), (2, 5, 9)
_STAND_INS = {_TEXT_FORMULA: bytes(4), _NUMBER_FORMULA: bytes(8)}  # an empty text, and 0


def sheet_link(book: bytes, sheet: str) -> str:
    """The id under which the workbook links to the sheet's part."""
    links = {}
    for kind, at in _records(book):
        if kind == _SHEET:
            link, at = _text(book, at + 8)
            links[_text(book, at)[0]] = link
    return links[sheet]


def scan_cells(book: bytes, sheet: bytes, styles: bytes) -> Extent:
    """As in .xls, a program that cannot work a formula out stores the same stand-in for all."""
    extent, row, has_values = Extent(), 0, _was_calculated(book)
    percent = _percent_styles(styles)
    for kind, at in _records(sheet):
        if kind == _ROW:
            row = _number(sheet, at) + 1
        elif kind in _FILLED_CELLS:
            column = _number(sheet, at)
            extent.filled += 1
            extent.reach(row, column + 1)
            if kind in _NUMBERS and _number(sheet, at + 4) & 0xFFFFFF in percent:
                extent.percentages[column] += 1
            if kind in _FORMULAS and not has_values:
                has_values = kind not in _STAND_INS or not sheet.startswith(
                    _STAND_INS[kind], at + 8
                )
                extent.empty_formulas.append(Place(row, column))
    if has_values:
        extent.empty_formulas.clear()
    return extent


def _percent_styles(styles: bytes) -> set[int]:
    codes, formats = {}, []
    for kind, at in _records(styles):
        if kind == _FORMAT:
            codes[struct.unpack_from("<H", styles, at)[0]] = _text(styles, at + 2)[0]
        elif kind == _STYLE:
            formats.append(struct.unpack_from("<H", styles, at + 2)[0])
        elif kind == _CELL_STYLES:  # those before it are named styles, which no cell points to
            formats.clear()
    return percent_styles(formats, codes)


def _was_calculated(book: bytes) -> bool:
    """Whether it has settings for that, which do not ask for it to be done on opening."""
    places = (at for kind, at in _records(book) if kind == _CALCULATION)
    return any(not book[at + 24] & 1 for at in places)


def _records(data: bytes) -> Iterator[tuple[int, int]]:
    """The kind of each, and where its body starts."""
    at = 0
    while at < len(data):
        kind, at = _short_number(data, at)
        size, at = _short_number(data, at)
        yield kind, at
        at += size


def _short_number(data: bytes, at: int) -> tuple[int, int]:
    """Seven bits to a byte, in up to four. Also gives where it ends."""
    number, shift = data[at] & 127, 7
    while data[at] > 127 and shift < 28:
        at += 1
        number |= (data[at] & 127) << shift
        shift += 7
    return number, at + 1


def _number(data: bytes, at: int) -> int:
    number: int = struct.unpack_from("<I", data, at)[0]
    return number


def _text(data: bytes, at: int) -> tuple[str, int]:
    end = at + 4 + 2 * _number(data, at)
    return data[at + 4 : end].decode("utf-16-le", "replace"), end

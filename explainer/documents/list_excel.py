"""Writes columns as an Excel workbook."""

import io
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from math import isfinite
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from explainer.arrow import encode
from explainer.documents.formulas import write_text
from explainer.documents.list_columns import AsNumbers, AsTyped, ListColumn
from explainer.errors import ExplainerError
from explainer.limits import MAX_EXCEL_CELL, MAX_EXCEL_COLUMNS, MAX_EXCEL_ROWS
from explainer.model.cell_values import NUMBER_TYPES, is_blank, without_midnight
from explainer.numerals import bare_parts

Cell = tuple[Any, str | None]  # a value and its number format
_PROPERTIES = {"created": datetime(1980, 1, 1)}  # not today, so the same rows give the same bytes


def check_row_count(rows: int, table_name: str) -> None:
    if rows > MAX_EXCEL_ROWS:
        raise _too_big(f"{MAX_EXCEL_ROWS:,} rows, and {table_name} has more")


def write_workbook(header: list[str], slices: Iterator[list[ListColumn]], out: BinaryIO) -> int:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    if len(header) > MAX_EXCEL_COLUMNS:
        raise _too_big(f"{MAX_EXCEL_COLUMNS:,} columns")
    packed = io.BytesIO()
    try:
        with TemporaryDirectory() as scratch:
            book = Workbook(packed, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
            book.set_properties(_PROPERTIES)
            try:
                rows = _fill(book, header, slices)
                book.close()
            finally:
                _close_scratch_files(book)
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError that it wraps
    out.write(packed.getbuffer())
    return rows


def _close_scratch_files(book: Any) -> None:
    """XlsxWriter leaves one open when the disk fills, and Python would complain of it at exit."""
    for sheet in book.worksheets():
        with suppress(OSError):
            sheet.row_data_fh.close()


def _fill(book: Any, header: list[str], slices: Iterator[list[ListColumn]]) -> int:
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})

    @cache
    def style(code: str | None) -> Any:
        return None if code is None else book.add_format({"num_format": code})

    for position, name in enumerate(header):
        sheet.set_column(position, position, min(40, max(12, len(name) + 4)))
        _write(sheet, 0, position, name, bold)
    rows = 0
    for columns in slices:
        for cells in zip(*map(_cells, columns), strict=True):
            rows += 1
            for position, (value, code) in enumerate(cells):
                _write(sheet, rows, position, value, style(code))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, rows, len(header) - 1)
    return rows


def _write(sheet: Any, row: int, column: int, value: Any, style: Any) -> None:
    if not isinstance(value, str):
        sheet.write(row, column, value, style)
    elif len(value) > MAX_EXCEL_CELL:
        raise _too_big(f"{MAX_EXCEL_CELL:,} characters in a cell, and row {row:,} has more")
    else:
        write_text(sheet, row, column, value, style)


def _cells(column: ListColumn) -> list[Cell]:
    if isinstance(column, AsNumbers):
        return list(map(_as_stored, column.numbers.tolist()))
    if isinstance(column, AsTyped):
        codes, texts = encode(column.strings)
        distinct = [_as_typed(text, column) for text in texts]
    else:
        codes, distinct = column.codes, list(map(_as_stored, column.values))
    distinct.append((None, None))
    return [distinct[code] for code in codes.tolist()]


def _as_typed(text: str, column: AsTyped) -> Cell:
    """A number where Excel can show it as it was typed, such as 1.50 but not 007."""
    parts = bare_parts(text)
    if parts is None:
        return text, None
    whole, mark, fraction, power = parts
    is_too_long = len(whole) > 15 or len(fraction) > 25
    is_odd_power = len(power) not in (0, 4) or power[1:2].isdigit()  # Excel writes E+05
    if is_too_long or is_odd_power or (mark and mark != column.decimal_mark()):
        return text, None
    code = "0." + "0" * len(fraction) if fraction else "0"
    return float(text.replace(",", ".")), None if power or len(code) > 12 else code


def _as_stored(value: Any) -> Cell:
    if is_blank(value):
        return None, None
    if isinstance(value, date) and value.year >= 1900:
        return _as_date(without_midnight(value))
    if isinstance(value, Decimal) and len(f"{value.copy_abs():f}".replace(".", "").strip("0")) > 15:
        return f"{value:f}", None
    is_long_code = isinstance(value, int) and abs(value) >= 10**15
    is_number = isinstance(value, NUMBER_TYPES) and not is_long_code and isfinite(value)
    return value if is_number else str(value), None


def _as_date(value: date) -> Cell:
    if not isinstance(value, datetime):
        return value, "yyyy-mm-dd"
    if value.microsecond % 1_000:  # Excel keeps milliseconds
        return str(value), None
    return value, "yyyy-mm-dd hh:mm:ss"


def _too_big(limit: str) -> ExplainerError:
    return ExplainerError(f"An Excel sheet holds at most {limit}. Write the list as .csv.")

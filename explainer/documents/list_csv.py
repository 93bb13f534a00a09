"""Writes columns as CSV that Excel opens correctly."""

import codecs
import csv
import io
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, BinaryIO

import msgspec
import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from explainer.arrow import are_numbers, from_numpy, from_strings, scalars, text_bytes
from explainer.documents.formulas import FORMULA, HARMLESS, as_text_cell
from explainer.documents.list_columns import AsNumbers, AsTyped, ListColumn
from explainer.model.cell_values import is_blank, without_midnight


def write_csv(
    header: list[str], slices: Iterator[list[ListColumn]], out: BinaryIO, separator: str
) -> int:
    heading = io.StringIO()
    csv.writer(heading, delimiter=separator).writerow(map(as_text_cell, header))
    out.write(codecs.BOM_UTF8 + heading.getvalue().encode())
    between, ending, nothing = scalars(separator, "\r\n", "")
    rows = 0
    for columns in slices:
        fields = [_fields(cells, separator) for cells in columns]
        lines = pc.binary_join_element_wise(*fields, between, null_handling="replace")
        out.write(text_bytes(pc.binary_join_element_wise(lines, nothing, ending)))
        rows += len(lines)
    return rows


def _fields(cells: ListColumn, separator: str) -> Any:
    """The column's cells as they go between the separators."""
    if isinstance(cells, AsTyped):
        return _escaped(cells.strings, separator)
    if isinstance(cells, AsNumbers):
        return _numbers(cells.numbers, separator)
    texts = from_strings([_as_text(label, separator) for label in [*cells.values, None]])
    positions = cells.codes.astype(np.int64) % len(texts)
    return _escaped(texts, separator).take(from_numpy(positions))


def _numbers(numbers: NDArray[Any], separator: str) -> Any:
    """JSON has the shortest digits that read back exactly, and is written ten times as fast."""
    text = msgspec.json.encode(numbers.tolist())[1:-1].replace(b"null", b"").decode()
    cells = pc.list_flatten(pc.split_pattern(from_strings([text]), ","))
    return pc.replace_substring(cells, ".", ",") if separator == ";" else cells


def _as_text(value: Any, separator: str) -> str:
    if is_blank(value):
        return ""
    text = f"{value:f}" if isinstance(value, Decimal) else str(without_midnight(value))
    return text.replace(".", ",") if separator == ";" and isinstance(value, float) else text


def _escaped(strings: Any, separator: str) -> Any:
    """Searching all of a column's bytes at once spares most columns the work cell by cell."""
    present = text_bytes(strings)
    if any(sign in present for sign in b"-+=@\t\r") and not are_numbers(strings):
        risky = pc.and_not(*(pc.match_substring_regex(strings, p) for p in (FORMULA, HARMLESS)))
        strings = pc.if_else(risky, pc.binary_replace_slice(strings, 0, 0, "'"), strings)
    if any(mark in present for mark in f'"\r\n{separator}'.encode()):
        quote, nothing = scalars('"', "")
        doubled = pc.replace_substring(strings, '"', '""')
        quoted = pc.binary_join_element_wise(quote, doubled, quote, nothing)
        strings = pc.if_else(
            pc.match_substring_regex(strings, f'["\r\n{separator}]'), quoted, strings
        )
    return strings

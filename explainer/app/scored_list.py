"""The scored list: every row of a table as it came, with some columns added."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import chain, count, islice
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa

from explainer.arrow import from_numpy, to_numpy
from explainer.documents.list_columns import AsNumbers, AsTyped, AsValues, ListColumn
from explainer.documents.list_csv import write_csv
from explainer.documents.list_excel import check_row_count, write_workbook
from explainer.errors import UsageError
from explainer.model.schema import Ints
from explainer.read.tables.cells import Cells, CodedCells, Table, TextCells, between
from explainer.read.tables.read_table import read_parts
from explainer.read.tables.spelling import fold

ROWS_AT_ONCE = 20_000
Parts = Iterator[tuple[Table, float]]


class AddedColumns(NamedTuple):
    """Columns to add. Row `i` gets `column[codes[i]]` of each, so text is built once per group."""

    codes: Ints
    columns: Mapping[str, Sequence[str | int | float | None]]


def write_listing(
    source: Any,
    out: BinaryIO,
    suffix: str,
    annotate: Callable[[Table], AddedColumns],
    *,
    sheet: str | int | None = None,
    progress: Callable[[float], None] | None = None,
    survey: Callable[[Iterable[Table]], None] | None = None,
) -> int:
    """Writes `.csv` or `.xlsx` and returns the number of rows.

    Where the source comes in several parts, `survey` sees them all before any is annotated.
    """
    suffix = suffix.lower()
    if suffix not in (".csv", ".xlsx"):
        raise UsageError(f'A list cannot be written as "{suffix}". Name a .csv or .xlsx file.')
    parts = read_parts(source, sheet=sheet)
    if suffix == ".xlsx":
        parts = _within_excel(parts)
    if survey is not None:
        parts = _surveyed(parts, survey) or read_parts(source, sheet=sheet)
    scored = ((table, annotate(table), done) for table, done in parts)
    table, added, done = next(scored)
    slices = _slices(chain([(table, added, done)], scored), progress or (lambda share: None))
    if suffix == ".xlsx":
        return write_workbook(_header(table, added), slices, out)
    return write_csv(_header(table, added), slices, out, _separator(table))


def _surveyed(parts: Parts, survey: Callable[[Iterable[Table]], None]) -> Parts | None:
    """An only part, which needs no survey. Several are used up, and must be read again."""
    first = list(islice(parts, 2))
    if len(first) == 1:
        return iter(first)
    survey(table for table, _ in chain(first, parts))
    return None


def _within_excel(parts: Parts) -> Parts:
    """Counts the rows before any is scored or written."""
    kept, rows = [], 0
    for table, done in parts:
        kept.append((table, done))
        rows += len(table)
        check_row_count(rows, table.name)
    return iter(kept)


def _separator(table: Table) -> str:
    """Where decimal commas are the custom, Excel puts a comma-separated line in one cell."""
    first = table.columns[0]
    is_custom = isinstance(first, TextCells) and first.spelling.separator == ";"
    return ";" if is_custom and first.spelling and first.spelling.evident_mark != "." else ","


def _header(table: Table, added: AddedColumns) -> list[str]:
    header = [table.headings.get(name, name) for name in table.names]
    taken = set(map(fold, header))
    for name in added.columns:
        choices = chain([name], (f"{name}_{number}" for number in count(2)))
        header.append(next(choice for choice in choices if fold(choice) not in taken))
        taken.add(fold(header[-1]))
    return header


def _slices(
    scored: Iterable[tuple[Table, AddedColumns, float]], progress: Callable[[float], None]
) -> Iterator[list[ListColumn]]:
    """The table's columns and the added ones, some rows at a time."""
    before = 0.0
    for table, added, done in scored:
        for start in range(0, len(table), ROWS_AT_ONCE):
            end = min(start + ROWS_AT_ONCE, len(table))
            used, codes = np.unique(added.codes[start:end], return_inverse=True)
            extra = [
                AsValues(codes, [column[c] for c in used]) for column in added.columns.values()
            ]
            yield [*(_listed(between(cells, start, end)) for cells in table.columns), *extra]
            progress(before + (done - before) * end / len(table))
        before = done
    progress(1.0)


def _listed(cells: Cells) -> ListColumn:
    if isinstance(cells, TextCells):
        return AsTyped(cells.strings, lambda: cells.spelling.mark)
    if isinstance(cells, CodedCells):
        return AsValues(cells.codes, list(map(_copied, cells.labels)))
    stored = cells.values if cells.stored is None else cells.stored
    if not isinstance(stored, np.ndarray):  # one of pandas's own arrays
        codes, values = stored.factorize()
        return AsValues(codes, list(map(_copied, values.tolist())))
    if stored.dtype.kind not in "iuf" or np.isinf(stored).any():
        return _listed(cells.coded)
    if stored.dtype == np.float32:  # 0.1, not the 0.10000000149 that it widens to
        digits = pa.chunked_array([from_numpy(stored).cast(pa.string())])
        return AsNumbers(to_numpy(digits.cast(pa.float64()), np.float64, np.nan))
    return AsNumbers(stored)


def _copied(value: Any) -> Any:
    """A moment with a zone or nanoseconds is text, since no date in Excel can hold those."""
    nanoseconds = getattr(value, "nanosecond", 0)
    return str(value) if isinstance(value, datetime) and (value.tzinfo or nanoseconds) else value

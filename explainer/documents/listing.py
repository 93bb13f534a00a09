"""The scored list: every row of a table as it came, with some columns added."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from explainer.documents.listing_csv import write_csv
from explainer.documents.listing_excel import within_excel, write_workbook
from explainer.errors import UsageError
from explainer.model.schema import Ints
from explainer.read.cells import Cells, Coded, Table, between
from explainer.read.spelling import fold
from explainer.read.tables import read_parts

ROWS_AT_ONCE = 20_000


class Added(NamedTuple):
    """Columns to add. Row `i` gets `column[codes[i]]` of each, so text is built once per group."""

    codes: Ints
    columns: Mapping[str, Sequence[str | int | float | None]]


def write_listing(
    source: Any,
    out: BinaryIO,
    suffix: str,
    annotate: Callable[[Table], Added],
    *,
    sheet: str | int | None = None,
    progress: Callable[[float], None] | None = None,
) -> int:
    """Writes `.csv` or `.xlsx` and returns the number of rows. A CSV source is streamed."""
    writer = {".csv": write_csv, ".xlsx": write_workbook}.get(suffix.lower())
    if writer is None:
        raise UsageError(f'A list cannot be written as "{suffix}". Name a .csv or .xlsx file.')
    parts = read_parts(source, sheet=sheet)
    if writer is write_workbook:
        parts = within_excel(parts)
    scored = ((table, annotate(table), done) for table, done in parts)
    table, added, done = next(scored)
    slices = _slices(chain([(table, added, done)], scored), progress or (lambda share: None))
    return writer(_header(table, added), slices, out)


def _header(table: Table, added: Added) -> list[str]:
    header = [table.headings.get(name, name) for name in table.names]
    taken = set(map(fold, header))
    for name in added.columns:
        choices = chain([name], (f"{name}_{number}" for number in count(2)))
        header.append(next(choice for choice in choices if fold(choice) not in taken))
        taken.add(fold(header[-1]))
    return header


def _slices(
    scored: Iterable[tuple[Table, Added, float]], progress: Callable[[float], None]
) -> Iterator[list[Cells]]:
    """The table's columns and the added ones, some rows at a time."""
    before = 0.0
    for table, added, done in scored:
        for start in range(0, len(table), ROWS_AT_ONCE):
            end = min(start + ROWS_AT_ONCE, len(table))
            used, codes = np.unique(added.codes[start:end], return_inverse=True)
            extra = [Coded(codes, [column[c] for c in used]) for column in added.columns.values()]
            yield [*(between(cells, start, end) for cells in table.columns), *extra]
            progress(before + (done - before) * end / len(table))
        before = done
    progress(1.0)

"""The rows that may have been left by a filter that was typed by hand, such as `age <= 60`."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from explainer.match.raw_table import RawColumn, RawTable
from explainer.match.recovery.row_sets import RowSet, is_unique
from explainer.match.recovery.splits import usual_sizes
from explainer.model.schema import Ints

SHARES_TRIED = 3
MOST_FILTERS = 40
MOST_DROPPED, RARE = 0.2, 0.01  # as shares of the rows


def filtered_by_hand(table: RawTable, sets: Iterable[RowSet], size: int | None) -> Iterator[RowSet]:
    """`size` is that of the training rows, which says how many a limit must have dropped."""
    columns = [each for each in (*table.columns.values(), table.outcome) if not is_unique(each)]
    for row_set in sets:
        rows = row_set.rows
        found = [kept for each in columns for kept in _without_a_rare_label(each, rows)]
        for count in _counts_giving(size, len(rows)) if size else ():
            found += [kept for each in columns for kept in _within_a_limit(each, rows, count)]
        distinct = {kept.tobytes(): kept for kept in found}
        for kept in islice(distinct.values(), MOST_FILTERS):
            yield row_set.trimmed_to(kept)


def _counts_giving(size: int, most: int) -> list[int]:
    """The numbers of rows of which one of the commonest splits leaves so many, or none does."""
    counts = range(most - 1, max(int(most * (1 - MOST_DROPPED)), size), -1)
    near = (n for n in counts if any(abs(n * x - size) < 2 for x in (0.8, 0.75, 0.7)))
    found = [count for count in near if size in usual_sizes(count)[:SHARES_TRIED]]
    return [*found, size] if most * (1 - MOST_DROPPED) < size < most else found


def _without_a_rare_label(column: RawColumn, rows: Ints) -> Iterator[Ints]:
    if column.numbers is None and column.has_few_levels:
        levels = column.levels.of_rows[rows]
        counts = np.bincount(levels)
        rarest = np.where(counts > 0, counts, len(rows)).argmin()
        if counts[rarest] <= RARE * len(rows):
            yield rows[levels != rarest]


def _within_a_limit(column: RawColumn, rows: Ints, count: int) -> Iterator[Ints]:
    """A comparison drops blanks too."""
    if column.numbers is None:
        return
    for values in (column.numbers[rows], -column.numbers[rows]):
        kept = rows[values <= np.partition(values, count - 1)[count - 1]]
        if len(kept) == count:
            yield kept

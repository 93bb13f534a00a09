"""Sets of rows so many that only an exact split can prove one: trimmed, filtered or shuffled."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from explainer.match.recovery.hand_filters import filtered_by_hand
from explainer.match.recovery.outliers import by_chosen_columns, without_outliers
from explainer.match.recovery.results import Puzzle
from explainer.match.recovery.row_sets import RowSet
from explainer.match.recovery.splits import COMMON_SEEDS, usual_sizes

MOST_ROWS = 100_000
SETS_TRIMMED, SETS_FILTERED = 4, 2
SHUFFLE_SEEDS = COMMON_SEEDS[:3]
SHARES_TRIED = 4

RarerRows = Callable[[Puzzle, Sequence[RowSet], int | None], Iterator[RowSet]]


def trimmed(puzzle: Puzzle, sets: Sequence[RowSet], size: int | None) -> Iterator[RowSet]:
    """By a usual rule, or by one filter. `size` is that of the training rows, if it is known."""
    if len(puzzle.table) <= MOST_ROWS:
        yield from without_outliers(puzzle.table, puzzle.named_columns, sets[:SETS_TRIMMED])
        yield from filtered_by_hand(puzzle.table, sets[:SETS_FILTERED], size)


def rarest(puzzle: Puzzle, sets: Sequence[RowSet], size: int | None) -> Iterator[RowSet]:
    """In another order, or without the outliers of columns that were picked by hand."""
    if len(puzzle.table) > MOST_ROWS:
        return
    for row_set in sets[:SETS_TRIMMED]:
        if could_give(row_set, size):
            yield from _shuffled(row_set)
    picked = by_chosen_columns(puzzle.table, puzzle.named_columns, sets[:SETS_FILTERED])
    yield from (each for each in picked if could_give(each, size))


def could_give(row_set: RowSet, size: int | None) -> bool:
    """Whether so many training rows are all of these, or one of the commonest shares."""
    count = len(row_set.rows)
    return size in (None, count, *usual_sizes(count)[:SHARES_TRIED])


def _shuffled(row_set: RowSet) -> Iterator[RowSet]:
    """The script shuffled the table that it read, or the one that it wrote."""
    for seed in SHUFFLE_SEEDS:
        order = np.random.RandomState(seed).permutation(len(row_set.rows))
        for own in (order, np.argsort(order)):
            yield replace(row_set, rows=row_set.rows[own], shuffle_seed=seed)

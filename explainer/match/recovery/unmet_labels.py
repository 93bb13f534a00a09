"""Proves a linear model's split by the dummies of a column such as an identifier.

A label that no training row had leaves its coefficient at exactly 0, however early the solver
stopped. Any other label moves it.
"""

from collections.abc import Iterable

import numpy as np

from explainer.match.recovery.results import Puzzle
from explainer.match.recovery.row_sets import RowSet
from explainer.match.recovery.splits import Split

FEWEST_OF_EACH = 20  # labels, met and unmet: no other split shares so many by chance


def split_by_unmet_labels(
    puzzle: Puzzle, places: Iterable[tuple[RowSet, Split]]
) -> tuple[RowSet, Split] | None:
    for name, is_met in _met_labels(puzzle).items():
        levels, flags = np.array(list(is_met)), np.array(list(is_met.values()))
        if min(flags.sum(), (~flags).sum()) < FEWEST_OF_EACH:
            continue
        column = puzzle.table.columns[name].levels
        for row_set, split in places:
            learned = column.of_rows[row_set.rows[split.training]]
            if np.array_equal(np.bincount(learned, minlength=column.blank + 1)[levels] > 0, flags):
                return row_set, split
        break
    return None


def _met_labels(puzzle: Puzzle) -> dict[str, dict[int, bool]]:
    """For each column and each level that has a dummy, whether that has a coefficient."""
    optimum, found = puzzle.checksums.optimum, dict[str, dict[int, bool]]()
    assert optimum is not None
    for feature, weights in zip(optimum.inputs.features, optimum.weights.T, strict=True):
        if (named := puzzle.named[feature.column]) and named.level is not None:
            found.setdefault(named.column, {})[named.level] = bool(weights.any())
    return found

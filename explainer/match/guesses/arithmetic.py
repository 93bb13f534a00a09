"""The sums, differences, products and ratios that an input is most likely to be."""

from collections.abc import Callable, Iterator
from heapq import nsmallest
from itertools import combinations

import numpy as np

from explainer.match.formulas import is_one_more, usual_formulas, worked_out
from explainer.match.guesses.evidence import checked_trees
from explainer.match.raw_table import RawTable
from explainer.match.recovery.results import Puzzle
from explainer.match.recovery.row_sets import is_unique
from explainer.model.schema import Floats

MOST_COLUMNS, MOST_COUNTS, LARGEST_COUNT = 14, 4, 20
KEPT_BY_SCALER, KEPT_BY_CUTS = 4, 12
NEAR = 0.15  # of a scaler's spread; it may have seen only a part of the rows
CUTS, NEAREST = 12, 60
ERROR = 2e-7  # a tree works in single precision


def amounts_of(table: RawTable) -> dict[str, Floats]:
    """The columns that a formula may be made of."""
    columns = (c for c in table.columns.values() if c.numbers is not None and not is_unique(c))
    amounts = sorted(columns, key=lambda each: each.is_flag)[:MOST_COLUMNS]
    own = (c for c in table.columns.values() if c in amounts)
    return {c.name.strip(): c.numbers for c in own if c.numbers is not None}


def formulas_of_counts(table: RawTable) -> Iterator[str]:
    """Such as the size of a family, and whether someone is alone."""
    counts = [name for name, numbers in amounts_of(table).items() if _is_count(numbers)]
    for first, second in combinations(counts[:MOST_COUNTS], 2):
        yield from (f"({first} + {second}{rest})" for rest in (" + 1", "", " = 0", " > 0"))


def _is_count(numbers: Floats) -> bool:
    return bool(
        numbers.min() == 0 and 1 < numbers.max() <= LARGEST_COUNT and not (numbers % 1).any()
    )


def nearest_formulas(puzzle: Puzzle, index: int) -> list[str]:
    numbers = amounts_of(puzzle.table)
    if (screen := _screen(puzzle, index)) is None:
        return []
    (gap_of, most), gaps = screen, {}
    is_logged = "log" in puzzle.schema.columns[index].name.lower()
    for formula in usual_formulas(numbers):
        values = worked_out(formula, numbers.__getitem__)
        if _is_possible(formula, values):
            gaps[formula] = min(map(gap_of, _curves(values[~np.isnan(values)], is_logged)))
    return nsmallest(most, (x for x in gaps if gaps[x] < 1), key=gaps.__getitem__)


def _curves(values: Floats, is_logged: bool) -> Iterator[Floats]:
    """The search takes the logarithm itself, of whichever formula it is given."""
    yield values
    if is_logged and values.min() >= 0:
        yield np.log1p(values)
    if is_logged and values.min() > 0:
        yield np.log(values)


def _is_possible(formula: str, values: Floats) -> bool:
    """To a sum of millions, single precision would lose an added 1, so that is no other formula."""
    if np.isinf(values).any() or np.isnan(values).all():
        return False
    return not is_one_more(formula) or bool(np.nanstd(values) * ERROR < 0.01)


def _screen(puzzle: Puzzle, index: int) -> tuple[Callable[[Floats], float], int] | None:
    """How far some values are from being this input's, under 1 if near; and how many to keep."""
    checksums = puzzle.checksums
    if (scaled := checksums.scaled.get(index)) is not None:
        mean, spread = scaled.moments.mean, np.sqrt(scaled.moments.variance)

        def by_moments(values: Floats) -> float:
            return float(max(abs(values.mean() - mean), abs(values.std() - spread)) / spread / NEAR)

        return (by_moments, KEPT_BY_SCALER) if spread > 0 else None
    cuts = _first_cuts(puzzle, index)
    return ((lambda values: _gap_from_cuts(values, cuts)), KEPT_BY_CUTS) if len(cuts) else None


def _first_cuts(puzzle: Puzzle, index: int) -> Floats:
    """Those of the largest questions, whose rows lie closest together."""
    sized = []
    for tree in (each.tree for each in checked_trees(puzzle.checksums)):
        for node in np.flatnonzero(tree.asks == index):
            edges = tree.answer(tree.children[node][0]).edges
            sized += [(-tree.weights[node], edge) for edge in edges if np.isfinite(edge)]
    return np.array(list(dict.fromkeys(edge for _, edge in sorted(sized)))[:CUTS])


def _gap_from_cuts(values: Floats, cuts: Floats) -> float:
    """Mostly the share of them that are not midway between two values."""
    if cuts.min() < values.min() or cuts.max() > values.max():
        return np.inf
    distinct = np.unique(values)
    below = distinct[(np.searchsorted(distinct, cuts)[:, None] - np.arange(1, NEAREST)).clip(min=0)]
    mirrors, error = 2 * cuts[:, None] - below, 2 * ERROR * (np.abs(cuts[:, None]) + np.abs(below))
    is_met = np.searchsorted(distinct, mirrors + error) > np.searchsorted(distinct, mirrors - error)
    off_centre = abs(np.mean(values < np.median(cuts)) - 0.5)
    return float(1 - is_met.any(axis=1).mean() + off_centre / len(cuts))

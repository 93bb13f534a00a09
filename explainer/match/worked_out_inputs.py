"""Looks for the formulas of inputs that the model names and the table lacks.

The likeliest are added to the table, and the usual search then proves one of them or none.
"""

from collections.abc import Callable, Iterator, Sequence
from heapq import nsmallest

import numpy as np

from explainer.match.formulas import usual_formulas, worked_out
from explainer.match.recovery.results import Puzzle
from explainer.match.recovery.row_sets import is_unique
from explainer.model.evidence import Evidence
from explainer.model.schema import Floats, Kind
from explainer.model.tree import Tree

MOST_INPUTS, MOST_COLUMNS, MOST_ROWS = 6, 14, 50_000
KEPT_BY_SCALER, KEPT_BY_CUTS = 4, 12
NEAR = 0.15  # of a scaler's spread; it may have seen only a part of the rows
TREES, CUTS, NEAREST = 10, 12, 60
LEAST_EVIDENCE = 9.0  # a few small questions could suit one of so many formulas by luck
ERROR = 2e-7  # a tree works in single precision


def likely_formulas(puzzle: Puzzle, missing: Sequence[int]) -> dict[int, list[str]]:
    columns = [c for c in puzzle.table.columns.values() if c.numbers is not None]
    amounts = [c for c in columns if not is_unique(c)]
    amounts = sorted(amounts, key=lambda each: each.is_flag)[:MOST_COLUMNS]
    numbers = {c.name.strip(): c.numbers for c in columns if c in amounts and c.numbers is not None}
    are_numbers = all(puzzle.schema.columns[index].kind is Kind.NUMBER for index in missing)
    if len(missing) > MOST_INPUTS or len(puzzle.table) > MOST_ROWS or not are_numbers:
        return {}
    found = {}
    if puzzle.checksums.tree_count:
        missing = [index for index in missing if _evidence(puzzle, index) >= LEAST_EVIDENCE]
    for index in missing:
        if (screen := _screen(puzzle, index)) is None:
            continue
        (gap_of, most), gaps = screen, {}
        for formula in usual_formulas(numbers):
            values = worked_out(formula, numbers.__getitem__)
            if _is_possible(formula, values) and (gap := gap_of(values[~np.isnan(values)])) < 1:
                gaps[formula] = gap
        found[index] = nsmallest(most, gaps, key=gaps.__getitem__)
    return found


def proved_formulas(evidence: Evidence, likely: dict[int, list[str]]) -> tuple[str, ...]:
    """None unless each stands for an input that it was put forward for, on the training rows."""
    is_doubted = any(not doubt.is_about_test for doubt in evidence.doubts)
    if is_doubted or not evidence.data_is_training or evidence.preparation is None:
        return ()
    inputs = enumerate(evidence.preparation.as_config["preparation"].get("inputs", ()))
    formulas = {each for own in likely.values() for each in own}
    used = {index: each["column"] for index, each in inputs if each.get("column") in formulas}
    is_due = all(formula in likely.get(index, ()) for index, formula in used.items())
    return tuple(used.values()) if is_due else ()


def _questions(puzzle: Puzzle, index: int) -> Iterator[tuple[Tree, int]]:
    for number in range(min(puzzle.checksums.tree_count, TREES)):
        tree = puzzle.checksums.tree(number).tree
        yield from ((tree, int(node)) for node in np.flatnonzero(tree.asks == index))


def _evidence(puzzle: Puzzle, index: int) -> float:
    """Roughly, the log of the odds against another formula dividing the rows exactly alike."""
    sides = (
        tree.sizes[list(tree.children[node])].min() for tree, node in _questions(puzzle, index)
    )
    return float(sum(0.5 * np.log1p(np.pi * rows) for rows in sides))


def _is_possible(formula: str, values: Floats) -> bool:
    """To a sum of millions, single precision would lose an added 1, so that is no other formula."""
    if np.isinf(values).any() or np.isnan(values).all():
        return False
    return not formula.endswith(" + 1)") or bool(np.nanstd(values) * ERROR < 0.01)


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
    for tree, node in _questions(puzzle, index):
        edges = tree.answer(tree.children[node][0]).edges
        sized += [(-tree.sizes[node], edge) for edge in edges if np.isfinite(edge)]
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

"""Finds a forest's training rows from its leaves, once all but the split is settled."""

from typing import NamedTuple

import numpy as np

from explainer.match.recovery.drawn_rows import Draws, training_order
from explainer.model.schema import Floats, Ints
from explainer.read.models.sklearn.checksums import Checksums, CountedTree

MOST_ROWS, MOST_TREES = 3_000, 200
FEWEST_CELLS = 6  # for each training row; with fewer, the search does not converge


class Deduced(NamedTuple):
    order: Ints  # positions among the rows, as the learner got them
    is_unique: bool  # False where a row that was left out could stand in for one of them


def can_be_deduced(checksums: Checksums, rows: int) -> bool:
    first = checksums.tree(0)
    has_totals = first.by_class is not None or first.sums is not None
    is_bagged = first.draws is not None and checksums.row_draws is None
    return is_bagged and has_totals and rows <= MOST_ROWS


def deduced_split(
    checksums: Checksums, values: list[Floats], outcome: Floats, answers: Floats
) -> Deduced | None:
    """`values` are the model's inputs for every row that it may have learned from."""
    trees = [checksums.tree(number) for number in range(min(checksums.tree_count, MOST_TREES))]
    draws = _draws(trees, values, outcome)
    if draws is None or np.count_nonzero(draws.totals) < FEWEST_CELLS * len(draws.times):
        return None
    if (order := training_order(draws)) is None:
        return None
    twins = draws.twins(order)
    for row, others in twins:
        if (answers[others] != answers[row]).any() or (outcome[others] != outcome[row]).any():
            return None  # the test would depend on which of them was left out
    rows = np.column_stack(values)
    return Deduced(order, all((rows[others] == rows[row]).all() for row, others in twins))


def _draws(trees: list[CountedTree], values: list[Floats], outcome: Floats) -> Draws | None:
    times, cells, totals, start = [], [], [], 0
    for counted in trees:
        tree, leaves = counted.tree, counted.tree.route(values)
        stored = tree.weights[:, None] if counted.by_class is None else counted.by_class
        classes = np.zeros(len(outcome)) if counted.by_class is None else outcome
        if counted.draws is None or leaves.min() < 0 or not (classes < stored.shape[1]).all():
            return None
        times.append(counted.draws)
        cells.append(start + leaves * stored.shape[1] + classes.astype(np.intp))
        totals.append((stored * (tree.asks < 0)[:, None]).ravel())
        start += stored.size
    return Draws(np.column_stack(times), np.column_stack(cells), np.concatenate(totals))

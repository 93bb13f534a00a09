"""The best way to share out one column's categories, in each of several nodes.

A cell is one category in one node. A blank counts as one more category.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from explainer.fit.cart.cases import Cases, Labels
from explainer.fit.cart.impurity import first_best, gain_terms, tied_with, x_log_x
from explainer.fit.cart.runs import Runs
from explainer.fit.cart.scan import NO_SPLIT
from explainer.fit.settings import Settings
from explainer.model.schema import Bools, Column, Floats, Ints

FEW_CATEGORIES = 10  # up to this many in a node, every division is tried
CHUNK_SIZE = 1 << 17
POWER_STEPS = 8


class Grouping(NamedTuple):
    gains: Floats  # per node
    cells: Runs  # each node's cells
    codes: Ints  # per cell: its category
    branches: Ints  # per cell: the child that it goes to


class CategoryTotals(NamedTuple):
    criterion: str
    runs: Runs
    totals: Floats  # (2 + classes, cells): rows, weight, then each class's weight or the residuals

    @property
    def weights(self) -> Floats:
        return np.asarray(self.totals[1])

    @property
    def amounts(self) -> Floats:
        return self.totals[2:]


def category_codes(values: Floats, column: Column) -> Labels:
    return column.codes(values).astype(np.min_scalar_type(column.blank_code))


def branches_of(grouping: Grouping, nodes: Ints, codes: Labels) -> Ints:
    """The branch of each case, given its node and its category."""
    width = int(grouping.codes.max()) + 1
    cells, keys = grouping.cells.owners * width + grouping.codes, nodes * width + codes
    if cells[-1] > len(keys):
        return grouping.branches[cells.searchsorted(keys)]
    by_key = np.empty(cells[-1] + 1, dtype=np.intp)
    by_key[cells] = grouping.branches
    return by_key.take(keys)


def best_grouping(codes: Labels, cases: Cases, settings: Settings) -> Grouping:
    cells, categories = _find_cells(codes, cases)
    runs = cells.runs
    gains, goes_right = best_in_any_order(cells, orderings(cells), settings.min_leaf)
    if cases.classes > 2 or settings.min_leaf > 1:  # otherwise the ordering is known to be best
        for nodes, members in _small_nodes(cells):
            gains[nodes], goes_right[members] = _best_of_all(cells, members, settings.min_leaf)
    branches = (goes_right ^ runs.spread(goes_right[runs.starts])).astype(np.intp)
    if settings.multiway:
        has_room = (runs.sizes > 1) & (runs.sizes <= (settings.max_leaves or len(codes)))
        has_room &= runs.reduce(np.minimum, cells.totals[0]) >= settings.min_leaf
        gains = np.where(has_room, multiway_gains(cells), gains)
        branches = np.where(runs.spread(has_room), runs.positions.astype(np.intp) - 1, branches)
    return Grouping(gains, runs, categories, branches)


def best_in_any_order(
    cells: CategoryTotals, orders: Iterable[Floats], min_leaf: float
) -> tuple[Floats, Bools]:
    """Each node's best gain from a cut between sorted cells, and the cells that then go right."""
    runs = cells.runs
    gains, goes_right = np.full(len(runs), NO_SPLIT), np.zeros(len(cells.weights), dtype=np.bool_)
    for scores in orders:
        found, sides = _best_in_order(cells, scores, min_leaf)
        goes_right = np.where(runs.spread(tied_with(found) > gains), sides, goes_right)
        gains = np.maximum(found, gains)
    return gains, goes_right


def _find_cells(codes: Labels, cases: Cases) -> tuple[CategoryTotals, Ints]:
    """The cells that hold any case, and the category of each."""
    width = int(codes.max()) + 1
    slots = cases.runs.numbered(width * cases.classes)
    slots += codes.astype(slots.dtype) * cases.classes
    if len(cases.runs) * width * cases.classes > 4 * len(slots):  # most would be empty
        keys, slots = np.unique(slots // cases.classes, return_inverse=True)
        slots *= cases.classes
    else:
        keys = np.arange(len(cases.runs) * width)
    slots += cases.labels
    tally = cases.tally(slots.astype(np.intp, copy=False), len(keys) * cases.classes)
    counts, weights, amounts = (part.reshape(len(keys), -1).T for part in tally)
    channels = amounts if cases.residuals is None else sum(amounts)
    totals = np.vstack([sum(counts), sum(weights), channels])
    used = np.flatnonzero(totals[0])
    nodes, categories = np.divmod(keys[used].astype(np.intp), width)
    return CategoryTotals(
        cases.criterion, Runs(np.bincount(nodes)), totals.take(used, axis=1)
    ), categories


def orderings(cells: CategoryTotals, tried_whole: int = FEW_CATEGORIES) -> Iterator[Floats]:
    """Scores to sort the cells by. With two classes or a number, the mean holds the best split.

    With more classes no order is sure to. These are the share of the node's commonest class, and
    the place along the axis on which the categories' mixes differ most.
    """
    runs, means = cells.runs, cells.amounts / cells.weights
    if len(means) <= 2:
        yield means[-1]
    elif runs.sizes.max() > tried_whole:
        totals = runs.sums(cells.amounts)
        yield means[runs.spread(totals.argmax(axis=0)), np.arange(means.shape[1])]
        means -= runs.spread(totals / runs.sums(cells.weights))
        axes = means[:, runs.first_best((means**2).sum(axis=0) * cells.weights)]
        for _ in range(POWER_STEPS):
            scores = (means * runs.spread(axes)).sum(axis=0)
            axes = runs.sums(means * (scores * cells.weights))
            axes /= np.maximum(np.abs(axes).max(axis=0), 1e-300)
        yield scores


def _best_in_order(cells: CategoryTotals, scores: Floats, min_leaf: float) -> tuple[Floats, Bools]:
    runs = cells.runs
    order = np.lexsort((scores, runs.owners))
    left = runs.running(cells.totals.take(order, axis=1))
    gains = _gains(cells.criterion, left, runs.spread(runs.sums(cells.totals)), min_leaf)
    places = runs.first_best(gains)
    goes_right = np.empty(len(order), dtype=np.bool_)
    goes_right[order] = np.arange(len(order)) > runs.spread(places)
    return gains[places], goes_right


def _small_nodes(cells: CategoryTotals) -> Iterator[tuple[Ints, Ints]]:
    """Nodes with equally few cells, a chunk at a time, and those cells as (nodes, cells)."""
    sizes = cells.runs.sizes
    for size in np.unique(sizes[(sizes > 1) & (sizes <= FEW_CATEGORIES)]).tolist():
        nodes = np.flatnonzero(sizes == size)
        step = max((CHUNK_SIZE >> size) // len(cells.amounts), 1)
        for first in range(0, len(nodes), step):
            chunk = nodes[first : first + step]
            yield chunk, cells.runs.starts[chunk, None] + np.arange(size)


def _best_of_all(cells: CategoryTotals, members: Ints, min_leaf: int) -> tuple[Floats, Bools]:
    divisions = _divisions(members.shape[1])
    totals = cells.totals[:, members]
    gains = _gains(cells.criterion, totals @ divisions, totals.sum(axis=2, keepdims=True), min_leaf)
    return gains.max(axis=1), divisions.T[first_best(gains.T)] > 0


@cache
def _divisions(size: int) -> Floats:
    """(cells, divisions): 1 for the cells on one side, in every way to make two sides."""
    return (np.arange(1, 1 << (size - 1)) >> np.arange(size)[:, None] & 1).astype(np.float64)


def _gains(criterion: str, side: Floats, whole: Floats, min_leaf: float) -> Floats:
    """Both are totals, as in `CategoryTotals`."""
    gains = gain_terms(criterion, side[2:], side[1], whole[2:], whole[1]).sum(axis=0)
    return np.where(np.minimum(side[0], whole[0] - side[0]) >= min_leaf, gains, NO_SPLIT)


def multiway_gains(cells: CategoryTotals) -> Floats:
    def purity(amounts: Floats, weights: Floats) -> Floats:
        if cells.criterion == "entropy":
            return np.asarray(x_log_x(amounts).sum(axis=0) - x_log_x(weights))
        return np.asarray((amounts**2).sum(axis=0) / weights)

    sums = cells.runs.sums
    whole = purity(sums(cells.amounts), sums(cells.weights))
    return sums(purity(cells.amounts, cells.weights)) - whole

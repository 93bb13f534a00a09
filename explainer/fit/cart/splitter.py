"""Finds and makes the best split of every node in one level of a tree."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from explainer.fit.cart.bin_totals import Counts, inherited_counts
from explainer.fit.cart.cases import Cases, Labels
from explainer.fit.cart.categories import Grouping, best_grouping, branches_of, category_codes
from explainer.fit.cart.impurity import first_best
from explainer.fit.cart.number_cuts import best_cuts
from explainer.fit.cart.ranks import rank
from explainer.fit.cart.runs import Runs
from explainer.fit.cart.scan import NO_SPLIT, Cuts
from explainer.fit.settings import Settings
from explainer.model.schema import Bools, Floats, Ints, Kind, Rows
from explainer.threads import Mapper

ROW_BITS = 32
ROW_MASK = 2**ROW_BITS - 1
Categories = dict[int, tuple[int, ...]]  # the codes that each child received


class Splits(NamedTuple):
    """The best split of each node, and the searches that it was chosen from."""

    gains: Floats
    columns: Ints
    branches: Ints  # 0 where the node cannot be split
    cuts: Cuts
    groupings: dict[int, Grouping]


class Children(NamedTuple):
    rows: Ints
    runs: Runs
    extremes: Ints  # (children, 2): after a cut, the first and last row in the order that was cut
    categories: Categories  # after any other split


class Splitter:
    def __init__(self, table: Rows, settings: Settings, mapper: Mapper) -> None:
        self.settings, self.mapper = settings, mapper
        columns = table.schema.columns
        offered = range(len(columns)) if settings.columns is None else settings.columns
        ordered = [index for index in offered if columns[index].kind is not Kind.CATEGORY]
        self.ranks = rank(table, ordered, mapper)
        self._counts: Counts = {}
        self.categories = {
            index: category_codes(table.values[index], columns[index])
            for index in offered
            if columns[index].kind is Kind.CATEGORY
        }

    def search(self, rows: Ints, cases: Cases, parents: Ints) -> Splits:
        """`parents` are places among the nodes that were searched last."""

        def group(codes: Labels) -> Grouping:
            return best_grouping(codes.take(rows, mode="wrap"), cases, self.settings)

        found = self.mapper(group, self.categories.values())
        nodes = np.arange(len(cases.runs))
        if len(self.ranks.columns):
            known = inherited_counts(self.ranks, rows, cases, parents, self._counts, self.mapper)
            least = self.settings.min_leaf
            cuts, self._counts = best_cuts(self.ranks, rows, cases, known, least, self.mapper)
            columns = self.ranks.columns[cuts.orderings]
        else:
            cuts, columns = Cuts(np.full(len(nodes), NO_SPLIT), nodes, nodes), nodes
        groupings: dict[int, Grouping] = dict(zip(self.categories, found, strict=True))
        gains = np.array([cuts.gains, *(grouping.gains for grouping in groupings.values())])
        winners = first_best(gains)
        branches = np.full(len(nodes), 2)
        for option, (index, grouping) in enumerate(groupings.items(), start=1):
            won = winners == option
            columns = np.where(won, index, columns)
            branches[won] = grouping.cells.reduce(np.maximum, grouping.branches)[won] + 1
        best = gains[winners, nodes]
        return Splits(best.clip(min=0), columns, branches * (best > NO_SPLIT / 2), cuts, groupings)

    def divide(self, rows: Ints, runs: Runs, splits: Splits, chosen: Bools) -> Children:
        """The rows of the chosen nodes, regrouped by child. Siblings are neighbours."""
        branches = splits.branches * chosen
        first_child, count = branches.cumsum() - branches, int(branches.sum())
        # Other rows go to a child past the last. The smallest integers are the quickest to sort.
        child = runs.spread(np.where(chosen, first_child, count).astype(np.min_scalar_type(count)))
        categories: Categories = {}
        is_cut = chosen.copy()
        for index, grouping in splits.groupings.items():
            if (won := chosen & (splits.columns == index)).any():
                is_cut &= ~won
                inside = runs.spread(won)
                codes = self.categories[index].take(rows[inside])
                taken = branches_of(grouping, runs.owners[inside], codes)
                child[inside] += taken.astype(child.dtype)
                categories |= _codes_by_child(grouping, won, first_child)
        if is_cut.any():
            asked = runs.spread(splits.cuts.orderings * self.ranks.codes.shape[1])
            asked += rows
            asked[:] = self.ranks.codes.take(asked, mode="wrap")
            child += asked > runs.spread(np.where(is_cut, splits.cuts.codes, ROW_MASK))
            asked <<= ROW_BITS
            rows = np.bitwise_or(asked, rows, out=asked)  # so that extreme codes name their rows
        return _regroup(rows, child, count, categories)


def _regroup(rows: Ints, child: Ints, count: int, categories: Categories) -> Children:
    order = child.argsort(kind="stable")
    bounds = child.searchsorted(np.arange(count + 1, dtype=child.dtype), sorter=order)
    runs, rows = Runs(bounds[1:] - bounds[:-1]), rows.take(order[: bounds[-1]], mode="wrap")
    extremes = np.array([runs.reduce(np.minimum, rows), runs.reduce(np.maximum, rows)]).T
    rows &= ROW_MASK
    return Children(rows, runs, extremes & ROW_MASK, categories)


def _codes_by_child(grouping: Grouping, won: Bools, first_child: Ints) -> Categories:
    cells = grouping.cells.spread(won)
    children = (grouping.cells.spread(first_child) + grouping.branches)[cells]
    names, sizes = np.unique(children, return_counts=True)
    codes = tuple(grouping.codes[cells][children.argsort(kind="stable")].tolist())
    spans = pairwise([0, *sizes.cumsum().tolist()])
    return {name: codes[slice(*span)] for name, span in zip(names.tolist(), spans, strict=True)}

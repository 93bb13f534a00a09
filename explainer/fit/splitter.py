"""Finds and makes the best split of every node in one level of a tree."""

from typing import NamedTuple

import numpy as np

from explainer.fit.cases import Cases
from explainer.fit.categories import Grouping, best_grouping, category_codes, find_cells
from explainer.fit.impurity import first_best
from explainer.fit.ordered import best_cuts
from explainer.fit.ranks import Mapper, rank
from explainer.fit.runs import Runs
from explainer.fit.scan import NO_SPLIT, Cuts
from explainer.fit.settings import Settings
from explainer.model.schema import Bools, Floats, Ints, Kind, Rows

ROW_BITS = 32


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
    categories: dict[int, tuple[int, ...]]  # otherwise, the codes that each child received


class Splitter:
    def __init__(self, table: Rows, settings: Settings, mapper: Mapper) -> None:
        self.settings, self.mapper = settings, mapper
        self.ranks = rank(table, mapper)
        self.categories = {
            index: category_codes(table.values[index], column)
            for index, column in enumerate(table.schema.columns)
            if column.kind is Kind.CATEGORY
        }

    def search(self, rows: Ints, cases: Cases) -> Splits:
        def group(codes: Ints) -> Grouping:
            return best_grouping(codes.take(rows), cases, self.settings)

        found = self.mapper(group, self.categories.values())
        groupings: dict[int, Grouping] = dict(zip(self.categories, found, strict=True))
        nodes = np.arange(len(cases.runs))
        if len(self.ranks.columns):
            cuts = best_cuts(self.ranks, rows, cases, self.settings.min_leaf, self.mapper)
            columns = self.ranks.columns[cuts.orderings]
        else:
            cuts, columns = Cuts(np.full(len(nodes), NO_SPLIT), nodes, nodes), nodes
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
        child = runs.spread(np.where(chosen, first_child, count).astype(np.min_scalar_type(count)))
        categories: dict[int, tuple[int, ...]] = {}
        is_cut = chosen.copy()
        for index, grouping in splits.groupings.items():
            if (won := chosen & (splits.columns == index)).any():
                is_cut &= ~won
                inside, cells = runs.spread(won), grouping.cells.spread(won)
                codes = self.categories[index].take(rows[inside])
                targets = (grouping.cells.spread(first_child) + grouping.branches)[cells]
                child[inside] = targets[find_cells(codes, Runs(runs.sizes[won]))[2]]
                categories |= _codes_by_child(grouping.codes[cells], targets)
        if is_cut.any():
            codes = self.ranks.codes.take(
                runs.spread(splits.cuts.orderings * self.ranks.codes.shape[1]) + rows
            ).astype(np.intp)
            child += codes > runs.spread(np.where(is_cut, splits.cuts.codes, 1 << ROW_BITS))
            rows = codes << ROW_BITS | rows  # so that a child's extreme codes name their rows
        children = Runs(np.bincount(child, minlength=count)[:count])
        rows = rows.take(child.argsort(kind="stable")[: children.ends[-1]])
        extremes = np.column_stack([children.reduce(end, rows) for end in (np.minimum, np.maximum)])
        mask = (1 << ROW_BITS) - 1
        return Children(rows & mask, children, extremes & mask, categories)


def _codes_by_child(codes: Ints, children: Ints) -> dict[int, tuple[int, ...]]:
    names, sizes = np.unique(children, return_counts=True)
    runs, listed = Runs(sizes), tuple(codes[children.argsort(kind="stable")].tolist())
    spans = zip(names.tolist(), runs.starts.tolist(), runs.ends.tolist(), strict=True)
    return {child: listed[start:end] for child, start, end in spans}

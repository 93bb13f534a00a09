"""A tree while it grows. Nodes are numbered level by level, and siblings are neighbours."""

from functools import cache, partial

import numpy as np

from explainer.fit.cases import Summary
from explainer.fit.pruning import best_first, prune
from explainer.fit.questions import cut_conditions, set_conditions
from explainer.fit.settings import Settings
from explainer.fit.splitter import Children
from explainer.model.conditions import Condition
from explainer.model.schema import Bools, Floats, Ints, Kind, Rows
from explainer.model.tree import Origin, Tree, preorder


class Sapling:
    def __init__(self, table: Rows, settings: Settings) -> None:
        self.table, self.settings = table, settings
        self.summaries: list[Summary] = []
        self.extremes = [np.zeros((1, 2), dtype=np.intp)]
        self.categories: dict[int, tuple[int, ...]] = {}
        self.children = [range(0)]
        self.asks: list[tuple[Ints, Ints]] = []  # the nodes split in each level, and their columns
        self.offers: dict[int, tuple[int, float]] = {}  # under `max_leaves`: branches and gain

    def choose(self, nodes: Ints, branches: Ints, gains: Floats) -> Bools:
        """Which of the newest nodes to split. Deeper splits may yet take their place."""
        if self.settings.max_leaves is None:
            return branches > 0
        offers = zip(branches.tolist(), gains.tolist(), strict=True)
        self.offers.update(zip(nodes.tolist(), offers, strict=True))
        return np.isin(nodes, best_first(self.children, self.offers, self.settings.max_leaves))

    def split(self, nodes: Ints, columns: Ints, branches: Ints, children: Children) -> Ints:
        """Records the splits, and numbers the children."""
        first = len(self.children)
        ends = first + branches.cumsum()
        spans = map(range, (ends - branches).tolist(), ends.tolist())
        for node, span in zip(nodes.tolist(), spans, strict=True):
            self.children[node] = span
        self.children += [range(0)] * len(children.runs)
        self.asks.append((nodes, columns))
        self.extremes.append(children.extremes)
        self.categories.update((first + at, codes) for at, codes in children.categories.items())
        return np.arange(first, len(self.children))

    def finish(self, origin: Origin) -> Tree:
        summary = Summary(*map(np.concatenate, zip(*self.summaries, strict=True)))
        if self.offers and self.settings.max_leaves is not None:
            kept = set(best_first(self.children, self.offers, self.settings.max_leaves))
            self.children = [c if n in kept else range(0) for n, c in enumerate(self.children)]
        if self.settings.ccp_alpha:
            losses = summary.impurities * summary.weights / summary.weights[0]
            prune(self.children, losses.tolist(), self.settings.ccp_alpha)
        order, parents = preorder(self.children)
        conditions = self._conditions(order, parents, summary.sizes)
        arrays = {name: values[order] for name, values in summary._asdict().items()}
        return Tree(self.table.schema, origin, parents, conditions, **arrays)

    def _conditions(self, order: Ints, parents: Ints, sizes: Ints) -> list[Condition | None]:
        schema = self.table.schema
        asks = np.zeros(len(self.children), dtype=np.intp)
        for nodes, columns in self.asks:
            asks[nodes] = columns
        # By their numbers here, so that siblings are neighbours again.
        places = order[1:].argsort() + 1
        nodes, askers = order[places], order[parents[places]]
        is_set = np.array([c.kind is Kind.CATEGORY for c in schema.columns])[asks[askers]]
        made = self._cuts(nodes[~is_set], asks[askers[~is_set]], sizes)
        made += self._sets(np.unique(askers[is_set]), asks, sizes)
        where = np.concatenate([places[~is_set], places[is_set]]).argsort()
        return [None, *map(made.__getitem__, where.tolist())]

    def _cuts(self, nodes: Ints, columns: Ints, sizes: Ints) -> list[Condition]:
        rows = np.concatenate(self.extremes)[nodes]
        values = np.empty(rows.shape)
        for index in np.unique(columns).tolist():
            values[columns == index] = self.table.values[index][rows[columns == index]]
        extremes, pairs = values.reshape(-1, 4), sizes[nodes].reshape(-1, 2)
        return list(cut_conditions(self.table.schema, columns[::2], extremes, pairs))

    def _sets(self, askers: Ints, asks: Ints, sizes: Ints) -> list[Condition]:
        """Whatever a node did not see goes with its largest child."""
        conditions_for = cache(partial(set_conditions, self.table.schema))
        size_of = sizes.tolist().__getitem__
        made: list[Condition] = []
        for asker, column in zip(askers.tolist(), asks[askers].tolist(), strict=True):
            children = self.children[asker]
            largest = max(reversed(children), key=size_of)
            groups = tuple(self.categories[child] for child in children if child != largest)
            *named, rest = conditions_for(column, groups)
            named.insert(largest - children.start, rest)
            made += named
        return made

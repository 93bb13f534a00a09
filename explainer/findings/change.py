"""The smallest change to one case that would alter the model's verdict."""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import islice, product
from math import floor, inf, isfinite, isnan, log10, nan
from typing import NamedTuple

import numpy as np

from explainer.measure.printed_cuts import edges_by_column
from explainer.model.combinations import Limits
from explainer.model.conditions import Condition
from explainer.model.edge_reading import spelled
from explainer.model.equation import SECONDS_PER_DAY
from explainer.model.schema import Column, Grain, Kind
from explainer.model.tree import NO_ANSWER, Tree, narrowed

MOST_TRIALS = 1_000  # for one leaf
MAX_REFINEMENTS = 17  # a float has no more digits


class Change(NamedTuple):
    column: int
    value: float  # encoded


def smallest_change(
    tree: Tree, printed: Tree, case: Sequence[float], limits: Limits | None = None
) -> tuple[Change, ...]:
    """The fewest columns, then the shortest move; a blank only where nothing else would do."""
    verdict, limits = _prediction(tree, case), limits or Limits()
    if isnan(verdict):
        return ()
    edges = edges_by_column(printed.conditions)
    case_columns = {
        index: _CaseColumn(printed.schema.columns[index], float(case[index]), edges[index])
        for index in edges
    }
    for leaf, failed in _nearest_leaves(tree, case_columns):
        if tree.predictions[leaf] == verdict or limits.fixed & {c.column for c in failed}:
            continue
        # The new value must get there by the printed cuts too, or the reader would not follow.
        shown = {condition.column: condition for condition in printed.path(leaf)}
        choices = [case_columns[c.column].settings(c & shown[c.column]) for c in failed]
        trials = np.array(list(islice(product(*choices), MOST_TRIALS))).reshape(-1, len(failed))
        columns = [condition.column for condition in failed]
        for values in trials[limits.allow(case, dict(zip(columns, trials.T, strict=True)))][:1]:
            changes = tuple(map(Change, columns, values.tolist()))
            altered = [dict(changes).get(index, value) for index, value in enumerate(case)]
            if _prediction(tree, altered) == tree.predictions[leaf]:
                return changes
    return ()


def _prediction(tree: Tree, case: Sequence[float]) -> float:
    [leaf] = tree.route([np.array([value], dtype=np.float64) for value in case])
    return nan if leaf == NO_ANSWER else float(tree.predictions[leaf])


class _CaseColumn:
    """One column of the case: how far it is from passing a condition, and what to set it to."""

    def __init__(self, column: Column, value: float, edges: set[float]) -> None:
        self.column, self.value = column, value
        self.cuts = sorted(spelled(edge)[0] for edge in edges if isfinite(edge)) or [0.0]
        self.spread = self.cuts[-1] - self.cuts[0] or abs(self.cuts[0]) or 1.0
        # Cuts at halves suggest whole numbers, even where no rows have shown it.
        self.looks_whole = value.is_integer() and all((2 * c).is_integer() for c in self.cuts)

    def distance(self, condition: Condition) -> float:
        """In spreads of the column's cuts; infinite where only a blank would pass."""
        if self.column.kind is Kind.CATEGORY:
            return 1.0 if self._categories(condition) else inf
        if isnan(self.value):
            return 1.0 if condition.edges else inf
        return min((abs(edge - self.value) for edge in condition.edges), default=inf) / self.spread

    def settings(self, condition: Condition) -> list[float]:
        """Values that pass, the best first."""
        if self.column.kind is Kind.CATEGORY:
            values = list(map(float, self._categories(condition)))
        else:
            values = list(islice(self._numbers(condition), 1))
        return [nan] if not values and condition.blank else values

    def _categories(self, condition: Condition) -> list[int]:
        labels = self.column.categories
        return [code for code in condition.codes if code < len(labels) and labels[code] is not None]

    def _numbers(self, condition: Condition) -> Iterator[float]:
        """Round values that pass, from those just across the nearest edge."""
        origin = self.cuts[len(self.cuts) // 2] if isnan(self.value) else self.value
        edges = [edge for edge in condition.edges if isfinite(edge)] or [origin]
        for edge in sorted(edges, key=lambda edge: abs(edge - origin)):
            for unit, decimals in self._precisions(edge):
                middle, step = round(edge / unit, decimals), 10.0**-decimals
                around = [round(middle + n * step, decimals) * unit + 0.0 for n in (-1, 0, 1)]
                yield from sorted(filter(condition.holds, around), key=lambda v: abs(v - edge))

    def _precisions(self, edge: float) -> list[tuple[int, int]]:
        """Units and numbers of decimals to try, from the roundest."""
        if self.column.kind is Kind.DATE:
            return [(SECONDS_PER_DAY, 0), (3600, 0), (60, 0), (1, 0)]
        if self.column.grain is not Grain.ANY:
            return [(1, 0)]
        first = 1 - floor(log10(min(self.spread, abs(spelled(edge)[0]) / 2 or 1.0)))
        first = min(first, 0) if self.looks_whole else first
        return [(1, decimals) for decimals in range(first, first + MAX_REFINEMENTS)]


def _nearest_leaves(
    tree: Tree, case_columns: dict[int, _CaseColumn]
) -> Iterator[tuple[int, list[Condition]]]:
    """Each leaf with the conditions that the case fails. Going down a branch never costs less."""
    pending: list[tuple[tuple[int, int, float], int, dict[int, Condition], list[Condition]]]
    pending = [((0, 0, 0.0), 0, {}, [])]
    while pending:
        _, node, merged, failed = heappop(pending)
        if not tree.children[node]:
            yield node, failed
        for child in tree.children[node]:
            below = narrowed(merged, tree.answer(child))
            failed = [c for c in below.values() if not c.holds(case_columns[c.column].value)]
            distances = [case_columns[c.column].distance(c) for c in failed]
            cost = distances.count(inf), len(failed), sum(filter(isfinite, distances))
            if not any(condition.is_empty for condition in failed):
                heappush(pending, (cost, child, below, failed))

"""A condition is a set of values of one column."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from math import inf, isnan
from typing import NamedTuple

import numpy as np

from explainer.model.schema import Bools, Column, Floats, Kind

FEW_EDGES, ROWS_PER_EDGE = 24, 500  # within these, a pass for each edge beats a search

Moves = Mapping[tuple[int, float], float]  # (column, edge) to the edge that takes its place


class Condition(NamedTuple):
    """Passes the spans (edges[0], edges[1]], (edges[2], edges[3]], ... and perhaps a blank.

    Edges rise strictly. "Under 35" has the float just below 35 as its edge, and category `c` is
    the span (c - 1, c], so one algebra serves numbers, dates and categories.
    """

    column: int
    edges: tuple[float, ...]
    blank: bool

    @classmethod
    def of_codes(cls, column: int, codes: Iterable[int], blank: bool) -> "Condition":
        edges: set[float] = set()
        for code in set(codes):
            edges ^= {code - 1.0, float(code)}  # an edge shared by neighbours cancels
        return cls(column, tuple(sorted(edges)), blank)

    @classmethod
    def anything(cls, index: int, column: Column) -> "Condition":
        """Every value of the column for which the model has an answer."""
        if column.kind is not Kind.CATEGORY:
            return cls(index, (-inf, inf), column.takes_blank)
        last = column.unseen_code - (not column.takes_unseen)
        return cls(index, (-1.0, float(last)) if last >= 0 else (), column.takes_blank)

    @classmethod
    def out_of_domain(cls, index: int, column: Column) -> "Condition":
        """Numbers that `anything` and a tree's conditions take in, but that a step refuses."""
        return cls(index, column.refused, False)

    @property
    def spans(self) -> list[tuple[float, float]]:
        return list(zip(self.edges[::2], self.edges[1::2], strict=True))

    @property
    def codes(self) -> list[int]:
        """The category codes that pass, the unseen code among them."""
        return [code for low, high in self.spans for code in range(int(low) + 1, int(high) + 1)]

    @property
    def is_empty(self) -> bool:
        return not self.edges and not self.blank

    def is_within(self, other: "Condition") -> bool:
        return (self - other).is_empty

    def holds(self, value: float) -> bool:
        return self.blank if isnan(value) else bisect_left(self.edges, value) % 2 == 1

    def passes(self, values: Floats) -> Bools:
        inside: Bools
        if len(self.edges) == 2:
            inside = (values > self.edges[0]) & (values <= self.edges[1])
        elif len(self.edges) <= min(FEW_EDGES, len(values) // ROWS_PER_EDGE):
            inside = np.zeros(np.shape(values), dtype=np.bool_)
            for edge in self.edges:
                inside ^= values > edge
        else:
            inside = np.searchsorted(self.edges, values) % 2 == 1  # NaN sorts last: outside
        return inside | np.isnan(values) if self.blank else inside

    def __and__(self, other: "Condition") -> "Condition":
        if len(self.edges) == len(other.edges) == 2:  # by far the commonest case
            low, high = max(self.edges[0], other.edges[0]), min(self.edges[1], other.edges[1])
            edges = (low, high) if low < high else ()
            return Condition(self.column, edges, self.blank and other.blank)
        return self._combine(other, lambda mine, theirs: mine and theirs)

    def __or__(self, other: "Condition") -> "Condition":
        return self._combine(other, lambda mine, theirs: mine or theirs)

    def __sub__(self, other: "Condition") -> "Condition":
        return self._combine(other, lambda mine, theirs: mine and not theirs)

    def _combine(self, other: "Condition", keep: Callable[[bool, bool], bool]) -> "Condition":
        mine, theirs = set(self.edges), set(other.edges)
        in_mine = in_theirs = False
        edges: list[float] = []
        for edge in sorted(mine | theirs):
            in_mine ^= edge in mine
            in_theirs ^= edge in theirs
            if keep(in_mine, in_theirs) != len(edges) % 2:
                edges.append(edge)
        return Condition(self.column, tuple(edges), keep(self.blank, other.blank))


def moved(condition: Condition, moves: Moves) -> Condition:
    """The condition with its edges moved. Two that meet cancel, and their span vanishes."""
    edges: list[float] = []
    for exact in condition.edges:
        edge = moves.get((condition.column, exact), exact)
        if edges and edges[-1] == edge:
            edges.pop()
        else:
            edges.append(edge)
    return Condition(condition.column, tuple(edges), condition.blank)

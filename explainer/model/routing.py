"""The one way that rows go down a tree: a flat table of two-way questions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explainer.model.schema import Bools, Floats, Ints
from explainer.threads import mapped

CACHED_CELLS = 2**19  # rows times columns, routed at a time
STEPS_AT_ONCE = 2  # before looking for rows that have ended
FEW_LEFT = 0.75  # the share of rows still on their way at which it pays to drop the others
PASSES = 4  # routing a row is at least this many times the usual work on one
LOW, HIGH, BLANK = range(3)


class Fork(NamedTuple):
    """A question with any number of ranges. `targets[i]` takes (edges[i - 1], edges[i]]."""

    node: int
    edges: Sequence[float]
    targets: Sequence[int]
    blank: int


@dataclass(frozen=True, eq=False)
class Router:
    """A value that is at most the threshold goes low. A node where rows end leads to itself."""

    asks: Ints  # the column; any valid one where rows end
    thresholds: Floats
    targets: Ints  # (nodes, 3): the next node for LOW, HIGH and BLANK

    def with_forks(self, forks: Sequence[Fork]) -> "Router":
        """Each fork takes the place of its node's question, by halving through added nodes."""
        asks, thresholds, targets = (
            part.tolist() for part in (self.asks, self.thresholds, self.targets)
        )

        def ask(node: int, fork: Fork, first: int, last: int) -> None:
            middle = (first + last - 1) // 2 if first < last else first
            thresholds[node] = fork.edges[middle] if first < last else inf
            high = reach(fork, min(middle + 1, last), last)
            targets[node] = [reach(fork, first, middle), high, fork.blank]

        def reach(fork: Fork, first: int, last: int) -> int:
            if first == last:
                return fork.targets[first]
            added = len(asks)
            asks.append(asks[fork.node])
            thresholds.append(inf)
            targets.append([])
            ask(added, fork, first, last)
            return added

        for fork in forks:
            ask(fork.node, fork, 0, len(fork.edges))
        return Router(np.array(asks, np.intp), np.array(thresholds), np.array(targets, np.intp))

    def ends_of(self, columns: Sequence[NDArray[Any]] | Floats) -> Ints:
        """The node at which each row ends."""
        count, step = len(columns[0]), max(CACHED_CELLS // len(columns), 4_096)
        ends = np.empty(count, dtype=np.intp)

        def fill(first: int) -> None:
            if isinstance(columns, np.ndarray):
                block = columns[:, first : first + step]
            else:
                block = np.array([column[first : first + step] for column in columns])
            ends[first : first + step] = self.ends_in_block(block)

        mapped(fill, range(0, count, step), count * PASSES)
        return ends

    def ends_in_block(self, block: NDArray[Any]) -> Ints:
        """The same for a (columns, rows) array that fits the cache."""
        count, (asks, thresholds, targets, leads_on) = block.shape[1], self._by_place
        if block.flags.f_contiguous:  # stored row by row, and turning it would be slow
            cells, to_next_column, to_next_row = block.T.ravel(), 1, len(block)
        else:
            cells, to_next_column, to_next_row = block.ravel(), count, 1
        has_blanks = bool(np.isnan(cells.max(initial=0)))
        rows, at = np.arange(count), np.zeros(count, dtype=np.intp)
        ends, firsts = at.copy(), rows * to_next_row
        while len(rows):
            for _ in range(STEPS_AT_ONCE):
                places = asks.take(at, mode="wrap")  # the fastest mode
                if to_next_column > 1:
                    places *= to_next_column
                places += firsts
                values = cells.take(places, mode="wrap")
                at += values > thresholds.take(at, mode="wrap")
                if has_blanks:
                    at += np.isnan(values) * BLANK
                at = targets.take(at, mode="wrap")
            goes_on = leads_on.take(at, mode="wrap")
            if np.count_nonzero(goes_on) <= FEW_LEFT * len(rows):
                ends[rows] = at
                left = goes_on.nonzero()[0]
                rows, at = rows.take(left), at.take(left)
                firsts = rows * to_next_row
        return ends // 3

    @cached_property
    def _by_place(self) -> tuple[Ints, Floats, Ints, Bools]:
        """Each node is at three times its number, so that adding an answer finds its target."""
        leads_on = self.targets[:, LOW] != np.arange(len(self.targets))
        asks, thresholds, targets = self.asks.repeat(3), self.thresholds.repeat(3), 3 * self.targets
        return asks, thresholds, targets.ravel(), leads_on.repeat(3)

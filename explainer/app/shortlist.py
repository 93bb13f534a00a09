"""The rows most worth acting on, kept as a table streams by, so that memory stays bounded."""

from dataclasses import dataclass, field, replace
from math import inf

import numpy as np

from explainer.model.schema import Floats
from explainer.read.tables.cells import Table
from explainer.read.tables.joining import joined


@dataclass
class Shortlist:
    """Rows rank by chance times value. Equal ones keep the order of the table."""

    size: int | None  # None keeps every row
    rows_seen: int = 0
    unranked: int = 0
    all_chances: float = 0.0
    all_worth: float = 0.0
    _tables: list[Table] = field(default_factory=list)
    _scores: list[Floats] = field(default_factory=list)  # (rows, 2): chance and worth
    _best_dropped: float = -inf
    _dropped_alike: int = 0  # rows that were dropped with that very worth

    def add(self, table: Table, chances: Floats, worth: Floats) -> None:
        ranked = np.flatnonzero(~np.isnan(worth))
        self.rows_seen += len(table)
        self.unranked += len(table) - len(ranked)
        self.all_chances += float(chances[ranked].sum())
        self.all_worth += float(worth[ranked].sum())
        kept = ranked[self._best_of(worth[ranked])]
        self._tables.append(_detached(table.take(kept)))
        self._scores.append(np.column_stack([chances[kept], worth[kept]]))
        if self.size is not None and sum(map(len, self._scores)) > 2 * self.size:
            self.best()

    def best(self) -> tuple[Table, Floats, Floats]:
        """The rows so far, best first, with their chances and their worth."""
        scores = np.concatenate(self._scores)
        kept = self._best_of(scores[:, 1])
        self._tables, self._scores = [_detached(joined(self._tables).take(kept))], [scores[kept]]
        return self._tables[0], scores[kept, 0], scores[kept, 1]

    def left_in_a_tie(self, last: float) -> int:
        """How many rows were dropped although they are worth as much as the last one kept."""
        return self._dropped_alike if self._best_dropped == last else 0

    def _best_of(self, worth: Floats) -> np.typing.NDArray[np.intp]:
        order = np.argsort(-worth, kind="stable")
        if self.size is None or len(order) <= self.size:
            return order
        dropped = worth[order[self.size :]]
        if dropped[0] > self._best_dropped:
            self._best_dropped, self._dropped_alike = float(dropped[0]), 0
        self._dropped_alike += int(np.count_nonzero(dropped == self._best_dropped))
        return order[: self.size]


def _detached(table: Table) -> Table:
    """A table's `place` keeps the whole table that it was taken from alive."""
    return replace(table, place=Table.place)

"""Works out which row stood in each place of a forest's training set, where no seed gives them.

Each tree's seed says how often each place was drawn, and its leaves say how many draws they got.
Belief propagation proposes the rows, and only an order that gives every count is returned.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explainer.model.schema import Floats, Ints

MOST_ROUNDS, PATIENCE = 100, 12
WORK = 120_000_000  # in pairs of a row and a place, over all the rounds
DAMPING = 0.7
LEAST_VARIANCE = 0.1
IMPOSSIBLE = -12.0  # as a log of odds; finite, so that an early mistake can be undone
BALANCINGS = 10

Singles = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Draws:
    times: Ints  # (places, trees)
    cells: Ints  # (rows, trees): each row's leaf and class, numbered over all the trees
    totals: Floats  # the draws that each cell got

    def misses(self, order: Ints) -> int:
        found = np.bincount(self.cells[order].ravel(), self.times.ravel(), len(self.totals))
        return int(np.count_nonzero(found != self.totals))

    def twins(self, order: Ints) -> list[tuple[int, Ints]]:
        """For each chosen row, any others left out that would give every count in its place."""
        rest, found = np.setdiff1d(np.arange(len(self.cells)), order), []
        others = self.cells[rest]
        for row, times in zip(order.tolist(), self.times, strict=True):
            is_twin = ((others == self.cells[row]) | (times == 0)).all(axis=1)
            if is_twin.any():
                found.append((row, rest[is_twin]))
        return found


def training_order(draws: Draws) -> Ints | None:
    """The row in each place."""
    beliefs, fewest, last_gain = _Beliefs(draws), np.inf, 0
    kinds = np.unique(draws.cells, axis=0, return_inverse=True)[1].ravel()
    for number in range(min(MOST_ROUNDS, WORK // (len(draws.cells) * len(draws.times)))):
        likeliest = beliefs.updated().argmax(axis=0)
        misses = draws.misses(likeliest)
        if not misses:
            return _each_once(likeliest, kinds)
        if misses < 0.97 * fewest:
            fewest, last_gain = misses, number
        if number - last_gain > PATIENCE:
            break
    return None


def _each_once(likeliest: Ints, kinds: Ints) -> Ints | None:
    """Rows that share every leaf are equally likely, so one of them was named for all."""
    order = likeliest.copy()
    for kind in np.flatnonzero(np.bincount(kinds[likeliest]) > 1):
        places, rows = np.flatnonzero(kinds[likeliest] == kind), np.flatnonzero(kinds == kind)
        if len(rows) < len(places):
            return None
        order[places] = rows[: len(places)]
    return order


class _Beliefs:
    def __init__(self, draws: Draws) -> None:
        self.draws, self.amounts = draws, np.arange(draws.times.max() + 1, dtype=np.float32)
        # One more place, never drawn, takes all the rows that were left out.
        times = np.vstack([draws.times, np.zeros_like(draws.times[0])])
        self.is_drawn = (times[..., None] == self.amounts).reshape(len(times), -1).astype("f")
        self.room = np.append(np.ones(len(draws.times)), len(draws.cells) - len(draws.times))
        self.room = self.room.astype("f").clip(min=1e-6)
        self.chances: Singles = np.tile(self.room / self.room.sum(), (len(draws.cells), 1))
        self.support = np.zeros((*draws.cells.shape, len(self.amounts)), dtype=np.float32)
        self.prices = self.room.copy()

    def updated(self) -> Singles:
        """(rows, places): the chance of each pair, after one more round."""
        self.support = DAMPING * self.support + (1 - DAMPING) * self._from_cells()
        scores = self.support.reshape(len(self.support), -1) @ self.is_drawn.T
        odds = np.exp((scores - scores.max(axis=1, keepdims=True)).clip(min=-30))
        for _ in range(BALANCINGS):
            by_row = 1 / (odds @ self.prices)
            self.prices = (self.room / (by_row @ odds)).clip(1e-8, 1e8)
        self.chances = odds * self.prices / (odds @ self.prices)[:, None]
        return np.asarray(self.chances[:, :-1])

    def _from_cells(self) -> Singles:
        """(rows, trees, amounts): how well each amount suits what the cell's other rows leave."""
        cells, totals = self.draws.cells, self.draws.totals.astype("f")
        own = (self.chances @ self.is_drawn).reshape(self.support.shape) * np.exp(-self.support)
        own /= own.sum(axis=2, keepdims=True)  # without what this same cell said before
        means = own @ self.amounts
        variances = own @ self.amounts**2 - means**2
        left = (totals[cells] - self._of_others(means))[..., None]
        spread = self._of_others(variances).clip(min=0)[..., None] + LEAST_VARIANCE
        support = -((left - self.amounts) ** 2) / (2 * spread)
        support[self.amounts > totals[cells][..., None]] = -np.inf
        return np.asarray((support - support.max(axis=2, keepdims=True)).clip(min=IMPOSSIBLE))

    def _of_others(self, values: Singles) -> Singles:
        sums = np.bincount(self.draws.cells.ravel(), values.ravel()).astype("f")
        return np.asarray(sums[self.draws.cells] - values)

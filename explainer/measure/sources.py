"""A source of rows gives a tally, quantiles and a sample. Arrays are one, and the oracle of SQL.

A tally is in lots: rows that are alike in all that was asked. From arrays each row is a lot, so
whatever counts lots is written once. Quantiles are always read from the sample.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from explainer.model.schema import Bools, Floats, Ints, Rows
from explainer.model.tallies import Weights, cases_in
from explainer.model.tree import NO_ANSWER


@dataclass(frozen=True, eq=False)
class Lots:
    leaves: Ints  # or NO_ANSWER
    outcome: Floats  # a class's position, or the mean number; NaN for a blank
    values: Floats  # of the column that parts them: its code or least value. Else the outcome
    weights: Weights | None = None  # None where each is one row

    @cached_property
    def is_usable(self) -> Bools:
        return np.asarray(~np.isnan(self.outcome) & (self.leaves != NO_ANSWER))

    @cached_property
    def usable(self) -> "Lots":
        """Those that have both an outcome and an answer."""
        return self if self.is_usable.all() else self.take(self.is_usable)

    def take(self, which: Bools) -> "Lots":
        weights = self.weights and self.weights.take(which)
        return Lots(self.leaves[which], self.outcome[which], self.values[which], weights)

    def cases(self, which: Bools | None = None) -> int:
        return cases_in(np.ones(len(self.leaves), bool) if which is None else which, self.weights)


class RowSource(Protocol):
    @property
    def sample(self) -> Rows:
        """All the rows, or a seeded sample of them."""

    @property
    def median(self) -> float:
        """Of a number's outcomes in the sample. No one guess has a smaller absolute error."""

    def tally(self, guess: float | None = None) -> Lots:
        """By leaf and outcome. A lot's numbers lie on one side of its prediction and the guess."""

    def tally_by(self, column: int, edges: Sequence[float] = ()) -> Lots:
        """Also by a column's categories, or by its side of each edge."""


@dataclass(frozen=True, eq=False)
class ArraySource:
    sample: Rows
    leaves: Ints

    @cached_property
    def _lots(self) -> Lots:
        outcome = self.sample.outcome
        outcome = np.full(len(self.sample), np.nan) if outcome is None else outcome
        return Lots(self.leaves, outcome, outcome)

    @property
    def median(self) -> float:
        outcomes = self._lots.usable.outcome
        return float(np.median(outcomes)) if len(outcomes) else 0.0

    def tally(self, guess: float | None = None) -> Lots:
        return self._lots

    def tally_by(self, column: int, edges: Sequence[float] = ()) -> Lots:
        return Lots(self.leaves, self._lots.outcome, self.sample.values[column])

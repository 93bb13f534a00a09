"""Arithmetic on arrays whose last axis is divided into runs, one per node."""

from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from explainer.fit.impurity import tied_with
from explainer.model.schema import Floats, Ints

Array = TypeVar("Array", bound=NDArray[Any])


class Runs:
    """Consecutive runs of the given sizes, none of them empty."""

    def __init__(self, sizes: Ints) -> None:
        self.sizes = sizes
        self.ends = sizes.cumsum()
        self.starts = self.ends - sizes

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def owners(self) -> Ints:
        """The run of each element."""
        return self.spread(np.arange(len(self)))

    def spread(self, per_run: Array) -> Array:
        return per_run.repeat(self.sizes, axis=-1)  # type: ignore[return-value]

    def reduce(self, function: np.ufunc, values: Array) -> Array:
        return function.reduceat(values, self.starts, axis=-1)  # type: ignore[return-value]

    def sums(self, values: Array) -> Array:
        return self.reduce(np.add, values)

    def running(self, values: Floats) -> Floats:
        """Cumulative sums that start afresh in each run. They overwrite `values`."""
        if len(self) > 1:
            values[..., self.starts[1:]] -= self.sums(values)[..., :-1]
        return np.cumsum(values, axis=-1, out=values)

    def positions(self) -> Floats:
        """1, 2, 3, ... in each run."""
        return np.arange(1.0, self.ends[-1] + 1) - self.spread(self.starts)

    def first_best(self, gains: Floats) -> Ints:
        """The element with each run's best gain."""
        best = np.flatnonzero(gains >= self.spread(tied_with(self.reduce(np.maximum, gains))))
        return best[best.searchsorted(self.starts)]

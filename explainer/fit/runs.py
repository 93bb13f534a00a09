"""Arithmetic on arrays whose last axis is divided into runs, one per node."""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from math import frexp
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from explainer.fit.impurity import tied_with
from explainer.model.schema import Bools, Floats, Ints

Array = TypeVar("Array", bound=NDArray[Any])
Longs = NDArray[np.int64]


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

    def running(self, values: Floats, arrange: Callable[[Longs], Longs] | None = None) -> Floats:
        """Cumulative sums that start afresh in each run, of the values as `arrange` orders them.

        They are added in fixed point, which numpy does ten times faster, and alike in any order.
        """
        scale = 2.0 ** (62 - max(frexp(np.abs(values).sum(axis=-1).max())[1], 0))
        steps = np.rint(values * scale).astype(np.int64)
        if arrange:
            steps = arrange(steps)
        if len(self) > 1:
            steps[..., self.starts[1:]] -= self.sums(steps)[..., :-1]
        return np.asarray(steps.cumsum(axis=-1, out=steps) * (1 / scale))

    @cached_property
    def positions(self) -> Floats:
        """1, 2, 3, ... in each run."""
        return np.asarray(np.arange(1.0, self.ends[-1] + 1) - self.spread(self.starts))

    def first_best(self, gains: Floats) -> Ints:
        """The element with each run's best gain."""
        best = np.flatnonzero(gains >= self.spread(tied_with(self.reduce(np.maximum, gains))))
        return np.asarray(best[best.searchsorted(self.starts)])


def batches(sizes: Ints, limit: int, alone: Bools | None = None) -> list[slice]:
    """Groups neighbours until their sizes add up to about `limit`, except those to leave alone."""
    shelves = (sizes.cumsum() - sizes) // limit
    is_last = shelves[:-1] != shelves[1:]
    if alone is not None:
        is_last |= alone[:-1] | alone[1:]
    bounds = [0, *(is_last.nonzero()[0] + 1).tolist(), len(sizes)]
    return [slice(start, stop) for start, stop in pairwise(bounds)]

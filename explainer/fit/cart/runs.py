"""Arithmetic on arrays whose last axis is divided into runs, one per node."""

from functools import cached_property
from itertools import pairwise
from math import frexp
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from explainer.fit.cart.impurity import tied_with
from explainer.model.schema import Bools, Floats, Ints

Array = TypeVar("Array", bound=NDArray[Any])
Longs = NDArray[np.int64]


class Steps(NamedTuple):
    """Numbers in fixed point, which numpy accumulates ten times faster, and alike in any order."""

    sizes: Longs
    unit: float

    @staticmethod
    def of(values: Floats) -> "Steps":
        scale = 2.0 ** (62 - max(frexp(np.abs(values).sum(axis=-1).max())[1], 0))
        return Steps(np.rint(values * scale).astype(np.int64), 1 / scale)

    def take(self, places: Ints) -> "Steps":
        return Steps(self.sizes.take(places, mode="wrap"), self.unit)

    def put(self, places: Ints) -> "Steps":
        """The reverse of `take`, for places that fill the whole array."""
        sizes = np.empty(places.shape, dtype=np.int64)
        sizes.reshape(-1)[places] = self.sizes
        return Steps(sizes, self.unit)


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

    def numbered(self, step: int) -> NDArray[Any]:
        """Each element's run times `step`, in the smallest type that has room for another step.

        Sums of small integers are several times faster.
        """
        end = len(self) * step
        return self.spread(np.arange(0, end, step, dtype=np.min_scalar_type(end)))

    def spread(self, per_run: Array) -> Array:
        return per_run.repeat(self.sizes, axis=-1)  # type: ignore[return-value]

    def reduce(self, function: np.ufunc, values: Array) -> Array:
        return function.reduceat(values, self.starts, axis=-1)  # type: ignore[return-value]

    def sums(self, values: Array) -> Array:
        return self.reduce(np.add, values)

    def running(self, values: Floats) -> Floats:
        """Cumulative sums that start afresh in each run."""
        return self.climb(Steps.of(values))

    def climb(self, steps: Steps) -> Floats:
        """The same, of steps that it may overwrite."""
        sizes = steps.sizes
        if len(self) > 1:
            sizes[..., self.starts[1:]] -= self.sums(sizes)[..., :-1]
        sums = sizes.cumsum(axis=-1, out=sizes).astype(np.float64)
        sums *= steps.unit
        return sums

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

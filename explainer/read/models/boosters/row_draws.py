"""Which rows each tree of a boosted model was grown on, replayed from its seed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from explainer.model.ensemble import CoverKind
from explainer.model.schema import Bools, Floats

XGBOOST_VERSIONS = (2, 0), (3, 3)  # from the first, and before the second
MOST_ROWS, LEAST_SHARE = 200_000, 0.2
WINDOWS_THREADS = (8, 12, 16, 4, 20, 6, 2, 1, 24, 32, 14, 22)
_MULTIPLIER, _MODULUS = 16_807, 2**63


@dataclass(frozen=True)
class RowDraws:
    library: Literal["xgboost", "sklearn"]
    cover_is: CoverKind  # of the rows that were drawn, before their weights
    share: float
    seed: int
    positive_weight: float = 1.0
    outputs: int = 1  # trees in a round
    # No file records these two, on which the draws depend.
    count: int = 0  # of training rows
    windows_threads: int = 0

    def giving(self, size: int) -> Iterator["RowDraws"]:
        """Each way in which the first tree would have got so many rows."""
        if size > MOST_ROWS or self.share < LEAST_SHARE:
            return
        near = int(size / self.share)
        if self.library == "sklearn":
            counts = (n for n in range(near - 1, near + 7) if int(self.share * n) == size)
            yield from (replace(self, count=count) for count in counts)
            return
        most = int(near + (10 * np.sqrt(size) + 50) / self.share)
        totals = replace(self, count=most).drawn(0).cumsum()
        yield from (replace(self, count=int(n) + 1) for n in np.flatnonzero(totals == size))
        # Windows skips a draw in 1,024 and scales the rest, which moves the total very little.
        near, room = int(np.searchsorted(totals, size)), 12 + size // 300
        for threads in WINDOWS_THREADS if size <= MOST_ROWS // 4 else ():
            for count in range(max(near - room, threads), near + room):
                own = replace(self, count=count, windows_threads=threads)
                if own.drawn(0).sum() == size:
                    yield own

    def drawn(self, number: int) -> Bools:
        """For each training row, whether that tree got it."""
        if self.share == 1:
            return np.ones(self.count, dtype=np.bool_)
        if self.library == "sklearn":
            return self._by_selection(number // self.outputs)
        return self._uniform(number) < self.share

    def _uniform(self, number: int) -> Floats:
        """A Mersenne Twister seeds the choice of columns, then a generator for each tree."""
        seeds = np.random.RandomState(self.seed).randint(0, 2**32, number + 2, dtype=np.uint32)
        powers = np.cumprod(np.full(self.count + self.count // 50 + 20, _MULTIPLIER, np.uint64))
        found = (powers * np.uint64(seeds[-1]) % np.uint64(_MODULUS)) / float(_MODULUS)
        if not (threads := self.windows_threads):
            return np.asarray(found[: self.count])
        found *= 1024 / 1023
        kept = np.flatnonzero(found < 1)
        starts = [*range(0, self.count // threads * threads, self.count // threads), self.count]
        parts = [kept[np.searchsorted(kept, a) :][: b - a] for a, b in pairwise(starts)]
        return np.asarray(found[np.concatenate(parts)])

    def _by_selection(self, earlier_rounds: int) -> Bools:
        random = np.random.RandomState(self.seed)
        for _ in range(earlier_rounds):
            random.uniform(size=self.count)
            random.randint(0, 2**31 - 1, self.outputs)  # each tree seeds its splitter
        bars = random.uniform(size=self.count) * np.arange(self.count, 0, -1)
        drawn, wanted = np.zeros(self.count, dtype=np.bool_), int(self.share * self.count)
        for row, bar in enumerate(bars.tolist()):
            if bar < wanted:
                drawn[row], wanted = True, wanted - 1
        return drawn


def xgboost_draws(
    settings: dict[str, Any], version: tuple[int, ...], cover_is: CoverKind, positive_weight: float
) -> RowDraws | None:
    """None where every row counts once, or the draws cannot be replayed."""
    share = float(np.float32(settings.get("subsample", 1)))
    is_weighable = cover_is == "logistic_hessian" or positive_weight == 1
    if cover_is == "other" or not is_weighable or share == positive_weight == 1:
        return None
    if share < 1 and not _is_replayed(settings, version):
        return None
    seed = int(settings.get("seed", 0)) % 2**32
    return RowDraws("xgboost", cover_is, share, seed, positive_weight)


def _is_replayed(settings: dict[str, Any], version: tuple[int, ...]) -> bool:
    usual = {
        "device": "cpu",
        "sampling_method": "uniform",
        "seed_per_iteration": "0",
        "num_parallel_tree": "1",
    }
    return (
        XGBOOST_VERSIONS[0] <= version < XGBOOST_VERSIONS[1]
        and settings.get("tree_method") in ("auto", "hist")
        and "rate_drop" not in settings
        and all(settings.get(key) == value for key, value in usual.items())
    )

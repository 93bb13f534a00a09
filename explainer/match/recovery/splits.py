"""The ways in which people split rows for training, replayed draw for draw."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, floor
from threading import get_ident
from typing import Literal

import numpy as np

from explainer.model.schema import Ints

TEST_SHARES = (0.2, 0.25, 0.3, 0.33, 0.1, 0.15, 0.4, 1 / 3, 0.35, 0.5, 0.05, 0.45)
TWO_SHARES = ((0.2, 0.25), (0.2, 0.2), (0.2, 0.1), (0.1, 0.1), (0.15, 0.15))  # test, validation
COMMON_SEEDS = (42, 0, 1, 2, 123, 101, 10, 100, 7, 3, 4, 5, 1234, 21, 12, 11, 20, 99)
_TYPED_SEEDS = (12345, 1337, 1111, 9999, 123456, 4321, 4242, 2222, 2000, 3000, 5000, 10000)
OTHER_SEEDS = tuple(
    seed
    for seed in (*range(130), *range(2015, 2030), *_TYPED_SEEDS, *range(130, 1001))
    if seed not in COMMON_SEEDS
)

SplitKind = Literal["all", "first", "last", "random", "stratified", "sampled", "deduced"]


@dataclass(frozen=True, eq=False)
class Split:
    kind: SplitKind
    training: Ints  # positions, in the order in which the learner got them
    seed: int | None = None


def usual_sizes(count: int) -> list[int]:
    """How many of so many rows the usual shares leave for training."""
    sizes = [count - ceil(share * count) for share in TEST_SHARES]
    sizes += [
        round_off((1 - share) * count) for share in TEST_SHARES[:3] for round_off in (floor, round)
    ]
    return [size for size in dict.fromkeys(sizes) if 0 < size < count]


def twice_split_sizes(count: int) -> list[int]:
    """The same, where rows for validation were then taken from what the test left."""
    firsts = ((count - ceil(test * count), check) for test, check in TWO_SHARES)
    return [first - ceil(check * first) for first, check in firsts]


def by_position(count: int, size: int) -> Iterator[Split]:
    if size == count:
        yield Split("all", np.arange(count))
    else:
        yield Split("first", np.arange(size))
        yield Split("last", np.arange(count - size, count))


def by_seed(count: int, size: int, classes: Ints | None, seeds: Iterable[int]) -> Iterator[Split]:
    """As scikit-learn's `train_test_split` and pandas' `sample`. With `classes`, stratified too."""
    if size >= count:
        return
    members = [] if classes is None else _members(classes)
    for seed in seeds:
        order = _seeded(seed).permutation(count)
        yield Split("random", order[count - size :], seed)
        if members:
            yield Split("stratified", _stratified(members, size, _seeded(seed)), seed)
        yield Split("sampled", order[:size], seed)
        for first in _first_of_two(count, size):
            yield from _split_again(first, size, classes, count, seed)


def _first_of_two(count: int, size: int) -> list[int]:
    """What a test may have left, if the rows for validation then left this size."""
    pairs = zip(TWO_SHARES, twice_split_sizes(count), strict=True)
    return [count - ceil(test * count) for (test, _), left in pairs if left == size]


def _split_again(
    first: int, size: int, classes: Ints | None, count: int, seed: int
) -> Iterator[Split]:
    """Both times with one seed, and in one way."""
    left = _seeded(seed).permutation(count)[count - first :]
    yield Split("random", left[_seeded(seed).permutation(first)[first - size :]], seed)
    if classes is not None:
        left = _stratified(_members(classes), first, _seeded(seed))
        second = _stratified(_members(classes[left]), size, _seeded(seed))
        yield Split("stratified", left[second], seed)


def _seeded(seed: int) -> np.random.RandomState:
    """Good until the next call. A new generator would cost more than most splits do."""
    random = _generator_of(get_ident())
    random.seed(seed)
    return random


@lru_cache(maxsize=16)
def _generator_of(thread: int) -> np.random.RandomState:
    return np.random.RandomState()


def _members(classes: Ints) -> list[Ints]:
    return [np.flatnonzero(classes == each) for each in np.unique(classes)]


def _stratified(members: list[Ints], size: int, random: np.random.RandomState) -> Ints:
    counts = np.array([len(rows) for rows in members])
    quotas = _quotas(counts, size, random)
    _quotas(counts - quotas, int(counts.sum()) - size, random)  # the test's, which may draw too
    drawn = [
        rows[random.permutation(len(rows))[:n]] for rows, n in zip(members, quotas, strict=True)
    ]
    return random.permutation(np.concatenate(drawn))


def _quotas(counts: Ints, size: int, random: np.random.RandomState) -> Ints:
    """Each class's share of `size`, rounded down; the largest remainders get the rest, by lot."""
    exact = counts / counts.sum() * size
    quotas = np.floor(exact).astype(np.intp)
    remainders, spare = exact - quotas, size - int(quotas.sum())
    for remainder in sorted(set(remainders.tolist()), reverse=True):
        if spare <= 0:
            break
        tied = np.flatnonzero(remainders == remainder)
        lucky = random.choice(tied, size=min(len(tied), spare), replace=False)
        quotas[lucky] += 1
        spare -= len(lucky)
    return np.asarray(quotas)

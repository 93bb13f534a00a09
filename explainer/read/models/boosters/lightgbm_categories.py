"""LightGBM lists the labels of a frame's category columns, in order, but not which columns.

They need not be those that it split as categories: it takes an ordered one for a number, and a
`categorical_feature` that was written by hand may name any. So every placing of the lists is
weighed, by the codes that each column had in training, and then by a table's values.
"""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np

from explainer.model.schema import Bools, Floats
from explainer.read.models.files.records import NeedsCode

MOST_PAIRS = 5_000_000  # of a column and a list
CLEARLY_WORSE = 3  # as a ratio of two placings' misfits
NO_LIST = -1  # the last of a column's choices


@dataclass(frozen=True, eq=False)
class CategoryLists:
    """Each feature has one choice: the position of its list, or `NO_LIST`."""

    lists: list[list[Any]]
    ranges: list[str]  # each feature's values in training: "[0:7]", "2:0:1" or "none"
    declared: frozenset[int]  # the features that it split as categories
    possible: Bools  # (features, choices)
    chosen: tuple[int, ...] = ()
    columns: tuple[int | None, ...] = ()  # the original one of each feature that no step alters

    @property
    def categories(self) -> dict[int, list[Any]]:
        return {f: self.lists[choice] for f, choice in enumerate(self.chosen) if choice != NO_LIST}

    @property
    def is_usual(self) -> bool:
        """As LightGBM has them when it is left to itself."""
        return self.categories.keys() == self.declared

    @property
    def open_features(self) -> list[int]:
        return np.flatnonzero(self.possible.sum(axis=1) > 1).tolist()

    def choices(self, feature: int) -> list[int]:
        found = np.flatnonzero(self.possible[feature]).tolist()
        return [NO_LIST if choice == len(self.lists) else choice for choice in found]

    def known_values(self, feature: int, choice: int) -> list[Any] | None:
        """What a table may hold there. None for a number, which may well outgrow its range."""
        if choice != NO_LIST:
            return self.lists[choice]
        return _codes(self.ranges[feature]) if _is_listing(self.ranges[feature]) else None

    def narrowed(self, misfits: Floats, stray: float) -> "CategoryLists":
        """`misfits` counts the rows that each choice cannot account for; `stray` prove nothing."""
        costs = np.where(self.possible, misfits, inf)
        totals = _least_totals(costs - costs.min(axis=1, keepdims=True))
        return replace(self, possible=totals <= CLEARLY_WORSE * totals.min() + stray)

    def stated(self, features: Collection[int]) -> "CategoryLists | None":
        """None if the lists cannot be those of just these features."""
        if len(features) != len(self.lists):
            return None
        choices = np.full(len(self.ranges), NO_LIST)
        choices[sorted(features)] = np.arange(len(features))
        only = np.zeros_like(self.possible)
        only[np.arange(len(choices)), choices] = True
        return None if (only & ~self.possible).any() else replace(self, possible=only).placed()

    def placed(self) -> "CategoryLists":
        """In a way that is still possible, with as many lists as can be on declared features."""
        costs = np.where(self.possible, 0.0, inf)
        costs[sorted(self.declared), NO_LIST] += 1
        least, chosen, left = _least_costs(costs), [], len(self.lists)
        for feature in reversed(range(len(costs))):
            has_list = least[feature, left] + costs[feature, NO_LIST] > least[feature + 1, left]
            left -= int(has_list)
            chosen.append(left if has_list else NO_LIST)
        return replace(self, chosen=tuple(reversed(chosen)))


def category_lists(ranges: list[str], listed: str, tail: str) -> CategoryLists | None:
    """`listed` is the setting `categorical_feature`, which older files lack."""
    found = re.search(r"^pandas_categorical:(.*)$", tail, re.MULTILINE)
    lists = json.loads(found[1]) if found else None
    if not lists:
        return None
    if len(ranges) * len(lists) > MOST_PAIRS:
        raise NeedsCode(f"a LightGBM model with {len(lists):,} category columns")
    declared = {feature for feature, seen in enumerate(ranges) if _is_listing(seen)}
    if re.fullmatch(r"\d+(,\d+)*", listed):
        declared = set(map(int, listed.split(","))).intersection(range(len(ranges)))
    needed = np.array([_fewest_labels(seen) for seen in ranges])
    can_hold = needed[:, None] <= np.array([*map(len, lists), inf])
    possible = np.isfinite(_least_totals(np.where(can_hold, 0.0, inf)))
    if not possible.any():
        raise NeedsCode("a LightGBM model whose categories fit none of its columns")
    return CategoryLists(lists, ranges, frozenset(declared), possible).placed()


def _is_listing(seen: str) -> bool:
    return seen != "none" and not seen.startswith("[")


def _codes(seen: str) -> list[int]:
    return [code for code in map(int, seen.split(":")) if code >= 0]


def _fewest_labels(seen: str) -> float:
    """That a list needs, if the feature's values were its codes."""
    if seen == "none":
        return 0
    if _is_listing(seen):
        return max(_codes(seen), default=-1) + 1
    span = re.fullmatch(r"\[\d+:(\d{1,9})\]", seen)
    return int(span[1]) + 1 if span else inf


def _least_costs(costs: Floats) -> Floats:
    """At [f, n], the least cost of placing the first n lists among the first f features."""
    least = np.full((len(costs) + 1, costs.shape[1]), inf)
    least[0, 0] = 0.0
    for feature, own in enumerate(costs):
        before, after = least[feature], least[feature + 1]
        after[:] = before + own[NO_LIST]
        after[1:] = np.minimum(after[1:], before[:-1] + own[:NO_LIST])
    return least


def _least_totals(costs: Floats) -> Floats:
    """For each choice of each feature, the least cost of a whole placing that includes it."""
    mirrored = np.c_[costs[::-1, -2::-1], costs[::-1, NO_LIST]]
    before, after = _least_costs(costs)[:-1], _least_costs(mirrored)[-2::-1, ::-1]
    return np.asarray(costs + np.c_[before[:, :-1] + after[:, 1:], (before + after).min(axis=1)])

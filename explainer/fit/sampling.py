"""Seeded ways to divide rows: the same rows always give the same parts."""

import numpy as np
from numpy.typing import NDArray

from explainer.fit.own_order import outcome_keys, row_order
from explainer.fit.random_order import random_order
from explainer.fit.sorting import sort_order
from explainer.model.fingerprints import fingerprints
from explainer.model.schema import Floats, Ints, Rows

MOST_ROWS_TO_MEMORISE = 100_000  # a readable tree gains nothing from the copies in a longer table
FEWEST_ORIGINALS = 20
ROWS_SAMPLED = 20_000


def shuffled(count: int, most: int) -> Ints:
    """The positions of up to `most` of `count` rows, in random order."""
    return np.random.default_rng(0).choice(count, min(count, most), replace=False)


def sample_of(count: int, most: int = ROWS_SAMPLED) -> Ints:
    """The same, in the table's order. A stride could fall in step with that order."""
    return np.arange(count) if count <= most else np.sort(shuffled(count, most))


def deal(rows: Rows, hands: int) -> Ints:
    """Deals the rows out at random, each class or size of outcome evenly. Gives each row's hand.

    Copies of a row share its hand, or a tree would be tested on what it learned from.
    """
    if len(rows) <= MOST_ROWS_TO_MEMORISE and (copies := _copies(rows)):
        originals, original_of = copies
        return _deal_evenly(rows.take(originals), hands)[original_of]
    return _deal_evenly(rows, hands)


def _copies(rows: Rows) -> tuple[Ints, Ints] | None:
    """The distinct rows and each row's place among them, if more recur than luck explains."""
    assert rows.outcome is not None
    columns = (*rows.values, rows.outcome)
    _, firsts, places = np.unique(fingerprints(columns), return_index=True, return_inverse=True)
    repeats = len(rows) - len(firsts)
    if repeats < len(rows) / 20 or len(firsts) < FEWEST_ORIGINALS:
        return None
    order, random = row_order(rows), np.random.default_rng(0)
    mixed = (random.permutation(column[order]) for column in columns)
    by_luck = len(rows) - len(np.unique(fingerprints(mixed)))
    return (firsts, places) if repeats > 10 * max(by_luck, 1) else None


def _deal_evenly(rows: Rows, hands: int) -> Ints:
    """Each hand takes a run of each stratum. Dealt in turn, one more row would move the rest."""
    order = random_order(rows, seed=hands)
    strata = _strata(rows, order, hands)
    order = order[strata.argsort(kind="stable")]
    ends = np.append(0, np.bincount(strata).cumsum())
    in_turn = (ends[:, None] + np.arange(hands)[::-1]) // hands  # each hand's size up to each end
    dealt = np.empty(len(rows), dtype=np.intp)
    dealt[order] = np.tile(np.arange(hands), len(ends) - 1).repeat(np.diff(in_turn, axis=0).ravel())
    return dealt


def _strata(rows: Rows, order: Ints, hands: int) -> NDArray[np.int16]:
    """Of the rows in that order: the class, or a band of amounts, narrow where they are extreme."""
    keys = outcome_keys(rows)[order]
    if not rows.schema.is_regression:
        return keys
    ends, count = hands * 4 ** np.arange(12), len(rows)
    ends = ends[ends < count // 2]
    sizes = np.diff([0, *ends, count // 2, *(count - ends[::-1]), count])
    strata = np.empty(count, dtype=np.int16)
    strata[sort_order(keys)[0]] = np.arange(len(sizes)).repeat(sizes)
    return strata


def thinned(rows: Rows, most: int) -> tuple[Rows, Floats | None]:
    """About `most` rows, with weights that make them stand for all.

    Common classes are thinned first, so that a rare outcome keeps its cases.
    """
    assert rows.outcome is not None
    if len(rows) <= most:
        return rows, None
    order = random_order(rows, seed=0)
    if rows.schema.is_regression:
        return rows.take(order[:most]), None
    classes = rows.outcome.astype(np.intp)[order]
    counts = np.bincount(classes)
    quotas = (counts / len(rows) + 1 / np.count_nonzero(counts)) * most / 2
    kept, weights = _by_quota(classes, quotas, np.arange(len(rows)) / len(rows))
    return rows.take(order[kept]), weights


def sparing_rare_classes(classes: Ints, size: int) -> tuple[Ints, Floats]:
    """About `size` rows, and how many rows each one stands for."""
    counts = np.bincount(classes)
    fair_share = size / np.count_nonzero(counts)
    quotas = np.maximum(counts * (size / len(classes)), fair_share / 2)
    return _by_quota(classes, quotas, np.random.default_rng(0).random(len(classes)))


def _by_quota(classes: Ints, quotas: Floats, lots: Floats) -> tuple[Ints, Floats]:
    """`lots` are spread evenly from 0 to 1, and the lowest are kept."""
    chances = np.minimum(quotas / np.bincount(classes).clip(min=1), 1.0)[classes]
    kept = np.flatnonzero(lots < chances)
    return kept, 1 / chances[kept]

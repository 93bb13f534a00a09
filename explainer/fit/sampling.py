"""Seeded ways to divide rows: the same rows always give the same parts."""

import numpy as np

from explainer.fit.own_order import outcome_keys, row_order
from explainer.model.fingerprints import fingerprints
from explainer.model.schema import Floats, Ints, Rows

MOST_ROWS_TO_MEMORISE = 100_000  # a readable tree gains nothing from the copies in a longer table
FEWEST_ORIGINALS = 20


def shuffled(count: int, most: int | None = None) -> Ints:
    """The positions of `count` rows in random order, or `most` of them."""
    return np.random.default_rng(0).choice(count, min(count, most or count), replace=False)


def deal(rows: Rows, hands: int) -> Ints:
    """Deals the rows out at random, each class or size of outcome evenly. Gives each row's hand.

    Copies of a row share its hand, or a tree would be tested on what it learned from.
    """
    order = row_order(rows)
    dealt = np.empty(len(rows), dtype=np.intp)
    if len(rows) <= MOST_ROWS_TO_MEMORISE and (copies := _copies(rows.take(order))):
        originals, original_of = copies
        dealt[order] = _deal_evenly(rows, order[originals], hands)[original_of]
    else:
        dealt[order] = _deal_evenly(rows, order, hands)
    return dealt


def _copies(rows: Rows) -> tuple[Ints, Ints] | None:
    """The distinct rows and each row's place among them, if more recur than luck explains."""
    assert rows.outcome is not None
    columns, random = (*rows.values, rows.outcome), np.random.default_rng(0)
    _, firsts, places = np.unique(fingerprints(columns), return_index=True, return_inverse=True)
    repeats = len(rows) - len(firsts)
    if repeats < len(rows) / 20 or len(firsts) < FEWEST_ORIGINALS:
        return None
    by_luck = len(rows) - len(np.unique(fingerprints(map(random.permutation, columns))))
    if repeats <= 10 * max(by_luck, 1):
        return None
    originals = np.sort(firsts)  # the order of fingerprints would change with the labels
    return originals, originals.searchsorted(firsts[places])


def _deal_evenly(rows: Rows, chosen: Ints, hands: int) -> Ints:
    """The hand of each chosen row."""
    order = shuffled(len(chosen))
    order = order[np.argsort(outcome_keys(rows)[chosen[order]], kind="stable")]
    dealt = np.empty(len(chosen), dtype=np.intp)
    dealt[order] = np.arange(len(chosen)) % hands
    return dealt


def thinned(rows: Rows, most: int) -> tuple[Rows, Floats | None]:
    """About `most` rows, with weights that make them stand for all.

    Common classes are thinned first, so that a rare outcome keeps its cases.
    """
    assert rows.outcome is not None
    if len(rows) <= most:
        return rows, None
    order = row_order(rows)
    if rows.schema.is_regression:
        return rows.take(order[shuffled(len(rows), most)]), None
    classes = rows.outcome.astype(np.intp)[order]
    counts = np.bincount(classes)
    quotas = (counts / len(rows) + 1 / np.count_nonzero(counts)) * most / 2
    kept, weights = _by_quota(classes, quotas, seed=1)
    return rows.take(order[kept]), weights


def sparing_rare_classes(classes: Ints, size: int) -> tuple[Ints, Floats]:
    """About `size` rows, and how many rows each one stands for."""
    counts = np.bincount(classes)
    fair_share = size / np.count_nonzero(counts)
    return _by_quota(classes, np.maximum(counts * (size / len(classes)), fair_share / 2), seed=0)


def _by_quota(classes: Ints, quotas: Floats, seed: int) -> tuple[Ints, Floats]:
    chances = np.minimum(quotas / np.bincount(classes).clip(min=1), 1.0)[classes]
    kept = np.flatnonzero(np.random.default_rng(seed).random(len(classes)) < chances)
    return kept, 1 / chances[kept]

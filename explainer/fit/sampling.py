"""Seeded ways to divide rows: the same table always gives the same parts."""

import numpy as np

from explainer.model.schema import Floats, Ints, Rows


def shuffled(count: int, most: int | None = None) -> Ints:
    """The positions of `count` rows in random order, or `most` of them."""
    return np.random.default_rng(0).choice(count, min(count, most or count), replace=False)


def deal(rows: Rows, hands: int) -> Ints:
    """Deals the rows out at random, each class evenly. Gives the hand of each row."""
    assert rows.outcome is not None
    order = shuffled(len(rows))
    if not rows.schema.is_regression:
        order = order[np.argsort(rows.outcome.astype(np.int16)[order], kind="stable")]
    dealt = np.empty(len(rows), dtype=np.intp)
    dealt[order] = np.arange(len(rows)) % hands
    return dealt


def thinned(rows: Rows, most: int) -> tuple[Rows, Floats | None]:
    """About `most` rows, with weights that make them stand for all.

    Common classes are thinned first, so that a rare outcome keeps its cases.
    """
    assert rows.outcome is not None
    if len(rows) <= most:
        return rows, None
    if rows.schema.is_regression:
        return rows.take(np.sort(shuffled(len(rows), most))), None
    classes = rows.outcome.astype(np.intp)
    counts = np.bincount(classes)
    quotas = (counts / len(rows) + 1 / np.count_nonzero(counts)) * most / 2
    chances = np.minimum(quotas / counts.clip(min=1), 1.0)
    kept = np.flatnonzero(np.random.default_rng(1).random(len(rows)) < chances[classes])
    return rows.take(kept), 1 / chances[classes[kept]]

"""A random order of rows in which each one's place comes from its own cells.

So a corrected cell, or one more row, leaves the others where they were.
"""

import numpy as np
from numpy.typing import NDArray

from explainer.fit.own_order import LONG_TABLE, category_ranks, row_order
from explainer.model.schema import Column, Floats, Ints, Kind, Rows

Hashes = NDArray[np.uint64]
STEPS = 4096  # from one power of ten to the next: too coarse for float32's rounding to show


def random_order(rows: Rows, seed: int) -> Ints:
    order = row_order(rows)
    if len(rows) > LONG_TABLE:  # hashing every cell is slow, and any draw of so many is alike
        return order[np.random.default_rng(seed).permutation(len(rows))]
    # A sum, so that the columns may come in any order.
    sums = np.sum(list(map(_hashes, rows.schema.columns, rows.values)), axis=0)
    order = order[sums[order].argsort(kind="stable")]
    sums = sums[order]
    repeats = np.arange(len(rows)) - sums.searchsorted(sums)  # rows that are alike each draw anew
    lots = _scrambled(_scrambled(sums + np.uint64(seed)) + repeats.astype(np.uint64))
    return np.asarray(order[lots.argsort()])


def _hashes(column: Column, values: Floats) -> Hashes:
    """Numbers count by their leading digits, so that thousands and percentages change nothing."""
    if column.kind is Kind.CATEGORY:
        marks = category_ranks(column, values) + len(column.categories) * STEPS
    else:
        with np.errstate(all="ignore"):
            steps = np.rint(np.log10(np.abs(values)) * STEPS) % STEPS
        marks = np.nan_to_num(steps, nan=STEPS).astype(np.intp)  # zeros and blanks have no digits
    return _scrambled(marks.astype(np.uint64))


def _scrambled(bits: Hashes) -> Hashes:
    """SplitMix64, whose outputs pass for random even where its inputs count up."""
    bits = (bits + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(bits ^ (bits >> np.uint64(31)))

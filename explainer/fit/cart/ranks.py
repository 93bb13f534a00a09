"""Number and date columns as ranks, which is all that the search for a cut needs of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explainer.fit.cart.cases import sums_by_cell
from explainer.fit.sorting import sort_order
from explainer.model.schema import Floats, Ints, Rows
from explainer.threads import Mapper

Codes = NDArray[np.int32]
Bins = NDArray[np.unsignedinteger[Any]]


@dataclass(frozen=True)
class Ranks:
    """One ordering of the rows per column, with blanks last, and another with any blanks first.

    So a blank is just the highest or the lowest value, and the best cut chooses its side. Equal
    values share their middle rank: dropping low bits then gives bins of about equal size, in which
    a common value is alone.
    """

    columns: Ints  # the column behind each ordering
    codes: Codes  # (orderings, rows)
    shift: int  # the low bits to drop for the finest bins
    bins: Bins  # the codes without them, which are quicker to gather
    variety: Codes  # (orderings, bins): the distinct values up to the end of each of those bins

    def coarsening(self, bins: int) -> int:
        """The further bits to drop for this many bins."""
        return (int(self.variety.shape[1]) // bins).bit_length() - 1


def rank(rows: Rows, ordered: list[int], mapper: Mapper) -> Ranks:
    def count_blanks(index: int) -> int:
        return int(np.count_nonzero(np.isnan(rows.values[index])))

    blanks = dict(zip(ordered, mapper(count_blanks, ordered), strict=True))
    columns = np.array(sorted(ordered + [index for index in ordered if blanks[index]]), np.intp)
    bits = len(rows).bit_length()
    shift = max(bits // 2 - 3, 0)  # about eight times the square root of the rows, in bins
    bin_ends = np.arange(1, 2 ** (bits - shift) + 1, dtype=np.int32) << shift
    codes = np.empty((len(columns), len(rows)), dtype=np.int32)
    bins = np.empty(codes.shape, dtype=np.min_scalar_type(len(bin_ends) - 1))
    variety = np.empty((len(columns), len(bin_ends)), dtype=np.int32)

    def fill(index: int) -> None:
        first, values = int(columns.searchsorted(index)), rows.values[index]
        filled = np.fmin(values, np.inf) if blanks[index] else np.ascontiguousarray(values)
        distinct = _rank_into(codes[first], filled)
        variety[first] = distinct.searchsorted(bin_ends)
        if blanks[index]:
            codes[first + 1] = _blanks_first(codes[first], blanks[index], len(rows))
            distinct = np.roll(_blanks_first(distinct, blanks[index], len(rows)), 1)
            variety[first + 1] = distinct.searchsorted(bin_ends)
        for at in np.flatnonzero(columns == index):
            np.right_shift(codes[at], shift, out=bins[at], casting="unsafe")

    list(mapper(fill, ordered))
    return Ranks(columns, codes, shift, bins, variety)


def _blanks_first(codes: Codes, blanks: int, count: int) -> Codes:
    return np.where(codes < count - blanks, codes + blanks, codes + (blanks - count))


def _rank_into(codes: Codes, values: Floats) -> Codes:
    """Fills `codes`, and returns the distinct ones. A blank is infinite here."""
    if (steps := _whole_steps(values)) is not None:
        counts = sums_by_cell(steps, 1, int(steps.max()) + 1)
        ranks = _middles(counts)
        ranks.take(steps, out=codes, mode="wrap")
        return np.asarray(ranks[counts > 0])
    order, rises = sort_order(values)
    if rises.all():
        codes[order] = distinct = np.arange(len(values), dtype=np.int32)
        return distinct
    counts = np.diff(np.flatnonzero(np.concatenate([[True], rises, [True]])))
    distinct = _middles(counts)
    codes[order] = distinct.repeat(counts)
    return distinct


def _middles(counts: Ints) -> Codes:
    ranks = counts.cumsum(dtype=np.int32)
    ranks -= (counts.astype(np.int32) + 1) // 2
    return ranks


def _whole_steps(values: Floats) -> Ints | None:
    """Whole numbers in a short range need no sorting: this is how far each is above the lowest."""
    if (values[:64] != np.rint(values[:64])).any():
        return None
    low, high = float(values.min()), float(values.max())
    if high == np.inf:
        high = float(values.max(where=values < high, initial=low)) + 1
        values = np.minimum(values, high)
    if not (high - low < len(values) and abs(low) < 2**52):
        return None
    steps = values.astype(np.intp)
    if (steps != values).any():
        return None
    steps -= int(low)
    return steps

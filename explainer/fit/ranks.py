"""Number and date columns as ranks, which is all that the search for a cut needs of them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explainer.fit.runs import Runs
from explainer.model.schema import Floats, Ints, Kind, Rows

Codes = NDArray[np.int32]
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]  # `map`, perhaps threaded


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
    variety: Codes  # (orderings, bins): how many distinct values each of those bins holds


def rank(rows: Rows, mapper: Mapper) -> Ranks:
    ordered = [i for i, column in enumerate(rows.schema.columns) if column.kind != Kind.CATEGORY]
    blanks = {index: int(np.count_nonzero(np.isnan(rows.values[index]))) for index in ordered}
    columns = np.array([i for i in ordered for _ in range(1 + (blanks[i] > 0))], dtype=np.intp)
    bits = len(rows).bit_length()
    shift = max(bits // 2 - 1, 0)
    codes = np.empty((len(columns), len(rows)), dtype=np.int32)
    variety = np.empty((len(columns), 1 << (bits - shift)), dtype=np.int32)

    def fill(index: int) -> None:
        first = int(columns.searchsorted(index))
        distinct = _rank_into(codes[first], rows.values[index], blanks[index])
        variety[first] = np.bincount(distinct >> shift, minlength=variety.shape[1])
        if blanks[index]:
            codes[first + 1] = _blanks_first(codes[first], blanks[index], len(rows))
            distinct = _blanks_first(distinct, blanks[index], len(rows))
            variety[first + 1] = np.bincount(distinct >> shift, minlength=variety.shape[1])

    list(mapper(fill, ordered))
    return Ranks(columns, codes, shift, variety)


def _blanks_first(codes: Codes, blanks: int, count: int) -> Codes:
    return np.where(codes < count - blanks, codes + blanks, codes + (blanks - count))


def _rank_into(codes: Codes, values: Floats, blanks: int) -> Codes:
    """Fills `codes`, and returns the distinct ones."""
    if blanks:
        values = np.where(np.isnan(values), np.inf, values)
    order = np.argsort(values)
    ordered = values[order]
    ends = np.append(np.flatnonzero(ordered[1:] != ordered[:-1]) + 1, len(values))
    ties = Runs(np.diff(ends, prepend=0))
    distinct = (ties.starts + ties.sizes // 2).astype(np.int32)
    codes[order] = ties.spread(distinct)
    return distinct

"""Which values of two columns occur together in some row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explainer.model.schema import Bools, Floats, Ints, Kind, Rows

MOST_ROWS, MOST_COLUMNS = 100_000, 60
MOST_NUMBERS = 12  # a column with more goes by its quarters
FEW_BANDS = 26  # up to this, comparing bits is quicker than going through the rows
MOST_BANDS = 8_000  # in all: `together` has the square of it


@dataclass(frozen=True, eq=False)
class Combinations:
    tops: Mapping[int, Floats]  # by column: the top of each band. Higher values and blanks follow
    starts: Mapping[int, int]  # where each column's bands begin in `together`
    together: Bools

    @classmethod
    def of(cls, rows: Rows, ranked: Sequence[int]) -> "Combinations":
        """Where there are too many columns, those that are `ranked` come first."""
        if len(rows) > MOST_ROWS:  # a pair that a sample misses is only not suggested
            rows = rows.take(np.arange(0, len(rows), 1 + len(rows) // MOST_ROWS))
        columns = list(dict.fromkeys([*ranked, *range(len(rows.values))]))
        tops, starts, count = {}, {}, 0
        for index in columns[:MOST_COLUMNS]:
            if count + len(own := _tops(rows, index)) + 2 <= MOST_BANDS:
                tops[index], starts[index], count = own, count, count + len(own) + 2
        spans = [range(starts[i], starts[i] + len(own) + 2) for i, own in tops.items()]
        places = [starts[i] + _bands(own, rows.values[i]) for i, own in tops.items()]
        return cls(tops, starts, _together(spans, places, count))

    def allow(self, case: Sequence[float], trials: Mapping[int, Floats]) -> Bools:
        """Whether each trial, the case with some columns altered, makes only pairs that occur.

        A pair that the case already has is no objection, nor is a value of its that no row has.
        """
        count = len(next(iter(trials.values())))
        own = {index: int(self._places(index, np.array([case[index]]))[0]) for index in self.tops}
        new = {i: self._places(i, values) for i, values in trials.items() if i in self.tops}
        allowed = np.ones(count, dtype=bool)
        for index, places in new.items():
            moved = np.flatnonzero(places != own[index])
            for other, place in own.items():
                beside = new[other][moved] if other in new else np.full(len(moved), place)
                is_odd = (beside == place) & ~self.together[place, place]
                allowed[moved] &= self.together[places[moved], beside] | is_odd
        return allowed

    def _places(self, index: int, values: Floats) -> Ints:
        return self.starts[index] + _bands(self.tops[index], values)


@dataclass(frozen=True)
class Limits:
    """What a suggested change must respect."""

    fixed: frozenset[int] = frozenset()
    combinations: Combinations | None = None

    def allow(self, case: Sequence[float], trials: Mapping[int, Floats]) -> Bools:
        if self.combinations is None:
            return np.ones(len(next(iter(trials.values()))), dtype=bool)
        return self.combinations.allow(case, trials)


def _together(spans: list[range], places: list[Ints], count: int) -> Bools:
    """For each column, `spans` has the places of its bands, and `places` that of each row."""
    together = np.zeros((count, count), dtype=bool)
    marks: dict[int, NDArray[np.uint8]] = {}
    for span, own in zip(spans, places, strict=True):
        if len(span) <= FEW_BANDS:
            marks |= {place: np.packbits(own == place) for place in span}
            continue
        for other in places:
            together[own, other] = together[other, own] = True
    table, marked = np.array(list(marks.values())), list(marks)
    for place, mark in marks.items():
        together[place, marked] = (table & mark).any(axis=1)
    return together


def _bands(tops: Floats, values: Floats) -> Ints:
    return np.where(np.isnan(values), len(tops) + 1, np.searchsorted(tops, values))


def _tops(rows: Rows, index: int) -> Floats:
    column, values = rows.schema.columns[index], rows.values[index]
    if column.kind is Kind.CATEGORY:
        return np.arange(float(column.unseen_code))
    known = values[~np.isnan(values)]
    distinct = np.unique(known)
    if len(distinct) <= MOST_NUMBERS:
        return np.asarray((distinct[1:] + distinct[:-1]) / 2)
    # Zero often means "none", which goes with other things than a small amount does.
    quarters = np.quantile(known, [0.25, 0.5, 0.75])
    return np.unique(np.append(quarters, 0.0) if distinct[0] == 0 else quarters)

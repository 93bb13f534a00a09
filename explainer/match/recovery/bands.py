"""The ways in which an amount may have been cut into bands, as by `pd.cut` or `age > 60`."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import combinations
from math import floor

import numpy as np

from explainer.match.raw_table import RawColumn
from explainer.match.recovery.options import Banding, Ingredient, Options
from explainer.model.schema import Bools, Floats, Ints
from explainer.read.models.preparation import Recoding

MOST_TOPS, MOST_BANDS = 130, 12
EQUAL_PARTS = (2, 3, 4, 5, 6, 10)
BODY_MASS_LIMITS = (18.5, 24.9, 29.9)  # the only usual ones with three digits


@dataclass(frozen=True, eq=False)
class Bands(Options):
    """Codes for the stretches between all the limits that people use. A blank's comes last."""

    banding: Banding
    tops: Floats

    @property
    def ingredient(self) -> Ingredient:
        return Ingredient(self.raw.name, banding=self.banding)

    def recoding(self) -> Recoding:
        codes, blank = self.table[0, :-1], float(self.table[0, -1])
        changes = np.flatnonzero(np.diff(codes))
        return Recoding(
            self.raw.name,
            "bands",
            codes=tuple(np.append(codes[changes], codes[-1]).tolist()),
            blank=blank,
            is_percentage=self.raw.is_percentage,
            limits=tuple(self.tops[changes].tolist()),
        )


@dataclass(frozen=True, eq=False)
class OpenBands(Bands):
    """Rising codes. Where each one ends is found at the first question that cuts there."""

    ends: Ints  # (ways, codes): the last stretch of each, or -1 while that is not known
    asked: tuple[int, ...] = ()  # the codes at whose ends the model cuts

    def take(self, which: Bools | Ints | slice | list[int]) -> "OpenBands":
        return replace(super().take(which), ends=self.ends[which])  # type: ignore[call-arg, return-value]

    def for_cuts(self, cuts: Collection[float]) -> "OpenBands":
        asked = tuple(sorted({floor(cut) for cut in cuts}))
        return replace(self.take(~(self.table[:, -1] > asked[-1] + 1)), asked=asked)

    @property
    def is_open(self) -> bool:
        return not self.asked or bool((self.ends[:, self.asked] < 0).any())

    def at_cut(self, edge: float, rows: Ints) -> "OpenBands":
        code, count = floor(edge), len(self.tops)
        if not len(self) or self.ends[0, code] >= 0:
            return self
        made = self.take(np.arange(len(self)).repeat(count))
        made.ends[:, code] = own = np.tile(np.arange(count), len(self))
        later = np.where(made.ends < 0, count, made.ends)[:, code + 1 :].min(axis=1)
        made = made.take((own > made.ends[:, :code].max(axis=1, initial=-1)) & (own < later))
        stretches, table = np.arange(count + 1), made.table.copy()
        table[:, :-1] = self.asked[0]
        for each in self.asked:
            ends = made.ends[:, [each]]
            table[:, :-1][(ends >= 0) & (stretches > ends)] = each + 1
        return replace(made, table=table)

    def closed(self) -> Options:
        return self.take([]) if self.is_open else self


def are_cuts_of_codes(cuts: Collection[float]) -> bool:
    """Whether they could lie between a few small whole numbers."""
    are_halves = all(abs(2 * cut - round(2 * cut)) < 1e-4 for cut in cuts)
    return bool(cuts) and are_halves and min(cuts) >= 0 and max(cuts) < MOST_BANDS - 1


def bands_of(raw: RawColumn, kept: Ints, banding: Banding, takes_blank: bool) -> list[Options]:
    assert raw.numbers is not None
    is_blank = np.isnan(raw.numbers)
    if isinstance(banding, Recoding):
        tops, table = np.array(banding.limits), np.array([[*banding.codes, banding.blank]])
    elif len(tops := _usual_tops(raw.numbers, kept)):
        table = _every_way(len(tops), banding, bool(is_blank[kept].any()), takes_blank)
    else:
        return []
    of_rows = np.where(is_blank, len(tops) + 1, np.searchsorted(tops, raw.numbers))
    plain = vars(Options.unscaled(raw, "codes", of_rows, table))
    if banding != "rising":
        return [Bands(**plain, banding=banding, tops=tops)] if len(table) else []
    ends = np.full((len(table), MOST_BANDS), -1)
    return [OpenBands(**plain, banding=banding, tops=tops, ends=ends)]


def flags_at_zero(column: str) -> list[Ingredient]:
    ways = (Recoding(column, "bands", codes=x, limits=(0.0,)) for x in ((0.0, 1.0), (1.0, 0.0)))
    return [Ingredient(column, banding=each) for each in ways]


def _every_way(count: int, banding: Banding, has_blanks: bool, takes_blank: bool) -> Floats:
    """(ways, stretches and the blank), for so many limits."""
    stretches = np.arange(count + 1)
    if banding == "limit":
        is_above = stretches > stretches[:-1, None]
        codes = np.vstack([is_above, ~is_above])
    elif banding == "range":
        pairs = np.array(list(combinations(range(count), 2))).reshape(-1, 2)
        codes = (stretches > pairs[:, :1]) & (stretches <= pairs[:, 1:])
    else:
        codes = np.zeros((1, len(stretches)), dtype=np.bool_)
    blanks = [np.nan]
    if has_blanks:
        blanks = [*range(MOST_BANDS if banding == "rising" else 2)]
        blanks += [np.nan] if takes_blank and banding == "rising" else []
    ways = [np.column_stack([codes, np.full(len(codes), x, dtype=np.float64)]) for x in blanks]
    return np.vstack(ways)


def _usual_tops(numbers: Floats, kept: Ints) -> Floats:
    """Round numbers, averages and equal parts. Of those that divide the rows alike, the first."""
    own, distinct = numbers[kept][~np.isnan(numbers[kept])], np.unique(numbers[~np.isnan(numbers)])
    if not len(own):
        return own
    shares = np.array([part / count for count in EQUAL_PARTS for part in range(1, count)])
    equal = [*np.quantile(own, shares), own.mean(), *(own.min() + np.ptp(own) * shares[:15])]
    roundest, others = _round_numbers(*np.quantile(own, (0.005, 0.995)))
    limits = [*_both_sides([0.0, *roundest]), *equal, *_both_sides([*BODY_MASS_LIMITS, *others])]
    below = np.searchsorted(distinct, limits, side="right")
    places = np.sort(np.unique(below, return_index=True)[1])
    places = places[(below[places] > 0) & (below[places] < len(distinct))]
    return np.sort(np.array(limits)[places[:MOST_TOPS]])


def _round_numbers(low: float, high: float) -> tuple[list[float], list[float]]:
    """Those of two digits: the multiples of 5, and the rest from the largest down."""
    power = floor(np.log10(high)) if high > 0 else 0
    digits = [(n, float(f"{n}e{power - less}")) for less in (1, 2, 3) for n in range(99, 9, -1)]
    within = [(n, x) for n, x in digits if low <= x <= high]
    return [x for n, x in within if n % 5 == 0], [x for n, x in within if n % 5]


def _both_sides(limits: list[float]) -> list[float]:
    """A band may hold its limit, or end just under it."""
    return [x for limit in limits for x in (limit, float(np.nextafter(limit, -np.inf)))]

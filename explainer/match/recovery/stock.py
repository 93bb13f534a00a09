"""Makes the options for each input, given which rows were kept and which were learned from."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import chain
from typing import Any

import numpy as np

from explainer.match.columns import encoded_column
from explainer.match.formulas import is_one_more
from explainer.match.raw_table import FEW_LEVELS, YEARS, RawColumn, RawTable
from explainer.match.recovery.bands import bands_of
from explainer.match.recovery.code_tables import (
    MOST_PERMUTED,
    code_tables,
    label_statistics,
    shared_size,
    stated_table,
)
from explainer.match.recovery.open_codes import OpenCodes
from explainer.match.recovery.options import Banding, Ingredient, Options
from explainer.match.recovery.outliers import usual_fences
from explainer.match.recovery.relabellings import relabellings
from explainer.match.scalings import SCALERS, centres_and_spreads
from explainer.match.stated import Known
from explainer.model.schema import Column, Floats, Ints, Kind
from explainer.read.models.preparation import Form
from explainer.read.tables.column_names import find_column

UNITS = (100.0, 0.01, 1_000.0, 0.001, 100_000.0, 1_000_000.0)
TICKS_PER_DAY = tuple(86_400.0 * 1_000**power for power in range(4))
MOST_SCALED_WAYS = 3_000
FILL_WAYS = 14  # the usual fills of a number, each a bit of `Options.fills`
FAR_FILLS = (-99.0, -9_999.0, -99_999.0, -999_999.0, 999.0, 9_999.0, 99_999.0)
FIRST_YEAR_OF_AGES = 2015  # unless the column ends earlier


class Reach(IntEnum):
    """How far the search goes. Each takes in the one before it."""

    PLAIN = 0
    SCALED = 1
    ORDERS = 2  # every order of more categories
    RARE = 3  # zeros for blanks, logarithms, ranks and other units
    ANY_ORDER = 4  # of still more, which only an exact split can show
    ALTERED = 5  # in place of those orders: numbers cut or capped, far fills, shared codes


@dataclass(frozen=True, eq=False)
class Stock:
    table: RawTable
    known: Known
    kept: Ints
    training: Ints | None = None
    doubts_every_order: bool = False  # where the proof is weak, a usual order needs its rivals
    scaler: str | None = None  # the only one to try, where it is known; "" for none
    _unsplit: dict[Any, Any] = field(default_factory=dict)  # shared between splits
    _made: dict[Any, list[Options]] = field(default_factory=dict)

    def for_split(self, training: Ints | None) -> "Stock":
        return replace(self, training=training, doubts_every_order=training is None, _made={})

    def options(self, ingredient: Ingredient, read_as: Column, reach: Reach) -> list[Options]:
        raw = self.table.columns[ingredient.column]
        if ingredient.banding:
            return self._bands(raw, ingredient.banding, read_as)
        if read_as.kind is not Kind.NUMBER:
            return [self._labels(raw, read_as, reach)] if ingredient.level is None else []
        if reach is Reach.ORDERS and (ingredient.level is not None or raw.numbers is not None):
            reach = Reach.SCALED  # there is no order to try, so those options will do
        could_be_age = raw.is_year and ingredient.level is None and read_as.name != raw.name
        key = ingredient, reach, read_as.takes_blank, read_as.has_blanks, could_be_age
        if key not in self._made:
            made = [each for each in self._unscaled(raw, ingredient.level, reach) if len(each)]
            made += self._ages(raw) if could_be_age else []
            if read_as.has_blanks and raw.numbers is not None:  # the model met them as blanks
                made = [each.take([0]) if each.form != "codes" else each for each in made]
            elif not read_as.takes_blank:
                made = [each.take(self._fills_all(each)) for each in made]
            self._made[key] = [self._scaled(each, reach) for each in made if len(each)]
        return self._made[key]

    def _bands(self, raw: RawColumn, banding: Banding, read_as: Column) -> list[Options]:
        key = raw, banding, read_as.takes_blank
        if key not in self._unsplit:
            self._unsplit[key] = bands_of(raw, self.kept, banding, read_as.takes_blank)
        options: list[Options] = self._unsplit[key]
        return options

    def _labels(self, raw: RawColumn, read_as: Column, reach: Reach) -> Options:
        """For a column that the model's own steps encode. Only a split shows what came first."""
        plain, is_for_trees = self._as_it_stands(raw, read_as), self.scaler is None
        if self.training is None or (is_for_trees and reach is Reach.PLAIN):
            return plain
        return relabellings(plain, read_as, self.kept, self.training, is_for_trees) or plain

    def _as_it_stands(self, raw: RawColumn, read_as: Column) -> Options:
        if (raw, read_as) not in self._unsplit:
            tables = self.table.tables
            parts = [encoded_column(t, find_column(t, raw.name), read_as) for t in tables]
            as_read = Options.unscaled(raw, "number", np.concatenate(parts), np.array([[np.nan]]))
            self._unsplit[raw, read_as] = as_read
        options: Options = self._unsplit[raw, read_as]
        return options

    def _unscaled(self, raw: RawColumn, level: int | None, reach: Reach) -> list[Options]:
        if level is not None:
            return [self._dummy(raw, level)]
        numbers = raw.numbers
        if numbers is None or raw.name in self.known.codes:
            is_many = (
                MOST_PERMUTED < raw.levels.blank <= FEW_LEVELS and raw.name not in self.known.codes
            )
            if reach is Reach.ANY_ORDER and is_many and not self.known.is_alphabetical:
                return [OpenCodes.of(raw)]
            if reach is Reach.ALTERED and raw.name not in self.known.codes:
                return [self._codes(raw, reach), self._statistics(raw)]
            return [self._codes(raw, reach)]
        if raw.name in self.known.zeros:
            return [self._nonzero(raw)]
        if known := self.known.altered.get(raw.name):
            values = (
                numbers.clip(known.limits[0], known.limits[1])
                if known.limits
                else np.trunc(numbers)
            )
            options = Options.unscaled(raw, known.form, values, np.array([[known.blank]]))
            return [replace(options, limits=known.limits)]
        made = [self._numbers(raw, "number", numbers)]
        if reach >= Reach.RARE:
            if raw.nonzero is not None:
                made.append(self._nonzero(raw, with_whole_fills=reach is Reach.ALTERED))
            lowest = np.fmin.reduce(numbers)
            if lowest > 0:
                made.append(self._numbers(raw, "log", np.log(numbers)))
            if lowest >= 0:
                made.append(self._numbers(raw, "log1p", np.log1p(numbers)))
            if raw.is_text:
                made.append(self._codes(raw, Reach.PLAIN))
            else:
                ranks = np.where(np.isnan(numbers), np.nan, raw.levels.of_rows)
                for first in (0, 1):
                    if not np.array_equal(ranks + first, numbers, equal_nan=True):
                        made.append(self._numbers(raw, "ranks", ranks + first))
        return [*made, *self._altered(made[0])] if reach is Reach.ALTERED else made

    def _altered(self, plain: Options) -> Iterator[Options]:
        numbers, fills = plain.of_rows, plain.table
        if (numbers % 1 > 0).any() or (fills % 1 > 0).any():
            yield replace(plain, form="truncated", of_rows=np.trunc(numbers), table=np.trunc(fills))
        kept = numbers[self.kept]
        if np.isnan(kept).any() and plain.raw.name not in self.known.blanks:
            yield Options.unscaled(plain.raw, "number", numbers, np.array(FAR_FILLS)[:, None])
        versions = (np.where(np.isnan(kept), fill, kept) for fill in fills[:3, 0])
        for low, high in dict.fromkeys(chain(*zip(*map(usual_fences, versions), strict=True))):
            if low < high and ((kept < low) | (kept > high)).any():
                capped = replace(plain, form="capped", limits=(low, high))
                yield replace(capped, of_rows=numbers.clip(low, high), table=fills.clip(low, high))

    def _ages(self, raw: RawColumn) -> list[Options]:
        """Counted to the column's last year, or to one in which the model could have been made."""
        assert raw.numbers is not None
        last, made = int(raw.numbers.max()), []
        for year in dict.fromkeys((last, *range(max(last, FIRST_YEAR_OF_AGES), YEARS.stop))):
            ages = Options.unscaled(raw, "age", year - raw.numbers, np.array([[np.nan]]))
            made.append(replace(ages, limits=(float(year),)))
        return made

    def _dummy(self, raw: RawColumn, level: int) -> Options:
        """Blanks may have been filled with the commonest label first."""
        levels, flags = raw.levels, (raw.levels.of_rows == level).astype(np.float64)
        counts = np.bincount(levels.of_rows[self.kept], minlength=levels.blank + 1)
        filling = self.known.filling_levels.get(raw.name)
        is_common = level < levels.blank and counts[level] >= 0.9 * counts[:-1].max()
        if not counts[-1] or not is_common or filling not in (None, level):
            return Options.unscaled(raw, "dummy", flags, np.array([[np.nan]]), level)
        flags[levels.of_rows == levels.blank] = np.nan
        stated = 1.0 if filling == level else self.known.blanks.get(raw.name)
        fills = [[0.0], [1.0]] if stated is None else [[stated]]
        return Options.unscaled(raw, "dummy", flags, np.array(fills), level)

    def _codes(self, raw: RawColumn, reach: Reach) -> Options:
        every_order = reach >= Reach.ORDERS or self.doubts_every_order
        shared = shared_size(raw, self.table) if reach is Reach.ALTERED else 0
        if (raw, every_order, shared) not in self._unsplit:
            stated = self.known.codes.get(raw.name)
            found = (
                stated_table(raw, stated)
                if stated
                else code_tables(raw, self.kept, every_order, shared)
            )
            plain = Options.unscaled(raw, "codes", raw.levels.of_rows, found.codes)
            made = replace(plain, is_alphabetical=found.is_alphabetical, is_probe=found.is_probe)
            if self.known.is_alphabetical and not stated:
                made = made.take(made.is_alphabetical & (np.fmin.reduce(made.table[:, :-1], 1) < 1))
            self._unsplit[raw, every_order, shared] = made
        options: Options = self._unsplit[raw, every_order, shared]
        return options

    def _statistics(self, raw: RawColumn) -> Options:
        row_sets = [self.kept] if self.training is None else [self.kept, self.training]
        ways = [x for rows in row_sets for x in label_statistics(raw, self.table.outcome, rows)]
        return Options.unscaled(raw, "codes", raw.levels.of_rows, np.array(ways))

    def _numbers(self, raw: RawColumn, form: Form, numbers: Floats) -> Options:
        if raw.name in self.known.blanks or not np.isnan(numbers[self.kept]).any():
            return Options.unscaled(
                raw, form, numbers, np.array([[self.known.blanks.get(raw.name, np.nan)]])
            )
        training = self.kept if self.training is None else self.training
        usual = [
            np.nan,
            *_usual_fills(numbers[self.kept]),
            *_usual_fills(numbers[training]),
            *_usual_fills(numbers)[:2],  # before any rows were dropped
            0.0,
            -1.0,
            -999.0,
        ]
        ways: dict[float, int] = {}
        for bit, fill in enumerate(usual):
            ways[fill] = ways.get(fill, 0) | 1 << bit
        options = Options.unscaled(raw, form, numbers, np.array(list(ways))[:, None])
        return replace(options, fills=np.array(list(ways.values())))

    def _nonzero(self, raw: RawColumn, with_whole_fills: bool = False) -> Options:
        """The average that fills the zeros may have been taken with them, or without."""
        assert raw.numbers is not None
        nonzero = np.where(raw.numbers == 0, np.nan, raw.numbers)
        if raw.name in self.known.zeros:
            fill = self.known.zeros[raw.name]
            return Options.unscaled(raw, "nonzero", nonzero, np.array([[fill]]))
        training = self.kept if self.training is None else self.training
        averaged = (x[rows] for x in (nonzero, raw.numbers) for rows in (self.kept, training))
        fills = dict.fromkeys([np.nan, *(f for each in averaged for f in _usual_fills(each)[:2])])
        if with_whole_fills:
            fills |= dict.fromkeys(fill // 1 for fill in list(fills)[1:])
        fills.pop(0.0, None)
        return Options.unscaled(raw, "nonzero", nonzero, np.array(list(fills))[:, None])

    def _fills_all(self, options: Options) -> Any:
        """The ways that leave no blank for a model that takes none."""
        own = options.of_rows[self.kept]
        if options.form == "codes":
            return ~np.isnan(
                options.table[:, np.bincount(own, minlength=options.table.shape[1]) > 0]
            ).any(axis=1)
        return ~np.isnan(options.table[:, 0]) | ~np.isnan(own).any()

    def _scaled(self, options: Options, reach: Reach) -> Options:
        """Each way as it is, and then after each scaler."""
        if options.is_open:
            return options
        parts = [(np.arange(len(options)), options.centres, options.spreads, "")]
        if options.raw.is_duration and options.form == "number":
            parts += [_in_units(options, 1 / ticks) for ticks in TICKS_PER_DAY]
        if options.raw.is_percentage and options.form == "number":
            both = {12: parts[0], 0.12: _in_units(options, 100.0)}
            stated = self.known.percentages.get(options.raw.name)
            parts = [both[stated]] if stated else list(both.values())
        elif reach >= Reach.RARE and options.form == "number":
            parts += [_in_units(options, unit) for unit in UNITS]
        ways = np.flatnonzero(~options.is_probe)[:MOST_SCALED_WAYS]
        for rows, fitted_on in ((self.training, "training"), (self.kept, "all")):
            is_unscaled = reach < Reach.SCALED or self.scaler == ""
            if is_unscaled or rows is None or is_one_more(options.raw.name):
                continue
            if fitted_on == "all" or len(rows) < len(self.kept):
                scalings = zip(SCALERS, *self._scalings(options.take(ways), rows), strict=True)
                parts += [
                    (ways, c, s, f"{name} {fitted_on}")
                    for name, c, s in scalings
                    if self.scaler in (None, name)
                ]
        which, centres, spreads, names = zip(*parts, strict=True)
        return replace(
            options.take(np.concatenate(which)),
            centres=np.concatenate(centres),
            spreads=np.concatenate(spreads),
            scalers=np.repeat(names, list(map(len, which))),
        )

    def _scalings(self, options: Options, rows: Ints) -> tuple[Floats, Floats]:
        """Those over all the kept rows are the same for most splits."""
        if rows is not self.kept or options.form == "ranks":
            return _scalings(options, rows)
        key = options.raw, options.form, options.level, options.limits, options.table.tobytes()
        if key not in self._unsplit:
            self._unsplit[key] = _scalings(options, rows)
        found: tuple[Floats, Floats] = self._unsplit[key]
        return found


def _in_units(options: Options, unit: float) -> tuple[Ints, Floats, Floats, str]:
    return np.arange(len(options)), options.centres, options.spreads * unit, "units"


def _usual_fills(numbers: Floats) -> list[float]:
    values, counts = np.unique(recorded := numbers[~np.isnan(numbers)], return_counts=True)
    if not len(values):
        return [0.0] * 4
    mean = float(recorded.mean())
    return [mean, float(np.median(recorded)), float(values[counts.argmax()]), float(round(mean))]


def _scalings(options: Options, rows: Ints) -> tuple[Floats, Floats]:
    own = options.of_rows[rows]
    if options.form == "codes":
        return centres_and_spreads(
            options.table, np.bincount(own, minlength=options.table.shape[1])
        )
    distinct, counts = np.unique(own, return_counts=True)  # the blanks come out as one
    return centres_and_spreads(np.where(np.isnan(distinct), options.table, distinct), counts)

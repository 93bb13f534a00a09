"""Finds the preparations under which some rows come nearest to giving a linear model's weights."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest
from itertools import islice, permutations
from typing import NamedTuple

import numpy as np

from explainer.match.outcomes import OutcomeCoding
from explainer.match.recovery.ingredients import sources_of, whole_columns
from explainer.match.recovery.layouts import renamed_in_place
from explainer.match.recovery.linear_fills import has_fill
from explainer.match.recovery.options import Ingredient, Options, are_alike
from explainer.match.recovery.results import Puzzle
from explainer.match.recovery.slopes import Slopes
from explainer.match.recovery.stock import FILL_WAYS, Reach, Stock
from explainer.model.schema import Ints
from explainer.read.models.sklearn.optimum import Optimum

TRIAL_ROWS, LAYOUT_ROWS = 10_000, 2_000
MOST_SWEEPS = 4
WORK, WORK_PER_ROW, WORK_PER_CALL = 30_000_000, 500, 10_000  # for each stage of a search
COST_OF_GAINS = 3  # beside that of misfits
MOST_WAYS, MOST_WAYS_ALIKE = 1_500, 12
MOST_FEATURES_RECODED = 80
MOST_OUTCOME_CODINGS = 6
MOST_RENAMED, MOST_RENAMINGS = 3, 60
STARTS_FOLLOWED, MOST_STARTS_FOLLOWED = 3, 8
MOST_PLAIN_STARTS = 54
START_WORK, FEWEST_STARTS = 500_000, 18
MANY_FEATURES = 60  # with more, each trial costs notably more
FAR_OFF = 30.0  # misfit for each coefficient, beside a start that fits
EVENED_SHARE = 0.2  # of its misfit as it stands
NOISE = 4.0  # the misfit that one wrong choice can gain by chance, on more than the training rows
_SCALERS = ("standard", "min_max", "robust")
_REACHES = (Reach.SCALED, Reach.RARE)

Layout = Sequence[Ingredient | None]


class Start(NamedTuple):
    """One whole preparation to begin from."""

    layout: Layout
    coding: OutcomeCoding
    scaler: str = ""
    scales_all: bool = True  # or only the numbers that have more than two values
    ranks_from: int | None = None  # every column became ranks, numbers too


@dataclass(frozen=True, eq=False)
class Fit:
    start: Start
    stock: Stock
    slopes: Slopes
    reach: Reach = Reach.SCALED

    @property
    def misfit(self) -> float:
        return self.slopes.misfit


class Fitter:
    def __init__(self, puzzle: Puzzle, optimum: Optimum) -> None:
        self.puzzle, self.optimum = puzzle, optimum
        weights, inputs = self.optimum.weights, range(len(puzzle.named))
        self.used = [j for j in inputs if weights[:, self.optimum.features_of(j)].any()]
        self.freedom = np.count_nonzero(weights) + len(weights)
        self._weightiest = self.optimum.inputs.features[np.abs(weights).max(axis=0).argmax()].column
        self.renew_work()
        self._stocks: dict[tuple[bytes, bytes, str], Stock] = {}
        self._options: dict[tuple[object, ...], list[Options]] = {}
        self.outcomes = {
            coding: coding.as_learned(puzzle.table.outcome, puzzle.schema)
            for coding in puzzle.outcomes
        }

    def renew_work(self) -> None:
        """It is counted in cells, never by the clock, so that the result is repeatable."""
        self._work_left = WORK + WORK_PER_ROW * len(self.puzzle.table)

    def _can_try(self, slopes: Slopes, options: Options, cost: int = 1) -> bool:
        work = cost * (len(options) * len(slopes.rows) * len(self.optimum.weights) + WORK_PER_CALL)
        work += max(len(slopes.design) - MANY_FEATURES, 0) * len(slopes.rows) // 4
        if work > self._work_left:
            return False
        self._work_left -= work
        return True

    def best_fits(self, stock: Stock) -> list[Fit]:
        """The best first; none where even fresh rows of the same kind would have fitted better."""
        starts = list(islice(self._starts(), max(START_WORK // len(self.used) ** 2, FEWEST_STARTS)))
        rows = _some(stock.kept, TRIAL_ROWS)
        plain = self.as_it_stands(stock)
        if plain and any(self.puzzle.named) and plain.misfit <= self.freedom:
            return [self.descended(plain)]
        tried = (self.begun(start, stock, _some(stock.kept, LAYOUT_ROWS)) for start in starts)
        leading = nsmallest(MOST_STARTS_FOLLOWED, map(self._evened, filter(None, tried)), _misfit)
        # Reversing the outcome can stand in for reversing the codes that weigh most.
        is_plain = leading and leading[0].start.coding is starts[0].coding
        if is_plain and leading[0].misfit <= 3 * self.freedom:
            near = [fit for fit in leading if fit.misfit <= FAR_OFF * self.freedom]
            leading = near[:STARTS_FOLLOWED]
        else:
            leading = self._each_recoded(leading, starts, stock)
        begun = [self._on_rows(fit, rows) for fit in leading]
        if begun and any(self.puzzle.named) and begun[0].misfit <= self.freedom / 2:
            return begun  # as near as the model's own rows come with a test among them
        variations = [[replace(fit, reach=reach) for fit in begun] for reach in _REACHES]
        if self.puzzle.schema.classes:
            variations.insert(1, [_rebalanced(fit) for fit in begun])
        self.renew_work()
        for variation in variations:
            fits = sorted(map(self.descended, variation), key=_misfit)
            if fits and fits[0].misfit <= 4 * self.freedom + 20:
                return fits
        return []

    def _on_rows(self, fit: Fit, rows: Ints) -> Fit:
        slopes = self.slopes(fit.start, rows, dict(fit.slopes.chosen))
        return replace(fit, slopes=replace(slopes, is_rebalanced=fit.slopes.is_rebalanced))

    def _evened(self, fit: Fit) -> Fit:
        """As after a sampler, where that alone brings a start that is far off near."""
        could_be = self.puzzle.schema.classes and self.optimum.class_weights is None
        if not could_be or fit.start.ranks_from is not None or fit.misfit <= 3 * self.freedom:
            return fit
        evened = _rebalanced(fit)
        return evened if evened.misfit < EVENED_SHARE * fit.misfit else fit

    def _each_recoded(self, leading: list[Fit], starts: list[Start], stock: Stock) -> list[Fit]:
        """One weighty column coded in reverse puts the right start as far off as any other."""
        rows, followed = _some(stock.kept, LAYOUT_ROWS), [fit.start for fit in leading]
        plainest = (x for x in starts if x.layout is starts[0].layout and x not in followed)
        fits = []
        for fit in filter(None, [*leading, *(self.begun(x, stock, rows) for x in plainest)]):
            fits.append(min(fit, self.recoded(fit), key=_misfit))
        return sorted(fits, key=_misfit)[:MOST_STARTS_FOLLOWED]

    def as_it_stands(self, stock: Stock) -> Fit | None:
        """With no scaler, and the plainest of everything else."""
        start = next(self._starts(), None)
        return start and self.begun(start, stock, _some(stock.kept, TRIAL_ROWS))

    def _starts(self) -> Iterator[Start]:
        for layout in self._layouts():
            for coding in self.puzzle.outcomes[:MOST_OUTCOME_CODINGS]:
                yield Start(layout, coding)
                yield Start(layout, coding, ranks_from=0)
                yield Start(layout, coding, ranks_from=1)
                for scaler in _SCALERS:
                    yield Start(layout, coding, scaler)
                    yield Start(layout, coding, scaler, scales_all=False)

    def _layouts(self) -> Sequence[Layout]:
        named = list(self.puzzle.named)
        if not any(named):
            return self.puzzle.layouts
        named = [next(iter(self.puzzle.put_forward(j)), None) for j in range(len(named))]
        missing = [index for index in self.used if named[index] is None]
        if len(missing) > MOST_RENAMED:
            return renamed_in_place(self.puzzle.table, named)
        claimed = {each.column for each in named if each}
        spare = [each for each in whole_columns(self.puzzle.table) if each.column not in claimed]
        for index in missing:
            spare += sources_of(self.puzzle.schema.columns[index].name, self.puzzle.table)
        choices = islice(permutations(dict.fromkeys(spare), len(missing)), MOST_RENAMINGS)
        renamings = (dict(zip(missing, each, strict=True)) for each in choices)
        return [[own.get(index, each) for index, each in enumerate(named)] for own in renamings]

    def options(self, start: Start, stock: Stock, index: int, reach: Reach) -> list[Options]:
        """Those that go with the start's own scaler."""
        scaling = start.scaler, start.scales_all, start.ranks_from
        key = stock, index, reach, start.layout[index], scaling
        if key not in self._options:
            self._options[key] = self._made_options(start, stock, index, reach)
        return self._options[key]

    def _made_options(self, start: Start, stock: Stock, index: int, reach: Reach) -> list[Options]:
        ingredient, column = start.layout[index], self.puzzle.schema.columns[index]
        assert ingredient is not None
        if start.ranks_from is not None:
            reach = Reach.RARE
        elif reach is Reach.SCALED and not start.scaler:
            reach = Reach.PLAIN
        ingredients = self.puzzle.candidates.get(index, [ingredient])
        made = [x for each in ingredients for x in stock.options(each, column, reach)]
        allowed = (np.isin(each.scalers, _scaler_names(start, each)) for each in made)
        ways = [np.flatnonzero(mask)[:MOST_WAYS] for mask in allowed]
        return [each.take(own) for each, own in zip(made, ways, strict=True) if len(own)]

    def begun(self, start: Start, stock: Stock, rows: Ints) -> Fit | None:
        """With the usual option for each input."""
        chosen = {}
        for index in self.used:
            options = self.options(start, stock, index, Reach.SCALED)
            if not options:
                return None
            first = options[0] if start.ranks_from is None else _as_ranks(options, start.ranks_from)
            is_scaled = first.scalers == f"{start.scaler} all"
            chosen[index] = first.take([int(is_scaled.argmax()) if first.is_amount else 0])
        fit = self._with_ages(Fit(start, stock, self.slopes(start, rows, chosen)))
        if not any(self.puzzle.named):
            return self._with_weightiest_codes(fit)
        if start.ranks_from is not None or not self.puzzle.candidates:
            return fit
        return self.descended(fit, [j for j in self.used if j in self.puzzle.candidates])

    def _with_weightiest_codes(self, fit: Fit) -> Fit:
        """With two labels the wrong way round there, some wrong layout would fit better."""
        index = self._weightiest
        own = fit.slopes.chosen[index]
        if own.form != "codes" or not own.raw.is_flag:
            return fit
        ways = self._like(fit, index)
        if len(ways) != 2:
            return fit
        return min(
            fit, replace(fit, slopes=fit.slopes.choosing(index, ways.take([1]))), key=_misfit
        )

    def _with_ages(self, fit: Fit) -> Fit:
        """A year in place of an age is so far off that no start would be followed."""
        for index, own in fit.slopes.chosen.items():
            made = self.options(fit.start, fit.stock, index, fit.reach) if own.raw.is_year else ()
            ages = filter(None, (_alike(own, each) for each in made if each.form == "age"))
            tried = (age for age in ages if self._can_try(fit.slopes, age))
            misfits = {age: fit.slopes.misfits_with(index, age)[0] for age in tried}
            if misfits and min(misfits.values()) < fit.misfit:
                best = min(misfits, key=misfits.__getitem__)
                fit = replace(fit, slopes=fit.slopes.choosing(index, best))
        return fit

    def slopes(self, start: Start, rows: Ints, chosen: dict[int, Options]) -> Slopes:
        outcome = self.outcomes[start.coding]
        rows = rows[outcome[rows] < (len(self.puzzle.schema.classes) or np.inf)]
        slopes = Slopes(self.optimum, rows, outcome[rows], chosen)
        answered = ~np.isnan(slopes.design).any(axis=0)
        if answered.all() or answered.mean() < 0.5:
            return slopes
        return Slopes(self.optimum, rows[answered], outcome[rows[answered]], chosen)

    def descended(self, fit: Fit, inputs: Sequence[int] | None = None) -> Fit:
        """Changes one input at a time, while that clearly lessens the misfit."""
        slopes, least_share = fit.slopes, 0.5 if fit.stock.training is None else 0.1
        for _ in range(MOST_SWEEPS):
            before = slopes
            for index in self.used if inputs is None else inputs:
                for options in self.options(fit.start, fit.stock, index, fit.reach):
                    options = _fitted_alike(options, slopes)
                    is_new = len(options) and not are_alike([slopes.chosen[index], options])
                    if is_new and self._can_try(slopes, options):
                        slopes = _improved(slopes, index, options, least_share)
            if slopes is before:
                break
        return replace(fit, slopes=slopes)

    def recoded(self, fit: Fit) -> Fit:
        """With the codes, counted from the usual start, that leave a refit the least to gain."""
        slopes = fit.slopes
        coded = [j for j, own in slopes.chosen.items() if own.form == "codes"]
        is_too_much = len(slopes.design) > MOST_FEATURES_RECODED or self._work_left < WORK / 30
        if is_too_much or not np.isfinite(slopes.misfit):
            return fit
        ways = {j: self._like(fit, j) for j in coded}
        slopes = _coded_alike(slopes, ways)
        for _ in range(MOST_SWEEPS):
            before = slopes
            for index, options in ways.items():
                if not len(options) or not self._can_try(slopes, options, COST_OF_GAINS):
                    continue
                now = slopes.gains_with(index, slopes.chosen[index])[0]
                gains = slopes.gains_with(index, options)
                if gains.min() < now - min(1.0, 0.1 * now):
                    slopes = slopes.choosing(index, options.take([int(gains.argmin())]))
            if slopes is before:
                break
        return replace(fit, slopes=slopes)

    def _like(self, fit: Fit, index: int) -> Options:
        own, made = fit.slopes.chosen[index], self.options(fit.start, fit.stock, index, fit.reach)
        options = next((each for each in made if each.ingredient == own.ingredient), own)
        lowest = np.fmin.reduce(options.table[:, :-1], axis=1)
        is_like = lowest == (fit.start.ranks_from or 0)
        return options.take(is_like & (options.scalers == own.scalers[0]))

    def ways_like(self, fit: Fit, index: int, reach: Reach) -> Options:
        """Those of the chosen way's form and scaler."""
        own, made = fit.slopes.chosen[index], self.options(fit.start, fit.stock, index, reach)
        options = next(
            (x for x in made if (x.ingredient, x.form) == (own.ingredient, own.form)), own
        )
        options = options.take(options.scalers == own.scalers[0])
        return options if len(options) else own

    def plainest(self, stock: Stock) -> list[Fit]:
        """The nearest start as it begins and with its codes bettered, however far off it is."""
        rows = _some(stock.kept, LAYOUT_ROWS)
        starts = (x for x in islice(self._starts(), MOST_PLAIN_STARTS) if x.ranks_from is None)
        begun = filter(None, (self.begun(start, stock, rows) for start in starts))
        nearest = min(map(self._evened, begun), key=_misfit, default=None)
        self.renew_work()
        fits = [nearest, self.recoded(nearest)] if nearest else []
        self.renew_work()
        return fits

    def with_one_fill(self, fit: Fit) -> Fit:
        """Blanks were mostly all filled alike, which no single change would show."""
        fits = self._filled_alike(fit)
        for by_mean in (False, True):
            chosen = {i: _filled(own, by_mean) for i, own in fit.slopes.chosen.items()}
            fits.append(replace(fit, slopes=replace(fit.slopes, chosen=chosen)))
        return min(fits, key=_misfit)

    def _filled_alike(self, fit: Fit) -> list[Fit]:
        """As it is, and with the blanks of every number filled in each one of the usual ways."""
        chosen = fit.slopes.chosen
        filled = (j for j, own in chosen.items() if own.form == "number" and has_fill(own))
        ways = {index: self.ways_like(fit, index, fit.reach) for index in filled}
        fits = [fit]
        for bit in range(FILL_WAYS) if ways else ():
            own = {j: x.take(np.flatnonzero(x.fills >> bit & 1)[:1]) for j, x in ways.items()}
            if all(map(len, own.values())):
                fits.append(replace(fit, slopes=replace(fit.slopes, chosen={**chosen, **own})))
        return fits

    def with_zeros_filled(self, fit: Fit) -> list[Fit]:
        """Zeros that stood for blanks were mostly all filled alike, by one of a few averages."""
        ways = {}
        for index, own in fit.slopes.chosen.items():
            made = (
                self.options(fit.start, fit.stock, index, Reach.RARE)
                if own.raw.has_stray_zeros and own.is_amount
                else ()
            )
            for each in (x for x in made if x.form == "nonzero"):
                ways[index] = each.take(each.scalers == own.scalers[0])
        ways = {index: each for index, each in ways.items() if len(each)}
        fits = []
        for way in range(max(map(len, ways.values()), default=0)):
            chosen = {j: each.take([min(way, len(each) - 1)]) for j, each in ways.items()}
            slopes = replace(fit.slopes, chosen={**fit.slopes.chosen, **chosen})
            fits.append(replace(fit, slopes=slopes, reach=Reach.RARE))
        return fits

    def altered(self, fit: Fit) -> Iterator[Fit]:
        """Fractions are mostly dropped, or extremes capped, in all the columns at once."""
        seen: list[set[int]] = []
        for form, spares_few in (("truncated", False), ("capped", False), ("capped", True)):
            chosen: dict[int, Options] = {}
            for index, own in fit.slopes.chosen.items():
                if own.form == "number" and not (spares_few and own.raw.has_few_levels):
                    made = self.options(fit.start, fit.stock, index, Reach.ALTERED)
                    ways = (_alike(own, each) for each in made if each.form == form)
                    if way := next(filter(None, ways), None):
                        chosen[index] = way
            if chosen and not (spares_few and set(chosen) in seen[-1:]):
                seen.append(set(chosen))
                slopes = replace(fit.slopes, chosen={**fit.slopes.chosen, **chosen})
                yield replace(fit, slopes=slopes, reach=Reach.ALTERED)

    def refitted(self, fit: Fit, kept: Ints, training: Ints) -> Fit:
        return min(self.refits(fit, kept, training), key=_misfit)

    def refits(self, fit: Fit, kept: Ints, training: Ints) -> list[Fit]:
        """On a split's training rows, with a scaler fitted on those or on all that were kept."""
        stock = Stock(self.puzzle.table, self.puzzle.known, kept, training, scaler=fit.start.scaler)
        stock = self._stocks.setdefault(
            (kept.tobytes(), training.tobytes(), fit.start.scaler), stock
        )
        fits = []
        for fitted_on in ("all", "training") if fit.start.scaler else ("all",):
            chosen = {
                index: _counterpart(
                    own, self.options(fit.start, stock, index, fit.reach), fitted_on
                )
                for index, own in fit.slopes.chosen.items()
            }
            fits.append(replace(fit, stock=stock, slopes=self.slopes(fit.start, training, chosen)))
        return fits


def _misfit(fit: Fit) -> float:
    return fit.misfit


def _some(rows: Ints, most: int) -> Ints:
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def _rebalanced(fit: Fit) -> Fit:
    return replace(fit, slopes=replace(fit.slopes, is_rebalanced=True))


def looks_evened_out(fit: Fit) -> bool:
    if isinstance(fit.slopes.optimum.class_weights, str):
        return True  # balanced weights would hide a sampler
    plain = replace(fit.slopes, is_rebalanced=False)
    return _rebalanced(fit).misfit < plain.misfit / 2


def _scaler_names(start: Start, options: Options) -> list[str]:
    scaled = [f"{start.scaler} all", f"{start.scaler} training"]
    if start.scaler and start.scales_all:
        return scaled
    return ["", "units", *scaled] if options.form not in ("codes", "dummy") else [""]


def _as_ranks(options: list[Options], first: int) -> Options:
    if options[0].form == "codes":
        lowest = np.fmin.reduce(options[0].table, axis=1)
        return options[0].take([int((options[0].is_alphabetical & (lowest == first)).argmax())])
    ranks = (each for each in options if each.form == "ranks" and np.nanmin(each.of_rows) == first)
    return next(ranks, options[0])


def _filled(own: Options, by_mean: bool) -> Options:
    if own.form != "codes" or own.scalers[0] or np.isnan(own.table[0, -1]):
        return own
    codes, counts = own.table[0, :-1], np.bincount(own.of_rows, minlength=own.table.shape[1])[:-1]
    fill = np.nan_to_num(codes) @ counts / counts.sum() if by_mean else codes[counts.argmax()]
    return replace(own, table=np.append(codes, fill)[None, :])


def _coded_alike(slopes: Slopes, ways: dict[int, Options]) -> Slopes:
    """Columns with the same labels are often mapped in one go, which no single change shows."""
    groups = defaultdict(list)
    for index, options in ways.items():
        groups[options.raw.levels.labels, len(options)].append(index)
    for (_, count), group in groups.items():
        if len(group) > 1 and count <= MOST_WAYS_ALIKE:
            moves = ({j: ways[j].take([way]) for j in group} for way in range(count))
            tried = [slopes, *(replace(slopes, chosen={**slopes.chosen, **x}) for x in moves)]
            slopes = min(tried, key=lambda x: x.gains_with(group[0], x.chosen[group[0]])[0])
    return slopes


def _fitted_alike(options: Options, slopes: Slopes) -> Options:
    """One scaler was fitted on one set of rows. Mixing two would only fit the solver's error."""
    used = {str(each.scalers[0]) for each in slopes.chosen.values()} - {"", "units"}
    return options.take(np.isin(options.scalers, ["", "units", *used])) if used else options


def _improved(slopes: Slopes, index: int, options: Options, least_share: float) -> Slopes:
    misfits = slopes.misfits_with(index, options)
    if misfits.min() < slopes.misfit - min(NOISE, least_share * slopes.misfit):
        return slopes.choosing(index, options.take([int(misfits.argmin())]))
    return slopes


def _alike(own: Options, options: Options) -> Options | None:
    """The one of these with the same scaler, and the nearest fill."""
    if options.ingredient != own.ingredient:
        return None
    gaps = np.nan_to_num(np.abs(options.table[:, -1] - own.table[0, -1]), nan=1e300)
    is_alike = options.scalers == own.scalers[0]
    return (
        options.take([int(np.where(is_alike, gaps, np.inf).argmin())]) if is_alike.any() else None
    )


def _counterpart(own: Options, options: list[Options], fitted_on: str) -> Options:
    """The same way, as it would be on other rows."""
    for each in options if own.scalers[0] != "units" else ():
        is_same = own.form == "capped" or np.array_equal(each.of_rows, own.of_rows, equal_nan=True)
        if (each.ingredient, each.form) == (own.ingredient, own.form) and is_same:
            scaler = str(own.scalers[0]).replace(" all", f" {fitted_on}")
            gaps = np.nan_to_num(np.abs(each.table - own.table)).sum(axis=1)
            gaps = np.where(each.scalers == scaler, gaps, np.inf)
            return each.take([int(gaps.argmin())]) if np.isfinite(gaps.min()) else own
    return own

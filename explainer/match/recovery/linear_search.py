"""Searches for the rows and the preparation on which a linear model's coefficients are the best."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from explainer.match.outcomes import OutcomeCoding
from explainer.match.recovery.code_tables import ALWAYS_PERMUTED, MOST_PERMUTED
from explainer.match.recovery.completion import completed
from explainer.match.recovery.ingredients import whole_columns
from explainer.match.recovery.linear_directions import MOST_DIRECTIONS, screenings
from explainer.match.recovery.linear_fills import but_for_blanks, has_fill, is_shifted, telling_fill
from explainer.match.recovery.linear_fits import FAR_OFF, TRIAL_ROWS, Fit, Fitter, looks_evened_out
from explainer.match.recovery.linear_habits import (
    is_unlevel,
    partly_scaled,
    relabelled,
    with_logarithms,
)
from explainer.match.recovery.linear_replays import replayed, replayed_at
from explainer.match.recovery.options import Options, are_alike, passing_codes
from explainer.match.recovery.picked_columns import picked_fits
from explainer.match.recovery.rarer_rows import rarest, trimmed
from explainer.match.recovery.results import (
    SURELY_THE_TABLE,
    Impasse,
    Puzzle,
    Recovered,
    Resampling,
    fits_a_split,
)
from explainer.match.recovery.row_sets import RowSet, without_other_outcomes
from explainer.match.recovery.slopes import Slopes
from explainer.match.recovery.splits import (
    COMMON_SEEDS,
    OTHER_SEEDS,
    Split,
    by_position,
    by_seed,
    twice_split_sizes,
    usual_sizes,
)
from explainer.match.recovery.stock import Reach, Stock
from explainer.match.recovery.unknown_fills import (
    FEW_BLANKS,
    MOST_BLANKS,
    blank_share,
    refusing_blanks,
)
from explainer.match.recovery.unmet_labels import split_by_unmet_labels
from explainer.match.recovery.wide_columns import without_wide_columns
from explainer.model.schema import Floats, Ints
from explainer.read.models.sklearn.optimum import Optimum
from explainer.read.tables.spelling import fold

MOST_FEATURES, MOST_FEATURES_SCREENED = 1_000, 80
MOST_ROW_SETS, MOST_ROWS_ALTERED = 6, 100_000
MOST_SIZES = 9
MOST_ROWS_REPLAYED = 50_000
LAYOUTS_SEARCHED = 3
_USUAL_KINDS = ("all", "random", "stratified")
SPLITS_KEPT, SPLITS_REFITTED = 40, 4
FITS_SCREENED, FIRST_SEEDS = 2, 6
SMALL_SEEDS = tuple(seed for seed in OTHER_SEEDS if seed <= 50)  # tried with every usual share
SPLITS_DESCENDED, DESCENT_WORK = 24, 1_000_000  # the latter in cells
HEAVY_TAILS = 1_000.0  # misfit for each coefficient
BEYOND_CHANCE = 4.5  # standard errors of one slope
SURELY_A_SLOPE = 0.05  # likewise, on the training rows, where it should be 0
LEFT_BY_SOLVER = 0.1  # as a correlation, in one that stopped early
EXACT = 1e-3  # of the misfit that proves a split: under this, nothing is left to better
RARE_SHARE = 0.01
MOST_WAYS_CHECKED = 24
SCREENED_SLOPES = 24
FEWEST_DIRECTIONS, LEAST_SLOPE = 6, 0.01  # in which, and as what misfit, a rival must show
WORK, WORK_PER_SPLIT = 16_000_000, 2_000  # in rows, for each round of seeds
CLEAR_GAP = 10.0  # in misfit, by which a rival must be worse where the split is not known
CLEAR_RATIO, LEAST_GAP = 10.0, 3e-4  # of the misfits, where it is known
ROUNDING = 1e-8  # the most that is left of the misfit where the coefficients were solved for


class _Trial(NamedTuple):
    misfit: float
    row_set: RowSet
    split: Split


def recover_by_slopes(puzzle: Puzzle, optimum: Optimum) -> Recovered | Impasse:
    with np.errstate(all="ignore"):
        optimum = without_wide_columns(puzzle, optimum)
        if len(optimum.inputs.features) > MOST_FEATURES or not optimum.weights.any():
            return Impasse()
        search = _Search(puzzle, Fitter(puzzle, optimum))
        found = search.run()
        if any(puzzle.named) or puzzle.is_brief or fits_a_split(found):
            return found
        return search.on_picked_columns() or found


@dataclass(frozen=True)
class _Search:
    puzzle: Puzzle
    fitter: Fitter
    chance: float = np.inf  # the least misfit that as wide a search found on any other split

    def run(self) -> Recovered | Impasse:
        whole, *_ = sets = list(islice(self.puzzle.row_sets(), MOST_ROW_SETS))
        for outcome in islice(self.fitter.outcomes.values(), 1):
            fewer = without_other_outcomes(whole, outcome, len(self.puzzle.schema.classes))
            sets = [fewer, *sets] if fewer else sets
        stock = Stock(self.puzzle.table, self.puzzle.known, sets[0].rows)
        plainest = self._plainest(stock) if self.fitter.optimum.iterations else []
        if found := self._by_path(plainest, sets):
            return found
        if found := self._with_first_seeds(relabelled(self.fitter, stock), sets):
            return found
        fits = self.fitter.best_fits(stock)
        if self.puzzle.is_brief:
            return self._with_first_seeds(fits[:1], sets) or Impasse()
        if found := self._on_real_rows(fits, stock, sets):
            return found
        if found := self._with_first_seeds(partly_scaled(self.fitter, stock), sets):
            return found
        plainest = plainest or self._plainest(stock)
        if found := self._by_replays(fits, plainest, sets):
            return found
        if found := self._by_habits([*fits[:1], *plainest[:1]], stock, sets):
            return found
        if doubt := self._lost_logarithm(stock):
            return doubt
        plain = self.fitter.as_it_stands(stock)
        if not fits:
            return Impasse(suspect=self._suspect(plain))
        if suspect := self._suspect(fits[0]):
            is_innocent = plain and plain.slopes.could_be_left_by_solver(BEYOND_CHANCE)
            return Impasse(suspect=None if is_innocent else suspect)
        if doubt := self._doubt_without_split(fits):
            return replace(doubt, suspect=self._suspect(plain))
        return self._by_unmet_labels(fits[0], sets) or self._result(fits[0], whole, None)

    def on_picked_columns(self) -> Recovered | None:
        """Every other column stays a rival for each input, since a slight one hardly shows."""
        puzzle, sets = self.puzzle, list(islice(self.puzzle.row_sets(), MOST_ROW_SETS))
        if len(puzzle.table) > MOST_ROWS_REPLAYED or not puzzle.outcomes:
            return None
        stock, whole = Stock(puzzle.table, puzzle.known, sets[0].rows), whole_columns(puzzle.table)
        places = self._splits(puzzle.outcomes[0], sets[:2], self._seeds(4), True, 3)
        drawn = [(rows, split) for rows, split in places if split.kind in _USUAL_KINDS]
        fits = picked_fits(self.fitter, stock, drawn)
        for fit in fits[:LAYOUTS_SEARCHED] if len(fits) > SPLITS_REFITTED else ():
            layout, others = fit.start.layout, [x for x in whole if x not in fit.start.layout]
            candidates = {j: [own, *others] for j, own in enumerate(layout) if own}
            own = replace(puzzle, named=layout, candidates=candidates)
            chance = min(each.misfit for each in fits if each is not fit)
            search = _Search(own, Fitter(own, self.fitter.optimum), chance)
            found = search._with_first_seeds([fit], sets)
            if isinstance(found, Recovered) and found.is_proved and _uses_each_once(found):
                return found
        return None

    def _by_unmet_labels(self, fit: Fit, sets: list[RowSet]) -> Recovered | None:
        """They prove the rows. The preparation is only as sure as it is with no split."""
        places = self._splits(
            fit.start.coding, sets, self._seeds(len(COMMON_SEEDS)), True, MOST_SIZES
        )
        if (place := split_by_unmet_labels(self.puzzle, places)) is None:
            return None
        row_set, split = place
        if not isinstance(found := self._result(fit, row_set, None), Recovered):
            return None
        training = row_set.rows[split.training]
        return replace(found, split=split, training=training, holds_training=True, is_unique=False)

    def _on_real_rows(
        self, fits: list[Fit], stock: Stock, sets: list[RowSet]
    ) -> Recovered | Impasse | None:
        if not fits:
            if (plain := self.fitter.as_it_stands(stock)) is None:
                return None
            # A few extreme test rows, or rare labels, can put the whole table far off.
            is_near = plain.misfit < HEAVY_TAILS * self.fitter.freedom
            found = self._with_split([plain], sets) if is_near else None
            return found or self._with_extremes_changed(plain, sets)
        if fits[0].slopes.is_rebalanced:
            return None
        return self._with_split(fits, sets) or self._with_extremes_changed(fits[0], sets)

    def _by_replays(
        self, fits: list[Fit], plainest: list[Fit], sets: list[RowSet]
    ) -> Recovered | Impasse | None:
        """`plainest` were tried already, if the solver stopped early, but with no sampler."""
        if not plainest:
            return None
        own = [fit for fit in fits[:1] if all(_differ(fit, other) for other in plainest)]
        evened = list(filter(looks_evened_out, [*plainest, *own]))
        return self._by_replay(evened, sets, is_oversampled=True) or self._by_path(own, sets)

    def _by_habits(
        self, fits: list[Fit], stock: Stock, sets: list[RowSet]
    ) -> Recovered | Impasse | None:
        optimum, plain = self.fitter.optimum, self.fitter.as_it_stands(stock)
        is_wide = optimum.weights.shape[1] > MOST_FEATURES_SCREENED or optimum.offsets is not None
        if plain is None or is_wide or len(stock.kept) > MOST_ROWS_REPLAYED:
            return None
        starts = {(id(x.start.layout), x.start.coding): x.start for x in (plain, *fits)}
        for screening in screenings(self.fitter, list(starts.values()), sets):
            found = screening.proved(self.fitter) or replayed_at(self.fitter, screening.likeliest())
            if found:
                return self._settled(*found)
        return None

    def _by_path(self, starts: list[Fit], sets: list[RowSet]) -> Recovered | Impasse | None:
        return self._by_replay(starts, sets, False) if self.fitter.optimum.iterations else None

    def _by_replay(
        self, starts: list[Fit], sets: list[RowSet], is_oversampled: bool
    ) -> Recovered | Impasse | None:
        found = replayed(self.fitter, starts, sets, is_oversampled)
        return self._settled(*found) if found else None

    def _plainest(self, stock: Stock) -> list[Fit]:
        """To begin replays from; none where there can be no replay."""
        if not self.puzzle.schema.classes or len(stock.kept) > MOST_ROWS_REPLAYED:
            return []
        fits = self.fitter.plainest(stock)
        return fits if not fits or _differ(*fits) else fits[:1]

    def _lost_logarithm(self, stock: Stock) -> Impasse | None:
        """The rows are far off as they stand, and near with a column's logarithm."""
        plain, freedom = self.fitter.as_it_stands(stock), self.fitter.freedom
        if plain is None or not (plain.misfit > HEAVY_TAILS * freedom or is_unlevel(plain)):
            return None
        logged = self.fitter.recoded(with_logarithms(self.fitter, plain))
        for index, own in logged.slopes.chosen.items() if logged.misfit < FAR_OFF * freedom else ():
            if own.form.startswith("log"):
                return Impasse(index, (own.recoding(), plain.slopes.chosen[index].recoding()))
        return None

    def _suspect(self, fit: Fit | None) -> str | None:
        """The column in which the rows are further from the model's than fresh ones would be."""
        if fit is None or not self.fitter.optimum.is_certain:
            return None
        if fit.slopes.could_be_left_by_solver(BEYOND_CHANCE):
            return None
        index, slope = fit.slopes.steepest()
        left = LEFT_BY_SOLVER * np.sqrt(len(fit.slopes.rows)) * self.fitter.optimum.stopped_early
        return self._column(fit, index) if slope > max(BEYOND_CHANCE, left) else None

    def _not_quite(self, fit: Fit) -> str | None:
        """The column with more slope on the very training rows than the solver can have left."""
        index, slope = fit.slopes.steepest()
        if slope < SURELY_A_SLOPE or fit.slopes.is_within_tolerance():
            return None
        return self._column(fit, index)

    def _column(self, fit: Fit, index: int | None) -> str:
        ingredient = None if index is None else fit.start.layout[index]
        return ingredient.column if ingredient else self.puzzle.table.outcome.name

    def _with_split(self, fits: list[Fit], sets: list[RowSet]) -> Recovered | Impasse | None:
        found = (
            self._with_zeros_filled(fits[0], sets, self._seeds(FIRST_SEEDS))
            or self._with_first_seeds(fits[:FITS_SCREENED], sets)
            or self._by_descents(fits[0], sets, self._seeds(len(COMMON_SEEDS)))
        )
        if found:
            return found
        trials: list[_Trial] = []
        for seeds in (COMMON_SEEDS, SMALL_SEEDS, OTHER_SEEDS):
            trials = _best(chain(trials, self._screened(fits[0], sets, seeds, False)))
            if (found := self._judged(fits[0], trials)[1]) is not None:
                return found
        return self._with_two_splits(fits[0], sets)

    def _with_two_splits(self, fit: Fit, sets: list[RowSet]) -> Recovered | Impasse | None:
        """They come last, since their sizes lie so near those of one split."""
        coding = fit.start.coding
        places = (
            (rows, split)
            for rows in sets
            for size in twice_split_sizes(len(rows.rows))
            if size > 0
            for split in by_seed(len(rows.rows), size, self._strata(coding, rows), self._seeds(3))
        )
        self.fitter.renew_work()
        trials = _best(self._tried(fit, places))
        return self._judged(fit, trials, RARE_SHARE)[1] if trials else None

    def _seeds(self, count: int) -> Sequence[int]:
        """A stated one comes with another, to show what chance gives."""
        stated = self.puzzle.known.seed
        return COMMON_SEEDS[:count] if stated is None else (stated, stated + 1)

    def _with_first_seeds(self, fits: list[Fit], sets: list[RowSet]) -> Recovered | Impasse | None:
        """They are tried with each fit, and again once it is bettered on a split."""
        self.fitter.renew_work()
        for fit in fits:
            for _ in range(2):
                trials = self._screened(fit, sets, self._seeds(FIRST_SEEDS), with_positions=True)
                fit, found = self._judged(fit, _best(trials))
                if found is not None:
                    return found
        return None

    def _with_extremes_changed(self, fit: Fit, sets: list[RowSet]) -> Recovered | Impasse | None:
        """Numbers cut or capped, or their rows dropped. Only the commonest splits are tried."""
        if len(self.puzzle.table) > MOST_ROWS_ALTERED:
            return None
        rarer = ((fit, list(made_by(self.puzzle, sets, None))) for made_by in (trimmed, rarest))
        seeds = self._seeds(3)
        for own, rows in chain([(x, sets) for x in self.fitter.altered(fit)], rarer):
            self.fitter.renew_work()
            trials = _best(self._screened(own, rows, seeds, with_positions=True, most_sizes=4))
            if trials and (found := self._judged(own, trials, RARE_SHARE)[1]) is not None:
                return found
        return None

    def _with_zeros_filled(
        self, fit: Fit, sets: list[RowSet], seeds: Sequence[int]
    ) -> Recovered | Impasse | None:
        """A wrong fill can come near enough to show the split, so only the best one is judged."""
        if not (filled := self.fitter.with_zeros_filled(fit)):
            return None
        screened = [(x, _best(self._screened(x, sets, seeds, True))) for x in (fit, *filled)]
        best, trials = min(screened, key=lambda each: self._refitted(*each)[0][0].misfit)
        self.fitter.renew_work()
        return self._judged(best, trials)[1]

    def _by_descents(
        self, fit: Fit, sets: list[RowSet], seeds: Sequence[int]
    ) -> Recovered | Impasse | None:
        """Choices that only the right split shows can hide it, so each split gets its own best."""
        chosen, guessed = fit.slopes.chosen.items(), self.puzzle.candidates
        unsure = [j for j, own in chosen if own.form == "codes" or has_fill(own) or j in guessed]
        if not unsure:
            return None
        self.fitter.renew_work()
        fit = self.fitter.recoded(fit)
        screened = list(self._screened(fit, sets, seeds, with_positions=True, most_sizes=4))
        likeliest = _best(each for each in screened if each.split.seed in (seeds[0], None))
        in_turn = dict.fromkeys(chain(*zip(likeliest, _best(screened), strict=False)))
        count = min(SPLITS_DESCENDED, DESCENT_WORK // (len(sets[0].rows) * len(unsure)))
        fits, trials = [], []
        for _, rows, split in islice(in_turn, count):
            own = self.fitter.recoded(
                self.fitter.refitted(fit, rows.rows, rows.rows[split.training])
            )
            fits.append(self.fitter.descended(self.fitter.with_one_fill(own), unsure))
            trials.append(_Trial(fits[-1].misfit, rows, split))
        if len(fits) < SPLITS_REFITTED:
            return None
        self.fitter.renew_work()
        best = min(fits, key=lambda each: each.misfit)
        again = self._screened(best, sets, seeds, with_positions=True)
        return self._judged(best, _best(chain(trials, again)))[1]

    def _judged(
        self, fit: Fit, trials: list[_Trial], share: float = 1.0
    ) -> tuple[Fit, Recovered | Impasse | None]:
        """A split is proved by a misfit so far under all the others that chance is no answer."""
        refits = self._refitted(fit, trials)
        best, _, split = refits[0]
        others = [own.misfit for own, _, theirs in refits if _is_other(theirs, split)]
        others += [each.misfit for each in trials if _is_other(each.split, split)]
        chance = min(self.chance, min(others, default=0.0))
        limit = min(0.1, 0.001 ** (3 / self.fitter.freedom)) * chance
        limit = min(limit, float(self.fitter.freedom))  # even fresh rows come as near as that
        best = self.fitter.with_one_fill(best)
        if best.misfit > EXACT * limit:
            best = self.fitter.descended(best)
        if best.misfit > EXACT * limit and best.reach < Reach.ORDERS:
            best = self._in_any_order(best)
        if EXACT * limit < best.misfit < 10 * limit:
            best = self._if_altered(best)
        has_guesses = any(len(each) > 1 for each in self.puzzle.candidates.values())
        if (has_guesses and self.chance == np.inf) or any(
            own.form in ("log", "log1p", "ranks") or own.scalers[0] == "units"
            for own in best.slopes.chosen.values()
        ):
            limit *= RARE_SHARE  # among so many more options, one comes near by chance
        if best.misfit >= share * limit:
            return best, None
        return best, self._of_one_size(best, [x for x in trials if not _is_other(x.split, split)])

    def _in_any_order(self, fit: Fit) -> Fit:
        coded = (own for own in fit.slopes.chosen.values() if own.form == "codes")
        if not any(ALWAYS_PERMUTED < own.raw.levels.blank <= MOST_PERMUTED for own in coded):
            return fit
        found = self.fitter.recoded(replace(fit, reach=Reach.ORDERS))
        # So many orders better any split a little, but only the right one all the way.
        return found if found.misfit < RARE_SHARE * fit.misfit else fit

    def _if_altered(self, fit: Fit) -> Fit:
        self.fitter.renew_work()
        nearest = min(self.fitter.altered(fit), key=lambda each: each.misfit, default=fit)
        found = self.fitter.descended(nearest) if nearest.misfit < fit.misfit else fit
        return found if CLEAR_RATIO * found.misfit < fit.misfit else fit

    def _of_one_size(self, fit: Fit, trials: list[_Trial]) -> Recovered | Impasse | None:
        """Splits with one seed share most of their rows, so the size needs its own proof."""
        (best, row_set, split), *others = self._refitted(fit, trials)
        if exact := self._largest_fitted_exactly(fit, trials):
            return self._result(*exact)
        for other, _, theirs in others:
            differs = abs(len(theirs.training) - len(split.training)) > 2
            if differs and other.misfit < CLEAR_RATIO * best.misfit:
                return None
        return self._result(best, row_set, split)

    def _largest_fitted_exactly(
        self, fit: Fit, trials: list[_Trial]
    ) -> tuple[Fit, RowSet, Split] | None:
        """With more coefficients than rows, a part of the training rows leaves no slope either."""
        exact = [each for each in trials if each.misfit < ROUNDING]
        if len(exact) < 2:
            return None
        found = self._refitted(fit, [max(exact, key=lambda each: len(each.split.training))])[0]
        return found if found[0].misfit < ROUNDING else None

    def _refitted(self, fit: Fit, trials: list[_Trial]) -> list[tuple[Fit, RowSet, Split]]:
        """The best first."""
        refits = [
            (self.fitter.refitted(fit, rows.rows, rows.rows[split.training]), rows, split)
            for _, rows, split in trials[:SPLITS_REFITTED]
        ]
        return sorted(refits, key=lambda each: each[0].misfit)

    def _screened(
        self,
        fit: Fit,
        sets: list[RowSet],
        seeds: Sequence[int],
        with_positions: bool,
        most_sizes: int = MOST_SIZES,
    ) -> Iterator[_Trial]:
        return self._tried(
            fit, self._splits(fit.start.coding, sets, seeds, with_positions, most_sizes)
        )

    def _tried(self, fit: Fit, places: Iterable[tuple[RowSet, Split]]) -> Iterator[_Trial]:
        """Each row's part in the slopes is worked out once, so a split costs one product."""
        slopes = self.fitter.slopes(fit.start, fit.stock.kept, dict(fit.slopes.chosen))
        some, pulls = slopes.by_row(SCREENED_SLOPES)
        terms = np.zeros((len(some), len(self.puzzle.table)), dtype=np.float32)
        terms[:, slopes.rows] = some
        work_left = WORK
        for row_set, split in places:
            is_training = np.zeros(terms.shape[1], dtype=np.float32)
            is_training[row_set.rows[split.training]] = 1.0
            share = len(split.training) / len(slopes.rows)
            own = terms @ is_training + pulls * (share if slopes.optimum.is_per_row else 1.0)
            yield _Trial(float(own @ own) / share, row_set, split)
            work_left -= len(row_set.rows) + WORK_PER_SPLIT
            if work_left <= 0:
                return

    def _splits(
        self,
        coding: OutcomeCoding,
        sets: list[RowSet],
        seeds: Sequence[int],
        with_positions: bool,
        most_sizes: int,
    ) -> Iterator[tuple[RowSet, Split]]:
        most_sets, most_sizes = (2, 3) if seeds is OTHER_SEEDS else (len(sets), most_sizes)
        for seed in seeds:
            for row_set in sets[:most_sets]:
                count, strata = len(row_set.rows), self._strata(coding, row_set)
                for size in self._sizes(count, most_sizes):
                    splits = by_seed(count, size, strata, [seed])
                    if with_positions and seed == seeds[0]:
                        splits = chain(by_position(count, size), splits)
                    yield from ((row_set, split) for split in splits)

    def _strata(self, coding: OutcomeCoding, row_set: RowSet) -> Ints | None:
        if not self.puzzle.schema.classes:
            return None
        return np.nan_to_num(self.fitter.outcomes[coding][row_set.rows]).astype(np.intp)

    def _sizes(self, count: int, most: int) -> list[int]:
        """A saved scaler's own comes first."""
        sizes = [len(split.training) for _, split in filter(None, [self.puzzle.scaler_rows])]
        sizes += [count, *usual_sizes(count)[:most]]
        return [size for size in dict.fromkeys(sizes) if 0 < size <= count]

    def _doubt_without_split(self, fits: list[Fit]) -> Impasse | None:
        """More rows than it learned from only bear a preparation out roughly."""
        best = fits[0]
        for other in fits[1:]:
            if other.misfit < best.misfit + CLEAR_GAP and (gap := _gap(best, other)):
                return gap
        if self._needs_a_split_for_names(best):
            return Impasse()
        is_plainest = any(self.puzzle.named) or best.start.layout is self.puzzle.layouts[0]
        if not is_plainest or best.reach is Reach.RARE or best.start.ranks_from is not None:
            return Impasse()
        for index, own in best.slopes.chosen.items():
            is_fraction = own.raw.is_percentage and own.scalers[0] == "units"
            if own.is_amount and own.scalers[0] and not is_fraction:
                return Impasse(index, (own.recoding(), own.recoding()))
            if own.form == "age":
                return Impasse()
        return None

    def _needs_a_split_for_names(self, fit: Fit) -> bool:
        """Any column fits a slight input, and a part of a sum nearly fits the sum."""
        puzzle = self.puzzle
        renamed = [j for j in self.fitter.used if puzzle.named[j] is None]
        if not (renamed and puzzle.schema.named and puzzle.table.tables[0].named):
            return False
        index = renamed[0]
        name, column = fold(puzzle.schema.names[index]), fold(self._column(fit, index))
        is_evident = name in column or column in name or _has_weighty_codes(fit, index)
        return len(renamed) > 1 or not is_evident

    def _result(self, fit: Fit, row_set: RowSet, split: Split | None) -> Recovered | Impasse:
        limit = fit.misfit + CLEAR_GAP
        if split is not None:
            fit = self._if_solved_exactly(fit)
            limit = max(CLEAR_RATIO * fit.misfit, LEAST_GAP)
            limit = (
                max(CLEAR_RATIO**2 * fit.misfit, ROUNDING**2) if fit.misfit < ROUNDING else limit
            )
        if any(self._has_rival_source(fit, j, limit) for j in self.puzzle.candidates):
            return Impasse()
        live = {
            index: [own, *self._close_ways(fit, index, limit)]
            for index, own in fit.slopes.chosen.items()
        }
        found = self._settled(fit, row_set, split, live)
        if split is None or isinstance(found, Impasse):
            return found
        return replace(found, suspect=self._not_quite(fit))

    def _if_solved_exactly(self, fit: Fit) -> Fit:
        """Least squares leaves no slope at all, and so tells fills apart that hardly differ."""
        filled = [j for j, own in fit.slopes.chosen.items() if has_fill(own)]
        if self.puzzle.schema.classes or not filled:
            return fit
        self.fitter.renew_work()
        nearest = self.fitter.descended(self.fitter.with_one_fill(fit), filled)
        return nearest if nearest.misfit < ROUNDING else fit

    def _has_rival_source(self, fit: Fit, index: int, limit: float) -> bool:
        if (own := fit.slopes.chosen.get(index)) is None:
            return False
        made = self.fitter.options(fit.start, fit.stock, index, fit.reach)
        others = (each for each in made if each.ingredient != own.ingredient)
        return any(fit.slopes.misfits_with(index, each).min() < limit for each in others)

    def _settled(
        self, fit: Fit, row_set: RowSet, split: Split | None, live: dict[int, list[Options]]
    ) -> Recovered | Impasse:
        """`live` has each input's own way, and then those that fit about as well."""
        evidence = 0.0 if split is None else SURELY_THE_TABLE
        narrowed = {index: but_for_blanks(options) for index, options in live.items()}
        for index, options in narrowed.items():
            if not are_alike(options):
                pair = options[0].recoding(), options[-1].take([-1]).recoding()
                return Impasse(index, pair, evidence, open_codes=passing_codes(narrowed.values()))
        chosen = {index: options[0].take([0]) for index, options in narrowed.items()}
        everyone = self.fitter.slopes(fit.start, row_set.rows, chosen)
        rivals = {j: x for j, options in live.items() if (x := telling_fill(everyone, j, options))}
        rivals |= self._other_fills(fit) if split is None else {}
        most = MOST_BLANKS if split is None else FEW_BLANKS
        is_blank_in_table = all(
            chosen[j].form != "nonzero" and not any(chosen[j].relabelled) for j in rivals
        )
        if not is_blank_in_table or blank_share((live[j] for j in rivals), row_set.rows) > most:
            index, rival = next(iter(rivals.items()))
            return Impasse(index, (chosen[index].recoding(), rival.recoding()), evidence)
        return Recovered(
            refusing_blanks(
                completed(replace(self.puzzle, named=fit.start.layout), chosen), rivals
            ),
            frozenset(chosen),
            fit.start.coding,
            row_set,
            split,
            None if split is None else row_set.rows[split.training],
            Resampling("oversampled", 0) if fit.slopes.is_rebalanced else None,
            is_unique=all(map(are_alike, live.values())),
            holds_training=split is not None,
        )

    def _other_fills(self, fit: Fit) -> dict[int, Options]:
        """With no split, no fill of a number is proved: it may be one that was never tried."""
        found = {}
        for index, own in fit.slopes.chosen.items():
            fills = self.fitter.options(fit.start, fit.stock, index, fit.reach)[0]
            if own.form == "number" and np.ptp(np.nan_to_num(fills.table)) > 0:
                found[index] = fills.take([int(np.argmax(fills.table[:, 0] != own.table[0, 0]))])
        return found

    def _close_ways(self, fit: Fit, index: int, limit: float) -> list[Options]:
        """The other codes or fills under which the coefficients would be about as good."""
        own = fit.slopes.chosen[index]
        if (own.form != "codes" and not has_fill(own)) or len(fit.slopes.rows) > 10 * TRIAL_ROWS:
            return []
        is_exact = fit.misfit < EXACT  # then no order that was not tried could do as well
        reach = fit.reach if is_exact else max(fit.reach, Reach.ORDERS)
        options = self.fitter.ways_like(fit, index, reach)
        options = options.take(fit.slopes.misfits_with(index, options) < limit)
        if fit.stock.training is not None and not self.fitter.optimum.is_levelled:
            options = options.take(_as_level(fit.slopes, index, options))
        elif fit.stock.training is not None and fit.slopes.is_within_tolerance(room=1.0):
            options = options.take(_where_solver_could_stop(fit.slopes, index, options))
        if own.form != "codes":
            return [options] if len(options) else []
        if fit.start.ranks_from is not None:  # one step numbered every column, from one start
            options = options.take(np.fmin.reduce(options.table[:, :-1], 1) == fit.start.ranks_from)
        options = options.take(~is_shifted(own, options))
        return [options] if len(options) else []


def _where_solver_could_stop(slopes: Slopes, index: int, options: Options) -> list[int]:
    return [
        way
        for way in range(len(options))
        if way >= MOST_WAYS_CHECKED
        or slopes.choosing(index, options.take([way])).is_within_tolerance(room=1.1)
    ]


def _as_level(slopes: Slopes, index: int, options: Options) -> list[int]:
    """What a solver left in the flattest directions would hide a rival's slope in the steepest."""
    every = np.ones((1, len(slopes.rows)))

    def misfits(each: Slopes) -> Floats:
        return np.asarray(each.by_direction(MOST_DIRECTIONS, every)[0, FEWEST_DIRECTIONS - 1 :])

    def is_clearly_worse(way: int) -> bool:
        theirs = misfits(slopes.choosing(index, options.take([way])))
        return any(x > max(CLEAR_RATIO * y, LEAST_SLOPE) for x, y in zip(theirs, own, strict=False))

    own = misfits(slopes)
    return [x for x in range(len(options)) if x >= MOST_WAYS_CHECKED or not is_clearly_worse(x)]


def _has_weighty_codes(fit: Fit, index: int) -> bool:
    """Whether the rows would be far off if its codes ran the other way."""
    own = fit.slopes.chosen[index]
    if own.form != "codes":
        return False
    turned = replace(own, table=2 * np.nanmean(own.table[0, own.of_rows]) - own.table)
    return bool(fit.slopes.misfits_with(index, turned)[0] > fit.misfit + CLEAR_RATIO * CLEAR_GAP)


def _uses_each_once(found: Recovered) -> bool:
    columns = [each.column for each in found.recodings if each]
    return len(set(columns)) == len(columns)


def _best(trials: Iterable[_Trial]) -> list[_Trial]:
    return nsmallest(SPLITS_KEPT, trials, key=lambda each: each.misfit)


def _differ(fit: Fit, other: Fit) -> bool:
    pairs = ([own, other.slopes.chosen[index]] for index, own in fit.slopes.chosen.items())
    return fit.start.coding != other.start.coding or not all(map(are_alike, pairs))


def _is_other(split: Split, best: Split) -> bool:
    return (split.seed, split.kind) != (best.seed, best.kind)


def _gap(best: Fit, other: Fit) -> Impasse | None:
    if other.start.coding != best.start.coding:
        return Impasse(is_about_outcome=True)
    for index, own in best.slopes.chosen.items():
        theirs = other.slopes.chosen[index]
        if own.raw is not theirs.raw:
            return Impasse(index, (own.recoding(), theirs.recoding()))
    return None

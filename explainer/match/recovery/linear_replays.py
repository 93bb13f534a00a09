"""Proves a linear model's split by replaying a sampler, or a solver that was stopped early.

Neither leaves the real training rows without a slope, so the usual check cannot see them.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from explainer.match.recovery.learned_rows import LearnedRows, oversampled
from explainer.match.recovery.linear_fills import has_fill, is_shifted
from explainer.match.recovery.linear_fits import Fit, Fitter
from explainer.match.recovery.options import Options
from explainer.match.recovery.row_sets import RowSet
from explainer.match.recovery.splits import COMMON_SEEDS, Split, by_position, by_seed, usual_sizes

WORK, WORK_PER_PASS = 400_000_000, 70_000  # in cells
PASSES_PER_TRIAL = 12  # apart from a solver's iterations
SIZES_TRIED, SEEDS_TRIED, SETS_TRIED = 4, 6, 3
FEWEST_OTHERS = 6  # splits, to show what chance gives
# A share of the least misfit among those, and the coefficients for which that share is enough.
PROOF_BY_SLOPES, PROOF_BY_PATH = (2e-3, 4), (1e-2, 8)
SAME_SEED = 3  # those that follow a split, and share most of its rows
CLEAR_RATIO = 10.0  # by which rival codes or fills must be worse
ROUNDINGS, MOST_PLACES = 12, 40
MOST_RIVALS, FAR = 48, 100.0  # the latter as a multiple of the misfit


class Replayed(NamedTuple):
    fit: Fit
    row_set: RowSet
    split: Split
    live: dict[int, list[Options]]  # each input's way, and then any rivals


class Trial(NamedTuple):
    fit: Fit
    row_set: RowSet
    split: Split
    rows: LearnedRows


def replayed(
    fitter: Fitter, fits: Sequence[Fit], sets: Sequence[RowSet], is_oversampled: bool
) -> Replayed | None:
    if not fits or fitter.optimum.offsets is not None:
        return None
    return _Replays(fitter, is_oversampled).run(fits, sets[:SETS_TRIED])


def replayed_at(fitter: Fitter, places: Iterable[tuple[Fit, RowSet, Split]]) -> Replayed | None:
    """A solver's path, for each of some preparations on a split of its own."""
    return _Replays(fitter, False).run_at(places) if fitter.optimum.iterations else None


@dataclass
class _Replays:
    fitter: Fitter
    is_oversampled: bool
    work_left: int = WORK

    def run(self, fits: Sequence[Fit], sets: Sequence[RowSet]) -> Replayed | None:
        splits, tried = list(self._splits(fits[0], sets)), list[Trial]()
        for number, (row_set, split) in enumerate(splits):
            trials = (x for fit in fits for x in self._trials(fit, row_set, split))
            if (best := self._nearest(trials)) is None:
                if row_set is sets[-1] and not tried:
                    break  # no set of rows can be replayed
                continue
            if self._is_proof(_misfit(best), min(map(_misfit, tried), default=np.inf)):
                later = splits[number + 1 : max(number + 1, FEWEST_OTHERS) + SAME_SEED]
                tried += (x for each in later for x in islice(self._trials(best.fit, *each), 1))
                chance = min(map(_misfit, tried), default=0.0)
                if len(tried) >= FEWEST_OTHERS and self._is_proof(_misfit(best), chance):
                    return with_rivals(self.fitter, best, chance)
            tried.append(best)
            if self.work_left < 0:
                break
        return self._under_other_roundings(tried)

    def run_at(self, places: Iterable[tuple[Fit, RowSet, Split]]) -> Replayed | None:
        tried: list[Trial] = []
        for place in islice(places, MOST_PLACES):
            tried += filter(None, [self._nearest(self._trials(*place))])
            if self.work_left < 0:
                break
        return self._under_other_roundings(tried)

    def _under_other_roundings(self, tried: list[Trial]) -> Replayed | None:
        """The last digits of a slope can turn a path, so that the true split only comes near."""
        if not self.fitter.optimum.iterations or len(tried) <= FEWEST_OTHERS:
            return None
        best, *others = sorted(tried, key=_misfit)
        best, others = _rounded(best), [x for x in others if x.split is not best.split]
        alike = [x for x in others if x.split.seed == best.split.seed]
        unlike = [x for x in others if x.split.seed != best.split.seed] or alike
        if not self._is_proof(_misfit(best), _misfit(unlike[0])):
            return None
        # The nearest others get as many roundings, so that luck favours none.
        chance = min(_misfit(_rounded(each)) for each in unlike[:SAME_SEED])
        sizes = (_misfit(_rounded(each)) for each in alike[:SAME_SEED])
        is_clear = all(CLEAR_RATIO * _misfit(best) < misfit for misfit in sizes)
        is_proved = is_clear and self._is_proof(_misfit(best), chance)
        return with_rivals(self.fitter, best, chance) if is_proved else None

    def _nearest(self, trials: Iterator[Trial]) -> Trial | None:
        """Or the first that is so near that no other could be."""
        best = None
        for trial in trials:
            passes = PASSES_PER_TRIAL + self.fitter.optimum.iterations
            cells = len(trial.split.training) * self.fitter.optimum.weights.size
            self.work_left -= passes * (cells + WORK_PER_PASS)
            if best is None or trial.rows.misfit < best.rows.misfit:
                best = trial
            if self.work_left < 0 or self._is_proof(CLEAR_RATIO * best.rows.misfit, np.inf):
                break
        return best

    def _is_proof(self, least: float, chance: float) -> bool:
        """With few coefficients, another split comes near more easily."""
        share, enough = PROOF_BY_PATH if self.fitter.optimum.iterations else PROOF_BY_SLOPES
        share **= max(1.0, enough / self.fitter.freedom)
        return bool(least < share * min(chance, self.fitter.freedom))

    def _splits(self, fit: Fit, sets: Sequence[RowSet]) -> Iterator[tuple[RowSet, Split]]:
        stated, classes = self.fitter.puzzle.known.seed, self.fitter.outcomes[fit.start.coding]
        seeds = COMMON_SEEDS[:SEEDS_TRIED] if stated is None else (stated,)
        for seed, row_set in product(seeds, sets):
            count, strata = len(row_set.rows), np.nan_to_num(classes[row_set.rows]).astype(np.intp)
            for size in usual_sizes(count)[:SIZES_TRIED]:
                splits = by_seed(count, size, strata, [seed])
                yield from ((row_set, each) for each in splits if each.kind != "sampled")
                if seed == seeds[0] and size == usual_sizes(count)[0]:
                    yield row_set, next(by_position(count, count))

    def _trials(self, fit: Fit, row_set: RowSet, split: Split) -> Iterator[Trial]:
        seeds = [x for x in dict.fromkeys((split.seed, *COMMON_SEEDS[:2])) if x is not None]
        for own in self.fitter.refits(fit, row_set.rows, row_set.rows[split.training]):
            if len(own.slopes.rows) < len(split.training):
                continue  # the model would have refused some of them
            ways = (
                oversampled(own.slopes, seeds) if self.is_oversampled else [LearnedRows(own.slopes)]
            )
            yield from (Trial(own, row_set, split, rows) for rows in ways)


def with_rivals(fitter: Fitter, trial: Trial, chance: float) -> Replayed:
    fit, row_set, split, rows = trial
    live, reach = {}, chance if rows.directions else min(chance, FAR * rows.misfit)
    for index, own in rows.chosen.items():
        rivals = (rows.choosing(index, x) for x in _near_ways(fitter, fit, index, reach))
        passing = (x for x in rivals if x.misfit < CLEAR_RATIO * rows.misfit)
        live[index] = [own, *(each.chosen[index] for each in passing)]
    slopes = replace(fit.slopes, chosen=rows.chosen, is_rebalanced=rows.added is not None)
    return Replayed(replace(fit, slopes=slopes), row_set, split, live)


def _near_ways(fitter: Fitter, fit: Fit, index: int, reach: float) -> Iterator[Options]:
    """Codes or fills that move the scores further would match as seldom as another split."""
    own = fit.slopes.chosen[index]
    if own.form != "codes" and not has_fill(own):
        return
    options = fitter.ways_like(fit, index, fit.reach)
    if own.form == "codes":  # one step numbered them all, from the same start
        lowest = np.fmin.reduce(options.table[:, :-1], axis=1)
        options = options.take(lowest == np.nanmin(own.table[0, :-1]))
    moves = fit.slopes.moves_with(index, options) if len(options) else np.zeros(0)
    for way in np.argsort(moves)[:MOST_RIVALS].tolist():
        if moves[way] < reach and not is_shifted(own, options.take([way]))[0]:
            yield options.take([way])


def _misfit(trial: Trial) -> float:
    return trial.rows.misfit


def _rounded(trial: Trial) -> Trial:
    return trial._replace(rows=replace(trial.rows, roundings=ROUNDINGS))

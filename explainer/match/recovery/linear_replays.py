"""Proves a linear model's split by replaying a sampler, or a solver that was stopped early.

Neither leaves the real training rows without a slope, so the usual check cannot see them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest
from itertools import product
from typing import NamedTuple

import numpy as np

from explainer.match.recovery.learned_rows import LearnedRows, oversampled
from explainer.match.recovery.linear_fills import has_fill
from explainer.match.recovery.linear_fits import Fit, Fitter
from explainer.match.recovery.options import Options, are_alike
from explainer.match.recovery.row_sets import RowSet
from explainer.match.recovery.splits import COMMON_SEEDS, Split, by_position, by_seed, usual_sizes

WORK, WORK_PER_PASS = 400_000_000, 70_000  # in cells
PASSES_PER_TRIAL = 12  # apart from a solver's iterations
SIZES_TRIED, SEEDS_TRIED, SETS_TRIED = 4, 6, 3
FEWEST_OTHERS = 6  # splits, to show what chance gives
# A share of the least misfit among those, and the coefficients for which that share is enough.
PROOF_BY_SLOPES, PROOF_BY_PATH = (2e-3, 4), (1e-2, 8)
CLEAR_RATIO = 10.0  # by which rival codes or fills must be worse
MOST_RIVALS = 48


class Replayed(NamedTuple):
    fit: Fit
    row_set: RowSet
    split: Split
    live: dict[int, list[Options]]  # each input's way, and then any rivals


class _Trial(NamedTuple):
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


@dataclass
class _Replays:
    fitter: Fitter
    is_oversampled: bool
    work_left: int = WORK

    def run(self, fits: Sequence[Fit], sets: Sequence[RowSet]) -> Replayed | None:
        nearest: list[_Trial] = []  # the best trial of each of the two best splits
        for number, (row_set, split) in enumerate(self._splits(fits[0], sets)):
            trials = (x for fit in fits for x in self._trials(fit, row_set, split))
            nearest += nsmallest(1, trials, key=self._misfit)
            nearest = nsmallest(2, nearest, key=lambda each: each.rows.misfit)
            if number < FEWEST_OTHERS:
                continue
            if len(nearest) == 2 and self._is_proof(*(each.rows.misfit for each in nearest)):
                return self._with_rivals(nearest[0], nearest[1].rows.misfit)
            if self.work_left < 0 or not nearest:
                break
        return None

    def _is_proof(self, least: float, chance: float) -> bool:
        """With few coefficients, another split comes near more easily."""
        share, enough = PROOF_BY_PATH if self.fitter.optimum.iterations else PROOF_BY_SLOPES
        share **= max(1.0, enough / self.fitter.freedom)
        return bool(least < share * min(chance, self.fitter.freedom) and np.isfinite(chance))

    def _splits(self, fit: Fit, sets: Sequence[RowSet]) -> Iterator[tuple[RowSet, Split]]:
        stated, classes = self.fitter.puzzle.known.seed, self.fitter.outcomes[fit.start.coding]
        seeds = COMMON_SEEDS[:SEEDS_TRIED] if stated is None else (stated,)
        for seed, row_set in product(seeds, sets):
            count, strata = len(row_set.rows), np.nan_to_num(classes[row_set.rows]).astype(np.intp)
            for size in usual_sizes(count)[:SIZES_TRIED]:
                splits = by_seed(count, size, strata, [seed])
                yield from ((row_set, each) for each in splits if each.kind != "sampled")
            if seed == seeds[0]:
                yield row_set, next(by_position(count, count))

    def _trials(self, fit: Fit, row_set: RowSet, split: Split) -> Iterator[_Trial]:
        seeds = [x for x in dict.fromkeys((split.seed, *COMMON_SEEDS[:2])) if x is not None]
        for own in self.fitter.refits(fit, row_set.rows, row_set.rows[split.training]):
            if len(own.slopes.rows) < len(split.training):
                continue  # the model would have refused some of them
            ways = (
                oversampled(own.slopes, seeds) if self.is_oversampled else [LearnedRows(own.slopes)]
            )
            yield from (_Trial(own, row_set, split, rows) for rows in ways)

    def _misfit(self, trial: _Trial) -> float:
        passes = PASSES_PER_TRIAL + self.fitter.optimum.iterations
        cells = len(trial.split.training) * self.fitter.optimum.weights.size
        self.work_left -= passes * (cells + WORK_PER_PASS)
        return trial.rows.misfit

    def _with_rivals(self, trial: _Trial, chance: float) -> Replayed:
        fit, row_set, split, rows = trial
        live = {}
        for index, own in rows.chosen.items():
            rivals = (rows.choosing(index, x) for x in self._near_ways(fit, index, chance))
            passing = (x for x in rivals if x.misfit < CLEAR_RATIO * rows.misfit)
            live[index] = [own, *(each.chosen[index] for each in passing)]
        slopes = replace(fit.slopes, chosen=rows.chosen, is_rebalanced=self.is_oversampled)
        return Replayed(replace(fit, slopes=slopes), row_set, split, live)

    def _near_ways(self, fit: Fit, index: int, chance: float) -> Iterator[Options]:
        """Codes or fills that move the scores further would match as seldom as another split."""
        own = fit.slopes.chosen[index]
        if own.form != "codes" and not has_fill(own):
            return
        options = self.fitter.ways_like(fit, index, fit.reach)
        moves = fit.slopes.moves_with(index, options)
        for way in np.argsort(moves)[:MOST_RIVALS].tolist():
            if moves[way] < chance and not are_alike([own, options.take([way])]):
                yield options.take([way])

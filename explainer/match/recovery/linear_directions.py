"""Proves a linear model's split by its slopes in the directions in which its loss bends most.

On unscaled columns a solver stops with slope left, but it levels those directions first. Any other
rows leave about as much slope there as elsewhere.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from math import lgamma

import numpy as np

from explainer.match.recovery.learned_rows import LearnedRows
from explainer.match.recovery.linear_fits import Fit, Fitter, Start
from explainer.match.recovery.linear_habits import usual_preparations
from explainer.match.recovery.linear_replays import CLEAR_RATIO, Replayed, Trial, with_rivals
from explainer.match.recovery.row_sets import RowSet
from explainer.match.recovery.splits import (
    COMMON_SEEDS,
    OTHER_SEEDS,
    Split,
    by_position,
    by_seed,
    usual_sizes,
)
from explainer.match.recovery.stock import Stock
from explainer.model.schema import Floats

WORK, WORK_PER_PREPARATION = 600_000, 1_000  # in rows, for each set of rows
SETS_TRIED, SIZES_TRIED = 3, 5
MOST_DIRECTIONS = 12
SEED_WORK, MOST_RARER_SEEDS = 200_000, 130  # the former in rows
BY_CHANCE = 1e-5  # that the nearest of all the trials is so far under the next


@dataclass(frozen=True, eq=False)
class Screening:
    """Every usual preparation on every usual split."""

    places: list[tuple[Fit, RowSet, Split]]
    misfits: Floats  # (places, directions): in the first direction, the first two, and so on

    @classmethod
    def of(
        cls, fitter: Fitter, starts: Sequence[Start], sets: Sequence[RowSet], seeds: Sequence[int]
    ) -> "Screening":
        places, misfits = [], []
        for row_set in sets[:SETS_TRIED]:
            splits = list(_splits(fitter, starts[0], row_set, seeds))
            is_training = np.zeros((len(splits), len(row_set.rows)))
            for own, split in zip(is_training, splits, strict=True):
                own[split.training] = 1.0
            stock = Stock(fitter.puzzle.table, fitter.puzzle.known, row_set.rows)
            count = WORK // (len(row_set.rows) + WORK_PER_PREPARATION)
            for fit in islice(usual_preparations(fitter, starts, stock), count):
                if len(fit.slopes.rows) == len(row_set.rows) and np.isfinite(fit.misfit):
                    places += [(fit, row_set, split) for split in splits]
                    misfits.append(fit.slopes.by_direction(MOST_DIRECTIONS, is_training))
        width = min((each.shape[1] for each in misfits), default=0)
        return cls(places, np.vstack([x[:, :width] for x in misfits] or [np.zeros((0, 0))]))

    def proved(self, fitter: Fitter) -> Replayed | None:
        proofs = [self._chance(count) for count in range(2, self.misfits.shape[1] + 1)]
        chance, count, place = min(proofs, default=(1.0, 0, 0))
        if chance >= BY_CHANCE:
            return None
        fit, row_set, split = self.places[place]
        refits = fitter.refits(fit, row_set.rows, row_set.rows[split.training])
        trials = (Trial(x, row_set, split, LearnedRows(x.slopes, directions=count)) for x in refits)
        best = min(trials, key=lambda each: each.rows.misfit)
        is_same = best.rows.misfit < CLEAR_RATIO * self.misfits[place, count - 1]
        return with_rivals(fitter, best, np.inf) if is_same else None

    def likeliest(self) -> Iterator[tuple[Fit, RowSet, Split]]:
        """By how seldom other rows would come as near, in any number of directions."""
        if not self.misfits.size:
            return
        halves = np.arange(1, self.misfits.shape[1] + 1) / 2
        chances = halves * np.log(self.misfits + 1e-300) - [lgamma(x + 1) for x in halves]
        yield from (self.places[place] for place in np.argsort(chances.min(axis=1)))

    def _chance(self, count: int) -> tuple[float, int, int]:
        """Splits with one seed share most of their rows, so they only need to be clearly worse."""
        misfits = self.misfits[:, count - 1] + 1e-300
        best, *others = np.argsort(misfits).tolist()
        _, rows, split = self.places[best]
        for place in others:
            _, their_rows, theirs = self.places[place]
            ratio = float(misfits[best] / misfits[place])
            if (theirs.seed, theirs.kind) != (split.seed, split.kind):
                return ratio ** (count / 2) if CLEAR_RATIO * ratio < 1 else 1.0, count, best
            if (their_rows is not rows or theirs is not split) and CLEAR_RATIO * ratio >= 1:
                break
        return 1.0, count, best


def screenings(
    fitter: Fitter, starts: Sequence[Start], sets: Sequence[RowSet]
) -> Iterator[Screening]:
    """Rarer seeds follow on a small table, where the solver's own slope could have hidden them."""
    stated = fitter.puzzle.known.seed
    seeds = COMMON_SEEDS if stated in (None, *COMMON_SEEDS) else (stated, *COMMON_SEEDS)
    yield Screening.of(fitter, starts, sets, seeds)
    count = min(SEED_WORK // len(sets[0].rows), MOST_RARER_SEEDS)
    if stated is None and not fitter.optimum.is_levelled and count > len(COMMON_SEEDS):
        yield Screening.of(fitter, starts, sets[:1], OTHER_SEEDS[:count])


def _splits(fitter: Fitter, start: Start, row_set: RowSet, seeds: Sequence[int]) -> Iterator[Split]:
    count = len(row_set.rows)
    classes = np.nan_to_num(fitter.outcomes[start.coding][row_set.rows]).astype(np.intp)
    strata = classes if fitter.puzzle.schema.classes else None
    drawn = (by_seed(count, size, strata, seeds) for size in usual_sizes(count)[:SIZES_TRIED])
    return (x for x in chain(by_position(count, count), *drawn) if x.kind != "sampled")

"""How well the model does on a set of rows, beside always making the same guess."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import exp, lgamma, sqrt

import numpy as np

from explainer.model.evidence import Answers, Sample, Tally
from explainer.model.schema import Floats, Ints, Schema
from explainer.model.tree import Tree

SHARE_WORTH_A_LOOK = 0.2
FEWEST_TO_JUDGE = 20
USEFUL_AREA, USEFUL_CORRELATION = 0.6, 0.3
USEFUL_LIFT, TOP_BY_LUCK = 1.5, 0.002
USEFUL_ODDS = 1.6


def unknown_outcomes(sample: Sample, schema: Schema) -> int:
    """How many rows have a label that the model never saw."""
    return int(sample.groups.cases.sum() - sample.groups.totals.sum()) if schema.classes else 0


@dataclass(frozen=True)
class Detection:
    """How flagging some cases fares on one class."""

    caught: int
    missed: int
    false_alarms: int
    cleared: int

    @classmethod
    def of(cls, flagged: int, caught: int, cases: int, actual: int) -> "Detection":
        return cls(caught, actual - caught, flagged - caught, cases - actual - flagged + caught)

    @property
    def actual(self) -> int:
        return self.caught + self.missed

    @property
    def flagged(self) -> int:
        return self.caught + self.false_alarms

    @property
    def cases(self) -> int:
        return self.actual + self.false_alarms + self.cleared

    @property
    def rate_flagged(self) -> float:
        return self.caught / max(self.flagged, 1)

    @property
    def rate_of_rest(self) -> float:
        return self.missed / max(self.cases - self.flagged, 1)

    @property
    def odds_ratio(self) -> float:
        right = (self.caught + 0.5) * (self.cleared + 0.5)
        return right / ((self.missed + 0.5) * (self.false_alarms + 0.5))

    @property
    def by_luck(self) -> float:
        """Fisher's exact test: the chance that flagging as many at random would catch as many."""
        if self.rate_flagged <= self.rate_of_rest:
            return 1.0
        others, ways = self.cases - self.actual, _log_ways(self.cases, self.flagged)
        total = 0.0
        for hits in range(self.caught, min(self.flagged, self.actual) + 1):
            part = exp(_log_ways(self.actual, hits) + _log_ways(others, self.flagged - hits) - ways)
            total += part
            if part < 1e-12:
                break
        return total

    def flagging(self, everyone: bool) -> "Detection":
        """The same cases, if all of them were flagged or none."""
        if everyone:
            return Detection.of(self.cases, self.actual, self.cases, self.actual)
        return Detection.of(0, 0, self.cases, self.actual)


def _log_ways(among: int, chosen: int) -> float:
    return lgamma(among + 1) - lgamma(chosen + 1) - lgamma(among - chosen + 1)


@dataclass(frozen=True, eq=False)
class Gains:
    """Taking cases from the likeliest down: the shares of cases looked at, and of those found."""

    looked_at: Floats
    found: Floats
    beats_chance: bool

    @property
    def highlight(self) -> tuple[float, float] | None:
        """The top fifth or, where that shows far less of the ranking's worth, the top half."""
        fifth, half = self.nearest_to(SHARE_WORTH_A_LOOK), self.nearest_to(0.5)
        if fifth and half and 2 * (fifth[1] - fifth[0]) < half[1] - half[0] > 0:
            return half
        return fifth

    def nearest_to(self, share: float) -> tuple[float, float] | None:
        """The end of a group nearest to a share of the cases, so that both figures are counts."""
        if len(self.looked_at) < 3:
            return None
        best = 1 + int(np.abs(self.looked_at[1:-1] - share).argmin())
        return float(self.looked_at[best]), float(self.found[best])


@dataclass(frozen=True, eq=False)
class Performance:
    """Of the model itself: the tree, or whatever the tree stands in for."""

    tree: Tree
    sample: Sample
    is_new: bool

    @cached_property
    def answers(self) -> Answers:
        return self.sample.answers or self.of_tree

    @cached_property
    def of_tree(self) -> Answers:
        tree, sample = self.tree, self.sample
        predictions, classes = tree.predictions[tree.leaves], len(tree.schema.classes)
        return Answers(
            cases=int(sample.groups.cases.sum()),
            error=float(sample.errors.sum()),
            baseline_error=sample.baseline_error,
            margin=sample.margin,
            correlation=0.0 if classes else _correlation(predictions, sample.groups),
            by_verdict=_summed(sample.groups, predictions.astype(np.intp), classes)
            if classes
            else None,
        )

    @property
    def cases(self) -> int:
        return self.answers.cases

    @property
    def error(self) -> float:
        """The share of wrong verdicts, or the mean absolute error."""
        return self.answers.error / self.cases

    @property
    def baseline_error(self) -> float:
        return self.answers.baseline_error / self.cases

    @property
    def score(self) -> float:
        """The share of right verdicts, or the mean absolute error."""
        return self._score(self.answers.error, self.cases)

    @property
    def tree_score(self) -> float:
        return self._score(self.of_tree.error, self.of_tree.cases)

    @property
    def baseline_score(self) -> float:
        return self._score(self.answers.baseline_error, self.cases)

    def _score(self, errors: float, cases: int) -> float:
        return float(errors if self.tree.schema.is_regression else cases - errors) / cases

    @property
    def lead(self) -> float:
        """How much less error per case the model makes than the guess."""
        return self.baseline_error - self.error

    @property
    def is_conclusive(self) -> bool:
        """Whether there are enough cases, of more than one outcome, to judge the model by."""
        if self.cases < FEWEST_TO_JUDGE:
            return False
        outcomes = int(np.count_nonzero(self.sample.groups.totals.sum(axis=0)))
        return outcomes > 1 or self.tree.schema.is_regression

    def detection(self, subject: int) -> Detection:
        cells = self.answers.by_verdict
        assert cells is not None
        flagged, hits = int(cells.cases[subject]), cells.totals[:, subject]
        return Detection.of(flagged, int(hits[subject]), self.cases, int(hits.sum()))

    def gains(self, subject: int) -> Gains | None:
        if (ranking := self._ranking(subject)) is None:
            return None
        cases, hits = ranking.cases[ranking.cases > 0], ranking.totals[ranking.cases > 0, 0]
        if not 0 < hits.sum() < cases.sum():
            return None
        looked_at, found = (np.cumsum([0.0, *part]) / part.sum() for part in (cases, hits))
        gains = Gains(looked_at, found, _ranks_above_chance(hits, cases - hits))
        if not self.is_new or gains.beats_chance:
            return gains
        whole = np.array([cases.sum(), hits.sum()])
        ends = filter(None, map(gains.nearest_to, (SHARE_WORTH_A_LOOK, 0.5)))
        tops = (Detection.of(*map(int, (*np.rint(whole * end), *whole))) for end in ends)
        return replace(gains, beats_chance=any(map(_stands_out, tops)))

    def _ranking(self, subject: int) -> Tally | None:
        if own := self.sample.answers:
            return own.rankings[subject] if own.rankings else None
        chances, ranks = np.unique(
            -self.tree.shares[self.tree.leaves, subject], return_inverse=True
        )
        groups = self.sample.groups
        return _summed(Tally(groups.cases, groups.totals[:, [subject]]), ranks, len(chances))

    def ranks_well(self, focus: int | None) -> bool:
        """Its verdicts or numbers may be poor while it still sorts high cases from low."""
        if self.tree.schema.is_regression:
            return self.answers.correlation > max(USEFUL_CORRELATION, 3 / sqrt(self.cases))
        gains = None if focus is None else self.gains(focus)
        return gains is not None and gains.beats_chance


def _stands_out(top: Detection) -> bool:
    """A ranking may be flat for most cases, and still be right about its likeliest."""
    is_lifted = top.rate_flagged >= USEFUL_LIFT * top.actual / top.cases
    # Half of the cases can't be far above the average, even if they are far above the others.
    return (is_lifted or top.odds_ratio >= USEFUL_ODDS) and top.by_luck < TOP_BY_LUCK


def _summed(cells: Tally, into: Ints, count: int) -> Tally:
    totals = np.zeros((count, cells.totals.shape[1]))
    np.add.at(totals, into, cells.totals)
    return Tally(np.bincount(into, cells.cases, count).astype(np.intp), totals)


def _correlation(predictions: Floats, groups: Tally) -> float:
    """Between each row's prediction and its outcome, from the totals of the groups."""
    known = (groups.cases > 0) & ~np.isnan(groups.totals[:, 0])
    if np.count_nonzero(known) < 2:
        return 0.0
    cases, (sums, squares) = groups.cases[known], groups.totals[known].T
    said = predictions[known] - np.average(predictions[known], weights=cases)
    real = sums / cases - sums.sum() / cases.sum()
    spread = sqrt(cases @ said**2) * sqrt(cases @ real**2 + squares.sum())
    return float(cases @ (said * real) / spread) if spread else 0.0


def _ranks_above_chance(hits: Floats, others: Floats) -> bool:
    """The area under the ROC curve is useful, and clearly above a half."""
    positives, negatives = float(hits.sum()), float(others.sum())
    area = float(((np.cumsum(hits) - hits / 2) * others).sum()) / (positives * negatives)
    cases = positives + negatives
    ties = 1 - float((((hits + others) / cases) ** 3).sum())
    error = sqrt(ties * (cases + 1) / (12 * positives * negatives))
    return area > max(USEFUL_AREA, 0.5 + 2.6 * error)

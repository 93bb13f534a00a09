"""Counting outcomes in cells, and what one cell's count supports."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isnan, nan, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explainer.model.evidence import Sample, Tally
from explainer.model.schema import Bools, Floats, Ints
from explainer.model.tree import Tree

Z_95 = 1.959964
NEARLY_ALL = 0.85  # of some cases, for an average of them to stand for all
FEWEST_TO_AVERAGE = 5  # an average of fewer rows says little, and comes close to showing a row


@dataclass(frozen=True)
class Outcomes:
    """What really happened to the cases in one cell."""

    cases: int
    counts: tuple[int, ...] = ()  # by class
    mean: float = nan  # these two for regression
    deviation: float = nan

    def level(self, subject: int | None) -> float:
        """The rate of the class `subject`, or the average where that is None."""
        return self.mean if subject is None else self.counts[subject] / self.cases

    def interval(self, subject: int | None) -> tuple[float, float] | None:
        """The 95% interval of the level: Wilson's for a rate, Student's for an average."""
        if subject is not None:
            return wilson(self.level(subject), self.cases)
        if self.cases < FEWEST_TO_AVERAGE or isnan(self.deviation):
            return None
        margin = _student(self.cases - 1) * self.deviation / sqrt(self.cases)
        return self.mean - margin, self.mean + margin


def wilson(rate: float, cases: int) -> tuple[float, float]:
    pull = Z_95**2 / cases
    middle = (rate + pull / 2) / (1 + pull)
    margin = sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return (middle - margin if rate > 0 else 0.0), (middle + margin if rate < 1 else 1.0)


def _student(freedom: int) -> float:
    """The 97.5th percentile of Student's t, by its series in 1 / freedom."""
    return Z_95 + 2.3723 / freedom + 2.8225 / freedom**2 + 2.5558 / freedom**3 + 1.59 / freedom**4


class Weights(NamedTuple):
    """For entries that each stand for a lot of rows. Wherever it is None, each is one row."""

    cases: Ints
    squares: Floats  # of the gaps between a lot's numbers and their mean, which is its outcome

    @classmethod
    def each(cls, entries: int, cases: int) -> "Weights":
        return cls(np.full(entries, cases, dtype=np.intp), np.zeros(entries))

    @classmethod
    def joined(cls, parts: Sequence["Weights"]) -> "Weights":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, which: Bools) -> "Weights":
        return Weights(self.cases[which], self.squares[which])


def cases_in(which: Bools, weights: Weights | None) -> int:
    return int(np.count_nonzero(which) if weights is None else weights.cases[which].sum())


def counted(cells: Ints, cell_count: int, weights: Weights | None) -> Ints:
    return np.bincount(cells, weights and weights.cases, cell_count).astype(np.intp, copy=False)


def weighted(values: Floats, weights: Weights | None) -> Floats:
    return values if weights is None else values * weights.cases


def mean_of(values: NDArray[Any], weights: Weights | None) -> float:
    return float(np.average(values, weights=weights and weights.cases))


def spread_of(values: NDArray[Any], weights: Weights | None, slopes: Floats | float = 1.0) -> float:
    """The standard deviation. Within a lot, a value moves with the outcome by its `slopes`."""
    if weights is None:
        return float(values.std())
    squares = weights.cases @ (values - mean_of(values, weights)) ** 2
    return sqrt(max(squares + (weights.squares * slopes**2).sum(), 0.0) / weights.cases.sum())


def margin_of_mean(
    values: Floats, weights: Weights | None = None, slopes: Floats | float = 1.0
) -> float:
    cases = len(values) if weights is None else weights.cases.sum()
    return Z_95 * spread_of(values, weights, slopes) / sqrt(cases)


def tally(
    cells: Ints, outcome: Floats, cell_count: int, class_count: int, weights: Weights | None = None
) -> Tally:
    """Count rows by cell. A label that the model never saw is a case, but of no class."""
    cases = counted(cells, cell_count, weights)
    if class_count:
        width = class_count + 1
        flat = counted(cells * width + outcome.astype(np.intp), cell_count * width, weights)
        return Tally(cases, flat.reshape(-1, width)[:, :-1].astype(np.float64))
    sums = np.bincount(cells, weighted(outcome, weights), cell_count)
    squares = weighted((outcome - (sums / np.maximum(cases, 1))[cells]) ** 2, weights)
    by_cell = np.bincount(cells, squares + weights.squares if weights else squares, cell_count)
    return Tally(cases, np.column_stack([sums, by_cell.clip(min=0)]))


def group_positions(tree: Tree, leaves: Ints) -> Ints:
    """Each leaf as a position in `tree.leaves`."""
    return np.searchsorted(tree.leaves, np.arange(len(tree)))[leaves]


def record(cells: Tally, which: Ints | slice, is_regression: bool) -> Outcomes | None:
    """The record of some cells taken together, or None where they hold no case."""
    cases, totals = cells.cases[which], cells.totals[which]
    count = int(cases.sum())
    if not count:
        return None
    if not is_regression:
        return Outcomes(count, tuple(map(int, totals.sum(axis=0))))
    is_known = ~np.isnan(totals[:, 0])
    cases, totals, known = cases[is_known], totals[is_known], int(cases[is_known].sum())
    if known < NEARLY_ALL * count:  # a saved tree has no totals for its small groups
        return Outcomes(count)
    mean = float(totals[:, 0].sum()) / known
    between = cases * (totals[:, 0] / np.maximum(cases, 1) - mean) ** 2
    squares = float(totals[:, 1].sum() + between.sum())
    return Outcomes(count, mean=mean, deviation=sqrt(squares / (known - 1)) if known > 1 else nan)


def without_small_totals(sample: Sample) -> Sample:
    """A regression's sample, with nothing from which a few rows' outcomes could be read.

    Averages then leave those rows out. Only the sum of the errors is used, so theirs go to the
    largest group.
    """
    cases, totals, errors = sample.groups.cases, sample.groups.totals.copy(), sample.errors.copy()
    small = (cases > 0) & (cases < FEWEST_TO_AVERAGE)
    totals[small], errors[small] = nan, 0.0
    errors[cases.argmax()] += sample.errors[small].sum()
    return replace(sample, groups=Tally(cases, totals), errors=errors)


def records(cells: Tally, is_regression: bool) -> list[Outcomes | None]:
    return [record(cells, slice(i, i + 1), is_regression) for i in range(len(cells.cases))]


def stored_sizes(tree: Tree) -> Ints | None:
    """How many real rows each leaf learned from, where the tree's own numbers say that."""
    return tree.sizes[tree.leaves] if tree.origin.has_real_sizes else None


def stored_tally(tree: Tree) -> Tally | None:
    """The real outcomes in each leaf, where the tree's own numbers say that."""
    origin, cases = tree.origin, stored_sizes(tree)
    if cases is None or origin.weighted or origin.adjusted or origin.stands_in_for:
        return None
    if not tree.schema.is_regression:
        return Tally(cases, np.rint(tree.shares[tree.leaves] * cases[:, None]))
    if origin.statistic != "mean":
        return None
    is_variance = origin.criterion in ("squared_error", "friedman_mse", "mse")
    variances = tree.impurities[tree.leaves].clip(min=0.0) if is_variance else nan
    return Tally(cases, np.column_stack([tree.predictions[tree.leaves] * cases, variances * cases]))


def classified(tree: Tree, groups: Tally) -> Sample:
    """A classifier's sample, which its counts alone settle."""
    verdicts = tree.predictions[tree.leaves].astype(np.intp)
    right = groups.totals[np.arange(len(verdicts)), verdicts]
    commonest = int(groups.totals.sum(axis=0).argmax())
    guessed, cases = groups.totals[:, commonest], int(groups.cases.sum())
    differ = verdicts != commonest
    won, lost = right[differ].sum() / cases, guessed[differ].sum() / cases
    margin = Z_95 * sqrt(max(won + lost - (won - lost) ** 2, 0.0) / cases)
    return Sample(None, groups, groups.cases - right, cases - guessed.sum(), margin, commonest)


def recounted(sample: Sample, tree: Tree, groups: Tally) -> Sample:
    """For other verdicts or fewer rows, on which its contests with other models no longer hold."""
    return replace(
        classified(tree, groups),
        source=sample.source,
        no_outcome=sample.no_outcome,
        no_answer=sample.no_answer,
        kept_back=sample.kept_back,
    )

"""One of a model's trees beside some rows, with the totals that each node must then have."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from explainer.match.recovery.results import Resampling
from explainer.model.branch_totals import over_branches
from explainer.model.schema import Bools, Floats, Ints
from explainer.model.tree import Tree
from explainer.read.models.sklearn.checksums import CountedTree

SYNTHETIC = -1  # in place of a row, for one that a sampler made
SUM_SURPRISE = 6.0  # of a sum of outcomes that is right to seven digits
CHANCE = 6.0  # standard errors, since there are many nodes
STEP_ERROR = 1e-4
COVER_ERROR = 2e-4  # a booster adds its covers up in single precision


@dataclass(frozen=True, eq=False)
class Hypothesis:
    kept: Ints
    outcome: Floats | None  # of every row of the table, as the model learned it; None if unknown
    training: Ints | None  # in the learner's order; None where the split is unknown
    resampling: Resampling | None = None


@dataclass(frozen=True, eq=False)
class Replay:
    tree: Tree
    rows: Ints
    amounts: Floats  # (totals, rows)
    low: Floats  # (nodes, totals)
    high: Floats
    is_exact: bool  # these are the very rows that the tree counted, not just some that hold them
    steps: Floats | None = None  # for each leaf, the ratio of its last two totals
    is_loose: Bools | None = None  # the questions whose counts were given some room

    def fits(self, node: int | slice, totals: Floats) -> Bools:
        fitting = ((totals >= self.low[node]) & (totals <= self.high[node])).all(axis=-1)
        if self.steps is not None:
            due = self.steps[node] * totals[..., -1]
            error = STEP_ERROR * (np.abs(due) + np.abs(self.amounts[-2]).mean())
            fitting &= ~(np.abs(totals[..., -2] - due) > error)
        return np.asarray(fitting)

    def fitting_nodes(self, leaves: Ints) -> Bools:
        """Given the leaf of each row."""
        tree, answered = self.tree, leaves >= 0
        at_leaves = [np.bincount(leaves[answered], x[answered], len(tree)) for x in self.amounts]
        totals = over_branches(tree, np.column_stack(at_leaves))
        return self.fits(slice(None), totals)

    @property
    def surprise_of_sum(self) -> float:
        """The log of the odds against other rows having the root's sum of outcomes."""
        amounts, width = self.amounts[1], self.high[0, 1] - self.low[0, 1]
        gaps = np.diff(np.unique(amounts.round(9)))
        step = max(width, gaps.min() if len(gaps) else np.inf)
        spread = amounts.std() * np.sqrt(len(amounts) / 7)
        return float(np.log1p(np.sqrt(2 * np.pi) * spread / step))

    @cached_property
    def surprises(self) -> Floats:
        """For each question, the log of the odds against other rows dividing exactly alike."""
        tree = self.tree
        is_pinned = np.isfinite(self.high[0]) & (self.low[0] != 0)
        if not self.is_exact or not is_pinned.any():
            return np.zeros(len(tree))
        least = np.full(self.low.shape, np.inf)
        np.minimum.at(least, tree.parents[1:], np.minimum(self.low[1:], tree.sizes[1:, None]))
        counts = np.where(np.isfinite(least), least, 0.0)[:, is_pinned].clip(min=0.0)
        # Two splits of one table differ in about a seventh of the variance of fresh rows.
        each = 0.5 * np.log1p(2 * np.pi * counts / 7)
        if not tree.schema.classes and each.shape[1] > 1:
            each[:, 1] = SUM_SURPRISE * (tree.asks >= 0)
        if self.is_loose is not None:
            each[self.is_loose] = 0.0
        return np.asarray(each[:, 1:].sum(axis=1) if each.shape[1] > 1 else each[:, 0])


def replay_of(counted: CountedTree, hypothesis: Hypothesis) -> Replay:
    training, resampling = hypothesis.training, hypothesis.resampling
    is_shuffled = resampling is not None and resampling.kind == "undersampled"
    if training is None or counted.is_sample or (counted.draws is not None and is_shuffled):
        rows = hypothesis.kept if training is None else training[training != SYNTHETIC]
        return _holding(counted, rows, hypothesis)
    times = (
        np.ones(len(training), np.intp) if counted.draws is None else counted.draws[: len(training)]
    )
    is_counted = (training != SYNTHETIC) & (times > 0)
    return _exact(counted, training[is_counted], times[is_counted], hypothesis)


def weighed_replay(tree: Tree, rows: Ints, weights: Floats, has_more: bool) -> Replay:
    """For a booster's later trees, which store the sum of their rows' second derivatives.

    With `has_more`, a sampler added rows to these, so the sums are only upper limits.
    """
    covers, error = tree.weights[:, None], COVER_ERROR * tree.weights[:, None] + 1e-3
    least = np.zeros_like(covers) if has_more else covers - error
    return Replay(tree, rows, weights[None, :], least, covers + error, is_exact=True)


def with_steps(replay: Replay, residuals: Floats, curvatures: Floats, rate: float) -> Replay:
    """Counts cannot tell two leaves of one size apart, but their values can."""
    tree, unbounded = replay.tree, np.full((len(replay.tree), 2), np.inf)
    return replace(
        replay,
        amounts=np.vstack([replay.amounts, residuals, curvatures]),
        low=np.hstack([replay.low, -unbounded]),
        high=np.hstack([replay.high, unbounded]),
        steps=np.where(tree.asks < 0, tree.predictions / rate, np.nan),
    )


def _exact(counted: CountedTree, rows: Ints, times: Ints, hypothesis: Hypothesis) -> Replay:
    tree, outcome = counted.tree, hypothesis.outcome
    amounts, low = [np.ones(len(rows))], [tree.sizes.astype(np.float64)]
    errors = [np.zeros(len(tree))]
    if outcome is not None and counted.by_class is not None:
        for position, counts in enumerate(counted.by_class.T):
            amounts.append((outcome[rows] == position) * times)
            low.append(counts)
            errors.append(errors[0])
    elif outcome is not None and counted.sums is not None:
        amounts.append(outcome[rows] * times)
        low.append(counted.sums)
        errors.append(1e-7 * np.abs(outcome[rows]).mean() * tree.weights + 1e-9)
    due, error = np.column_stack(low), np.column_stack(errors)
    bounds = _resampled(due - error, due + error, hypothesis.resampling)
    return Replay(tree, rows, np.array(amounts, dtype=np.float64), *bounds, is_exact=True)


def _holding(counted: CountedTree, rows: Ints, hypothesis: Hypothesis) -> Replay:
    tree, outcome = counted.tree, hypothesis.outcome
    amounts, low = [np.ones(len(rows))], [tree.sizes.astype(np.float64)]
    if outcome is not None and (least := _least_by_class(counted)) is not None:
        amounts += [outcome[rows] == position for position in range(least.shape[1])]
        low += list(least.T)
    totals, least = np.array(amounts, np.float64), np.column_stack(low)
    due, room = _at_random(counted, totals.sum(axis=1), least.shape)
    bounds = np.maximum(least, due - room), due + room
    if hypothesis.resampling is not None:
        touched = np.arange(least.shape[1]) != 1 + hypothesis.resampling.untouched
        bounds[0][:, touched], bounds[1][:, touched] = 0.0, np.inf
    return Replay(tree, rows, totals, *bounds, is_exact=False)


def _at_random(
    counted: CountedTree, totals: Floats, shape: tuple[int, ...]
) -> tuple[Floats, Floats]:
    """What the rows should total in each node if the tree got a random part, give or take."""
    sizes = counted.tree.sizes.astype(np.float64)[:, None]
    stored, room = np.zeros(shape), np.full(shape, np.inf)
    known = (
        sizes if counted.by_class is None or shape[1] == 1 else np.hstack([sizes, counted.by_class])
    )
    ratios = totals[: known.shape[1]] / known[0].clip(min=1)
    variances = ratios * np.abs(ratios - 1) + (ratios**2 if counted.draws is not None else 0.0)
    # A node was chosen for being pure, which the other rows in it need not be.
    flattery = 0.15 * sizes * abs(ratios[0] - 1) * (np.arange(known.shape[1]) > 0)
    stored[:, : known.shape[1]] = known * ratios
    room[:, : known.shape[1]] = (
        CHANCE * np.sqrt((known + 0.1 * sizes + 4) * variances) + flattery + 0.5
    )
    return stored, room


def _least_by_class(counted: CountedTree) -> Floats | None:
    """Whatever the weights, a pure leaf's rows are of its class; a mixed one has one of each."""
    tree = counted.tree
    if counted.by_class is not None and (counted.draws is None or counted.draws.max() == 1):
        return counted.by_class
    if not counted.knows_classes:
        return None
    present = ((tree.shares > 0) & (tree.asks < 0)[:, None]).astype(np.float64)
    return over_branches(
        tree, present * np.where(present.sum(axis=1) == 1, tree.sizes, 1.0)[:, None]
    )


def _resampled(low: Floats, high: Floats, resampling: Resampling | None) -> tuple[Floats, Floats]:
    """The real rows are at most those counted after oversampling, at least after undersampling."""
    if resampling is not None:
        touched = np.arange(low.shape[1]) != 1 + resampling.untouched
        if resampling.kind == "undersampled":
            high[:, touched] = np.inf
        else:
            low[:, touched] = 0.0
    return low, high

"""The arithmetic of fitting an equation. A design is (1 + terms, rows), and is led by ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explainer.model.schema import Floats, Ints

RIDGE = 1e-4  # settles columns that repeat each other, and moves no printed digit otherwise
CURVATURE_ROWS = 20_000  # enough to steer each step; the direction comes from all the rows
MAX_SCORED_CELLS = 4_000_000  # rows times scores; past this the fit is on a weighted sample
CHUNK_ROWS = 16_384  # fits the processor's cache
MAX_STEPS_ON_SAMPLE = 60
MAX_STEPS_ON_ALL = 10
MAX_HALVINGS = 12
TOLERANCE = 1e-9  # of the loss, which a last step may still promise to remove


def fit_ridge(design: Floats, outcome: Floats) -> Floats:
    """(1, 1 + terms): least squares."""
    gram = design @ design.T + np.diag(RIDGE * _penalised(design))
    return np.asarray(np.linalg.solve(gram, design @ outcome))[None, :]


def fit_logistic(design: Floats, classes: Ints, scores: int) -> Floats:
    """(scores, 1 + terms), with an L2 penalty at C = 1. A single score is for class 1 of two."""
    few = _Likelihood.of(design, classes, CURVATURE_ROWS)
    weights = _newton(few, few, np.zeros((scores, len(design))), MAX_STEPS_ON_SAMPLE)
    if len(few.classes) < len(classes):
        many = _Likelihood.of(design, classes, max(MAX_SCORED_CELLS // scores, CURVATURE_ROWS))
        weights = _newton(many, few, weights, MAX_STEPS_ON_ALL)
    return weights if scores == 1 else weights - weights.mean(axis=0)


def sample(classes: Ints, size: int) -> tuple[Ints, Floats]:
    """About `size` rows, sparing those of rare classes, and how many rows each one stands for."""
    counts = np.bincount(classes)
    fair_share = size / np.count_nonzero(counts)
    quotas = np.maximum(counts * (size / len(classes)), fair_share / 2)
    rates = np.minimum(quotas / np.maximum(counts, 1), 1.0)[classes]
    which = np.flatnonzero(np.random.default_rng(0).random(len(classes)) < rates)
    return which, 1.0 / rates[which]


def most_useful(design: Floats, targets: Floats, sizes: Sequence[int], room: int) -> list[int]:
    """Forward selection by least squares among blocks of `sizes` lines, up to `room` lines."""
    design = design - design.mean(axis=1, keepdims=True)
    blocks = np.repeat(np.arange(len(sizes)), sizes)
    unexplained = np.einsum("ij,ij->i", design, design)
    negligible = 1e-8 * unexplained + 1e-12
    overlap, basis = design @ targets, np.empty((0, design.shape[1]))
    chosen: list[int] = []
    while (free := (unexplained > negligible) & (np.array(sizes)[blocks] <= room)).any():
        gains = (overlap**2).sum(axis=1) / np.maximum(unexplained, negligible)
        chosen.append(int(blocks[np.where(free, gains, -1.0).argmax()]))
        room -= sizes[chosen[-1]]
        for line in np.flatnonzero(blocks == chosen[-1]):
            if unexplained[line] > negligible[line]:
                new = design[line] - basis @ design[line] @ basis
                new /= np.linalg.norm(new)
                along = design @ new
                unexplained -= along**2
                overlap -= np.outer(along, new @ targets)
                basis = np.vstack([basis, new])
    return sorted(chosen)


class _Likelihood(NamedTuple):
    design: Floats
    classes: Ints
    counts: Floats  # how many rows each one stands for

    @classmethod
    def of(cls, design: Floats, classes: Ints, size: int) -> "_Likelihood":
        if len(classes) <= size:
            return cls(design, classes, np.ones(len(classes)))
        which, counts = sample(classes, size)
        return cls(design.take(which, axis=1), classes[which], counts)

    def slope(self, weights: Floats) -> tuple[float, Floats]:
        """The penalised loss and its gradient."""
        gradient = weights * _penalised(self.design)
        loss = float((gradient**2).sum()) / 2
        scored = np.arange(len(weights))[:, None] + (len(weights) == 1)
        for start in range(0, len(self.classes), CHUNK_ROWS):
            design, classes, counts = (part[..., start : start + CHUNK_ROWS] for part in self)
            scores, actual = weights @ design, classes == scored
            chances, log_totals = _chances(scores)
            loss += (log_totals - (scores * actual).sum(axis=0)) @ counts
            gradient += ((chances - actual) * counts) @ design.T
        return loss, gradient

    def curvature(self, weights: Floats) -> Floats:
        width, rows = self.design.shape
        design = self.design * np.sqrt(self.counts)
        spread = _chances(weights @ self.design)[0][:, None, :] * design
        flat = spread.reshape(-1, rows)
        hessian = -(flat @ flat.T)
        for start, own in zip(range(0, len(flat), width), spread, strict=True):
            hessian[start : start + width, start : start + width] += own @ design.T
        # Raising all the intercepts together changes nothing, so they get a nudge to be solvable.
        return np.asarray(hessian + np.diag(np.tile(_penalised(design) + 1e-6, len(weights))))


def _penalised(design: Floats) -> Floats:
    return np.append(0.0, np.ones(len(design) - 1))


def _chances(scores: Floats) -> tuple[Floats, Floats]:
    """The chance for each score, and the logarithm of each row's total odds."""
    single = len(scores) == 1  # then the other class scores 0
    top = np.maximum(scores[0], 0.0) if single else scores.max(axis=0)
    odds = np.exp(scores - top)
    totals = odds[0] + np.exp(-top) if single else odds.sum(axis=0)
    return odds / totals, top + np.log(totals)


def _newton(target: _Likelihood, guide: _Likelihood, weights: Floats, steps: int) -> Floats:
    loss, gradient = target.slope(weights)
    for _ in range(steps):
        step = np.linalg.solve(guide.curvature(weights), gradient.ravel()).reshape(weights.shape)
        if (step * gradient).sum() <= TOLERANCE * loss:
            return weights - step
        for _ in range(MAX_HALVINGS):
            lower, gradient = target.slope(weights - step)
            if lower < loss:
                break
            step /= 2
        else:
            break
        weights, loss = weights - step, lower
    return weights

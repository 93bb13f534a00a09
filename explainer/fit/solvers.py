"""The arithmetic of fitting an equation. A design is (1 + terms, rows), and is led by ones."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explainer.fit.sampling import sparing_rare_classes
from explainer.model.schema import Floats, Ints

RIDGE = 1e-4  # settles columns that repeat each other, and moves no printed digit otherwise
WARM_UP_ROWS = 20_000  # a larger table starts from the fit to a sample of this size
MAX_SCORED_CELLS = 2_000_000  # rows times scores; past this the fit ends on a weighted sample
CHUNK_ROWS, CHUNK_SCORES = 8_192, 65_536  # these fit the processor's cache
MAX_STEPS = 150
MAX_STEPS_AFTER_WARM_UP = 10
MAX_HALVINGS = 20
# The method, its memory and its tolerance are scikit-learn's defaults, so that an analyst who
# checks the equation there finds the same digits.
MEMORY = 10
TOLERANCE = 1e-4

_History = deque[tuple[Floats, Floats]]  # the latest steps, each with its change in the gradient


def fit_ridge(design: Floats, outcome: Floats) -> Floats:
    """(1, 1 + terms): least squares."""
    gram = design @ design.T + np.diag(RIDGE * _penalised(design))
    return np.asarray(np.linalg.solve(gram, design @ outcome))[None, :]


def fit_logistic(design: Floats, classes: Ints, scores: int) -> Floats:
    """(scores, 1 + terms), with an L2 penalty at C = 1. A single score is for class 1 of two."""
    # A rare class hardly shows in the mean gradient, so it needs a closer fit.
    tolerance = min(TOLERANCE, np.bincount(classes).min() / len(classes) / 500)
    history = _History(maxlen=MEMORY)
    few = _Likelihood.of(design, classes, WARM_UP_ROWS)
    weights = _descend(few, np.zeros((scores, len(design))), history, tolerance, MAX_STEPS)
    if len(few.classes) == len(classes):
        return weights
    many = _Likelihood.of(design, classes, max(MAX_SCORED_CELLS // scores, WARM_UP_ROWS))
    return _descend(many, weights, history, tolerance, MAX_STEPS_AFTER_WARM_UP)


def most_useful(design: Floats, targets: Floats, sizes: Sequence[int], room: int) -> list[int]:
    """Forward selection by least squares among blocks of `sizes` lines, up to `room` lines."""
    design, targets = design - design.mean(axis=1, keepdims=True), targets - targets.mean(axis=0)
    left = total = float((targets**2).sum())
    # What the best of these lines would remove by luck alone, as a share of what is left.
    luck = (1 + 2 * np.log(len(design)) / max(targets.shape[1] - 1, 1)) / len(targets)
    blocks = np.repeat(np.arange(len(sizes)), sizes)
    unexplained = np.einsum("ij,ij->i", design, design)
    negligible = 1e-8 * unexplained + 1e-12
    overlap, basis = design @ targets, np.empty((0, design.shape[1]))
    chosen: list[int] = []
    while (free := (unexplained > negligible) & (np.array(sizes)[blocks] <= room)).any():
        gains = (overlap**2).sum(axis=1) / np.maximum(unexplained, negligible)
        best = np.where(free, gains, -1.0).argmax()
        if chosen and gains[best] <= luck * max(left, 1e-9 * total):
            break
        chosen.append(int(blocks[best]))
        room -= sizes[chosen[-1]]
        for line in np.flatnonzero(blocks == chosen[-1]):
            if unexplained[line] > negligible[line]:
                new = design[line] - basis @ design[line] @ basis
                new /= np.linalg.norm(new)
                along = design @ new
                unexplained -= along**2
                explained = new @ targets
                overlap -= np.outer(along, explained)
                left -= explained @ explained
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
        which, counts = sparing_rare_classes(classes, size)
        return cls(design.take(which, axis=1), classes[which], counts)

    def slope(self, weights: Floats) -> tuple[float, Floats]:
        """The penalised loss per row, and its gradient."""
        gradient = weights * _penalised(self.design)
        loss = float((gradient**2).sum()) / 2
        scored = 1 if len(weights) == 1 else np.arange(len(weights))[:, None]
        step = min(CHUNK_ROWS, CHUNK_SCORES // len(weights))
        for start in range(0, len(self.classes), step):
            design, classes, counts = (part[..., start : start + step] for part in self)
            scores, actual = weights @ design, classes == scored
            chances, log_totals = _chances(scores)
            loss += (log_totals - (scores * actual).sum(axis=0)) @ counts
            gradient += ((chances - actual) * counts) @ design.T
        return loss / self.counts.sum(), gradient / self.counts.sum()


def _penalised(design: Floats) -> Floats:
    return np.append(0.0, np.ones(len(design) - 1))


def _chances(scores: Floats) -> tuple[Floats, Floats]:
    """The chance for each score, and the logarithm of each row's total odds."""
    single = len(scores) == 1  # then the other class scores 0
    top = np.maximum(scores[0], 0.0) if single else scores.max(axis=0)
    odds = np.exp(scores - top)
    totals = odds[0] + np.exp(-top) if single else odds.sum(axis=0)
    return odds / totals, top + np.log(totals)


def _descend(
    likelihood: _Likelihood, weights: Floats, history: _History, tolerance: float, steps: int
) -> Floats:
    """L-BFGS. The history that it adds to carries the curvature over to a later call."""
    loss, gradient = likelihood.slope(weights)
    for _ in range(steps):
        if np.abs(gradient).max() <= tolerance:
            break
        step = -_uphill(gradient, history)
        for _ in range(MAX_HALVINGS):
            lower, new_gradient = likelihood.slope(weights + step)
            if lower < loss and np.vdot(step, new_gradient - gradient) > 0:
                break
            step /= 2
        else:
            break
        history.append((step, new_gradient - gradient))
        weights, loss, gradient = weights + step, lower, new_gradient
    return weights


def _uphill(gradient: Floats, history: _History) -> Floats:
    """The gradient, corrected for the curvature that the latest steps have shown."""
    if not history:
        return np.asarray(gradient / np.linalg.norm(gradient))
    direction, shares = gradient.copy(), []
    for step, change in reversed(history):
        shares.append(np.vdot(step, direction) / np.vdot(step, change))
        direction -= shares[-1] * change
    step, change = history[-1]
    direction *= np.vdot(step, change) / np.vdot(change, change)
    for step, change in history:
        direction += (shares.pop() - np.vdot(change, direction) / np.vdot(step, change)) * step
    return direction

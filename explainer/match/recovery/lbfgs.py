"""L-BFGS with the line search of Moré and Thuente, step for step as SciPy runs it with no bounds.

A solver that was stopped early leaves no optimum to check, but its path can be followed again.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from explainer.model.schema import Floats

MEMORY, MOST_TRIES = 10, 50
DECREASE, FLATNESS, NARROWEST = 1e-3, 0.9, 0.1
LEAST_GROWTH, MOST_GROWTH, SHRINKAGE = 1.1, 4.0, 0.66
LEAST_GAIN = 64 * np.finfo(float).eps  # as a share of the loss; scikit-learn stops there

Loss = Callable[[Floats], tuple[float, Floats]]  # its value and its gradient


class _Point(NamedTuple):
    """On the line that is searched."""

    step: float
    value: float
    slope: float

    def tilted(self, by: float) -> "_Point":
        return _Point(self.step, self.value - self.step * by, self.slope - by)


def path_of(loss: Loss, size: int, iterations: int) -> Floats:
    """(iterations, size): where it stands after each, having started from zeros."""
    place, history = np.zeros(size), deque[tuple[Floats, Floats, float]](maxlen=MEMORY)
    value, gradient = loss(place)
    path = np.zeros((iterations, size))
    for number in range(iterations):
        direction = _direction(gradient, history)
        if not gradient @ direction < 0:
            break
        first = 1.0 if history else 1 / float(np.linalg.norm(direction))
        start = _Point(0.0, value, float(gradient @ direction))
        step, value, reached = _searched(loss, place, direction, start, first)
        moved, change = step * direction, reached - gradient
        place, gradient = place + moved, reached
        path[number:] = place
        if start.value - value <= LEAST_GAIN * abs(value):
            break
        if moved @ change > 0:
            history.append((moved, change, float(moved @ change)))
    return path


def _direction(gradient: Floats, history: deque[tuple[Floats, Floats, float]]) -> Floats:
    direction, shares = -gradient, []
    for moved, change, curvature in reversed(history):
        shares.append(moved @ direction / curvature)
        direction = direction - shares[-1] * change
    if history:
        _, change, curvature = history[-1]
        direction = direction * curvature / (change @ change)
    for (moved, change, curvature), share in zip(history, reversed(shares), strict=True):
        direction = direction + (share - change @ direction / curvature) * moved
    return direction


def _searched(
    loss: Loss, place: Floats, direction: Floats, start: _Point, step: float
) -> tuple[float, float, Floats]:
    """The step that is taken, with the loss and its gradient there."""
    bracket, due, has_turned = _Bracket(start, step), DECREASE * start.slope, False
    for _ in range(MOST_TRIES):
        value, gradient = loss(place + step * direction)
        point = _Point(step, value, float(gradient @ direction))
        is_lower = value <= start.value + step * due
        if (is_lower and abs(point.slope) <= -FLATNESS * start.slope) or bracket.is_spent(step):
            break
        has_turned = has_turned or (is_lower and point.slope >= 0)
        is_tilted = not has_turned and not is_lower and value <= bracket.best.value
        step = bracket.next_step(point, due if is_tilted else 0.0)
    return point.step, value, gradient


class _Bracket:
    def __init__(self, start: _Point, step: float) -> None:
        self.best = self.other = start
        self.is_closed = False
        self.low, self.high = 0.0, step + MOST_GROWTH * step
        self.widths = (np.inf, np.inf)

    def is_spent(self, step: float) -> bool:
        is_narrow = self.high - self.low <= NARROWEST * self.high
        return self.is_closed and (is_narrow or not self.low < step < self.high)

    def next_step(self, point: _Point, tilt: float) -> float:
        best, new = self.best.tilted(tilt), point.tilted(tilt)
        step = self._interpolated(best, self.other.tilted(tilt), new)
        if new.value > best.value:
            self.other, self.is_closed = point, True
        elif new.slope * best.slope < 0:
            self.best, self.other, self.is_closed = point, self.best, True
        else:
            self.best = point
        return self._kept_inside(step)

    def _kept_inside(self, step: float) -> float:
        best = self.best.step
        if not self.is_closed:
            self.low, self.high = (step + x * (step - best) for x in (LEAST_GROWTH, MOST_GROWTH))
            return step
        self.low, self.high = sorted((best, self.other.step))
        if self.high - self.low >= SHRINKAGE * self.widths[0]:
            step = (self.low + self.high) / 2
        self.widths = (self.widths[1], self.high - self.low)
        return best if self.is_spent(step) else step

    def _interpolated(self, best: _Point, other: _Point, new: _Point) -> float:
        span, end = new.step - best.step, self.high if new.step > best.step else self.low
        if new.value > best.value:
            cubic, fall = _cubic(best, new), (best.value - new.value) / span
            square = best.step + best.slope / (fall + best.slope) / 2 * span
            is_nearer = abs(cubic - best.step) < abs(square - best.step)
            return cubic if is_nearer else (cubic + square) / 2
        if new.slope * best.slope >= 0 and abs(new.slope) >= abs(best.slope):
            return _cubic(new, other) if self.is_closed else end
        cubic, secant = _cubic(new, best), new.step - new.slope / (new.slope - best.slope) * span
        if new.slope * best.slope < 0:
            return max(secant, cubic, key=lambda step: abs(step - new.step))
        cubic = cubic if (cubic - new.step) * span > 0 else end
        nearer, further = sorted((secant, cubic), key=lambda step: abs(step - new.step))
        if not self.is_closed:
            return min(max(further, self.low), self.high)
        limit = new.step + SHRINKAGE * (other.step - new.step)
        return min(limit, nearer) if span > 0 else max(limit, nearer)


def _cubic(first: _Point, second: _Point) -> float:
    """The least point of the cubic through two points; NaN if it has none."""
    span = second.step - first.step
    bend = 3 * (first.value - second.value) / span + first.slope + second.slope
    root = np.sign(span) * np.sqrt(bend**2 - first.slope * second.slope)
    share = (root - first.slope + bend) / (2 * root - first.slope + second.slope)
    return float(first.step + share * span)

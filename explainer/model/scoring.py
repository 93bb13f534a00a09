"""What any model that is not one tree gives: chances or numbers, verdicts, and their causes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np

from explainer.model.schema import Floats

Method = Literal["shapley", "paths", "terms", "swaps"]
Scale = Literal["log_odds", "chance", "number", "score"]


class Pushes(NamedTuple):
    """A score for each of several classes; else one, for `classes[1]` or for the number."""

    baseline: Floats  # (scores,)
    by_column: Floats  # (scores, columns, rows): with the baseline, they add up to the score
    method: Method
    scale: Scale


class Scorer(Protocol):
    """It takes encoded rows, and knows columns and classes by their positions alone."""

    def outputs(self, values: Sequence[Floats]) -> Floats:
        """(rows, classes) chances, or (rows, 1) numbers; NaN where it has no answer."""

    def pushes(self, values: Sequence[Floats]) -> Pushes | None:
        """None where its score is not a sum."""


@dataclass(frozen=True)
class Decision:
    """The one place where chances become verdicts."""

    threshold: float | None = None  # the chance of `threshold_class` at which it is the verdict
    threshold_class: int = 1
    ties_go_last: bool = False

    def verdicts(self, chances: Floats) -> Floats:
        """The position of each row's class; NaN where its chances are."""
        if self.threshold is not None:
            reached = chances[:, self.threshold_class] >= self.threshold
            others = np.where(np.arange(chances.shape[1]) == self.threshold_class, -1.0, chances)
            positions = np.where(reached, self.threshold_class, others.argmax(axis=1))
        elif chances.shape[1] == 2:
            is_likelier = np.greater_equal if self.ties_go_last else np.greater
            positions = is_likelier(chances[:, 1], chances[:, 0])
        elif self.ties_go_last:
            positions = chances.shape[1] - 1 - chances[:, ::-1].argmax(axis=1)
        else:
            positions = chances.argmax(axis=1)
        return np.where(np.isnan(chances).any(axis=1), np.nan, positions)


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def logistic(scores: Floats) -> Floats:
    """Two chances from the log-odds of the second."""
    # Stored class by class, since numpy is slow to reduce along a short row.
    return softmax(np.vstack([np.zeros_like(scores.T), scores.T]).T)


def sigmoid(scores: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.exp(-np.logaddexp(0.0, -scores)))


def unchanged(scores: Floats) -> Floats:
    return scores

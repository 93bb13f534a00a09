"""A logistic or linear equation, in the user's own columns and units."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Literal

import numpy as np

from explainer.model.conditions import Condition
from explainer.model.schema import Floats, Kind, Schema
from explainer.model.scoring import Decision, logistic, softmax

SECONDS_PER_DAY = 86_400


@dataclass(frozen=True)
class Curve:
    """A step that does not fold into a per-unit coefficient, such as a logarithm."""

    formula: str  # mathematical notation around "{x}", such as "ln(1 + {x})"
    function: Callable[[Floats], Floats]
    spelled_out: bool = True  # False where the formula only names a lookup, such as "rank({x})"


@dataclass(frozen=True)
class Term:
    """A coefficient per score, times one of three things.

    With a `condition`: 1 where it passes and 0 elsewhere (a category, a bin, a blank).
    With a `curve`: the curve of the value. Otherwise the value itself, a date counting in days
    since 1970. A blank adds nothing to the last two; what it adds has a term of its own.
    """

    column: int
    coefficients: tuple[float, ...]
    condition: Condition | None = None
    curve: Curve | None = None

    def inputs(self, values: Floats, kind: Kind) -> Floats:
        if self.condition is not None:
            return self.condition.passes(values).astype(np.float64)
        numbers = values / SECONDS_PER_DAY if kind is Kind.DATE else values
        with np.errstate(all="ignore"):
            curved = numbers if self.curve is None else self.curve.function(numbers)
        blank, curved = np.isnan(values), np.asarray(curved, dtype=float)
        return np.where(blank, 0.0, curved) if blank.any() else curved


@dataclass(frozen=True)
class Equation:
    """`logistic` has one score, for `classes[1]`; `identity` has one; the others one per class."""

    schema: Schema  # its own: a model given for comparison may read other columns than the tree
    link: Literal["identity", "logistic", "softmax", "one_vs_rest"]
    intercepts: tuple[float, ...]
    terms: tuple[Term, ...]
    fitted_here: bool = False
    weighted: bool = False  # by class or by resampling, so its chances are not real rates
    threshold: float | None = None  # the chance of `threshold_class` at which it is the verdict
    threshold_class: int = 1
    output: Curve | None = None  # undoes a transformed target
    # The lowest and highest plausible value of each number column, where the model's own
    # preprocessing tells: with no rows, these decide how many digits to print.
    extents: tuple[tuple[float, float] | None, ...] = ()

    def scores(self, values: Sequence[Floats]) -> Floats:
        """(rows, scores); NaN in a row for which the model has no answer."""
        scores = np.tile(np.array(self.intercepts)[:, None], len(values[0]))
        for term in self.terms:
            inputs = term.inputs(values[term.column], self.schema.columns[term.column].kind)
            for score, coefficient in zip(scores, term.coefficients, strict=True):
                score += coefficient * inputs
        for index in {term.column for term in self.terms}:
            column = self.schema.columns[index]
            allowed = Condition.anything(index, column) - Condition.out_of_domain(index, column)
            if allowed != (index, (-inf, inf), True):
                scores[:, ~allowed.passes(values[index])] = np.nan
        return np.where(np.isfinite(scores), scores, np.nan).T

    def chances(self, scores: Floats) -> Floats:
        """(rows, classes), for any link but `identity`."""
        if self.link == "one_vs_rest":
            with np.errstate(invalid="ignore"):
                scores = -np.logaddexp(0.0, -scores)
        return logistic(scores) if self.link == "logistic" else softmax(scores)

    def predict(self, values: Sequence[Floats]) -> Floats:
        """The verdict's position in `classes`, or the number; NaN where there is no answer."""
        scores = self.scores(values)
        if self.link == "identity":
            return scores[:, 0] if self.output is None else self.output.function(scores[:, 0])
        return Decision(self.threshold, self.threshold_class).verdicts(self.chances(scores))

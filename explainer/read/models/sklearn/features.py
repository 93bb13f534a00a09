"""A feature is what an estimator sees: one original column after a chain of steps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explainer.model.schema import Bools, Floats, Label

Values = NDArray[Any]  # numbers, or the labels of a category column; a blank is NaN in both
UNSEEN = object()  # stands for every label that no step knows


class Moments(NamedTuple):
    rows: int
    mean: float
    variance: float


@dataclass(frozen=True, eq=False)
class Step:
    """What one transformer does to one column, in the transformer's own arithmetic."""

    apply: Callable[[Values], Values]
    refuses: Callable[[Values], Bools] | None = None  # inputs on which it raises an error
    # `apply` never both rises and falls on a stretch (cuts[i], cuts[i + 1]] of its input.
    cuts: tuple[float, ...] = ()
    discrete: bool = False  # it is constant on each of those stretches
    line: tuple[float, float] | None = None  # its slope and offset, if it is straight but at cuts
    formula: str | None = None  # around "{x}", where it is curved
    spelled_out: bool = True
    labels: tuple[Label | None, ...] | None = None  # those it knows, if it can take labels
    encodes: bool = False  # it turns labels into numbers
    expects_blanks: bool = False
    fill: float | None = None  # the number that it puts in place of a blank
    extent: tuple[float, float] | None = None  # the plausible inputs
    undefined_to: float | None = None  # it has no value for inputs up to this one
    moments: Moments | None = None  # of the inputs that it was fitted on


@dataclass(frozen=True, eq=False)
class Feature:
    column: int
    steps: tuple[Step, ...] = ()
    sparse: bool = False  # it is held in a sparse matrix

    def then(self, *steps: Step) -> "Feature":
        return Feature(self.column, (*self.steps, *steps), self.sparse)

    def before(self, position: int) -> "Feature":
        return replace(self, steps=self.steps[:position])

    @property
    def is_discrete(self) -> bool:
        return any(step.discrete for step in self.steps)

    @property
    def label_steps(self) -> tuple[Step, ...]:
        """The steps that see the column's own values, and would take them as labels."""
        for position, step in enumerate(self.steps):
            if step.labels is None or step.discrete:
                return self.steps[: position + (step.labels is not None)]
        return self.steps

    @property
    def extent(self) -> tuple[float, float] | None:
        """The plausible values of the original column, where a scaler saw them unchanged."""
        changing = (step for step in self.steps if step.extent or step.line != (1.0, 0.0))
        return next((step.extent for step in changing), None)

    @property
    def fill(self) -> float | None:
        """What a blank becomes, in the column's own units, where an imputer saw those."""
        changing = (step for step in self.steps if step.fill is not None or step.line != (1.0, 0.0))
        return next((step.fill for step in changing), None)

    def numbers(self, values: Floats) -> Floats:
        for step in self.steps:
            values = step.apply(values if step.labels is not None else _as_numbers(values))
        return _as_numbers(values)

    def forward(
        self, values: Values, shared: dict[Step, Any] | None = None
    ) -> tuple[Floats, Bools]:
        """Its values, and which of them a step refuses.

        `shared` keeps each encoder's work on these same values, for the encoder's other features.
        """
        shared = {} if shared is None else shared
        refused = np.zeros(len(values), dtype=bool)
        start = max((i + 1 for i, step in enumerate(self.steps) if step in shared), default=0)
        if start:
            values, refused = shared[self.steps[start - 1]]
        for step in self.steps[start:]:
            values = values if step.labels is not None else _as_numbers(values)
            refused = refused if step.refuses is None else refused | step.refuses(values)
            values = step.apply(values)
            if step.encodes:
                shared[step] = values, refused
        values = _as_numbers(values)
        return values, refused | np.isinf(values)


def _as_numbers(values: Values) -> Floats:
    """A label that is no number becomes infinity, which every estimator refuses."""
    if values.dtype != object:
        return values
    return np.array([v if isinstance(v, int | float) else np.inf for v in values], dtype=float)


def is_blank(values: Values) -> Bools:
    return np.asarray(values != values, dtype=bool)


def around(*points: float) -> tuple[float, ...]:
    """The cuts that give each point a stretch of its own."""
    return tuple(cut for point in points for cut in (just_under(point), point))


def just_under(number: float) -> float:
    return float(np.nextafter(number, -np.inf))


def straight(slope: float, offset: float, **facts: Any) -> Step:
    return Step(lambda x: x * slope + offset, line=(slope, offset), **facts)


def plain(number: float) -> str:
    """For a formula: seven significant digits, no exponent, and a true minus sign."""
    text = np.format_float_positional(number, precision=7, fractional=False, trim="-")
    return text.replace("-", "−")


ANY_NUMBER = Step(lambda x: x, line=(1.0, 0.0))
PERCENTAGES = Step(lambda x: x, line=(1.0, 0.0))  # marks a column whose "12%" is known to be 12
TO_FLOAT32 = Step(lambda x: x.astype(np.float32).astype(float))
NO_BLANK = Step(lambda x: x, refuses=is_blank, line=(1.0, 0.0))


def line_of(steps: Sequence[Step]) -> tuple[float, float] | None:
    """The slope and offset of steps that are all straight."""
    slope, offset = 1.0, 0.0
    for step in steps:
        if step.line is None:
            return None
        slope, offset = slope * step.line[0], offset * step.line[0] + step.line[1]
    return slope, offset

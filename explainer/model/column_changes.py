"""What has happened to a column between two periods."""

from typing import Literal, NamedTuple

from explainer.model.conditions import Condition

FaultKind = Literal["missing", "emptied", "stuck", "unit", "too_large", "too_small", "renamed"]


class FeedFault(NamedTuple):
    """A change that cases do not make by themselves."""

    column: int
    kind: FaultKind
    before: float | None = None  # the share that was blank, had the one value, or had the old name
    after: float = 0.0  # the same share now; for a unit, how many times as large the values are
    value: float = 0.0  # the one value, or the code of the old name
    new_name: str = ""


class Influence(NamedTuple):
    """What would be different now, had one column been spread as it used to be."""

    verdicts: float  # the share of them that would differ
    scores: float  # the mean move of the chance or number, in standard deviations
    amount: float  # the mean move of the number, in its own units


class ColumnMove(NamedTuple):
    """The values of a column whose share changed most."""

    values: Condition
    before: float
    after: float
    among: tuple[Condition, ...] = ()  # the cases that the shares are of, if not all
    weight: float = 0.0  # with only stored counts: roughly how far it moves the scores

"""Aggregates for deciding with a model: how it treats each group, and how its challengers do."""

from dataclasses import dataclass
from typing import NamedTuple

from explainer.model.conditions import Condition
from explainer.model.schema import Column, Ints

# The lines whose cost is worked out: every whole percent, and tenths of one towards either end.
LINES = tuple(n / 1000 for n in (*range(1, 10), *range(10, 991, 10), *range(991, 1000)))


@dataclass(frozen=True, eq=False)
class Breakdown:
    """The flags and the outcomes in each value or band of one column."""

    column: Column  # the table's: it need not be an input of the model
    bands: tuple[Condition, ...]  # on column 0
    counts: Ints  # (bands, 4): caught, missed, false alarms, cleared
    is_test: bool


@dataclass(frozen=True)
class Validation:
    """How well chances of the focus outcome rank cases, and how near they are to real rates."""

    auc: float
    brier: float
    mean_chance: float
    calibration_error: float


class Contender(NamedTuple):
    name: str
    # Outcomes caught; with no focus the share of right verdicts, or the mean absolute error.
    score: float
    standard_error: float  # of the difference between its score and the first contender's
    saw_rows: bool = False  # it learned from some of the rows that it is judged on
    validation: Validation | None = None


class Comparison(NamedTuple):
    """The model, which comes first, and its challengers, on the rows that all of them answer."""

    contenders: tuple[Contender, ...]
    cases: int
    is_test: bool
    flagged: int = 0  # by each of them
    actual: int = 0  # cases with the focus outcome
    is_own_count: bool = True  # `flagged` is as many as the model flags by itself

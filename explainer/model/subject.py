"""What is known of a model that is not one tree. The tree in its report is only a stand-in."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from explainer.model.conditions import Condition
from explainer.model.schema import Floats

Trend = Literal["higher", "lower", "mostly_higher", "mostly_lower", "both", "answer"]


class Pull(NamedTuple):
    """Which values of a column push the model towards one class, or towards a higher number."""

    trend: Trend  # "both" where it rises and falls; "answer" for categories and blanks
    answer: Condition  # the values that push that way most
    ranked: tuple[int, ...] = ()  # a category's codes, from the least push that way


@dataclass(frozen=True, eq=False)
class Subject:
    """Columns are those of the stand-in's schema, which has every column that the model reads."""

    name: str  # of its class
    kind: Literal["forest", "boosting", "linear", "other"]
    library: str  # with its version where known
    trees: int  # 0 where it has none
    importance: Floats  # each column's share; all 0 where nothing tells
    # The mean size of its pushes on the rows; with no rows, the gain that the trees store, or the
    # terms over a scaler's spread; for a model that can only be asked, shuffling.
    importance_is: Literal["contributions", "gain", "terms", "shuffling", "unknown"]
    never_used: tuple[int, ...] = ()  # only where the model's own structure shows it
    # By column, then by class; a number has one. Absent where the direction is not known.
    pulls: dict[int, tuple[Pull, ...]] = field(default_factory=dict)
    shuffled: dict[int, float] = field(default_factory=dict)  # the rise in its own test error
    weighted: bool = False  # by class, by row or by resampling, so its chances are not real rates
    threshold: float | None = None  # the chance of `threshold_class` at which it is the verdict
    threshold_class: int = 1
    has_own_equation: bool = False  # the report's equation is this very model

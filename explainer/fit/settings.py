"""How a tree is to be grown."""

from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from explainer.errors import UsageError
from explainer.model.schema import Schema

CLASSIFICATION_CRITERIA = ("gini", "entropy")
REGRESSION_CRITERIA = ("squared_error",)


@dataclass(frozen=True)
class Settings:
    criterion: str | None = None  # by default Gini, or squared error for a number
    max_depth: int | None = None
    max_leaves: int | None = None  # the most useful questions are asked first
    min_leaf: int = 1  # in rows, whatever they weigh
    min_leaf_is_given: bool = False
    multiway: bool = False  # one branch per category, where the limits leave room for that
    ccp_alpha: float = 0.0  # the impurity that each further leaf must remove to be kept
    columns: tuple[int, ...] | None = None  # the only ones to ask about, in rising order

    def __post_init__(self) -> None:
        for name in ("max_depth", "max_leaves"):
            if getattr(self, name) is not None:
                _check_count(name, getattr(self, name))
        _check_count("min_leaf", self.min_leaf)
        if not (isinstance(self.ccp_alpha, Real) and self.ccp_alpha >= 0):
            raise UsageError(f"ccp_alpha must be a number, 0 or more, not {self.ccp_alpha!r}.")
        if not isinstance(self.multiway, bool | np.bool_):
            raise UsageError(f"multiway must be True or False, not {self.multiway!r}.")

    @property
    def fixes_min_leaf(self) -> bool:
        """Otherwise a tree grown from a table picks its own."""
        return self.min_leaf > 1 or self.min_leaf_is_given

    def criterion_for(self, schema: Schema) -> str:
        allowed = REGRESSION_CRITERIA if schema.is_regression else CLASSIFICATION_CRITERIA
        if self.criterion is None:
            return allowed[0]
        if self.criterion not in allowed:
            outcome = "a number" if schema.is_regression else "a class"
            raise UsageError(
                f'The criterion "{self.criterion}" does not suit a tree that predicts {outcome}. '
                f"Use {' or '.join(allowed)}."
            )
        return self.criterion


def _check_count(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise UsageError(f"{name} must be a whole number, 1 or more, not {value!r}.")

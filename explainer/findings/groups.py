"""A group: the cases that give the same answers, and what happened to them."""

from dataclasses import dataclass

from explainer.model.conditions import Condition
from explainer.model.tallies import FEWEST_TO_AVERAGE, Outcomes

SMALL_GROUP = 20
FEWEST_TO_RULE_OUT = 10
RAISED = 1.2  # times the overall rate
NEXT_TO_NONE = 0.2  # of a lead over all cases


@dataclass(frozen=True)
class Group:
    first: int  # its number; for a folded branch, the lowest and highest of those it holds
    last: int
    holds: int
    conditions: tuple[Condition, ...]
    prediction: float
    subject: int | None  # the class whose rate is quoted; None for regression
    cases: int | None  # None where no real count is known
    past: Outcomes | None
    new: Outcomes | None
    quartiles: tuple[float, float] | None = None

    @property
    def is_small(self) -> bool:
        return self.cases is not None and self.cases < SMALL_GROUP

    @property
    def can_be_averaged(self) -> bool:
        return self.cases is None or self.cases >= FEWEST_TO_AVERAGE

    @property
    def is_possible(self) -> bool:
        return not any(condition.is_empty for condition in self.conditions)

    @property
    def level(self) -> float | None:
        """Its real rate or average."""
        if self.past is None or (self.subject is None and not self.can_be_averaged):
            return None
        return self.past.level(self.subject)

    @property
    def new_level(self) -> float | None:
        new = self.new
        return new.level(self.subject) if new and new.interval(self.subject) else None


def fell_back(group: Group, everyone: Group, focus: int) -> bool:
    """In the test, it kept next to none of its lead over all cases."""
    past, new = group.past, group.new
    if new is None or everyone.new is None or new.cases < FEWEST_TO_RULE_OUT:
        return False
    lead = past.level(focus) - everyone.past.level(focus) if past and everyone.past else 0.0
    rate, usual = new.level(focus), everyone.new.level(focus)
    return rate - usual <= NEXT_TO_NONE * max(lead, 0.0) and rate < RAISED * usual

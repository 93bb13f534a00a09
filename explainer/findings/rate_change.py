"""Why an overall rate or average moved: another mix of cases, or like cases behaving otherwise."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan, nan, sqrt

import numpy as np

from explainer.model.schema import Floats
from explainer.model.tallies import Outcomes


@dataclass(frozen=True)
class ThenAndNow:
    before: float
    after: float
    error: float  # the standard error of the gap
    error_before: float = 0.0

    @property
    def gap(self) -> float:
        return self.after - self.before


def step_between(
    then: Outcomes | None, now: Outcomes | None, subject: int | None
) -> ThenAndNow | None:
    if then is None or now is None or isnan(then.level(subject) + now.level(subject)):
        return None
    spread = _spread(then, now, subject)
    error = spread * sqrt(1 / then.cases + 1 / now.cases)
    return ThenAndNow(then.level(subject), now.level(subject), error, spread / sqrt(then.cases))


def _spread(then: Outcomes, now: Outcomes, subject: int | None) -> float:
    if subject is None:  # a few rows of a skewed outcome understate it
        return float(np.nan_to_num([then.deviation, now.deviation]).max())
    rate = (then.counts[subject] + now.counts[subject]) / (then.cases + now.cases)
    return sqrt(rate * (1 - rate))


@dataclass(frozen=True)
class RateChange:
    """`mix` and `behaviour` add up to `after - before`."""

    before: float
    after: float
    cases: int  # now, with outcomes
    mix: float
    behaviour: float
    mix_error: float
    behaviour_error: float


def rate_change(
    then: Sequence[Outcomes | None], now: Sequence[Outcomes | None], subject: int | None
) -> RateChange | None:
    """Kitagawa's decomposition, which weighs each part by the average of the two periods."""
    (sizes, old), (counts, new) = _columns(then, subject), _columns(now, subject)
    if not sizes.sum() or not counts.sum():
        return None
    # A group that one period lacks cannot have changed its ways, so it all counts as mix.
    old, new = np.nan_to_num([np.where(sizes, old, new), np.where(counts, new, old)])
    first, second = sizes / sizes.sum(), counts / counts.sum()
    shares, levels = (first + second) / 2, (old + new) / 2
    steps = (step_between(*pair, subject) for pair in zip(then, now, strict=True))
    errors = np.array([step.error if step else 0.0 for step in steps])
    between = shares @ (levels - shares @ levels) ** 2
    return RateChange(
        before=float(sizes @ old / sizes.sum()),  # by counts, so that 100% is exactly 1
        after=float(counts @ new / counts.sum()),
        cases=int(counts.sum()),
        mix=float((second - first) @ levels),
        behaviour=float(shares @ (new - old)),
        mix_error=sqrt(between * (1 / sizes.sum() + 1 / counts.sum())),
        behaviour_error=sqrt(shares**2 @ errors**2),
    )


def _columns(cells: Sequence[Outcomes | None], subject: int | None) -> tuple[Floats, Floats]:
    levels = np.array([cell.level(subject) if cell else nan for cell in cells])
    return np.where(np.isnan(levels), 0.0, [cell.cases if cell else 0 for cell in cells]), levels

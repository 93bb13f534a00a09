"""Where values fall on a bar chart. Every scale includes zero, so lengths can be compared."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    @classmethod
    def of(cls, values: Iterable[float | None]) -> "Scale":
        known = [0.0, *(value for value in values if value is not None)]
        return cls(min(known), max(known))

    def place(self, value: float) -> float:
        """From 0 at the low end to 1 at the high end."""
        return (value - self.low) / ((self.high - self.low) or 1.0)

    def span(self, value: float) -> tuple[float, float]:
        """Where a bar from zero starts, and its length."""
        zero, end = self.place(0.0), self.place(value)
        return min(zero, end), abs(end - zero)

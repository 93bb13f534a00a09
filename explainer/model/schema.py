"""The columns that a model reads, the outcome it predicts, and rows encoded to match."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from explainer.threads import mapped

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Label = str | int | float | bool
Zone = str | int  # a time zone's name, or its minutes ahead of UTC


class Kind(StrEnum):
    """How a column's values are encoded as float64. A blank is NaN in every kind."""

    NUMBER = "number"
    CATEGORY = "category"  # the position in `Column.categories`; one past the end if unseen
    DATE = "date"  # seconds since 1970 on the wall clock


class Grain(StrEnum):
    """What the rows have shown a number column to hold."""

    ANY = "any"
    WHOLE = "whole"
    COUNT = "count"  # whole and never negative
    FLAG = "flag"  # only 0 and 1


@dataclass(frozen=True)
class Column:
    """One original input column. A boolean column is the categories (False, True)."""

    name: str
    kind: Kind = Kind.NUMBER
    # None is a category only where an encoder learned to tell it from a blank.
    categories: tuple[Label | None, ...] = ()
    takes_blank: bool = True  # False where the model gives no answer for a blank
    takes_unseen: bool = True  # likewise for a category that it never saw
    has_blanks: bool = False  # blanks are known to occur, so conditions mention them
    grain: Grain = Grain.ANY
    # A step such as a logarithm is undefined up to this number. The model then refuses the row
    # or takes the number for a blank, and in the second case the conditions say so exactly.
    floor: float | None = None
    refused: tuple[float, ...] = ()  # in the first case: the edges of the numbers that it refuses
    # Roughly how large the numbers that the model learned were: it tells if "12%" is 12 or 0.12.
    magnitude: float | None = field(default=None, compare=False)
    has_unseen: bool = False  # likewise known to occur: categories that are not listed
    fill: float | None = field(default=None, compare=False)  # what an imputer makes of a blank
    zone: Zone | None = field(default=None, compare=False)  # of the dates that the model learned

    @property
    def unseen_code(self) -> int:
        return len(self.categories)

    @property
    def blank_code(self) -> int:
        return len(self.categories) + 1

    def codes(self, values: Floats) -> Ints:
        """Encoded categories as integers, with `blank_code` for a blank."""
        return np.fmin(values, self.blank_code).astype(np.intp)

    def counts(self, values: Floats) -> Ints:
        """The rows of each category, then those of unseen ones, then the blanks."""
        return np.bincount(self.codes(values), minlength=self.blank_code + 1)

    def decoded(self, value: float) -> Label | datetime | None:
        """An encoded value, other than an unseen category, as the user would give it."""
        if value != value:
            return None
        if self.kind is Kind.CATEGORY:
            return self.categories[int(value)]
        return datetime(1970, 1, 1) + timedelta(seconds=value) if self.kind is Kind.DATE else value

    @property
    def is_boolean(self) -> bool:
        return [type(label) for label in self.categories] == [bool, bool]

    @property
    def is_discarded(self) -> bool:
        """The model was fitted with this column present, but throws it away unread."""
        return self.kind is Kind.CATEGORY and not self.categories and not self.has_blanks


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]
    classes: tuple[Label, ...] = ()  # empty for regression
    target: str | None = None
    named: bool = True  # False for a model fitted on arrays, whose names are placeholders

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def is_regression(self) -> bool:
        return not self.classes

    def decoded_outcome(self, prediction: float) -> Label:
        return self.classes[int(prediction)] if self.classes else float(prediction)

    def marking(self, indices: Collection[int], **facts: Any) -> Self:
        """With some fields of some columns changed."""
        columns = enumerate(self.columns)
        return replace(
            self, columns=tuple(replace(c, **facts) if i in indices else c for i, c in columns)
        )

    def renamed(self, names: tuple[str, ...]) -> Self:
        pairs = zip(self.columns, names, strict=True)
        return replace(self, columns=tuple(replace(c, name=n) for c, n in pairs), named=True)


def in_label_order(labels: Iterable[Label]) -> list[Label]:
    """Numbers come before text, which Python would refuse to compare with them."""
    return sorted(labels, key=lambda label: (isinstance(label, str), label))


def placeholder_names(count: int) -> tuple[str, ...]:
    return tuple(f"column {number}" for number in range(1, count + 1))


@dataclass(frozen=True, eq=False)
class Rows:
    """A table encoded for one schema: one array per column, in the schema's order."""

    schema: Schema
    values: tuple[Floats, ...]
    # The number itself, or the position in `classes` (one past the end for a label that the
    # model never saw). NaN where the outcome is blank; None where the table has no outcomes.
    outcome: Floats | None = None

    def __len__(self) -> int:
        return len(self.values[0])

    def take(self, which: Ints | Bools) -> "Rows":
        if np.asarray(which).dtype == np.bool_:  # a mask would be searched again for each column
            which = np.flatnonzero(which)
        outcome = None if self.outcome is None else self.outcome[which]
        values = mapped(lambda column: column[which], self.values, len(which))
        return Rows(self.schema, tuple(values), outcome)

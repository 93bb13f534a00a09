"""What was done to a table's columns before a model saw them."""

from dataclasses import dataclass, field, replace
from math import isnan, nan
from typing import Literal

import numpy as np

from explainer.model.schema import Label
from explainer.read.models.files.records import Name
from explainer.read.models.sklearn.encoders import positions
from explainer.read.models.sklearn.features import (
    NO_BLANK,
    PERCENTAGES,
    Feature,
    Step,
    Values,
    around,
    straight,
)
from explainer.read.models.sklearn.inputs import Source
from explainer.read.models.sklearn.scalers import capped, known_function

Form = Literal[
    "number",
    "nonzero",
    "log",
    "log1p",
    "truncated",
    "capped",
    "age",
    "ranks",
    "bands",
    "codes",
    "dummy",
    "label",  # left to the model's own encoder, once all of `labels` have become the first
]


@dataclass(frozen=True)
class Recoding:
    """How one input of the model was made from one column of the table."""

    column: str
    form: Form = "number"  # which is also the column as it stands, whatever it holds
    labels: tuple[Label, ...] = ()  # the column's categories; for ranks, its rising values
    codes: tuple[float, ...] = ()  # one for each label, or for each band
    equals: int | None = None  # the label that a dummy marks; one past the end for a blank
    blank: float = nan  # what a blank became, before any scaling
    centre: float = 0.0
    spread: float = 1.0
    scaler: str = field(default="", compare=False)  # what gave those two, where that is known
    is_percentage: bool = False  # the column's "12%" is 12 before all this
    limits: tuple[float, ...] = ()  # its two caps, the year of an age, or the tops of its bands
    refuses_blank: bool = False  # it is not known what a blank became

    @property
    def is_scaled(self) -> bool:
        return (self.centre, self.spread) != (0.0, 1.0)

    @property
    def changes_nothing(self) -> bool:
        is_plain = self.form == "number" and not self.is_percentage and not self.refuses_blank
        return is_plain and isnan(self.blank) and not self.is_scaled


@dataclass(frozen=True)
class Preparation:
    inputs: tuple[Recoding | None, ...]  # None where the model ignores one that is not known
    columns: tuple[str, ...]  # those of the table that are used, in its order

    def source(self) -> Source:
        """The table's columns, and the steps by which they become the model's inputs."""
        places = {name: place for place, name in enumerate(self.columns)}
        shared: dict[str, Step] = {}
        features = [
            None if each is None else Feature(places[each.column], _steps(each, shared))
            for each in self.inputs
        ]
        spare = next(filter(None, features))
        return Source(len(self.columns), self.columns, [each or spare for each in features])


def _steps(recoding: Recoding, shared: dict[str, Step]) -> tuple[Step, ...]:
    if recoding.form == "label":
        return (_label_step(recoding.labels),)
    if recoding.form == "dummy":
        steps = _dummy_steps(recoding, shared)
    elif recoding.form == "codes":
        steps = _code_steps(recoding)
    else:
        steps = _number_steps(recoding)
    if recoding.refuses_blank:
        steps.append(NO_BLANK)
    if recoding.is_scaled:
        centre, spread = recoding.centre, recoding.spread
        steps.append(Step(lambda x: (x - centre) / spread, line=(1 / spread, -centre / spread)))
    return tuple(steps)


def _label_step(labels: tuple[Label, ...]) -> Step:
    """Among the labels, "" stands for a blank. With none at all, a blank is refused."""
    if not labels:
        return replace(NO_BLANK, labels=())
    new, *old = labels

    def apply(values: Values) -> Values:
        is_old = [x in old or (x != x and "" in old) for x in values.tolist()]
        changed = values.astype(object if isinstance(new, str) else values.dtype)
        changed[np.array(is_old, dtype=bool)] = new
        return changed

    known = tuple(label for label in old if label != "")
    return Step(apply, line=(1.0, 0.0), labels=known, expects_blanks="" in old)


def _dummy_steps(recoding: Recoding, shared: dict[str, Step]) -> list[Step]:
    """A column's dummies share one look-up, so that thousands of them cost little."""
    if recoding.column not in shared:
        lookup = positions([*recoding.labels, nan], strict=False)
        shared[recoding.column] = replace(lookup, expects_blanks=False)
    marked = recoding.equals
    blank = len(recoding.labels) if recoding.blank == 1 else marked  # it was filled with this label
    unknown = len(recoding.labels) if recoding.refuses_blank else -1
    marks = Step(lambda x: np.where(x == unknown, nan, (x == marked) | (x == blank)), discrete=True)
    return [shared[recoding.column], marks]


def _code_steps(recoding: Recoding) -> list[Step]:
    """A label with no code is refused. A blank with none is left to the model."""
    lookup = replace(positions([*recoding.labels, nan], strict=True), expects_blanks=False)
    codes = np.array([*recoding.codes, recoding.blank, nan])
    return [lookup, Step(lambda x: codes[x.astype(np.intp)], discrete=True)]


def _zero_as(fill: float) -> Step:
    return Step(lambda x: np.where(x == 0, fill, x), cuts=around(0.0), line=(1.0, 0.0))


def _banded(tops: tuple[float, ...], codes: tuple[float, ...], blank: float) -> Step:
    lookup = np.array(codes)
    return Step(
        lambda x: np.where(np.isnan(x), blank, lookup[np.searchsorted(tops, x)]),
        cuts=tops,
        discrete=True,
    )


def _number_steps(recoding: Recoding) -> list[Step]:
    steps = [PERCENTAGES] if recoding.is_percentage else []
    if recoding.form == "bands":
        return [*steps, _banded(recoding.limits, recoding.codes, recoding.blank)]
    if recoding.form == "ranks":
        values, ranks = np.array(recoding.labels, dtype=float), np.array(recoding.codes)
        steps.append(
            Step(lambda x: np.interp(x, values, ranks), formula="rank({x})", spelled_out=False)
        )
    elif recoding.form == "nonzero":
        steps.append(_zero_as(recoding.blank))
    elif recoding.form == "truncated":
        steps.append(Step(np.trunc, formula="trunc({x})", spelled_out=False))
    elif recoding.form == "capped":
        steps.append(capped(*recoding.limits))
    elif recoding.form == "age":
        steps.append(straight(-1.0, *recoding.limits))
    elif recoding.form != "number":
        steps.append(known_function(Name(f"numpy.{recoding.form}"), None))
    if not isnan(fill := recoding.blank):
        steps.append(Step(lambda x: np.where(np.isnan(x), fill, x), line=(1.0, 0.0)))
    return steps

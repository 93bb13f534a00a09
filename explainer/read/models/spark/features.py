"""Follows columns through StringIndexer, OneHotEncoder and VectorAssembler to a tree's features."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import inf, isfinite, nan

import numpy as np

from explainer.limits import MAX_FEATURES
from explainer.model.schema import Floats, Label
from explainer.read.models.files.records import Refusal
from explainer.read.models.sklearn.nodes import check_limit
from explainer.read.models.spark.folders import SparkStage

REFUSED = inf  # in place of a code, where Spark raises an error or skips the row
_WHOLE = re.compile(r"0|-?[1-9]\d{0,18}")
_DOUBLE = re.compile(r"-?(0|[1-9]\d*)\.(0|\d*[1-9])(E-?\d+)?")


@dataclass(frozen=True, eq=False)
class Coding:
    """The number that each value of a column becomes. NaN is a null."""

    codes: dict[Label, float]
    unseen: float
    blank: float

    def of(self, labels: Sequence[Label | None]) -> Floats:
        """For each label, then an unseen one, then a blank."""
        known = [self.unseen if x is None else self.codes.get(x, self.unseen) for x in labels]
        return np.array([*known, self.unseen, self.blank], dtype=float)


@dataclass(frozen=True)
class SparkFeature:
    column: str
    coding: Coding | None = None  # None for the column's own number
    marks: int | None = None  # the code for which a one-hot feature is 1
    takes_blank: bool = True  # whether a null gets past the assembler


@dataclass
class Frame:
    """The columns that stages have added so far. Any other is the user's own."""

    made: dict[str, list[SparkFeature]] = field(default_factory=dict)

    def __getitem__(self, name: str) -> list[SparkFeature]:
        return self.made.get(name, [SparkFeature(name)])

    def add(self, stage: SparkStage) -> None:
        if stage.kind == "StringIndexerModel":
            self._index(stage)
        elif stage.kind == "OneHotEncoderModel":
            self._encode(stage)
        elif stage.kind == "VectorAssembler":
            self._assemble(stage)
        else:
            raise unsupported(stage)

    def _index(self, stage: SparkStage) -> None:
        [data] = stage.data()
        lists = data["labelsArray"] if "labelsArray" in data else [data["labels"]]
        for (source, name), texts in zip(stage.columns(), lists, strict=True):
            if source in self.made:
                raise Refusal(f'indexes "{source}", which another stage made. Index raw columns.')
            other = len(texts) if _keeps_invalid(stage) else REFUSED
            codes = {label: float(code) for code, label in enumerate(typed(texts))}
            has_numbers = any(isinstance(label, float) for label in codes)
            blank = codes.pop("NaN", other) if has_numbers else other
            if other not in (blank, REFUSED):  # a null and a NaN part ways, and a blank is either
                blank = REFUSED
            self.made[name] = [SparkFeature(source, Coding(codes, other, blank))]

    def _encode(self, stage: SparkStage) -> None:
        [data] = stage.data()
        for (source, name), size in zip(stage.columns(), data["categorySizes"], strict=True):
            check_limit(size, MAX_FEATURES, "columns")
            [feature] = self[source]
            coding = _within(feature.coding or own_codes(size), size, _keeps_invalid(stage))
            width = size + _keeps_invalid(stage) - bool(stage.get("dropLast"))
            self.made[name] = [SparkFeature(feature.column, coding, code) for code in range(width)]

    def _assemble(self, stage: SparkStage) -> None:
        parts = [self[name] for name in stage.get("inputCols")]
        check_limit(sum(map(len, parts)), MAX_FEATURES, "columns")
        features = [feature for part in parts for feature in part]
        if not _keeps_invalid(stage):
            features = [replace(feature, takes_blank=False) for feature in features]
        self.made[stage.get("outputCol")] = features


def unsupported(stage: SparkStage) -> Refusal:
    return Refusal(
        f"holds Spark's {stage.kind}, which Explainer does not read. It reads one fitted decision "
        "tree, alone or after StringIndexer, OneHotEncoder and VectorAssembler."
    )


def own_codes(count: int) -> Coding:
    """For a column that holds codes already. Any other number is past the last of them."""
    return Coding({code: float(code) for code in range(count)}, count, nan)


def typed(texts: Sequence[str]) -> list[Label]:
    """Spark indexes numbers as text, so the labels' form is all that shows their type."""
    if all(map(_WHOLE.fullmatch, texts)):
        return list(map(int, texts))
    numbers = [text for text in texts if text != "NaN"]
    if all(map(_DOUBLE.fullmatch, numbers)) and len(set(map(float, numbers))) == len(numbers):
        return [text if text == "NaN" else float(text) for text in texts]
    return list(texts)


def _keeps_invalid(stage: SparkStage) -> bool:
    return bool(stage.get("handleInvalid") == "keep")


def _within(coding: Coding, size: int, keeps_invalid: bool) -> Coding:
    def limited(code: float) -> float:
        if code < size or not isfinite(code):
            return code
        return size if keeps_invalid else REFUSED

    codes = {label: limited(code) for label, code in coding.codes.items()}
    return Coding(codes, limited(coding.unseen), limited(coding.blank))

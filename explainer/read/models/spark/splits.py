"""Spark's splits of features become conditions on the original columns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, isnan

import numpy as np

from explainer.limits import MAX_COLUMNS, MAX_FEATURES
from explainer.model.conditions import Condition
from explainer.model.schema import Bools, Column, Floats, Kind, in_label_order
from explainer.read.models.files.records import Refusal
from explainer.read.models.sklearn.nodes import check_limit
from explainer.read.models.spark.features import REFUSED, Coding, SparkFeature, own_codes


@dataclass(frozen=True)
class SparkSplit:
    feature: int
    values: tuple[float, ...]  # the threshold, or the codes that go left
    categories: int  # how many the feature has; -1 for a number

    def goes_left(self, values: Floats) -> Bools:
        if self.categories < 0:
            return values <= self.values[0]
        if len(self.values) <= self.categories // 2:
            return np.isin(values, self.values)
        # Spark looks in the smaller set, so a value that is in neither goes with the larger.
        return ~np.isin(values, np.setdiff1d(np.arange(self.categories), self.values))


class SparkInputs:
    """The original columns behind a tree's features."""

    def __init__(self, features: Sequence[SparkFeature], splits: Sequence[SparkSplit]) -> None:
        self.features = _with_own_codes(features, splits)
        by_column = defaultdict(list)
        for feature in self.features:
            by_column[feature.column].append(feature)
        check_limit(len(by_column), MAX_COLUMNS, "columns")
        self.places = {name: place for place, name in enumerate(by_column)}
        self.columns = tuple(_column(name, own) for name, own in by_column.items())

    def branches(self, split: SparkSplit) -> tuple[Condition, Condition]:
        feature = self.features[split.feature]
        place = self.places[feature.column]
        column = self.columns[place]
        if feature.coding is None:
            [threshold] = split.values
            if isnan(threshold):
                raise ValueError("not a threshold")
            left = Condition(place, (-inf, threshold) if threshold > -inf else (), False)
        else:
            values = feature.coding.of(column.categories)
            if feature.marks is not None:
                values = np.where(np.isnan(values), values, values == feature.marks)
            passes = split.goes_left(values)
            left = Condition.of_codes(place, np.flatnonzero(passes[:-1]).tolist(), bool(passes[-1]))
        anything = Condition.anything(place, column)
        return left & anything, anything - left


def _with_own_codes(
    features: Sequence[SparkFeature], splits: Sequence[SparkSplit]
) -> list[SparkFeature]:
    """A column that was indexed before the saved stages is known only by its codes."""
    found = list(features)
    for split in splits:
        check_limit(split.categories, MAX_FEATURES, "categories")
        if not 0 <= split.feature < len(found):
            raise ValueError("no such feature")
        if split.categories >= 0 and found[split.feature].coding is None:
            found[split.feature] = replace(found[split.feature], coding=own_codes(split.categories))
    return found


def _column(name: str, features: Sequence[SparkFeature]) -> Column:
    passes_nulls = all(feature.takes_blank for feature in features)
    codings: list[Coding] = list(dict.fromkeys(f.coding for f in features if f.coding))
    if not codings:
        return Column(name, takes_blank=passes_nulls)
    if not all(feature.coding for feature in features):
        raise Refusal(f'reads "{name}" both as a number and as categories. Fit it on one of them.')
    labels = in_label_order({label for each in codings for label in each.codes})
    codes = np.array([coding.of(labels) for coding in codings])
    *known, unseen, blank = ((codes != REFUSED) & (passes_nulls | ~np.isnan(codes))).all(axis=0)
    accepted = tuple(label for label, is_known in zip(labels, known, strict=True) if is_known)
    return Column(name, Kind.CATEGORY, accepted, bool(blank), bool(unseen))

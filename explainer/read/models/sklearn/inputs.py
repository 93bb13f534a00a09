"""What goes into an estimator: its features, and the original columns that they come from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from explainer.limits import MAX_COLUMNS, MAX_FEATURES
from explainer.model.conditions import Condition
from explainer.model.schema import Bools, Column, Floats, Kind, Label, Schema, placeholder_names
from explainer.read.magnitudes import AS_TYPED
from explainer.read.models.files.records import NeedsCode, Record, Refusal, record_of, unfitted
from explainer.read.models.sklearn.bisection import floor_of
from explainer.read.models.sklearn.encoders import ordinal
from explainer.read.models.sklearn.features import (
    NO_BLANK,
    PERCENTAGES,
    UNSEEN,
    Feature,
    Step,
    Values,
)
from explainer.read.models.sklearn.nodes import check_limit
from explainer.read.models.sklearn.recipes import Recipe
from explainer.read.models.sklearn.tracing import Tracer, check_width, inputs_of

if TYPE_CHECKING:
    from explainer.read.models.boosters.lightgbm_categories import CategoryLists


@dataclass(frozen=True, eq=False)
class Source:
    """Original columns, and the features that they have become so far."""

    width: int
    names: tuple[str, ...] | None
    features: list[Feature]
    tracer: Tracer = field(default_factory=Tracer)
    category_lists: "CategoryLists | None" = None  # a LightGBM model's, once they are settled

    @classmethod
    def before(cls, steps: Sequence[Any]) -> "Source":
        found = inputs_of(steps)
        if found is None:
            raise unfitted(record_of(steps[-1]).name)
        width, names = found
        check_limit(width, MAX_FEATURES, "columns")
        if width < 1 or (names and len(names) != width):
            raise ValueError("not a list of columns")
        return cls(width, names, [Feature(column) for column in range(width)])

    @classmethod
    def of(cls, recipe: Recipe) -> "Source":
        return cls.before([*recipe.steps, recipe.estimator])

    @property
    def in_place(self) -> bool:
        return [feature.column for feature in self.features] == list(range(self.width))

    def through(self, steps: Sequence[Any]) -> "Source":
        tracer = replace(self.tracer, dropped=list(self.tracer.dropped))
        return replace(self, features=tracer.through(steps, self.features), tracer=tracer)


@dataclass(frozen=True, eq=False)
class EstimatorInputs:
    schema: Schema
    features: list[Feature]
    tracer: Tracer
    _shared: dict[int, dict[Step, Any]]

    @classmethod
    def of(cls, recipe: Recipe, source: Source, takes_blanks: bool) -> "EstimatorInputs":
        check_limit(source.width, MAX_COLUMNS, "columns")
        source = source.through(recipe.steps)
        estimator = recipe.estimator
        check_width(estimator, Source.before([estimator]).width, len(source.features))
        features = [
            feature if takes_blanks and not feature.sparse else feature.then(NO_BLANK)
            for feature in _natively_encoded(estimator, source.features)
        ]
        by_column = defaultdict(list)
        for feature in (*features, *source.tracer.dropped):
            by_column[feature.column].append(feature)
        names = source.names or placeholder_names(source.width)
        if len(set(names)) != len(names):
            raise Refusal("has two columns with the same name. Rename one and fit it again.")
        columns = tuple(_column(name, by_column[index]) for index, name in enumerate(names))
        schema = Schema(columns, recipe.classes, named=source.names is not None)
        return cls(schema, features, source.tracer, defaultdict(dict))

    @cached_property
    def most_categories(self) -> int:
        return max(256, *(len(column.categories) for column in self.schema.columns))

    def on_categories(self, feature: Feature) -> Floats:
        """A category column's feature for each category, then an unseen one, then a blank."""
        labels = _every_label(self.schema.columns[feature.column].categories)
        return feature.forward(labels, self._shared[feature.column])[0]

    def on_rows(self, feature: Feature, values: Floats) -> tuple[Floats, Bools]:
        """The feature for a column of encoded rows, and which of those it refuses."""
        if self.schema.columns[feature.column].kind is not Kind.CATEGORY:
            return feature.forward(values)
        codes = np.nan_to_num(values, nan=-1).astype(np.intp)
        return self.on_categories(feature)[codes], np.zeros(len(values), dtype=bool)

    def matrix(self, kind: type, values: Sequence[Floats]) -> tuple[Values, Bools]:
        """The (features, rows) that the estimator sees, and the rows that it refuses."""
        features: Values = np.empty((len(self.features), len(values[0])), dtype=kind)
        refused = np.zeros(len(values[0]), dtype=bool)
        with np.errstate(all="ignore"):
            for row, feature in zip(features, self.features, strict=True):
                row[:], refuses = self.on_rows(feature, values[feature.column])
                refused |= refuses
        for index, column in enumerate(self.schema.columns):
            refused |= ~Condition.anything(index, column).passes(values[index])
        return features, refused


def _natively_encoded(estimator: Record, features: list[Feature]) -> list[Feature]:
    """Histogram boosting from 1.4, and trees from 1.10, encode category columns themselves."""
    if estimator.get("is_categorical_") is None:
        return features
    encoder = estimator.get("_categorical_encoder")
    if estimator.name.startswith("HistGradient"):
        if estimator.get("_preprocessor") is None:  # before 1.4 it was given codes
            return features
        encoder = record_of(estimator["_preprocessor"])["transformers_"][0][1]
    if encoder is None:
        raise NeedsCode("a tree taken from a forest, which alone knows its categories")
    encoder, features = record_of(encoder), list(features)
    for position, index in enumerate(np.flatnonzero(estimator["is_categorical_"])):
        [features[index]] = ordinal(encoder, position, features[index])
    return features


def _every_label(categories: Sequence[Label | None]) -> Values:
    return np.array([*categories, UNSEEN, np.nan], dtype=object)


def _column(name: str, features: list[Feature]) -> Column:
    if not features:  # the model throws it away unread, so any value at all will do
        return Column(name, Kind.CATEGORY)
    if all(step is NO_BLANK for feature in features for step in feature.steps):
        return Column(name, takes_blank=not any(feature.steps for feature in features))
    categories = _categories(features)
    probes = np.array([np.nan]) if categories is None else _every_label(categories)
    refused = _refused(features, probes)
    takes_blank = not refused[-1]
    has_blanks = takes_blank and any(map(_expects_blanks, features))
    if categories is None:
        floor = max((x for x in map(floor_of, features) if x is not None), default=None)
        fills = {feature.fill for feature in features}
        fill = fills.pop() if len(fills) == 1 else None
        made = Column(name, takes_blank=takes_blank, has_blanks=has_blanks, floor=floor, fill=fill)
        made = made if floor is None else replace(made, refused=_refused_edges(features, floor))
        is_percentage = any(PERCENTAGES in feature.steps for feature in features)
        return replace(made, magnitude=AS_TYPED) if is_percentage else made
    if not refused[-2]:
        return Column(name, Kind.CATEGORY, categories, takes_blank, True, has_blanks)
    accepted = tuple(label for label, no in zip(categories, refused, strict=False) if not no)
    return Column(name, Kind.CATEGORY, accepted, takes_blank, False, has_blanks)


def _refused_edges(features: list[Feature], floor: float) -> tuple[float, ...]:
    """The logarithm of 0 is always an error. That of less is a blank, which a model may take."""
    with np.errstate(all="ignore"):
        below, at = _refused(features, np.array([floor - abs(floor) - 1, floor]))
    under = float(np.nextafter(floor, -np.inf))
    if below:
        return (-np.inf, floor if at else under)
    return (under, floor) if at else ()


def _refused(features: list[Feature], probes: Values) -> Bools:
    shared: dict[Step, Any] = {}
    shared_by_last: dict[Step, Any] = {}
    refused = np.zeros(len(probes), dtype=bool)
    for feature in features:
        # An encoder's other features refuse the same known labels: only the last two can differ.
        if any(step in shared for step in feature.steps):
            refused[-2:] |= feature.forward(probes[-2:], shared_by_last)[1]
        else:
            refused |= feature.forward(probes, shared)[1]
    return refused


def _expects_blanks(feature: Feature) -> bool:
    return any(step.expects_blanks for step in feature.steps)


def _categories(features: list[Feature]) -> tuple[Label | None, ...] | None:
    """None for a number column, which may be encoded too if it is also used as a number."""
    steps = dict.fromkeys(step for feature in features for step in feature.label_steps)
    encoders = [step for step in steps if step.encodes]
    labels = tuple(dict.fromkeys(label for step in steps for label in step.labels or ()))
    as_number = any(not any(step.discrete for step in f.label_steps) for f in features)
    has_text = any(not isinstance(label, int | float) for label in labels)
    if encoders and (has_text or not as_number or any(step.refuses for step in encoders)):
        return labels
    return None

"""Sorts out what a file holds: one model, or a dict, list or tuple of a model and its helpers."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from types import FunctionType
from typing import Any

import numpy as np

from explainer.limits import MAX_COLUMNS, MAX_NESTING
from explainer.model.equation import Equation
from explainer.model.schema import Label
from explainer.model.tree import Tree
from explainer.read.models.files.arrays import listed
from explainer.read.models.files.containers import OUR_JSON
from explainer.read.models.files.records import Name, Record, Refusal, record_of
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.models.sklearn.encoders import labels_of, positions
from explainer.read.models.sklearn.equations import is_linear
from explainer.read.models.sklearn.inputs import Source
from explainer.read.models.sklearn.nodes import TREES
from explainer.read.models.sklearn.recipes import FIXED_THRESHOLD, Recipe, checked_classes
from explainer.read.models.sklearn.tracing import TRANSFORMERS

OUR_TREES = {
    OUR_JSON,
    "explainer.fit.estimators.TreeClassifier",
    "explainer.fit.estimators.TreeRegressor",
}
_LABEL_ENCODER = "sklearn.preprocessing._label.LabelEncoder"
_THRESHOLD_KEY = re.compile(
    r"((best|optimal|decision|tuned|chosen|final|prob|probability|classification)[ _]?)*"
    r"(threshold|thresh|cut[ _]?off)",
    re.IGNORECASE,
)
_MAPPINGS = ("sklearn.utils.Bunch", "sklearn.utils._bunch.Bunch", "collections.")
_DATA = ("pandas.", "polars.", "pyarrow.", "numpy.", "scipy.", "builtins.", "datetime.", "pathlib.")
_TRANSFORMING = (
    *("sklearn.preprocessing.", "sklearn.decomposition.", "sklearn.impute.", "sklearn.feature_"),
    *("sklearn.kernel_approximation.", "category_encoders.", "feature_engine."),
)
_TRANSFORMER_KEY = re.compile(
    r"scal|prep|transform|encod|imput|vectori|clean|normali|engineer", re.IGNORECASE
)
_MODEL_KEY = re.compile(r"model|clf|classifier|regressor|estimator", re.IGNORECASE)
_NAMES_KEY = re.compile(
    r"(feature|column|col|input|predictor|variable|name|model|selected|train|order|list|x|s|in"
    r"|item \d+|[ _])+",
    re.IGNORECASE,
)
_OUTCOME_ENCODER_KEY = re.compile(
    r"(label|target|class|outcome|output|encoder|enc|le|y|item \d+|[ _])+", re.IGNORECASE
)
_SURELY_OUTCOME_KEY = re.compile(
    r"(.*[ _])?(target|class|outcome|output|y)([ _].*)?", re.IGNORECASE
)


@dataclass
class Bundle:
    """Each part under the key that it had."""

    models: dict[str, Recipe] = field(default_factory=dict)
    transformers: dict[str, Record] = field(default_factory=dict)
    label_encoders: dict[str, Record] = field(default_factory=dict)
    name_lists: dict[str, tuple[str, ...]] = field(default_factory=dict)
    description: str = "nothing"
    threshold: float | None = None

    @classmethod
    def of(cls, held: Any) -> "Bundle":
        bundle = cls(description=f"a {record_of(held).name}")
        for key, value in _parts(held):
            bundle._add(key, value, alone=value is held)
        levels = [value for key, value in _members(held) if _is_threshold(key, value)]
        bundle.threshold = float(levels[0]) if len(levels) == 1 else None
        return bundle

    def _add(self, key: str, value: Any, alone: bool) -> None:
        items = (
            listed(value)
            if not isinstance(value, np.ndarray) or value.size <= MAX_COLUMNS
            else None
        )
        if items and all(isinstance(item, str) for item in items):
            self.name_lists[key] = tuple(map(str, items))
        if isinstance(value, Name | FunctionType | np.ufunc) and _TRANSFORMER_KEY.search(key):
            raise Refusal(
                f'holds the function "{key}" and does not show how it feeds the model. '
                "Save the two as one Pipeline."
            )
        if isinstance(value, Name | type) or (record := record_of(value)).path.startswith(_DATA):
            return
        if record.path == _LABEL_ENCODER:
            _put(self.label_encoders, key, record)
            return
        recipe = Recipe.of(record)
        if _transforms(recipe.estimator, key):
            _put(self.transformers, key, record)
        elif alone or _predicts(recipe.estimator, key):
            self._add_model(key, recipe)

    def _add_model(self, key: str, recipe: Recipe) -> None:
        """A search and its best estimator, or a pipeline and its last step, are one model."""
        for other_key, other in self.models.items():
            if _identity(other.estimator) == _identity(recipe.estimator):
                if _wrapping(recipe) > _wrapping(other):
                    self.models[other_key] = recipe
                return
        _put(self.models, key, recipe)

    def main_model(self) -> Recipe:
        """The tree; failing that the one model that is not linear; failing that the linear one."""
        models = self.models
        trees = {key: m for key, m in models.items() if m.estimator.path in TREES | OUR_TREES}
        others = {key: m for key, m in models.items() if not is_linear(m.estimator)}
        if not models and self.transformers:
            raise Refusal(
                f"holds a {next(iter(self.transformers.values())).name} but no model. "
                "Give the model's file, and this one as --preprocess."
            )
        if not models:
            raise Refusal(f"holds {self.description} with no model. Save the fitted model itself.")
        return self._with_threshold(_only(trees or others or models, "models"))

    def _with_threshold(self, recipe: Recipe) -> Recipe:
        """A threshold that was saved beside a model of two classes is for the second of them."""
        if self.threshold is None or recipe.decider or len(recipe.classes) != 2:
            return recipe
        state = {"threshold": self.threshold, "pos_label": None, "response_method": "auto"}
        return replace(recipe, decider=Record(FIXED_THRESHOLD, state=state))

    def linear_models(self) -> dict[str, Recipe]:
        return {key: model for key, model in self.models.items() if is_linear(model.estimator)}

    def linear_model(self) -> Recipe:
        if linear := self.linear_models():
            return _only(linear, "linear models")
        held = f"a {self.main_model().estimator.name}" if self.models else self.description
        raise Refusal(
            f"holds {held}, which has no equation to show. Compare with a LogisticRegression or "
            "a linear regression, or leave --compare out to have one fitted from --data."
        )

    def loose_transformers(self) -> tuple[Record, ...]:
        """Those that are not already steps of a model, in the order in which they were saved."""
        inside = {_identity(record_of(s)) for m in self.models.values() for s in m.steps}
        return tuple(t for t in self.transformers.values() if _identity(t) not in inside)

    def named(self, source: Source, classes: int) -> Source:
        """Takes the one list of names that can only be the columns'."""
        fitting = {
            names
            for key, names in self.name_lists.items()
            if len(set(names)) == len(names) == source.width
            and _NAMES_KEY.fullmatch(key)
            and not (key.startswith("item ") and len(names) == classes)
        }
        return replace(source, names=source.names or (fitting.pop() if len(fitting) == 1 else None))

    def encoded(self, source: Source) -> Source:
        """Puts each LabelEncoder that is keyed by a column's name in front of that column."""
        by_name = {_column_word(key): encoder for key, encoder in self.label_encoders.items()}
        steps = {
            index: positions(labels_of(encoder["classes_"]), strict=True)
            for index, name in enumerate(source.names or ())
            if (encoder := by_name.get(_column_word(name)))
        }
        features = [
            replace(f, steps=(steps[f.column], *f.steps))
            if f.column in steps and not any(step.encodes for step in f.label_steps)
            else f
            for f in source.features
        ]
        return replace(source, features=features)

    def decoded(self, model: Tree | Equation | NonTreeModel) -> tuple[Label, ...]:
        """The outcome's own labels, where one LabelEncoder can only have been the outcome's."""
        classes, columns = model.schema.classes, set(map(_column_word, model.schema.names))
        pattern = _OUTCOME_ENCODER_KEY
        if isinstance(model, Tree) and self.label_encoders and _asks_about_codes(model):
            pattern = _SURELY_OUTCOME_KEY
        found = [
            encoder["classes_"]
            for key, encoder in self.label_encoders.items()
            if pattern.fullmatch(key) and _column_word(key) not in columns
        ]
        fits = len(found) == 1 and classes == tuple(range(len(found[0])))
        return checked_classes(found[0]) if fits else classes


def _asks_about_codes(tree: Tree) -> bool:
    """Whether some column is only ever cut as one that holds as many codes as there are classes."""
    could_be_codes: dict[int, bool] = {}
    for column, edge in tree.slack:
        is_between = (
            0 < edge < len(tree.schema.classes) - 1 and abs(edge * 2 - round(edge * 2)) < 1e-4
        )
        could_be_codes[column] = could_be_codes.get(column, True) and is_between
    return any(could_be_codes.values())


def _is_threshold(key: str, value: Any) -> bool:
    is_chance = isinstance(value, float | np.floating) and 0 < value < 1
    return bool(is_chance and _THRESHOLD_KEY.fullmatch(key))


def _column_word(key: str) -> str:
    return re.sub(r"^(le|encoder|label_encoder)_|_(le|encoder|label_encoder)$", "", key.casefold())


def _parts(held: Any) -> Iterator[tuple[str, Any]]:
    pending, seen = [("", held, 0)], set()
    while pending:
        key, value, depth = pending.pop()
        if isinstance(value, str | int | float | None) or id(value) in seen:
            continue
        seen.add(id(value))
        yield key, value
        if depth < MAX_NESTING:
            pending += [(name, item, depth + 1) for name, item in _members(value)][::-1]


def _members(value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, Record) and value.path.startswith(_MAPPINGS):
        value = value.items
    if isinstance(value, Mapping):
        return [(str(key)[:60], item) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return [(f"item {number}", item) for number, item in enumerate(value, start=1)]
    return []


def _transforms(estimator: Record, key: str) -> bool:
    if estimator.path in TRANSFORMERS or estimator.path.startswith(_TRANSFORMING):
        return True
    if estimator.live is not None:
        return hasattr(estimator.live, "transform") and not hasattr(estimator.live, "predict")
    is_custom = not estimator.path.startswith(("sklearn.", "explainer."))
    return is_custom and bool(_TRANSFORMER_KEY.search(f"{key} {estimator.name}"))


def _predicts(estimator: Record, key: str) -> bool:
    if estimator.live is not None:
        return hasattr(estimator.live, "predict")
    if estimator.path in OUR_TREES:
        return True
    return estimator.is_fitted or bool(_MODEL_KEY.search(f"{key} {estimator.name}"))


def _identity(record: Record) -> int:
    return id(record if record.live is None else record.live)


def _wrapping(recipe: Recipe) -> int:
    return len(recipe.steps) + len(recipe.target_steps) + (recipe.decider is not None)


def _put(parts: dict[str, Any], key: str, part: Any) -> None:
    parts[f"{key} ({len(parts) + 1})" if key in parts else key] = part


def _keys(parts: Mapping[str, Any]) -> str:
    return ", ".join(f'"{key}"' for key in list(parts)[:5]) + (", ..." if len(parts) > 5 else "")


def _only(models: dict[str, Recipe], noun: str) -> Recipe:
    if len(models) > 1:
        raise Refusal(f"holds several {noun} ({_keys(models)}). Save the one to explain alone.")
    return next(iter(models.values()))

"""Any live model, explained through its own `predict`."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explainer.errors import ExplainerError
from explainer.model.schema import Column, Floats, Label, Schema, placeholder_names
from explainer.model.scoring import Decision
from explainer.read.models.boosters.wrappers import booster_of
from explainer.read.models.files.containers import first_line
from explainer.read.models.files.records import (
    LIGHTGBM,
    XGBOOST,
    NeedsCode,
    Record,
    Refusal,
    unfitted,
)
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.models.sklearn.nodes import check_one_output
from explainer.read.models.sklearn.recipes import Recipe, checked_classes
from explainer.read.models.sklearn.vocabulary import vocabulary_of

_NO_PREDICTORS = {"ClusterMixin", "OutlierMixin", "DensityMixin", "Booster"}


def ask_live(recipe: Recipe, transformer: Any, names: tuple[str, ...] | None) -> NonTreeModel:
    """`names` are the user's, for a model that does not say what it reads."""
    model, name = recipe.whole.live, recipe.estimator.name
    _check_predicts(recipe)
    first = model if transformer is None or _changes_some(transformer, model) else transformer
    guessed = _width_of(first) is None
    if guessed:  # a custom first step records nothing, so go by the next step that does
        first = next(filter(_width_of, [*recipe.steps, recipe.estimator.live]), None)
    width, known = (
        (len(names), names) if guessed and names else (_width_of(first), _names_of(first))
    )
    if first is None and hasattr(model, "get_params") and not recipe.estimator.is_fitted:
        raise unfitted(name)
    if width is None:
        raise Refusal(f"holds a {name} that does not say what it reads. Give --feature-names.")
    labels = getattr(model, "classes_", None)
    classes = () if labels is None else checked_classes(labels)
    schema = Schema(
        tuple(map(Column, known or placeholder_names(width))), classes, named=bool(known)
    )
    asker = _Asker(recipe, transformer, known, guessed, classes)
    has_chances = bool(classes) and hasattr(model, "predict_proba")
    is_booster = recipe.estimator.path.startswith(("xgboost.", "lightgbm."))
    positions = None if guessed else range(width)
    learned = vocabulary_of(model, positions if transformer is None else None)
    return NonTreeModel(
        name,
        schema,
        on_frame=asker.predict,
        columns_guessed=guessed and not names,
        library=_library(recipe.estimator),
        decision=_decision(recipe, labels, has_chances),
        weighted=_is_weighted(recipe),
        chances_on_frame=asker.chances if has_chances else None,
        takes_categoricals=is_booster and not recipe.steps and transformer is None,
        learned=learned | vocabulary_of(transformer, positions),
    )


def _library(estimator: Record) -> str:
    return estimator.library if estimator.path.startswith("sklearn.") else ""


def _decision(recipe: Recipe, labels: Any, has_chances: bool) -> Decision:
    """A threshold on anything but a chance is left to the wrapper's own `predict`."""
    if recipe.decider is None or recipe.decides_by_score or not has_chances:
        if recipe.decider is not None and recipe.decider.live is None:
            raise Refusal(
                f"holds a threshold, but its {recipe.estimator.name} gives no chances. "
                "Save the model without it."
            )
        return Decision()
    return replace(recipe, estimator=Record("", state={"classes_": labels})).decision()


def _is_weighted(recipe: Recipe) -> bool:
    is_resampled = any(hasattr(step, "fit_resample") for step in recipe.steps)
    return is_resampled or recipe.estimator.get("class_weight") is not None


def _check_predicts(recipe: Recipe) -> None:
    estimator = recipe.estimator
    if estimator.path in (XGBOOST, LIGHTGBM):
        try:
            booster_of(estimator)
        except NeedsCode as part:
            raise Refusal(
                f"holds {part}, which Explainer cannot read. Fit it through the library's "
                "scikit-learn classes, which can be asked instead."
            ) from None
    bases = {base.__name__ for base in type(estimator.live).__mro__}
    if not hasattr(recipe.whole.live, "predict") or bases & _NO_PREDICTORS:
        raise Refusal(
            f"holds a {estimator.name}, which is not a classifier or regressor with "
            "scikit-learn's interface. Give a fitted model that is."
        )
    if bases & {"_MultiOutputEstimator", "_BaseChain"}:
        check_one_output(estimator, len(estimator["estimators_"]))
    if bases & {"BaseDecisionTree", "BaseForest"}:
        check_one_output(estimator, estimator["n_outputs_"])


def _width_of(estimator: Any) -> int | None:
    return getattr(estimator, "n_features_in_", None)


def _names_of(estimator: Any) -> tuple[str, ...] | None:
    names = tuple(map(str, getattr(estimator, "feature_names_in_", ())))
    made_up = all(re.fullmatch(r"Column_\d+", name) for name in names)  # by LightGBM, for an array
    return None if made_up else names


def _changes_some(transformer: Any, model: Any) -> bool:
    """Whether the transformer was applied to some of the model's own columns, in place."""
    some = _names_of(transformer)
    return some is not None and set(some) < set(_names_of(model) or ())


@dataclass(frozen=True)
class _Asker:
    recipe: Recipe
    transformer: Any
    names: tuple[str, ...] | None
    guessed: bool
    classes: tuple[Label, ...]

    def predict(self, frame: Any, table_name: str) -> Floats:
        return self._answers(self._verdicts, frame, table_name)

    def chances(self, frame: Any, table_name: str) -> Floats:
        return self._answers(self._chances, frame, table_name)

    def _answers(self, ask: Callable[[Any], Floats], frame: Any, table_name: str) -> Floats:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # it is asked many times, also about made-up rows
                return self._leniently(ask, frame)
        except Exception as error:  # the model's own code can raise anything
            raise ExplainerError(
                f"The {self.recipe.estimator.name} could not predict from {table_name} "
                f"({first_line(error)}). Give rows with the columns and types that it learned from."
            ) from error

    def _leniently(self, ask: Callable[[Any], Floats], frame: Any) -> Floats:
        """A model that refuses blanks still answers for the complete rows."""
        try:
            return ask(frame)
        except ValueError:
            complete = frame.notna().all(axis=1).to_numpy()
            if complete.all() or not complete.any():
                raise
        some = ask(frame[complete])
        answers = np.full((len(frame), *some.shape[1:]), np.nan)
        answers[complete] = some
        return answers

    def _verdicts(self, frame: Any) -> Floats:
        answers = np.asarray(self.recipe.whole.live.predict(self._prepared(frame)))
        if answers.size != len(frame):
            raise ValueError("it is multi-output: it gives several answers for each row")
        if not self.classes:
            return np.asarray(answers, dtype=float).ravel()
        position = {label: float(index) for index, label in enumerate(self.classes)}
        return np.array([position[label] for label in answers.ravel().tolist()])

    def _chances(self, frame: Any) -> Floats:
        chances = self.recipe.whole.live.predict_proba(self._prepared(frame))
        return np.asarray(chances, dtype=float).reshape(len(frame), len(self.classes))

    def _prepared(self, frame: Any) -> Any:
        """A copy, named as in training: custom steps often write to what they are given."""
        import pandas as pd

        model, rows = self.recipe.whole.live, frame.copy()
        if not self.guessed:
            rows = (
                rows.set_axis(list(self.names), axis=1) if self.names else rows.to_numpy(copy=True)
            )
        if self.transformer is None:
            return rows
        if _changes_some(self.transformer, model):
            some = list(self.transformer.feature_names_in_)
            rows[some] = self.transformer.transform(rows[some])
            return rows
        rows, names = self.transformer.transform(rows), _names_of(model)
        return pd.DataFrame(rows, columns=names) if names and isinstance(rows, np.ndarray) else rows

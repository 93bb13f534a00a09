"""A CalibratedClassifierCV around any model that we read."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from explainer.model.calibrated import Calibrated, Fold
from explainer.model.ensemble import Ensemble
from explainer.model.linear import Linear
from explainer.model.schema import Column, Floats, Schema
from explainer.model.scoring import logistic, sigmoid, softmax
from explainer.read.models.files.records import NeedsCode, Record, record_of
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.models.sklearn.equations import is_linear
from explainer.read.models.sklearn.inputs import Source
from explainer.read.models.sklearn.recipes import Recipe
from explainer.read.models.sklearn.tracing import calibrated_model

CALIBRATED = "sklearn.calibration.CalibratedClassifierCV"
_SIGMOID = "sklearn.calibration._SigmoidCalibration"
_TEMPERATURE = "sklearn.calibration._TemperatureScaling"
_ISOTONIC = "sklearn.isotonic.IsotonicRegression"


def _inner_recipes(recipe: Recipe) -> list[Recipe]:
    folds = map(record_of, recipe.estimator["calibrated_classifiers_"])
    inner = [Recipe.of(calibrated_model(fold)) for fold in folds]
    return [replace(each, steps=(*recipe.steps, *each.steps), decider=None) for each in inner]


def import_calibrated(
    recipe: Recipe, source: Source, read: Callable[[Recipe, Source], NonTreeModel]
) -> NonTreeModel:
    inner = _inner_recipes(recipe)
    models = [read(each, source) for each in inner]
    if any(len(model.schema.classes) != len(recipe.classes) for model in models):
        raise NeedsCode("a calibrated model with a fold that lacks a class")
    columns = zip(*(model.schema.columns for model in models), strict=True)
    schema = replace(models[0].schema, columns=tuple(map(_merged, columns)), classes=recipe.classes)
    stored = map(record_of, recipe.estimator["calibrated_classifiers_"])
    folds, version = [], recipe.estimator.version
    for model, each, fold in zip(models, inner, stored, strict=True):
        assert isinstance(model.scorer, Ensemble | Linear)
        curves = [record_of(c) for c in fold.get("calibrators", fold.get("calibrators_"))]
        if unknown := {curve.path for curve in curves} - {_SIGMOID, _TEMPERATURE, _ISOTONIC}:
            raise NeedsCode(f"the calibration {unknown.pop().rpartition('.')[2]}")
        chances = partial(_chances, _response(each, model, version), version, curves)
        chances(model.scorer, [np.zeros(1)] * len(schema.columns))  # whatever is wrong shows now
        folds.append(Fold(model.scorer, chances, _own_codes(schema, model.schema)))
    is_shared = not folds[0].codes
    return replace(
        models[0],
        name=recipe.estimator.name,
        schema=schema,
        scorer=Calibrated(tuple(folds)),
        equation=None,
        witness=models[0].witness if is_shared else None,
        ensemble=None,
        kind="other" if models[0].kind == "linear" else models[0].kind,
        decision=recipe.decision(),
        weighted=source.through(recipe.steps).tracer.resampled,  # calibration undoes any inside it
    )


def _merged(columns: Sequence[Column]) -> Column:
    if len({column.kind for column in columns}) > 1:
        raise NeedsCode("a calibrated model whose folds read different columns")
    return replace(
        columns[0],
        categories=tuple(dict.fromkeys(label for c in columns for label in c.categories)),
        takes_blank=all(column.takes_blank for column in columns),
        has_blanks=any(column.has_blanks for column in columns),
    )


def _own_codes(schema: Schema, own: Schema) -> dict[int, Floats]:
    codes = {}
    for index, (column, mine) in enumerate(zip(schema.columns, own.columns, strict=True)):
        if column.categories != mine.categories:
            known = {label: code for code, label in enumerate(mine.categories)}
            listed = [known.get(label, mine.unseen_code) for label in column.categories]
            codes[index] = np.array([*listed, mine.unseen_code, np.nan])
    return codes


def _response(recipe: Recipe, model: NonTreeModel, version: tuple[int, ...]) -> float | None:
    """From raw scores to its `decision_function`, as a divisor; None where its chances are bent."""
    estimator = recipe.estimator
    if version >= (1, 10) and (model.kind != "linear" or is_linear(estimator)):
        return None
    if estimator.get("loss") == "modified_huber":
        raise NeedsCode("a calibrated SGDClassifier with the loss modified_huber")
    if estimator.path.startswith("lightgbm.") and _has_margin(estimator):
        if model.kind == "forest":
            raise NeedsCode("a calibrated LightGBM forest")
        return float(estimator.get("sigmoid", 1.0))
    if model.kind == "forest" or estimator.path.startswith(("xgboost.", "lightgbm.")):
        return None
    return recipe.log_odds_per_score


def _has_margin(lightgbm: Record) -> bool:
    """LightGBM gained a `decision_function` in 4.7."""
    if lightgbm.live is not None:
        return hasattr(lightgbm.live, "decision_function")
    return "_fitted_with_feature_names" in lightgbm.attributes


def _chances(
    divisor: float | None,
    version: tuple[int, ...],
    curves: list[Record],
    model: Ensemble | Linear,
    values: Sequence[Floats],
) -> Floats:
    given = model.outputs(values) if divisor is None else model.scores(values) / divisor
    kind: type = model.sum_type if isinstance(model, Ensemble) else np.float64
    given = given.astype(kind).astype(float)
    if divisor is None and version >= (1, 10) and curves[0].path != _ISOTONIC:
        least = float(np.spacing(kind(1)))
        given = given.clip(least, 1 - least)
        given = np.log(given / (1 - given) if curves[0].path == _SIGMOID else given)
    elif divisor is None and curves[0].path == _TEMPERATURE:
        given = np.log(given + 1e-12)
    if curves[0].path == _TEMPERATURE:
        beta = float(curves[0]["beta_"])
        return logistic(2 * beta * given) if given.shape[1] == 1 else softmax(beta * given)
    given = given[:, 1:] if given.shape[1] == 2 else given
    bent = np.column_stack([_bend(c, x) for c, x in zip(curves, given.T, strict=True)])
    if bent.shape[1] == 1:
        return np.hstack([1 - bent, bent])
    bent[bent.sum(axis=1) == 0] = 1.0
    return np.asarray(bent / bent.sum(axis=1, keepdims=True))


def _bend(curve: Record, scores: Floats) -> Floats:
    if curve.path == _SIGMOID:
        return sigmoid(-(float(curve["a_"]) * scores + float(curve["b_"])))
    known = curve.get("X_thresholds_", curve.get("_necessary_X_"))
    chances = curve.get("y_thresholds_", curve.get("_necessary_y_"))
    return np.where(np.isnan(scores), np.nan, np.interp(scores, known, chances))

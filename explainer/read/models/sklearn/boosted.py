"""XGBoost and LightGBM, behind the steps that lead to them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explainer.read.models.boosters.booster import Booster
from explainer.read.models.boosters.wrappers import booster_of
from explainer.read.models.files.records import Record, Refusal
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.models.sklearn.encoders import labels_of, positions
from explainer.read.models.sklearn.ensembles import import_ensemble
from explainer.read.models.sklearn.features import TO_FLOAT32, Feature, Step, around
from explainer.read.models.sklearn.inputs import EstimatorInputs, Source
from explainer.read.models.sklearn.recipes import Recipe


def import_booster(recipe: Recipe, source: Source) -> NonTreeModel:
    model, booster = recipe.estimator, booster_of(recipe.estimator)
    is_xgboost = model.path.startswith("xgboost.")
    lists = source.category_lists or booster.category_lists
    source = source.through(recipe.steps)
    if lists is not None:
        lists = replace(
            lists, columns=tuple(None if f.steps else f.column for f in source.features)
        )
        booster = replace(booster, categories=lists.categories)
    features = [
        _coded(booster, i, feature, is_xgboost) for i, feature in enumerate(source.features)
    ]
    if is_xgboost:
        features = [_with_blanks(model, feature) for feature in features]
    source = replace(source, features=[replace(feature, sparse=False) for feature in features])
    inputs = EstimatorInputs.of(replace(recipe, steps=()), source, takes_blanks=True)
    trees = booster.trees
    if not is_xgboost:
        inputs = replace(inputs, features=[f.then(_tiny_as_zero()) for f in inputs.features])
    elif trees.cover_is == "rows":  # with squared error, each row has a cover of 1
        members = [replace(m, sizes=m.cover.round().astype(np.intp)) for m in trees.members]
        is_whole = np.array_equal(members[0].sizes, members[0].cover)
        trees = replace(trees, members=members) if is_whole else replace(trees, cover_is="other")
    read = import_ensemble(recipe, inputs, trees)
    read = replace(read, absent_is_blank=is_xgboost and not recipe.steps, category_lists=lists)
    return replace(read, kind="forest") if model.name.startswith("XGBRF") else read


def _coded(booster: Booster, index: int, feature: Feature, strict: bool) -> Feature:
    if index not in booster.categories:
        return feature
    labels = booster.categories[index]
    if labels is not None:
        return feature.then(*_codes(labels_of(labels), strict))
    if any(step.encodes for step in feature.steps):
        return feature
    raise Refusal(
        f'holds an XGBoost model that does not record the categories of "'
        f'{booster.names[index] if booster.names else index + 1}", so no table can be matched to '
        "it for certain. Fit it with XGBoost 3.1 or later, or in a Pipeline with an encoder."
    )


def _codes(labels: Sequence[Any], strict: bool) -> tuple[Step, Step]:
    """A category that it never saw is an error to XGBoost, and a blank to LightGBM."""
    known = Step(lambda x: np.where(x < len(labels), x, np.nan), discrete=True)
    return replace(positions([*labels, np.nan], strict), expects_blanks=False), known


def _with_blanks(model: Record, feature: Feature) -> Feature:
    """XGBoost takes for a blank what a sparse matrix leaves out, and any marker it was given."""
    marker = model.get("missing")
    steps = [_as_blank(0.0)] if feature.sparse else []
    if marker is not None and marker == marker:
        steps += [TO_FLOAT32, _as_blank(float(np.float32(marker)))]
    return feature.then(*steps)


def _as_blank(marker: float) -> Step:
    return Step(lambda x: np.where(x == marker, np.nan, x), cuts=around(marker))


def _tiny_as_zero() -> Step:
    from explainer.read.models.boosters.lightgbm import ZERO

    return Step(lambda x: np.where(np.abs(x) <= ZERO, 0.0, x))

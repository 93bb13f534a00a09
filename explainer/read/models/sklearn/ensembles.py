"""Joins the trees of any library to the steps that lead to them."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

from explainer.model.ensemble import Ensemble
from explainer.model.schema import Kind, Schema
from explainer.model.tree import Origin, Tree
from explainer.read.magnitudes import MOST_QUESTIONS, average_size, rough
from explainer.read.models.boosters.booster import Trees
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.models.sklearn.features import line_of
from explainer.read.models.sklearn.inputs import EstimatorInputs
from explainer.read.models.sklearn.questions import questions_of
from explainer.read.models.sklearn.recipes import Recipe
from explainer.read.models.sklearn.targets import undoing

MEMBERS_FOR_MAGNITUDES = 20
FAR_CUT = 1e30


def import_ensemble(recipe: Recipe, inputs: EstimatorInputs, trees: Trees) -> NonTreeModel:
    trees = _in_outcome_units(recipe, trees)
    weighted = trees.weighted or recipe.estimator.get("class_weight") is not None
    ensemble = Ensemble(
        trees.members,
        trees.base,
        np.array([feature.column for feature in inputs.features], dtype=np.intp),
        len(inputs.schema.columns),
        partial(inputs.matrix, trees.feature_type),
        partial(_member, inputs, trees),
        trees.link,
        trees.scale,
        "other" if weighted and trees.cover_is.endswith("hessian") else trees.cover_is,
        trees.is_average,
        trees.sum_type,
        trees.median_weights,
    )
    if trees.link(np.array([trees.base])).shape[1] != (len(recipe.classes) or 1):
        raise ValueError("the scores do not match the classes")
    return NonTreeModel(
        recipe.estimator.name,
        _with_magnitudes(inputs, trees),
        ensemble,
        witness=ensemble.member(0),
        ensemble=ensemble,
        draws=trees.draws,
        kind="forest" if trees.is_average else "boosting",
        library=trees.library,
        decision=recipe.decision(),
        weighted=weighted or inputs.tracer.resampled,
    )


def _with_magnitudes(inputs: EstimatorInputs, trees: Trees) -> Schema:
    """The cuts of the first trees show the size of the numbers that they learned."""
    cuts: dict[int, list[float]] = defaultdict(list)
    for member in trees.members[:MEMBERS_FOR_MAGNITUDES]:
        for node in member.splits[: MOST_QUESTIONS // MEMBERS_FOR_MAGNITUDES].tolist():
            feature, cut = inputs.features[member.feature[node]], float(member.threshold[node])
            slope, offset = line_of(feature.steps) or (0.0, 0.0)
            # Boosters part the blanks from the rest with a cut at their largest number.
            if slope and node not in member.spans and abs(cut) < FAR_CUT:
                cuts[feature.column].append((cut - offset) / slope)
    columns = list(inputs.schema.columns)
    for index, own in cuts.items():
        if columns[index].kind is Kind.NUMBER and columns[index].magnitude is None:
            columns[index] = replace(columns[index], magnitude=rough(average_size(np.array(own))))
    return replace(inputs.schema, columns=tuple(columns))


def _in_outcome_units(recipe: Recipe, trees: Trees) -> Trees:
    """A rescaled outcome folds into the leaves, so that pushes are in its own units too."""
    undo = undoing(recipe.target_steps)
    if not undo.steps:
        return trees
    line = line_of(undo.steps)
    if line is None or trees.scale != "number" or trees.sum_type is np.float32:
        return replace(
            trees,
            link=lambda scores: undo.numbers(trees.link(scores)[:, 0])[:, None],
            scale="score",
        )
    is_sum = trees.median_weights is None
    members = [
        replace(member, values=member.values * line[0] + (0.0 if is_sum else line[1]))
        for member in trees.members
    ]
    shift = line[1] * (len(members) if trees.is_average else 1)
    return replace(trees, members=members, base=(trees.base[0] * line[0] + shift,))


def _member(inputs: EstimatorInputs, trees: Trees, index: int) -> Tree:
    """A member that adds to one score is a tree that predicts that number."""
    member, schema = trees.members[index], inputs.schema
    with np.errstate(all="ignore"):
        order, parents, conditions, slack = questions_of(member, inputs, trees.feature_type)
    means = member.means()[order]
    is_vote = means.shape[1] > 1 and trees.is_average
    return Tree(
        schema if is_vote else Schema(schema.columns, named=schema.named),
        Origin(trees.library, "other", weighted=trees.weighted, resampled=inputs.tracer.resampled),
        parents,
        conditions,
        means.argmax(axis=1).astype(float) if is_vote else means[:, 0],
        means if is_vote else means[:, :0],
        member.sizes[order].astype(np.intp),
        member.cover[order].astype(float),
        np.zeros(len(order)),
        slack,
    )

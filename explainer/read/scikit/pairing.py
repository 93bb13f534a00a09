"""Whether a model was fitted after a transformer that was saved apart from it.

Nothing records that, so it is judged from the columns that each reads and from the units of the
model's own numbers.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from explainer.model.linear import Equation
from explainer.model.schema import Floats, Kind
from explainer.model.tree import Tree
from explainer.read.saved.records import Refusal, record_of
from explainer.read.scikit.equations import import_equation, is_linear
from explainer.read.scikit.features import Feature
from explainer.read.scikit.inputs import Source
from explainer.read.scikit.nodes import FORESTS
from explainer.read.scikit.recipes import Recipe
from explainer.read.scikit.trees import import_tree

CLEAR = 2.0  # the evidence, as a log of odds, that settles it
_CERTAIN = 100.0

Extents = dict[int, tuple[Floats, Floats]]  # by the model's column: the raw and the scaled extent


def joined(transformer: Any, own: Source) -> Source | None:
    """The model's inputs as the transformer gives them; None if the two do not fit together."""
    made = Source.before([transformer]).through([transformer])
    in_place = [feature.column for feature in made.features] == list(range(made.width))
    if in_place and made.names and own.names and set(made.names) <= set(own.names):
        by_name = dict(zip(made.names, made.features, strict=True))  # perhaps only some columns
        features = [replace(by_name.get(n, Feature(i)), column=i) for i, n in enumerate(own.names)]
        return replace(own, features=features, tracer=made.tracer)
    if len(made.features) != own.width:
        return None
    return replace(made, names=made.names or (own.names if in_place else None))


def evidence(recipe: Recipe, own: Source, after: Source) -> float:
    """Above 0 where the model seems to have been fitted on `after` rather than on raw columns."""
    if after.width != own.width:
        return _CERTAIN
    if is_linear(recipe.estimator):
        if recipe.steps:
            return -_CERTAIN
        model: Tree | Equation = import_equation(recipe, own)
    else:
        model = import_tree(_first_tree(recipe), own)
    if any(isinstance(label, str) for c in model.schema.columns for label in c.categories):
        is_encoded = any(step.encodes for feature in after.features for step in feature.steps)
        return -_CERTAIN if is_encoded or recipe.steps else 0.0
    if any(isinstance(x, str) for f in after.features for s in f.steps for x in s.labels or ()):
        return _CERTAIN
    extents = _extents(after)
    by_units = _by_cuts(model, extents) if isinstance(model, Tree) else _by_effects(model, extents)
    return by_units + _by_names(own, after)


def _first_tree(recipe: Recipe) -> Recipe:
    if recipe.estimator.path not in FORESTS:
        return recipe
    member = record_of(recipe.estimator["estimators_"][0])
    shared = ("is_categorical_", "_categorical_encoder")
    state = {**member.attributes, **{key: recipe.estimator.get(key) for key in shared}}
    return replace(recipe, estimator=replace(member, state=state), decider=None)


def _by_names(own: Source, after: Source) -> float:
    """A transformer gives an array, so a model fitted after one usually has no column names."""
    if own.names is None:
        return 0.0 if after.names is None else CLEAR
    return -1.0


def _extents(after: Source) -> Extents:
    raw = {f.column: np.array(f.extent) for f in after.features if f.extent and not f.is_discrete}
    return {
        index: (raw[index], np.sort(feature.numbers(raw[feature.column])))
        for index, feature in enumerate(after.features)
        if index in raw and feature.column in raw and np.ptp(raw[index]) > 0
    }


def _by_cuts(tree: Tree, extents: Extents) -> float:
    """A cut is likely where it falls near the middle of a narrow extent."""
    total = 0.0
    for node in np.argsort(-tree.sizes[1:], kind="stable")[:60].tolist():
        column, edges, _ = tree.answer(node + 1)
        cuts = [edge for edge in edges if np.isfinite(edge)]
        if column in extents and cuts and tree.schema.columns[column].kind is Kind.NUMBER:
            raw, scaled = (_likelihood(cuts[-1], extent) for extent in extents[column])
            total += np.nan_to_num(scaled - raw) / 2  # both branches of a question name its cut
    return float(total)


def _likelihood(value: float, extent: Floats) -> float:
    """The log of a density with long tails, since real columns have them."""
    spread = np.ptp(extent) / 6
    return float(-2 * np.log1p(((value - extent.mean()) / spread) ** 2 / 3) - np.log(spread))


def _by_effects(equation: Equation, extents: Extents) -> float:
    """Over the wrong units, effects come out absurdly large, small or uneven."""
    terms = [t for t in equation.terms if t.column in extents and t.condition is None]
    if not terms:
        return 0.0
    weights = np.array([term.coefficients for term in terms])
    raw, scaled = (
        _plausibility(equation, weights, np.array([extents[t.column][which] for t in terms]))
        for which in (0, 1)
    )
    return float(np.nan_to_num(scaled - raw))


def _plausibility(equation: Equation, weights: Floats, extents: Floats) -> float:
    effects = np.abs(weights).max(axis=1) * np.ptp(extents, axis=1) / 8
    sizes = np.log(effects)
    if equation.link == "identity":  # the outcome's own scale is unknown
        return float(-((sizes - sizes.mean()) ** 2).sum() / 3.4)
    typical = np.abs(np.array(equation.intercepts) + extents.mean(axis=1) @ weights).max()
    room = 1.5 + np.linalg.norm(effects) / 2
    return float(-((sizes + 0.7) ** 2).sum() / 3.4 - (typical / room) ** 2 / 2 - np.log(room))


def undecided(transformer: Any, recipe: Recipe) -> Refusal:
    return Refusal(
        f"does not show whether its {recipe.estimator.name} was fitted after the "
        f"{record_of(transformer).name}. Save the two as one Pipeline, or the model alone if it "
        "was fitted on raw columns."
    )

"""Random forests, extra-trees and bagged trees: the average of their members."""

from dataclasses import replace
from typing import Any

import numpy as np

from explainer.model.member import Member
from explainer.model.scoring import unchanged
from explainer.read.models.boosters.booster import Trees
from explainer.read.models.files.records import NeedsCode, Record, record_of
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.models.sklearn.ensembles import import_ensemble
from explainer.read.models.sklearn.inputs import EstimatorInputs, Source
from explainer.read.models.sklearn.nodes import TREES, Nodes, takes_blanks
from explainer.read.models.sklearn.recipes import Recipe
from explainer.read.models.sklearn.trees import tree_of

BAGGING = {f"sklearn.ensemble._bagging.Bagging{kind}" for kind in ("Classifier", "Regressor")}


def import_forest(recipe: Recipe, source: Source) -> NonTreeModel:
    """One tree may be read as a forest too."""
    forest = recipe.estimator
    records = [forest] if forest.path in TREES else tree_records(forest, forest["estimators_"])
    is_bag = forest.path in BAGGING
    inputs = EstimatorInputs.of(recipe, source, takes_blanks(records[0] if is_bag else forest))
    nodes = [Nodes.of(record) for record in records]
    classes, width = len(recipe.classes), len(inputs.features)
    members = [tree.member(inputs.most_categories, bool(classes)) for tree in nodes]
    if is_bag:
        parts = zip(members, records, forest["estimators_features_"], strict=True)
        members = [_placed(*part, classes, width) for part in parts]
    else:
        check_widths(nodes, width)
    if {member.values.shape[1] for member in members} != {classes or 1}:
        raise ValueError("the values do not match the classes")
    is_sampled = is_bag or bool(forest.get("bootstrap"))
    root = nodes[0].table[0]
    trees = Trees(
        members,
        (0.0,) * (classes or 1),
        unchanged,
        "chance" if classes else "number",
        forest.library,
        "sampled" if is_sampled else "rows",
        is_average=True,
        weighted=records[0].get("class_weight") is not None
        or not float(root["weighted_n_node_samples"]).is_integer(),
    )
    model = import_ensemble(recipe, inputs, trees)
    if is_bag:
        return model
    return replace(
        model,
        witness=tree_of(replace(recipe, estimator=records[0], decider=None), nodes[0], inputs),
    )


def tree_records(ensemble: Record, members: Any) -> list[Record]:
    records = [record_of(member) for member in members]
    if unknown := [record.name for record in records if record.path not in TREES]:
        raise NeedsCode(f"a {ensemble.name} of {unknown[0]}")
    return records


def check_widths(nodes: list[Nodes], width: int) -> None:
    if {tree.width for tree in nodes} != {width}:
        raise ValueError("the trees read different columns")


def _placed(member: Member, tree: Record, features: Any, classes: int, width: int) -> Member:
    """A bagged tree saw some of the features, and perhaps only some of the classes."""
    if tree.get("is_categorical_") is not None:
        raise NeedsCode("bagged trees with their own categories")
    member = replace(member, feature=np.arange(width)[features][member.feature.clip(min=0)])
    if not classes or member.values.shape[1] == classes:
        return member
    values = np.zeros((len(member.values), classes))
    values[:, tree["classes_"]] = member.values
    return replace(member, values=values)

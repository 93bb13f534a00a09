"""scikit-learn's gradient boosting and AdaBoost."""

from dataclasses import replace
from typing import Any

import numpy as np

from explainer.model.member import Member
from explainer.model.schema import Floats
from explainer.model.scoring import logistic, softmax, unchanged
from explainer.read.models.boosters.booster import Trees
from explainer.read.models.boosters.row_draws import RowDraws
from explainer.read.models.files.records import NeedsCode, Record, record_of
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.models.sklearn.ensembles import import_ensemble
from explainer.read.models.sklearn.forests import check_widths, tree_records
from explainer.read.models.sklearn.inputs import EstimatorInputs, Source
from explainer.read.models.sklearn.nodes import Nodes
from explainer.read.models.sklearn.recipes import Recipe

_KINDS = ("Classifier", "Regressor")
GRADIENT = {f"sklearn.ensemble._gb.GradientBoosting{kind}" for kind in _KINDS}
ADAPTIVE = {f"sklearn.ensemble._weight_boosting.AdaBoost{kind}" for kind in _KINDS}
# Where each of the starting guesses of 0.20 kept its raw score.
_OLD_GUESSES = {
    "LogOddsEstimator": "prior",
    "ScaledLogOddsEstimator": "prior",
    "PriorProbabilityEstimator": "priors",
    "MeanEstimator": "mean",
    "QuantileEstimator": "quantile",
}


def link_for(classes: int) -> Any:
    return {0: unchanged, 2: logistic}.get(classes, softmax)


def _read(recipe: Recipe, source: Source, stored: Any) -> tuple[EstimatorInputs, list[Nodes]]:
    records = tree_records(recipe.estimator, stored)
    if records[0].get("is_categorical_") is not None:
        raise NeedsCode(f"a {recipe.estimator.name} of trees with their own categories")
    inputs = EstimatorInputs.of(recipe, source, takes_blanks=False)
    nodes = list(map(Nodes.of, records))
    check_widths(nodes, len(inputs.features))
    return inputs, nodes


def _is_weighted(first: Member) -> bool:
    return not np.allclose(first.cover * first.sizes[0], first.sizes * first.cover[0], rtol=1e-9)


def import_gradient_boosting(recipe: Recipe, source: Source) -> NonTreeModel:
    model, classes = recipe.estimator, len(recipe.classes)
    inputs, nodes = _read(recipe, source, np.ravel(model["estimators_"]))
    outputs = classes if classes > 2 else 1
    factor = recipe.log_odds_per_score
    rate = float(model["learning_rate"]) * factor
    members = [
        replace(tree.member(0, False), values=tree.values * rate, output=index % outputs)
        for index, tree in enumerate(nodes)
    ]
    is_sampled = model["subsample"] < 1 or model.get("n_iter_no_change") is not None
    trees = Trees(
        members,
        tuple((np.zeros(outputs) + _first_guess(model, factor)).tolist()),
        link_for(classes),
        "log_odds" if classes else "number",
        model.library,
        "sampled" if is_sampled else "rows",
        weighted=_is_weighted(members[0]),
        draws=_draws(model, outputs),
    )
    read = import_ensemble(recipe, inputs, trees)
    ties_go_last = classes == 2 and model.version >= (1, 4)
    return replace(read, decision=replace(read.decision, ties_go_last=ties_go_last))


def _draws(model: Record, outputs: int) -> RowDraws | None:
    share, seed = model["subsample"], model.get("random_state")
    if share >= 1 or not isinstance(seed, int) or model.get("n_iter_no_change") is not None:
        return None
    return RowDraws("sklearn", "rows", float(share), seed % 2**32, outputs=outputs)


def _first_guess(model: Record, factor: float) -> Any:
    if isinstance(model["init_"], str):
        return 0.0
    guess = record_of(model["init_"])
    if guess.path == "sklearn.dummy.DummyRegressor":
        return np.ravel(guess["constant_"])
    if guess.path.startswith("sklearn.ensemble._gb.") and guess.name in _OLD_GUESSES:
        return guess[_OLD_GUESSES[guess.name]] * factor
    if guess.path != "sklearn.dummy.DummyClassifier" or guess["strategy"] != "prior":
        raise NeedsCode(f"a {model.name} that starts from a {guess.name}")
    least = float(np.finfo(np.float32).eps)
    logs = np.log(np.clip(guess["class_prior_"], least, 1 - least))
    if len(logs) == 2:
        return logs[1] - logs[0]
    return logs - logs.mean() if model.version >= (1, 4) else logs


def import_adaboost(recipe: Recipe, source: Source) -> NonTreeModel:
    model, classes = recipe.estimator, len(recipe.classes)
    if classes and model.version < (0, 22):
        raise NeedsCode(f"an {model.name} from before scikit-learn 0.22")
    inputs, nodes = _read(recipe, source, model["estimators_"])
    weights = np.array(model["estimator_weights_"], dtype=float)
    members = [tree.member(0, bool(classes)) for tree in nodes]
    if classes:
        members = [
            replace(member, values=_votes(model, member.values, weight) / weights.sum())
            for member, weight in zip(members, weights, strict=False)
        ]
    outputs = classes if classes > 2 else 1
    if any(m.values.shape[1] != outputs or not np.isfinite(m.values).all() for m in members):
        raise ValueError("the values do not match the classes")
    trees = Trees(
        members,
        (0.0,) * outputs,
        link_for(classes),
        "log_odds" if classes else "number",
        model.library,
        "rows" if classes else "sampled",
        median_weights=None if classes else weights[np.arange(len(members))],
        weighted=bool(classes) and _is_weighted(members[0]),
    )
    return import_ensemble(recipe, inputs, trees)


def _votes(model: Record, shares: Floats, weight: float) -> Floats:
    """What each node adds to the scores whose softmax gives the chances."""
    classes = shares.shape[1]
    if model.get("algorithm") == "SAMME.R":
        logs = np.log(np.maximum(shares, np.finfo(float).eps))
        votes = logs - logs.mean(axis=1, keepdims=True)
    else:
        is_even = model.version >= (1, 3) and model["_sklearn_version"] != "1.3.0"
        against = -1 / (classes - 1) if is_even else 0.0
        is_chosen = shares.argmax(axis=1)[:, None] == np.arange(classes)
        votes = np.where(is_chosen, 1.0, against) * weight / (classes - 1)
    return np.asarray(np.diff(votes) if classes == 2 else votes)

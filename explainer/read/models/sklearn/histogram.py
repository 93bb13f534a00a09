"""scikit-learn's histogram boosting."""

from dataclasses import replace
from typing import Any

import numpy as np

from explainer.model.member import LEAF, Member, codes_in, other_spans, spans_of_codes
from explainer.read.models.boosters.booster import Trees, check_members
from explainer.read.models.files.records import NeedsCode, Record, record_of
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.models.sklearn.boosting import link_for
from explainer.read.models.sklearn.ensembles import import_ensemble
from explainer.read.models.sklearn.inputs import EstimatorInputs, Source
from explainer.read.models.sklearn.recipes import Recipe

HISTOGRAM = {
    f"sklearn.ensemble._hist_gradient_boosting.gradient_boosting.HistGradientBoosting{kind}"
    for kind in ("Classifier", "Regressor")
}
_FIELDS = {
    *("value", "count", "feature_idx", "num_threshold", "threshold", "missing_go_to_left", "left"),
    *("right", "gain", "depth", "is_leaf", "bin_threshold", "is_categorical", "bitset_idx"),
}


def import_histogram_boosting(recipe: Recipe, source: Source) -> NonTreeModel:
    model, classes = recipe.estimator, len(recipe.classes)
    if not isinstance(model["loss"], str) or model.version < (0, 22):
        raise NeedsCode(f"a {model.name} with a custom loss, or from before scikit-learn 0.22")
    inputs = EstimatorInputs.of(recipe, source, takes_blanks=True)
    order = np.arange(len(inputs.features))
    if model.get("_preprocessor") is not None:  # its encoder puts the category columns first
        order = np.argsort(~model["is_categorical_"], kind="stable")
    known = record_of(model.get("_bin_mapper", model.get("bin_mapper_")))["bin_thresholds_"]
    members = [
        _member(record_of(predictor), output, order, known)
        for predictors in model["_predictors"]
        for output, predictor in enumerate(predictors)
    ]
    is_curved = model["loss"] in ("poisson", "gamma")
    has_validation = model.get("_use_validation_data", True) and len(model["validation_score_"])
    trees = Trees(
        members,
        tuple(np.ravel(model["_baseline_prediction"]).astype(float).tolist()),
        np.exp if is_curved else link_for(classes),
        "log_odds" if classes else "number",
        model.library,
        "sampled" if has_validation else "rows",
        feature_type=np.float64,
    )
    check_members(trees, len(order))
    return import_ensemble(recipe, inputs, replace(trees, scale="score") if is_curved else trees)


def _member(predictor: Record, output: int, order: Any, known: Any) -> Member:
    nodes = predictor["nodes"]
    fields = set(nodes.dtype.names)
    if unknown := sorted(fields - _FIELDS):
        raise NeedsCode(f'histogram boosting with the node field "{unknown[0]}"')
    is_leaf = nodes["is_leaf"] != 0
    coded = np.flatnonzero(nodes["is_categorical"] * ~is_leaf) if "is_categorical" in fields else ()
    return Member(
        np.where(is_leaf, LEAF, nodes["left"].astype(np.intp)),
        np.where(is_leaf, LEAF, nodes["right"].astype(np.intp)),
        order[nodes["feature_idx"]],
        nodes["num_threshold" if "num_threshold" in fields else "threshold"],
        nodes["missing_go_to_left"],
        nodes["value"][:, None],
        nodes["count"].astype(float),
        nodes["count"],
        output,
        {int(node): _spans(nodes[node], predictor, known) for node in coded},
    )


def _spans(node: Any, predictor: Record, known: Any) -> tuple[float, ...]:
    """A code that it never saw goes with the blanks."""
    left = codes_in(predictor["raw_left_cat_bitsets"][node["bitset_idx"]])
    if not node["missing_go_to_left"]:
        return spans_of_codes(left)
    return other_spans(spans_of_codes(np.setdiff1d(known[node["feature_idx"]], left)))

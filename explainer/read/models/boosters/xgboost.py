"""Reads XGBoost's description of a model, as JSON, UBJSON or its older binary layout."""

import json
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from explainer.limits import MAX_CLASSES
from explainer.model.ensemble import CoverKind
from explainer.model.member import LEAF, Member, other_spans, spans_of_codes
from explainer.model.schema import Floats
from explainer.model.scoring import Scale, logistic, sigmoid, softmax, unchanged
from explainer.read.models.boosters.booster import Booster, Trees
from explainer.read.models.boosters.row_draws import xgboost_draws
from explainer.read.models.boosters.ubjson import read_ubjson
from explainer.read.models.boosters.xgboost_binary import read_binary
from explainer.read.models.files.records import NeedsCode, Refusal

_PLAIN = "linear squarederror squaredlogerror pseudohubererror absoluteerror quantileerror"


def _logit(chance: Any) -> Any:
    return -np.log(1 / chance - 1)


# By objective: from raw scores to outputs, from the stored base score to a raw one, and the scale.
_OBJECTIVES: dict[str, tuple[Callable[[Floats], Floats], Callable[[Any], Any], Scale]] = {
    **{f"reg:{name}": (unchanged, unchanged, "number") for name in _PLAIN.split()},
    **dict.fromkeys(("count:poisson", "reg:gamma", "reg:tweedie"), (np.exp, np.log, "score")),
    "reg:logistic": (sigmoid, _logit, "score"),
    "binary:logistic": (logistic, _logit, "log_odds"),
    "multi:softprob": (softmax, unchanged, "log_odds"),
    "multi:softmax": (softmax, unchanged, "log_odds"),
}


def read_xgboost(data: bytes, stops_at_best: bool) -> Booster:
    """A scikit-learn wrapper `stops_at_best` round after early stopping; a Booster uses all."""
    document = _document(data)
    model = document.get("Model", document)
    learner, version = model["learner"], tuple(map(int, model["version"]))
    shape, objective = learner["learner_model_param"], learner["objective"]["name"]
    if objective not in _OBJECTIVES:
        raise NeedsCode(f'an XGBoost model with the objective "{objective[:40]}"')
    outputs = max(int(shape["num_class"]), 1)
    if int(shape.get("num_target", 1)) > 1 or outputs > MAX_CLASSES:
        raise Refusal("holds a multi-output XGBoost model. Fit one model for each outcome.")
    link, to_raw, scale = _OBJECTIVES[objective]
    forest, members = _members(learner["gradient_booster"])
    attributes = learner.get("attributes", {})
    if "best_iteration" in attributes and (stops_at_best or "scikit_learn" in attributes):
        side_by_side = int(forest["gbtree_model_param"].get("num_parallel_tree", 1))
        best = (int(attributes["best_iteration"]) + 1) * side_by_side
        members = members[: int(attributes.get("best_ntree_limit", best)) * outputs]
    base = np.array(shape["base_score"].strip("[]").split(","), dtype=np.float32)
    base = to_raw(base) if version else base  # before 1.0 it was stored raw
    settings, weight = _settings(document), _positive_weight(learner["objective"])
    trees = Trees(
        members,
        tuple(np.broadcast_to(base, outputs).tolist()),
        link,
        scale,
        " ".join(filter(None, ["XGBoost", ".".join(map(str, version))])),
        _cover_kind(objective, settings, weight),
        sum_type=np.float32,
        weighted=weight != 1,
        draws=xgboost_draws(settings, version, _cover_of(objective), weight),
    )
    classes = max(outputs, 2) if scale == "log_odds" else 0
    names = tuple(map(str, learner.get("feature_names", ()))) or None
    return Booster(trees, int(shape["num_feature"]), names, classes, _categories(learner, forest))


def _document(data: bytes) -> Any:
    if not data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        return read_binary(data)
    return read_ubjson(data) if data[1:2] in b"LiUIl" else json.loads(data)


def _settings(document: Any) -> dict[str, Any]:
    """How it was trained, which only a pickle records."""
    found: dict[str, Any] = {}
    pending = [document.get("Config", {})]
    while pending:
        for key, value in pending.pop().items():
            if isinstance(value, dict):
                pending.append(value)
            else:
                found[key] = value
    return found


def _positive_weight(objective: Any) -> float:
    return float(objective.get("reg_loss_param", {}).get("scale_pos_weight", 1))


def _cover_kind(objective: str, settings: dict[str, Any], positive_weight: float) -> CoverKind:
    """A file that does not record its training is taken to have counted every row."""
    if float(settings.get("subsample", 1)) < 1:
        return "sampled"
    return _cover_of(objective) if positive_weight == 1 else "other"


def _cover_of(objective: str) -> CoverKind:
    if objective.startswith("multi:"):
        return "softmax_hessian"
    if objective in ("reg:squarederror", "reg:linear"):
        return "rows"
    return "logistic_hessian" if objective == "binary:logistic" else "other"


def _members(booster: Any) -> tuple[Any, list[Member]]:
    if booster["name"] not in ("gbtree", "dart"):
        raise NeedsCode(f'an XGBoost model with the booster "{booster["name"][:40]}"')
    forest = booster.get("gbtree", booster)["model"]
    weights = booster.get("weight_drop", forest.get("weight_drop", ()))
    weights = weights if len(weights) else np.ones(len(forest["trees"]))
    parts = zip(forest["trees"], forest["tree_info"], weights, strict=True)
    return forest, [_member(tree, int(output), float(weight)) for tree, output, weight in parts]


def _member(tree: Any, output: int, weight: float) -> Member:
    if int(tree["tree_param"].get("size_leaf_vector", 1)) > 1:
        raise NeedsCode("an XGBoost model with multi-output trees")
    left = np.array(tree["left_children"], dtype=np.intp)
    numbers = np.array(tree["split_conditions"], dtype=np.float32)
    spans = _spans(tree)
    numbers[list(spans)] = 0.0
    cover = np.array(tree["sum_hessian"], dtype=np.float32).astype(float)
    member = Member(
        left,
        np.array(tree["right_children"], dtype=np.intp),
        np.array(tree["split_indices"], dtype=np.intp),
        np.nextafter(numbers, np.float32(-np.inf)).astype(float),  # its own test is "less than"
        np.array(tree["default_left"], dtype=bool),
        np.where(left == LEAF, numbers * np.float32(weight), np.float32(0))[:, None],
        cover,
        np.zeros(len(left), dtype=np.intp),
        output,
        spans,
    )
    return _without_pruned(member) if int(tree["tree_param"].get("num_deleted", 0)) else member


def _spans(tree: Any) -> dict[int, tuple[float, ...]]:
    """The listed categories go right."""
    keys = ("categories_nodes", "categories_segments", "categories_sizes")
    places = zip(*(map(int, tree.get(key, ())) for key in keys), strict=True)
    spans, used = {}, 0
    for node, start, size in places:
        if start != used or size < 0:
            raise ValueError("the lists of categories overlap")
        used += size
        if tree["left_children"][node] != LEAF:
            spans[node] = other_spans(spans_of_codes(tree["categories"][start:used]))
    return spans


def _without_pruned(member: Member) -> Member:
    """Pruning leaves nodes in the table that nothing leads to."""
    splits = member.splits
    kept = np.unique(np.r_[0, member.left[splits], member.right[splits]])
    places = np.full(len(member.left) + 1, LEAF)
    places[kept] = np.arange(len(kept))
    fields = ("feature", "threshold", "blank_left", "values", "cover", "sizes")
    return replace(
        member,
        left=places[member.left[kept]],
        right=places[member.right[kept]],
        spans={int(places[node]): edges for node, edges in member.spans.items()},
        **{name: getattr(member, name)[kept] for name in fields},
    )


def _categories(learner: Any, forest: Any) -> dict[int, list[Any] | None]:
    """From 3.1 it records the labels of a frame's categories."""
    stored = forest.get("cats", {}).get("enc", ())
    coded = {index for index, kind in enumerate(learner.get("feature_types", ())) if kind == "c"}
    for tree in forest["trees"]:
        coded.update(int(tree["split_indices"][n]) for n in tree.get("categories_nodes", ()))
    if len(stored):
        return {index: _labels(stored[index]) for index in sorted(coded)}
    is_frame = bool(learner.get("feature_names")) or not learner.get("feature_types")
    return dict.fromkeys(sorted(coded)) if is_frame else {}


def _labels(stored: Any) -> list[Any]:
    values = np.array(stored["values"])
    if "offsets" not in stored:
        return list(values.tolist())
    if ((values < 0) | (values > 127)).any():
        # It counts letters where it should count bytes, and so cuts the list short.
        raise NeedsCode("an XGBoost model that has garbled the names of its non-ASCII categories")
    text = values.astype(np.uint8).tobytes().decode()
    ends = np.maximum.accumulate(np.array(stored["offsets"], dtype=np.intp))
    return [text[start:end] for start, end in pairwise(ends.tolist())]

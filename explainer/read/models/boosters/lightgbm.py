"""Reads LightGBM's text description of a model."""

import re
from collections.abc import Callable
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from explainer.limits import MAX_CLASSES
from explainer.model.conditions import Condition
from explainer.model.ensemble import CoverKind
from explainer.model.member import LEAF, Member, codes_in, spans_of_codes
from explainer.model.schema import Floats
from explainer.model.scoring import Scale, logistic, sigmoid, softmax, unchanged
from explainer.read.models.boosters.booster import Booster, Trees
from explainer.read.models.boosters.lightgbm_categories import category_lists
from explainer.read.models.files.records import NeedsCode

ZERO = float(np.float32(1e-35))  # it reads anything this small as 0
_ZEROS = Condition(0, (float(np.nextafter(-ZERO, -inf)), ZERO), False)
_CATEGORICAL, _DEFAULT_LEFT = 1, 2
_NO_BLANKS, _ZERO_IS_BLANK = 0, 1
_PLAIN = ("regression", "regression_l1", "huber", "fair", "quantile", "mape")
_OBJECTIVES: dict[str, tuple[Callable[[Floats], Floats], Scale]] = {
    **dict.fromkeys(_PLAIN, (unchanged, "number")),
    **dict.fromkeys(("poisson", "gamma", "tweedie"), (np.exp, "score")),
    "cross_entropy": (sigmoid, "score"),
    "binary": (logistic, "log_odds"),
    "multiclass": (softmax, "log_odds"),
    "multiclassova": (sigmoid, "log_odds"),
}


def read_lightgbm(text: str, best_round: int) -> Booster:
    """Where early stopping has set a `best_round`, from 1, it predicts with no later trees."""
    body, tail = text.replace("\r\n", "\n").split("\nend of trees", 1)
    head, *blocks = re.split(r"\nTree=\d+\n", body)
    header, settings = _entries(head), dict(re.findall(r"^\[(\w+): (.*)\]$", tail, re.MULTILINE))
    objective, *options = header.get("objective", "custom").split()
    if objective not in _OBJECTIVES or "sqrt" in options:
        named = " ".join([objective, *options])[:40]
        raise NeedsCode(f'a LightGBM model with the objective "{named}"')
    outputs = int(header["num_tree_per_iteration"])
    stated = len(header["tree_sizes"].split()) if "tree_sizes" in header else len(blocks)
    if not 0 < outputs <= MAX_CLASSES or len(blocks) % outputs or len(blocks) != stated:
        raise ValueError("trees are missing")
    if best_round > 0:
        blocks = blocks[: best_round * outputs]
    steepness = float(dict(o.split(":") for o in options).get("sigmoid", 1))
    members = [_member(_entries(b), i % outputs, steepness) for i, b in enumerate(blocks)]
    weighted = settings.get("is_unbalance") == "1" or settings.get("scale_pos_weight", "1") != "1"
    link, scale = _OBJECTIVES[objective]
    trees = Trees(
        members,
        (0.0,) * outputs,
        link,
        scale,
        "LightGBM",
        _cover_kind(settings),
        feature_type=np.float64,
        is_average="average_output" in header,
        weighted=weighted,
    )
    names = tuple(header["feature_names"].split(" "))
    is_named = not all(re.fullmatch(r"Column_\d+", name) for name in names)
    ranges = header.get("feature_infos", "").split(" ")
    lists = category_lists(ranges, settings.get("categorical_feature", ""), tail)
    width = int(header["max_feature_idx"]) + 1
    if lists and len(ranges) != width:
        raise ValueError("not a range for each column")
    return Booster(
        trees,
        width,
        names if is_named else None,
        max(outputs, 2) if scale == "log_odds" else 0,
        category_lists=lists,
    )


def _entries(block: str) -> dict[str, str]:
    return {key: value for key, _, value in (line.partition("=") for line in block.split("\n"))}


def _cover_kind(settings: dict[str, str]) -> CoverKind:
    fractions = (f"{kind}bagging_fraction" for kind in ("", "pos_", "neg_"))
    is_partial = any(float(settings.get(key, 1)) < 1 for key in fractions)
    is_bagged = is_partial and settings.get("bagging_freq", "0") != "0"
    is_goss = "goss" in (settings.get("boosting"), settings.get("data_sample_strategy"))
    return "sampled" if is_bagged or is_goss else "rows"


def _member(tree: dict[str, str], output: int, steepness: float) -> Member:
    """Its leaves are numbered apart from its questions, and here follow them."""
    if tree.get("is_linear", "0") != "0":
        raise NeedsCode("a LightGBM model with linear trees")

    def numbers(key: str, kind: type = float) -> Any:
        return np.array(tree.get(key, "").split(), dtype=kind)

    values, kinds = numbers("leaf_value") * steepness, numbers("decision_type", int)
    asking, none = len(kinds), np.zeros(len(values), dtype=np.intp)
    left, right = (
        np.r_[np.where(child < 0, asking + ~child, child), none + LEAF]
        for child in (numbers("left_child", int), numbers("right_child", int))
    )
    sizes = np.r_[numbers("internal_count", int), numbers("leaf_count", int)] if asking else none
    thresholds = numbers("threshold")
    # Where it learned from no blanks, it reads one as 0.
    blank_left = np.where(kinds >> 2 == _NO_BLANKS, thresholds >= 0, kinds & _DEFAULT_LEFT > 0)
    member = Member(
        left,
        right,
        np.r_[numbers("split_feature", int), none],
        np.r_[thresholds, none],
        np.r_[blank_left & (kinds & _CATEGORICAL == 0), none > 0],
        np.r_[np.zeros(asking), values][:, None],
        sizes.astype(float),
        sizes,
        output,
    )
    sets = _category_spans(numbers("cat_boundaries", int), numbers("cat_threshold", np.uint32))
    spans = {
        n: _with_zero(member, n) for n in np.flatnonzero(kinds >> 2 == _ZERO_IS_BLANK).tolist()
    }
    spans |= {n: sets[int(thresholds[n])] for n in np.flatnonzero(kinds & _CATEGORICAL).tolist()}
    return replace(member, spans=spans)


def _with_zero(member: Member, node: int) -> tuple[float, ...]:
    left = member.condition(node)
    return (left | _ZEROS if left.blank else left - _ZEROS).edges


def _category_spans(bounds: Any, words: Any) -> list[tuple[float, ...]]:
    """It drops a code's fraction, so anything above -1 is at least category 0."""
    if (np.diff(bounds) < 0).any() or (bounds < 0).any():
        raise ValueError("the sets of categories overlap")
    sets = [spans_of_codes(codes_in(part)) for part in np.split(words, bounds[1:-1])]
    return [tuple(-1.0 if edge < 0 else edge for edge in edges) for edges in sets]

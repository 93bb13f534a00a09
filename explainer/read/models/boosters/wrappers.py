"""Finds the booster in one of XGBoost's or LightGBM's objects, live or from a file."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from explainer.read.models.files.records import (
    LIGHTGBM,
    XGBOOST,
    NeedsCode,
    Record,
    Refusal,
    record_of,
    unfitted,
)

if TYPE_CHECKING:
    from explainer.read.models.boosters.booster import Booster


_KINDS = ("Classifier", "Regressor")
BOOSTERS = {
    *(XGBOOST, LIGHTGBM),
    *(f"xgboost.sklearn.{family}{kind}" for family in ("XGB", "XGBRF") for kind in _KINDS),
    *(f"lightgbm.sklearn.LGBM{kind}" for kind in _KINDS),
}
_READ: "WeakKeyDictionary[Record, Booster]" = WeakKeyDictionary()


def booster_of(model: Record) -> "Booster":
    if model not in _READ:
        try:
            with np.errstate(all="ignore"):
                _READ[model] = _read(model)
        except Refusal:
            raise
        except Exception as error:  # a damaged file can put any value in any place
            library = "an XGBoost" if model.path.startswith("xgboost.") else "a LightGBM"
            raise Refusal(
                f"holds {library} model that is cut short or damaged. Save the model again."
            ) from error
    return _READ[model]


def _read(model: Record) -> "Booster":
    from explainer.read.models.boosters.lightgbm import read_lightgbm
    from explainer.read.models.boosters.xgboost import read_xgboost

    is_wrapped = model.path not in (XGBOOST, LIGHTGBM)
    if is_wrapped and model.get("_Booster") is None:
        raise unfitted(model.name)
    inner = record_of(model["_Booster"]) if is_wrapped else model
    state = inner.attributes if inner.live is None else inner.live.__getstate__()
    saved: Any = state.get("handle", state.get("_handle"))
    if model.path.startswith("lightgbm."):
        booster = read_lightgbm(saved, int(state.get("best_iteration") or 0))
    else:
        booster = read_xgboost(bytes(saved), stops_at_best=is_wrapped)
        if names := state.get("feature_names"):  # before 1.4 they were kept outside the model
            is_made_up = names == [f"f{index}" for index in range(len(names))]
            booster = replace(booster, names=None if is_made_up else tuple(map(str, names)))
    if not isinstance(model.get("objective"), str | None):
        raise NeedsCode(f"a {model.name} with a custom objective")
    if is_wrapped and bool(booster.classes) != model.name.endswith("Classifier"):
        raise NeedsCode(f"a {model.name} with an objective of another kind")
    return booster


def classes_of(model: Record) -> Any:
    """None for a regressor."""
    count = booster_of(model).classes
    labels = model.get("classes_", model.get("_classes"))
    if not count:
        return None
    if labels is not None and len(labels) != count:
        raise ValueError("the labels do not match the scores")
    return np.arange(count) if labels is None else labels

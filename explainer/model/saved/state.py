"""Our saved format: a Model as plain JSON values. docs/saved-trees.md describes it."""

from collections.abc import Sequence
from math import isfinite
from typing import Any, get_args

import msgspec
import numpy as np

from explainer.errors import ExplainerError
from explainer.model.evidence import Model
from explainer.model.saved.checks import check_model
from explainer.model.saved.conversion import from_format, to_format
from explainer.model.saved.format_2 import SavedModel2

FORMAT = 2


def to_state(model: Model) -> dict[str, Any]:
    return {"explainer": "tree", "format": FORMAT, **_plain(to_format(model))}


def from_state(state: Any, name: str = "The file") -> Model:
    """`name` is what an error calls the place that the state came from."""
    if not _is_marked(state) or type(state.get("format")) is not int or state["format"] < 1:
        raise ExplainerError(f"{name} is not a tree saved by `explain fit`. Give one that is.")
    if state["format"] > FORMAT:
        raise ExplainerError(
            f"{name} was saved by a newer Explainer, in a format after {FORMAT}. "
            "Upgrade Explainer to read it."
        )
    try:
        # Format 1 reads as format 2: fields that were dropped are ignored, and the new ones have
        # defaults.
        model: Model = from_format(_convert(state, SavedModel2))
        check_model(model)
    except (ValueError, OverflowError) as fault:
        raise ExplainerError(
            f"{name} holds a damaged tree ({str(fault)[:200]}). Save it again with `explain fit`."
        ) from None
    return model


def _is_marked(value: object) -> bool:
    marker = value.get("explainer") if isinstance(value, dict) else None
    return isinstance(marker, str) and marker == "tree"


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return float(value) if isfinite(value) else str(value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Sequence):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        return _plain(value.item())
    if isinstance(value, np.ndarray):
        flat = value.ravel().tolist()
        values = flat if np.isfinite(value).all() else _plain(flat)
        return {"shape": list(value.shape), "values": values}
    return {str(key): _plain(item) for key, item in value.items()}


def _convert(value: object, hint: Any) -> Any:
    try:
        # Not strict, so that "inf" is read as a number, and the key "3" as an integer.
        return msgspec.convert(value, hint, strict=False, dec_hook=_array)
    except msgspec.ValidationError as fault:
        raise ValueError(fault) from None


def _array(hint: Any, value: object) -> Any:
    (dtype,) = get_args(get_args(hint)[1])  # the hint is ndarray[shape, dtype[...]]
    parts = _convert(value, dict[str, Any])
    items = _convert(parts.get("values"), list[float] if dtype is np.float64 else list[int])
    return np.array(items, dtype).reshape(_convert(parts.get("shape"), list[int]))

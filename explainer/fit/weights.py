"""The weights that a caller gives to rows and to classes."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from explainer.errors import UsageError
from explainer.model.schema import Floats, Rows

ClassWeight = Literal["balanced"] | Mapping[Any, float]


def sample_weights(given: Any, count: int) -> Floats | None:
    if given is None:
        return None
    weights = _checked(given, "sample_weight")
    if weights.shape != (count,):
        raise UsageError(f"sample_weight must hold one number for each of the {count:,} rows.")
    return weights


def class_weights(given: ClassWeight, rows: Rows) -> Floats:
    """The weight of each row's class. A class that is not listed weighs 1."""
    assert rows.outcome is not None
    classes, labels = rows.schema.classes, rows.outcome.astype(np.intp)
    if isinstance(given, str) and given == "balanced":
        counts = np.bincount(labels)
        return np.asarray(len(rows) / (np.count_nonzero(counts) * counts[labels]))
    if not isinstance(given, Mapping):
        raise UsageError(f'class_weight must be "balanced" or a dict by label, not {given!r}.')
    # A rare class may be absent from one fold, so a stray label is a slip only if one is missing.
    strays = [label for label in given if label not in classes]
    if strays and (missing := [label for label in classes if label not in given]):
        raise UsageError(
            f"class_weight names {strays[0]!r}, which is not a label in y. "
            f"It has no weight for {missing[0]!r}: key it by the labels as they are in y."
        )
    return _checked([given.get(label, 1.0) for label in classes], "class_weight")[labels]


def _checked(given: Any, name: str) -> Floats:
    fault = UsageError(f"{name} must hold finite numbers, none negative and not all zero.")
    try:
        weights = np.asarray(given, dtype=np.float64)
    except (TypeError, ValueError):
        raise fault from None
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise fault
    return weights

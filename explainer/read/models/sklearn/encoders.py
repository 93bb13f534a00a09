"""Steps that fill blanks, encode categories or sort numbers into bins."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explainer.model.schema import Bools, Floats, Label
from explainer.read.models.files.arrays import listed
from explainer.read.models.files.records import NeedsCode, Record, path_of
from explainer.read.models.sklearn.features import (
    TO_FLOAT32,
    Feature,
    Step,
    Values,
    around,
    is_blank,
    just_under,
)

_PANDAS_BLANKS = ("pandas._libs.missing.NA", "pandas.NA", "pandas.api.typing.NA")


def label_of(value: Any) -> Any:
    """A plain Python value; NaN for pandas' blank."""
    if isinstance(value, np.generic) and value.dtype.kind not in "Mm":
        value = value.item()
    if isinstance(value, bytes):
        return value.decode()
    if value is None or isinstance(value, str | int | float):
        return value
    if _is_pandas_blank(value):
        return np.nan
    kind = value.name if isinstance(value, Record) else type(value).__name__
    raise NeedsCode(f"labels of the type {kind}")


def _is_pandas_blank(value: Any) -> bool:
    return path_of(value) in _PANDAS_BLANKS or type(value).__name__ == "NAType"


def labels_of(values: Any) -> list[Any]:
    return [label_of(value) for value in values]


def _cuts_around(labels: Sequence[Any]) -> tuple[float, ...]:
    return around(*(float(label) for label in labels if isinstance(label, int | float)))


class _Marker:
    """The value that an imputer takes for a blank: usually NaN, sometimes 0, -999 or "?"."""

    def __init__(self, imputer: Record) -> None:
        self.value = label_of(imputer["missing_values"])
        self.is_nan = self.value != self.value

    def finds(self, values: Values) -> Bools:
        return is_blank(values) if self.is_nan else np.asarray(values == self.value, dtype=bool)

    def step(self, apply: Any, **facts: Any) -> Step:
        labels = () if self.is_nan else (self.value,)
        is_number = not self.is_nan and isinstance(self.value, int | float)
        step = Step(apply, is_blank if is_number else None, _cuts_around(labels), labels=labels)
        return replace(step, expects_blanks=self.is_nan, **facts)


def filled(imputer: Record, index: int, feature: Feature) -> Feature:
    marker, fill = _Marker(imputer), label_of(imputer["statistics_"][index])
    if imputer.get("_fill_dtype") == np.float32:
        fill = float(np.float32(fill))

    def apply(values: Values) -> Values:
        found, kind = marker.finds(values), float if values.dtype.kind in "iu" else values.dtype
        result = values.astype(kind if isinstance(fill, int | float) or not found.any() else object)
        if found.any():
            result[found] = fill
        return result

    is_number = marker.is_nan and isinstance(fill, int | float) and fill == fill
    return feature.then(marker.step(apply, line=(1.0, 0.0), fill=fill if is_number else None))


def is_kept(imputer: Record, index: int) -> bool:
    """A column that was wholly blank in training has no statistic, and is dropped."""
    always = imputer["strategy"] == "constant" and imputer.version < (1, 8)
    fill = label_of(imputer["statistics_"][index])
    return bool(always or imputer.get("keep_empty_features") or fill == fill)


def blank_flag(indicator: Record, feature: Feature) -> Feature:
    marker = _Marker(indicator)
    return feature.then(marker.step(lambda x: marker.finds(x).astype(float), discrete=True))


def never_blank(indicator: Record, feature: Feature) -> Feature:
    """What a strict MissingIndicator does with a column that had no blank in training."""
    marker = _Marker(indicator)
    step = marker.step(lambda x: np.zeros(len(x)), discrete=True, refuses=marker.finds)
    return feature.then(replace(step, expects_blanks=False))


def positions(categories: Sequence[Any], strict: bool) -> Step:
    """Gives each value's position among the categories; one past the end if it is unknown."""
    known: dict[Label | None, int] = {c: i for i, c in enumerate(categories) if c == c}
    unknown = len(categories)
    blank = next((i for i, c in enumerate(categories) if c != c), unknown)

    def apply(values: Values) -> Floats:
        found = [
            known.get(value, unknown) if value == value else blank for value in values.tolist()
        ]
        return np.array(found, dtype=float)

    return Step(
        apply,
        (lambda values: apply(values) == unknown) if strict else None,
        _cuts_around(list(known)),
        discrete=True,
        labels=tuple(known),
        encodes=True,
        expects_blanks=blank != unknown,
    )


def _lookup(table: Any) -> Step:
    numbers = np.array(table, dtype=float)
    return Step(lambda x: numbers[x.astype(np.intp)], discrete=True)


def _flags(feature: Feature, wanted: Sequence[int], sparse: bool) -> list[Feature]:
    def flag(position: int) -> Step:
        return Step(lambda x: (x == position).astype(float), discrete=True)

    return [replace(feature.then(flag(position)), sparse=sparse) for position in wanted]


def _grouped(encoder: Record, index: int, count: int) -> tuple[list[int], bool]:
    """Each category's position once the infrequent ones share the last, and whether any do."""
    mappings = encoder.get("_default_to_infrequent_mappings")
    if not encoder.get("_infrequent_enabled") or mappings[index] is None:
        return list(range(count)), False
    groups = [int(group) for group in mappings[index]]
    if max(groups) >= count:
        raise ValueError("more groups than categories")
    return groups + list(range(len(groups), count)), True


def one_hot(encoder: Record, index: int, feature: Feature) -> list[Feature]:
    if encoder.get("_categorical_features", "all") != "all" or encoder.get("n_values"):
        raise NeedsCode("a OneHotEncoder with categorical_features or n_values")
    categories = labels_of(encoder["categories_"][index])
    groups, has_infrequent = _grouped(encoder, index, len(categories))
    policy = encoder["handle_unknown"]
    unknown = max(groups) if has_infrequent and policy in ("infrequent_if_exist", "warn") else -1
    drops = encoder.get("_drop_idx_after_grouping", encoder.get("drop_idx_"))
    dropped = None if drops is None else drops[index]
    step = positions(categories, policy == "error")
    if encoder.version < (0, 24):
        step = replace(step, refuses=step.refuses or is_blank)  # as in `ordinal`
    coded = feature.then(step, _lookup([*groups, unknown]))
    wanted = [group for group in range(max(groups) + 1) if group != dropped]
    is_sparse = encoder.get("sparse_output", encoder.get("sparse"))
    return _flags(coded, wanted, bool(is_sparse))


def ordinal(encoder: Record, index: int, feature: Feature) -> list[Feature]:
    categories = labels_of(encoder["categories_"][index])
    groups, _ = _grouped(encoder, index, len(categories))
    blank = encoder.get("encoded_missing_value", np.nan)
    codes = [group if c == c else blank for c, group in zip(categories, groups, strict=True)]
    strict = encoder.get("handle_unknown", "error") == "error"
    step = positions(categories, strict)
    if encoder.version < (1, 0):  # it refused a blank even where it took an unknown label
        refuses = step.refuses or is_blank
        step = replace(step, refuses=refuses)
    return [feature.then(step, _lookup([*codes, 0 if strict else encoder["unknown_value"]]))]


def target(encoder: Record, index: int, feature: Feature) -> list[Feature]:
    coded = feature.then(positions(labels_of(encoder["categories_"][index]), strict=False))
    means = listed(np.ravel(encoder["target_mean_"])) or []
    tables = encoder["encodings_"][index * len(means) : (index + 1) * len(means)]
    return [coded.then(_lookup([*table, mean])) for table, mean in zip(tables, means, strict=True)]


def binarizer(step: Record, _: int, feature: Feature) -> list[Feature]:
    cut = float(step["threshold"])
    return [feature.then(Step(lambda x: (x > cut).astype(float), is_blank, (cut,), discrete=True))]


def bins(step: Record, index: int, feature: Feature) -> list[Feature]:
    inner = np.array(step["bin_edges_"][index], dtype=float)[1:-1]
    if path_of(step.get("dtype")) == "numpy.float32":
        feature = feature.then(TO_FLOAT32)
    if step.version < (1, 1):
        feature = feature.then(Step(lambda x: x + (1e-8 + 1e-5 * np.abs(x))))
    cuts = tuple(just_under(edge) for edge in inner)
    binned = feature.then(
        Step(lambda x: np.searchsorted(inner, x, "right").astype(float), is_blank, cuts, True)
    )
    if step["encode"] == "ordinal":
        return [binned]
    return _flags(binned, range(len(inner) + 1), sparse=step["encode"] == "onehot")

"""Steps from a number to a number. Each repeats scikit-learn's operations in their order."""

from collections.abc import Callable
from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np

from explainer.model.schema import Floats
from explainer.read.models.files.records import NeedsCode, Record, path_of, record_of
from explainer.read.models.sklearn.features import Feature, Moments, Step, around, plain, straight

_SPREADS = 4.0  # standard deviations either side of the mean that count as plausible
QUANTILE_MARGIN = 1e-7  # how near to 0 and 1 a QuantileTransformer lets a rank come


def standard(scaler: Record, index: int, feature: Feature) -> list[Feature]:
    return [feature.then(_standardise(scaler, index, feature.sparse))]


def _standardise(scaler: Record, index: int, sparse: bool) -> Step:
    mean = None if scaler["mean_"] is None else float(scaler["mean_"][index])
    scale = float(scaler["scale_"][index]) if scaler["with_std"] else 1.0
    seen = scaler["n_samples_seen_"]  # per column only where there were blanks
    has_extent = mean is not None and scaler["with_std"]
    middle = mean or 0.0
    return _shift_and_divide(
        middle if scaler["with_mean"] else 0.0,
        scale,
        sparse,
        scaler,
        expects_blanks=isinstance(seen, np.ndarray)
        and seen.size > 1
        and bool(seen[index] < seen.max()),
        extent=(middle - _SPREADS * scale, middle + _SPREADS * scale) if has_extent else None,
        moments=_moments(scaler, index),
    )


def _moments(scaler: Record, index: int) -> Moments | None:
    if scaler["mean_"] is None or scaler.get("var_") is None:
        return None
    rows = int(np.max(scaler["n_samples_seen_"]))
    return Moments(rows, float(scaler["mean_"][index]), float(scaler["var_"][index]))


def _shift_and_divide(
    centre: float, scale: float, sparse: bool, scaler: Record, **facts: Any
) -> Step:
    if sparse:
        return straight(1 / scale, 0.0, **facts)

    def apply(x: Floats) -> Floats:
        if x.dtype != np.float32 or (scaler.name == "StandardScaler" and scaler.version >= (1, 8)):
            return (x - centre) / scale
        # It works in place: in float64, rounding each result.
        shifted = np.subtract(x, centre, dtype=float).astype(x.dtype)
        return np.asarray(np.divide(shifted, scale, dtype=float).astype(x.dtype))

    return Step(apply, line=(1 / scale, -centre / scale), **facts)


def robust(scaler: Record, index: int, feature: Feature) -> list[Feature]:
    centre = float(scaler["center_"][index]) if scaler["with_centering"] else 0.0
    scale = float(scaler["scale_"][index]) if scaler["with_scaling"] else 1.0
    step = _shift_and_divide(centre, scale, feature.sparse, scaler)
    if scaler["with_centering"] and scaler["with_scaling"]:
        reach = _SPREADS * scale / 1.35  # a normal curve's quartiles are 1.35 deviations apart
        step = replace(step, extent=(centre - reach, centre + reach))
    return [feature.then(step)]


def min_max(scaler: Record, index: int, feature: Feature) -> list[Feature]:
    extent = float(scaler["data_min_"][index]), float(scaler["data_max_"][index])
    step = straight(float(scaler["scale_"][index]), float(scaler["min_"][index]), extent=extent)
    return [feature.then(step, *_clip(scaler, *scaler["feature_range"]))]


def max_abs(scaler: Record, index: int, feature: Feature) -> list[Feature]:
    scale = float(scaler["scale_"][index])
    step = _shift_and_divide(0.0, scale, feature.sparse, scaler, extent=(-scale, scale))
    return [feature.then(step, *_clip(scaler, -1.0, 1.0))]


def _clip(scaler: Record, low: float, high: float) -> list[Step]:
    return [capped(low, high)] if scaler.get("clip") else []


def capped(low: float, high: float) -> Step:
    formula = f"min(max({{x}}, {plain(low)}), {plain(high)})"
    return Step(lambda x: np.clip(x, low, high), formula=formula)


def power(transformer: Record, index: int, feature: Feature) -> list[Feature]:
    exponent = float(transformer["lambdas_"][index])
    if transformer["method"] == "box-cox":
        steps = [_box_cox(exponent)]
    else:
        steps = [_yeo_johnson(exponent, by_logs=transformer.version >= (1, 9))]
    if transformer["standardize"]:
        steps.append(_standardise(record_of(transformer["_scaler"]), index, sparse=False))
    return [feature.then(*steps)]


def _box_cox(exponent: float) -> Step:
    def apply(x: Floats) -> Floats:
        return np.log(x) if abs(exponent) < 1e-19 else np.expm1(exponent * np.log(x)) / exponent

    shown = plain(exponent)
    formula = f"({{x}}^{shown} − 1) / {shown}" if exponent else "ln({x})"
    return Step(apply, lambda x: x <= 0, around(0.0), formula=formula, undefined_to=0.0)


def _yeo_johnson(exponent: float, by_logs: bool) -> Step:
    def half(size: Floats, bend: float) -> Floats:
        if abs(bend) < np.spacing(1.0):
            return np.log1p(size)
        grown = np.expm1(bend * np.log1p(size)) if by_logs else np.power(size + 1, bend) - 1
        return np.asarray(grown / bend)

    return Step(
        lambda x: np.where(x >= 0, half(x, exponent), -half(-x, 2 - exponent)),
        formula=f"Yeo–Johnson({{x}}, {plain(exponent)})",
        spelled_out=False,
    )


def quantile(transformer: Record, index: int, feature: Feature) -> list[Feature]:
    if feature.sparse:
        raise NeedsCode("a QuantileTransformer on sparse columns")
    marks = np.array(transformer["quantiles_"][:, index], dtype=float)
    ranks = np.array(transformer["references_"], dtype=float)
    normal = transformer["output_distribution"] == "normal"

    def apply(x: Floats) -> Floats:
        rank = 0.5 * (np.interp(x, marks, ranks) - np.interp(-x, -marks[::-1], -ranks[::-1]))
        rank[x + QUANTILE_MARGIN > marks[-1] if normal else x == marks[-1]] = 1.0
        rank[x - QUANTILE_MARGIN < marks[0] if normal else x == marks[0]] = 0.0
        return np.where(np.isnan(x), np.nan, _normal_score(rank) if normal else rank)

    formula = "normal score({x})" if normal else "rank({x})"
    extent = float(marks[0]), float(marks[-1])
    return [feature.then(Step(apply, formula=formula, spelled_out=False, extent=extent))]


def _normal_score(ranks: Floats) -> Floats:
    least = QUANTILE_MARGIN - np.spacing(1.0)
    inside = np.clip(np.nan_to_num(ranks), least, 1 - least)
    return np.fromiter(map(NormalDist().inv_cdf, inside.tolist()), float, len(inside))


def _from(start: float, function: Callable[..., Any], formula: str) -> Step:
    """A function that gives NaN, and so a blank, below `start`."""
    cuts = around(start)
    undefined_to = cuts[0] if function is np.sqrt else start
    return Step(function, cuts=cuts, formula=formula, undefined_to=undefined_to)


_FUNCTIONS = {
    "numpy.log": _from(0.0, np.log, "ln({x})"),
    "numpy.log2": _from(0.0, np.log2, "log₂({x})"),
    "numpy.log10": _from(0.0, np.log10, "log₁₀({x})"),
    "numpy.log1p": _from(-1.0, np.log1p, "ln(1 + {x})"),
    "numpy.sqrt": _from(0.0, np.sqrt, "√({x})"),
    "numpy.cbrt": Step(np.cbrt, formula="∛({x})"),
    "numpy.exp": Step(np.exp, formula="exp({x})"),
    "numpy.exp2": Step(np.exp2, formula="2^({x})"),
    "numpy.expm1": Step(np.expm1, formula="(exp({x}) − 1)"),
    "numpy.arcsinh": Step(np.arcsinh, formula="arsinh({x})"),
    "numpy.sinh": Step(np.sinh, formula="sinh({x})"),
    "numpy.arctan": Step(np.arctan, formula="arctan({x})"),
    "numpy.tanh": Step(np.tanh, formula="tanh({x})"),
    "numpy.square": Step(np.square, cuts=(0.0,), formula="({x})²"),
    "numpy.absolute": Step(np.absolute, cuts=(0.0,), formula="|{x}|"),
    "numpy.negative": straight(-1.0, 0.0),
}


def known_function(function: Any, keywords: Any) -> Step:
    path = path_of(function)
    if keywords or path not in _FUNCTIONS:
        name = path.rpartition(".")[2]
        which = "a custom function" if name == "function" else f'the function "{name}"'
        raise NeedsCode(f"a FunctionTransformer with {which}")
    return _FUNCTIONS[path]

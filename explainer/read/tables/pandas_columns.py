"""The columns of a pandas frame or a numpy array, as cells."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explainer.read.tables.cells import Cells, CodedCells, TypedCells, as_written, plain


def numpy_cells(values: NDArray[Any]) -> Cells:
    match values.dtype.kind:
        case "m":
            return TypedCells(values / np.timedelta64(1, "D"))
        case "M":
            return TypedCells(values)
        case "f":
            return TypedCells(values, finite=is_finite(values))
        case "b" | "i" | "u":
            return TypedCells(values, finite=True)
        case "S":
            return CodedCells.of(values.astype(str).tolist())
    return CodedCells.of(values.tolist())


def is_finite(numbers: NDArray[Any]) -> bool:
    with np.errstate(all="ignore"):
        return bool(np.isfinite(numbers.sum()))


def pandas_cells(series: Any) -> Cells:
    dtype = series.dtype
    if dtype.kind == "m" and not isinstance(dtype, np.dtype):  # durations that pyarrow holds
        return pandas_cells(series.astype(dtype.numpy_dtype))
    if isinstance(dtype, np.dtype) and dtype.kind not in "mM":
        return _object_cells(series) if dtype.kind == "O" else numpy_cells(series.to_numpy())
    if dtype.name == "category":
        codes, labels = series.cat.codes.to_numpy(), dtype.categories.tolist()
        return CodedCells(codes, labels, categorical=True, ordered=dtype.ordered)
    if getattr(dtype, "tz", None) is not None:
        return TypedCells(series.dt.tz_localize(None).to_numpy(), stored=series.array)
    if isinstance(dtype, np.dtype):
        cells = numpy_cells(series.to_numpy())
        assert isinstance(cells, TypedCells)
        return replace(cells, stored=series.array)
    if dtype.kind in "iuf" and not series.hasnans:  # a nullable number
        return numpy_cells(series.to_numpy())
    if dtype.kind in "iuf":
        return TypedCells(series.to_numpy(np.float64, na_value=np.nan), stored=series.array)
    codes, labels = series.factorize()
    if dtype.name.startswith("period"):  # read as they would be from a CSV
        return as_written(CodedCells(codes, list(map(str, labels))))
    return CodedCells(codes, labels.tolist())


def _object_cells(series: Any) -> CodedCells:
    try:
        codes, labels = series.factorize()
    except TypeError:  # lists or dicts in the cells
        return CodedCells.of(series.tolist())
    # pandas takes None for NaN, but an encoder may have learned them as two categories.
    blanks = np.flatnonzero(codes < 0)
    nones = blanks[[value is None for value in series.to_numpy()[blanks]]]
    codes[nones] = len(labels)
    values = list(map(plain, labels))
    return CodedCells(codes, [*values, None] if len(nones) else values)

"""The columns of a Parquet file or a polars frame, as cells."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explainer.arrow import encode, to_numpy
from explainer.read.tables.cells import Cells, CodedCells, TypedCells
from explainer.read.tables.pandas_columns import numpy_cells, pandas_cells


def arrow_cells(column: Any) -> Cells:
    """`column` is a ChunkedArray."""
    kind = column.type
    if isinstance(kind, pa.BaseExtensionType):
        return _extension_cells(column)
    if pa.types.is_dictionary(kind):
        return dictionary_cells(column, categorical=True)
    if pa.types.is_integer(kind) and not column.null_count and kind != pa.uint64():
        return TypedCells(to_numpy(column.cast(pa.int64()), np.int64, 0))
    if pa.types.is_floating(kind):
        numbers = to_numpy(column.cast(pa.float64()), np.float64, np.nan)
        return TypedCells(numbers, stored=numbers.astype("f4") if kind == pa.float32() else None)
    if pa.types.is_timestamp(kind) or pa.types.is_duration(kind):
        return pandas_cells(column.to_pandas())
    if pa.types.is_date(kind):
        return numpy_cells(column.to_numpy())
    if pa.types.is_time(kind):  # as text, since Python's own times have no nanoseconds
        return CodedCells(*encode(pc.replace_substring_regex(column.cast("string"), r"\.0+$", "")))
    if pa.types.is_null(kind):
        return CodedCells.of(column.to_pylist())
    try:
        return CodedCells(*encode(column))
    except pa.ArrowNotImplementedError:  # lists and records
        return CodedCells.of(column.to_pylist())


def dictionary_cells(column: Any, *, categorical: bool) -> CodedCells:
    merged = column.combine_chunks()
    codes = to_numpy(pa.chunked_array([merged.indices.cast(pa.int32())]), np.int32, -1)
    labels = merged.dictionary.to_pylist()
    return CodedCells(codes, labels, categorical=categorical, ordered=column.type.ordered)


def _extension_cells(column: Any) -> Cells:
    """Periods and intervals are pandas's own. UUIDs and JSON are text."""
    if column.type.extension_name.startswith("pandas."):
        return pandas_cells(column.to_pandas())
    return CodedCells.of(column.to_pylist())

"""An engine's answer as cells. As in a Parquet file, they are typed and letter for letter."""

from decimal import Decimal
from typing import Any

import pyarrow as pa

from explainer.read.tables.arrow_columns import arrow_cells
from explainer.read.tables.cells import Cells, CodedCells, as_written


def cells_of(column: Any) -> Cells:
    """From a pyarrow array or a list."""
    if not isinstance(column, list) and pa.types.is_decimal(column.type):
        column = column.to_pylist()
    if isinstance(column, list):
        if Decimal in set(map(type, column)):
            column = list(map(_as_compared, column))
        try:
            typed = pa.array(column)
        except (pa.ArrowException, OverflowError):  # SQLite lets a column mix numbers and text
            return CodedCells.of(column)
        if isinstance(typed.type, pa.BaseExtensionType) or pa.types.is_nested(typed.type):
            return CodedCells.of([None if value is None else str(value) for value in column])
        column = pa.chunked_array([typed])
    cells = arrow_cells(column)
    return cells if is_text(cells) else as_written(cells)


def as_list(column: Any) -> list[Any]:
    return column if isinstance(column, list) else list(column.to_pylist())


def joined(column: Any, more: Any) -> Any:
    if isinstance(column, list):
        return column + more
    return pa.chunked_array(column.chunks + more.chunks, column.type)


def is_text(cells: Cells) -> bool:
    return isinstance(cells, CodedCells) and any(isinstance(each, str) for each in cells.labels)


def _as_compared(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value.as_tuple().exponent == 0 else float(value)
    return value

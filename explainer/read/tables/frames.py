"""Tables that are already typed: frames, arrays, lists and one case."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explainer.errors import ExplainerError, UsageError
from explainer.model.schema import placeholder_names
from explainer.read.tables.cells import Cells, CodedCells, Table, TypedCells, as_written
from explainer.read.tables.pandas_columns import is_finite, numpy_cells, pandas_cells


def read_live(source: Any) -> Table:
    if _is_pandas(source):
        return _pandas_frame(source) if source.ndim == 2 else _pandas_case(source)
    if hasattr(source, "toarray"):  # first, because one kind of sparse matrix is a dict
        return _array(source.toarray())
    if isinstance(source, Mapping):
        return _mapping(source)
    if hasattr(source, "collect"):  # a lazy polars frame
        source = source.collect()
    if hasattr(source, "__arrow_c_stream__") and hasattr(source, "columns"):
        import pyarrow as pa

        return _arrow_table(source.to_arrow() if hasattr(source, "to_arrow") else pa.table(source))
    if isinstance(source, list | tuple):
        return _listed(source)
    if hasattr(source, "__array__"):
        return _array(np.asarray(source))
    raise UsageError(
        f"A {type(source).__name__} is not a table. "
        "Give a file's path, a DataFrame, an array or an (X, y) pair."
    )


def with_outcomes(table: Table, outcomes: Any) -> Table:
    """The table of an (X, y) pair, with `y` as its last column."""
    name, cells = _outcome_column(outcomes)
    if len(cells) != len(table):
        raise ExplainerError(
            f"X has {len(table):,} rows but y has {len(cells):,}. Give one outcome for each row."
        )
    target = name or "outcome"
    while target in table.names:
        target += "_"
    return replace(
        table,
        names=(*table.names, target),
        columns=(*table.columns, cells),
        target=target,
        target_is_named=target == name,
    )


def _is_pandas(source: Any) -> bool:
    return hasattr(source, "iloc")


def _outcome_column(outcomes: Any) -> tuple[str | None, Cells]:
    if hasattr(outcomes, "__array__") and not hasattr(outcomes, "shape"):
        outcomes = np.asarray(outcomes)
    if not hasattr(outcomes, "shape") or hasattr(outcomes, "__next__"):
        if not hasattr(outcomes, "__iter__") or isinstance(
            outcomes, str | Mapping | set | frozenset
        ):
            raise UsageError("y must hold one outcome for each row: a Series, an array or a list.")
        outcomes = np.array(list(outcomes), dtype=object)
    if len(outcomes.shape) == 1:
        name = getattr(outcomes, "name", None)
        return name if isinstance(name, str) else None, _column(outcomes)
    table = read_live(outcomes)
    if len(table.columns) != 1:
        raise ExplainerError(f"y has {len(table.columns)} columns. Give one outcome at a time.")
    return table.names[0] if table.named else None, table.columns[0]


def _column(values: Any) -> Cells:
    if _is_pandas(values):
        return pandas_cells(values)
    if hasattr(values, "to_arrow"):
        import pyarrow as pa

        from explainer.read.tables.arrow_columns import arrow_cells

        return arrow_cells(pa.chunked_array([values.to_arrow()]))
    return numpy_cells(np.asarray(values, dtype=None if hasattr(values, "dtype") else object))


def _array(array: NDArray[Any]) -> Table:
    if array.dtype.names:
        return _mapping({name: array[name] for name in array.dtype.names})
    if array.ndim not in (1, 2):
        raise ExplainerError(f"The data has {array.ndim} dimensions. Give rows and columns.")
    array = np.atleast_2d(array)
    columns: list[Cells]
    if array.dtype.kind == "f":
        array = array.astype(np.float64, copy=False)
        finite = is_finite(array)  # one pass along memory, not a strided one per column
        columns = [TypedCells(column, finite=finite) for column in array.T]
    else:
        columns = [numpy_cells(column) for column in array.T]
    return Table(placeholder_names(len(columns)), tuple(columns), named=False)


def _listed(rows: Sequence[Any]) -> Table:
    if rows and all(isinstance(row, Mapping) for row in rows):
        names = dict.fromkeys(name for row in rows for name in row)
        return _mapping({name: [row.get(name, np.nan) for row in rows] for name in names})
    if len({len(row) if _is_many(row) else None for row in rows}) > 1:
        raise ExplainerError("The rows of the data differ in length. Give each the same columns.")
    return _array(np.array(rows, dtype=object))


def _is_many(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes)


def _mapping(source: Mapping[Any, Any]) -> Table:
    """Columns by name, or one case, whose values may have been typed on a command line."""
    names, values = tuple(map(str, source)), list(source.values())
    if not any(map(_is_many, values)):
        return Table(
            names, tuple(as_written(CodedCells.of([value])) for value in values), is_case=True
        )
    if not all(map(_is_many, values)) or len(set(map(len, values))) > 1:
        raise ExplainerError("The columns of the data differ in length. Give each the same rows.")
    return Table(names, tuple(map(_column, _in_row_order(values))))


def _in_row_order(columns: list[Any]) -> list[Any]:
    """`DataFrame.to_dict()` gives each column as a dict, by row label. A Series has labels too."""
    indexes = [column.index for column in columns if _is_pandas(column)]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise ExplainerError(
            "The columns of the data are Series with different indexes. Join them in a DataFrame."
        )
    if not any(isinstance(column, Mapping | set | frozenset) for column in columns):
        return columns
    if not all(isinstance(each, Mapping) and each.keys() == columns[0].keys() for each in columns):
        raise ExplainerError(
            "The columns of the data do not show which values share a row. Give each as a list."
        )
    return [[column[row] for row in columns[0]] for column in columns]


def _pandas_frame(frame: Any) -> Table:
    columns = tuple(pandas_cells(series) for _, series in frame.items())
    return _labelled(list(frame.columns), columns, frame)


def _pandas_case(series: Any) -> Table:
    return _labelled(list(series.index), tuple(CodedCells.of([value]) for value in series), None)


def _labelled(labels: list[Any], columns: tuple[Cells, ...], frame: Any) -> Table:
    named = labels != list(range(len(labels)))
    names = tuple(map(str, labels)) if named else placeholder_names(len(labels))
    return Table(names, columns, named=named, frame=frame)


def _arrow_table(table: Any) -> Table:
    from explainer.read.tables.arrow_columns import arrow_cells

    return Table(tuple(table.column_names), tuple(map(arrow_cells, table.columns)))

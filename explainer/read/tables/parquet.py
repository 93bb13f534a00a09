"""Parquet, whole or a part at a time."""

import binascii
import os
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from explainer.errors import ExplainerError
from explainer.limits import MAX_TABLE_BYTES, MAX_TABLE_CELLS
from explainer.read.tables.arrow_columns import arrow_cells, dictionary_cells
from explainer.read.tables.cells import (
    PANDAS_INDEX,
    Cells,
    CodedCells,
    Table,
    as_written,
    check_names,
)
from explainer.read.tables.header import empty_error, too_large_error

PART_CELLS = 2**20
BUFFER_BYTES = 2**16  # for each column; with none, a whole row group is held


def read_parquet(path: Path) -> Table:
    with _opened(path) as source:
        file = _with_types_known(source)
        names = _names(file, path)
        _check_size(file.metadata, path)
        # As a dictionary, a long text that a million rows share is held once.
        texts = [field.name for field in file.schema_arrow if _is_text(field.type)]
        stored = pyarrow.parquet.ParquetFile(source, read_dictionary=texts).read()
        stored = _with_seconds(stored, _saved_in_seconds(file))
        columns = [
            dictionary_cells(stored[name], categorical=False)
            if name in texts
            else _cells(stored[name])
            for name in names
        ]
    return Table(names, tuple(columns), path.name)


def parquet_parts(path: Path) -> Iterator[tuple[Table, float]]:
    """The rows in order, each part with the share of them that is done after it."""
    with _opened(path) as source:
        file = _with_types_known(source, buffer_size=BUFFER_BYTES, pre_buffer=False)
        names, first, in_seconds = _names(file, path), 0, _saved_in_seconds(file)
        for batch in file.iter_batches(max(PART_CELLS // len(names), 1_000), use_threads=False):
            stored = _with_seconds(pa.Table.from_batches([batch]), in_seconds)
            columns = tuple(_cells(stored[name]) for name in names)
            table = Table(names, columns, path.name, place=partial(_row_number, first))
            first += len(batch)
            yield table, first / file.metadata.num_rows


def stored_names(path: Path) -> list[str]:
    with _opened(path) as source:
        return list(pyarrow.parquet.read_schema(source).names)


def duration_units(path: Path) -> dict[str, str]:
    """By column. Only Arrow's note in the file tells a duration from a count of its ticks."""
    with _opened(path) as source:
        schema = pyarrow.parquet.read_schema(source)
    return {field.name: field.type.unit for field in schema if pa.types.is_duration(field.type)}


def _row_number(first: int, row: int) -> str:
    return Table.place(first + row)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with pa.OSFile(os.fsencode(path)) as source:
            yield source
    except (pa.ArrowException, OSError, OverflowError, UnicodeError, binascii.Error) as error:
        if isinstance(error, MemoryError):
            raise
        raise ExplainerError(
            f"{path.name} cannot be read as Parquet ({str(error).splitlines()[0]}). Save it again."
        ) from None


def _with_types_known(source: Any, **options: Any) -> Any:
    """pyarrow takes periods for integers until pandas has handed it one."""
    file = pyarrow.parquet.ParquetFile(source, **options)
    extensions = ((f.metadata or {}).get(b"ARROW:extension:name", b"") for f in file.schema_arrow)
    if not any(name.startswith(b"pandas.") for name in extensions):
        return file
    import pandas as pd

    pa.array(pd.PeriodIndex([], freq="M").array)
    return pyarrow.parquet.ParquetFile(source, **options)


def _saved_in_seconds(file: Any) -> list[str]:
    """Parquet has no such timestamps, so only Arrow's note in the file tells of them."""
    note = (file.metadata.metadata or {}).get(b"ARROW:schema")
    saved = pa.ipc.read_schema(pa.py_buffer(b64decode(note))) if note else ()
    return [f.name for f in saved if pa.types.is_timestamp(f.type) and f.type.unit == "s"]


def _with_seconds(stored: Any, names: list[str]) -> Any:
    for at, field in enumerate(stored.schema):
        if field.name in names and pa.types.is_timestamp(field.type):
            seconds = stored[at].cast(pa.timestamp("s", field.type.tz))
            stored = stored.set_column(at, field.name, seconds)
    return stored


def _names(file: Any, path: Path) -> tuple[str, ...]:
    names = tuple(name for name in file.schema_arrow.names if not PANDAS_INDEX.fullmatch(name))
    if not names or not file.metadata.num_rows:
        raise empty_error(path.name)
    check_names(names, path.name)
    return names


def _check_size(about: Any, path: Path) -> None:
    groups = [about.row_group(index) for index in range(about.num_row_groups)]
    cells = sum(g.column(index).num_values for g in groups for index in range(g.num_columns))
    if cells > MAX_TABLE_CELLS:
        raise too_large_error(path.name, f"{MAX_TABLE_CELLS:,} cells")
    if sum(group.total_byte_size for group in groups) > MAX_TABLE_BYTES:
        raise too_large_error(path.name, f"{MAX_TABLE_BYTES // 2**30} GiB unpacked")


def _is_text(kind: Any) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def _cells(column: Any) -> Cells:
    """Text is taken as it is. A number may still match a label that a model learned as text."""
    cells = arrow_cells(column)
    if isinstance(cells, CodedCells) and any(isinstance(label, str) for label in cells.labels):
        return cells
    return as_written(cells)

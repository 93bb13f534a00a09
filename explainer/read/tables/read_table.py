"""Any table that a user may bring, as one `Table`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from explainer.errors import ExplainerError, UsageError, refuse_pipe
from explainer.model.cell_values import is_blank
from explainer.read.tables.cells import UNNAMED, Table
from explainer.read.tables.frames import read_live, with_outcomes
from explainer.read.tables.header import empty_error

Format = Literal["workbook", "parquet", "delimited", "live"]
_SIGNATURES: dict[bytes, Format] = {
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PAR1": "parquet",
}


def read_table(source: Any, *, sheet: str | int | None = None) -> Table:
    """From a path, a frame, an array, a list of rows, an (X, y) pair, or one case."""
    if isinstance(source, Table):
        return source
    if _is_pair(source):
        return with_outcomes(read_table(source[0], sheet=sheet), source[1])
    with _opening(source):
        table = _read(source, sheet)
    if not len(table):
        raise empty_error(table.name)
    return table


def read_parts(source: Any, *, sheet: str | int | None = None) -> Iterator[tuple[Table, float]]:
    """The table in parts, each with the share done after it. Only CSV and Parquet have several."""
    with _opening(source):
        if _format(source) == "delimited":
            from explainer.read.tables.delimited import Delimited

            yield from Delimited(Path(source)).parts()
        elif _format(source) == "parquet":
            from explainer.read.tables.parquet import parquet_parts

            yield from parquet_parts(Path(source))
        else:
            yield read_table(source, sheet=sheet), 1.0


def release_memory() -> None:
    """pyarrow keeps a dropped table's memory for itself, and fresh memory is slow to get."""
    if "pyarrow" in sys.modules:
        import pyarrow as pa

        pa.default_memory_pool().release_unused()


def _read(source: Any, sheet: str | int | None) -> Table:
    """`sheet` is one option for all of a command's tables, so other formats pass over it."""
    match _format(source):
        case "live":
            return read_live(source)
        case "parquet":
            from explainer.read.tables.parquet import read_parquet

            return read_parquet(Path(source))
        case "workbook":
            from explainer.read.tables.workbooks import read_workbook

            return _without_margins(read_workbook(Path(source), sheet))
        case "delimited":
            from explainer.read.tables.delimited import read_delimited

            return _without_margins(read_delimited(Path(source)))


def _format(source: Any) -> Format:
    if not isinstance(source, str | os.PathLike):
        return "live"
    path = Path(source)
    refuse_pipe(path)
    if path.exists() and not path.is_file():
        raise UsageError(f"{path.name or path} is not a file. Give the path of a saved table.")
    with path.open("rb") as file:
        return _SIGNATURES.get(file.read(4), "delimited")


@contextmanager
def _opening(source: Any) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if not isinstance(source, str | os.PathLike):
            raise
        reason = os.strerror(error.errno).lower() if error.errno else "it is damaged"
        raise ExplainerError(
            f"Cannot read {Path(source).name}: {reason}. Check the file's name and folder."
        ) from None


def _is_pair(source: Any) -> bool:
    if not isinstance(source, tuple | list) or len(source) != 2:
        return False
    first = source[0]
    if isinstance(first, list | tuple):
        return bool(first) and isinstance(first[0], list | tuple | dict)
    return isinstance(first, Table) or len(getattr(first, "shape", ())) == 2


def _without_margins(table: Table) -> Table:
    """Drops the columns that have neither a header nor a value."""
    kept = {
        name: cells
        for name, cells in table.cells.items()
        if not name.startswith(UNNAMED)
        or not all(is_blank(label) or not str(label).strip() for label in cells.coded.labels)
    }
    return replace(table, names=tuple(kept), columns=tuple(kept.values()))

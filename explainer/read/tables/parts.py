"""A table a part at a time, so that a list of any length is written in bounded memory."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from explainer.read.tables.cells import Table
from explainer.read.tables.read_table import read_parts


def table_parts(source: Any, *, sheet: str | int | None = None) -> Iterator[tuple[Table, float]]:
    """Each part with the share done after it. Only CSV and Parquet have more than one."""
    if not _is_parquet(source):
        return read_parts(source, sheet=sheet)
    from explainer.read.tables.parquet import parquet_parts

    return parquet_parts(Path(source))


def _is_parquet(source: Any) -> bool:
    if isinstance(source, str | os.PathLike) and os.path.isfile(source):  # noqa: PTH113
        with suppress(OSError), Path(source).open("rb") as file:
            return file.read(4) == b"PAR1"
    return False

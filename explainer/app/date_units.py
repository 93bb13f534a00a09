"""A live model may count a date's ticks, and a file need not say what it counted them in."""

from typing import Any

import numpy as np

from explainer.errors import ExplainerError
from explainer.match.live_frames import live_frame
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.tables.cells import Cells, Table, TypedCells
from explainer.read.tables.column_names import find_columns

ROWS_ASKED = 200


def check_date_units(model: NonTreeModel, table: Table | None) -> None:
    """Refuses dates of no certain unit, if the unit changes what the model answers."""
    if model.scorer is not None or table is None or table.frame is not None:
        return
    names = model.schema.names
    some = table.take(np.arange(0, len(table), 1 + len(table) // ROWS_ASKED))
    frame = live_frame(model, some, names)
    for name, source in zip(names, find_columns(table, names), strict=True):
        if frame[name].dtype.kind != "M" or (source and _has_unit(table.cells[source])):
            continue
        if _depends_on_unit(model, frame, name, table.name):
            raise ExplainerError(
                f'The {model.name} answers differently if the dates in "{name}" are counted in '
                f"seconds or in a finer unit, and {table.name} does not show which it learned. "
                "In Python, give the frame that it takes. Or save Parquet in that finer unit."
            )


def _has_unit(cells: Cells) -> bool:
    """Seconds come back from Parquet as milliseconds, so a model may have learned either."""
    is_timestamp = isinstance(cells, TypedCells) and cells.stored is not None
    return is_timestamp and cells.stored.unit != "s"  # type: ignore[union-attr]


def _depends_on_unit(model: NonTreeModel, frame: Any, name: str, table_name: str) -> bool:
    ask, dates = model.chances_on_frame or model.on_frame, frame[name].dt.floor("s")
    assert ask is not None
    try:
        first, *others = (
            ask(frame.assign(**{name: dates.dt.as_unit(unit)}), table_name)
            for unit in ("s", "ms", "us", "ns")
        )
    except (ExplainerError, ValueError):  # it insists on one unit, or a date is beyond nanoseconds
        return False
    return not all(np.allclose(first, each, equal_nan=True) for each in others)

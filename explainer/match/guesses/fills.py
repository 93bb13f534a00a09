"""Blanks that were filled from other rows, which no recoding of one row can do."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from explainer.match.raw_table import RawColumn
from explainer.model.match_record import PreparationStep
from explainer.model.schema import Bools, Ints
from explainer.read.tables.cells import Cells, TypedCells

MOST_GROUPS_PAIRED, MOST_GROUPINGS = 6, 30


class Fill(NamedTuple):
    column: str
    cells: Cells
    step: PreparationStep


def from_neighbours(columns: Sequence[RawColumn], way: str) -> Iterator[list[Fill]]:
    """Blanks at an end have no such neighbour. They were left, or filled from the other side."""
    blanks = {column: column.blank_rows(by_hand=False) for column in columns}
    has_ends = any(rows[0 if way == "above" else -1] for rows in blanks.values())
    for fills_ends in (True, False) if has_ends else (True,):
        step = PreparationStep(f"filled_from_{way}")
        yield [
            Fill(column.name, column.parts[0].take(_sources(rows, way, fills_ends)), step)
            for column, rows in blanks.items()
        ]


def _sources(is_blank: Bools, way: str, fills_ends: bool) -> Ints:
    """The row that each row's value comes from."""
    rows, recorded = np.arange(len(is_blank)), np.flatnonzero(~is_blank)
    if way == "above":
        places = np.searchsorted(recorded, rows, side="right") - 1
    else:
        places = np.searchsorted(recorded, rows)
    inside = places.clip(0, len(recorded) - 1)
    return np.where((places == inside) | fills_ends, recorded[inside], rows)


def by_groups(column: RawColumn, others: Sequence[RawColumn]) -> Iterator[Fill]:
    """With the median or mean of the rows that agree in one or two of the other columns."""
    assert column.numbers is not None
    is_blank = np.isnan(column.numbers)
    keys = [x for x in others if x is not column and x.has_few_levels]
    paired = combinations((x for x in keys if x.levels.blank <= MOST_GROUPS_PAIRED), 2)
    for grouping in islice((*((x,) for x in keys), *paired), MOST_GROUPINGS):
        groups = np.zeros(len(is_blank), dtype=np.intp)
        for key in grouping:
            groups = groups * (key.levels.blank + 1) + key.levels.of_rows
        if not np.isin(groups[is_blank], groups[~is_blank]).all():
            continue  # it would leave some blanks
        for name, average in (("median", np.nanmedian), ("mean", np.nanmean)):
            filled = column.numbers.copy()
            for group in np.unique(groups[is_blank]):
                filled[is_blank & (groups == group)] = average(column.numbers[groups == group])
            if np.ptp(filled[is_blank]) > 0:
                step = PreparationStep(f"filled_by_{name}", values=tuple(x.name for x in grouping))
                yield Fill(column.name, TypedCells(filled), step)

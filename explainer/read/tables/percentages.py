"""Tells whether "12%" means 12 or 0.12 to a model. Excel holds the one and saves the other."""

import json

import numpy as np

from explainer.model.schema import Column, Floats
from explainer.read.magnitudes import AS_TYPED, NEVER_ASKED, average_size, rough
from explainer.read.tables.cells import Cells, CodedCells, TextCells, TypedCells, between
from explainer.read.tables.spelling import Unreadable

NEVER_FRACTIONS = 10.0  # as fractions, these would be 1,000% on average
FAR_LARGER = 15  # as a ratio of two averages


def in_learned_scale(cells: Cells, numbers: Floats, column: Column) -> Floats:
    """Only a model's counts or the config can say that it learned fractions: see `match`."""
    percentage = first_percentage(cells)
    if percentage is None and isinstance(cells, CodedCells) and cells.holds_fractions:
        return _from_fractions(cells, numbers, column)
    if percentage is None or not (size := average_size(numbers)):
        return numbers
    if learned_points(column) and size < FAR_LARGER * (column.magnitude or 0.0):
        return numbers
    raise Unreadable(
        percentage,
        "is a percentage, and the model does not show whether it learned 12% as 12 or as 0.12. "
        "Write the column as it learned it, without the % sign. For an imported model, the config "
        f"can say which instead: {percentage_lines(column.name)}",
    )


def _from_fractions(cells: CodedCells, numbers: Floats, column: Column) -> Floats:
    """A model that learned from this workbook has 0.12, so they stay unless it shows otherwise."""
    magnitude, size = column.magnitude or 0.0, average_size(numbers)
    if not size or not 1 < magnitude < NEVER_ASKED:
        return numbers
    if learned_points(column) and 100 * size < FAR_LARGER * magnitude:
        # By its digits, since 0.07 * 100 is above 7, and may be past a cut.
        return np.array([float(f"{100 * number:.15g}") for number in numbers.tolist()])
    if magnitude < FAR_LARGER * size:
        return numbers
    raise Unreadable(
        cells.labels[cells.codes[np.nanargmax(np.abs(numbers))]],
        "is shown as a percentage, and the model learned far larger numbers. Write the column as "
        "it learned it, in cells that are not formatted as percentages. For an imported model, "
        f"the config can say what 12% was instead: {percentage_lines(column.name)}",
    )


def learned_points(column: Column) -> bool:
    return (column.magnitude or 0.0) >= NEVER_FRACTIONS


def percentage_lines(name: str) -> str:
    key = json.dumps(name, ensure_ascii=False)
    return f"under [preparation], percentages = {{ {key} = 12 }} or {{ {key} = 0.12 }}"


def magnitude_of_cells(cells: Cells, numbers: Floats) -> float | None:
    size = average_size(numbers[:: 1 + len(numbers) // 200])
    if not isinstance(cells, TypedCells) and first_percentage(between(cells, 0, 1_000)):
        size = max(size, AS_TYPED)
    return rough(size)


def first_percentage(cells: Cells) -> str | None:
    if isinstance(cells, TypedCells):
        return None
    if isinstance(cells, TextCells):
        from explainer.arrow import text_bytes

        if b"%" not in text_bytes(cells.strings):
            return None
    return next((v for v in cells.coded.labels if isinstance(v, str) and "%" in v), None)

"""Tells whether "12%" means 12 or 0.12 to a model. Excel holds the one and saves the other."""

from collections import defaultdict
from dataclasses import replace
from math import isfinite

import numpy as np

from explainer.model.schema import Column, Floats, Kind
from explainer.model.tree import Tree
from explainer.read.tables.cells import Cells, TextCells, TypedCells, between
from explainer.read.tables.spelling import Unreadable

AS_TYPED = 100.0  # the magnitude of a column in which "12%" is 12
LARGEST_FRACTION = 3.0  # shares and rates of growth are seldom larger than this on average
NEVER_FRACTIONS = 10.0  # as fractions, these would be 1,000% on average
ALIKE, FAR_LARGER = 4, 15  # ratios of two averages
MANY_ROWS = 30  # their average can be set beside the model's
MOST_QUESTIONS = 2_000


def in_learned_scale(cells: Cells, numbers: Floats, column: Column) -> Floats:
    percentage = _first_percentage(cells)
    if percentage is None or not (size := _average_size(numbers)):
        return numbers
    if learned := column.magnitude:
        if learned >= NEVER_FRACTIONS and size < FAR_LARGER * learned:
            return numbers
        # A few values say nothing of the scale: any one of them may be an outlier in the other.
        if len(many := _enough_to_compare(cells, numbers)):
            ratio = _average_size(many) / learned
            # An average above 1 is as likely in points, so it needs nearly the whole hundredfold.
            is_hundredfold = ratio > (FAR_LARGER if learned <= 1 else 50)
            if learned <= LARGEST_FRACTION and is_hundredfold and _all_percentages(cells):
                return _hundredths(numbers)
            if 1 / ALIKE < ratio < ALIKE:
                return numbers
    raise Unreadable(
        percentage,
        "is a percentage, and the model does not show whether it learned 12% as 12 or as 0.12. "
        "Write the column as it learned it, without the % sign",
    )


def magnitude_of_cells(cells: Cells, numbers: Floats) -> float | None:
    size = _average_size(numbers[:: 1 + len(numbers) // 200])
    if not isinstance(cells, TypedCells) and _first_percentage(between(cells, 0, 1_000)):
        size = max(size, AS_TYPED)
    return _rough(size)


def with_magnitudes(tree: Tree) -> Tree:
    """An imported tree shows the size of its numbers only in its cuts."""
    cuts: dict[int, list[float]] = defaultdict(list)
    for node in tree.largest_questions(MOST_QUESTIONS):
        cuts[int(tree.asks[node])] += filter(isfinite, tree.answer(tree.children[node][0]).edges)
    asked, columns = tree.asked, list(tree.schema.columns)
    for index, column in enumerate(columns):
        if column.kind is Kind.NUMBER:
            size = _average_size(np.array(cuts[index])) if index in asked else AS_TYPED
            columns[index] = replace(column, magnitude=_rough(size))
    return replace(tree, schema=replace(tree.schema, columns=tuple(columns)))


def _enough_to_compare(cells: Cells, numbers: Floats) -> Floats:
    """These numbers, or else those of the file that they are a few rows of, or else none."""
    known = numbers[~np.isnan(numbers)]
    if len(known) < MANY_ROWS and (spelling := cells.spelling):
        found = (spelling.number(text) for text in spelling.everything() if "%" in text)
        known = np.array([each[0] for each in found if each])
    return known if len(known) >= MANY_ROWS else known[:0]


def _first_percentage(cells: Cells) -> str | None:
    if isinstance(cells, TypedCells):
        return None
    if isinstance(cells, TextCells):
        from explainer.arrow import text_bytes

        if b"%" not in text_bytes(cells.strings):
            return None
    return next((v for v in cells.coded.labels if isinstance(v, str) and "%" in v), None)


def _all_percentages(cells: Cells) -> bool:
    """A bare number among them, other than zero, may be in either scale."""
    texts = map(str, cells.coded.labels)
    return all("%" in text or not any(digit in text for digit in "123456789") for text in texts)


def _hundredths(numbers: Floats) -> Floats:
    """Moves the decimal point: 1.1 / 100 is not the float that 0.011 is."""
    distinct, positions = np.unique(numbers, return_inverse=True)
    return np.array([float(f"{number / 100:.15g}") for number in distinct.tolist()])[positions]


def _average_size(numbers: Floats) -> float:
    sizes = np.abs(numbers[~np.isnan(numbers)])
    return float((sizes / len(sizes)).sum())


def _rough(size: float) -> float | None:
    """One digit is enough, and gives no row away in a saved tree."""
    return float(f"{min(size, 1e300):.0e}") or None

"""Orders for rows, columns and classes that come from the values alone.

Whatever is tied in these orders stays the same when a table is sorted, its columns are
moved, its units change or its labels are renamed.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from explainer.fit.sorting import sort_order
from explainer.model.fingerprints import fingerprints
from explainer.model.schema import Column, Floats, Ints, Kind, Rows
from explainer.threads import mapped

LONG_TABLE, WIDE_TABLE, FEW_COLUMNS = 100_000, 10, 3
TOP_ROWS = 20_000
BLANK_PLACE = -0.3183  # outside 0 to 1, where the values are put


def row_order(rows: Rows) -> Ints:
    """Only rows that are alike in every column and the outcome keep the table's order."""
    assert rows.outcome is not None
    *few, every = _columns_to_try(rows)
    for columns in (*(some for some in few if not _repeat_at_the_top(rows, some)), every):
        scores = _scores(rows, columns)
        order, rises = sort_order(scores)
        if rises.all():
            return order
    outcomes = rows.outcome.take(order)
    if (rises | (outcomes[1:] == outcomes[:-1])).all():
        return order
    by_outcome, _ = sort_order(outcome_keys(rows).astype(np.float64, copy=False))
    return by_outcome.take(sort_order(scores.take(by_outcome))[0])


def outcome_keys(rows: Rows) -> NDArray[Any]:
    """To sort by: each row's number, or the rank of its class."""
    assert rows.outcome is not None
    if rows.schema.is_regression:
        return rows.outcome
    return class_ranks(rows).astype(np.int16)[rows.outcome.astype(np.intp)]


def class_ranks(rows: Rows) -> Ints:
    """The place of each class, the commonest first. Their rows settle a tie."""
    assert rows.outcome is not None
    classes, size = rows.outcome.astype(np.intp), len(rows.schema.classes)
    counts = np.bincount(classes, minlength=size)
    totals = np.zeros(size)
    if len(np.unique(counts)) < size:
        scores = _scores(rows, _columns_to_try(rows)[0])
        totals = np.bincount(classes, np.round(scores * 2**20), size).astype(np.float64)
    return np.lexsort((totals, -counts)).argsort()


def category_ranks(column: Column, values: Floats) -> Ints:
    """For each row, the place of its category, the commonest first."""
    codes = column.codes(values)
    return np.argsort(-np.bincount(codes), kind="stable").argsort().take(codes)


def column_order(rows: Rows) -> list[int]:
    pairs = zip(rows.schema.columns, rows.values, strict=True)
    shapes = mapped(lambda pair: _shape(*pair), pairs, len(rows))
    return sorted(range(len(shapes)), key=shapes.__getitem__)


def _columns_to_try(rows: Rows) -> list[list[int]]:
    """A few columns often tell all the rows of a long, wide table apart."""
    order = column_order(rows)
    if len(rows) > LONG_TABLE and len(order) > WIDE_TABLE:
        return [order[:FEW_COLUMNS], order]
    return [order]


def _repeat_at_the_top(rows: Rows, columns: list[int]) -> bool:
    """Then they cannot tell all the rows apart, and trying would waste a sort."""
    top = fingerprints(rows.values[index][:TOP_ROWS] for index in columns)
    return not np.diff(np.sort(top)).all()


def _scores(rows: Rows, columns: list[int]) -> Floats:
    """A weighted sum of each row. Unlike a hash, it hardly moves with a last digit."""
    weights = 1 + np.random.default_rng(0).random(len(columns))
    scores = np.zeros(len(rows))
    for index, weight in zip(columns, weights, strict=True):
        scores += _placed(rows.schema.columns[index], rows.values[index], weight)
    return scores


def _shape(column: Column, values: Floats) -> tuple[bool, int]:
    """Tells most columns apart, without their names or units."""
    if column.kind is Kind.CATEGORY:
        return True, int(np.square(column.counts(values)).sum())
    low, high = _halved_ends(values)
    # A value on the middle itself would round either way.
    near_middle = low * 1.0137 + high * 0.9863
    return False, int(np.count_nonzero(values > near_middle))


def _placed(column: Column, values: Floats, length: float) -> Floats:
    """The values, spread from 0 to `length`."""
    if column.kind is Kind.CATEGORY:
        return np.asarray(category_ranks(column, values) * (length / (column.blank_code + 1)))
    low, high = _halved_ends(values)
    placed = values * 0.5
    placed -= low
    placed /= (high - low) / length or 1.0
    np.copyto(placed, BLANK_PLACE * length, where=np.isnan(placed))
    return placed


def _halved_ends(values: Floats) -> tuple[float, float]:
    """Halved, so that their distance cannot overflow."""
    return float(np.fmin.reduce(values)) / 2, float(np.fmax.reduce(values)) / 2

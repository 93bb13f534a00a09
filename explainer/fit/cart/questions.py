"""Turns the splits that were found into conditions that have an answer for every value."""

from collections.abc import Iterator
from functools import cache, reduce
from itertools import chain
from math import inf
from operator import sub

import numpy as np

from explainer.model.conditions import Condition
from explainer.model.round_cuts import date_edges_between, edges_between
from explainer.model.schema import Floats, Ints, Kind, Schema


def cut_conditions(
    schema: Schema, columns: Ints, extremes: Floats, sizes: Ints
) -> Iterator[Condition]:
    """The left and then the right condition of each cut.

    `extremes` is (cuts, 4): the first and last value on the left, then on the right, in an order
    that has the blanks at one end. `sizes` is (cuts, 2).
    """
    low, high = extremes[:, 1], extremes[:, 2]
    edges = np.where(np.isnan(low), -inf, inf)  # where one side has nothing but blanks
    is_date = np.array([column.kind is Kind.DATE for column in schema.columns])[columns]
    for between, is_kind in ((edges_between, ~is_date), (date_edges_between, is_date)):
        if (chosen := is_kind & ~np.isnan(low) & ~np.isnan(high)).any():
            edges[chosen] = between(low[chosen], high[chosen])
    larger_left = sizes[:, 0] > sizes[:, 1]
    blank_left = np.isnan(extremes[:, 0]) | (larger_left & ~np.isnan(extremes[:, 3]))

    @cache  # a deep tree repeats its cuts
    def pair(column: int, edge: float, left: bool) -> tuple[Condition, Condition]:
        blank = schema.columns[column].takes_blank
        return (
            Condition(column, (-inf, edge) if edge > -inf else (), blank and left),
            Condition(column, (edge, inf) if edge < inf else (), blank and not left),
        )

    return chain.from_iterable(map(pair, columns.tolist(), edges.tolist(), blank_left.tolist()))


def set_conditions(
    schema: Schema, index: int, groups: tuple[tuple[int, ...], ...]
) -> list[Condition]:
    """A condition for each group of codes, and a last one for everything else."""
    column = schema.columns[index]
    blank = column.blank_code
    conditions = [
        Condition.of_codes(index, (code for code in codes if code != blank), blank in codes)
        for codes in groups
    ]
    return [*conditions, reduce(sub, conditions, Condition.anything(index, column))]

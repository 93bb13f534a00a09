"""Counts flags and outcomes in each value or band of a column."""

from dataclasses import replace
from itertools import pairwise
from math import inf

import numpy as np

from explainer.measure.profiles import even_edges
from explainer.measure.scored_rows import ScoredRows
from explainer.model.conditions import Condition
from explainer.model.decision_records import Breakdown
from explainer.model.schema import Column, Floats, Grain, Ints, Kind
from explainer.model.tallies import counted

MOST_NUMBERS_APART = 12
BANDS = 5


def breakdown_edges(column: Column, values: Floats) -> list[float] | None:
    """Between the bands of these values. None where each value is a group of its own."""
    recorded = values[~np.isnan(values)]
    if column.kind is Kind.CATEGORY:
        return None
    if column.kind is Kind.NUMBER and len(np.unique(recorded)) <= MOST_NUMBERS_APART:
        return None
    return even_edges(_with_grain(column, recorded), recorded, [], BANDS)


def breakdown(
    column: Column,
    values: Floats,
    edges: list[float] | None,
    scored: ScoredRows,
    focus: int,
    is_test: bool,
) -> Breakdown:
    """`values` has one for each of the scored rows."""
    assert scored.rows.outcome is not None
    judged = scored.judged
    column, values = _with_grain(column, values[judged]), values[judged]
    if edges is None and column.kind is Kind.NUMBER:
        column, values = _as_categories(column, values)
    bands, cells = _bands(column, values, edges)
    is_clear, is_other = scored.answers[judged] != focus, scored.rows.outcome[judged] != focus
    weights = scored.weights and scored.weights.take(judged)
    counts = counted(cells * 4 + is_other * 2 + is_clear, 4 * len(bands), weights).reshape(-1, 4)
    filled = np.flatnonzero(counts.sum(axis=1))
    return Breakdown(column, tuple(bands[i] for i in filled), counts[filled], is_test)


def _with_grain(column: Column, values: Floats) -> Column:
    """Whole numbers get whole bands."""
    if column.kind is not Kind.NUMBER:
        return column
    return replace(column, grain=Grain.ANY if (values > np.floor(values)).any() else Grain.WHOLE)


def _as_categories(column: Column, values: Floats) -> tuple[Column, Floats]:
    distinct, is_whole = np.unique(values[~np.isnan(values)]), column.grain is Grain.WHOLE
    labels = tuple(int(number) if is_whole else number for number in distinct.tolist())
    codes = np.where(np.isnan(values), np.nan, np.searchsorted(distinct, values))
    return replace(column, kind=Kind.CATEGORY, categories=labels, grain=Grain.ANY), codes


def _bands(
    column: Column, values: Floats, edges: list[float] | None
) -> tuple[list[Condition], Ints]:
    """The bands, of which the last is for blanks, and each row's position among them."""
    if edges is None:
        bands = [Condition.of_codes(0, [code], False) for code in range(column.unseen_code + 1)]
        cells = column.codes(values)
    else:
        bands = [Condition(0, span, False) for span in pairwise([-inf, *edges, inf])]
        cells = np.where(np.isnan(values), len(bands), np.searchsorted(edges, values))
    return [*bands, Condition(0, (), True)], cells

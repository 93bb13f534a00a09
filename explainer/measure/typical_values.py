"""A column's typical value and a realistic step in it, in round numbers that give no row away."""

from math import floor, log10
from typing import NamedTuple

import numpy as np

from explainer.model.equation import SECONDS_PER_DAY
from explainer.model.schema import Column, Floats, Grain, Kind, Rows
from explainer.model.small_groups import TEACHING_ROWS
from explainer.model.tallies import FEWEST_TO_AVERAGE

COMMON_SHARE = 0.02
CLOSELY_TIED = 0.8  # a correlation
FEWEST_TO_RULE_OUT = 20
MOST_COLUMNS_COMPARED = 60


class TypicalMove(NamedTuple):
    typical: float
    start: float
    ends: tuple[float, ...]  # the choices; none where the column does not vary


def category_steps(column: Column, codes: Floats) -> TypicalMove:
    """From the commonest category to each other common one; with no rows, from the first."""
    counts = np.bincount(codes.astype(np.intp), minlength=column.unseen_code + 1)[:-1]
    named = [code for code, label in enumerate(column.categories) if label is not None]
    ranked = [code for code in sorted(named, key=lambda c: -counts[c]) if counts[code]] or named
    if not ranked:
        return TypicalMove(np.nan, np.nan, ())
    common = [code for code in ranked[1:] if counts[code] >= COMMON_SHARE * counts.sum()]
    return TypicalMove(float(ranked[0]), float(ranked[0]), tuple(map(float, common or ranked[1:2])))


def number_step(column: Column, values: Floats) -> TypicalMove:
    """From the lower to the upper quartile, or wider where most rows hold one value."""
    median = float(np.median(values))
    low, high = np.quantile(values, [0.25, 0.75]).tolist()
    fewest = 1 if len(values) <= TEACHING_ROWS else FEWEST_TO_AVERAGE
    if low == high and len(others := values[values != median]) >= fewest:
        low, high = sorted([median, float(np.quantile(others, 0.5, method="nearest"))])
    whole = bool((values == np.floor(values)).all())
    return _rounded(column, median, (low, high), whole, lowest=float(values.min()))


def step_within(column: Column, lowest: float, highest: float) -> TypicalMove:
    """Upward from the middle of a range, whose lower end may be a value that never occurs."""
    middle = lowest / 2 + highest / 2
    step = (middle, middle + (highest - lowest) / 8)
    if column.grain is Grain.FLAG or (lowest, highest) == (0, 1):
        step = (lowest, highest)
    return _rounded(column, middle, step, column.grain is not Grain.ANY, lowest)


def occurs(rows: Rows, steps: dict[int, TypicalMove], index: int, end: float) -> bool:
    """False for a category that is never found beside the typical case's other categories."""
    columns = rows.schema.columns
    if columns[index].kind is not Kind.CATEGORY:
        return True
    holding = np.flatnonzero(rows.values[index] == end)
    others = [i for i in steps if i != index and columns[i].kind is Kind.CATEGORY]
    return len(holding) < FEWEST_TO_RULE_OUT or all(
        (rows.values[i][holding] == steps[i].typical).any() for i in others[:MOST_COLUMNS_COMPARED]
    )


def moving_together(
    rows: Rows, steps: dict[int, TypicalMove], ranked: list[int]
) -> dict[int, dict[int, tuple[float, float]]]:
    """For each column that leads, the steps of those that go with it too closely to stay put."""
    columns = rows.schema.columns
    numbers = [i for i in ranked if columns[i].kind is not Kind.CATEGORY][:MOST_COLUMNS_COMPARED]
    centred = [
        np.nan_to_num(rows.values[i] - steps[i].typical, posinf=0, neginf=0) for i in numbers
    ]
    with np.errstate(all="ignore"):
        ties = np.atleast_2d(np.corrcoef(centred) if len(numbers) > 1 else 1.0)
    leaders: dict[int, dict[int, tuple[float, float]]] = {}
    for index in ranked:
        for leader in (each for each in leaders if each in numbers and index in numbers):
            tie = ties[numbers.index(leader), numbers.index(index)]
            if abs(tie) >= CLOSELY_TIED:
                start, end = steps[index].start, steps[index].ends[0]
                leaders[leader][index] = (start, end) if tie > 0 else (end, start)
                break
        else:
            leaders[index] = {}
    return leaders


def _rounded(
    column: Column, typical: float, step: tuple[float, float], whole: bool, lowest: float
) -> TypicalMove:
    unit = SECONDS_PER_DAY if column.kind is Kind.DATE else 1
    low, high = step
    size = (high - low) / 2 or abs(typical) / 10 or unit
    decimals = -floor(log10(size / unit))
    if whole or column.kind is Kind.DATE:
        decimals = min(decimals, 0)

    def near(value: float) -> float:
        short = round(value / unit, decimals)
        if short <= 0 < lowest:  # zero would be out of range, and has no logarithm
            short = float(f"{value / unit:.1g}")
        return short * unit + 0.0

    start, end = near(low), near(high)
    if start == end and low < high:
        start, end = floor(low / unit) * unit + 0.0, floor(low / unit + 1) * unit + 0.0
    return TypicalMove(near(typical), start, (end,) if start < end else ())

"""The rows that may have been left once the usual rules had dropped outliers."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import combinations, product

import numpy as np

from explainer.match.raw_table import RawColumn, RawTable
from explainer.match.recovery.row_sets import RowSet, is_unique
from explainer.model.schema import Bools, Floats, Ints

MOST_COLUMNS, MOST_WITH_ZEROS = 40, 5
WORK, WORK_PER_RULE = 24_000_000, 4_000  # in rows, for the columns that were picked by hand

PERCENTILES = ((1, 99), (0, 99), (5, 95), (0, 95))

Rule = Callable[[Floats], Bools]  # whether each value is an outlier


def without_outliers(
    table: RawTable, named: Collection[str], sets: Iterable[RowSet]
) -> Iterator[RowSet]:
    """By one column, or by several: all at once, or each on the rows that the others left."""
    groups = _column_groups(table, named)
    stray = [
        c.numbers for c in table.columns.values() if c.has_stray_zeros and c.numbers is not None
    ]
    usual: list[Rule] = [_beyond_quartiles, _beyond_deviations, _below_zero]
    rules = [(rule, groups) for rule in usual]
    rules.append((_at_zero, _subsets(stray[:MOST_WITH_ZEROS])))
    rules += [(_beyond_percentiles(each), groups) for each in PERCENTILES]
    for row_set in sets:
        seen = {row_set.rows.tobytes()}
        for rule, own in rules:
            for group in own:
                for kept in _kept(rule, group, row_set.rows):
                    if len(kept) and kept.tobytes() not in seen:
                        seen.add(kept.tobytes())
                        yield row_set.trimmed_to(kept)


def by_chosen_columns(
    table: RawTable, named: Collection[str], sets: Sequence[RowSet]
) -> Iterator[RowSet]:
    """Beyond the quartiles of any two or more of the columns that have such values."""
    amounts = (c.numbers for c in _number_columns(table, named) if not c.is_flag)
    wild = [x for x in amounts if x is not None and _beyond_quartiles(x).any()]
    groups = (list(x) for count in range(2, len(wild) + 1) for x in combinations(wild, count))
    seen, work_left = set(), WORK
    for group in groups:
        for own, row_set in product((group, group[::-1], *_after_fills(group)), sets):
            for kept in _kept(_beyond_quartiles, own, row_set.rows):
                if 0 < len(kept) < len(row_set.rows) and kept.tobytes() not in seen:
                    seen.add(kept.tobytes())
                    yield row_set.trimmed_to(kept)
            work_left -= 2 * len(own) * (len(row_set.rows) + WORK_PER_RULE)
            if work_left < 0:
                return


def _number_columns(table: RawTable, named: Collection[str]) -> list[RawColumn]:
    inputs = (c for c in table.columns.values() if c.name in named or not is_unique(c))
    return [c for c in (*inputs, table.outcome) if c.numbers is not None][:MOST_COLUMNS]


def _column_groups(table: RawTable, named: Collection[str]) -> list[list[Floats]]:
    columns = _number_columns(table, named)
    amounts = [c for c in columns if not c.is_flag]
    groups = [columns, amounts, [c for c in amounts if not c.has_few_levels]]
    groups.append([c for c in amounts if c.numbers is not None and (c.numbers % 1 > 0).any()])
    groups += [[c for c in group if c is not table.outcome] for group in groups]
    # One column at a time, their order matters: it may be the file's, or that of the inputs.
    places = {name: place for place, name in enumerate(table.tables[0].names)}
    groups += [sorted(group, key=lambda c: places.get(c.name, 0)) for group in groups[:2]]
    groups.append([c for name in named for c in amounts if c.name == name])
    groups += [[c] for c in amounts]
    distinct = dict.fromkeys(tuple(group) for group in groups if group)
    found = [[c.numbers for c in group if c.numbers is not None] for group in distinct]
    found += _with_codes(table)
    return found + [filled for group in found for filled in _after_fills(group)]


def _after_fills(group: list[Floats]) -> Iterator[list[Floats]]:
    """Blanks that were filled first narrow the spread by which outliers are judged."""
    if any(np.isnan(x).any() for x in group) and not any(np.isnan(x).all() for x in group):
        for average in (np.nanmean, np.nanmedian):
            yield [np.where(np.isnan(x), average(x), x) for x in group]


def _with_codes(table: RawTable) -> list[list[Floats]]:
    """Categories that were numbered first are trimmed as any numbers are."""
    columns = [c for c in table.columns.values() if c.numbers is not None or c.has_few_levels]
    if all(c.numbers is not None for c in columns) or len(columns) > MOST_COLUMNS:
        return []
    return [[_codes(c) if c.numbers is None else c.numbers for c in columns]]


def _codes(column: RawColumn) -> Floats:
    """Alphabetical, with any blanks as the commonest label."""
    codes, blank = column.levels.of_rows, column.levels.blank
    commonest = np.bincount(codes[codes != blank], minlength=1).argmax()
    return np.where(codes == blank, commonest, codes).astype(np.float64)


def _kept(rule: Rule, group: list[Floats], rows: Ints) -> Iterator[Ints]:
    yield rows[~np.any([rule(numbers[rows]) for numbers in group], axis=0)]
    if len(group) > 1:
        for numbers in group:
            rows = rows[~rule(numbers[rows])]
        yield rows


def _subsets(columns: list[Floats]) -> list[list[Floats]]:
    return [list(x) for count in range(len(columns), 0, -1) for x in combinations(columns, count)]


def _below_zero(values: Floats) -> Bools:
    return values < 0


def _at_zero(values: Floats) -> Bools:
    return np.asarray(values == 0)


def usual_fences(values: Floats) -> list[tuple[float, float]]:
    return [_quartile_fences(values), *(_percentile_fences(values, each) for each in PERCENTILES)]


def _quartile_fences(values: Floats) -> tuple[float, float]:
    recorded = values[~np.isnan(values)]
    lower, upper = np.quantile(recorded, (0.25, 0.75)) if len(recorded) else (0.0, 0.0)
    room = 1.5 * (upper - lower)
    return float(lower - room), float(upper + room)


def _beyond_quartiles(values: Floats) -> Bools:
    low, high = _quartile_fences(values)
    return np.asarray((values < low) | (values > high))


def _percentile_fences(values: Floats, percents: tuple[int, int]) -> tuple[float, float]:
    recorded = values[~np.isnan(values)]
    low, high = np.percentile(recorded, percents) if len(recorded) else (0.0, 0.0)
    return float(low), float(high)


def _beyond_percentiles(percents: tuple[int, int]) -> Rule:
    def rule(values: Floats) -> Bools:
        low, high = _percentile_fences(values, percents)
        return np.asarray((values < low) | (values > high))

    return rule


def _beyond_deviations(values: Floats) -> Bools:
    recorded = values[~np.isnan(values)]
    mean, deviation = (recorded.mean(), recorded.std()) if len(recorded) else (0.0, 0.0)
    return np.asarray(np.abs(values - mean) > 3 * deviation)

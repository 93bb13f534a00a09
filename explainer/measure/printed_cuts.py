"""The cuts as they are printed: short numbers that send cases where the model sends them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import inf

import numpy as np

from explainer.model.conditions import Condition, Moves, moved
from explainer.model.edge_reading import spelled
from explainer.model.round_cuts import roundest
from explainer.model.schema import Column, Floats, Grain, Ints, Kind, Rows, Schema
from explainer.model.tree import Tree
from explainer.numerals import significant

Slack = Mapping[tuple[int, float], tuple[float, float]]

LONG_DIGITS = 6  # a cut with more significant digits than this is shortened where rows allow
SHORT_DIGITS = 4
ROUND_DIGITS = 2
CLOSE_BY = 0.02  # of a cut
NEXT_TO_NOUGHT = 0.05  # of the greatest value
_WIDENING = (Grain.FLAG, Grain.COUNT, Grain.WHOLE, Grain.ANY)


def as_printed(tree: Tree, rows: Sequence[Rows]) -> Tree:
    """The same nodes with the edges that the reader sees, and columns described by the rows."""
    schema, moves = printed_edges(tree.schema, tree.conditions, tree.slack, rows)
    conditions = [None if c is None else moved(c, moves) for c in tree.conditions]
    return replace(tree, schema=schema, conditions=conditions, slack={})


def printed_edges(
    schema: Schema, conditions: Iterable[Condition | None], slack: Slack, rows: Sequence[Rows]
) -> tuple[Schema, Moves]:
    """The schema with what the rows show, and where each edge of the conditions is printed."""
    edges = edges_by_column(conditions)
    columns = []
    moves: dict[tuple[int, float], float] = {}
    for index, column in enumerate(schema.columns):
        values = np.concatenate([part.values[index] for part in rows] or [np.empty(0)])
        blank = np.isnan(values)
        if blank.any():
            column, values = replace(column, has_blanks=True), values[~blank]
        if column.kind is Kind.CATEGORY and (values == column.unseen_code).any():
            column = replace(column, has_unseen=True)
        if column.kind is Kind.NUMBER:
            exact = np.array(sorted(edges[index] - {-inf, inf}))
            column = replace(column, grain=_grain(column.grain, values, exact))
            keys = [(index, edge) for edge in exact.tolist()]
            printed = _printed(exact, [slack.get(key) for key in keys], values, column)
            moves.update(zip(keys, printed.tolist(), strict=True))
        columns.append(column)
    return replace(schema, columns=tuple(columns)), moves


def rounder_edges(printed: Tree, rows: Sequence[Rows]) -> Moves:
    """For figures counted on these rows: shorter cuts, close by, that move none of them."""
    moves = {}
    for index, edges in edges_by_column(printed.conditions).items():
        column, cuts = printed.schema.columns[index], np.array(sorted(edges - {-inf, inf}))
        is_long = _digits(np.array([spelled(cut)[0] for cut in cuts.tolist()])) > ROUND_DIGITS
        if column.kind is not Kind.NUMBER or column.grain is not Grain.ANY or not len(cuts):
            continue
        values = np.concatenate([part.values[index] for part in rows])
        low, high = _neighbours(cuts, values[~np.isnan(values)])
        gaps = np.r_[inf, np.diff(cuts), inf] / 3  # so that no two cuts meet
        reach = np.min([CLOSE_BY * np.abs(cuts), gaps[:-1], gaps[1:]], axis=0)
        room = _overlap(np.array([low, np.nextafter(high, -inf)]), cuts + np.array([-reach, reach]))
        for cut, short in zip(cuts[is_long], roundest(*room[:, is_long]), strict=True):
            if _digits(np.array([short])) < _digits(np.array([spelled(cut)[0]])):
                moves[index, float(cut)] = float(short)
        if low[0] == 0 == np.nanmin(values) and 0 < cuts[0] < NEXT_TO_NOUGHT * np.nanmax(values):
            moves[index, float(cuts[0])] = 0.0  # it only tells none from some
    return moves


def edges_by_column(conditions: Iterable[Condition | None]) -> defaultdict[int, set[float]]:
    edges = defaultdict[int, set[float]](set)
    for condition in conditions:
        if condition is not None:
            edges[condition.column].update(condition.edges)
    return edges


def _grain(known: Grain, values: Floats, edges: Floats) -> Grain:
    if not len(values):
        return known
    if any((part != np.floor(part)).any() for part in (values[:100], values)):
        return Grain.ANY
    # A cut shows that the model met values on both sides of it, even if these rows have none.
    low = min(values.min(), edges.min(initial=0.0))
    high = max(values.max(), np.floor(edges.max(initial=0.0)) + 1)
    shown = Grain.WHOLE if low < 0 else Grain.COUNT if high > 1 else Grain.FLAG
    return shown if known is Grain.ANY else max(known, shown, key=_WIDENING.index)


def _printed(
    exact: Floats, slack: Sequence[tuple[float, float] | None], values: Floats, column: Column
) -> Floats:
    """The printed edge for each of one column's rising exact edges."""
    edges = exact.copy()
    loose = np.array([room is not None for room in slack], dtype=bool)
    if loose.any():
        rooms = np.array([room or (0.0, 0.0) for room in slack]).T
        cuts = _cuts(exact, rooms, values, whole=column.grain is not Grain.ANY)
        edges[loose] = np.where(cuts <= exact, cuts, np.nextafter(cuts, -inf))[loose]
        # Edges that cross have no row between them, so they may as well meet.
        edges = np.maximum.accumulate(edges)
    return edges if column.grain is Grain.ANY else _between_whole_numbers(edges)


def _cuts(exact: Floats, slack: Floats, values: Floats, whole: bool) -> Floats:
    """The number to print for each edge. Every room here is a (2, edges) array, ends included."""
    between_rows = _neighbours(exact, values)
    floor = np.floor(exact)
    between_wholes = np.array([floor, np.maximum(floor + 1, np.nextafter(exact, inf))])
    own = np.array([spelled(edge)[0] for edge in exact.tolist()])
    cuts = _shortest(own, _overlap(slack, between_rows, between_wholes))
    if whole or not len(values):
        return cuts
    halfway = np.r_[-inf, exact[:-1] / 2 + exact[1:] / 2, inf]
    room = _overlap(between_rows, np.array([halfway[:-1], halfway[1:]]))
    long = _digits(cuts) > LONG_DIGITS
    cuts[long] = _shortened(cuts[long], room[:, long])
    return cuts


def _neighbours(edges: Floats, values: Floats) -> Floats:
    """The nearest row on each side of each edge."""
    ordered = np.r_[-inf, np.sort(values), inf]
    above = np.searchsorted(ordered, edges, side="right")
    return np.array([ordered[above - 1], ordered[above]])


def _overlap(*rooms: Floats) -> Floats:
    return np.array([np.max(rooms, axis=0)[0], np.min(rooms, axis=0)[1]])


def _shortest(cuts: Floats, room: Floats) -> Floats:
    """The shortest number in each room; the cut itself unless that is really shorter."""
    low, high = np.minimum(room[0], cuts), np.maximum(room[1], cuts)
    rounder = roundest(low, high)
    return np.where(_digits(rounder) < _digits(cuts), rounder, cuts)


def _shortened(cuts: Floats, room: Floats) -> Floats:
    """To the fewest digits, four or more, that there is room for; the nearest such if it can be."""
    step = 10.0 ** (np.floor(np.log10(np.abs(cuts))) - (SHORT_DIGITS - 1))
    close = _shortest(cuts, _overlap(room, np.array([cuts - step, cuts + step])))
    nearest = _to_digits(cuts, np.maximum(_digits(close), SHORT_DIGITS))
    return np.where((room[0] <= nearest) & (nearest <= room[1]), nearest, close)


def _to_digits(numbers: Floats, digits: Ints) -> Floats:
    return np.array(list(map(significant, numbers.tolist(), digits.tolist())))


def _digits(numbers: Floats) -> Ints:
    mantissas = (repr(abs(number)).partition("e")[0] for number in numbers.tolist())
    return np.array([len(mantissa.replace(".", "").strip("0")) for mantissa in mantissas])


def _between_whole_numbers(edges: Floats) -> Floats:
    """Halfway between two whole numbers, unless the only edge there already reads as one."""
    floor = np.floor(edges)
    reads_whole = (edges == floor) | (np.nextafter(edges, inf) == floor + 1)
    first, last = np.searchsorted(floor, floor), np.searchsorted(floor, floor, side="right") - 1
    return np.where(reads_whole & (edges[first] == edges[last]), edges, floor + 0.5)

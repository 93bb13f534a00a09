"""The few rows of a long table that settle how a tree's cuts are printed for all of it."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from explainer.measure.printed_cuts import as_printed, edges_by_column
from explainer.model.schema import Floats, Grain, Rows
from explainer.model.tree import Tree


def telling_rows(exact: Tree, printed: Tree, parts: Iterable[Rows]) -> Rows:
    """Those beside a cut or at an end, a blank, a fraction, and one that a short cut misroutes."""
    edges = {index: sorted(each) for index, each in edges_by_column(exact.conditions).items()}
    unrounded = exact.schema.marking(range(len(exact.schema.columns)), grain=Grain.ANY)
    shortened = printed, as_printed(replace(exact, schema=unrounded), [])
    kept = None
    for part in parts:
        rows = part if kept is None else _joined(kept, part)
        reached = exact.route(rows.values)
        chosen = [int((tree.route(rows.values) != reached).argmax()) for tree in shortened]
        for index, values in enumerate(rows.values):
            chosen += _odd_ones(values)
            if index in edges:
                chosen += _beside(edges[index], values)
        kept = rows.take(np.unique(chosen))
    assert kept is not None
    return kept


def _joined(first: Rows, second: Rows) -> Rows:
    pairs = zip(first.values, second.values, strict=True)
    return Rows(second.schema, tuple(map(np.concatenate, pairs)))


def _odd_ones(values: Floats) -> list[int]:
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    marks = values == lowest, values == highest, np.isnan(values), values > np.floor(values)
    return [int(mark.argmax()) for mark in marks]


def _beside(edges: list[float], values: Floats) -> list[int]:
    order = values.argsort()
    above = values.searchsorted(edges, side="right", sorter=order)
    rows: list[int] = order.take(np.append(above - 1, above), mode="clip").tolist()
    return rows

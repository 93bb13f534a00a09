"""Keeps a column with many categories from winning by luck.

Among hundreds of categories some set always seems to tell the outcome. So such a column offers
only its commonest categories, and the rest act as one, unless it proves to be worth more.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from explainer.model.conditions import Condition
from explainer.model.schema import Ints, Rows
from explainer.model.tree import Tree

FEW = 12  # this many categories have about as much luck as one number column
LEAST_ROWS = 5  # a category with fewer has no rate of its own

# By column: for each code, the unseen one too, the code that it is treated as.
Pools = dict[int, Ints]


def wide_columns(rows: Rows) -> list[int]:
    columns = enumerate(rows.schema.columns)
    return [index for index, column in columns if len(column.categories) > FEW]


def pools_for(rows: Rows, trusted: Collection[int] = ()) -> Pools:
    """A trusted column keeps every category that has enough rows."""
    return {index: _pool(rows, index, index in trusted) for index in wide_columns(rows)}


def _pool(rows: Rows, index: int, trusted: bool) -> Ints:
    column = rows.schema.columns[index]
    counts, unseen = column.counts(rows.values[index])[:-1], column.unseen_code
    commonest = np.argsort(-counts, kind="stable")
    kept = int((counts >= LEAST_ROWS).sum())
    rest = commonest[min(kept, unseen if trusted else FEW - 1) :]
    pool = np.arange(unseen + 1)
    pool[rest] = rest[0]
    return pool


def pooled(rows: Rows, pools: Pools) -> Rows:
    values = list(rows.values)
    for index, pool in pools.items():
        values[index] = np.append(pool, np.nan)[rows.schema.columns[index].codes(values[index])]
    return replace(rows, values=tuple(values))


def unpooled(tree: Tree, pools: Pools) -> Tree:
    """A tree grown on pooled rows, asking about the real categories."""

    def widened(condition: Condition | None) -> Condition | None:
        if condition is None or condition.column not in pools:
            return condition
        index = condition.column
        codes = np.flatnonzero(condition.passes(pools[index].astype(np.float64)))
        allowed = Condition.anything(index, tree.schema.columns[index])
        return Condition.of_codes(index, codes.tolist(), condition.blank) & allowed

    return replace(tree, conditions=[widened(condition) for condition in tree.conditions])


def telling_columns(rows: Rows) -> list[int]:
    """The wide columns whose categories differ more by nature than by luck, the best first."""
    ratios = {index: _f_ratio(rows, index) for index in wide_columns(rows)}
    return sorted((index for index in ratios if ratios[index] > 2), key=lambda i: -ratios[i])


def _f_ratio(rows: Rows, index: int) -> float:
    """The outcome's variance between categories over that within them: about 1 by luck."""
    assert rows.outcome is not None
    cells = rows.schema.columns[index].codes(rows.values[index])
    sizes = np.bincount(cells)
    filled, sizes = np.count_nonzero(sizes), sizes.clip(min=1)
    if rows.schema.is_regression:
        centred = rows.outcome - rows.outcome.mean()
        between, total = (np.bincount(cells, centred) ** 2 / sizes).sum(), centred @ centred
    else:
        classes = rows.outcome.astype(np.intp)
        pairs, counts = _counted(classes * len(sizes) + cells)
        floor = (np.bincount(classes) ** 2.0).sum() / len(rows)
        between, total = (counts**2.0 / sizes[pairs % len(sizes)]).sum() - floor, len(rows) - floor
    if not total or not 1 < filled < len(rows):
        return 0.0
    within = max(total - between, total * 1e-12)
    return float(between / (filled - 1) / (within / (len(rows) - filled)))


def _counted(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys and their counts, without sorting unless most keys are unused."""
    if keys.max() > len(keys):
        return np.unique(keys, return_counts=True)
    counts = np.bincount(keys)
    return np.flatnonzero(counts), counts[counts > 0]

"""Exact CART. A whole level of nodes is searched and split at once."""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

from explainer.errors import ExplainerError
from explainer.fit.cart.cases import Level, class_level, number_level
from explainer.fit.cart.growing_tree import GrowingTree
from explainer.fit.cart.runs import Runs
from explainer.fit.cart.splitter import Splitter
from explainer.fit.settings import Settings
from explainer.model.schema import Floats, Ints, Rows
from explainer.model.tree import Origin, Tree
from explainer.threads import Mapper, mapper

LARGEST_OUTCOME = 1e140
THREADED_CELLS = 500_000  # a smaller table is done before threads would pay


def grow(
    rows: Rows,
    settings: Settings,
    weights: Floats | None = None,
    progress: Callable[[float], None] | None = None,
) -> Tree:
    """Every row needs an outcome. One that weighs nothing is left out."""
    criterion = settings.criterion_for(rows.schema)
    if weights is not None and not weights.all():
        rows, weights = rows.take(weights > 0), weights[weights > 0]
    if not len(rows):
        raise ExplainerError("There are no rows to learn from. Give rows with known outcomes.")
    if weights is not None and (weights == 1).all():
        weights = None
    growing = GrowingTree(rows, settings)
    with mapper(len(rows) * len(rows.values) >= THREADED_CELLS) as each:
        for done in _grow_levels(growing, _measurer(rows, criterion, weights), each):
            if progress:
                progress(done)
    tree = growing.finish(
        Origin("Explainer", criterion, weighted=weights is not None, grown_here=True)
    )
    if progress:
        progress(1.0)
    return tree


def _grow_levels(
    growing: GrowingTree, measure: Callable[[Ints, Runs], Level], each: Mapper
) -> Iterator[float]:
    """Yields an estimate of the share of the work that is done."""
    settings, total = growing.settings, len(growing.table)
    splitter = Splitter(growing.table, settings, each)  # its ranks go before the tree is built
    nodes, rows, runs = np.arange(1), np.arange(total), Runs(np.array([total]))
    parents = np.array([-1])
    for depth in count():
        summary, cases, is_mixed, units = measure(rows, runs)
        growing.summaries.append(summary)
        is_open = is_mixed & (runs.sizes >= 2 * settings.min_leaf)
        if depth == settings.max_depth or not is_open.any():
            return
        if not is_open.all():
            inside, runs = runs.spread(is_open), Runs(runs.sizes[is_open])
            nodes, rows, cases = nodes[is_open], rows[inside], cases.take(runs, inside)
        splits = splitter.search(rows, cases, parents[is_open])
        chosen = growing.choose(nodes, splits.branches, splits.gains * units[is_open])
        if not chosen.any():
            return
        children = splitter.divide(rows, runs, splits, chosen)
        columns, branches = splits.columns[chosen], splits.branches[chosen]
        nodes = growing.split(nodes[chosen], columns, branches, children)
        rows, runs, parents = children.rows, children.runs, np.flatnonzero(chosen).repeat(branches)
        yield max((depth + 1) / ((settings.max_depth or depth + 8) + 1), 1 - len(rows) / total)


def _measurer(table: Rows, criterion: str, weights: Floats | None) -> Callable[[Ints, Runs], Level]:
    outcome, classes = table.outcome, len(table.schema.classes)
    assert outcome is not None
    if not classes and max(-outcome.min(), outcome.max()) > LARGEST_OUTCOME:
        raise ExplainerError(
            f"The outcome holds a number beyond ±{LARGEST_OUTCOME:g}, too large to square. "
            "Use larger units, or leave out that row."
        )
    labels = outcome.astype(np.min_scalar_type(classes)) if classes else None

    def measure(rows: Ints, runs: Runs) -> Level:
        own = None if weights is None else weights.take(rows)
        if labels is None:
            return number_level(criterion, runs, outcome.take(rows), own)
        return class_level(criterion, classes, runs, labels.take(rows), own)

    return measure

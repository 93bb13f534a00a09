"""Moving a grown tree's cuts to numbers that people would say, where that costs next to nothing."""

from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np

from explainer.fit.cart.impurity import impurities
from explainer.model.conditions import moved
from explainer.model.edge_reading import spelled
from explainer.model.schema import Floats, Ints, Kind, Rows
from explainer.model.tallies import FEWEST_TO_AVERAGE
from explainer.model.tree import Tree
from explainer.numerals import significant

ROWS_OF_ERROR = 2.0  # a cut may always cost as much as this many rows' error, as luck alone would
MOST_CELLS = 20_000_000  # rows times classes


class Leeway(NamedTuple):
    shares: dict[int, float]  # by its digits: the share of all the error that a cut may cost
    most_moved: float  # of the rows in any group
    moves_short_cuts: bool = False  # to one that is rounder still
    joins_cuts: bool = False  # a cut may move onto that of another branch
    # A stand-in's error from a smooth model can be next to none, so it goes by all the variation.
    costs_by_variation: bool = False


OWN_TREE = Leeway({2: 0.003, 3: 0.015}, 0.05)
STAND_IN = Leeway(
    {1: 0.001, 2: 0.003, 3: 0.005},
    0.2,
    moves_short_cuts=True,
    joins_cuts=True,
    costs_by_variation=True,
)


def rounded(tree: Tree, rows: Rows) -> Tree:
    """A tree that was grown on these rows, with round cuts and the counts that they give."""
    assert rows.outcome is not None
    classes = len(tree.schema.classes)
    if len(rows) * classes > MOST_CELLS:
        return tree
    outputs = np.eye(classes)[rows.outcome.astype(np.intp)] if classes else rows.outcome[:, None]
    if (rounder := with_round_cuts(tree, rows, outputs, OWN_TREE)) is tree:
        return tree
    sizes, means, variances = node_figures(rounder, rows, outputs)
    rounder = replace(rounder, sizes=sizes.astype(np.intp), weights=sizes)
    if not classes:
        return replace(rounder, predictions=means[:, 0], impurities=variances)
    verdicts = means.argmax(axis=1).astype(float)
    mix = impurities(tree.origin.criterion, means)
    if (verdicts != tree.predictions)[tree.leaves].any():
        return tree
    return replace(rounder, predictions=verdicts, shares=means, impurities=mix)


def node_figures(tree: Tree, rows: Rows, outputs: Floats) -> tuple[Floats, Floats, Floats]:
    """At each node: the number of rows, their mean outputs, and the variance about those."""
    leaves, centre = tree.route(rows.values), np.array([part.mean() for part in outputs.T])
    parts = [None, _squares(outputs - centre), *outputs.T]
    sums = np.array([np.bincount(leaves, part, len(tree)) for part in parts], dtype=float).T
    for node in range(len(tree) - 1, 0, -1):
        sums[tree.parents[node]] += sums[node]
    sizes, means = sums[:, 0], sums[:, 2:] / sums[:, :1]
    return sizes, means, (sums[:, 1] / sizes - np.square(means - centre).sum(axis=1)).clip(min=0.0)


def with_round_cuts(tree: Tree, rows: Rows, outputs: Floats, leeway: Leeway) -> Tree:
    """`outputs` are what the tree was grown to give. Its counts are left for the caller to redo."""
    if not any(_rounder(edge, leeway) for _, edge in _cuts(tree)):
        return tree
    leaves = tree.route(rows.values)
    if leaves.min() < 0:
        return tree
    means = _means(leaves, outputs, len(tree))
    centres = outputs.mean(axis=0) if leeway.costs_by_variation else means[leaves]
    error = float(_squares(outputs - centres).sum())
    sizes = np.bincount(leaves, minlength=len(tree))
    least = np.maximum(sizes * (1 - leeway.most_moved), np.minimum(sizes, FEWEST_TO_AVERAGE))
    for column, edge in _cuts(tree):
        values = rows.values[column]
        for rounder, share in _rounder(edge, leeway).items():
            others = set(_others(tree, column, edge)) - ({rounder} if leeway.joins_cuts else set())
            if any(min(edge, rounder) <= other <= max(edge, rounder) for other in others):
                continue
            trial = _moved(tree, column, edge, rounder)
            between = np.flatnonzero((values <= edge) != (values <= rounder))
            before, after = leaves[between], trial.route([each[between] for each in rows.values])
            cost = np.square(outputs[between] - means[after]).sum()
            cost -= np.square(outputs[between] - means[before]).sum()
            resized = sizes + np.bincount(after, minlength=len(tree))
            resized -= np.bincount(before, minlength=len(tree))
            if cost <= error * max(ROWS_OF_ERROR / len(rows), share) and (resized >= least).all():
                tree, sizes, leaves[between] = trial, resized, after
                break
    return tree


def _squares(gaps: Floats) -> Floats:
    """Each row's sum of them, without the slow reduction along a short axis."""
    return np.asarray(np.einsum("ij,ij->i", gaps, gaps))


def _means(leaves: Ints, outputs: Floats, nodes: int) -> Floats:
    sums = np.array([np.bincount(leaves, part, nodes) for part in outputs.T]).T
    return np.asarray(sums / np.maximum(np.bincount(leaves, minlength=nodes), 1)[:, None])


def _cuts(tree: Tree) -> list[tuple[int, float]]:
    conditions = (c for c in tree.conditions if c is not None)
    of_numbers = (c for c in conditions if tree.schema.columns[c.column].kind is Kind.NUMBER)
    return list(dict.fromkeys((c.column, e) for c in of_numbers for e in c.edges if abs(e) < inf))


def _others(tree: Tree, column: int, edge: float) -> list[float]:
    """The column's other cuts, which this one must not reach."""
    return [other for asked, other in _cuts(tree) if asked == column and other != edge]


def _rounder(edge: float, leeway: Leeway) -> dict[float, float]:
    """The roundest first, each with what it may cost; none for a cut that is short already."""
    number = spelled(edge)[0]
    shorter = {significant(number, digits): share for digits, share in leeway.shares.items()}
    if number in shorter and not leeway.moves_short_cuts:
        return {}
    return {cut: share for cut, share in shorter.items() if cut != number}


def _moved(tree: Tree, column: int, edge: float, to: float) -> Tree:
    moves = {(column, edge): to}
    return replace(
        tree, conditions=[None if c is None else moved(c, moves) for c in tree.conditions]
    )

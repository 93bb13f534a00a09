"""How large a column's numbers are, roughly. It tells later what "12%" means there."""

from collections import defaultdict
from dataclasses import replace
from math import isfinite

import numpy as np

from explainer.model.schema import Floats, Kind
from explainer.model.tree import Tree

AS_TYPED = 100.0  # the magnitude of a column in which "12%" is 12
NEVER_ASKED = 1e300  # that of a column whose scale changes no answer
MOST_QUESTIONS = 2_000


def with_magnitudes(tree: Tree) -> Tree:
    """An imported tree shows the size of its numbers only in its cuts."""
    cuts: dict[int, list[float]] = defaultdict(list)
    for node in tree.largest_questions(MOST_QUESTIONS):
        cuts[int(tree.asks[node])] += filter(isfinite, tree.answer(tree.children[node][0]).edges)
    asked, columns = tree.asked, list(tree.schema.columns)
    for index, column in enumerate(columns):
        if column.kind is Kind.NUMBER and column.magnitude is None:
            size = average_size(np.array(cuts[index])) if index in asked else NEVER_ASKED
            columns[index] = replace(column, magnitude=rough(size))
    return replace(tree, schema=replace(tree.schema, columns=tuple(columns)))


def average_size(numbers: Floats) -> float:
    sizes = np.abs(numbers[~np.isnan(numbers)])
    return float((sizes / len(sizes)).sum())


def rough(size: float) -> float | None:
    """One digit is enough, and gives no row away in a saved tree."""
    return float(f"{min(size, 1e300):.0e}") or None

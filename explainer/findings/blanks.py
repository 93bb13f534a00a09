"""Where blanks go in the columns that are not known to have any, so that one note can say it."""

from dataclasses import dataclass, replace
from functools import reduce
from operator import and_

import numpy as np

from explainer.model.conditions import Condition
from explainer.model.tree import Tree


@dataclass(frozen=True)
class StrayBlanks:
    with_majority: list[int]  # columns where a blank takes the larger side of every question
    alike: list[Condition]  # for others, the values that a blank is treated exactly like
    erratic: list[int]  # and those that no note can sum up


def stray_blanks(tree: Tree) -> StrayBlanks:
    largest = np.zeros(len(tree), dtype=np.intp)
    np.maximum.at(largest, tree.parents[1:], tree.sizes[1:])
    columns = tree.schema.columns
    taken: dict[int, list[int]] = {}
    for node, condition in enumerate(tree.conditions):
        if condition and condition.blank and not columns[condition.column].has_blanks:
            taken.setdefault(condition.column, []).append(node)
    found = StrayBlanks([], [], [])
    for column, nodes in sorted(taken.items()):
        if (tree.sizes[nodes] == largest[tree.parents[nodes]]).all():
            found.with_majority.append(column)
        elif (alike := reduce(and_, map(tree.answer, nodes))).edges:
            found.alike.append(alike._replace(blank=False))
        else:
            found.erratic.append(column)
    return found


def with_erratic_blanks_stated(tree: Tree) -> Tree:
    """Where no note will do, every condition on the column has to mention blanks."""
    erratic = stray_blanks(tree).erratic
    return replace(tree, schema=tree.schema.with_blanks_in(erratic)) if erratic else tree

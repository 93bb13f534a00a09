"""Where blanks and unseen categories go, in columns where the rows have none.

One note can then say it, and the conditions need not.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_

import numpy as np

from explainer.model.conditions import Condition
from explainer.model.schema import Column, Kind
from explainer.model.tree import Tree


@dataclass(frozen=True)
class UnmetValues:
    with_majority: list[int]  # columns where they take the larger side of every question
    alike: list[Condition]  # for others, the known values that they are treated exactly like
    erratic: list[int]  # and the columns that no note can sum up


def unmet_blanks(tree: Tree) -> UnmetValues:
    return _routes(tree, lambda answer, column: answer.blank and not column.has_blanks)


def unmet_categories(tree: Tree) -> UnmetValues:
    def lets_through(answer: Condition, column: Column) -> bool:
        is_unmet = column.kind is Kind.CATEGORY and not (column.has_unseen or column.is_boolean)
        return is_unmet and answer.holds(column.unseen_code)

    return _routes(tree, lets_through)


def _routes(tree: Tree, lets_through: Callable[[Condition, Column], bool]) -> UnmetValues:
    largest = np.zeros(len(tree), dtype=np.intp)
    np.maximum.at(largest, tree.parents[1:], tree.sizes[1:])
    columns = tree.schema.columns
    taken: dict[int, list[int]] = {}
    for node, condition in enumerate(tree.conditions):
        if condition and lets_through(condition, columns[condition.column]):
            taken.setdefault(condition.column, []).append(node)
    found = UnmetValues([], [], [])
    for index, nodes in sorted(taken.items()):
        known = Condition.anything(
            index, replace(columns[index], takes_blank=False, takes_unseen=False)
        )
        if (tree.sizes[nodes] == largest[tree.parents[nodes]]).all():
            found.with_majority.append(index)
        elif (alike := reduce(and_, map(tree.answer, nodes), known)).edges:
            found.alike.append(alike)
        else:
            found.erratic.append(index)
    return found


def with_erratic_routes_stated(tree: Tree) -> Tree:
    """Where no note will do, every condition on the column has to say where they go."""
    schema = tree.schema.marking(unmet_blanks(tree).erratic, has_blanks=True)
    schema = schema.marking(unmet_categories(tree).erratic, has_unseen=True)
    return tree if schema == tree.schema else replace(tree, schema=schema)

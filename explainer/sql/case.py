"""A tree as one CASE expression, with its exact bounds."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce
from math import isfinite
from operator import sub

from explainer.model.conditions import Condition
from explainer.model.schema import Bools, Column, Kind
from explainer.model.tree import Tree
from explainer.sql.engines import Engine
from explainer.sql.predicates import SqlColumn

INDENT = "  "
# SQL Server allows 10 levels and SQLite's parser about 16. A test and the user's query need some.
MAX_NESTING = 7


def case_expression(tree: Tree, engine: Engine, stops: Bools, result: Callable[[int], str]) -> str:
    """The `result` of the first node on a row's way where `stops` holds, as it must at a leaf.

    It is NULL where the model refuses a value in a column that it asks about.
    """
    return "\n".join(["CASE", *_Writer(tree, engine, stops, result).lines(), "END"])


def route_expression(tree: Tree, engine: Engine, result: Callable[[int], str]) -> str:
    """The `result` of a row's leaf, exactly as `Tree.route` finds it.

    It is NULL only where a question on the row's own way has no answer.
    """
    return "\n".join(["CASE", *_Writer(tree, engine, tree.asks < 0, result).route_lines(), "END"])


class _Writer:
    """The largest branch of each question goes last and continues the same list of WHENs.

    So nesting, and this class's recursion, grow with the logarithm of the tree's size.
    """

    def __init__(
        self, tree: Tree, engine: Engine, stops: Bools, result: Callable[[int], str]
    ) -> None:
        self.tree, self.engine, self.result = tree, engine, result
        self.stops, self.ends = stops.tolist(), tree.ends.tolist()
        self.columns = _sql_columns(tree, engine)

    def lines(self) -> Iterator[str]:
        accepted = {i: Condition.anything(i, each.column) for i, each in self.columns.items()}
        refusals = [_refusal(accepted[i], each) for i, each in self.columns.items()]
        guards = [self.engine.guard, *(each.guard for each in self.columns.values())]
        strays = [each.stray for each in self.columns.values()]
        tests = filter(None, [*guards, *strays, *refusals])
        lines = [f"{INDENT}WHEN {test} THEN NULL" for test in tests]
        lines += self._out_of_domain()
        lines += self._branch(0, accepted, depth=1, outer=())
        return _with_a_when(lines)

    def route_lines(self) -> Iterator[str]:
        columns = {i: _taking_all(each.column) for i, each in self.columns.items()}
        anything = {i: Condition.anything(i, column) for i, column in columns.items()}
        return _with_a_when([*self._out_of_domain(), *self._branch(0, anything, 1, outer=())])

    def _out_of_domain(self) -> Iterator[str]:
        for refused in self.tree.out_of_domain:
            asked = self.columns[refused.column]
            test = asked.predicate(refused, Condition.anything(refused.column, asked.column))
            yield f"{INDENT}WHEN {test} THEN NULL"

    def _branch(
        self, node: int, possible: dict[int, Condition], depth: int, outer: tuple[str, ...]
    ) -> Iterator[str]:
        """The WHENs for a branch. Too deep to nest, each repeats the `outer` tests instead."""
        while not self.stops[node]:
            index = int(self.tree.asks[node])
            refused = reduce(sub, map(self.tree.answer, self.tree.children[node]), possible[index])
            *others, node = self._reachable_children(node, possible[index])
            for child in others:
                passing = self.tree.answer(child) & possible[index]
                tests = (*outer, self.columns[index].predicate(passing, possible[index]))
                yield from self._when(child, {**possible, index: passing}, depth, tests)
                possible = {**possible, index: possible[index] - passing}
            if not refused.is_empty:  # after the others, so that fewer rows are put to it
                tests = (*outer, self.columns[index].predicate(refused, possible[index]))
                yield f"{INDENT * depth}WHEN {_all_of(tests)} THEN NULL"
                possible = {**possible, index: possible[index] - refused}
        start = f"WHEN {_all_of(outer)} THEN" if outer else "ELSE"
        yield f"{INDENT * depth}{start} {self.result(node)}"

    def _when(
        self, node: int, possible: dict[int, Condition], depth: int, tests: tuple[str, ...]
    ) -> Iterator[str]:
        if self.stops[node] or depth == MAX_NESTING:
            yield from self._branch(node, possible, depth, tests)
        else:
            yield f"{INDENT * depth}WHEN {_all_of(tests)} THEN CASE"
            yield from _with_a_when(list(self._branch(node, possible, depth + 1, ())))
            yield f"{INDENT * depth}END"

    def _reachable_children(self, node: int, possible: Condition) -> list[int]:
        children = self.tree.children[node]
        reachable = [c for c in children if not (self.tree.answer(c) & possible).is_empty]
        return sorted(reachable, key=lambda c: 0 if self.stops[c] else self.ends[c] - c)


def _sql_columns(tree: Tree, engine: Engine) -> dict[int, SqlColumn]:
    # A column of true and false can only be cut between 0 and 1.
    amounts = {
        condition.column
        for condition in filter(None, tree.conditions)
        if condition.holds(0.0) == condition.holds(1.0) and any(map(isfinite, condition.edges))
    }
    return {
        index: SqlColumn(tree.schema.columns[index], engine, index not in amounts)
        for index in sorted(tree.asked)
    }


def _taking_all(column: Column) -> Column:
    """NULL is never a blank where it stands for the category None."""
    return replace(column, takes_blank=None not in column.categories, takes_unseen=True)


def _refusal(accepted: Condition, asked: SqlColumn) -> str | None:
    anything, column = accepted._replace(blank=True), asked.column
    if column.kind is Kind.CATEGORY:
        anything = anything._replace(edges=(-1.0, float(column.unseen_code)))
    refused = anything - accepted
    if None in column.categories:  # NULL stands for that category, which is accepted
        refused = refused._replace(blank=False)
    return None if refused.is_empty else asked.predicate(refused, anything)


def _all_of(tests: tuple[str, ...]) -> str:
    # Brackets do no harm where the OR is only part of a name.
    return " AND ".join(f"({t})" if len(tests) > 1 and " OR " in t else t for t in tests)


def _with_a_when(lines: list[str]) -> Iterator[str]:
    """A CASE cannot consist of its ELSE alone."""
    return iter(lines if len(lines) > 1 else [lines[0].replace("ELSE", "WHEN 1 = 1 THEN", 1)])

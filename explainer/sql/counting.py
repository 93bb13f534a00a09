"""The queries that count rows, written with the same predicates as the exported SQL.

They read a table through `Projection`, where the columns have plain names of our own.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise
from math import inf

from explainer.model.conditions import Condition
from explainer.model.schema import Column, Kind
from explainer.model.tree import Tree
from explainer.sql import literals
from explainer.sql.case import route_expression
from explainer.sql.engines import ENGINES, Engine
from explainer.sql.predicates import SqlColumn
from explainer.sql.stray_text import PLAIN_TEXT

_PLAIN_NUMBER = f"'{PLAIN_TEXT[Kind.NUMBER]}'"
# Text as a double, with NULL for whatever is no plain number.
NUMBER_FROM_TEXT = {
    "duckdb": "TRY_CAST({0} AS DOUBLE)",
    "sqlite": ENGINES["sqlite"].number,
    "postgres": f"CASE WHEN {{0}} ~ {_PLAIN_NUMBER} THEN CAST({{0}} AS DOUBLE PRECISION) END",
    "mysql": f"CASE WHEN {{0}} REGEXP {_PLAIN_NUMBER} THEN {{0}} + 0e0 END",
    "spark": "TRY_CAST({0} AS DOUBLE)",
}
NUMBER_FROM_TRUTH = "CASE WHEN {0} THEN 1 WHEN NOT {0} THEN 0 END"
DATE_FROM_TEXT = "CASE WHEN {0} LIKE '____-__-__%' THEN {0} END"


def as_double(value: str, dialect: str, is_whole_type: bool) -> str:
    """With NULL for NaN, which a type of whole numbers cannot hold."""
    if dialect == "mysql":
        return f"({value} + 0e0)"
    if dialect == "sqlite" or (is_whole_type and dialect != "spark"):
        return f"CAST({value} AS DOUBLE PRECISION)"
    return ENGINES[dialect].number.format(value)


@cache
def counting_engine(dialect: str) -> Engine:
    """A projection's numbers are doubles already, so no test has to convert them again."""
    return replace(ENGINES[dialect], number="{0}", flag=None)


@dataclass(frozen=True, eq=False)
class Projection:
    """Some columns of a table, each as SQL for a value of the kind that its `Column` says."""

    dialect: str
    rows: str  # what follows FROM
    values: dict[str, str]  # by our name for each

    @cached_property
    def engine(self) -> Engine:
        return counting_engine(self.dialect)

    def name(self, name: str) -> str:
        return literals.name(name, self.engine)

    def exact_text(self, name: str) -> str:
        """To group by, whatever its collation. Some engines return it as bytes."""
        return self.engine.exact.format(self.engine.text.format(self.name(name)))

    def band(self, column: Column, bands: Sequence[Condition]) -> str:
        """The position of the band that holds a value, or NULL for a blank. They cover the rest."""
        writer = SqlColumn(column, self.engine)
        possible = Condition.anything(0, replace(column, takes_blank=True, takes_unseen=True))
        blank = Condition(0, (), True)
        whens = [f"WHEN {writer.predicate(blank, possible)} THEN NULL"]
        for position, band in enumerate(bands[:-1]):
            whens.append(f"WHEN {writer.predicate(band, possible)} THEN {position}")
            possible -= band
        return f"CASE {' '.join(whens)} ELSE {len(bands) - 1} END"

    def code(self, column: Column) -> str:
        codes = range(column.unseen_code + 1)
        return self.band(column, [Condition.of_codes(0, [code], False) for code in codes])

    def span(self, column: Column, edges: Sequence[float]) -> str:
        spans = pairwise([-inf, *edges, inf])
        return self.band(column, [Condition(0, span, False) for span in spans])

    def is_fraction(self, name: str) -> str:
        return f"CASE WHEN {self.name(name)} <> ROUND({self.name(name)}) THEN 1 ELSE 0 END"

    def is_above(self, name: str, bound: float, low: int = 0) -> str:
        test = f"{self.name(name)} > {literals.double(bound, self.engine)}"
        return f"CASE WHEN {test} THEN {low + 1} ELSE {low} END"

    def leaf(self, tree: Tree, outcome: str | None) -> str:
        """Twice a row's leaf, plus one where the `outcome` is above the leaf's prediction."""

        def result(node: int) -> str:
            if outcome is None:
                return str(2 * node)
            return self.is_above(outcome, float(tree.predictions[node]), 2 * node)

        return route_expression(tree, self.engine, result)

    def gap(self, name: str, centre: float) -> str:
        return f"({self.name(name)} - ({literals.double(centre, self.engine)}))"

    def mixture(self, columns: Sequence[Column], weights: Sequence[float]) -> str:
        """A weighted sum of a row's values, in which a blank counts as -1.5."""
        terms = []
        for column, weight in zip(columns, weights, strict=True):
            is_category = column.kind is Kind.CATEGORY
            value = self.code(column) if is_category else self.name(column.name)
            blank, factor = (literals.double(each, self.engine) for each in (-1.5, weight))
            terms.append(f"COALESCE({value}, {blank}) * {factor}")
        return " + ".join(terms)

    def among(self, value: str, choices: Sequence[float]) -> str:
        return f"{value} IN ({', '.join(literals.double(each, self.engine) for each in choices)})"

    def grouped(
        self, keys: Sequence[str], totals: Sequence[str], most: int, where: str = ""
    ) -> str:
        """The keys, the count and the totals of at most so many groups."""
        values = ", ".join(f"{sql} AS {self.name(name)}" for name, sql in self.values.items())
        return (
            f"SELECT {', '.join([*keys, 'COUNT(*)', *totals])} "
            f"FROM (SELECT {values or '1 AS one'} FROM {self.rows} AS t) AS t "
            f"{f'WHERE {where} ' if where else ''}"
            f"GROUP BY {', '.join(str(place + 1) for place in range(len(keys)))} LIMIT {most}"
        )

"""One pass over a table on an engine: its rows in lots, by leaf, outcome and any other columns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf

import numpy as np

from explainer.errors import ExplainerError
from explainer.match.outcomes import OutcomeCoding
from explainer.measure.sources import Lots
from explainer.measure.sql_columns import SqlColumns
from explainer.model.schema import Column, Floats, Kind, Schema
from explainer.model.tallies import Weights
from explainer.model.tree import NO_ANSWER, Tree
from explainer.read.tables.cells import Cells
from explainer.read.tables.column_names import find_columns
from explainer.read.tables.databases.remote_table import SampledTable
from explainer.read.tables.values import NumberReader, ready_numbers

MOST_LOTS = 2_000_000


@dataclass(frozen=True)
class Outcome:
    source: str  # the table's name for it
    encode: Callable[[Cells], Floats]  # as in `Rows.outcome`

    @classmethod
    def of(cls, source: str, schema: Schema, coding: OutcomeCoding | None = None) -> "Outcome":
        return cls(source, partial((coding or OutcomeCoding()).encoded, schema=schema))


@dataclass(frozen=True, eq=False)
class Parting:
    """One way to part the rows further."""

    source: str | None  # the table's name for the column; None if it has none
    column: Column
    sampled: Floats  # the sample's values
    edges: tuple[float, ...] = ()
    by_own_values: bool = False  # and not by the categories that the column lists


@dataclass(frozen=True, eq=False)
class Parted:
    lots: Lots
    highest: Floats  # as `lots.values` are the least
    own_values: Cells | None = None  # then `lots.values` are yet to be read from these


def tallied(
    table: SampledTable,
    tree: Tree,
    outcome: Outcome | None,
    guess: float,
    partings: Sequence[Parting],
) -> tuple[Lots, list[Parted]]:
    return _Query(SqlColumns(table), tree, outcome, guess).run(partings)


def numbers_in(cells: Cells) -> Floats:
    if (numbers := ready_numbers(cells)) is not None:
        return numbers
    read = NumberReader(cells)
    return cells.coded.spread(np.array(list(map(read, cells.coded.labels)), dtype=np.float64))


@dataclass(frozen=True, eq=False)
class _Query:
    """Each part writes its keys and totals, and later takes their answers in the same order."""

    columns: SqlColumns
    tree: Tree
    outcome: Outcome | None
    guess: float

    def run(self, partings: Sequence[Parting]) -> tuple[Lots, list[Parted]]:
        table, written = self.columns.table, [self._lots_sql(), *map(self._parting_sql, partings)]
        keys, totals = ([sql for each in written for sql in each[side]] for side in (0, 1))
        answer = table.whole.fetch(self.columns.projection.grouped(keys, totals, MOST_LOTS + 1))
        if not len(answer[0]):
            raise table.whole.changed_error()
        if len(answer[0]) > MOST_LOTS:
            raise ExplainerError(
                f"The rows of {table.name} fall into more than {MOST_LOTS:,} sets, which is too "
                "many to count. Check that --target and --by name columns with few values."
            )
        found, sums = iter(answer[: len(keys)]), map(numbers_in, answer[len(keys) :])
        lots = self._lots(found, sums)
        return lots, [self._parted(parting, lots, found, sums) for parting in partings]

    def _lots_sql(self) -> tuple[list[str], list[str]]:
        sql, tree = self.columns.projection, self._tree_in_sql()
        if self.outcome is None:
            return [sql.leaf(tree, None)], []
        if tree.schema.classes:
            return [sql.leaf(tree, None), self.columns.raw(self.outcome.source)], []
        number = self.columns.typed(self.outcome.source, Column(""))
        gap = sql.gap(number.name, self.guess)  # small numbers, whose squares lose no digits
        keys = [sql.leaf(tree, number.name), sql.span(number, [self.guess])]
        return keys, [f"SUM({gap})", f"SUM({gap} * {gap})"]

    def _tree_in_sql(self) -> Tree:
        schema = self.tree.schema
        pairs = enumerate(
            zip(find_columns(self.columns.table, schema.names), schema.columns, strict=True)
        )
        columns = (
            self.columns.typed(*pair) if i in self.tree.asked else pair[1] for i, pair in pairs
        )
        return replace(self.tree, schema=replace(schema, columns=tuple(columns)))

    def _lots(self, keys: Iterator[Cells], totals: Iterator[Floats]) -> Lots:
        leaves = np.nan_to_num(numbers_in(next(keys)) // 2, nan=NO_ANSWER).astype(np.intp)
        cases = next(totals).astype(np.intp)
        outcome, squares = np.full(len(cases), np.nan), np.zeros(len(cases))
        if self.outcome and self.tree.schema.classes:
            outcome = self.outcome.encode(self.columns.decoded(self.outcome.source, next(keys)))
        elif self.outcome:
            is_known, sums, raw_squares = (
                ~np.isnan(numbers_in(next(keys))),
                next(totals),
                next(totals),
            )
            if not np.isfinite(raw_squares[is_known]).all():
                raise ExplainerError(
                    f'In {self.columns.table.name}, the outcome "{self.outcome.source}" is '
                    "infinite in some row. Replace it with a number or leave it blank."
                )
            outcome = self.guess + sums / cases
            squares = np.nan_to_num(raw_squares - sums**2 / cases).clip(min=0.0)
        return Lots(leaves, outcome, outcome, Weights(cases, squares))

    def _parting_sql(self, parting: Parting) -> tuple[list[str], list[str]]:
        sql = self.columns.projection
        if parting.by_own_values and parting.source is not None:
            return [self.columns.raw(parting.source)], []
        column = self.columns.typed(parting.source, parting.column)
        if column.kind is Kind.CATEGORY:
            return [sql.code(column)], []
        keys = [sql.span(column, parting.edges)]
        if column.kind is Kind.DATE:
            return keys, []
        if self._may_hide_fractions(parting):
            keys.append(sql.is_fraction(column.name))
        return keys, [f"{end}({sql.name(column.name)})" for end in ("MIN", "MAX")]

    def _may_hide_fractions(self, parting: Parting) -> bool:
        """Conditions on whole numbers are worded otherwise, so the sample alone must not decide."""
        if parting.source is None or self.columns.is_whole_type(parting.source):
            return False
        return not (parting.sampled > np.floor(parting.sampled)).any()

    def _parted(
        self, parting: Parting, lots: Lots, keys: Iterator[Cells], totals: Iterator[Floats]
    ) -> Parted:
        if parting.by_own_values and parting.source is not None:
            return Parted(lots, lots.values, self.columns.decoded(parting.source, next(keys)))
        least = highest = numbers_in(next(keys))
        if parting.column.kind is Kind.DATE:
            ends = np.array([-inf, *parting.edges, inf, np.nan, np.nan])
            places = np.nan_to_num(least, nan=-2).astype(np.intp)
            least, highest = np.nextafter(ends[places], inf), ends[places + 1]
        elif parting.column.kind is Kind.NUMBER:
            if self._may_hide_fractions(parting):
                next(keys)
            least, highest = next(totals), next(totals)
        return Parted(replace(lots, values=least), highest)

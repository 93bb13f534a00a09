"""A table or a query on an engine, and the sample that stands for it in memory."""

from dataclasses import dataclass, field
from functools import cached_property
from math import sqrt
from typing import Any

import numpy as np
import pyarrow as pa

from explainer.errors import ExplainerError
from explainer.model.schema import Ints
from explainer.read.tables.cells import PANDAS_INDEX, Cells, Table, check_names
from explainer.read.tables.databases.connection import Cast, Connection
from explainer.read.tables.databases.fetched_cells import as_list, cells_of, joined
from explainer.read.tables.databases.stray_rows import first_that_holds, stray_tests
from explainer.read.tables.header import empty_error
from explainer.sql import literals
from explainer.sql.sampling import FILE_COLUMNS, IN_FILES, SEED, sample_query

SPARE_DRAWS = 6.0  # standard deviations, so that the engine all but never draws too few
TICKS_IN_A_DAY = {"s": 86_400, "ms": 86_400 * 10**3, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}


@dataclass(frozen=True, eq=False)
class RemoteTable:
    connection: Connection
    clause: str  # what follows FROM
    source: str | None  # its name. A query has none, since its text could hold anything
    is_files: bool = False
    durations: dict[str, str] = field(default_factory=dict)  # the unit of a column of ticks

    @property
    def name(self) -> str:
        return self.source or "the data"

    @cached_property
    def columns(self) -> dict[str, str]:
        """Each column's name, with the SQL that gives its value. A duration is in days."""
        return {
            cast.name: self._sql(cast, self._days(cast) or cast.fetched) for cast in self._casts
        }

    def _days(self, cast: Cast) -> str | None:
        if unit := self.durations.get(cast.name):
            return f"({cast.fetched} / {TICKS_IN_A_DAY[unit]})"
        return cast.days

    def _sql(self, cast: Cast, pattern: str) -> str:
        return pattern.format(literals.name(cast.name, self.connection.engine))

    @cached_property
    def _casts(self) -> list[Cast]:
        casts = self.connection.casts(f"SELECT * FROM {self.clause} AS t LIMIT 0", self.name)
        check_names([cast.name for cast in casts], self.name)
        return [cast for cast in casts if not PANDAS_INDEX.fullmatch(cast.name)]

    @cached_property
    def size(self) -> int:
        [(_, counts)] = self.connection.fetch(f"SELECT COUNT(*) FROM {self.clause} AS t", self.name)
        return int(as_list(counts)[0])

    def fetch(self, sql: str) -> list[Cells]:
        return [cells_of(column) for _, column in self.connection.fetch(sql, self.name)]

    def sample(self, most: int) -> Table:
        """All its rows or, if there are more, a `SampledTable` of that many, in their order."""
        names = tuple(self.columns)
        if not (names and self.size):
            raise empty_error(self.name)
        if self.size <= most:
            return Table(names, self._in_order(self._selection), self.source)
        share = (most + SPARE_DRAWS * (sqrt(most) + SPARE_DRAWS)) / self.size
        sql = sample_query(self._values, self.clause, share, self._way_to_sample)
        drawn = self._fetched_in_order(sql)
        if not (count := len(drawn[0])):
            raise self.changed_error()
        kept = np.sort(np.random.default_rng(SEED).permutation(count)[:most])
        cells = self._with_strays(drawn, kept)
        return SampledTable(names, cells, self.source, place=lambda _: "a sampled row", whole=self)

    def row(self, position: int) -> Table:
        cells = self._in_order(f"{self._selection} LIMIT 1 OFFSET {position}")
        return Table(tuple(self.columns), cells, self.source)

    def changed_error(self) -> ExplainerError:
        return ExplainerError(
            f"The rows of {self.name} differed from one query to the next. Give a table, or a "
            "query that always returns the same rows."
        )

    @property
    def _way_to_sample(self) -> str:
        is_numbered = self.is_files and FILE_COLUMNS.isdisjoint(map(str.lower, self.columns))
        dialect = self.connection.dialect
        return IN_FILES if is_numbered and dialect == "duckdb" else dialect

    @property
    def _values(self) -> str:
        return ", ".join(self._sql(cast, cast.fetched) for cast in self._casts)

    @property
    def _selection(self) -> str:
        return f"SELECT {self._values} FROM {self.clause} AS t"

    def _in_order(self, sql: str) -> tuple[Cells, ...]:
        return tuple(map(cells_of, self._fetched_in_order(sql)))

    def _fetched_in_order(self, sql: str) -> list[Any]:
        """For a query that begins with `_values`."""
        with self.connection.in_one_order(sql):
            fetched = [column for _, column in self.connection.fetch(sql, self.name)]
        for index, name in enumerate(self.columns):
            if unit := self.durations.get(name):
                fetched[index] = fetched[index].cast(pa.duration(unit))
        return fetched

    def _with_strays(self, drawn: list[Any], kept: Ints) -> tuple[Cells, ...]:
        """The `kept` rows, and a row for each way in which a column is less plain than they show.

        The sample decides how the engine reads a column, or that it cannot. Had it missed the one
        "$1,200" or "N/A" among the numbers, the engine would count that as a blank or as 0.
        """
        values, dialect = list(self.columns.values()), self.connection.dialect
        cells = tuple(cells_of(column).take(kept) for column in drawn)
        tests = stray_tests(values, cells, dialect)
        while tests:
            first = first_that_holds(tests)
            *row, found = self._fetched_in_order(
                f"SELECT {self._values}, {first} FROM {self.clause} AS t "
                f"WHERE {first} IS NOT NULL LIMIT 1"
            )
            if not len(found):
                break
            position = int(as_list(found)[0])
            longer, more = list(map(joined, drawn, row)), np.append(kept, len(drawn[0]))
            with_row = tuple(cells_of(column).take(more) for column in longer)
            later = stray_tests(values, with_row, dialect)
            if later.get(position) == tests[position]:  # the row shows nothing new
                del tests[position]
            else:
                drawn, kept, cells = longer, more, with_row
                tests = {each: later[each] for each in tests if each in later}
        return cells


@dataclass(frozen=True, eq=False, kw_only=True)
class SampledTable(Table):
    """Some rows of a larger table, drawn at random."""

    whole: RemoteTable

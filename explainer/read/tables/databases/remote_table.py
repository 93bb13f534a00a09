"""A table or a query on an engine, and the sample that stands for it in memory."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from explainer.errors import ExplainerError
from explainer.read.tables.cells import Cells, Table, check_names
from explainer.read.tables.databases.connection import Connection
from explainer.read.tables.databases.fetched_cells import cells_of
from explainer.read.tables.header import empty_error
from explainer.sql import literals
from explainer.sql.sampling import FILE_COLUMNS, IN_FILES, SEED, sample_query

SPARE_DRAWS = 6.0  # standard deviations, so that the engine all but never draws too few


@dataclass(frozen=True, eq=False)
class RemoteTable:
    connection: Connection
    clause: str  # what follows FROM
    source: str | None  # its name. A query has none, since its text could hold anything
    is_files: bool = False

    @property
    def name(self) -> str:
        return self.source or "the data"

    @cached_property
    def columns(self) -> dict[str, str]:
        """Each column's name, with the SQL that gives its value."""
        casts = self.connection.casts(f"SELECT * FROM {self.clause} AS t LIMIT 0", self.name)
        check_names([name for name, _ in casts], self.name)
        engine = self.connection.engine
        return {
            name: cast.format(literals.name(name, engine))
            for name, cast in casts
            if not name.startswith("__index_level_")  # what pandas adds to a Parquet file
        }

    @cached_property
    def size(self) -> int:
        [(_, counts)] = self.connection.fetch(f"SELECT COUNT(*) FROM {self.clause} AS t", self.name)
        return int(counts[0] if isinstance(counts, list) else counts[0].as_py())

    def fetch(self, sql: str) -> list[Cells]:
        return [cells_of(column) for _, column in self.connection.fetch(sql, self.name)]

    def sample(self, most: int) -> Table:
        """All its rows or, if there are more, a `SampledTable` of that many, in their order."""
        names = tuple(self.columns)
        if not self.size:
            raise empty_error(self.name)
        if self.size <= most:
            return Table(names, self._in_order(self._selection), self.source)
        share = (most + SPARE_DRAWS * (sqrt(most) + SPARE_DRAWS)) / self.size
        sql = sample_query(self._values, self.clause, share, self._way_to_sample)
        drawn = self._in_order(sql)
        if not (count := len(drawn[0])):
            raise self.changed_error()
        kept = np.sort(np.random.default_rng(SEED).permutation(count)[:most])
        cells = tuple(column.take(kept) for column in drawn)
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
        return ", ".join(self.columns.values())

    @property
    def _selection(self) -> str:
        return f"SELECT {self._values} FROM {self.clause} AS t"

    def _in_order(self, sql: str) -> tuple[Cells, ...]:
        with self.connection.in_one_order(sql):
            return tuple(self.fetch(sql))


@dataclass(frozen=True, eq=False, kw_only=True)
class SampledTable(Table):
    """Some rows of a larger table, drawn at random."""

    whole: RemoteTable

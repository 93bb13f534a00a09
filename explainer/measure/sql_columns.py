"""How an engine must read a table's column to find in it what the sample's arrays hold."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from explainer.errors import ExplainerError
from explainer.model.cell_values import NUMBER_TYPES
from explainer.model.own_labels import OwnLabels
from explainer.model.schema import Column, Kind, Label
from explainer.read.tables.cells import Cells, CodedCells, TypedCells, quoted
from explainer.read.tables.databases.fetched_cells import is_text
from explainer.read.tables.databases.remote_table import SampledTable
from explainer.read.tables.spelling import means_blank
from explainer.read.tables.values import NumberReader
from explainer.read.tables.zones import zone_of
from explainer.sql.counting import (
    DATE_FROM_TEXT,
    NUMBER_FROM_TEXT,
    NUMBER_FROM_TRUTH,
    Projection,
    as_double,
)
from explainer.sql.stray_text import PLAIN_TEXT

NO_SUCH_NUMBER = -(2**50) + 0.25


@dataclass(eq=False)
class SqlColumns:
    """Gathers the columns that one query reads."""

    table: SampledTable
    _values: dict[str, str] = field(default_factory=dict)

    @property
    def projection(self) -> Projection:
        return Projection(
            self.table.whole.connection.dialect, self.table.whole.clause, self._values
        )

    def _named(self, sql: str) -> str:
        name = next((name for name, own in self._values.items() if own == sql), None)
        name = name or f"c{len(self._values)}"
        self._values[name] = sql
        return name

    def raw(self, source: str) -> str:
        """SQL to group by the column's own values."""
        name, is_text = self._named(self.table.whole.columns[source]), self.is_text(source)
        return self.projection.exact_text(name) if is_text else self.projection.name(name)

    def typed(self, source: str | None, column: Column) -> Column:
        """The column under the name by which the query has it. With no source it is all blank."""
        if source is None:
            empty = "CAST(NULL AS CHAR(1))" if column.kind is not Kind.NUMBER else "NULLIF(0, 0)"
            return replace(column, name=self._named(empty))
        column = replace(column, categories=_as_stored(column.categories, self.table.cells[source]))
        if column.zone is not None and zone_of(self.table.cells[source]) is None:
            column = replace(column, zone=None)  # the sample has no zone to convert from
        sql = self._conversion(source, column.kind).format(self.table.whole.columns[source])
        if _is_compared_as_double(column):
            sql = as_double(sql, self.table.whole.connection.dialect, self.is_whole_type(source))
        # Then NULL stands for any category None, as it does in a file.
        return replace(column, name=self._named(sql), has_blanks=False)

    def is_text(self, source: str) -> bool:
        return is_text(self.table.cells[source])

    def is_whole_type(self, source: str) -> bool:
        """In SQLite no column has a type: each value has its own."""
        cells = self.table.cells[source]
        is_whole = isinstance(cells, TypedCells) and cells.values.dtype.kind in "iu"
        return is_whole and self.table.whole.connection.dialect != "sqlite"

    def _conversion(self, source: str, kind: Kind) -> str:
        labels = _labels(self.table.cells[source])
        if any(isinstance(label, bool) for label in labels[:3]):
            return NUMBER_FROM_TRUTH
        if kind is Kind.CATEGORY or not self.is_text(source):
            return "{0}"
        for label in labels:
            if isinstance(label, str) and not (
                re.fullmatch(PLAIN_TEXT[kind], label) or means_blank(label)
            ):
                raise ExplainerError(
                    f'In {self.table.name}, "{source}" is stored as text such as {quoted(label)}, '
                    f"which {self.table.whole.connection.title} cannot compare as a {kind}. "
                    f"Give a query that turns it into a {kind}."
                )
        dialect = self.table.whole.connection.dialect
        return NUMBER_FROM_TEXT[dialect] if kind is Kind.NUMBER else DATE_FROM_TEXT

    def decoded(self, source: str, keys: Cells) -> Cells:
        """The values of a `raw` key, as the sample has them."""
        if not (self.is_text(source) and isinstance(keys, CodedCells)):
            return keys
        texts = [each.decode() if isinstance(each, bytes) else each for each in keys.labels]
        return replace(keys, labels=texts, spelling=None)


def _is_compared_as_double(column: Column) -> bool:
    """A double would merge codes that are very long."""
    labels = [label for label in column.categories if label is not None]
    are_numbers = all(not isinstance(label, str) and abs(label) < 2**53 for label in labels)
    return column.kind is Kind.NUMBER or (bool(labels) and are_numbers)


def _as_stored(labels: tuple[Label | None, ...], cells: Cells) -> tuple[Label | None, ...]:
    """A model's labels in the column's own type: the number 7 is its "7", and the other way."""
    if is_text(cells) and isinstance(labels, OwnLabels):
        return labels
    if is_text(cells):
        return tuple(None if label is None else str(label) for label in labels)
    if not labels or not all(isinstance(each, NUMBER_TYPES) for each in cells.coded.labels[:3]):
        return labels
    read, stored = NumberReader(cells), list(labels)
    for code, label in enumerate(labels):
        if isinstance(label, str):
            number = read(label)
            stored[code] = NO_SUCH_NUMBER + code if number is None or number != number else number
    return tuple(stored)


def _labels(cells: Cells) -> list[Any]:
    return list(cells.labels) if isinstance(cells, CodedCells) else []

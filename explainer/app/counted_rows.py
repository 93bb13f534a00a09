"""Rows that are a sample, beside the means to count their whole table."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from explainer.app.databases import is_sampled
from explainer.match.supplied import Supplied
from explainer.model.evidence import Sampling
from explainer.read.tables.cells import Table

if TYPE_CHECKING:
    from explainer.measure.sql_source import SqlSource


@dataclass(frozen=True, eq=False, kw_only=True)
class CountedRows(Supplied):
    whole: "SqlSource"

    @classmethod
    def beside(cls, supplied: Supplied, whole: "SqlSource") -> "CountedRows":
        return cls(**vars(supplied), whole=whole)


def whole_of(supplied: Supplied | None) -> "SqlSource | None":
    return supplied.whole if isinstance(supplied, CountedRows) else None


def samplings(role: Literal["data", "test", "now"], table: Table | None) -> tuple[Sampling, ...]:
    """One where the table is a sample, and else none."""
    if not is_sampled(table):
        return ()
    return (Sampling(role, table.source, table.whole.size, len(table)),)

"""The columns named by --by, which need not be inputs of the model."""

from typing import TYPE_CHECKING, NamedTuple

from explainer.app.counted_rows import whole_of
from explainer.errors import UsageError
from explainer.match.supplied import Supplied
from explainer.measure.breakdowns import breakdown, breakdown_edges
from explainer.measure.scored_rows import ScoredRows
from explainer.model.decision_records import Breakdown
from explainer.model.schema import Column, Floats
from explainer.model.tree import Tree
from explainer.read.tables.cells import Table
from explainer.read.tables.column_names import find_column, find_columns
from explainer.read.tables.inference import infer_column

if TYPE_CHECKING:
    from explainer.measure.sql_source import SqlSource


class _ByColumn(NamedTuple):
    column: Column
    values: Floats
    edges: list[float] | None
    scored: ScoredRows


def breakdowns(
    names: tuple[str, ...],
    tree: Tree,
    supplied: Supplied,
    scored: ScoredRows,
    focus: int,
    is_test: bool,
) -> tuple[Breakdown, ...]:
    columns = {column.name: (column, values) for column, values in _columns(names, supplied)}
    found = [
        _ByColumn(column, values, breakdown_edges(column, values[scored.judged]), scored)
        for column, values in columns.values()
    ]
    if whole := whole_of(supplied):
        found = _over_all_rows(found, tree, whole)
    return tuple(breakdown(*each, focus, is_test) for each in found)


def _over_all_rows(in_sample: list[_ByColumn], tree: Tree, whole: "SqlSource") -> list[_ByColumn]:
    """A value that the sample lacks gets its own group too."""
    from explainer.measure.sql_tally import Parting

    partings = [
        Parting(column.name, column, values, tuple(edges or ()), by_own_values=edges is None)
        for column, values, edges, _ in in_sample
    ]
    found = []
    for (column, _, edges, _), parted in zip(in_sample, whole.parted(partings), strict=True):
        values = parted.lots.values
        if parted.own_values is not None:
            own = Table((column.name,), (parted.own_values,), whole.table.source)
            column, values = infer_column(own, column.name)
        found.append(_ByColumn(column, values, edges, ScoredRows.of_lots(tree, parted.lots)))
    return found


def _columns(names: tuple[str, ...], supplied: Supplied) -> list[tuple[Column, Floats]]:
    table, schema, found = supplied.table, supplied.rows.schema, []
    assert table is not None
    for name in names:
        if name in schema.names and not find_columns(table, [name])[0]:  # the table has no names
            index = schema.names.index(name)
            found.append((schema.columns[index], supplied.rows.values[index]))
            continue
        if (source := find_column(table, name)) == supplied.target:
            raise UsageError(f'"{source}" is the outcome. Give --by a column that groups cases.')
        column, values = infer_column(table, source)
        found.append((column, values if supplied.chosen is None else values[supplied.chosen]))
    return found

"""`explain why --row N`: one row of the table, explained."""

from typing import Any

from explainer.app.databases import OpenTables, TableAccess
from explainer.app.explain import explain
from explainer.app.explanation import Explanation
from explainer.errors import ExplainerError, UsageError
from explainer.match.columns import NoOutcome
from explainer.read.tables.cells import Table
from explainer.read.tables.read_table import read_table


def explain_row(number: int, inputs: dict[str, Any]) -> tuple[Explanation, list[str]]:
    """The explanation, and any notes for the analyst."""
    access = TableAccess().with_choices(inputs["db"], inputs["sample"])
    key = "source" if access.is_table(inputs["source"], inputs["target"]) else "data"
    if inputs[key] is None:
        raise UsageError("--row counts the rows of --data. Add --data, or use --case NAME=VALUE.")
    row = _row(inputs[key], number, access, inputs["sheet"])
    try:
        return explain(**inputs).why(row), []
    except NoOutcome as first:
        if key == "source" or inputs["target"]:
            raise
        try:  # the rows may be current cases, with no outcomes yet
            report = explain(**{name: value for name, value in inputs.items() if name != "data"})
        except ExplainerError:
            raise first from None
    note = f"No outcomes were read from {row.name}. If it has them, name them with --target."
    return report.why(row), [note]


def _row(given: Any, number: int, access: TableAccess, sheet: str | int | None) -> Table:
    with OpenTables(access) as tables:
        if remote := tables.remote(given):
            _check_has_row(number, remote.name, remote.size)
            return remote.row(number - 1)
    table = read_table(given, sheet=sheet)
    _check_has_row(number, table.name, len(table))
    return table.take([number - 1])


def _check_has_row(number: int, name: str, size: int) -> None:
    if number > size:
        raise UsageError(f"There is no row {number:,}: {name} has {size:,} rows.")

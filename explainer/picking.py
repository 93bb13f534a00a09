"""`explain why --row N`: one row of the table, explained."""

from typing import Any

from explainer.analysis import is_table
from explainer.api import explain
from explainer.errors import UsageError
from explainer.explanation import Explanation
from explainer.read.matching import NoOutcome
from explainer.read.tables import read_table


def explain_row(number: int, inputs: dict[str, Any]) -> Explanation:
    key = "source" if is_table(inputs["source"], inputs["target"]) else "data"
    if inputs[key] is None:
        raise UsageError("--row counts the rows of --data. Add --data, or use --case NAME=VALUE.")
    table = read_table(inputs[key], sheet=inputs["sheet"])
    if number > len(table):
        raise UsageError(f"There is no row {number:,}: {table.name} has {len(table):,} rows.")
    row = table.take([number - 1])
    try:
        report = explain(**inputs)
    except NoOutcome:
        if key == "source" or inputs["target"]:
            raise
        # The rows may be current cases, with no outcomes yet.
        inputs["data"] = None
        report = explain(**inputs)
    return report.why(row)

"""The case that `explain why` is asked about: a numbered row, or values typed in."""

from typing import Any

from explainer.analysis import is_table
from explainer.errors import UsageError, suggestion
from explainer.explanation import Explanation
from explainer.read.matching import NoOutcome
from explainer.read.names import find_columns
from explainer.read.tables import read_table
from explainer.report import explain


def explain_values(case: dict[str, str], inputs: dict[str, Any]) -> Explanation:
    report = explain(**inputs)
    columns, importance = read_table(case), report.importance
    given = dict(zip(importance, find_columns(columns, list(importance)), strict=True))
    for name in sorted(set(columns.names) - set(given.values())):
        if (hint := suggestion(name, [n for n in given if not given[n]])).startswith("Did"):
            raise UsageError(f'The model has no column "{name}". {hint}')
    if missing := [name for name, share in importance.items() if share and not given[name]]:
        example = " ".join(f"--case {name}=VALUE" for name in missing)
        raise UsageError(f"The model asks about more. Add {example}, with no value for a blank.")
    return report.why(case)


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

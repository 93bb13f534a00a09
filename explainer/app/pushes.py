"""Asks the model that a stand-in imitates about new cases. `why` and `predict` share it."""

from collections.abc import Sequence
from typing import Any

from explainer.app.analysis import Original
from explainer.app.date_units import check_date_units
from explainer.match.asking import Asked, as_given, ask, check_witness
from explainer.match.columns import match_rows
from explainer.model.schema import Floats, Rows
from explainer.model.scoring import Pushes
from explainer.model.swaps import swap_pushes
from explainer.read.tables.cells import Table


def asked_about(original: Original, table: Table, source: Any, checks: bool) -> tuple[Rows, Asked]:
    """The rows as the stand-in takes them, and the model's answers."""
    model = original.model
    rows = as_given(model, match_rows(table, model.schema, None), source)
    if checks:
        check_witness(model, rows, table.name)
        check_date_units(model, table)
    return rows, ask(model, rows, table, source)


def pushes_for(original: Original, asked: Asked, values: Sequence[Floats]) -> Pushes | None:
    pushes = asked.scorer.pushes(values)
    typical = original.usual.typical if original.usual else None
    if pushes is None and typical is not None:
        return swap_pushes(asked.scorer, values, typical)
    return pushes

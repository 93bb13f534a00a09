"""Asks a model that is not one tree for its answers on a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explainer.errors import ExplainerError
from explainer.match.live_frames import (
    decoded_frame,
    live_frame,
    with_new_categories,
    with_own_categories,
)
from explainer.match.narrow_types import in_own_types
from explainer.match.units import check_units
from explainer.model.schema import Floats, Ints, Kind, Rows, Schema
from explainer.model.scoring import Scorer
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.tables.cells import Table


@dataclass(frozen=True, eq=False)
class Asked:
    """Some rows, the model's answers, and the means to ask it about altered ones."""

    rows: Rows
    answers: Floats  # class positions or numbers; NaN for none
    outputs: Floats  # chances or numbers. A classifier with no chances gives 1 to its verdict
    scorer: Scorer
    answer: Callable[[Sequence[Floats]], Floats]


def ask(
    model: NonTreeModel, rows: Rows, table: Table | None, source: Any, chosen: Ints | None = None
) -> Asked:
    """`rows` are the `chosen` ones of the table, which was read from `source`."""
    if model.scorer is not None:
        assert model.on_rows is not None
        if table is not None:
            rows = in_own_types(model.scorer.outputs, rows, table, source)
        outputs = model.scorer.outputs(rows.values)
        return Asked(rows, model.verdicts(outputs), outputs, model.scorer, model.on_rows)
    assert table is not None
    frame = live_frame(model, table, rows.schema.names)
    frame = frame if chosen is None else frame.iloc[chosen]
    rows = with_new_categories(rows, frame)
    live = _Live(model, rows.schema, frame.iloc[:0], table.name)
    return Asked(rows, live.answers_on(frame), live.outputs_on(frame), live, live.answer)


def own_schema(model: NonTreeModel, table: Table) -> Schema:
    """A model that can only be asked takes its categories from the table."""
    if model.scorer is not None:
        return model.schema
    return with_own_categories(model.schema, live_frame(model, table, model.schema.names))


def check_witness(model: NonTreeModel, rows: Rows, table_name: str) -> None:
    """Refuses rows in other units than a forest's first tree learned."""
    if model.witness is not None and model.witness.origin.criterion != "other":
        check_units(replace(model.witness, schema=rows.schema), rows, table_name)


def as_given(model: NonTreeModel, rows: Rows, source: Any) -> Rows:
    """To XGBoost, what a sparse matrix leaves out is blank. A table has zeros there."""
    matrix = source[0] if isinstance(source, tuple) and source else source
    if not model.absent_is_blank or not hasattr(matrix, "tocoo"):
        return rows
    if not matrix.tocoo().data.all():
        raise ExplainerError(
            "The sparse matrix stores some zeros and leaves others out, and XGBoost tells the two "
            "apart. Give an array, with NaN for each value that is left out."
        )
    return replace(rows, values=tuple(np.where(v == 0, np.nan, v) for v in rows.values))


@dataclass(frozen=True, eq=False)
class _Live:
    model: NonTreeModel
    schema: Schema
    like: Any  # an empty frame of the types that it takes
    table_name: str

    def answers_on(self, frame: Any) -> Floats:
        model = self.model
        assert model.on_frame is not None
        if model.decision.threshold is not None and model.chances_on_frame:
            return model.verdicts(self.outputs_on(frame))
        return model.on_frame(self._with_all_categories(frame), self.table_name)

    def outputs_on(self, frame: Any) -> Floats:
        if self.model.chances_on_frame:
            return self.model.chances_on_frame(self._with_all_categories(frame), self.table_name)
        answers = self.answers_on(frame)[:, None]
        if self.schema.is_regression:
            return answers
        return np.where(np.isnan(answers), np.nan, answers == np.arange(len(self.schema.classes)))

    def _with_all_categories(self, frame: Any) -> Any:
        """A booster may go by a category's position, so every batch must list them alike."""
        import pandas as pd

        if not self.model.takes_categoricals:
            return frame
        listed = (c for c in self.schema.columns if c.kind is Kind.CATEGORY and not c.is_boolean)
        types = {column.name: pd.CategoricalDtype(list(column.categories)) for column in listed}
        return frame.astype(dict.fromkeys(types, object)).astype(types)

    def _probe(self, ask: Callable[[Any], Floats], values: Sequence[Floats], *width: int) -> Floats:
        """Made-up rows may be more than the model's own code can take."""
        try:
            return ask(decoded_frame(self.schema, values, self.like))
        except ExplainerError:
            return np.full((len(values[0]), *width), np.nan)

    def answer(self, values: Sequence[Floats]) -> Floats:
        return self._probe(self.answers_on, values)

    def outputs(self, values: Sequence[Floats]) -> Floats:
        return self._probe(self.outputs_on, values, len(self.schema.classes) or 1)

    def pushes(self, values: Sequence[Floats]) -> None:
        return None

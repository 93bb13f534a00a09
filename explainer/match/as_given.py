"""Takes a table's columns for a model's inputs by their names or their order, with no search."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from explainer.match.columns import adopt_names, find_target, match_rows
from explainer.match.outcomes import OutcomeCoding
from explainer.match.supplied import Supplied
from explainer.model.evidence import Model
from explainer.model.schema import Column, Rows, Schema
from explainer.read.models.non_tree import NonTreeModel, schema_of
from explainer.read.models.sklearn.assembly import with_classes
from explainer.read.tables.cells import Table
from explainer.read.tables.column_names import find_columns
from explainer.read.tables.inference import infer_rows


def with_schema(model: Model | NonTreeModel, schema: Schema) -> Model | NonTreeModel:
    if isinstance(model, Model):
        return replace(model, tree=replace(model.tree, schema=schema))
    model = with_classes(replace(model, schema=schema), schema.classes)
    if model.witness is not None:
        model = replace(model, witness=replace(model.witness, schema=schema))
    if model.equation is not None:
        own = replace(
            model.equation.schema.renamed(schema.names), target=schema.target, named=schema.named
        )
        model = replace(model, equation=replace(model.equation, schema=own))
    return model


def named_by(model: Model | NonTreeModel, table: Table, target: str | None) -> Model | NonTreeModel:
    """With the table's names for whatever the model has none for."""
    schema = schema_of(model)
    if (
        isinstance(model, NonTreeModel)
        and model.columns_guessed
        and not all(find_columns(table, schema.names))
    ):
        # Custom code may make the columns that the model recorded: it then gets all the table has.
        outcome = find_target(table, Schema(()), target)
        schema = replace(
            schema, columns=tuple(Column(n) for n in table.names if n != outcome), named=True
        )
    schema = adopt_names(schema, table, target)
    found = find_target(table, schema, target)
    is_placeholder = found == table.target and not table.target_is_named
    schema = replace(schema, target=target or schema.target if is_placeholder else found)
    if isinstance(model, NonTreeModel) and model.on_frame is not None:
        schema = _with_kinds(schema, table)
    return with_schema(model, schema)


def _with_kinds(schema: Schema, table: Table) -> Schema:
    """A model that can only be asked does not say what its columns hold, so the table does."""
    if not table.named:
        table = replace(table, names=(*schema.names, *table.names[len(schema.names) :]))
    rows, _ = infer_rows(replace(table, target=None), target=None, inputs=schema.names)
    return replace(schema, columns=rows.schema.renamed(schema.names).columns)


def supplied_for(
    schema: Schema, table: Table, target: str | None, coding: OutcomeCoding | None = None
) -> Supplied:
    """With no coding, the table has the model's own outcomes."""
    found = find_target(table, schema, target)
    return Supplied.of(table, found, coded_rows(table, schema, found, coding))


def coded_rows(
    table: Table,
    schema: Schema,
    target: str,
    coding: OutcomeCoding | None,
    needed: Collection[int] | None = None,
) -> Rows:
    """A table may hold the model's own outcomes despite a coding."""
    if coding is not None and coding.labels:
        outcome = coding.encoded(table.cells[target], schema)
        if schema.is_regression:
            is_coded = not np.isnan(outcome).all()
        else:
            others = np.count_nonzero(outcome == len(schema.classes))
            is_coded = bool(others * 2 <= np.count_nonzero(outcome >= 0))
        if is_coded:
            return replace(match_rows(table, schema, None, needed, target), outcome=outcome)
    return match_rows(table, schema, target, needed)

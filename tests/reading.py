"""Asks what `read_model` returned for its answers on raw rows."""

import numpy as np
import pandas as pd

from explainer.match.asking import ask, check_witness
from explainer.match.columns import match_rows
from explainer.match.live_frames import live_frame
from explainer.model.conditions import Condition
from explainer.model.tree import NO_ANSWER
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.models.read_model import open_model
from explainer.read.tables.read_table import read_table


def read_equation(source, **options):
    return open_model(source, is_equation=True, **options).without_proof().model.equation


def encode(schema, rows):
    rows = pd.DataFrame(rows)
    columns = [rows[name] for name in schema.names] if schema.named else [rows[c] for c in rows]
    return tuple(map(_encode, schema.columns, columns))


def _encode(column, values):
    if column.kind == "number":
        return values.to_numpy(dtype=float)
    codes = {label: code for code, label in enumerate(column.categories)}
    return np.array([codes.get(v, len(codes)) if v == v else np.nan for v in values], dtype=float)


def schema_of(model):
    return model.schema if isinstance(model, NonTreeModel) else model.tree.schema


def answers_of(model, table, names):
    """`names` are those of the model's inputs in the table, in the model's order."""
    if model.on_frame is not None:
        return model.on_frame(live_frame(model, table, names), table.name)
    rows = match_rows(table, model.schema.renamed(names), None)
    check_witness(model, rows, table.name)
    return ask(model, rows, table, None).answers


def answers(model, rows):
    """Labels or numbers, and None where there is no answer."""
    schema = schema_of(model)
    if isinstance(model, NonTreeModel):
        table = read_table(pd.DataFrame(rows).rename(columns=str))
        found = answers_of(model, table, schema.names if schema.named else table.names)
    else:
        leaves = model.tree.route(encode(schema, rows))
        found = np.where(leaves == NO_ANSWER, np.nan, model.tree.predictions[leaves])
    classes = schema.classes
    return [None if x != x else classes[int(x)] if classes else x for x in found.tolist()]


def chances(equation, rows):
    return equation.chances(equation.scores(encode(equation.schema, rows)))


def assert_chances(model, rows, expected):
    values = encode(schema_of(model), rows)
    if isinstance(model, NonTreeModel):
        found = model.scorer.outputs(values)
    else:
        found = model.tree.shares[model.tree.route(values)]
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-6)


def assert_answers(model, rows, expected):
    found, expected = answers(model, rows), np.asarray(expected).tolist()
    if schema_of(model).classes:
        assert found == expected
    else:
        margin = 2e-6 if "XGB" in getattr(model, "name", "") else 1e-9  # it answers in float32
        np.testing.assert_allclose(np.array(found, dtype=float), expected, margin, margin)


def assert_partitions(tree):
    for children in filter(None, tree.children):
        left, right = map(tree.answer, children)
        assert (left & right).is_empty
        assert left | right == Condition.anything(left.column, tree.schema.columns[left.column])
        assert all(list(side.edges) == sorted(set(side.edges)) for side in (left, right))


def assert_accepts(schema, takes_blank, takes_unseen):
    columns = dict(zip(schema.names, schema.columns, strict=True))
    assert {name: columns[name].takes_blank for name in takes_blank} == takes_blank
    assert {name: columns[name].takes_unseen for name in takes_unseen} == takes_unseen

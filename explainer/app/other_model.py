"""The analysis of a model that is not one tree."""

from dataclasses import replace
from typing import Any

import numpy as np

from explainer.app.analysis import Analysis, Original
from explainer.app.chosen_line import other_with_line
from explainer.app.date_units import check_date_units
from explainer.app.inputs import Inputs
from explainer.app.measuring import measured
from explainer.app.subject import ranked_columns, subject_alone, subject_on_rows
from explainer.errors import ExplainerError
from explainer.fit.settings import Settings
from explainer.fit.stand_in import grow_stand_in, placeholder
from explainer.match.asking import Asked, as_given, ask, check_witness, own_schema
from explainer.match.stated import Known
from explainer.match.supplied import Supplied
from explainer.measure.printed_equation import effects, rounded
from explainer.measure.usual_values import usual_in
from explainer.model.calibrated import Calibrated
from explainer.model.combinations import Combinations
from explainer.model.equation import Equation
from explainer.model.evidence import Evidence, Model
from explainer.model.linear import Linear
from explainer.model.schema import Kind, Rows, Schema
from explainer.model.subject import Subject
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.tables.column_names import find_column, find_columns
from explainer.read.tables.screening import reason_to_leave_out


def analyse_other(
    model: NonTreeModel,
    data: Supplied | None,
    test: Supplied | None,
    rival: Equation | None,
    evidence: Evidence,
    inputs: Inputs,
    known: Known | None = None,
) -> Analysis:
    """The rows are encoded for `model.schema`. `evidence` holds what matching them established."""
    model = other_with_line(model, evidence, data, test, inputs)
    first, equation = data or test, rival or model.equation
    if first is None:
        return _alone(model, equation, evidence, inputs)
    assert first.table is not None
    model = replace(model, schema=first.rows.schema)
    model = replace(model, schema=own_schema(model, first.table))
    for supplied in filter(None, (data, test)):
        check_date_units(model, supplied.table)
    sources = inputs.data, inputs.data if inputs.test is None else inputs.test
    data, test = (
        each and _encoded(model, each, s) for each, s in zip((data, test), sources, strict=True)
    )
    if evidence.preparation is None:
        check_witness(model, first.rows, first.name)
    pairs = zip((data, test), sources, strict=True)
    asked = {s: ask(model, s.rows, s.table, source, s.chosen) for s, source in pairs if s}
    first, taught = next(iter(asked.items()))
    model, taught = _centred(model, taught)
    inputs.progress(0.4)
    subject = subject_on_rows(model, taught, asked[test] if test else None)
    inputs.progress(0.6)
    ranked = ranked_columns(subject)
    schema = _with_blanks_noted(model.schema, [each.rows for each in asked])
    rows = replace(first.rows, schema=schema)
    settings = _offering(ranked, rows, first, inputs)
    tree = grow_stand_in(rows, taught.outputs, model.name, settings, model.decision)
    data, test = (s and _answered(model, s, asked[s], schema) for s in (data, test))
    whole = Model(tree, equation, _about(subject, evidence, inputs))
    return replace(
        measured(whole, data, test, inputs, known),
        original=Original(model, ranked, usual_in(rows, ranked, taught.answers)),
        combinations=Combinations.of(rows, ranked) if inputs.summarises_rows else None,
    )


def _alone(
    model: NonTreeModel, equation: Equation | None, evidence: Evidence, inputs: Inputs
) -> Analysis:
    if model.scorer is None:
        raise ExplainerError(
            f"A {model.name} cannot be read, only asked, so there is nothing to say of it without "
            "rows. Add --data, with rows like those that it learned from."
        )
    model = replace(
        model, schema=replace(model.schema, target=model.schema.target or inputs.target)
    )
    subject = subject_alone(model)
    evidence, printed = _about(subject, evidence, inputs), None
    if equation is not None:
        equation = replace(equation, schema=replace(equation.schema, target=model.schema.target))
        printed = rounded(equation, [])
        evidence = replace(evidence, effects=effects(printed, None))
    tree = placeholder(model.schema, model.name, model.decision)
    original = Original(model, ranked_columns(subject), None)
    return Analysis(Model(tree, equation, evidence), tree, printed, original)


def _about(subject: Subject, evidence: Evidence, inputs: Inputs) -> Evidence:
    is_own = subject.kind == "linear" and inputs.compare is None
    return replace(evidence, subject=replace(subject, has_own_equation=is_own))


def _encoded(model: NonTreeModel, supplied: Supplied, source: Any) -> Supplied:
    return replace(supplied, rows=as_given(model, supplied.encoded_for(model.schema), source))


def _centred(model: NonTreeModel, asked: Asked) -> tuple[NonTreeModel, Asked]:
    """An equation's terms are measured from those of the average row."""
    if np.isnan(asked.answers).all():
        raise ExplainerError(
            f"The {model.name} gives no answer for any of the rows, so no tree can imitate it. "
            "Give rows like those that it learned from."
        )
    if not isinstance(model.scorer, Linear | Calibrated):
        return model, asked
    scorer = model.scorer.centred(asked.rows.values)
    return replace(model, scorer=scorer), replace(asked, scorer=scorer)


def _with_blanks_noted(schema: Schema, samples: list[Rows]) -> Schema:
    """An imputer only suggests that a column has blanks. The rows tell."""
    columns = (
        replace(column, has_blanks=any(np.isnan(rows.values[index]).any() for rows in samples))
        for index, column in enumerate(schema.columns)
    )
    return replace(schema, columns=tuple(columns))


def _offering(ranked: tuple[int, ...], rows: Rows, first: Supplied, inputs: Inputs) -> Settings:
    """The stand-in asks only about what moves the model, and never about an identifier."""
    names, table = rows.schema.names, first.table
    ignored = set(inputs.ignore)
    if table is not None and table.named and ignored:
        sources = {find_column(table, name) for name in inputs.ignore}
        pairs = zip(names, find_columns(table, names), strict=True)
        ignored = {name for name, source in pairs if source in sources}
    columns = [i for i in sorted(ranked) if names[i] not in ignored and not _is_unique(rows, i)]
    if not columns:
        return replace(inputs.settings, max_leaves=1)
    return replace(inputs.settings, columns=tuple(columns))


def _is_unique(rows: Rows, index: int) -> bool:
    column, values = rows.schema.columns[index], rows.values[index]
    if column.kind is Kind.CATEGORY:
        values = np.where(values == column.unseen_code, np.nan, values)
    return reason_to_leave_out(replace(column, has_blanks=True), values) is not None


def _answered(model: NonTreeModel, supplied: Supplied, asked: Asked, schema: Schema) -> Supplied:
    return replace(
        supplied,
        rows=replace(supplied.rows, schema=schema),
        by_original=asked.answers,
        original_chances=asked.outputs if model.has_chances else None,
    )

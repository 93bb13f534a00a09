"""The models given to --compare: each is matched to the tables, and answers the same rows."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from explainer.app.category_columns import with_categories_settled
from explainer.app.date_units import check_date_units
from explainer.app.inputs import Inputs, is_path, is_table
from explainer.app.rival import check_outcomes
from explainer.app.sampled_match import matched_or_sampled
from explainer.errors import ExplainerError, UsageError, as_typed
from explainer.match.asking import as_given, ask, own_schema
from explainer.match.given_tables import GivenTables
from explainer.match.roles import Samples
from explainer.match.stated import Known
from explainer.match.supplied import Supplied
from explainer.measure.comparison import Entrant, compared
from explainer.measure.scored_rows import ScoredRows
from explainer.model.decision_records import Comparison
from explainer.model.evidence import Model
from explainer.model.schema import Schema
from explainer.read.models.non_tree import NonTreeModel, schema_of
from explainer.read.models.read_model import open_model
from explainer.read.models.readings import OpenedModel


def with_rivals_sorted(inputs: Inputs, main: OpenedModel | None) -> Inputs:
    """The first linear challenger is the report's equation. If it is alone, that says it all."""
    model = main.readings[0].model if main else None
    has_equation = isinstance(model, NonTreeModel) and model.kind == "linear"
    linear = (each for each in inputs.challengers if _is_linear(each, inputs))
    equation = None if has_equation else next(linear, None)
    if equation is not None and len(inputs.challengers) == 1:
        return replace(inputs, compare=equation, challengers=())
    if inputs.challengers and main and inputs.data is None and inputs.test is None:
        for each in inputs.challengers:
            _opened(each, None, inputs)  # a fault in the file is the better message
        raise UsageError("Models are compared on rows. Add --test, rows that none of them saw.")
    return replace(inputs, compare=equation)


def _is_linear(source: Any, inputs: Inputs) -> bool:
    try:
        open_model(source, preprocess=inputs.preprocess, is_equation=True)
    except ExplainerError:
        return False
    return True


def _opened(source: Any, schema: Schema | None, inputs: Inputs) -> OpenedModel:
    """One that has no column names takes those of the main model, if it reads as many."""
    options: dict[str, Any] = {"preprocess": inputs.preprocess, "trust": inputs.trust}
    opened = open_model(source, **options)
    theirs = opened.readings[0].schema
    if schema and schema.named and not theirs.named and len(theirs.columns) == len(schema.columns):
        return open_model(source, feature_names=schema.names, **options)
    return opened


def comparison(
    samples: list[Supplied],
    scored: ScoredRows,
    focus: int | None,
    is_test: bool,
    inputs: Inputs,
    known: Known | None,
) -> Comparison | None:
    """The last of the samples is the one that is scored."""
    schema = scored.rows.schema
    own, *names = _names(
        [inputs.source, *inputs.challengers], is_table(inputs.source, inputs.target)
    )
    entrants = [Entrant(own, scored.answers, scored.outputs)]
    for name, source in zip(names, inputs.challengers, strict=True):
        try:
            entrants.append(_entrant(name, _opened(source, schema, inputs), samples, inputs, known))
        except ExplainerError as error:
            raise type(error)(f"For {name}, given to --compare: {error}") from None
    assert scored.rows.outcome is not None
    truth = np.where(scored.judged, scored.rows.outcome, np.nan)
    return compared(entrants, truth, focus, schema.is_regression, is_test)


def _entrant(
    name: str, opened: OpenedModel, samples: list[Supplied], inputs: Inputs, known: Known | None
) -> Entrant:
    first, judged = samples[0], samples[-1]
    other = None if judged.table is first.table else judged.table
    tables = GivenTables(
        first.table, other, None if first.table and first.table.target else first.target
    )
    if inputs.data is None and inputs.test is not None and len(samples) == 1:
        tables = replace(tables, data=None, test=first.table)
    opened = with_categories_settled(opened, tables.all, inputs.config)
    match = matched_or_sampled(opened, tables, replace(inputs.config, preparation={}), known)
    model = match.model
    check_outcomes(schema_of(model), judged.rows.schema)
    if isinstance(model, Model):
        rows = judged.encoded_for(model.tree.schema)
        scored = ScoredRows.by_tree(model.tree, rows, model.tree.route(rows.values))
        return Entrant(name, scored.answers, scored.outputs, _saw(match.samples, judged, inputs))
    source = inputs.data if inputs.test is None else inputs.test
    assert judged.table is not None
    model = replace(model, schema=own_schema(model, judged.table))
    check_date_units(model, judged.table)
    rows = as_given(model, judged.encoded_for(model.schema), source)
    asked = ask(model, rows, judged.table, source, judged.chosen)
    return Entrant(name, asked.answers, asked.outputs, _saw(match.samples, judged, inputs))


def _saw(theirs: Samples, judged: Supplied, inputs: Inputs) -> bool:
    """Whether it must be taken to have learned from any of the rows that it is judged on."""
    data = theirs.data
    if data is None or data.table is not judged.table:
        return theirs.evidence.test_was_seen
    if not theirs.evidence.data_is_training:
        # Nobody else can have known which rows we would set aside.
        return theirs.evidence.test_was_seen or is_table(inputs.source, inputs.target)
    if data.chosen is None or judged.chosen is None:
        return True
    return bool(np.isin(judged.chosen, data.chosen).any())


def _names(sources: list[Any], is_own_tree: bool) -> list[str]:
    """A file's name or a model's class, numbered where two would be alike."""
    names = [as_typed(Path(s).name) if is_path(s) else _class_name(s) for s in sources]
    if is_own_tree:
        names[0] = "Explainer"
    totals, seen = Counter(names), Counter[str]()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(name if totals[name] == 1 else f"{name} {seen[name]}")
    return numbered


def _class_name(model: Any) -> str:
    steps = getattr(model, "steps", None)
    return _class_name(steps[-1][1]) if steps else type(model).__name__

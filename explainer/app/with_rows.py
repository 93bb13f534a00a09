"""The analysis of a model with rows: match them, then measure the model on them."""

from dataclasses import replace

import numpy as np

from explainer.app.analysis import Analysis
from explainer.app.category_columns import with_categories_settled
from explainer.app.databases import is_sampled
from explainer.app.inputs import Inputs
from explainer.app.measuring import measured
from explainer.app.neighbours import suggestion_of_steps
from explainer.app.rival import rival_with_rows, with_equation
from explainer.app.row_noun import row_noun
from explainer.app.sampled_match import coding_of, matched_or_sampled
from explainer.config import Config
from explainer.errors import ExplainerError, Unsettled
from explainer.match.given_tables import GivenTables
from explainer.match.matching import Matched
from explainer.match.narrow_types import check_types
from explainer.match.no_header import lacks_its_target, matched_without_header
from explainer.model.evidence import Model, Tally
from explainer.model.tallies import classified
from explainer.read.models.non_tree import NonTreeModel, schema_of
from explainer.read.models.readings import OpenedModel
from explainer.read.models.sklearn.checksums import CountedTree
from explainer.read.tables.read_table import read_table


def with_rows(opened: OpenedModel, inputs: Inputs) -> Analysis:
    data, test = (
        None if t is None else read_table(t, sheet=inputs.sheet) for t in (inputs.data, inputs.test)
    )
    tables = GivenTables(data, test, inputs.target)
    opened = with_categories_settled(opened, tables.all, inputs.config)
    noun = row_noun(test if data is None else data, inputs.config)
    inputs.progress(0.2)
    try:
        tables, match = _matched(opened, tables, inputs.config)
    except Unsettled as question:
        raise ExplainerError(f"{question} {suggestion_of_steps(inputs)}".strip()) from None
    inputs.progress(0.4)
    model, samples = match.model, match.samples
    coding = coding_of(match, inputs.config)
    rival = rival_with_rows(opened, schema_of(model), inputs, tables, match.known)
    if isinstance(model, NonTreeModel):
        from explainer.app.other_model import analyse_other

        found = analyse_other(
            model, samples.data, samples.test, rival, samples.evidence, inputs, match.known
        )
        return replace(found, coding=coding, row_noun=noun)
    for supplied, source in ((samples.data, inputs.data), (samples.test, inputs.test)):
        if supplied and supplied.table and supplied.chosen is None:
            check_types(model.tree, supplied.rows, supplied.table, source)
    model = with_equation(replace(model, evidence=samples.evidence), rival)
    found = measured(model, samples.data, samples.test, inputs, match.known)
    found = replace(found, coding=coding, row_noun=noun)
    if samples.training_counts is None:
        return found
    return replace(found, model=_tested_by_counts(found.model, samples.training_counts))


def _matched(
    opened: OpenedModel, tables: GivenTables, config: Config
) -> tuple[GivenTables, Matched]:
    if lacks_its_target(tables):
        return matched_without_header(opened, tables, config)
    match = matched_or_sampled(opened, tables, config)
    if not any(map(is_sampled, tables.all)):
        return tables, match
    from explainer.app.sampled_roles import with_roles

    by_position = not opened.readings[0].schema.named
    return tables, replace(match, samples=with_roles(match, tables, config, by_position))


def _tested_by_counts(model: Model, counted: CountedTree) -> Model:
    """The table's counts, less those that the tree stores, are the counts of the test."""
    evidence, tree = model.evidence, model.tree
    assert evidence and evidence.data and counted.by_class is not None
    whole, stored = evidence.data, counted.by_class[tree.leaves]
    training = Tally(stored.sum(axis=1).astype(np.intp), stored)
    rest = Tally(whole.groups.cases - training.cases, whole.groups.totals - stored)
    data = replace(
        classified(tree, training),
        source=whole.source,
        no_outcome=whole.no_outcome,
        no_answer=whole.no_answer,
    )
    test = replace(classified(tree, rest), source=whole.source)
    return replace(model, evidence=replace(evidence, data=data, test=test, data_is_training=True))

"""From the user's inputs to a model with its evidence: read, match, fit, measure."""

from dataclasses import replace
from pathlib import Path

from explainer.app.analysis import Analysis
from explainer.app.chosen_line import tree_with_line
from explainer.app.inputs import Inputs, is_path, is_table
from explainer.app.rival import rival_alone, with_equation
from explainer.errors import UsageError
from explainer.fit.settings import Settings
from explainer.match.file_alone import model_alone
from explainer.match.outcomes import coding_by_class_names
from explainer.match.stated import Statement
from explainer.measure.identifiers import named_as_identifiers
from explainer.measure.printed_cuts import as_printed
from explainer.measure.printed_equation import effects, rounded
from explainer.measure.unmet_values import with_erratic_routes_stated
from explainer.model.evidence import Evidence, Model, Sampling
from explainer.model.tree import Tree
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.models.read_model import open_model
from explainer.read.models.readings import OpenedModel


def analyse(inputs: Inputs) -> Analysis:
    if is_table(inputs.source, inputs.target):
        from explainer.app.own_tree import from_table

        return from_table(_with_rivals_sorted(inputs, None))
    opened = open_model(
        inputs.source,
        preprocess=inputs.preprocess,
        feature_names=inputs.feature_names,
        trust=inputs.trust,
    )
    is_tree = isinstance(opened.readings[0].model, Model)
    if is_tree and (inputs.settings != Settings() or inputs.ignore):
        raise UsageError(
            "This tree is already grown, so the options for growing one (such as --max-depth and "
            "--ignore) do not apply. Leave them out, or give a table and --target."
        )
    inputs = _with_rivals_sorted(inputs, opened)
    if inputs.data is None and inputs.test is None:
        if inputs.by:
            raise UsageError("--by counts rows. Add --test, or --data.")
        found, schema = _alone(opened, inputs), opened.readings[0].schema
        stated = Statement(inputs.config).outcome(schema)
        found = replace(
            found, coding=stated or coding_by_class_names(inputs.config.classes, schema)
        )
    else:
        from explainer.app.with_rows import with_rows

        found = with_rows(opened, inputs)
    return replace(found, model_file=Path(inputs.source).name if is_path(inputs.source) else None)


def _with_rivals_sorted(inputs: Inputs, main: OpenedModel | None) -> Inputs:
    if not inputs.challengers:
        return inputs
    from explainer.app.challengers import with_rivals_sorted

    return with_rivals_sorted(inputs, main)


def _alone(opened: OpenedModel, inputs: Inputs) -> Analysis:
    if isinstance(opened.readings[0].model, NonTreeModel):
        from explainer.app.category_columns import with_categories_settled

        opened = with_categories_settled(opened, [], inputs.config)
    model, evidence = model_alone(opened, inputs.config)
    schema = model.tree.schema if isinstance(model, Model) else model.schema
    schema = replace(schema, target=schema.target or inputs.target)
    rival = rival_alone(opened, schema, inputs)
    if isinstance(model, NonTreeModel):
        from explainer.app.other_model import analyse_other

        model = replace(model, schema=schema)
        return analyse_other(model, None, None, rival, evidence, inputs)
    model = with_equation(
        Model(replace(model.tree, schema=schema), model.equation, evidence), rival
    )
    model = tree_with_line(model, None, None, inputs)
    tree, equation, evidence = model.tree, model.equation, model.evidence or evidence
    if equation and not equation.fitted_here:  # our own was saved as printed
        equation = rounded(equation, [])
    if equation and not evidence.effects:
        evidence = replace(evidence, effects=effects(equation, None))
    if not (evidence.data or evidence.test):
        evidence = replace(evidence, identifiers=named_as_identifiers(tree))
    evidence = replace(evidence, samplings=_saved_samplings(tree, evidence))
    printed = with_erratic_routes_stated(as_printed(tree, []))
    return Analysis(Model(tree, model.equation, evidence), printed, equation)


def _saved_samplings(tree: Tree, evidence: Evidence) -> tuple[Sampling, ...]:
    """A saved tree does not say that it grew from a sample, but its counts show it.

    It was counted on more rows than it learned from, and met its equation on just those.
    """
    data, test = evidence.data, evidence.test
    if not (data and data.equation) or not data.equation.cases == tree.sizes[0] < data.cases:
        return ()
    rows = data.rows + (test.rows if test and evidence.held_out else 0)
    found = [Sampling("data", data.source, rows, None, grew_the_tree=True)]
    if test and test.equation and test.equation.cases < test.cases:
        found.append(Sampling("test", test.source, test.rows, None))
    return tuple(found)

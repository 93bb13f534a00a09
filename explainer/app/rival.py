"""The equation to set beside the tree, where the user brought one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from explainer.app.inputs import Inputs
from explainer.errors import ExplainerError, UsageError
from explainer.match.file_alone import model_alone
from explainer.model.equation import Equation
from explainer.model.evidence import Model
from explainer.model.schema import Schema
from explainer.read.models.read_model import open_model
from explainer.read.models.readings import OpenedModel, Reading

if TYPE_CHECKING:
    from explainer.match.given_tables import GivenTables
    from explainer.match.stated import Known


def with_equation(model: Model, rival: Equation | None) -> Model:
    if rival is None:
        return model
    evidence = model.evidence
    if evidence:  # what was saved is about another equation
        data, test = (s and replace(s, equation=None) for s in (evidence.data, evidence.test))
        evidence = replace(evidence, data=data, test=test, effects=())
    return Model(model.tree, rival, evidence)


def rival_with_rows(
    main: OpenedModel | None,
    schema: Schema,
    inputs: Inputs,
    tables: "GivenTables",
    known: "Known | None",
) -> Equation | None:
    """It may have been prepared otherwise than the tree, so it has a proof of its own."""
    from explainer.app.sampled_match import matched_or_sampled

    opened = _opened(main, schema, inputs)
    if opened is None:
        return None
    if tables.target is None and not any(table.target for table in tables.all):
        tables = replace(tables, target=schema.target)
    try:
        config = replace(inputs.config, preparation={})
        model = matched_or_sampled(opened, tables, config, known).model
    except ExplainerError as error:
        if inputs.compare is None:
            return None  # one that only came in the same file gives way to one fitted here
        raise type(error)(f"For the model given to --compare: {error}") from None
    return model.equation and _beside(model.equation, schema)


def rival_alone(main: OpenedModel, schema: Schema, inputs: Inputs) -> Equation | None:
    opened = _opened(main, schema, inputs)
    if opened is None:
        return None
    reading = opened.proved_alone or _as_the_main_model(opened, main)
    if reading is None:
        return None
    stated = dict(inputs.config.preparation)
    stated.pop("saved_steps", None)
    config = replace(inputs.config, preparation=stated)
    equation = model_alone(replace(opened, readings=(reading,)), config)[0].equation
    return equation and _beside(equation, schema)


def _as_the_main_model(opened: OpenedModel, main: OpenedModel) -> Reading | None:
    """With no rows, a linear model that was saved with a scaler is left out unless names tell.

    A scaler gives an array. So a model with no names came after one that had them, or after one
    that a nameless tree is proved to follow.
    """
    chained, plain = opened.readings
    has_names = plain.assembly.recipe.estimator.get("feature_names_in_") is not None
    follows_tree = main.proved_alone is not None and main.proved_alone.steps == chained.steps
    if opened.is_stated or (not has_names and (chained.schema.named or follows_tree)):
        return plain if has_names and follows_tree and not _has_names(main) else chained
    if follows_tree:
        return chained if _has_names(main) else plain
    return None


def _has_names(main: OpenedModel) -> bool:
    return main.readings[0].assembly.recipe.estimator.get("feature_names_in_") is not None


def _opened(main: OpenedModel | None, schema: Schema, inputs: Inputs) -> OpenedModel | None:
    if inputs.compare is None:
        return main and main.companion
    opened = open_model(
        inputs.compare, preprocess=inputs.preprocess, trust=inputs.trust, is_equation=True
    )
    theirs, ours = opened.readings[0].schema, main.readings[0].schema if main else schema
    if main and not any(_same_outcomes(theirs.classes, each.classes) for each in (ours, schema)):
        check_outcomes(theirs, schema)
    if ours.named and not theirs.named and len(theirs.columns) == len(ours.columns) and main:
        return open_model(
            inputs.compare,
            preprocess=inputs.preprocess,
            feature_names=ours.names,
            trust=inputs.trust,
            is_equation=True,
        )
    return opened


def check_outcomes(theirs: Schema, ours: Schema) -> None:
    if not _same_outcomes(theirs.classes, ours.classes):
        raise UsageError(
            f"The model predicts {_outcomes(ours.classes)}, but the other predicts "
            f"{_outcomes(theirs.classes)}. Compare two models of the same outcome."
        )


def _beside(equation: Equation, schema: Schema) -> Equation:
    check_outcomes(equation.schema, schema)
    theirs = replace(equation.schema, classes=schema.classes, target=schema.target)
    if schema.named and not theirs.named and len(theirs.columns) == len(schema.columns):
        theirs = theirs.renamed(schema.names)
    return replace(equation, schema=theirs)


def _same_outcomes(first: Sequence[object], second: Sequence[object]) -> bool:
    pairs = zip(first, second, strict=False)
    return len(first) == len(second) and all(a == b or str(a) == str(b) for a, b in pairs)


def _outcomes(classes: Sequence[object]) -> str:
    return ", ".join(map(str, classes[:8])) or "a number"

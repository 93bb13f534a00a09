"""A model with no rows: prepared as the config states, and honest about what it cannot show."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import median  # numpy's would import all of numpy.ma

import numpy as np

from explainer.config import Config
from explainer.errors import UsageError
from explainer.match import record
from explainer.match.outcomes import OutcomeCoding
from explainer.match.scaled_outcomes import in_table_units
from explainer.match.stated import Statement, as_config
from explainer.match.units import SCALED_REACH, are_decimals, number_cuts
from explainer.model.evidence import Evidence, Model
from explainer.model.match_record import Doubt, PreparationRecord
from explainer.model.schema import Kind
from explainer.model.tree import Tree
from explainer.read.models.non_tree import NonTreeModel, witness_of
from explainer.read.models.preparation import Preparation
from explainer.read.models.readings import OpenedModel, Reading
from explainer.read.models.sklearn.assembly import with_classes

MOST_CODES = 4.0  # a column that is only cut between small whole numbers may hold codes
FEWEST_TO_BALANCE = 500  # a teaching table of three equal classes was not resampled


def as_stated(opened: OpenedModel, statement: Statement) -> tuple[OpenedModel, Preparation | None]:
    """Where the config lists every input, the model reads the table's own columns."""
    if statement.saved_steps is not None:
        opened = opened.with_saved_steps(statement.saved_steps)
    if "inputs" not in statement.config.preparation:
        return opened, None
    reading = opened.without_proof()
    preparation = statement.whole(reading.schema)
    return replace(opened, readings=(_prepared(reading, preparation),)), preparation


def _prepared(reading: Reading, preparation: Preparation | None) -> Reading:
    if preparation is not None and not reading.assembly.can_be_prepared:
        raise UsageError(
            "The config states how columns were prepared, but this model can only be given them as "
            "it learned them. Leave the codes and [preparation] out."
        )
    return reading.prepared(preparation)


def model_alone(opened: OpenedModel, config: Config) -> tuple[Model | NonTreeModel, Evidence]:
    statement = Statement(config)
    opened, preparation = as_stated(opened, statement)
    reading = opened.without_proof()
    if preparation is None:
        preparation = statement.by_names(reading.schema)
        reading = _prepared(reading, preparation)
    coding, schema = statement.outcome(reading.schema) or OutcomeCoding(), reading.schema
    model, target = in_table_units(reading, preparation, coding).model, config.target or ""
    names = coding.names(schema, target)
    if isinstance(model, Model):
        evidence = model.evidence or Evidence()
        model = replace(model, tree=with_classes(model.tree, names))
    else:
        model, evidence = with_classes(model, names), Evidence()
    steps = [*record.outcome_steps(coding, schema, target)]
    if preparation is not None:
        steps += record.column_steps(preparation.inputs, range(len(preparation.inputs)))
    if steps:
        outcomes, entries = (
            tuple(zip(schema.classes, names, strict=True)),
            as_config(preparation, coding, statement.saved_steps),
        )
        evidence = replace(
            evidence,
            preparation=PreparationRecord("stated", tuple(steps), None, None, outcomes, entries),
        )
    witness = witness_of(model)
    if witness is None or witness.origin.grown_here:
        return model, evidence
    doubts = [] if preparation else list(_about_units(witness))
    if isinstance(model, Model) and _is_balanced(model.tree):
        origin = replace(model.tree.origin, looks_evened_out=True)
        model = replace(model, tree=replace(model.tree, origin=origin))
        doubts.append(Doubt("not_real_units", variant="_balanced"))
    return model, replace(evidence, doubts=tuple(doubts))


def _about_units(tree: Tree) -> Iterator[Doubt]:
    cuts, columns = number_cuts(tree), tree.schema.columns
    if all(median(np.abs(own)) < SCALED_REACH for own in cuts.values()):
        scaled = [index for index, own in cuts.items() if are_decimals(own, 5e-5).mean() < 0.5]
        if scaled and not tree.origin.random_cuts:
            yield Doubt("not_real_units", tuple(columns[index].name for index in scaled))
            return
    if all(column.kind is Kind.NUMBER for column in columns):  # else its own steps made any codes
        coded = [
            i
            for i, own in cuts.items()
            if are_decimals(own, 0.5).all() and 0 < own.min() <= own.max() < MOST_CODES
        ]
        if coded:
            yield Doubt("not_real_units", tuple(columns[i].name for i in coded), variant="_codes")


def _is_balanced(tree: Tree) -> bool:
    """As a sampler leaves the classes, exactly or but for a later split."""
    size, classes, origin = int(tree.sizes[0]), len(tree.schema.classes), tree.origin
    if (
        not classes
        or origin.weighted
        or origin.resampled
        or (classes > 2 and size < FEWEST_TO_BALANCE)
    ):
        return False
    room = 1.5 * np.sqrt(size) if size >= 2 * FEWEST_TO_BALANCE else 1.0
    return bool(size >= 100 and np.ptp(tree.shares[0]) * size <= room + 1e-6)

"""Refuses rows where a model has some of its scalers, but plainly not all; or one too many."""

from collections.abc import Callable

from explainer.errors import ExplainerError, Unsettled
from explainer.match.given_tables import GivenTables
from explainer.match.other_rows import is_clearly_better
from explainer.match.roles import Samples
from explainer.match.units import most_moved_column, rescalings, thinned
from explainer.model.evidence import Model
from explainer.model.schema import Rows
from explainer.model.tree import Tree
from explainer.read.models.non_tree import NonTreeModel, witness_of
from explainer.read.models.readings import Reading


def check_no_step_is_lost(
    model: Model | NonTreeModel,
    given: Samples,
    steps: tuple[str, ...],
    plain: Reading,
    tables: GivenTables,
) -> None:
    """The rows divide as the model's did after some usual scaler, and not after the given ones."""
    tree, rows = _tree_and_rows(model, given)
    if tree is None or most_moved_column(tree, rows.values) is None:
        return
    try:
        tree, rows = _tree_and_rows(*tables.as_rows(plain, None))
    except ExplainerError:
        return
    rescaled = rescalings(rows.schema, rows.values)
    if tree and any(most_moved_column(tree, values) is None for values in rescaled):
        raise Unsettled(
            f"After {' and '.join(steps)}, the rows in {tables.all[0].name} are not in the "
            "units that the model learned, though they are after another scaler. Give the whole "
            "table that it learned from as --data, or every step with --preprocess, in order."
        )


def check_steps_were_used(
    model: Model | NonTreeModel,
    given: Samples,
    steps: tuple[str, ...],
    without_steps: Callable[[], tuple[Model | NonTreeModel, Samples]],
) -> None:
    """A script often saves a scaler that only another of its models was fitted after."""
    try:
        plain, plainly_given = without_steps()
    except ExplainerError:
        return
    own, theirs = given.data or given.test, plainly_given.data or plainly_given.test
    assert own is not None and theirs is not None
    if is_clearly_better(plain, theirs.rows, model, own.rows):
        raise Unsettled(
            f"The model predicts {own.name} clearly better without {' and '.join(steps)}, so it "
            "seems not to have been fitted after that. Leave it out of --preprocess, or say which "
            "in the config: under [preparation], write saved_steps = false or saved_steps = true."
        )


def _tree_and_rows(model: Model | NonTreeModel, samples: Samples) -> tuple[Tree | None, Rows]:
    supplied = samples.data or samples.test
    assert supplied is not None
    return witness_of(model), thinned(supplied.rows)

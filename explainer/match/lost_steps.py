"""Refuses rows where a model has some of its scalers, but plainly not all of them."""

from explainer.errors import ExplainerError, Unsettled
from explainer.match.given_tables import GivenTables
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


def _tree_and_rows(model: Model | NonTreeModel, samples: Samples) -> tuple[Tree | None, Rows]:
    supplied = samples.data or samples.test
    assert supplied is not None
    return witness_of(model), thinned(supplied.rows)

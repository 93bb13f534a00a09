"""The analysis of a table: a readable tree is grown from it, and tested."""

from dataclasses import replace

import numpy as np

from explainer.app.analysis import Analysis
from explainer.app.databases import is_sampled
from explainer.app.inputs import Inputs
from explainer.app.measuring import measured
from explainer.app.rival import rival_with_rows
from explainer.errors import UsageError
from explainer.match.as_given import supplied_for
from explainer.match.columns import find_target
from explainer.match.given_tables import GivenTables
from explainer.match.other_rows import doubts_about
from explainer.match.supplied import Supplied
from explainer.match.training_rows import overlaps
from explainer.model.evidence import Evidence, Model
from explainer.model.own_labels import with_own_labels
from explainer.model.schema import Rows, Schema
from explainer.model.tree import Tree
from explainer.read.tables.cells import Table
from explainer.read.tables.column_names import find_column
from explainer.read.tables.day_numbers import looks_like_days
from explainer.read.tables.inference import Task, infer_rows
from explainer.read.tables.read_table import read_table, release_memory


def from_table(inputs: Inputs) -> Analysis:
    from explainer.fit.readable import check_learnable, grow_readable

    table = _source_table(inputs)
    target = find_target(table, Schema(()), inputs.target)
    ignored = [find_column(table, name) for name in inputs.ignore]
    offered = [name for name in table.names if name not in ignored]
    rows, left_out = infer_rows(
        table, target=target, inputs=offered, task=_task(inputs), screen=True
    )
    rows = replace(rows, schema=with_own_labels(rows.schema))
    check_learnable(rows, table.name)
    inputs.progress(0.3)
    whole = Supplied.of(table, target, rows)
    has_samples = is_sampled(table) or is_sampled(inputs.test)
    if inputs.compare is None and not (inputs.challengers or inputs.by or has_samples):
        # Only those read its cells again.
        whole = replace(whole, table=None)
    del table, rows
    release_memory()
    data, test = _split(whole, inputs)
    del whole
    known = _with_known_outcomes(data.rows)
    tree = grow_readable(known, inputs.settings, lambda share: inputs.progress(0.3 + 0.4 * share))
    evidence = Evidence(
        data_is_training=True,
        held_out=test is not None and inputs.test is None,
        left_out=left_out | dict.fromkeys(ignored, "ignored"),
    )
    if has_samples:
        from explainer.app.sampled_own_tree import counted_samples

        data, test, evidence = counted_samples(tree, data, test, evidence)
    elif test is not None and inputs.test is not None and overlaps(data.rows, test.rows):
        test, evidence = None, replace(evidence, test_was_seen=True)
    if test is not None and inputs.test is not None:
        doubts = (*evidence.doubts, *doubts_about(test, tree, (), is_test=True))
        evidence = replace(evidence, doubts=doubts)
    rival = rival_with_rows(
        None, tree.schema, inputs, GivenTables(data.table, None, inputs.target), None
    )
    found = measured(Model(tree, rival, evidence), data, test, inputs)
    return replace(found, day_numbers=_day_numbers(tree, data.rows))


def _day_numbers(tree: Tree, rows: Rows) -> tuple[str, ...]:
    asked = ((rows.schema.columns[index], rows.values[index]) for index in sorted(tree.asked))
    return tuple(column.name for column, values in asked if looks_like_days(column, values))


def _source_table(inputs: Inputs) -> Table:
    if any(
        each is not None for each in (inputs.data, inputs.preprocess or None, inputs.feature_names)
    ):
        raise UsageError(
            "--data, --preprocess and --feature-names go with a model file, but the source is a "
            "table, from which Explainer grows its own tree. Leave them out."
        )
    table = read_table(inputs.source, sheet=inputs.sheet)
    if inputs.target is None and table.target is None:
        raise UsageError(
            f"To grow a tree from {table.name}, name the column to predict with --target. "
            f"Its columns are: {', '.join(table.names[:20])}"
        )
    return table


def _task(inputs: Inputs) -> Task | None:
    """A criterion settles whether a few whole numbers are classes or amounts."""
    criterion = inputs.settings.criterion
    if criterion is None:
        return None
    return "regression" if criterion == "squared_error" else "classification"


def _split(whole: Supplied, inputs: Inputs) -> tuple[Supplied, Supplied | None]:
    from explainer.fit.readable import hold_out

    rows = whole.rows
    if inputs.test is not None:
        return whole, supplied_for(
            rows.schema, read_table(inputs.test, sheet=inputs.sheet), inputs.target
        )
    assert rows.outcome is not None
    tested = np.flatnonzero(~np.isnan(rows.outcome))[hold_out(_with_known_outcomes(rows))[1]]
    if not len(tested):
        return whole, None
    learning = np.delete(np.arange(len(rows)), tested)
    data, test = (replace(whole, rows=rows.take(part), chosen=part) for part in (learning, tested))
    return data, test


def _with_known_outcomes(rows: Rows) -> Rows:
    assert rows.outcome is not None
    known = rows.outcome < (len(rows.schema.classes) or np.inf)
    return rows if known.all() else rows.take(known)

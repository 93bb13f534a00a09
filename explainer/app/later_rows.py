"""A later table, measured against what a report's rows or stored counts were like."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from explainer.app.analysis import Analysis
from explainer.app.category_columns import with_categories_checked
from explainer.app.databases import is_sampled
from explainer.app.date_units import check_date_units
from explainer.app.feeds import counted_tree, texts_in
from explainer.errors import ExplainerError
from explainer.findings.checkup import Checkup, stored_baseline
from explainer.findings.summary import Findings
from explainer.fit.sampling import sample_of
from explainer.match.as_given import coded_rows
from explainer.match.asking import as_given, ask
from explainer.match.columns import NoOutcome, find_target, match_rows
from explainer.match.formulas import with_formulas
from explainer.match.outcomes import OutcomeCoding
from explainer.match.supplied import Supplied
from explainer.match.units import check_units
from explainer.measure.column_moves import Ask, influence, moves_from_counts, moves_from_rows
from explainer.measure.feed_faults import Spelled, faults_from_counts, feed_faults, out_of_range
from explainer.measure.periods import period_of
from explainer.measure.scored_rows import ScoredRows
from explainer.measure.usual_values import cuts_of
from explainer.model.baseline import Baseline
from explainer.model.column_changes import ColumnMove, FeedFault, Influence
from explainer.model.schema import Floats, Rows, Schema
from explainer.model.tree import Tree
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.tables.cells import Table
from explainer.read.tables.column_names import find_columns
from explainer.read.tables.read_table import read_table

if TYPE_CHECKING:
    from explainer.read.tables.databases.remote_table import SampledTable

ROWS_ALTERED = 5_000
MOST_COLUMNS_ALTERED = 20
FEWEST_CUTS = 10  # to show the range of a column


def checkup_of(
    analysis: Analysis, findings: Findings, source: Any, sheet: str | int | None
) -> Checkup:
    table, schema = read_table(source, sheet=sheet), findings.exact.schema
    table = with_formulas(table, schema.names)
    absent = _absent(table, schema)
    rows, target = _rows(table, schema, absent, analysis.coding)
    baseline, texts = analysis.baseline or stored_baseline(findings), texts_in(table, schema)
    if baseline.columns:
        faults = feed_faults(baseline.columns, rows, texts)
        moves = moves_from_rows(schema.columns, baseline.columns, rows.values)
    else:
        faults, moves = _by_the_file_alone(analysis, findings, rows, texts, table.name)
    faults = [fault for fault in faults if fault.column not in absent]
    faults += [FeedFault(index, "missing") for index in absent if index in findings.used_columns]
    moves = {index: move for index, move in moves.items() if index not in absent}
    scored, asker = _scored(analysis, findings.exact, rows, table, source, bool(faults))
    altered = {*moves, *(fault.column for fault in faults)}
    ranked = sorted(altered, key=lambda index: -findings.importance[index])[:MOST_COLUMNS_ALTERED]
    influences = _influences(baseline, scored, asker, ranked) if asker else {}
    if is_sampled(table) and analysis.original is None:
        scored = _all_scored(table, findings.exact, rows, target, analysis.coding)
    now = period_of(findings.exact, [scored])
    return Checkup(findings, baseline, now, table.source, tuple(faults), moves, influences)


def _absent(table: Table, schema: Schema) -> list[int]:
    """A few columns may have dropped out of a feed. Without most of them, it is another table."""
    names = find_columns(table, schema.names)
    absent = [index for index, name in enumerate(names) if name is None]
    return absent if table.named and 2 * len(absent) <= len(names) else []


def _rows(
    table: Table, schema: Schema, absent: list[int], coding: OutcomeCoding | None
) -> tuple[Rows, str | None]:
    """With their outcomes and that column's name, where the table has them yet."""
    needed = set(range(len(schema.columns))).difference(absent) if absent else None
    stated = table.target or (schema.target and find_columns(table, [schema.target])[0])
    if stated:
        return coded_rows(table, schema, stated, coding, needed), stated
    if schema.classes and schema.target is None:  # labels show which column it is; numbers do not
        with suppress(NoOutcome):
            found = find_target(table, schema, None)
            return match_rows(table, schema, found, needed), found
    return match_rows(table, schema, None, needed), None


def _all_scored(
    table: "SampledTable", tree: Tree, rows: Rows, target: str | None, coding: OutcomeCoding | None
) -> ScoredRows:
    from explainer.app.sampled_roles import outcome_of
    from explainer.measure.sql_source import SqlSource

    outcome = outcome_of(Supplied.of(table, target, rows), coding) if target else None
    return ScoredRows.of_lots(
        tree, SqlSource(table, tree, rows, outcome, with_columns=False).tally()
    )


def _by_the_file_alone(
    analysis: Analysis,
    findings: Findings,
    rows: Rows,
    texts: list[dict[str, Spelled]],
    table_name: str,
) -> tuple[list[FeedFault], dict[int, ColumnMove]]:
    counted = _with_counts(analysis, findings)
    faults = faults_from_counts(counted, rows, texts, findings.used_columns)
    moves = moves_from_counts(counted, rows.values) if counted else {}
    if analysis.original:
        named = {fault.column for fault in faults}
        far = out_of_range(rows, _learned_ranges(analysis.original.model))
        faults += [fault for fault in far if fault.column not in named]
    if counted and not faults:
        check_units(counted, rows, table_name)  # the model's scaler may be what is missing
    return faults, moves


def _with_counts(analysis: Analysis, findings: Findings) -> Tree | None:
    if analysis.original is None:
        return counted_tree(findings.tree)
    model = analysis.original.model
    witness = counted_tree(model.witness) if model.kind == "forest" else None
    return witness and replace(witness, schema=findings.schema)


def _learned_ranges(model: NonTreeModel) -> dict[int, tuple[float, float]]:
    """From an ensemble's cuts, or from the scaler before an equation."""
    if model.ensemble is not None:
        cuts = cuts_of(model.ensemble).items()
        return {i: (c.min(), c.max()) for i, c in cuts if len(np.unique(c)) >= FEWEST_CUTS}
    extents = model.equation.extents if model.equation and model.kind == "linear" else ()
    return {index: extent for index, extent in enumerate(extents) if extent}


def _scored(
    analysis: Analysis, tree: Tree, rows: Rows, table: Table, source: Any, is_broken: bool
) -> tuple[ScoredRows, Ask | None]:
    """The rows with the model's answers, and the means to ask it about altered ones."""
    leaves = tree.route(rows.values)
    if analysis.original is None:

        def by_tree(values: Sequence[Floats]) -> tuple[Floats, Floats]:
            scored = ScoredRows.by_tree(tree, rows, tree.route(values))
            return scored.answers, scored.outputs

        return ScoredRows.by_tree(tree, rows, leaves), by_tree
    model = analysis.original.model
    try:
        check_date_units(model, table)
        with_categories_checked(model, table)
        asked = ask(model, as_given(model, rows, source), table, source)
    except ExplainerError:
        if not is_broken:
            raise
        return ScoredRows.by_answers(rows, leaves, np.full(len(rows), np.nan), None), None

    def by_model(values: Sequence[Floats]) -> tuple[Floats, Floats]:
        outputs = asked.scorer.outputs(values)
        return model.verdicts(outputs), outputs

    return ScoredRows(rows, leaves, asked.answers, asked.outputs), by_model


def _influences(
    baseline: Baseline, scored: ScoredRows, asker: Ask, columns: list[int]
) -> dict[int, Influence]:
    if not (baseline.columns and columns):
        return {}
    rows = scored.rows.take(sample_of(len(scored.rows), ROWS_ALTERED))
    given = asker(rows.values)
    return {
        i: influence(i, rows.schema.columns[i], baseline.columns[i], rows.values, given, asker)
        for i in columns
    }

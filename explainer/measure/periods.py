"""Scored rows become the aggregates of one period."""

from collections.abc import Collection, Sequence
from math import sqrt

import numpy as np

from explainer.fit.sampling import sample_of
from explainer.measure.profiles import even_edges, main_cuts
from explainer.measure.scored_rows import ScoredRows
from explainer.model.baseline import Baseline, ColumnSummary, Period, Results
from explainer.model.schema import Bools, Column, Floats, Ints, Kind, Rows
from explainer.model.tallies import (
    Weights,
    cases_in,
    counted,
    group_positions,
    mean_of,
    record,
    spread_of,
    tally,
)
from explainer.model.tree import NO_ANSWER, Tree

BANDS = 10
QUANTILES = 200


def baseline_of(
    tree: Tree,
    samples: Sequence[Rows],
    scored: Sequence[ScoredRows],
    unseen: ScoredRows | None,
    spellings: Sequence[frozenset[str]],
    used: Collection[int],
) -> Baseline:
    """Only the `used` columns get bands: a move in any other changes no answer."""
    columns = []
    for index, column in enumerate(tree.schema.columns):
        parts = [each.values[index] for each in samples]
        values = parts[0] if len(parts) == 1 else np.concatenate(parts)
        cuts = main_cuts(tree, index) if index in used else None
        columns.append(summary_of(column, values, cuts, spellings[index]))
    return Baseline(
        period_of(tree, scored), tuple(columns), period_of(tree, [unseen]) if unseen else None
    )


def summary_of(
    column: Column, values: Floats, cuts: list[float] | None, spellings: frozenset[str]
) -> ColumnSummary:
    is_blank = np.isnan(values)
    recorded = values[~is_blank] if is_blank.any() else values
    edges: tuple[float, ...] = ()
    quantiles = np.empty(0)
    if column.kind is not Kind.CATEGORY and len(recorded):
        ordered = np.sort(recorded[sample_of(len(recorded))])
        quantiles = evenly_spaced(ordered)
        if cuts is not None:
            commonest = float(quantiles[QUANTILES // 2])  # where one value fills most bands
            edges = tuple(even_edges(column, ordered, cuts, BANDS)) or (commonest,)
    counts = counts_in(column, recorded, edges)
    return ColumnSummary(len(values), int(is_blank.sum()), edges, counts, quantiles, spellings)


def evenly_spaced(ordered: Floats) -> Floats:
    """Real values at the middle of each of `QUANTILES` equal bands, so never the extremes."""
    return ordered[((np.arange(QUANTILES) + 0.5) / QUANTILES * len(ordered)).astype(np.intp)]


def counts_in(column: Column, recorded: Floats, edges: tuple[float, ...]) -> Ints:
    if column.kind is Kind.CATEGORY:
        return np.bincount(recorded.astype(np.intp), minlength=column.unseen_code + 1)
    return np.array([np.count_nonzero(recorded <= edge) for edge in edges], dtype=np.intp)


def period_of(tree: Tree, samples: Sequence[ScoredRows]) -> Period:
    scored = samples[0] if len(samples) == 1 else _pooled(samples)
    classes, answered, judged = len(tree.schema.classes), ~np.isnan(scored.answers), scored.judged
    groups, placed = group_positions(tree, scored.leaves), scored.leaves != NO_ANSWER

    def weights(which: Bools) -> Weights | None:
        return scored.weights and scored.weights.take(which)

    answers, alike = scored.answers[answered], weights(answered)
    alike = alike and alike._replace(squares=0 * alike.squares)  # a lot has just one answer
    said = tally(np.zeros(len(answers), np.intp), answers, 1, classes, alike)
    outcomes = results = None
    if judged.any():
        assert scored.rows.outcome is not None
        truth, own = scored.rows.outcome[judged], weights(judged)
        outcomes = tally(groups[judged], truth, len(tree.leaves), classes, own)
        results = _results(scored.answers[judged], scored.outputs[judged], truth, classes, own)
    no_answer = cases_in(~answered, scored.weights)
    return Period(
        int(said.cases[0]) + no_answer,
        counted(groups[placed], len(tree.leaves), weights(placed)),
        outcomes,
        record(said, slice(1), not classes),
        no_answer,
        results,
    )


def _pooled(samples: Sequence[ScoredRows]) -> ScoredRows:
    """Without the columns, which a period does not read."""
    parts = [(s.rows.outcome, s.leaves, s.answers, s.outputs) for s in samples]
    outcome, leaves, answers, outputs = map(np.concatenate, zip(*parts, strict=True))
    weights = None
    if any(s.weights for s in samples):
        weights = Weights.joined([s.weights or Weights.each(len(s.leaves), 1) for s in samples])
    rows = Rows(samples[0].rows.schema, (outcome,), outcome)
    return ScoredRows(rows, leaves, answers, outputs, weights)


def _results(
    answers: Floats, outputs: Floats, truth: Floats, classes: int, weights: Weights | None
) -> Results:
    reals = [truth == position for position in range(classes)] or [truth]
    errors = answers != truth if classes else np.abs(answers - truth)
    spreads = [spread_of(outputs[:, i] - real, weights) for i, real in enumerate(reals)]
    cases = len(truth) if weights is None else int(weights.cases.sum())
    by_verdict = None
    if classes:
        by_verdict = tally(answers.astype(np.intp), truth, classes, classes, weights)
    return Results(
        cases=cases,
        by_verdict=by_verdict,
        error=mean_of(errors, weights),
        error_spread=spread_of(errors, weights),
        expected=np.array([mean_of(column, weights) for column in outputs.T]),
        real=np.array([mean_of(real, weights) for real in reals]),
        standard_errors=np.array(spreads) / sqrt(cases),
    )

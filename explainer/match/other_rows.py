"""Rows that are not proved to be a model's own: refused if they cannot be, else said to differ."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from explainer.errors import ExplainerError, Unsettled
from explainer.match.raw_table import is_duration
from explainer.match.supplied import Supplied
from explainer.match.units import (
    GIVE_THE_SCALER,
    check_cuts,
    most_moved_column,
    rescalings,
    thinned,
)
from explainer.model.evidence import Model
from explainer.model.match_record import Doubt
from explainer.model.schema import Floats, Kind, Rows
from explainer.model.tree import NO_ANSWER, Tree
from explainer.read.models.non_tree import NonTreeModel, witness_of
from explainer.read.tables.column_names import find_columns

ROWS_SCORED = 1_500
FEWEST_ROWS = 20
CLEARLY_BETTER = 4.0  # standard errors, which allows for the many rivals that are tried
LEAST_RISE = 2.5  # standard errors, which a single cut through noise reaches
MOST_SWAPPED = 30  # columns
MANY_UNKNOWN = 0.1
ROUNDING = 1e-6

Outputs = Callable[[Sequence[Floats]], Floats]


def outputs_of(model: Model | NonTreeModel) -> Outputs:
    """(rows, classes) chances or (rows, 1) numbers; NaN where the model has no answer."""
    if isinstance(model, Model):
        tree = model.tree
        by_node = tree.shares if tree.schema.classes else tree.predictions[:, None]
        return lambda values: _at_leaves(by_node, tree.route(values))
    if model.scorer is not None:
        return model.scorer.outputs
    return lambda values: _asked(model, values)


def _at_leaves(by_node: Floats, leaves: np.typing.NDArray[np.intp]) -> Floats:
    return np.where((leaves == NO_ANSWER)[:, None], np.nan, by_node[leaves])


def _asked(model: NonTreeModel, values: Sequence[Floats]) -> Floats:
    import pandas as pd

    assert model.on_frame is not None
    answers = model.on_frame(pd.DataFrame(dict(zip(model.schema.names, values, strict=True))), "")
    classes = len(model.schema.classes)
    return (
        np.where(np.isnan(answers), np.nan, answers == np.arange(classes)[:, None]).T
        if classes
        else answers[:, None]
    )


def check_other_rows(model: Model | NonTreeModel, supplied: Supplied, by_position: bool) -> None:
    _check_durations(model, supplied)
    witness, rows = witness_of(model), thinned(supplied.rows, ROWS_SCORED)
    assert rows.outcome is not None
    rows = rows.take(rows.outcome < (len(rows.schema.classes) or np.inf))
    values = thinned(supplied.rows).values
    moved = None if witness is None else most_moved_column(witness, values)
    if len(rows) >= FEWEST_ROWS and _needs_rivals(model, rows, moved):
        rows = _as_it_reads_best(model, rows)
        _check_against_rivals(outputs_of(model), rows, supplied, by_position, witness)
    if witness is not None:
        check_cuts(witness, values, moved, supplied.name)


def is_clearly_better(
    rival: Model | NonTreeModel, theirs: Rows, model: Model | NonTreeModel, own: Rows
) -> bool:
    """Each has the same rows, in its own columns."""
    own, theirs = thinned(own, ROWS_SCORED), thinned(theirs, ROWS_SCORED)
    assert own.outcome is not None
    is_known = own.outcome < (len(own.schema.classes) or np.inf)
    own, theirs = own.take(is_known), theirs.take(is_known)
    if len(own) < FEWEST_ROWS:
        return False
    return _is_better(outputs_of(rival)(theirs.values), outputs_of(model)(own.values), own)


def _is_better(answers: Floats, given: Floats, rows: Rows) -> bool:
    assert rows.outcome is not None
    rises = [rises_with_outcome(each, rows.outcome).mean() for each in (answers, given)]
    # Where outcomes have shifted, wrong inputs can suit the new level while they sort worse.
    if rises[0] < rises[1] - ROUNDING:
        return False
    altered, losses = _losses(answers, rows.outcome), _losses(given, rows.outcome)
    answered = np.isfinite(losses)
    # Sending every row one way can beat a weighted or outdated model, and shows nothing.
    if not altered[answered].sum() < answered.sum() * _loss_of_a_guess(rows):
        return False
    gains = (losses - altered)[answered]
    is_clear = gains.mean() * np.sqrt(len(gains)) > CLEARLY_BETTER * gains.std()
    return bool(len(gains) and is_clear and gains.mean() > 0.1 * np.nanmean(losses))


def _as_it_reads_best(model: Model | NonTreeModel, rows: Rows) -> Rows:
    """Rows may be from a sparse matrix, whose zeros XGBoost takes for blanks."""
    if isinstance(model, Model) or not model.absent_is_blank or rows.outcome is None:
        return rows
    outputs, outcome = outputs_of(model), rows.outcome
    blanked = replace(rows, values=tuple(np.where(x == 0, np.nan, x) for x in rows.values))
    return min(rows, blanked, key=lambda each: np.nansum(_losses(outputs(each.values), outcome)))


def _needs_rivals(model: Model | NonTreeModel, rows: Rows, moved: int | None) -> bool:
    """Many trees are slow to score, so their first is asked whether anything is amiss."""
    if isinstance(model, Model):
        return True
    is_numeric = all(column.kind is Kind.NUMBER for column in rows.schema.columns)
    if model.scorer is None and not is_numeric:
        return False
    if model.witness is None or not model.witness.sizes[0]:
        return True
    return moved is not None


def _check_durations(model: Model | NonTreeModel, supplied: Supplied) -> None:
    table, schema = supplied.table, supplied.rows.schema
    is_imported = not model.tree.origin.grown_here if isinstance(model, Model) else model.scorer
    for name in filter(None, find_columns(table, schema.names)) if table and is_imported else ():
        if table is not None and is_duration(table, name):
            from explainer.read.tables.databases.remote_table import SampledTable

            whole = (
                ", with a --sample that takes all its rows"
                if isinstance(table, SampledTable)
                else ""
            )
            raise ExplainerError(
                f'In {table.name}, "{name}" holds durations, and the model does not show in what '
                f"unit it learned them. Give the table that it learned from as --data{whole}."
            )


def _check_against_rivals(
    outputs: Outputs, rows: Rows, supplied: Supplied, by_position: bool, witness: Tree | None
) -> None:
    """No honest table is predicted clearly better once it is rescaled, or its columns swapped."""
    assert rows.outcome is not None
    given = outputs(rows.values)
    if rows.schema.is_regression and _is_off_scale(given[:, 0], rows.outcome):
        raise ExplainerError(
            f'The outcome "{supplied.target}" in {supplied.name} is nowhere near the numbers that '
            "the model predicts. If it learned a logarithm or scaled values, give the whole table "
            'that it learned from as --data, or write outcome_curve = "log" or "log1p" in the '
            "config, under [preparation]."
        )

    def is_better(values: Sequence[Floats]) -> bool:
        return _is_better(outputs(values), given, rows)

    if any(map(is_better, rescalings(rows.schema, rows.values))):
        raise Unsettled(
            f"The rows in {supplied.name} are not in the units that the model learned: it predicts "
            f"them far better once they are rescaled. {GIVE_THE_SCALER}"
        )
    for first, second, values in _swaps(rows, witness) if by_position else ():
        if is_better(values):
            names = rows.schema.names
            raise ExplainerError(
                f"The columns of {supplied.name} are not in the order that the model learned: it "
                f'predicts far better with "{names[first]}" and "{names[second]}" swapped. Put '
                "them in the model's order, or list them in that order with --feature-names."
            )


def rises_with_outcome(outputs: Floats, outcome: Floats) -> Floats:
    """For each class or the number: the correlation, in standard errors. Weights do not sway it."""
    classes = np.arange(len(outputs.T))
    known = ~np.isnan(outputs[:, 0]) & (outcome < (len(classes) if len(classes) > 1 else np.inf))
    if not known.any():
        return np.zeros(len(classes))
    truth = outcome[known, None] == classes if len(classes) > 1 else outcome[known, None]
    centred = outputs[known] - outputs[known].mean(axis=0)
    errors = centred.std(axis=0) * truth.std(axis=0) * np.sqrt(len(truth))
    return np.asarray((centred * truth).sum(axis=0) / (errors + 1e-300))


def could_have_learned(model: Model | NonTreeModel, rows: Rows) -> bool:
    """Trees follow the outcomes that they were fitted to, even where those are only noise."""
    rows = thinned(rows, ROWS_SCORED)
    assert rows.outcome is not None
    rises = rises_with_outcome(outputs_of(model)(rows.values), rows.outcome)
    return len(rows) < FEWEST_ROWS or bool(rises.mean() > LEAST_RISE)


def _losses(outputs: Floats, outcome: Floats) -> Floats:
    """The absolute error, or the Brier score."""
    if outputs.shape[1] == 1:
        return np.abs(outputs[:, 0] - outcome)
    return np.asarray(
        ((outputs - (outcome[:, None] == np.arange(outputs.shape[1]))) ** 2).sum(axis=1)
    )


def _loss_of_a_guess(rows: Rows) -> float:
    """Of the best single answer for all the rows."""
    assert rows.outcome is not None
    if rows.schema.is_regression:
        return float(np.abs(rows.outcome - np.median(rows.outcome)).mean())
    shares = np.bincount(rows.outcome.astype(np.intp)) / len(rows)
    return float(1 - shares @ shares)


def _is_off_scale(predicted: Floats, outcome: Floats) -> bool:
    """As for a model of log(y): the typical outcome lies far outside all that it predicts."""
    low, high = np.fmin.reduce(predicted), np.fmax.reduce(predicted)
    room = max(high - low, abs(high), abs(low))
    return bool(high > low and not low - room <= np.median(outcome) <= high + room)


def _swaps(rows: Rows, witness: Tree | None) -> Iterator[tuple[int, int, list[Floats]]]:
    numbers = [i for i, column in enumerate(rows.schema.columns) if column.kind is Kind.NUMBER]
    leading = numbers if witness is None else witness.asks[witness.largest_questions(7)].tolist()
    for first in [index for index in dict.fromkeys(leading) if index in numbers][:5]:
        for second in numbers[:MOST_SWAPPED]:
            values = list(rows.values)
            values[first], values[second] = values[second], values[first]
            if first != second:
                yield first, second, values


def doubts_about(
    supplied: Supplied, witness: Tree | None, used: Sequence[int], is_test: bool
) -> Iterator[Doubt]:
    rows = thinned(supplied.rows)
    columns = rows.schema.columns
    listed = [i for i in used if columns[i].categories and not columns[i].has_unseen]
    shares = {i: float(np.mean(rows.values[i] == columns[i].unseen_code)) for i in listed}
    index = max(shares, key=shares.__getitem__, default=-1)
    if shares.get(index, 0.0) >= MANY_UNKNOWN:
        yield Doubt("unknown_labels", (columns[index].name,), is_test, shares[index])
        return
    has_real_counts = witness is not None and not witness.origin.resampled
    moved = most_moved_column(witness, rows.values) if witness and has_real_counts else None
    if moved is not None:
        yield Doubt("rows_differ", (columns[moved].name,), is_test)

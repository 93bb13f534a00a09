"""Whether a test's rows are copies of rows in a table of which only a sample is at hand.

Two samples seldom share a row even if their tables do, so the engine looks some rows up.
"""

import numpy as np

from explainer.fit.sampling import sample_of
from explainer.match.training_rows import overlaps
from explainer.measure.sql_columns import SqlColumns
from explainer.measure.sql_tally import Outcome, numbers_in
from explainer.model.schema import Column, Floats, Kind, Rows, Schema
from explainer.read.tables.column_names import find_columns
from explainer.read.tables.databases.remote_table import SampledTable

ROWS_LOOKED_UP = 500  # of the test; and of the sample, to learn how often rows repeat anyway
MOST_COLUMNS = 8
MOST_FOUND = 500_000


def has_copies(table: SampledTable, sample: Rows, outcome: Outcome, test: Rows) -> bool | None:
    """None where the engine's answer cannot tell."""
    if overlaps(sample, test):
        return True
    own, theirs = (rows.take(sample_of(len(rows), ROWS_LOOKED_UP)) for rows in (sample, test))
    if not (weights := _weights(table, sample)):
        return None
    own_keys, their_keys = (_mixture(rows, weights) for rows in (own, theirs))
    wanted = np.unique(np.concatenate([own_keys, their_keys]))
    keys, outcomes, cases = _found(table, sample.schema, outcome, weights, wanted)
    # Rows that are known to be there show whether the engine's sums are the same as ours.
    if len(keys) > MOST_FOUND or not np.isin(own_keys, keys).all():
        return None
    twice = np.minimum(cases, 2).astype(np.intp)
    known = _as_rows(np.searchsorted(wanted, keys).repeat(twice), outcomes.repeat(twice))
    return overlaps(known, _as_rows(np.searchsorted(wanted, their_keys), theirs.outcome))


def _weights(table: SampledTable, sample: Rows) -> dict[int, float]:
    """For the columns that tell rows apart best: factors that no two rows' sums will share."""
    columns, sources = sample.schema.columns, find_columns(table, sample.schema.names)
    top = sample.take(sample_of(len(sample), 5_000))
    variety = {
        index: len(np.unique(top.values[index]))
        for index, column in enumerate(columns)
        if sources[index] and column.kind is not Kind.DATE and not column.is_discarded
    }
    chosen = sorted(variety, key=lambda index: -variety[index])[:MOST_COLUMNS]
    sizes = [np.abs(np.nan_to_num(top.values[index])).mean() + 1 for index in chosen]
    factors = np.random.default_rng(0).uniform(1, 2, len(chosen)) / sizes
    return dict(zip(chosen, factors.tolist(), strict=True))


def _mixture(rows: Rows, weights: dict[int, float]) -> Floats:
    """As `Projection.mixture`, step for step, so that it rounds alike."""
    terms = (np.nan_to_num(rows.values[i], nan=-1.5) * weight for i, weight in weights.items())
    return sum(terms, np.zeros(len(rows)))


def _found(
    table: SampledTable, schema: Schema, outcome: Outcome, weights: dict[int, float], wanted: Floats
) -> tuple[Floats, Floats, Floats]:
    columns, sources = SqlColumns(table), find_columns(table, schema.names)
    sql, typed = columns.projection, [columns.typed(sources[i], schema.columns[i]) for i in weights]
    key = sql.mixture(typed, list(weights.values()))
    query = sql.grouped(
        [key, columns.raw(outcome.source)], [], MOST_FOUND + 1, sql.among(key, wanted.tolist())
    )
    keys, outcomes, cases = table.whole.fetch(query)
    encoded = outcome.encode(columns.decoded(outcome.source, outcomes))
    return numbers_in(keys), encoded, numbers_in(cases)


def _as_rows(keys: np.typing.NDArray[np.intp], outcome: Floats | None) -> Rows:
    return Rows(Schema((Column("key"),)), (keys.astype(np.float64),), outcome)

"""Finds what ordinary cases are like: from rows, or failing that from the model's own cuts."""

from collections.abc import Sequence

import numpy as np

from explainer.measure.printed_cuts import edges_by_column
from explainer.model.ensemble import Ensemble
from explainer.model.schema import Floats, Kind, Rows, Schema
from explainer.model.tallies import FEWEST_TO_AVERAGE
from explainer.model.usual import Usual, round_values

MOST_OPTIONS = 48
MOST_ROWS = 20_000
MEMBERS_READ = 10
MOST_NODES_READ = 20_000


def usual_in(rows: Rows, columns: Sequence[int], answers: Floats) -> Usual:
    rows = rows.take(np.arange(0, len(rows), 1 + len(rows) // MOST_ROWS))
    kinds = [column.kind for column in rows.schema.columns]
    known = [np.sort(values[~np.isnan(values)]) for values in rows.values]
    return Usual(
        tuple(map(_typical, known, kinds)),
        {index: _options(known[index], kinds[index], rows.schema, index) for index in columns},
        float(np.nanstd(answers)),
    )


def _typical(known: Floats, kind: Kind) -> float:
    if not len(known):
        return np.nan
    if kind is Kind.CATEGORY:
        return float(np.bincount(known.astype(np.intp)).argmax())
    return float(known[len(known) // 2])


def _options(known: Floats, kind: Kind, schema: Schema, index: int) -> Floats:
    """None rests on so few rows that it would give one of them away."""
    least = FEWEST_TO_AVERAGE if len(known) > 6 * FEWEST_TO_AVERAGE else 1
    distinct, counts = np.unique(known, return_counts=True)
    if kind is Kind.CATEGORY:
        order = np.argsort(-counts, kind="stable")[:MOST_OPTIONS]
        codes = distinct[order[counts[order] >= least]]
        return np.asarray(codes[np.isin(codes, _named_codes(schema, index))])
    if len(distinct) <= MOST_OPTIONS // 4:
        return np.asarray(distinct[counts >= least])
    places = np.linspace(least - 1, len(known) - least, MOST_OPTIONS).round().astype(np.intp)
    return round_values(known[places], kind, is_whole=not (distinct % 1).any())


def _named_codes(schema: Schema, index: int) -> Floats:
    labels = schema.columns[index].categories
    return np.array([code for code, label in enumerate(labels) if label is not None], dtype=float)


def usual_by_cuts(schema: Schema, ensemble: Ensemble | None, columns: Sequence[int]) -> Usual:
    cuts = cuts_of(ensemble) if ensemble else {}
    options = {}
    for index in columns:
        if schema.columns[index].kind is Kind.CATEGORY:
            options[index] = _named_codes(schema, index)[:MOST_OPTIONS]
        elif len(found := cuts.get(index, np.zeros(0))):
            found = np.quantile(found, np.linspace(0, 1, MOST_OPTIONS), method="nearest")
            is_whole = bool(np.allclose(2 * found, np.round(2 * found), rtol=0, atol=1e-3))
            step = 0.499 if is_whole else (np.ptp(found) or abs(found[0]) or 1.0) / 50
            near = np.r_[found - step, found + step]
            options[index] = round_values(near, schema.columns[index].kind, is_whole)
    return Usual(options=options)


def cuts_of(ensemble: Ensemble) -> dict[int, Floats]:
    count = min(len(ensemble), MEMBERS_READ, 1 + MOST_NODES_READ // len(ensemble.members[0].left))
    edges = edges_by_column([c for i in range(count) for c in ensemble.member(i).conditions])
    return {i: np.array([x for x in each if abs(x) < 1e30]) for i, each in edges.items()}

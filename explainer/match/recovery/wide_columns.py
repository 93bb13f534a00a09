"""Takes a column with hundreds of dummies, such as an identifier, out of a linear search.

There is only one way to have made those, so their part in each row's score is worked out once.
"""

from collections import Counter
from dataclasses import replace

import numpy as np

from explainer.match.recovery.results import Puzzle
from explainer.match.recovery.stock import Reach, Stock
from explainer.model.schema import Floats, Kind
from explainer.read.models.sklearn.optimum import Optimum

MOST_FEATURES_OF_A_COLUMN = 300


def without_wide_columns(puzzle: Puzzle, optimum: Optimum) -> Optimum:
    features = optimum.inputs.features
    columns = [_dummied_column(puzzle, feature.column) for feature in features]
    wide = {x for x, count in Counter(columns).items() if x and count > MOST_FEATURES_OF_A_COLUMN}
    if not wide:
        return optimum
    offsets = np.zeros((len(optimum.weights), len(puzzle.table)))
    for name in sorted(wide):
        offsets += _scores(puzzle, optimum, [p for p, own in enumerate(columns) if own == name])
    kept = [place for place, name in enumerate(columns) if name not in wide]
    inputs = replace(optimum.inputs, features=[features[place] for place in kept])
    return replace(optimum, inputs=inputs, weights=optimum.weights[:, kept], offsets=offsets)


def _dummied_column(puzzle: Puzzle, index: int) -> str | None:
    named, is_encoded = puzzle.named[index], puzzle.schema.columns[index].kind is Kind.CATEGORY
    return named.column if named and (is_encoded or named.level is not None) else None


def _scores(puzzle: Puzzle, optimum: Optimum, places: list[int]) -> Floats:
    """(scores, rows), from the features of one column."""
    features, weights = [optimum.inputs.features[p] for p in places], optimum.weights[:, places].T
    first, column = puzzle.named[features[0].column], puzzle.schema.columns[features[0].column]
    assert first is not None
    if first.level is None:
        each = map(optimum.inputs.on_categories, features)
        by_code = sum(np.outer(weight, own) for weight, own in zip(weights, each, strict=True))
        stock = Stock(puzzle.table, puzzle.known, np.arange(len(puzzle.table)))
        codes = stock.options(first, column, Reach.PLAIN)[0].of_rows
        by_code = np.nan_to_num(by_code)
        return np.asarray(np.take(by_code, np.nan_to_num(codes, nan=-1).astype(np.intp), axis=1))
    levels = puzzle.table.columns[first.column].levels
    by_level = np.zeros((levels.blank + 1, len(optimum.weights)))
    for feature, weight in zip(features, weights, strict=True):
        off, on = feature.numbers(np.array([0.0, 1.0]))
        by_level += weight * off
        by_level[(puzzle.named[feature.column] or first).level] += weight * (on - off)
    return by_level[levels.of_rows].T

"""Whether rows that were given as a test are among those that a model learned from."""

from math import erfc, lgamma, log
from typing import Any

import numpy as np

from explainer.model.fingerprints import fingerprints
from explainer.model.schema import Floats, Ints, Rows
from explainer.model.tree import NO_ANSWER
from explainer.read.models.sklearn.checksums import CountedTree

LOG_OF_NO_COINCIDENCE = log(1e-6)
MOST_COLUMNS_COMPARED = 40
DEALS = 4_999
FEW_COPIES = 0.05  # of the test rows: so few move no figure


def stored_counts(counted: CountedTree) -> Floats:
    tree, by_class = counted.tree, counted.by_class
    return (tree.sizes if by_class is None else by_class)[tree.leaves].ravel().astype(np.float64)


def cell_counts(counted: CountedTree, rows: Rows) -> tuple[Floats, Floats]:
    """What the tree stores and what the rows have, by leaf and, where it is stored, by class."""
    assert rows.outcome is not None
    tree, reached = counted.tree, counted.tree.route(rows.values)
    classes = 1 if counted.by_class is None else counted.by_class.shape[1]
    usable = (reached != NO_ANSWER) & (rows.outcome < (len(rows.schema.classes) or np.inf))
    cells = np.searchsorted(tree.leaves, reached[usable]) * classes
    if counted.by_class is not None:
        cells += rows.outcome[usable].astype(np.intp)
    stored = stored_counts(counted)
    return stored, np.bincount(cells, minlength=len(stored)).astype(np.float64)


def has_the_outcomes(counted: CountedTree, rows: Rows) -> bool:
    """A tree of the outcome's logarithm has the same counts, but other values."""
    assert rows.outcome is not None
    tree, outcome, reached = counted.tree, rows.outcome, counted.tree.route(rows.values)
    error = 1e-6 * np.nanmean(np.abs(outcome))
    if counted.sums is not None:
        return bool(abs(counted.sums[0] / tree.weights[0] - np.nanmean(outcome)) <= error)
    # Whatever the weights, a leaf's value lies among those of its rows, unless it was constrained.
    low, high = np.full(len(tree), np.inf), np.full(len(tree), -np.inf)
    np.fmin.at(low, reached, outcome)
    np.fmax.at(high, reached, outcome)
    is_among = (low - error <= tree.predictions) & (tree.predictions <= high + error)
    return bool(is_among[tree.leaves].mean() > 0.5)


def is_beyond_coincidence(stored: Floats | Ints, ratio: float) -> bool:
    """Whether fresh rows, `ratio` times as many, could not all fall on one side of these."""
    side = 1 if ratio >= 1 else -1
    counts, repeats = np.unique(stored[stored > 0], return_counts=True)
    gaps = (side * counts * (1 - ratio) - 0.5) / np.sqrt(2 * counts * ratio * (1 + ratio))
    chance = sum(n * log(erfc(gap) / 2) for gap, n in zip(gaps, repeats, strict=True))
    if side < 0:  # fresh rows would also contradict some of the tiniest leaves
        chance -= ratio * np.count_nonzero(counts[0] <= 2) * repeats[0] / 2
    return bool(chance < LOG_OF_NO_COINCIDENCE)


def surprise_of_split(stored: Floats, found: Floats, is_stratified: bool) -> float:
    """The log of the odds against a random split of the `found` rows giving the `stored` ones.

    Both are (leaves, classes). A stratified split has each class's total for nothing.
    """
    totals = (
        (found.sum(axis=0), stored.sum(axis=0)) if is_stratified else (found.sum(), stored.sum())
    )
    return _log_choices(*totals) - _log_choices(found, stored)


def _log_choices(pools: Any, parts: Any) -> float:
    pairs = zip(np.ravel(pools).tolist(), np.ravel(parts).tolist(), strict=True)
    return sum(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) for n, k in pairs)


def chance_if_fresh(stored: Floats, found: Floats) -> float:
    """How often fresh rows would hold the stored counts and follow them this closely.

    Both are (leaves, classes). If the rows are fresh, then within a class any of the two sets'
    rows could as well have been the learner's, so this is a permutation test. That a tree is grown
    to suit its own rows only sets them further apart from fresh ones.
    """
    pooled, parts = (stored + found).astype(np.int64), stored.astype(np.int64)
    random, dealt, own = np.random.default_rng(0), np.zeros(DEALS), 0.0
    for pool, part in zip(pooled.T, parts.T, strict=True):
        dealt += _closeness(random.multivariate_hypergeometric(pool, part.sum(), DEALS), pool)
        own += float(_closeness(part, pool))
    return float(np.count_nonzero(dealt >= own - 1e-9) + 1) / (DEALS + 1)


def _closeness(parts: Ints, pool: Ints) -> Floats:
    """The log of how much likelier each part is if it was drawn from the rest of the pool."""
    log_factorials = np.append(0.0, np.log(np.arange(1, pool.max() + 1)).cumsum())
    rest = pool - parts
    ways = log_factorials[rest] - log_factorials[(rest - parts).clip(min=0)]
    cells = np.where(rest >= parts, ways - parts * np.log(pool.clip(min=1)), -np.inf)
    return np.asarray(cells.sum(axis=-1))


def overlaps(data: Rows, test: Rows) -> bool:
    """Whether more test rows have a twin in the data than its own repeats explain.

    Earlier cases that come back with new outcomes are no copies: some of their outcomes differ.
    """
    whole, expected, noise = _twins(_prints(data, True), _prints(test, True))
    if whole == 1 and len(test) == len(data):
        return np.array_equal(np.sort(_prints(data, True)), np.sort(_prints(test, True)))
    if whole <= expected + noise + FEW_COPIES * (1 - expected):
        return False
    by_inputs, expected_by_inputs, noise = _twins(_prints(data, False), _prints(test, False))
    return by_inputs - whole <= expected_by_inputs - expected + noise + 0.01 * whole


def _twins(known: Any, tested: Any) -> tuple[float, float, float]:
    """The share of `tested` found in `known`, the share that repeats would give, and its margin."""
    distinct, repeats = np.unique(known, return_counts=True)
    expected = repeats[repeats > 1].sum() / len(known)
    found = distinct[np.searchsorted(distinct, np.sort(tested)) % len(distinct)] == np.sort(tested)
    noise = 4 * np.sqrt(expected * (1 - expected) * (1 / len(tested) + 2 / len(known)))
    return float(found.mean()), float(expected), float(noise)


def _prints(rows: Rows, with_outcome: bool) -> Any:
    """In single precision, so that a copy saved with fewer digits still matches."""
    assert rows.outcome is not None
    columns = list(rows.values[:MOST_COLUMNS_COMPARED])
    if with_outcome:
        columns.append(rows.outcome)
    with np.errstate(over="ignore"):
        singles = (np.nan_to_num(values.astype(np.float32), nan=-1.5) for values in columns)
        return fingerprints(values.astype(np.float64) for values in singles)

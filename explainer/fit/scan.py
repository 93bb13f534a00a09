"""The exact search for a cut: sort each node's cases, and score every gap by running sums."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from explainer.fit.cases import Cases
from explainer.fit.impurity import LIGHTEST, first_best, leverage, x_log_x
from explainer.fit.ranks import Codes
from explainer.fit.runs import Longs, Runs
from explainer.model.schema import Floats, Ints

NO_SPLIT = -1.0  # the gain where no split is allowed
BLOCK_CELLS = 1 << 16  # scanned at a time, so that the working arrays stay in the cache


class Cuts(NamedTuple):
    """The best cut in each node."""

    gains: Floats
    orderings: Ints
    codes: Ints  # the highest that goes left


def best_of(options: Cuts) -> Cuts:
    """Each node's best, among cuts whose arrays are (options, nodes)."""
    best = first_best(options.gains), np.arange(options.gains.shape[1])
    return Cuts(options.gains[best], options.orderings[best], options.codes[best])


def scan(codes: Codes, cases: Cases, min_leaf: int) -> Cuts:
    """`codes` is (orderings, cases)."""
    runs = cases.runs
    order, keys, code_mask = _sort(codes, runs)

    def running(values: Floats | None) -> Floats:
        """The sum on the left of the cut after each case. None stands for ones."""
        return runs.positions if values is None else runs.running(values, lambda v: v.take(order))

    gains = _gains(cases, order, running)
    rows_left = running(cases.counts)
    rows = runs.sizes if cases.counts is None else runs.sums(cases.counts)
    allowed = np.zeros(keys.shape, dtype=np.bool_)
    np.not_equal(keys[:, :-1], keys[:, 1:], out=allowed[:, :-1])
    allowed &= (rows_left >= min_leaf) & (rows_left <= runs.spread(rows - min_leaf))
    gains *= allowed
    gains -= ~allowed  # NO_SPLIT, without a branch per case
    orderings = first_best(runs.reduce(np.maximum, gains))
    chosen = gains[runs.spread(orderings), np.arange(keys.shape[1])]
    places = runs.first_best(chosen)
    return Cuts(chosen[places], orderings, keys[orderings, places] & code_mask)


def _sort(codes: Codes, runs: Runs) -> tuple[Longs, Longs, int]:
    """The order of the cases by node and code, those keys, and the mask of a key's code.

    Sorting integers that carry their own position is several times faster than `argsort`.
    """
    place_bits, code_bits = codes.shape[1].bit_length(), int(codes.max()).bit_length()
    keys = codes.astype(np.int64)
    keys <<= place_bits
    keys |= runs.owners << (code_bits + place_bits) | np.arange(codes.shape[1])
    keys.sort(axis=1)
    order = keys & ((1 << place_bits) - 1)
    keys >>= place_bits
    return order, keys, (1 << code_bits) - 1


def _gains(cases: Cases, order: Ints, running: Callable[[Floats | None], Floats]) -> Floats:
    """The gain of cutting after each case."""
    runs, weights = cases.runs, cases.weights
    weight = runs.spread(runs.sizes.astype(np.float64) if weights is None else runs.sums(weights))
    if cases.residuals is not None:
        gains = running(cases.residuals)
    elif cases.criterion == "gini" and cases.classes == 2:
        gains = running(_class_residuals(cases, weight))
    else:
        return _class_gains(cases, order, running(weights), weight)
    gains *= gains
    gains *= leverage(running(weights), weight)
    return gains


def _class_residuals(cases: Cases, weight: Floats) -> Floats:
    """With two classes, Gini is twice the squared error of the label."""
    weights = 1.0 if cases.weights is None else cases.weights
    shares = cases.runs.spread(cases.runs.sums(cases.labels * weights)) / weight
    return np.asarray((cases.labels - shares) * (weights * np.sqrt(2)))


def _class_gains(cases: Cases, order: Ints, left_weight: Floats, weight: Floats) -> Floats:
    """A case that crosses the cut changes only its own class's part of each side's purity.

    So the work does not grow with the number of classes.
    """
    runs = cases.runs
    purity = np.square if cases.criterion == "gini" else x_log_x
    # The cases of one class in one node are kin. Kin lie at the same places in every ordering.
    kin_sizes = np.bincount(cases.labels.astype(np.intp) * len(runs) + runs.owners)
    kin = Runs(kin_sizes[kin_sizes > 0])
    by_kin = cases.labels.take(order).argsort(axis=1, kind="stable")
    by_kin += np.arange(0, order.size, order.shape[1])[:, None]
    if cases.weights is None:
        own, through, totals = np.ones(1), kin.positions, kin.sizes.astype(np.float64)
    else:
        own = cases.weights.take(order.take(by_kin))
        through, totals = kin.running(own), kin.sums(own[0])
    beyond = kin.spread(totals) - through
    whole = runs.spread(np.bincount(np.flatnonzero(kin_sizes) % len(runs), purity(totals)))

    def in_order(changes: Longs) -> Longs:
        arranged = np.empty(order.shape, dtype=np.int64)
        arranged.reshape(-1)[by_kin] = changes
        return arranged

    joins, leaves = purity(through) - purity(through - own), purity(beyond) - purity(beyond + own)
    right_weight = weight - left_weight
    if cases.criterion == "entropy":
        sides = x_log_x(weight) - x_log_x(left_weight) - x_log_x(right_weight)
        return runs.running(joins + leaves, in_order) + sides
    left = _gini_purity(runs.running(joins, in_order), left_weight)
    right = _gini_purity(runs.running(leaves, in_order) + whole, right_weight)
    return left + right - whole / weight


def _gini_purity(squares: Floats, weight: Floats) -> Floats:
    """It cannot exceed the weight: saying so stops rounding from favouring a very light side."""
    squares /= np.maximum(weight, LIGHTEST)
    return np.minimum(squares, weight, out=squares)

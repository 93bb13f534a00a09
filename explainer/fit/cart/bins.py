"""The exact search in a large node, without sorting most of it.

Counting cases into bins scores the cuts between bins, and bounds the gain of any cut inside one.
Only the bins that might beat the best boundary are opened. Each stretch of the others becomes one
heavy case per class, and a `Scanner` searches what is left.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from explainer.fit.cart.bin_totals import bins_of
from explainer.fit.cart.cases import Cases, CaseTotals
from explainer.fit.cart.impurity import gain_terms, tied_with
from explainer.fit.cart.ranks import Codes, Ranks
from explainer.fit.cart.runs import Runs, batches
from explainer.fit.cart.scan import BLOCK_CELLS, NO_SPLIT, Cuts, Scanner, best_of
from explainer.model.schema import Bools, Floats, Ints
from explainer.threads import Mapper

LEAST_ROWS = 6_000
LEAST_CELLS = 80_000


class Rival(NamedTuple):
    """An ordering that may hold the node's best cut."""

    ordering: int
    tally: CaseTotals  # (classes, bins)
    opened: Bools  # it may be inside these bins
    best: Bools  # or after these


def least_rows(ranks: Ranks, classes: int) -> int:
    """The size of node from which bins are faster than sorting."""
    return max(LEAST_ROWS, LEAST_CELLS // len(ranks.columns), 8 * classes**2)


def search_by_bins(
    ranks: Ranks, rows: Ints, cases: Cases, totals: CaseTotals, min_leaf: int, mapper: Mapper
) -> Cuts:
    node = BinnedNode(ranks, rows, cases, totals, min_leaf)
    blocks = batches(np.full(len(ranks.columns), node.bins * cases.classes), BLOCK_CELLS // 2)
    gains, bounds = map(np.concatenate, zip(*map(node.survey, blocks), strict=True))
    to_beat = np.maximum(tied_with(gains.max()), NO_SPLIT / 2)
    opened, best = bounds >= to_beat, gains >= to_beat
    if not opened.any():
        ordering, last = np.unravel_index([best.argmax()], best.shape)
        return Cuts(gains[ordering, last], ordering, node.top_codes(last))
    orderings = np.flatnonzero((opened | best).any(axis=1)).tolist()
    rivals = [
        Rival(at, CaseTotals(*(part[at] for part in totals)), opened[at], best[at])
        for at in orderings
    ]
    sizes = np.array([(rival.tally.counts * rival.opened).sum() for rival in rivals])
    found = mapper(node.settle, [rivals[block] for block in batches(sizes, BLOCK_CELLS)])
    return best_of(Cuts(*map(np.concatenate, zip(*found, strict=True))))


class BinnedNode:
    def __init__(
        self, ranks: Ranks, rows: Ints, cases: Cases, totals: CaseTotals, min_leaf: int
    ) -> None:
        self.ranks, self.rows, self.cases, self.min_leaf = ranks, rows, cases, min_leaf
        self.totals, self.bins = totals, totals.counts.shape[-1]
        self.shift = ranks.shift + ranks.coarsening(self.bins)

    def top_codes(self, bins: Ints) -> Ints:
        return np.asarray(((bins + 1) << self.shift) - 1)

    def survey(self, block: slice) -> tuple[Floats, Floats]:
        """For some orderings: the gain of the cut after each bin, and a bound on those in it."""
        counts, weights, amounts = (part[block] for part in self.totals)
        counts = counts.sum(axis=1)
        gains, bounds = _score(self.cases, weights.sum(axis=1, keepdims=True), amounts)
        through, least, most = counts.cumsum(axis=1), self.min_leaf, len(self.rows) - self.min_leaf
        gains[(through < least) | (through > most) | (counts == 0)] = NO_SPLIT
        seen = self.ranks.variety[block].reshape(len(counts), self.bins, -1)[..., -1]
        is_whole = (np.diff(seen, prepend=0) < 2) | (counts < 2)
        bounds[is_whole | (through <= least) | (through - counts >= most)] = NO_SPLIT
        return gains, bounds

    def settle(self, rivals: list[Rival]) -> Cuts:
        """The best cut of each, as (rivals, 1) arrays. To the scanner, each rival is a node."""
        parts = [part(rival) for rival in rivals for part in (self._stretches, self._inside)]
        codes, cases = zip(*parts, strict=True)
        runs = Runs(np.array([len(some) for some in codes]).reshape(-1, 2).sum(axis=1))
        found = Scanner(Cases.joined(runs, cases), self.min_leaf).scan(np.concatenate(codes)[None])
        orderings = np.array([[rival.ordering] for rival in rivals])
        return Cuts(found.gains[:, None], orderings, found.codes[:, None])

    def _stretches(self, rival: Rival) -> tuple[Codes, Cases]:
        """Heavy cases for the closed bins. A stretch ends at an open bin or at a best cut."""
        _, tally, opened, best = rival
        lasts = np.flatnonzero(best | opened | np.append(opened[1:], True))
        stretches = Runs(lasts - np.append(-1, lasts[:-1]))
        counts, weights, amounts = (stretches.sums(part) for part in tally)
        labels, places = found = np.nonzero(counts * ~opened[lasts])
        residuals = None if self.cases.residuals is None else amounts[found]
        heavy = replace(
            self.cases,
            runs=Runs(np.array([len(labels)])),
            labels=labels.astype(self.cases.labels.dtype),
            weights=weights[found],
            residuals=residuals,
            counts=counts[found],
        )
        return self.top_codes(lasts[places]).astype(np.int32), heavy

    def _inside(self, rival: Rival) -> tuple[Codes, Cases]:
        bins = bins_of(self.ranks, rival.ordering, self.rows, self.bins)
        places = np.flatnonzero(rival.opened.take(bins, mode="wrap"))
        codes = self.ranks.codes[rival.ordering].take(self.rows[places])
        return codes, self.cases.take(Runs(np.array([len(places)])), places)


def _score(cases: Cases, weights: Floats, amounts: Floats) -> tuple[Floats, Floats]:
    """For (orderings, classes, bins) amounts and the bins' weights: gains and bounds.

    As a cut crosses a bin, the left side's amount and weight stay in a polygon, since no case moves
    the amount by more than it weighs. A convex term is greatest at one of the corners.
    """
    heavy = _running(weights)
    light = heavy - weights
    if cases.residuals is None:
        after = _running(amounts)
        corners = [(after, light + amounts), (after - amounts, heavy - amounts)]
    else:
        falls, rises = -amounts[:, :1], amounts[:, 1:]
        after = _running(rises - falls)
        top, bottom = after + falls, after - rises
        corners = [(top, light + rises), (top, heavy - falls)]
        corners += [(bottom, light + falls), (bottom, heavy - rises)]
    whole = after[:1, :, -1:], heavy[:1, :, -1:]
    terms = gain_terms(cases.criterion, after, heavy, *whole)
    highest = np.maximum(terms, np.roll(terms, 1, axis=2))  # at either end of the bin
    for corner in corners:
        np.maximum(highest, gain_terms(cases.criterion, *corner, *whole), out=highest)
    return terms.sum(axis=1), highest.sum(axis=1)


def _running(values: Floats) -> Floats:
    return Runs(np.array(values.shape[-1:])).running(values)

"""How often other rows of the same kind would lead to the same first question.

The rows are dealt into blocks and tallied once, by block and by band of each column. A resample
draws blocks, so it costs a sum of tallies and no pass over the rows.
"""

from math import isqrt
from typing import Literal

import numpy as np

from explainer.fit.cart.categories import (
    CategoryTotals,
    best_in_any_order,
    multiway_gains,
    orderings,
)
from explainer.fit.cart.runs import Runs
from explainer.fit.pooling import pooled, pools_for, telling_columns
from explainer.fit.sampling import sample_of
from explainer.model.schema import Floats, Ints, Kind, Rows
from explainer.model.tree import Tree
from explainer.threads import mapped

REPLAYABLE_CRITERIA = ("gini", "entropy", "log_loss", "squared_error", "friedman_mse", "mse")
RESAMPLES = 20
BLOCKS = 64
MOST_CLASSES = 20  # the rarer ones are tallied as one
MOST_RIVALS = 8
SCREENED_CELLS = 400_000
RESAMPLED_CELLS = 2_000_000
CACHED_ROWS = 16_384
COMPARABLE = 0.9  # of the best gain on these rows, which the tree's own question must reach
# Bands are finer towards both ends, where rare outcomes and outliers are cut off.
BAND_EDGES = (1 - np.cos(np.linspace(0, np.pi, 128))) / 2


def first_question_kept(tree: Tree, rows: Rows) -> float | None:
    """The share of resamples of the rows whose best first question is on the tree's column.

    None where the tree did not choose that question as the best on rows like these.
    """
    origin = tree.origin
    is_altered = origin.weighted or origin.resampled or origin.random_cuts or origin.stands_in_for
    if len(tree) == 1 or not len(rows) or is_altered or origin.criterion not in REPLAYABLE_CRITERIA:
        return None
    return _share_kept(tree, rows)


def _share_kept(tree: Tree, rows: Rows) -> float | None:
    first = int(tree.asks[0])
    if tree.origin.grown_here:  # our learner denies wide columns their luck
        rows = pooled(rows, pools_for(rows, set(telling_columns(rows)) & tree.asked))
    scorer = QuestionScorer(tree, rows, BLOCKS)
    drawn = np.random.default_rng(0).multinomial(BLOCKS, [1 / BLOCKS] * BLOCKS, RESAMPLES)
    draws = np.vstack([np.ones(BLOCKS), drawn])  # the rows as they are come first
    columns = first, *_rivals(tree, rows)
    gains = np.array(mapped(lambda column: scorer.gains(column, draws), columns, len(rows)))
    if not scorer.own_gain() > COMPARABLE * gains[:, 0].max():
        return None
    kept = gains[0] >= gains.max(axis=0) * (1 - 1e-9)  # a tie is no change
    return float(kept[1:].mean())


def _rivals(tree: Tree, rows: Rows) -> list[int]:
    """The other columns that come closest. A sample picks them, but all rows judge them."""
    others = [index for index in range(len(rows.values)) if index != tree.asks[0]]
    most = min(max(RESAMPLED_CELLS // len(rows), 2), MOST_RIVALS)
    if len(others) <= most:
        return others
    sample = rows.take(sample_of(len(rows), max(SCREENED_CELLS // len(others), 2_000)))
    scorer = QuestionScorer(tree, sample, blocks=1)
    return sorted(others, key=lambda index: -scorer.gains(index, np.ones((1, 1)))[0])[:most]


def _edges_below(edges: Floats, values: Floats) -> Ints:
    """As `searchsorted`, but halving for many values at once: its branches go astray at random."""
    steps = len(edges).bit_length()
    padded = np.pad(edges, (0, 2**steps - len(edges)), constant_values=np.inf)
    counts = np.zeros(len(values), dtype=np.intp)
    for start in range(0, len(values), CACHED_ROWS):
        some, found = values[start : start + CACHED_ROWS], counts[start : start + CACHED_ROWS]
        for step in reversed(range(steps)):
            found += found + (some > padded[2**step - 1 :: 2 << step].take(found, mode="wrap"))
    counts[np.isnan(values)] = len(edges)
    return counts


def _coding(tree: Tree) -> Literal["one_hot", "in_order", "any"]:
    """Which sets of categories its learner could set apart, as far as its questions show."""
    if tree.origin.grown_here:
        return "any"
    columns = tree.schema.columns
    asking = [n for n in tree.largest_questions(200) if columns[tree.asks[n]].kind is Kind.CATEGORY]
    sides = [
        [
            [c for c in tree.answer(child).codes if c < columns[tree.asks[node]].unseen_code]
            for child in tree.children[node]
        ]
        for node in asking
    ]
    if all(min(map(len, pair)) <= 1 for pair in sides):
        return "one_hot"
    runs = (codes for pair in sides for codes in pair if codes)
    return "in_order" if all(codes[-1] - codes[0] < len(codes) for codes in runs) else "any"


class QuestionScorer:
    """Scores first questions on some rows, by the tree's own criterion.

    A tally's first axis holds the count of each class, or the count and the sum.
    """

    def __init__(self, tree: Tree, rows: Rows, blocks: int) -> None:
        assert rows.outcome is not None
        self.tree, self.rows, self.blocks = tree, rows, blocks
        self.is_multiway = np.bincount(tree.parents[1:]).max() > 2
        self.coding = _coding(tree)
        # The tree shows how small a group its learner allowed, at most.
        self.least = min(tree.sizes.min() * len(rows) / tree.sizes[0], isqrt(len(rows)))
        self.cells = np.random.default_rng(0).integers(blocks, size=len(rows))
        self.centred = rows.outcome - rows.outcome.mean() if rows.schema.is_regression else None
        if self.centred is None:
            classes = rows.outcome.astype(np.intp)
            ranks = np.argsort(np.argsort(-np.bincount(classes))).clip(max=MOST_CLASSES - 1)
            self.layers = ranks.max() + 1
            self.cells += (ranks * blocks)[classes]

    def own_gain(self) -> float:
        values, children = self.rows.values[self.tree.asks[0]], self.tree.children[0]
        bands = np.zeros(len(values), dtype=np.intp)
        for band, child in enumerate(children[1:], start=1):
            bands += band * self.tree.answer(child).passes(values)
        tally = self._tally(bands, len(children)).sum(axis=1, keepdims=True)
        return float(multiway_gains(self._cells(tally)[0])[0])

    def gains(self, index: int, draws: Floats) -> Floats:
        """The gain of the best question on one column, for each draw of blocks."""
        is_category = self.rows.schema.columns[index].kind is Kind.CATEGORY
        tally = draws @ self._tally(*self._bands(index, is_category))
        cells, bands = self._cells(tally)
        if is_category and self.is_multiway:
            return multiway_gains(cells)
        if is_category and self.coding == "one_hot":
            return self._best_against_the_rest(tally)
        orders = [bands]
        if is_category and self.coding == "any":
            orders = list(orderings(cells, tried_whole=0))
        elif tally[..., -1].any():  # blanks may go either way
            orders.append((bands + 1) % tally.shape[-1])
        return best_in_any_order(cells, orders, self.least)[0].clip(min=0.0)

    def _best_against_the_rest(self, tally: Floats) -> Floats:
        layers, draws, bands = tally.shape
        sides = np.stack([tally, tally.sum(axis=2, keepdims=True) - tally], axis=3)
        gains = multiway_gains(self._cells(sides.reshape(layers, draws * bands, 2))[0])
        return np.asarray(gains.reshape(draws, bands).max(axis=1).clip(min=0.0))

    def _cells(self, tally: Floats) -> tuple[CategoryTotals, Floats]:
        """To the learner, each draw is a node and each band a category. Also gives the bands."""
        if self.centred is None:
            sizes, amounts = tally.sum(axis=0), tally
        else:
            sizes, amounts = tally[0], tally[1:]
        filled = sizes > 0
        filled[~filled.any(axis=1), 0] = True  # a draw with no row still needs a cell
        totals = np.vstack([sizes[filled], sizes[filled].clip(min=1.0), amounts[:, filled]])
        is_gini = self.centred is not None or self.tree.origin.criterion == "gini"
        cells = CategoryTotals("gini" if is_gini else "entropy", Runs(filled.sum(axis=1)), totals)
        return cells, np.nonzero(filled)[1].astype(np.float64)

    def _bands(self, index: int, is_category: bool) -> tuple[Ints, int]:
        """The band of each row, and how many there are. Blanks have the last."""
        values = self.rows.values[index]
        if is_category:
            column = self.rows.schema.columns[index]
            return column.codes(values), column.blank_code + 1
        some = np.sort(values[:: len(values) // 20_000 + 1])
        edges = np.append(some[(BAND_EDGES * (len(some) - 1)).astype(np.intp)], np.inf)
        if index == self.tree.asks[0]:
            edges = np.append(edges, self.tree.answer(1).edges)
        edges = np.unique(edges[~np.isnan(edges)])
        return _edges_below(edges, values), len(edges) + 1

    def _tally(self, bands: Ints, count: int) -> Floats:
        """(layers, blocks, bands)"""
        cells, size = self.cells * count + bands, self.blocks * count
        if self.centred is None:
            tally = np.bincount(cells, minlength=self.layers * size).astype(np.float64)
        else:
            tally = np.array([np.bincount(cells, by, size) for by in (None, self.centred)])
        return tally.reshape(-1, self.blocks, count)

"""Which columns a nameless linear model's inputs may be, where they were picked by hand.

At the best coefficients, no input is correlated with the errors. That needs only the columns' means
and correlations, so a great many layouts are tried without going through the rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from explainer.match.outcomes import OutcomeCoding
from explainer.match.recovery.ingredients import whole_columns
from explainer.match.recovery.linear_fits import Fit, Fitter, Start
from explainer.match.recovery.options import Ingredient
from explainer.match.recovery.row_sets import RowSet
from explainer.match.recovery.splits import Split
from explainer.match.recovery.stock import Reach, Stock
from explainer.model.schema import Floats, Ints, Kind
from explainer.model.scoring import sigmoid

MOST_INPUTS, MOST_VERSIONS, MOST_ORDERS = 16, 120, 6
WORK, MOST_CLIMBS = 3_000_000, 120  # the former in pairs of inputs, for one step of all the climbs
SPLIT_WORK = 1_500_000  # in rows
LAYOUTS_FOLLOWED, LAYOUTS_CHECKED = 30, 24  # on each split; and then on the rows themselves
STRAIGHTENINGS = 3  # of a logistic curve, each at the best scores so far
_SCALERS = ("", "standard", "min_max")


class _Line(NamedTuple):
    """The model's one score, through any steps of its own."""

    weights: Floats
    constant: float
    pulls: Floats  # the penalty's part in each slope

    def scores(self, inputs: Floats) -> Floats:
        return self.weights @ inputs + self.constant


class _End(NamedTuple):
    """Where no one change betters a layout."""

    misfit: float
    layout: Ints  # each input's place among the versions of the columns
    coding: OutcomeCoding
    scaler: str
    kept: Ints
    training: Ints


def picked_fits(fitter: Fitter, stock: Stock, places: Sequence[tuple[RowSet, Split]]) -> list[Fit]:
    """The nearest first. The whole table shows the weighty inputs, and only its split the rest."""
    if (line := _line(fitter)) is None:
        return []
    versions = list(_versions(fitter, stock))[:MOST_VERSIONS]
    ingredients = [ingredient for ingredient, _ in versions]
    if len(set(ingredients)) < len(fitter.used):
        return []
    sources = np.array([ingredients.index(each) for each in ingredients])
    climber = _Climber(fitter, line, np.array([own for _, own in versions]), sources)
    leading = nsmallest(LAYOUTS_FOLLOWED, climber.from_anywhere(stock.kept), key=_misfit)
    ends = [
        min(climber.from_ends(leading, rows.rows, rows.rows[split.training]), key=_misfit)
        for rows, split in places[: SPLIT_WORK // len(stock.kept) if leading else 0]
    ]
    nearest = nsmallest(LAYOUTS_CHECKED, ends, key=_misfit)
    fits = (_on_rows(fitter, stock, end, [ingredients[at] for at in end.layout]) for end in nearest)
    return sorted(filter(None, fits), key=_misfit)


def _misfit(each: _End | Fit) -> float:
    return each.misfit


def _on_rows(fitter: Fitter, stock: Stock, end: _End, layout: list[Ingredient]) -> Fit | None:
    fitter.renew_work()
    if (fit := fitter.begun(Start(layout, end.coding, end.scaler), stock, end.kept)) is None:
        return None
    fit = fitter.refitted(fitter.recoded(fit), end.kept, end.training)
    return replace(fitter.with_one_fill(fitter.recoded(fit)), stock=stock)


def _line(fitter: Fitter) -> _Line | None:
    optimum, columns = fitter.optimum, fitter.puzzle.schema.columns
    is_plain = [x.column for x in optimum.inputs.features] == list(range(len(columns)))
    if not is_plain or len(optimum.weights) > 1 or len(columns) != len(fitter.used):
        return None
    if len(columns) > MOST_INPUTS or any(x.kind is not Kind.NUMBER for x in columns):
        return None
    points = np.array([optimum.feature_values(j, np.arange(3.0)) for j in fitter.used])
    if not np.allclose(np.diff(points, n=2), 0):
        return None
    weights = optimum.weights[0] * optimum.score_factor
    constant = optimum.intercepts[0] * optimum.score_factor + weights @ points[:, 0]
    steps = points[:, 1] - points[:, 0]
    return _Line(weights * steps, float(constant), optimum.ridge * optimum.weights[0] / steps)


def _versions(fitter: Fitter, stock: Stock) -> Iterator[tuple[Ingredient, Floats]]:
    """A column of two or three labels has one for each order of its codes."""
    for ingredient in whole_columns(stock.table):
        for options in stock.options(ingredient, fitter.puzzle.schema.columns[0], Reach.PLAIN):
            ways = [0]
            if options.form == "codes":
                codes = np.nan_to_num(options.table[:, :-1])
                ways = sorted(np.unique(codes, axis=0, return_index=True)[1].tolist())
                ways = [x for x in ways if sorted(codes[x]) == list(range(codes.shape[1]))]
                ways = ways if 0 < len(ways) <= MOST_ORDERS else [0]
            values = np.nan_to_num(options.take(ways).values(np.arange(len(stock.table))))
            yield from ((ingredient, own) for own in values if 0 < own.std() < np.inf)


def _scaled(values: Floats, scaler: str) -> Floats:
    if scaler == "standard":
        return np.asarray((values - values.mean(1)[:, None]) / values.std(1)[:, None])
    if scaler == "min_max":
        return np.asarray((values - values.min(1)[:, None]) / np.ptp(values, axis=1)[:, None])
    return values


@dataclass(frozen=True, eq=False)
class _Climber:
    fitter: Fitter
    line: _Line
    values: Floats  # (versions, the table's rows)
    sources: Ints  # equal for the versions of one column

    @property
    def _most_climbs(self) -> int:
        width = len(self.fitter.used)
        return int(np.clip(WORK // (width**3 * (len(self.sources) + width)), 4, MOST_CLIMBS))

    def from_anywhere(self, kept: Ints) -> Iterator[_End]:
        random, count = np.random.default_rng(0), len(self.sources)
        starts = np.array([random.permutation(count) for _ in range(self._most_climbs)])
        for coding, scaler in product(self.fitter.puzzle.outcomes[:2], _SCALERS):
            yield from self._ends(starts[:, : len(self.fitter.used)], coding, scaler, kept, None)

    def from_ends(self, ends: list[_End], kept: Ints, training: Ints) -> Iterator[_End]:
        ends = ends[: self._most_climbs]
        for way in dict.fromkeys((each.coding, each.scaler) for each in ends):
            starts = np.array([each.layout for each in ends if (each.coding, each.scaler) == way])
            yield from self._ends(starts, *way, kept, training)

    def _ends(
        self, starts: Ints, coding: OutcomeCoding, scaler: str, kept: Ints, training: Ints | None
    ) -> Iterator[_End]:
        """With no split, the starts are anywhere."""
        is_near, training = training is not None, kept if training is None else training
        values = _scaled(self.values[:, kept], scaler)[:, np.searchsorted(kept, training)]
        outcome = self.fitter.outcomes[coding][training]
        is_known = outcome < (len(self.fitter.puzzle.schema.classes) or np.inf)
        values, outcome = values[:, is_known], outcome[is_known]
        scores = self.line.scores(values[starts[0]]) if is_near else np.zeros(len(outcome))
        for _ in range(1 if self.fitter.optimum.link == "identity" else STRAIGHTENINGS - is_near):
            summary = self._summary(values, outcome, scores)
            starts = summary.climbed(starts)
            misfits = summary.misfits(starts)
            scores = self.line.scores(values[starts[misfits.argmin()]])
        for misfit, layout in zip(misfits.tolist(), starts, strict=True):
            yield _End(misfit, layout, coding, scaler, kept, training)

    def _summary(self, values: Floats, outcome: Floats, scores: Floats) -> "_Summary":
        """Near some scores, a logistic model is least squares with weights, as in Newton's step."""
        optimum, shares, unit = self.fitter.optimum, np.ones(len(outcome)), outcome.var()
        if optimum.link != "identity":
            if isinstance(optimum.class_weights, str):
                shares = 0.5 / np.where(outcome == 1, outcome.mean(), 1 - outcome.mean())
            chances, unit = sigmoid(scores).clip(1e-6, 1 - 1e-6), 1.0
            shares = shares * chances * (1 - chances)
            outcome = scores + (outcome - chances) / (chances * (1 - chances))
        every = np.vstack([values, outcome])
        means = every @ shares / shares.sum()
        centred = every - means[:, None]
        products = centred * shares @ centred.T
        return _Summary(self.line, means, products, shares.sum(), unit, self.sources)


@dataclass(frozen=True, eq=False)
class _Summary:
    line: _Line
    means: Floats  # of each version of a column, and last of the outcome
    products: Floats  # their sums, about those means
    size: float
    unit: float  # of a misfit
    sources: Ints

    def climbed(self, layouts: Ints) -> Ints:
        """(layouts, inputs). One input changes, or two swap, while that lessens the misfit."""
        ends = []
        for _ in range(3 * layouts.shape[1]):
            moves = _moves(layouts, len(self.sources))
            best = self.misfits(moves).argmin(axis=1)
            ends.append(layouts[best == 0])
            layouts = np.unique(moves[np.arange(len(moves)), best][best > 0], axis=0)
            if not len(layouts):
                break
        return np.unique(np.vstack([*ends, layouts]), axis=0)

    def misfits(self, layouts: Ints) -> Floats:
        """For (..., inputs): the sum of the squared slopes."""
        weights, constant, pulls = self.line
        with_score = self.products[layouts[..., :, None], layouts[..., None, :]] @ weights
        slopes = with_score - self.products[-1, layouts] + pulls
        misfits = (slopes**2 / self.products[layouts, layouts]).sum(axis=-1)
        misfits += self.size * (self.means[layouts] @ weights + constant - self.means[-1]) ** 2
        repeats = (np.diff(np.sort(self.sources[layouts]), axis=-1) == 0).any(axis=-1)
        return np.where(repeats | np.isnan(misfits), np.inf, misfits / self.unit)


def _moves(layouts: Ints, count: int) -> Ints:
    """(layouts, moves, inputs), of which the first leaves it as it is."""
    width = layouts.shape[1]
    changed = np.tile(layouts[:, None, None, :], (1, width, count, 1))
    for place in range(width):
        changed[:, place, :, place] = np.arange(count)
    orders = np.tile(np.arange(width), (1 + width * (width - 1) // 2, 1))
    for order, pair in zip(orders[1:], combinations(range(width), 2), strict=True):
        order[list(pair)] = pair[::-1]
    return np.concatenate([layouts[:, orders], changed.reshape(len(layouts), -1, width)], axis=1)

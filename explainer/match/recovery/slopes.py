"""How far some rows are from making a linear model's coefficients the best ones.

The measure is the sum of the squared slopes of its loss, each in standard errors. It is about 0 on
the training rows, under the number of coefficients on all the table, and vast if wrongly prepared.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from explainer.match.recovery.lbfgs import path_of
from explainer.match.recovery.options import Options
from explainer.model.schema import Floats, Ints
from explainer.model.scoring import sigmoid
from explainer.read.models.sklearn.optimum import Optimum

CELLS_AT_ONCE = 400_000
ENDS_EACH_SIDE, MOST_WANDERS, LEAST_WANDER = 14, 6, 1e-4
NO_BEND = 1e-13  # as a share of the greatest: so little is rounding
NEWTON_STEPS = 5
FIRST_DIRECTIONS = 2
SHARE_LEFT = 1e-3  # of the slope at zeros, by a solver with no limit on that
DAMPING = 0.01  # of each curvature, for features that nearly repeat each other


@dataclass(frozen=True, eq=False)
class Slopes:
    optimum: Optimum
    rows: Ints
    outcome: Floats  # of those rows
    chosen: Mapping[int, Options]  # one way for each input that has a coefficient
    is_rebalanced: bool = False  # a sampler evened out the classes, which acts much as weights do
    given_design: Floats | None = None  # where some rows are not the table's

    def on(self, design: Floats, outcome: Floats) -> "Slopes":
        return replace(self, rows=np.arange(len(outcome)), outcome=outcome, given_design=design)

    @cached_property
    def design(self) -> Floats:
        """(features, rows)"""
        if self.given_design is not None:
            return self.given_design
        design = np.zeros((self.optimum.weights.shape[1], len(self.rows)))
        for index, options in self.chosen.items():
            design[self.optimum.features_of(index)] = self._features(index, options)[0]
        return design

    def _features(self, index: int, options: Options) -> Floats:
        """(ways, the input's features, rows)"""
        values = options.values(self.rows)
        made = [self.optimum.feature_values(p, values) for p in self.optimum.features_of(index)]
        return np.stack(made, axis=1)

    @cached_property
    def _scores(self) -> Floats:
        optimum = self.optimum
        offsets = 0.0 if optimum.offsets is None else optimum.offsets[:, self.rows]
        return np.asarray(optimum.weights @ self.design + optimum.intercepts[:, None] + offsets)

    @cached_property
    def _row_weights(self) -> Floats:
        given = "balanced" if self.is_rebalanced else self.optimum.class_weights
        if given is None:
            return np.ones(len(self.rows))
        classes = self.outcome.astype(np.intp)
        if isinstance(given, str):
            counts = np.bincount(classes)
            given = len(classes) / (np.count_nonzero(counts) * counts.clip(min=1))
        return np.asarray(given[classes])

    def _errors(self, scores: Floats) -> tuple[Floats, Floats]:
        """For (..., scores, rows): each row's pull on each score, and the variance of that."""
        link, weights = self.optimum.link, self._row_weights
        if link == "identity":
            errors = scores - self.outcome
            floor = 1e-9 * self.outcome.var() + 1e-300
            return errors, np.broadcast_to(errors.var(axis=-1, keepdims=True) + floor, errors.shape)
        scores = scores * self.optimum.score_factor
        if link == "softmax":
            odds = np.exp(scores - scores.max(axis=-2, keepdims=True))
            chances = odds / odds.sum(axis=-2, keepdims=True)
        else:
            chances = sigmoid(scores)
        return (chances - self._is_class) * weights, chances * (1 - chances) * weights**2

    @cached_property
    def misfit(self) -> float:
        errors, variances = self._errors(self._scores)
        centred = self.design - self._means[:, None]
        return float(
            self._misfits(
                errors, variances, errors @ self.design.T, variances @ (centred**2).T, self._means
            )
        )

    def misfit_of_path(self, rounding: int = 0) -> float:
        """How far from the stored scores the solver's own iterations end on these rows.

        Each `rounding` changes the last digits of the slopes, as another machine's would.
        """
        optimum, ones = self.optimum, np.full(len(self.rows), float(self.optimum.has_intercept))
        design, shape = np.vstack([self.design, ones]), np.add(optimum.weights.shape, (0, 1))
        ridges = np.append(np.full(len(self.design), optimum.ridge), 0.0)
        last_digits = 1 + rounding * 4 * float(np.finfo(float).eps)

        def loss(flat: Floats) -> tuple[float, Floats]:
            weights = flat.reshape(shape)
            value, errors = self._log_loss(weights @ design)
            gradient = errors @ design.T + ridges * weights
            return value + (ridges * weights**2).sum() / 2, gradient.ravel() * last_digits

        last, more = optimum.iterations - 1, optimum.iterations // 7 + 1
        path = path_of(loss, int(shape.prod()), optimum.iterations + more)
        ends = path[
            np.linspace(max(last - more, 0), last + more, 2 * ENDS_EACH_SIDE + 1).astype(int)
        ]
        scores = np.vstack([path[last : last + 1], ends]).reshape(-1, *shape) @ design
        gaps = (scores - self._scores) * np.sqrt(self._errors(self._scores)[1])
        return _apart_from_wander(gaps.reshape(len(gaps), -1), min(MOST_WANDERS, shape.prod() // 2))

    def refitted_weights(self) -> Floats:
        """Roughly the best ones on these rows, by Newton's method from zeros."""
        design = np.vstack([self.design, np.ones(len(self.rows))])
        weights = np.zeros((len(self.optimum.weights), len(design)))
        for _ in range(1 if self.optimum.link == "identity" else NEWTON_STEPS):
            errors, variances = self._errors(weights @ design)
            bends = np.ones_like(errors) if self.optimum.link == "identity" else variances
            for own, error, bend in zip(weights, errors, bends, strict=True):
                curvature = (design * bend) @ design.T + np.eye(len(design)) * self._penalties[0]
                slopes = design @ error + self._penalties[0] * own
                own -= np.linalg.lstsq(curvature, slopes, rcond=None)[0]
        return weights[:, :-1]

    def _log_loss(self, scores: Floats) -> tuple[float, Floats]:
        """Its sum, and each row's pull on each score. A single score stands against 0."""
        is_single = len(scores) == 1
        top = scores.max(axis=0, initial=0.0 if is_single else -np.inf)
        odds = np.exp(scores - top)
        totals = odds.sum(axis=0) + (np.exp(-top) if is_single else 0.0)
        losses = np.log(totals) + top - (scores * self._is_class).sum(axis=0)
        return losses @ self._row_weights, (odds / totals - self._is_class) * self._row_weights

    @cached_property
    def _is_class(self) -> Floats:
        """(scores, rows)"""
        classes = np.arange(len(self.optimum.weights)) + (self.optimum.link == "logistic")
        return np.asarray(self.outcome == classes[:, None], dtype=np.float64)

    def _distances(self, scores: Floats) -> Floats:
        """Of (..., scores, rows) from the stored ones, on the scale of a misfit."""
        variances = self._errors(self._scores)[1]
        return np.asarray(((scores - self._scores) ** 2 * variances).sum(axis=(-2, -1)))

    def moves_with(self, index: int, options: Options) -> Floats:
        """How far each of these ways for one input moves the scores."""
        changed = (self._changed(index, part)[2] for part in self._parts(options))
        return np.concatenate([self._distances(scores) for scores in changed])

    @cached_property
    def _means(self) -> Floats:
        return np.asarray(self.design.mean(axis=1) * self.optimum.has_intercept)

    def misfits_with(self, index: int, options: Options) -> Floats:
        """The misfit under each of these ways for one input."""
        return np.concatenate([self._with_some(index, part) for part in self._parts(options)])

    def _parts(self, options: Options) -> list[Options]:
        step = max(CELLS_AT_ONCE // (len(self.rows) * len(self.optimum.weights)), 1)
        return [options.take(slice(at, at + step)) for at in range(0, len(options), step)]

    def _changed(self, index: int, options: Options) -> tuple[Ints, Floats, Floats]:
        """The places of an input's features; and for each way, their values and the scores."""
        places, own = self.optimum.features_of(index), self._features(index, options)
        change = self.optimum.weights[:, places] @ (own - self.design[places])
        return places, own, self._scores + change

    def gains_with(self, index: int, options: Options) -> Floats:
        """For each way, what a refit would gain, apart from the intercept.

        Wrong codes in two columns can cancel in the misfit. Here each shows on its own.
        """
        found = np.concatenate([self._gains(index, part) for part in self._parts(options)])
        return np.asarray(np.nan_to_num(found, nan=np.inf, posinf=np.inf))

    def _gains(self, index: int, options: Options) -> Floats:
        places, own, scores = self._changed(index, options)
        weights, centred, curvature = self._curvature
        for _ in range(2):
            errors, variances = self._errors(scores)
            bend = variances.mean(axis=-1) if self.optimum.link != "identity" else 1.0
            scores = scores - (errors.mean(axis=-1) / (bend + 1e-12)).clip(*self._steps)[..., None]
        errors, _ = self._errors(scores)
        own = own - (own @ weights / weights.sum())[..., None]
        slopes, curvatures = errors @ centred.T, np.tile(curvature, (len(own), 1, 1))
        slopes[..., places] = errors @ own.transpose(0, 2, 1)
        slopes = (slopes + self._pull(self.optimum.weights)) * (self.optimum.weights != 0)
        across = (own * weights) @ centred.T
        across[..., places] = (own * weights) @ own.transpose(0, 2, 1)
        curvatures[:, places], curvatures[:, :, places] = across, across.transpose(0, 2, 1)
        curvatures += np.eye(len(centred)) * (DAMPING * curvatures + self._penalties[0] + 1e-9)
        slopes = slopes.transpose(0, 2, 1)
        return np.asarray((slopes * np.linalg.solve(curvatures, slopes)).sum(axis=(1, 2)))

    @property
    def _steps(self) -> tuple[float, float]:
        """Newton's method overshoots where the chances are extreme."""
        return (-np.inf, np.inf) if self.optimum.link == "identity" else (-2.0, 2.0)

    @cached_property
    def _curvature(self) -> tuple[Floats, Floats, Floats]:
        """Each row's weight, the features about their means, and the loss's second derivatives."""
        weights = np.nan_to_num(self._errors(self._scores)[1].mean(axis=0)) + 1e-12
        centred = self.design - (self.design @ weights / weights.sum())[:, None]
        return weights, centred, (centred * weights) @ centred.T

    def _with_some(self, index: int, options: Options) -> Floats:
        places, own, scores = self._changed(index, options)
        errors, variances = self._errors(scores)
        slopes, spreads = errors @ self.design.T, variances @ self._squares.T
        means = np.tile(self._means, (len(own), 1, 1))
        means[:, 0, places] = own.mean(axis=2) * self.optimum.has_intercept
        slopes[..., places] = errors @ own.transpose(0, 2, 1)
        spreads[..., places] = variances @ (own.transpose(0, 2, 1) - means[..., places]) ** 2
        return self._misfits(errors, variances, slopes, spreads, means)

    @cached_property
    def _squares(self) -> Floats:
        return np.asarray((self.design - self._means[:, None]) ** 2)

    def _misfits(
        self, errors: Floats, variances: Floats, slopes: Floats, spreads: Floats, means: Floats
    ) -> Floats:
        optimum, (ridge, lasso) = self.optimum, self._penalties
        overall = errors.sum(axis=-1) + optimum.penalises_intercept * self._pull(optimum.intercepts)
        slopes = slopes + self._pull(optimum.weights)
        # A coefficient that a lasso holds at 0 may have any slope up to the penalty.
        slopes = np.where(optimum.weights == 0, slopes - slopes.clip(-lasso, lasso), slopes)
        slopes = (slopes - overall[..., None] * means * (optimum.weights != 0)) * self._is_known
        total = (slopes**2 / (spreads + (ridge or 1e-9))).sum(axis=(-2, -1))
        total += optimum.has_intercept * (overall**2 / (variances.sum(axis=-1) + 1e-9)).sum(axis=-1)
        return np.asarray(np.nan_to_num(total, nan=np.inf, posinf=np.inf))

    @cached_property
    def _is_known(self) -> Floats:
        known = np.zeros(self.optimum.weights.shape[1])
        for index in self.chosen:
            known[self.optimum.features_of(index)] = 1.0
        return known

    @property
    def _penalties(self) -> tuple[float, float]:
        rows = len(self.rows) if self.optimum.is_per_row else 1
        return self.optimum.ridge * rows, self.optimum.lasso * rows

    def _pull(self, weights: Floats) -> Floats:
        ridge, lasso = self._penalties
        return ridge * weights + lasso * np.sign(weights)

    def by_row(self, most: int) -> tuple[Floats, Floats]:
        """(slopes, rows) and (slopes,): a split's slopes are its rows' sum plus the penalty's."""
        errors, variances = self._errors(self._scores)
        scores, features = (part[:most] for part in np.nonzero(self.optimum.weights))
        centred = self.design[features] - self._means[features, None]
        units = np.sqrt((variances[scores] * centred**2).sum(axis=1) + self._penalties[0] + 1e-9)
        on_intercepts = self.optimum.penalises_intercept * self._pull(self.optimum.intercepts)
        pulls = self._pull(self.optimum.weights) - on_intercepts[:, None] * self._means
        spreads = np.sqrt(variances.sum(axis=1) + 1e-9)
        overall = errors / spreads[:, None]
        terms = np.vstack(
            [errors[scores] * centred / units[:, None], overall * self.optimum.has_intercept]
        )
        return terms, np.append(pulls[scores, features] / units, on_intercepts / spreads)

    def by_direction(self, most: int, is_training: Floats) -> Floats:
        """(splits, directions): the misfit in the direction of most bend, the first two, and so on.

        `is_training` is (splits, rows), of ones and zeros.
        """
        optimum, (errors, variances) = self.optimum, self._errors(self._scores)
        pulls = self._pull(np.column_stack([optimum.weights, optimum.intercepts]))
        pulls[:, -1] *= optimum.penalises_intercept
        is_free = np.append(optimum.weights.all(axis=0) * self._is_known, optimum.has_intercept) > 0
        design = np.vstack([self.design, np.ones(len(self.rows))])[is_free]
        bends, directions = np.linalg.eigh((design * variances.mean(axis=0)) @ design.T)
        steepest = np.flatnonzero(bends > NO_BEND * bends.max(initial=0.0))[::-1][:most]
        units = directions[:, steepest] / np.sqrt(bends[steepest])
        shares = is_training.mean(axis=1, keepdims=True)
        pulled = (pulls[:, is_free] @ units)[:, None] * (shares if optimum.is_per_row else 1.0)
        along = design.T @ units
        slopes = np.array([is_training @ (along * each[:, None]) for each in errors]) + pulled
        return np.asarray((slopes**2).sum(axis=0).cumsum(axis=1) / shares)

    def verdicts(self, index: int, options: Options) -> Floats:
        """(ways, rows): classes or numbers, under each of these ways for one input."""
        _, _, scores = self._changed(index, options)
        if self.optimum.link == "identity":
            return np.asarray(scores[:, 0])
        return np.asarray(scores.argmax(axis=1) if scores.shape[1] > 1 else scores[:, 0] > 0, float)

    def steepest(self) -> tuple[int | None, float]:
        """The input whose slope is furthest from zero, None for the intercept; and how far."""
        terms, pulls = self.by_row(self.optimum.weights.size)
        slopes, features = np.abs(terms.sum(axis=1) + pulls), np.nonzero(self.optimum.weights)[1]
        place = int(np.nan_to_num(slopes).argmax())
        if place >= len(features):
            return None, float(slopes[place])
        return self.optimum.inputs.features[features[place]].column, float(slopes[place])

    def could_be_left_by_solver(self, chance: float) -> bool:
        """Beside columns of large numbers, it stops with the small ones' slopes untouched.

        `chance` is the slope that other rows may add, in standard errors.
        """
        if self.optimum.is_levelled:
            return False
        design = np.vstack([self.design, np.ones(len(self.rows))])
        errors, variances = self._errors(self._scores)
        at_zero = self._errors(np.zeros_like(self._scores))[0]
        left = SHARE_LEFT * np.linalg.norm(at_zero @ design.T)
        units = np.sqrt(variances @ design.T**2) + 1e-9
        beyond = (np.abs(errors @ design.T) - left) / units
        return bool(left > units[:, -1].min() and beyond.max() < chance)

    @cached_property
    def misfit_where_levelled(self) -> float:
        """In the directions of most bend, which any solver levels first."""
        misfits = self.by_direction(FIRST_DIRECTIONS, np.ones((1, len(self.rows))))
        return float(misfits.max(initial=0.0))

    def is_within_tolerance(self, room: float = 3.0) -> bool:
        """Whether its solver could have stopped at these slopes."""
        errors, _ = self._errors(self._scores)
        slopes = errors @ self.design.T + self._pull(self.optimum.weights)
        steepest = np.abs(slopes * self._is_known).max() / self._row_weights.sum()
        return bool(steepest <= room * self.optimum.tolerance)

    def choosing(self, index: int, options: Options) -> "Slopes":
        return replace(self, chosen={**self.chosen, index: options})


def _apart_from_wander(gaps: Floats, directions: int) -> float:
    """The first gap's square, less its part along which the others move: rounding moves it so."""
    if not np.isfinite(gaps).all():
        return np.inf
    moves = gaps[1:] - gaps[1:].mean(axis=0)
    squares, mixes = (each[..., -directions:] for each in np.linalg.eigh(moves @ moves.T))
    along = (mixes.T @ moves @ gaps[0]) ** 2 / (squares + LEAST_WANDER * len(moves))
    return float(gaps[0] @ gaps[0] - along.sum())

"""What a linear model minimised. On its own training rows the slope of that is zero."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from explainer.model.schema import Floats, Ints
from explainer.read.models.files.records import Record
from explainer.read.models.sklearn.equations import import_equation
from explainer.read.models.sklearn.inputs import EstimatorInputs, Source
from explainer.read.models.sklearn.recipes import Recipe

_PLAIN_LOSSES = ("Logistic", "LinearRegression", "Ridge", "Lasso", "ElasticNet")
MOST_ITERATIONS = 300  # after more, rounding has taken over the path


@dataclass(frozen=True, eq=False)
class Optimum:
    inputs: EstimatorInputs
    link: str
    weights: Floats  # (scores, features), as stored
    intercepts: Floats
    score_factor: float  # from a stored score to log odds
    has_intercept: bool
    ridge: float = 0.0  # penalties, against the sum of the rows' losses
    lasso: float = 0.0
    is_per_row: bool = False  # the penalties are against their mean instead
    penalises_intercept: bool = False
    class_weights: Floats | Literal["balanced"] | None = None
    stopped_early: bool = False  # at its limit of iterations, with some slope left
    iterations: int = 0  # of L-BFGS from zeros, where it stopped early enough for a replay
    is_certain: bool = (
        True  # False where its loss or its solver is another one, or its rows were resampled
    )
    tolerance: float = (
        np.inf
    )  # the most slope for each row that its solver leaves, where that is known
    offsets: Floats | None = None  # (scores, a table's rows): the part of features left out here

    @property
    def is_levelled(self) -> bool:
        """Whether its solver went on until little slope was left in any direction."""
        return self.link == "identity" or self.tolerance < np.inf

    @cached_property
    def _columns(self) -> Ints:
        return np.array([feature.column for feature in self.inputs.features], dtype=np.intp)

    def features_of(self, index: int) -> Ints:
        return np.flatnonzero(self._columns == index)

    def feature_values(self, place: int, values: Floats) -> Floats:
        """NaN where the model would refuse the value."""
        with np.errstate(all="ignore"):
            made, refused = self.inputs.on_rows(self.inputs.features[place], values.ravel())
        return np.where(refused, np.nan, made).reshape(values.shape)


def optimum_of(recipe: Recipe, source: Source) -> Optimum | None:
    model, inputs = recipe.estimator, EstimatorInputs.of(recipe, source, takes_blanks=False)
    if recipe.target_steps or inputs.tracer.cross_fitted:
        return None
    weights = np.array(model["coef_"], dtype=float, ndmin=2)
    strength, share = _penalty(model)
    return Optimum(
        inputs,
        import_equation(recipe, source).link,
        weights,
        np.zeros(len(weights)) + np.ravel(model["intercept_"]),
        recipe.log_odds_per_score,
        bool(model.get("fit_intercept", True)),
        strength * (1 - share),
        strength * share,
        is_per_row=model.name.startswith(("Lasso", "ElasticNet", "SGD")),
        penalises_intercept=_solver(model) in ("liblinear", "warn"),  # the default, to 0.21
        class_weights=_class_weights(model.get("class_weight"), recipe),
        is_certain=_seeks_no_slope(model) and not inputs.tracer.resampled,
        stopped_early=_stopped_early(model),
        iterations=_iterations(model),
        tolerance=np.inf if _stopped_early(model) else _tolerance(model),
    )


def _solver(model: Record) -> object:
    """From 1.10, a logistic model's is "auto", and the one that it chose is stored apart."""
    return model.get("solver_") or model.get("solver")


def _seeks_no_slope(model: Record) -> bool:
    """The stochastic solvers stop when their steps are small, however steep the loss still is."""
    return model.name.startswith(_PLAIN_LOSSES) and _solver(model) not in ("sag", "saga")


def _stopped_early(model: Record) -> bool:
    done, most = model.get("n_iter_"), model.get("max_iter")
    return done is not None and most is not None and bool(np.max(done) >= most)


def _iterations(model: Record) -> int:
    is_lbfgs = model.name == "LogisticRegression" and _solver(model) == "lbfgs"
    if not is_lbfgs or not _stopped_early(model) or model.get("warm_start"):
        return 0
    return int(model["max_iter"]) if model["max_iter"] <= MOST_ITERATIONS else 0


def _tolerance(model: Record) -> float:
    """Other solvers stop when the loss or the coefficients hardly change."""
    solver = _solver(model)
    if model.name == "LinearRegression" and not model.get("positive"):
        return 0.0
    if model.name == "Ridge" and solver in ("cholesky", "svd"):
        return 0.0
    is_recent = model.get("_sklearn_version") is not None and model.version >= (1, 4)
    stops_by_slope = solver == "newton-cholesky" or (solver == "lbfgs" and is_recent)
    return float(model["tol"]) if model.name == "LogisticRegression" and stops_by_slope else np.inf


def _penalty(model: Record) -> tuple[float, float]:
    """Its strength, and the share of that which is on absolute values."""
    kind, share = model.get("penalty", "l2"), model.get("l1_ratio_", model.get("l1_ratio"))
    if kind in (None, "none") or model.name in (
        "LinearRegression",
        "BayesianRidge",
        "ARDRegression",
    ):
        return 0.0, 0.0
    inverse = model.get("C_", model.get("C"))  # from 1.10, "deprecated" where alpha was given
    if model.name.startswith("Logistic") and not isinstance(inverse, str | None):
        strength = 1 / float(np.ravel(inverse)[0])
    else:
        strength = float(np.ravel(model.get("alpha_", model.get("alpha", 0.0)))[0])
    if kind == "l1" or model.name.startswith("Lasso"):
        return strength, 1.0
    is_mixed = kind in ("elasticnet", "deprecated") or model.name.startswith("ElasticNet")
    return strength, float(np.ravel(share)[0] or 0.0) if is_mixed else 0.0


def _class_weights(given: Any, recipe: Recipe) -> Floats | Literal["balanced"] | None:
    if isinstance(given, dict):
        return np.array([given.get(label, 1.0) for label in recipe.classes], dtype=float)
    return None if given is None else "balanced"

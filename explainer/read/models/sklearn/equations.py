"""A logistic or linear model becomes an `Equation` in the user's own columns and units."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from math import inf
from typing import Any, Literal

import numpy as np

from explainer.model.conditions import Condition
from explainer.model.equation import Curve, Equation, Term
from explainer.model.linear import Linear
from explainer.model.schema import Floats, Kind, Schema
from explainer.read.magnitudes import rough
from explainer.read.models.files.records import NeedsCode, Record
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.models.sklearn.bisection import Stretches
from explainer.read.models.sklearn.features import Feature, Step, around, line_of, plain
from explainer.read.models.sklearn.inputs import EstimatorInputs, Source
from explainer.read.models.sklearn.nodes import check_one_output
from explainer.read.models.sklearn.recipes import Recipe
from explainer.read.models.sklearn.targets import undoing

_MODULES = {
    "_logistic": "LogisticRegression LogisticRegressionCV",
    "_base": "LinearRegression",
    "_ridge": "Ridge RidgeCV",
    "_coordinate_descent": "Lasso LassoCV ElasticNet ElasticNetCV",
    "_least_angle": "Lars LarsCV LassoLars LassoLarsCV LassoLarsIC",
    "_bayes": "BayesianRidge ARDRegression",
    "_huber": "HuberRegressor",
    "_stochastic_gradient": "SGDRegressor",
    "_glm.glm": "PoissonRegressor GammaRegressor TweedieRegressor",
}
_LINEAR = {f"sklearn.linear_model.{m}.{n}" for m, names in _MODULES.items() for n in names.split()}
_SGD = "sklearn.linear_model._stochastic_gradient.SGDClassifier"

Link = Literal["identity", "logistic", "softmax", "one_vs_rest"]
Weighted = list[tuple[Feature, Floats]]  # a column's features, each with its weight in every score


def is_linear(estimator: Record) -> bool:
    if estimator.path == _SGD:
        return estimator["loss"] in ("log", "log_loss")
    return estimator.path in _LINEAR


def import_linear(recipe: Recipe, source: Source) -> NonTreeModel:
    equation = import_equation(recipe, source)
    return NonTreeModel(
        recipe.estimator.name,
        equation.schema,
        Linear(equation),
        equation=equation,
        kind="linear",
        library=recipe.estimator.library,
        decision=recipe.decision(),
        weighted=equation.weighted,
    )


def import_equation(recipe: Recipe, source: Source) -> Equation:
    model = recipe.estimator
    link, factor = _link(model, len(recipe.classes)), recipe.log_odds_per_score
    weights, intercepts = (factor * part for part in _coefficients(model, link))
    inputs = EstimatorInputs.of(recipe, source, takes_blanks=False)
    output = Feature(0, (*_inverse_link(model), *undoing(recipe.target_steps).steps))
    if line := line_of(output.steps):
        weights, intercepts = weights * line[0], intercepts * line[0] + line[1]
    by_column: dict[int, Weighted] = defaultdict(list)
    for feature, weight in zip(inputs.features, weights.T, strict=True):
        by_column[feature.column].append((feature, weight))
    terms: list[Term] = []
    for column, weighted in sorted(by_column.items()):
        is_category = inputs.schema.columns[column].kind is Kind.CATEGORY
        constant, found = (_category_terms if is_category else _number_terms)(inputs, weighted)
        intercepts = intercepts + constant
        terms += [term for term in found if any(term.coefficients)]
    if not np.isfinite([intercepts.tolist(), *(term.coefficients for term in terms)]).all():
        raise ValueError("a coefficient is not a number")
    decision = recipe.decision()
    return Equation(
        _with_magnitudes(inputs),
        link,
        tuple(intercepts.tolist()),
        tuple(terms),
        weighted=model.get("class_weight") is not None or inputs.tracer.resampled,
        threshold=decision.threshold,
        threshold_class=decision.threshold_class,
        output=None if line else _curve(output),
        extents=tuple(_extent(by_column[index]) for index in range(source.width)),
    )


def _with_magnitudes(inputs: EstimatorInputs) -> Schema:
    """Only a scaler's stored mean shows the size of the numbers that an equation learned."""
    columns = list(inputs.schema.columns)
    for feature in inputs.features:
        column = columns[feature.column]
        changing = (step for step in feature.steps if step.moments or step.line != (1.0, 0.0))
        moments = next((step.moments for step in changing), None)
        if moments and column.kind is Kind.NUMBER and column.magnitude is None:
            columns[feature.column] = replace(column, magnitude=rough(abs(moments.mean)))
    return replace(inputs.schema, columns=tuple(columns))


def _inverse_link(model: Record) -> list[Step]:
    is_log = model.name in ("PoissonRegressor", "GammaRegressor")
    if model.name == "TweedieRegressor":
        is_log = model["link"] == "log" or (model["link"] == "auto" and model["power"] > 0)
    return [Step(np.exp, formula="exp({x})")] if is_log else []


def _coefficients(model: Record, link: Link) -> tuple[Floats, Floats]:
    if not isinstance(model["coef_"], np.ndarray):
        raise NeedsCode(f"a {model.name} with sparse coefficients")
    weights = np.array(model["coef_"], dtype=float, ndmin=2)
    if link == "identity":
        check_one_output(model, len(weights))
    elif len(weights) != (1 if link == "logistic" else len(model["classes_"])):
        raise ValueError("the scores do not match the classes")
    return weights, np.zeros(len(weights)) + np.ravel(model["intercept_"])


def _link(model: Record, classes: int) -> Link:
    if classes <= 2:
        return "logistic" if classes else "identity"
    asked = model.get("multi_class") if model.version < (1, 8) else None
    if model.path == _SGD or asked in ("ovr", "warn"):
        return "one_vs_rest"
    solvers = ("liblinear", "newton-cholesky") if model.version < (1, 6) else ("liblinear",)
    by_solver = asked in ("auto", "deprecated") and model["solver"] in (*solvers, "warn")
    return "one_vs_rest" if by_solver else "softmax"


def _extent(weighted: Weighted) -> tuple[float, float] | None:
    return next((feature.extent for feature, _ in weighted if feature.extent), None)


def _term(column: int, coefficients: Floats, **rest: Any) -> Term:
    return Term(column, tuple(coefficients.tolist()), **rest)


def _category_terms(inputs: EstimatorInputs, weighted: Weighted) -> tuple[Floats, list[Term]]:
    """One term per category, measured from an unseen category or else from a reference one."""
    index = weighted[0][0].column
    column = inputs.schema.columns[index]
    adds = np.asarray(sum(np.outer(inputs.on_categories(f), weight) for f, weight in weighted))
    known = adds[: column.unseen_code]
    base = adds[-2] if column.takes_unseen else known[known.any(axis=1).argmin()]
    terms = [
        _term(index, add - base, condition=Condition.of_codes(index, [code], False))
        for code, add in enumerate(known)
    ]
    if column.takes_blank:
        terms.append(_term(index, adds[-1] - base, condition=Condition(index, (), True)))
    return base, terms


def _number_terms(inputs: EstimatorInputs, weighted: Weighted) -> tuple[Floats, list[Term]]:
    """A slope, then curves, then what ranges such as bins add, then what a blank adds."""
    index = weighted[0][0].column
    constant = slope = np.zeros(len(weighted[0][1]))
    curves, stepped = [], []
    for feature, weight in weighted:
        if feature.is_discrete:
            stepped.append((feature, weight))
            continue
        bent = max((i + 1 for i, step in enumerate(feature.steps) if not step.line), default=0)
        if bent and any(step.line and step.cuts for step in feature.steps[bent:]):
            bent = len(feature.steps)
        factor, offset = line_of(feature.steps[bent:]) or (1.0, 0.0)
        constant = constant + weight * offset
        if bent:
            curves.append(_term(index, weight * factor, curve=_curve(feature.before(bent))))
        else:
            slope = slope + weight * factor
            stepped += _marker_corrections(feature, weight, factor, offset)
    base, ranges = _range_terms(index, stepped) if stepped else (0.0, [])
    constant = constant + base
    terms = [_term(index, slope), *curves, *ranges]
    if inputs.schema.columns[index].takes_blank:
        blank = sum(feature.numbers(np.array([np.nan]))[0] * weight for feature, weight in weighted)
        terms.append(_term(index, blank - constant, condition=Condition(index, (), True)))
    return constant, terms


def _marker_corrections(feature: Feature, weight: Floats, slope: float, offset: float) -> Weighted:
    """An imputer that replaces a number such as -999 takes the line off course at that point."""
    if not any(step.cuts for step in feature.steps):
        return []
    stretches = Stretches.of(feature)
    points = stretches.lows[stretches.lows == stretches.highs]
    gaps = feature.numbers(points) - (points * slope + offset)
    return [
        (Feature(feature.column, (_at_point(point),)), weight * gap)
        for point, gap in zip(points.tolist(), gaps, strict=True)
    ]


def _at_point(point: float) -> Step:
    return Step(lambda x: (x == point).astype(float), cuts=around(point), discrete=True)


def _range_terms(index: int, stepped: Weighted) -> tuple[Floats, list[Term]]:
    """What the lowest numbers add, and a term for each range that adds something else."""
    highs = np.unique(np.hstack([Stretches.of(feature).highs for feature, _ in stepped]))
    adds = np.asarray(sum(np.outer(feature.numbers(highs), weight) for feature, weight in stepped))
    return adds[0], list(_ranges(index, [-inf, *highs[:-1].tolist(), inf], adds - adds[0]))


def _ranges(index: int, edges: Sequence[float], adds: Floats) -> Iterator[Term]:
    for _, run in groupby(range(len(adds)), key=lambda stretch: adds[stretch].tolist()):
        stretches = list(run)
        condition = Condition(index, (edges[stretches[0]], edges[stretches[-1] + 1]), False)
        yield _term(index, adds[stretches[0]], condition=condition)


def _curve(feature: Feature) -> Curve:
    formula = "{x}"
    for step in feature.steps:
        formula = _formula(step).replace("{x}", formula)

    def function(values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return feature.numbers(values)

    spelled_out = all(step.spelled_out and not (step.line and step.cuts) for step in feature.steps)
    return Curve(formula, function, spelled_out)


def _formula(step: Step) -> str:
    if step.line is None:
        return step.formula or "{x}"
    if step.line == (1.0, 0.0):
        return "filled({x})" if step.cuts else "{x}"
    slope, offset = step.line
    shift = f" {'−' if offset < 0 else '+'} {plain(abs(offset))}" if offset else ""
    return f"({plain(slope)} × {{x}}{shift})"

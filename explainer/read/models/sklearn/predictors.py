"""Reads any estimator that we know but a lone tree, through the steps that lead to it."""

from collections.abc import Callable

from explainer.read.models.boosters.wrappers import BOOSTERS
from explainer.read.models.files.records import NeedsCode
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.models.sklearn import boosting
from explainer.read.models.sklearn.boosted import import_booster
from explainer.read.models.sklearn.calibration import CALIBRATED, import_calibrated
from explainer.read.models.sklearn.equations import import_linear, is_linear
from explainer.read.models.sklearn.forests import BAGGING, import_forest
from explainer.read.models.sklearn.histogram import HISTOGRAM, import_histogram_boosting
from explainer.read.models.sklearn.inputs import Source
from explainer.read.models.sklearn.nodes import FORESTS, TREES
from explainer.read.models.sklearn.recipes import Recipe

# They have a score but no chances, until they are calibrated.
_MARGINS = {
    "sklearn.svm._classes.LinearSVC",
    "sklearn.linear_model._stochastic_gradient.SGDClassifier",
    "sklearn.linear_model._ridge.RidgeClassifier",
}
_ENSEMBLES: dict[str, Callable[[Recipe, Source], NonTreeModel]] = {
    **dict.fromkeys(TREES | FORESTS | BAGGING, import_forest),
    **dict.fromkeys(boosting.GRADIENT, boosting.import_gradient_boosting),
    **dict.fromkeys(boosting.ADAPTIVE, boosting.import_adaboost),
    **dict.fromkeys(HISTOGRAM, import_histogram_boosting),
    **dict.fromkeys(BOOSTERS, import_booster),
}


def is_readable(recipe: Recipe) -> bool:
    estimator = recipe.estimator
    return estimator.path in _ENSEMBLES or estimator.path == CALIBRATED or is_linear(estimator)


def import_predictor(recipe: Recipe, source: Source) -> NonTreeModel:
    if recipe.estimator.path == CALIBRATED:
        return import_calibrated(recipe, source, _import_scorer)
    return _import_scorer(recipe, source)


def _import_scorer(recipe: Recipe, source: Source) -> NonTreeModel:
    estimator = recipe.estimator
    if estimator.path in _ENSEMBLES:
        return _ENSEMBLES[estimator.path](recipe, source)
    if is_linear(estimator) or estimator.path in _MARGINS:
        return import_linear(recipe, source)
    raise NeedsCode(f"a model of the class {estimator.name}")

"""The numbers that a model stores of its own training rows, by which a table can be checked."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from explainer.model.branch_totals import over_branches
from explainer.model.ensemble import Ensemble
from explainer.model.schema import Floats, Ints, Kind
from explainer.model.scoring import sigmoid, softmax
from explainer.model.tree import Tree
from explainer.read.models.files.records import Record, record_of
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.models.sklearn.boosting import ADAPTIVE, GRADIENT
from explainer.read.models.sklearn.equations import is_linear
from explainer.read.models.sklearn.features import line_of
from explainer.read.models.sklearn.inputs import Source
from explainer.read.models.sklearn.moments import ScaledInput, scaled_inputs
from explainer.read.models.sklearn.nodes import FORESTS
from explainer.read.models.sklearn.optimum import Optimum, optimum_of
from explainer.read.models.sklearn.recipes import Recipe

WHOLE = 0.02  # how near to a whole number a count that was worked out must come
SAMPLED_TREES = 30  # each says little, as it is not known which rows it saw


@dataclass(frozen=True, eq=False)
class CountedTree:
    tree: Tree  # `sizes` counts each of a node's rows once
    by_class: Floats | None = None  # (nodes, classes); a row counts as often as it was drawn
    sums: Floats | None = None  # likewise, of a number
    draws: Ints | None = None  # how often each training row was drawn for it
    is_sample: bool = False  # it saw only some of the training rows, and which is not known
    is_weighed: bool = False  # it stores no counts, but sums of second derivatives

    @property
    def knows_classes(self) -> bool:
        return self.by_class is not None or self.tree.shares.shape[1] > 1


@dataclass(frozen=True, eq=False)
class Checksums:
    training_rows: int | None = None
    tree_count: int = 0
    tree: Callable[[int], CountedTree] = [].__getitem__
    used: frozenset[int] = frozenset()
    midway: frozenset[int] = frozenset()  # inputs that are cut halfway between training values
    ensemble: Ensemble | None = None
    optimum: Optimum | None = None
    newton_rate: float | None = None  # each leaf is this share of a Newton step for its rows
    scaled: Mapping[int, ScaledInput] = field(default_factory=dict)  # by a StandardScaler

    def second_derivatives(self, leaf_values: Sequence[Floats]) -> Floats:
        """Of each row's loss for the next tree, given what each earlier tree added to its score."""
        assert self.ensemble is not None
        return _second_derivatives(self.ensemble, leaf_values)


def checksums_of(recipe: Recipe, source: Source, model: Tree | NonTreeModel) -> Checksums:
    scaled = scaled_inputs(source.through(recipe.steps), model.schema)
    return replace(_of_estimator(recipe, source, model), scaled=scaled)


def _of_estimator(recipe: Recipe, source: Source, model: Tree | NonTreeModel) -> Checksums:
    if isinstance(model, Tree):
        return replace(checksums_of_tree(model), midway=_midway(recipe, source, model))
    if is_linear(recipe.estimator):
        return Checksums(optimum=optimum_of(recipe, source))
    ensemble = model.ensemble
    if ensemble is None or source.through(recipe.steps).tracer.cross_fitted:
        return Checksums()
    if recipe.estimator.path in FORESTS:
        counted = cache(lambda number: _in_forest(recipe, ensemble, number))
        size = _forest_size(recipe.estimator, ensemble)
    else:
        counted = cache(lambda number: _in_boosting(recipe, ensemble, number))
        size = None if counted(0).is_sample else int(counted(0).tree.sizes[0])
    first = counted(0).tree
    if not first.sizes[0] or len(first) == 1:
        return Checksums()
    midway = (
        _midway(recipe, source, first)
        if recipe.estimator.path in FORESTS | GRADIENT | ADAPTIVE
        else ()
    )
    count = len(ensemble)
    if counted(0).is_sample:
        is_at_random = ensemble.cover_is == "sampled" and recipe.estimator.path not in ADAPTIVE
        count = min(count, SAMPLED_TREES if is_at_random or ensemble.is_average else 1)
    rate = _newton_rate(recipe) if not model.weighted and len(ensemble.base) == 1 else None
    return Checksums(size, count, counted, ensemble.asked, frozenset(midway), ensemble, None, rate)


def _newton_rate(recipe: Recipe) -> float | None:
    is_plain = recipe.estimator.get("loss") in ("log_loss", "deviance", "squared_error", "ls")
    if recipe.estimator.path not in GRADIENT or not is_plain or recipe.target_steps:
        return None
    return float(recipe.estimator["learning_rate"])


def checksums_of_tree(tree: Tree) -> Checksums:
    size, origin = int(tree.sizes[0]), tree.origin
    if origin.cross_fitted or len(tree) == 1:
        return Checksums(size)
    counted = CountedTree(tree)
    if tree.schema.classes and not origin.adjusted:
        counted = CountedTree(tree, by_class=_without_class_weights(tree))
    elif origin.statistic == "mean" and not (origin.weighted or origin.adjusted):
        counted = CountedTree(tree, sums=tree.predictions * tree.sizes)
    return Checksums(size, 1, lambda _: counted, tree.asked)


def _without_class_weights(tree: Tree) -> Floats | None:
    """One weight for each class explains every node's size, or else the rows were weighted."""
    weighted = tree.shares * tree.weights[:, None]
    per_weight = np.linalg.lstsq(weighted, tree.sizes.astype(np.float64), rcond=None)[0]
    counts = (
        tree.shares * tree.sizes[:, None] if not tree.origin.weighted else weighted * per_weight
    )
    return _if_whole(counts) if np.allclose(counts.sum(axis=1), tree.sizes) else None


def _if_whole(counts: Floats) -> Floats | None:
    whole = counts.round()
    return whole if np.abs(counts - whole).max() < WHOLE and whole.min() >= 0 else None


def _midway(recipe: Recipe, source: Source, tree: Tree) -> frozenset[int]:
    estimator, traced = recipe.estimator, source.through(recipe.steps)
    is_random = estimator.get("splitter") == "random" or estimator.name.startswith("ExtraTrees")
    if is_random or traced.tracer.resampled:
        return frozenset()
    bent = {
        feature.column
        for feature in traced.features
        if line_of(feature.steps) is None
        or any(step.cuts or step.expects_blanks for step in feature.steps)
    }
    columns = enumerate(tree.schema.columns)
    return frozenset(i for i, column in columns if column.kind is Kind.NUMBER and i not in bent)


def _forest_size(forest: Record, ensemble: Ensemble) -> int | None:
    if forest.get("_n_samples") is not None:
        return int(forest["_n_samples"])
    first = ensemble.members[0]
    if not forest.get("bootstrap"):
        return int(first.sizes[0])
    if forest.get("max_samples") is not None:
        return None
    if forest.get("class_weight") is None:
        return round(float(first.cover[0]))
    # Only one size lets both of the first two trees draw as many different rows as they did.
    likely = round(first.sizes[0] / (1 - 1 / np.e))
    for size in sorted(range(max(likely - 400, 1), likely + 400), key=lambda n: abs(n - likely)):
        members = enumerate(ensemble.members[:2])
        if all(np.count_nonzero(_draws(forest, i, size)) == m.sizes[0] for i, m in members):
            return size
    return None


def _draws(forest: Record, number: int, size: int) -> Ints:
    """A member's bootstrap, from the seed that it stores."""
    random = np.random.RandomState(int(record_of(forest["estimators_"][number])["random_state"]))
    count, weights = forest.get("_n_samples_bootstrap") or size, forest.get("_sample_weight")
    if weights is None:
        return np.bincount(random.randint(0, size, count), minlength=size)
    return np.bincount(random.choice(size, count, p=weights / np.sum(weights)), minlength=size)


def _in_forest(recipe: Recipe, ensemble: Ensemble, number: int) -> CountedTree:
    forest, tree = recipe.estimator, ensemble.member(number)
    draws = None
    if forest.get("bootstrap"):
        if (size := _forest_size(forest, ensemble)) is None:
            return CountedTree(tree, is_sample=True)
        draws = _draws(forest, number, size)
        if np.count_nonzero(draws) != tree.sizes[0]:
            return CountedTree(tree, is_sample=True)
    is_plain = tree.weights[0] == (tree.sizes[0] if draws is None else draws.sum())
    if recipe.classes:
        by_class = _if_whole(tree.shares * tree.weights[:, None]) if is_plain else None
        return CountedTree(tree, by_class, draws=draws)
    is_mean = forest["criterion"] not in ("absolute_error", "mae") and not recipe.target_steps
    return CountedTree(
        tree, None, tree.predictions * tree.weights if is_plain and is_mean else None, draws
    )


def _in_boosting(recipe: Recipe, ensemble: Ensemble, number: int) -> CountedTree:
    tree = ensemble.member(number)
    if ensemble.cover_is.endswith("hessian"):
        if number >= len(ensemble.base):
            return CountedTree(tree, is_weighed=True)
        each = _second_derivatives(ensemble, [np.zeros(1)] * number)[0]
        tree = replace(tree, sizes=(tree.weights / each).round().astype(np.intp))
    elif ensemble.cover_is != "rows":
        return CountedTree(tree, is_sample=True)
    is_first_of_two = number == 0 and len(recipe.classes) == 2
    return CountedTree(
        tree, _classes_by_first_step(recipe.estimator, ensemble, tree) if is_first_of_two else None
    )


def _second_derivatives(ensemble: Ensemble, leaf_values: Sequence[Floats]) -> Floats:
    """All the trees of one round are grown on the scores that the round began with."""
    outputs = len(ensemble.base)
    scores = np.tile(ensemble.base, (len(leaf_values[0]) if leaf_values else 1, 1))
    for number in range(len(leaf_values) // outputs * outputs):
        scores[:, number % outputs] += leaf_values[number]
    if outputs == 1:
        chances = sigmoid(scores[:, 0])
        return chances * (1 - chances)
    chances = softmax(scores)[:, len(leaf_values) % outputs]
    return 2 * chances * (1 - chances)


def _classes_by_first_step(model: Record, ensemble: Ensemble, tree: Tree) -> Floats | None:
    """A first leaf is a Newton step from one chance, so it tells how many rows were of each class.

    The settings are only tried: the right ones alone make every count a whole number.
    """
    chance, sizes = float(sigmoid(np.array(ensemble.base))[0]), tree.sizes * (tree.asks < 0)
    for rate in filter(None, (model.get("learning_rate"), 0.3, 0.1)):
        for penalty in (model.get("reg_lambda") or model.get("l2_regularization") or 0.0, 1.0):
            curvature = (sizes * chance * (1 - chance) + penalty) * (sizes > 0)
            second = over_branches(tree, sizes * chance + tree.predictions / rate * curvature)
            counts = _if_whole(np.column_stack([tree.sizes - second, second]))
            if counts is not None and len(tree.leaves) > 2:
                return counts
    return None

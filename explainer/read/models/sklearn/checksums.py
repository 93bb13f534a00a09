"""The numbers that a model stores of its own training rows, by which a table can be checked."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np

from explainer.model.branch_totals import over_branches
from explainer.model.ensemble import Ensemble
from explainer.model.schema import Floats, Ints, Kind
from explainer.model.scoring import sigmoid, softmax
from explainer.model.tree import Tree
from explainer.read.models.boosters.row_draws import RowDraws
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
    has_squared_steps: bool = False  # a booster whose first leaves follow from sums of the outcome
    misplaces_rows: bool = False  # its library could, at a question that met blanks
    row_draws: RowDraws | None = None
    # Where trees saw only some rows: the exact checks, one for each way that those may be drawn.
    replays: Callable[[], Iterable["Checksums"]] = tuple

    def second_derivatives(self, leaf_values: Sequence[Floats], outcome: Floats | None) -> Floats:
        """Of each row's loss for the next tree, given what each earlier tree added to its score."""
        assert self.ensemble is not None
        found, draws = _second_derivatives(self.ensemble, leaf_values), self.row_draws
        if draws is None:
            return found
        weights = np.where(outcome == 1, draws.positive_weight, 1.0)
        return np.asarray(found * weights * draws.drawn(len(leaf_values))[: len(found)])


def checksums_of(recipe: Recipe, source: Source, model: Tree | NonTreeModel) -> Checksums:
    scaled = scaled_inputs(source.through(recipe.steps), model.schema)
    found = replace(_of_estimator(recipe, source, model), scaled=scaled)
    is_bare = isinstance(model, Tree) or recipe.estimator.path in FORESTS
    if is_bare and recipe.estimator.get("_sklearn_version") is not None:
        found = replace(found, misplaces_rows=(1, 3) <= recipe.estimator.version < (1, 8))
    if isinstance(model, Tree) or model.draws is None or model.ensemble is None:
        return found
    return replace(found, replays=partial(_with_draws, recipe, model.ensemble, model.draws))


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
    found = Checksums(size, count, counted, ensemble.asked, frozenset(midway), ensemble, None, rate)
    return replace(found, has_squared_steps=_has_squared_steps(recipe))


def _has_squared_steps(recipe: Recipe) -> bool:
    model = recipe.estimator
    is_booster = model.name in ("XGBRegressor", "LGBMRegressor") and not recipe.target_steps
    bends = ("max_delta_step", "monotone_constraints", "path_smooth")
    is_squared = model.get("objective") in (None, "reg:squarederror", "regression")
    settings = model.get("_other_params") or {}
    return is_booster and is_squared and not any(model.get(x) or settings.get(x) for x in bends)


def _with_draws(recipe: Recipe, ensemble: Ensemble, draws: RowDraws) -> Iterator[Checksums]:
    """None where the weights cannot be taken back out of the first tree."""
    ensemble = replace(ensemble, cover_is=draws.cover_is)
    first = _in_boosting(recipe, ensemble, 0, draws.positive_weight)
    size = int(first.tree.sizes[0])
    if (first.by_class is None and draws.positive_weight != 1) or len(first.tree) == 1 or size < 1:
        return
    undrawn = cache(lambda number: _in_boosting(recipe, ensemble, number) if number else first)

    def counted(own: RowDraws, number: int) -> CountedTree:
        found = undrawn(number)
        if found.is_weighed or own.share == 1:
            return found
        return replace(found, draws=own.drawn(number).astype(np.intp))

    for own in draws.giving(size) if draws.share < 1 else [replace(draws, count=size)]:
        trees = cache(partial(counted, own))
        found = Checksums(own.count, len(ensemble), trees, ensemble.asked, ensemble=ensemble)
        yield replace(found, has_squared_steps=_has_squared_steps(recipe), row_draws=own)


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


def _in_boosting(
    recipe: Recipe, ensemble: Ensemble, number: int, positive_weight: float = 1.0
) -> CountedTree:
    tree = ensemble.member(number)
    totals = tree.sizes.astype(np.float64) if tree.sizes[0] else tree.weights
    if ensemble.cover_is.endswith("hessian"):
        if number >= len(ensemble.base):
            return CountedTree(tree, is_weighed=True)
        each = _second_derivatives(ensemble, [np.zeros(1)] * number)[0]
        totals = tree.weights / each
    elif ensemble.cover_is != "rows":
        return CountedTree(tree, is_sample=True)
    totals, by_class = totals.round() if positive_weight == 1 else totals, None
    if number == 0 and len(recipe.classes) == 2:
        by_class = _classes_by_first_step(recipe.estimator, ensemble, tree, totals, positive_weight)
    sizes = totals if by_class is None else by_class.sum(axis=1)
    return CountedTree(replace(tree, sizes=sizes.astype(np.intp)), by_class)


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


def _classes_by_first_step(
    model: Record, ensemble: Ensemble, tree: Tree, totals: Floats, positive_weight: float
) -> Floats | None:
    """A first leaf is a Newton step from one chance, so it tells how many rows were of each class.

    The settings are only tried: the right ones alone make every count a whole number.
    """
    chance, sizes = float(sigmoid(np.array(ensemble.base))[0]), totals * (tree.asks < 0)
    shrunk = np.sign(tree.predictions) * (model.get("reg_alpha") or 0.0) * (sizes > 0)
    for rate in filter(None, (model.get("learning_rate"), 0.3, 0.1)):
        for penalty in (model.get("reg_lambda") or model.get("l2_regularization") or 0.0, 1.0):
            curvature = (sizes * chance * (1 - chance) + penalty) * (sizes > 0)
            pulls = tree.predictions / rate * curvature + shrunk
            second = over_branches(tree, sizes * chance + pulls)
            counts = _if_whole(np.column_stack([totals - second, second / positive_weight]))
            if counts is not None and len(tree.leaves) > 2:
                return counts
    return None

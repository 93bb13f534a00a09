"""A readable tree that imitates another model."""

from dataclasses import replace

import numpy as np

from explainer.fit.cart.grow import grow
from explainer.fit.pooling import pooled, pools_for, telling_columns, unpooled
from explainer.fit.readable import MOST_GROUPS, SLIGHT, is_sized, with_least_group
from explainer.fit.round_tree import STAND_IN, node_figures, with_round_cuts
from explainer.fit.sampling import sample_of
from explainer.fit.settings import Settings
from explainer.model.schema import Floats, Rows, Schema
from explainer.model.scoring import Decision
from explainer.model.tree import Origin, Tree

DRAFT_GROUPS = 3 * MOST_GROUPS
MOST_ROWS = 30_000  # more would not move a cut of so small a tree
MOST_CLASSES_TAUGHT = 3
FAINTEST_IMPURITY = 1e-9
MOST_QUESTIONS = 6  # in a row: a longer rule is not read

# For each number of groups: the least impurity, and the nodes that ask a question to get it.
Prunings = dict[int, tuple[float, tuple[int, ...]]]


def grow_stand_in(
    rows: Rows, outputs: Floats, name: str, settings: Settings, decision: Decision
) -> Tree:
    """`outputs` are the model's chances or numbers. Chances show what verdicts alone would hide."""
    answered = np.asarray(np.isfinite(outputs).all(axis=1))
    if not answered.all():
        rows, outputs = rows.take(answered), outputs[answered]
    settings = with_least_group(rows, settings)
    step = 1 if settings.min_leaf_is_given else 1 + len(rows) // MOST_ROWS
    sample = sample_of(len(rows), len(rows) // step)
    taught, weights = _taught(rows.take(sample), outputs[sample])
    settings = replace(settings, min_leaf=settings.min_leaf * len(taught) // len(sample))
    if is_sized(settings):
        tree = grow(taught, settings, weights)
    else:
        tree = _closest_small_tree(taught, settings, weights)
        if not settings.min_leaf_is_given:  # moving a cut could take a group below it
            tree = with_round_cuts(tree, rows, outputs, STAND_IN)
    origin = _origin(tree.origin, name, decision)
    return _recounted(replace(tree, origin=origin), rows, outputs, decision)


def placeholder(schema: Schema, name: str, decision: Decision) -> Tree:
    """One group of no rows, for a model that came with none. It says nothing of the model."""
    classes, nothing = len(schema.classes), np.zeros(1)
    origin = _origin(Origin("Explainer", Settings().criterion_for(schema)), name, decision)
    shares, sizes = np.full((1, classes), 1 / (classes or 1)), np.zeros(1, dtype=np.intp)
    return Tree(schema, origin, sizes - 1, [None], nothing, shares, sizes, nothing, nothing)


def _origin(origin: Origin, name: str, decision: Decision) -> Origin:
    return replace(
        origin,
        weighted=False,
        stands_in_for=name,
        threshold=decision.threshold,
        threshold_class=decision.threshold_class,
    )


def _taught(rows: Rows, outputs: Floats) -> tuple[Rows, Floats | None]:
    """A row counts for each of its likeliest classes, as much as its chance of that class."""
    if rows.schema.is_regression:
        return replace(rows, outcome=outputs[:, 0]), None
    likeliest = np.argsort(-outputs, axis=1, kind="stable")[:, :MOST_CLASSES_TAUGHT]
    weights = np.take_along_axis(outputs, likeliest, axis=1).clip(min=1e-12)
    copies = rows.take(np.repeat(np.arange(len(rows)), likeliest.shape[1]))
    weights /= weights.sum(axis=1, keepdims=True)
    return replace(copies, outcome=likeliest.ravel().astype(float)), weights.ravel()


def _recounted(tree: Tree, rows: Rows, outputs: Floats, decision: Decision) -> Tree:
    """With the number of real rows at each node, and the model's average output for them."""
    sizes, means, variances = node_figures(tree, rows, outputs)
    tree = replace(tree, sizes=sizes.astype(np.intp), weights=sizes.astype(float))
    if tree.schema.is_regression:
        return replace(tree, predictions=means[:, 0], impurities=variances)
    return replace(tree, predictions=decision.verdicts(means), shares=means)


def _closest_small_tree(rows: Rows, settings: Settings, weights: Floats | None) -> Tree:
    """A question may pay off only later: so overgrow, then cut back."""
    pools = pools_for(rows, telling_columns(rows))
    draft = grow(
        pooled(rows, pools),
        replace(settings, max_leaves=DRAFT_GROUPS, max_depth=MOST_QUESTIONS),
        weights,
    )
    cuts = _best_cuts(draft)
    least = min(loss for loss, _ in cuts.values())
    enough = least + SLIGHT * (cuts[1][0] - least)
    if not rows.schema.is_regression:
        enough += FAINTEST_IMPURITY * draft.weights[0]
    _, questions = cuts[min(groups for groups in cuts if cuts[groups][0] <= enough)]
    return unpooled(_asking_only(draft, questions), pools)


def _best_cuts(tree: Tree) -> Prunings:
    best: dict[int, Prunings] = {}
    for node in reversed(range(len(tree))):
        cuts: Prunings = {0: (0.0, (node,))}
        for child in tree.children[node]:
            cuts = _side_by_side(cuts, best[child])
        cuts.pop(0, None)
        best[node] = {**cuts, 1: (tree.impurities[node] * tree.weights[node], ())}
    return best[0]


def _side_by_side(left: Prunings, right: Prunings) -> Prunings:
    options = [
        (groups + more, (loss + more_loss, asked + more_asked))
        for groups, (loss, asked) in left.items()
        for more, (more_loss, more_asked) in right.items()
        if groups + more <= MOST_GROUPS
    ]
    return dict(sorted(options, reverse=True))  # the least loss comes last, and stays


def _asking_only(tree: Tree, questions: tuple[int, ...]) -> Tree:
    kept = np.flatnonzero(np.isin(tree.parents, (-1, *questions)))
    return replace(
        tree,
        parents=np.append(-1, np.searchsorted(kept, tree.parents[kept[1:]])),
        conditions=[tree.conditions[node] for node in kept.tolist()],
        predictions=tree.predictions[kept],
        shares=tree.shares[kept],
        sizes=tree.sizes[kept],
        weights=tree.weights[kept],
        impurities=tree.impurities[kept],
    )

"""The best small, honest tree that a table supports."""

from collections.abc import Callable
from dataclasses import replace
from heapq import heappop, heappush
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from explainer.errors import ExplainerError
from explainer.fit.cart.grow import grow
from explainer.fit.own_order import class_ranks, column_order
from explainer.fit.pooling import pooled, pools_for, telling_columns, unpooled
from explainer.fit.round_tree import rounded
from explainer.fit.sampling import deal, thinned
from explainer.fit.settings import Settings
from explainer.model.schema import Floats, Ints, Rows
from explainer.model.tallies import FEWEST_TO_AVERAGE
from explainer.model.tree import Tree
from explainer.read.tables.screening import is_mostly_unique
from explainer.threads import mapper

MOST_GROUPS = 12
TOO_FEW_TO_TEST = 40  # a quarter of this many rows says next to nothing
TOO_FEW_TO_FOLD = 20  # such a table is a worked example, to be told whole
RARE = 0.05  # the share of rows outside the commonest class
FOLDS = 5
TRIAL_ROWS = 20_000  # what this many rows can't detect is too slight to report
THREADED_TRIAL_CELLS = 200_000
TRIAL_WIDE_COLUMNS = 3
LONG_TABLE = 100_000  # only the columns that some trial tree asked about are searched in full
DOUBT = 0.25  # standard errors by which a bigger tree must do better
FIRST_DOUBT = 0.75  # the same for any tree against none: the best of many trials has some luck
SLIGHT = 0.005  # the share of what the best tree gains that is not worth another group

Progress = Callable[[float], None] | None


def check_learnable(rows: Rows, table_name: str) -> None:
    """Refuses an outcome in which a tree could find no pattern, whatever the other columns hold."""
    assert rows.outcome is not None
    known, schema = rows.outcome[~np.isnan(rows.outcome)], rows.schema
    where = f"In {table_name}, the outcome" + (f' "{schema.target}"' if schema.target else "")
    if known.min() == known.max():
        raise ExplainerError(
            f"{where} has the same value in every row, so there is nothing to tell apart. "
            "Add rows with another outcome, or name another column with --target."
        )
    if is_mostly_unique(len(schema.classes), len(known)):
        raise ExplainerError(
            f"{where} has {len(schema.classes):,} different labels in {len(known):,} rows, as an "
            "identifier does. Name another column with --target, or group the labels."
        )


def hold_out(rows: Rows) -> tuple[Ints, Ints]:
    """The rows to learn from, and a quarter to test on. Every class is among the first."""
    assert rows.outcome is not None
    tested = (deal(rows, 4) == 3) & (len(rows) >= TOO_FEW_TO_TEST)
    if not rows.schema.is_regression:
        classes = rows.outcome.astype(np.intp)
        tested &= (np.bincount(classes, ~tested) > 0)[classes]
    return np.flatnonzero(~tested), np.flatnonzero(tested)


def grow_readable(rows: Rows, settings: Settings, progress: Progress = None) -> Tree:
    """Obeys a given depth or number of leaves. With neither, cross-validation picks the size."""
    # Ties go to the first column, which must not depend on where the table has it.
    order = column_order(rows)
    schema = replace(rows.schema, columns=tuple(rows.schema.columns[at] for at in order))
    moved = Rows(schema, tuple(rows.values[at] for at in order), rows.outcome)
    grower = _grow if schema.is_regression else _grow_with_ranked_classes
    tree = grower(moved, settings, progress)
    conditions = [
        None if c is None else c._replace(column=order[c.column]) for c in tree.conditions
    ]
    return replace(tree, schema=rows.schema, conditions=conditions)


def _grow_with_ranked_classes(rows: Rows, settings: Settings, progress: Progress) -> Tree:
    """Ties go to the first class, which must not depend on what the classes are called."""
    assert rows.outcome is not None
    ranks = class_ranks(rows)
    by_rank = ranks.argsort()
    schema = replace(rows.schema, classes=tuple(rows.schema.classes[at] for at in by_rank))
    outcome = ranks.astype(np.float64)[rows.outcome.astype(np.intp)]
    tree = _grow(Rows(schema, rows.values, outcome), settings, progress)
    verdicts = by_rank[tree.predictions.astype(np.intp)].astype(np.float64)
    return replace(tree, schema=rows.schema, predictions=verdicts, shares=tree.shares[:, ranks])


def _grow(rows: Rows, settings: Settings, progress: Progress) -> Tree:
    if is_sized(settings):
        return grow(rows, with_least_group(rows, settings), progress=progress)
    if len(rows) < TOO_FEW_TO_FOLD and (len(rows) < FOLDS or not rows.schema.is_regression):
        return grow(rows, replace(settings, max_leaves=MOST_GROUPS), progress=progress)
    if settings.criterion is None and _is_rare(rows):
        # Gini would chase a few lucky cases, and miss a broad group with ten times the risk.
        settings = replace(settings, criterion="entropy")
    plan = _best_plan(rows, settings)
    pools = pools_for(rows, plan.trusted)
    columns = plan.asked if len(rows) > LONG_TABLE else None
    sized = replace(settings, max_leaves=plan.groups, min_leaf=plan.least, columns=columns)
    tree = unpooled(grow(pooled(rows, pools), sized, progress=progress), pools)
    return tree if settings.fixes_min_leaf else rounded(tree, rows)


def is_sized(settings: Settings) -> bool:
    return settings.max_depth is not None or settings.max_leaves is not None


def with_least_group(rows: Rows, settings: Settings) -> Settings:
    is_settled = settings.fixes_min_leaf or len(rows) < TOO_FEW_TO_FOLD
    return settings if is_settled else replace(settings, min_leaf=FEWEST_TO_AVERAGE)


def _is_rare(rows: Rows) -> bool:
    assert rows.outcome is not None
    if rows.schema.is_regression:
        return False
    return bool(np.bincount(rows.outcome.astype(np.intp)).max() > (1 - RARE) * len(rows))


def _least_groups(rows: Rows, given: int) -> list[int]:
    """Sizes to try for the smallest group. The first gives steady rates and lets a rare class fit.

    The second suits an outcome with little noise in it, and the third one with much.
    """
    assert rows.outcome is not None
    if given > 1:
        return [given]
    usual = sqrt(len(rows)) / 2
    if not rows.schema.is_regression:
        counts = np.bincount(rows.outcome.astype(np.intp))
        usual = min(usual, counts[counts >= 10].min(initial=len(rows)) / 2)
    sizes = (max(FEWEST_TO_AVERAGE, round(size)) for size in (usual, usual / 4, usual * 2))
    return list(dict.fromkeys(sizes))


class SizeTrial(NamedTuple):
    least: int  # rows in a group
    trusted: tuple[int, ...]  # wide columns that keep their categories
    asked: tuple[int, ...]  # the columns that any of its trees asked about
    groups: int
    losses: Floats  # of each row, when the tree had not seen it


def _best_plan(rows: Rows, settings: Settings) -> SizeTrial:
    sample, weights = thinned(rows, TRIAL_ROWS)
    first_doubt = DOUBT if _is_rare(rows) else FIRST_DOUBT  # few cases never prove much

    def plan(least: int, trusted: tuple[int, ...] = (), asked: tuple[int, ...] = ()) -> SizeTrial:
        scaled = _least_groups(sample, ceil(least * len(sample) / len(rows)))[0]
        trial = replace(settings, max_leaves=MOST_GROUPS, min_leaf=round(scaled * (1 - 1 / FOLDS)))
        if trusted and len(rows) > LONG_TABLE:
            trial = replace(trial, columns=tuple(sorted({*asked, *trusted})))
        losses, asked = _cross_validate(pooled(sample, pools_for(sample, trusted)), weights, trial)
        has_skill = _is_better(losses[losses.mean(axis=1).argmin()], losses[0], first_doubt)
        groups = _enough_groups(losses) if has_skill else 1
        return SizeTrial(least, trusted, asked, groups, losses[groups - 1])

    usual, *others = [settings.min_leaf] if settings.fixes_min_leaf else _least_groups(rows, 1)
    best = plan(usual)
    if sample is rows:  # a sample can't judge small groups
        for least in others:
            best = _winner(best, plan(least), DOUBT)
    for column in telling_columns(rows)[:TRIAL_WIDE_COLUMNS]:
        best = _winner(best, plan(best.least, (*best.trusted, column), best.asked), doubt=1.0)
    return best


def _winner(holder: SizeTrial, rival: SizeTrial, doubt: float) -> SizeTrial:
    return rival if _is_better(rival.losses, holder.losses, doubt) else holder


def _is_better(losses: Floats, than: Floats, doubt: float, by: float = 0.0) -> bool:
    saved = than - losses
    return bool(saved.mean() > max(by, doubt * saved.std() / sqrt(len(saved))))


def _enough_groups(losses: Floats) -> int:
    """The fewest groups that the best number of groups does not clearly beat."""
    means = losses.mean(axis=1)
    best, slight = losses[means.argmin()], SLIGHT * (means[0] - means.min())
    return [_is_better(best, other, DOUBT, slight) for other in losses].index(False) + 1


def _cross_validate(
    rows: Rows, weights: Floats | None, settings: Settings
) -> tuple[Floats, tuple[int, ...]]:
    """Each row's loss in trees of 1, 2, ... groups that never saw it, and the columns asked."""
    folds, losses = deal(rows, FOLDS), np.empty((MOST_GROUPS, len(rows)))

    def try_fold(fold: int) -> frozenset[int]:
        learn = folds != fold
        tree = grow(rows.take(learn), settings, None if weights is None else weights[learn])
        losses[:, ~learn] = _losses_by_size(tree, rows.take(~learn))
        return tree.asked

    with mapper(len(rows) * len(rows.values) >= THREADED_TRIAL_CELLS) as each:
        asked = frozenset[int]().union(*each(try_fold, range(FOLDS)))
    return losses if weights is None else losses * weights, tuple(sorted(asked))


def _losses_by_size(tree: Tree, rows: Rows) -> Floats:
    """Replays the tree's growth, the best question first, and scores the rows at each size."""
    assert rows.outcome is not None
    leaves = tree.route(rows.values).clip(min=0)  # with no answer, a row stays at the root
    stops = np.zeros(len(tree), dtype=np.intp)  # for each node, where its rows stop so far
    losses = np.tile(_loss(tree, stops[leaves], rows.outcome), (MOST_GROUPS, 1))
    waiting, groups = [(0.0, 0)], 1
    while waiting:
        children = tree.children[heappop(waiting)[1]]
        for child in children:
            stops[child : tree.ends[child]] = child
            heappush(waiting, (-tree.gains[child], child))
        if children:
            groups += len(children) - 1
            losses[groups - 1 :] = _loss(tree, stops[leaves], rows.outcome)
    return losses


def _loss(tree: Tree, nodes: Ints, outcome: Floats) -> Floats:
    """The squared error or the Brier score of each row, given the node that it stops at."""
    if tree.schema.is_regression:
        return np.square(tree.predictions[nodes] - outcome)
    squares = np.square(tree.shares).sum(axis=1)
    return np.asarray(1 + squares[nodes] - 2 * tree.shares[nodes, outcome.astype(np.intp)])

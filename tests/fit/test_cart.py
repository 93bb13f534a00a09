from io import StringIO
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from explainer.errors import ExplainerError, UsageError
from explainer.fit.cart import grow
from explainer.fit.settings import Settings
from explainer.model.conditions import Condition
from explainer.model.schema import Column, Kind, Rows, Schema

TASKS = [("gini", 2), ("gini", 5), ("entropy", 2), ("entropy", 5), ("squared_error", 0)]
NUMBER = Column("x")


def category(count):
    return Column("c", Kind.CATEGORY, tuple(f"c{code}" for code in range(count)))


def rows_of(values, outcome, classes, columns=None):
    values = tuple(np.array(column, dtype=float) for column in values)
    schema = Schema(tuple(columns or [NUMBER] * len(values)), tuple(range(classes)))
    return Rows(schema, values, np.array(outcome, dtype=float))


def outcome_from(signal, classes, random):
    noisy = signal + random.normal(size=len(signal))
    if not classes:
        return noisy
    return np.digitize(noisy, np.quantile(noisy, np.arange(1, classes) / classes))


def generated_numbers(count, classes, seed, strength=1.0):
    """Smooth, skewed, whole, mostly-zero and partly blank columns, all exact in float32."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(6, count))
    signal = x[0] * x[1] + x[2] + np.sin(3 * x[3]) + x[4] / 2 + (x[5] > 1)
    x[1], x[2], x[3] = np.exp(3 * x[1]), np.round(3 * x[2]), np.maximum(x[3], 0.5)
    x[5, x[5] > 1.2] = np.nan
    values = (np.round(x * 4096) / 4096).astype(np.float32)
    return rows_of(values, outcome_from(strength * signal, classes, random), classes)


def generated_mixture(count, classes, seed):
    random = np.random.default_rng(seed)
    values = [random.integers(0, size, count).astype(float) for size in (6, 4, 9, 30)]
    signal = sum(random.normal(size=30)[column.astype(int)] for column in values)
    for column in values[1:3]:
        column[random.random(count) < 0.1 + 0.2 * (signal > 0)] = np.nan
    columns = [category(5), category(7), NUMBER, NUMBER]  # the first holds the unseen code too
    return rows_of(values, outcome_from(signal, classes, random), classes, columns)


def loss(rows, weights, criterion, inside):
    outcome, weights = rows.outcome[inside], weights[inside]
    if criterion == "squared_error":
        return weights @ (outcome - np.average(outcome, weights=weights)) ** 2
    shares = np.bincount(outcome.astype(int), weights) / weights.sum()
    shares = shares[shares > 0]
    return weights.sum() * (
        1 - shares @ shares if criterion == "gini" else -shares @ np.log2(shares)
    )


def every_split(rows, inside):
    for column, values in zip(rows.schema.columns, rows.values, strict=True):
        values = values[inside]
        if column.kind is Kind.CATEGORY:
            values = np.nan_to_num(values, nan=-1)
            seen = np.unique(values)
            for size in range(1, len(seen) // 2 + 1):
                yield from (np.isin(values, side) for side in combinations(seen, size))
        else:
            for cut in np.unique(values):
                yield from (values <= cut, ~(values > cut))


def rows_by_node(tree, rows):
    leaves = tree.route(rows.values)
    return [np.flatnonzero((leaves >= n) & (leaves < tree.ends[n])) for n in range(len(tree))]


def scikit_learn_tree(rows, criterion, weights=None, **limits):
    kind = DecisionTreeRegressor if criterion == "squared_error" else DecisionTreeClassifier
    model = kind(criterion=criterion, random_state=0, **limits)
    return model.fit(np.column_stack(rows.values), rows.outcome, weights)


def assert_same_splits(tree, model, rows):
    """Wherever both trees hold the same rows they gain the same, so only a tie can part them."""
    theirs, paths = model.tree_, model.decision_path(np.column_stack(rows.values)).tocsc()
    mass = theirs.impurity * theirs.weighted_n_node_samples
    gains = mass - mass[theirs.children_left] - mass[theirs.children_right]
    known = {
        np.sort(paths[:, node].indices).astype(np.intp).tobytes(): gains[node] * (left > 0)
        for node, left in enumerate(theirs.children_left)
    }
    shared = [(n, known.get(inside.tobytes())) for n, inside in enumerate(rows_by_node(tree, rows))]
    shared = [(node, gain) for node, gain in shared if gain is not None]
    assert len(shared) > 0.7 * len(tree)
    assert [tree.gains[n] for n, _ in shared] == pytest.approx([g for _, g in shared], abs=1e-7)


@pytest.mark.parametrize(("criterion", "classes"), TASKS)
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"max_depth": 3}, {"max_depth": 3}),
        ({"min_leaf": 40}, {"min_samples_leaf": 40}),
        ({"max_leaves": 14}, {"max_leaf_nodes": 14}),
        ({"max_leaves": 9, "max_depth": 4}, {"max_leaf_nodes": 9, "max_depth": 4}),
        ({"ccp_alpha": 0.008, "min_leaf": 10}, {"ccp_alpha": 0.008, "min_samples_leaf": 10}),
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_parts_rows_as_scikit_learn_does(criterion, classes, ours, theirs, weighted):
    rows = generated_numbers(1500, classes, seed=1)
    weights = np.random.default_rng(0).exponential(size=len(rows)) if weighted else None
    tree = grow(rows, Settings(criterion, **ours), weights)
    model = scikit_learn_tree(rows, criterion, weights, **theirs)
    assert_same_splits(tree, model, rows)
    assert tree.origin.weighted == weighted


@pytest.mark.parametrize(("criterion", "classes"), TASKS)
@pytest.mark.parametrize(("min_leaf", "weighted"), [(1, False), (1, True), (7, False), (4, True)])
def test_every_split_is_the_best_that_a_naive_search_finds(criterion, classes, min_leaf, weighted):
    rows = generated_mixture(120, classes, seed=min_leaf)
    weights = np.random.default_rng(0).exponential(size=120) if weighted else np.ones(120)
    tree = grow(rows, Settings(criterion, min_leaf=min_leaf), weights)
    for node, inside in enumerate(rows_by_node(tree, rows)):
        whole = loss(rows, weights, criterion, inside)
        gains = [
            whole - sum(loss(rows, weights, criterion, inside[side]) for side in (left, ~left))
            for left in every_split(rows, inside)
            if min_leaf <= left.sum() <= len(inside) - min_leaf
        ]
        assert tree.sizes[node] == len(inside) >= min_leaf
        assert tree.weights[node] * tree.impurities[node] == pytest.approx(whole, abs=1e-9)
        assert tree.gains[node] == pytest.approx(max(gains, default=0), abs=1e-9)
        assert bool(tree.children[node]) == (bool(gains) and whole > 1e-12)


@pytest.mark.parametrize(("criterion", "classes"), TASKS)
@pytest.mark.parametrize(
    ("strength", "min_leaf", "weighted"), [(1, 1, False), (0, 1, True), (0.1, 3000, False)]
)
def test_large_nodes_split_as_in_scikit_learn(criterion, classes, strength, min_leaf, weighted):
    rows = generated_numbers(20_000, classes, seed=2, strength=strength)
    weights = np.random.default_rng(0).exponential(size=len(rows)) if weighted else None
    tree = grow(rows, Settings(criterion, max_depth=2, min_leaf=min_leaf), weights)
    model = scikit_learn_tree(rows, criterion, weights, max_depth=2, min_samples_leaf=min_leaf)
    assert_same_splits(tree, model, rows)

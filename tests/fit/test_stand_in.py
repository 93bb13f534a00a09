import numpy as np
import pytest
from learning import asked, noise, real, rows_of
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from explainer.fit import stand_in
from explainer.fit.settings import Settings
from explainer.model.evidence import Model
from explainer.model.saved.state import from_state, to_state
from explainer.model.scoring import Decision


def grow_stand_in(rows, outputs, name, settings):
    """From the chance of the second class, or from numbers."""
    outputs = np.column_stack([1 - outputs, outputs] if rows.schema.classes else [outputs])
    return stand_in.grow_stand_in(rows, outputs, name, settings, Decision())


def answers(tree, rows):
    return tree.predictions[tree.route(rows.values)]


@pytest.fixture(scope="module")
def rows():
    return rows_of(noise(2000)[1].assign(y=[0, 1] * 1000))


def test_a_simple_model_is_matched_exactly_with_no_spare_group(rows):
    verdicts = 1.0 * ((rows.values[0] > 0.5) & (rows.values[2] > 0.3))
    tree = grow_stand_in(rows, verdicts, "Forest", Settings())
    assert np.array_equal(answers(tree, rows), verdicts)
    assert (len(tree.leaves), asked(tree), tree.origin.stands_in_for) == (3, {"a", "c"}, "Forest")


def test_it_agrees_with_a_forest_as_well_as_a_best_first_tree_does():
    frame = real("ISLR/OJ").drop(columns="Store7")
    rows = rows_of(frame, "Purchase")
    matrix = np.column_stack(rows.values)
    forest = RandomForestClassifier(20, min_samples_leaf=5, random_state=0)
    verdicts = forest.fit(matrix, rows.outcome).predict(matrix)
    tree = grow_stand_in(rows, verdicts, "Forest", Settings())
    peer = DecisionTreeClassifier(max_leaf_nodes=12, random_state=0).fit(matrix, verdicts)
    assert len(from_state(to_state(Model(tree))).tree.leaves) <= 12
    assert (answers(tree, rows) == verdicts).mean() >= peer.score(matrix, verdicts)


def test_a_question_that_only_pays_off_later_is_asked_before_idle_ones(rows):
    a, b, c, d = rows.values
    scattered = np.random.default_rng(1).random(2000) < 0.45 * (d > 0.5) * (c > 0.3)
    verdicts = 1.0 * np.where(a > 0.1, scattered, (b > 0.5) ^ (c > 0.5))
    # With a least size given, neither tree's cuts are rounded.
    options = (Settings(max_leaves=n, min_leaf=5, min_leaf_is_given=True) for n in (None, 12))
    trees = [grow_stand_in(rows, verdicts, "Forest", settings) for settings in options]
    cut_back, best_first = ((answers(tree, rows) == verdicts).mean() for tree in trees)
    assert cut_back > best_first


def test_numbers_are_imitated_and_rows_with_no_answer_are_left_out():
    rows = rows_of(noise(1000)[1].eval("y = a * 100"))
    verdicts = np.where(np.arange(1000) % 10, rows.values[1] * 10, np.nan)
    tree = grow_stand_in(rows, verdicts, "Booster", Settings())
    assert (tree.sizes[0], asked(tree)) == (900, {"b"})
    assert np.nanmean(abs(answers(tree, rows) - verdicts)) < 0.35


def test_a_given_size_is_obeyed(rows):
    assert len(grow_stand_in(rows, rows.outcome, "Forest", Settings(max_leaves=20)).leaves) == 20


def test_a_model_with_one_verdict_is_one_group(rows):
    assert grow_stand_in(rows, np.ones(2000), "Forest", Settings()).predictions.tolist() == [1]


def test_chances_that_never_reach_a_verdict_still_give_groups(rows):
    chances = np.where(rows.values[1] > 0.8, 0.3, 0.02)
    tree = grow_stand_in(rows, chances, "Forest", Settings())
    assert (asked(tree), set(tree.predictions), tree.sizes[0]) == ({"b"}, {0}, 2000)
    np.testing.assert_allclose(tree.shares[tree.route(rows.values), 1], chances)


@pytest.mark.parametrize("settings", [Settings(), Settings(max_depth=8)])
def test_no_group_rests_on_fewer_than_five_rows(rows, settings):
    verdicts = (rows.values[0] == rows.values[0].max()).astype(float)
    assert grow_stand_in(rows, verdicts, "model", settings).sizes.min() >= 5

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from learning import real
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from explainer.errors import ExplainerError, UsageError
from explainer.fit.estimators import TreeClassifier, TreeRegressor, estimator_of

WEATHER = pd.DataFrame(
    [
        ["sunny", "high", "weak", "no"],
        ["sunny", "high", "weak", "no"],
        ["sunny", "normal", "strong", "yes"],
        ["cloudy", "high", "strong", "yes"],
        ["cloudy", "normal", "weak", "yes"],
        ["rain", "high", "weak", "yes"],
        ["rain", "normal", "weak", "yes"],
        ["rain", "normal", "strong", "no"],
    ],
    columns=["weather", "humidity", "wind", "go_out"],
)
CANCER = load_breast_cancer(return_X_y=True)
DIABETES = load_diabetes(return_X_y=True)


@pytest.fixture(scope="module")
def defaults():
    rows = real("ISLR/Default")
    return train_test_split(rows[["balance", "income"]], rows.default, random_state=42)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_every_figure_at_depth_three(defaults, criterion):
    x, x_test, y, y_test = defaults
    ours = TreeClassifier(max_depth=3, criterion=criterion).fit(x, y)
    theirs = DecisionTreeClassifier(max_depth=3, criterion=criterion).fit(x, y)
    tree, their_tree = ours.model_.tree, theirs.tree_
    assert tree.sizes.tolist() == their_tree.n_node_samples.tolist()
    assert tree.impurities == pytest.approx(their_tree.impurity)
    assert (ours.get_n_leaves(), ours.get_depth()) == (theirs.get_n_leaves(), 3)
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)
    assert ours.predict_proba(x) == pytest.approx(theirs.predict_proba(x))
    assert ours.score(x_test, y_test) == theirs.score(x_test, y_test)


def test_the_figures_with_no_limit(defaults):
    x, x_test, y, y_test = defaults
    ours, theirs = TreeClassifier().fit(x, y), DecisionTreeClassifier(random_state=0).fit(x, y)
    assert ours.score(x, y) == theirs.score(x, y)
    # Ties may fall either way.
    assert ours.get_n_leaves() == pytest.approx(theirs.get_n_leaves(), rel=0.01)
    assert ours.score(x_test, y_test) == pytest.approx(theirs.score(x_test, y_test), abs=0.01)


def test_an_array_is_routed_alike_however_it_lies_in_memory(defaults):
    x, _, y, _ = defaults
    x = np.column_stack([np.zeros(len(x)), x.mask(x < 300)])
    ours = TreeClassifier().fit(x, y)
    for rows in (np.ascontiguousarray(x), np.asfortranarray(x), x.tolist()):
        assert ours.predict(rows).tolist() == y.tolist()


def test_the_weather_figures():
    x, y = WEATHER.iloc[:, :3], WEATHER.iloc[:, 3]
    for name, gini in {"weather": 0.3333, "humidity": 0.4375, "wind": 0.4667}.items():
        tree = TreeClassifier(multiway=True).fit(x[[name]], y).model_.tree
        assert round(tree.weights[1:] @ tree.impurities[1:] / 8, 4) == gini
    tree = TreeClassifier(multiway=True).fit(x, y).model_.tree
    skies, names = tree.schema.columns[tree.asks[0]].categories, tree.schema.names
    asked = {skies[tree.answer(n).codes[0]]: tree.asks[n] for n in tree.children[0]}
    assert (names[tree.asks[0]], len(asked)) == ("weather", 3)
    assert (names[asked["sunny"]], names[asked["rain"]]) == ("humidity", "wind")


@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 5}])
def test_a_weighted_classifier_matches_scikit_learn(class_weight):
    x, y = CANCER
    weights = np.random.default_rng(0).exponential(size=len(y))
    shared = {"max_depth": 2, "class_weight": class_weight}
    ours = TreeClassifier(**shared).fit(x, y, weights)
    theirs = DecisionTreeClassifier(**shared, random_state=0).fit(x, y, weights)
    assert ours.predict_proba(x) == pytest.approx(theirs.predict_proba(x))
    assert ours.apply(x).tolist() == theirs.apply(x).tolist()
    score = accuracy_score(y, theirs.predict(x), sample_weight=weights)
    assert ours.score(x, y, weights) == pytest.approx(score)


def test_a_regressor_matches_scikit_learn():
    x, y = DIABETES
    ours = TreeRegressor(max_leaves=9, min_leaf=5).fit(x, y)
    theirs = DecisionTreeRegressor(max_leaf_nodes=9, min_samples_leaf=5, random_state=0).fit(x, y)
    assert ours.predict(x) == pytest.approx(theirs.predict(x))
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)
    assert ours.score(x, y) == pytest.approx(r2_score(y, theirs.predict(x)))
    assert (ours.n_features_in_, hasattr(ours, "feature_names_in_")) == (10, False)


def test_works_in_scikit_learns_tools():
    assert is_classifier(TreeClassifier()) and is_regressor(TreeRegressor())
    assert repr(clone(TreeClassifier(max_depth=2).fit(*CANCER))) == "TreeClassifier(max_depth=2)"
    iris = cross_val_score(TreeClassifier(), *load_iris(return_X_y=True), cv=3)
    assert iris.min() > 0.9  # it is sorted by class, so unstratified folds would score 0
    pipeline = make_pipeline(StandardScaler(), TreeRegressor())
    search = GridSearchCV(pipeline, {"treeregressor__max_depth": np.array([2, 9])}, cv=3)
    assert search.fit(*DIABETES).best_params_ == {"treeregressor__max_depth": 2}
    assert search.score(*DIABETES) > 0.4


def test_roc_auc_is_the_right_way_up_for_ordered_labels():
    x, y = CANCER
    labels = pd.Series(pd.Categorical.from_codes(y, ["low", "high"], ordered=True))
    assert cross_val_score(TreeClassifier(max_depth=2), x, labels, scoring="roc_auc").min() > 0.8


@pytest.mark.parametrize("labels", [[-1, 1], [False, True], ["no", "yes"], [0.0, 1.0], ["01", "1"]])
def test_predictions_keep_the_labels_type(labels):
    model = TreeClassifier().fit([[2], [1]], labels[::-1])
    for found in (model.predict([[1], [2]]), model.classes_):
        assert [(type(v), v) for v in found.tolist()] == [(type(v), v) for v in labels]


@pytest.mark.parametrize("library", [lambda frame: frame, pl.from_pandas])
def test_takes_a_frame_as_it_is_and_survives_pickling(library):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "plan": random.choice(["basic", "plus", "pro", None], 300),
            "joined": pd.Timestamp("2022-01-01") + pd.to_timedelta(np.arange(300) * 3, "D"),
            "member": random.random(300) < 0.5,
            "income": np.where(random.random(300) < 0.2, np.nan, random.normal(size=300)),
        }
    )
    y = 8 * (frame.joined >= "2023") + 4 * frame.plan.isin(["basic", "pro"])
    y += 2 * frame.member + frame.income.isna()
    model = TreeRegressor(max_depth=4).fit(library(frame), y)
    assert model.feature_names_in_.tolist() == list(frame)
    assert model.model_.tree.answer(1).edges[1] == np.nextafter(1672531200, 0)  # before 2023
    for each in (model, pickle.loads(pickle.dumps(model)), estimator_of(model.model_)):
        assert each.predict(library(frame.iloc[:, ::-1])).tolist() == y.tolist()
    assert model.predict(library(frame.assign(plan="new"))).shape == (300,)


def test_a_pickle_holds_the_versioned_state():
    model = TreeClassifier(max_depth=1, class_weight={0: 2})
    assert not hasattr(pickle.loads(pickle.dumps(model)), "classes_")
    state = model.fit(*CANCER).__getstate__()
    assert (state["format"], state["model"]["format"]) == (2, 2)
    assert pickle.loads(pickle.dumps(model)).get_params() == model.get_params()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: TreeClassifier(min_samples_leaf=5), '"min_leaf"'),
        (lambda: TreeRegressor().set_params(max_leaf_nodes=5), '"max_leaves"'),
        (lambda: TreeClassifier(random_state=0), "same tree"),
        (lambda: TreeClassifier().predict([[1]]), "not fitted"),
        (lambda: TreeClassifier(max_depth=0).fit(*CANCER), "max_depth must"),
        (lambda: TreeClassifier(min_leaf=0.1).fit(*CANCER), "min_leaf must"),
        (lambda: TreeClassifier(ccp_alpha=-1).fit(*CANCER), "ccp_alpha must"),
        (lambda: TreeClassifier(class_weight="even").fit(*CANCER), "balanced"),
        (lambda: TreeClassifier(class_weight={"1": 3}).fit(*CANCER), "not a label"),
        (lambda: TreeClassifier().fit(*CANCER, [1, 2]), "each of the 569 rows"),
        (lambda: TreeClassifier().fit([[1], [2]], [0, 1], [1, -1]), "none negative"),
    ],
)
def test_a_wrong_call_says_what_to_do(call, message):
    with pytest.raises(UsageError, match=message):
        call()


def test_a_blank_outcome_is_refused():
    with pytest.raises(ExplainerError, match="blank in row 2"):
        TreeRegressor().fit([[1], [2]], [1, np.nan])


def test_needs_neither_scikit_learn_nor_pandas():
    script = """
import sys
from explainer.fit.estimators import TreeClassifier
assert TreeClassifier().fit([[1], [2]], ["a", "b"]).score([[1], [2]], ["a", "c"]) == 0.5
assert not {"sklearn", "pandas"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0

"""A scaler that was saved with models is applied only to those that were fitted after it."""

import numpy as np
import pandas as pd
import pytest
from reading import assert_answers, chances
from sklearn import datasets
from sklearn import preprocessing as pp
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

import explainer
from explainer.app.analyse import analyse
from explainer.app.inputs import Inputs

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
ROWS, Y = datasets.load_wine(return_X_y=True, as_frame=True)


def tree(rows, y=Y):
    return DecisionTreeClassifier(max_depth=3, random_state=0).fit(rows, y)


def opened(held, **inputs):
    return analyse(Inputs(source=held, **inputs)).model


@pytest.mark.parametrize("kind", [pp.StandardScaler, pp.MinMaxScaler, pp.RobustScaler])
@pytest.mark.parametrize("tree_is_scaled", [False, True])
@pytest.mark.parametrize("equation_is_scaled", [False, True])
def test_the_rows_prove_which_models_a_scaler_feeds(kind, tree_is_scaled, equation_is_scaled):
    scaler = kind().set_output(transform="pandas").fit(ROWS)
    given = [scaler.transform(ROWS) if x else ROWS for x in (tree_is_scaled, equation_is_scaled)]
    first, second = tree(given[0]), LogisticRegression(solver="newton-cholesky").fit(given[1], Y)
    model = opened([scaler, first, second], data=(ROWS, Y))
    assert_answers(model, ROWS, first.predict(given[0]))
    np.testing.assert_allclose(
        chances(model.equation, ROWS), second.predict_proba(given[1]), atol=1e-9
    )


@pytest.mark.parametrize("load", ["iris", "wine", "breast_cancer"])
@pytest.mark.parametrize("kind", [pp.StandardScaler, pp.MinMaxScaler, pp.RobustScaler])
@pytest.mark.parametrize("is_scaled", [False, True])
def test_with_no_rows_a_scaler_is_placed_rightly_or_asked_about(load, kind, is_scaled):
    rows, y = getattr(datasets, f"load_{load}")(return_X_y=True, as_frame=True)
    scaler = kind().fit(rows)
    seen = scaler.transform(rows) if is_scaled else rows
    first, second = tree(seen, y), LogisticRegression().fit(seen, y)
    try:
        model = opened([scaler, first, second])
    except explainer.ExplainerError as question:
        assert "saved_steps = true" in str(question) and kind is not pp.StandardScaler
        return
    assert_answers(model, rows, first.predict(seen))
    if model.equation is not None or is_scaled:  # one in doubt is left out
        found = chances(model.equation, rows)
        np.testing.assert_allclose(found, second.predict_proba(seen), atol=1e-9)


@pytest.mark.parametrize("is_scaled", [False, True])
def test_the_config_settles_what_the_file_cannot(is_scaled):
    rows = pd.DataFrame(np.random.default_rng(0).normal(0.3, 1.2, (200, 2)), columns=["a", "b"])
    scaler = pp.StandardScaler().set_output(transform="pandas").fit(rows)
    seen = scaler.transform(rows) if is_scaled else rows
    held = {"model": tree(seen, rows.a > 0.5), "scaler": scaler}
    with pytest.raises(explainer.ExplainerError, match="does not show whether"):
        explainer.explain(held)
    report = explainer.explain(held, config={"preparation": {"saved_steps": is_scaled}})
    verdicts = [report.why({"a": a, "b": 0}).prediction for a in (0.4, 0.6)]
    assert verdicts == [False, True]


def test_steps_given_apart_are_chained_in_order():
    first = pp.MinMaxScaler().fit(ROWS)
    second = pp.StandardScaler().fit(first.transform(ROWS))
    seen = second.transform(first.transform(ROWS))
    assert_answers(opened(tree(seen), preprocess=[first, second]), ROWS, tree(seen).predict(seen))


def test_label_encoders_given_apart_name_categories_and_outcomes():
    rows = ROWS[["proline"]].assign(cask=np.array(["oak", "steel", "clay"])[Y])
    grapes = np.array(["nebbiolo", "barbera", "grignolino"])[Y]
    casks, outcomes = pp.LabelEncoder().fit(rows.cask), pp.LabelEncoder().fit(grapes)
    model = tree(rows.assign(cask=casks.transform(rows.cask)), outcomes.transform(grapes))
    steps = [{"cask": casks}, outcomes]
    assert_answers(opened(model, preprocess=steps, test=(rows[::9], grapes[::9])), rows, grapes)


def test_a_forest_takes_its_scaler_and_equation_from_the_same_file():
    scaler = pp.StandardScaler().fit(ROWS)
    seen = scaler.transform(ROWS)
    forest = RandomForestClassifier(5, random_state=0).fit(seen, Y)
    logistic = LogisticRegression().fit(seen, Y)
    report = explainer.explain((forest, scaler, logistic), data=(ROWS, Y)).to_dict()
    assert report["accuracy"]["data"]["model"] == pytest.approx(forest.score(seen, Y))
    assert report["accuracy"]["data"]["equation"] == pytest.approx(logistic.score(seen, Y))


def test_feature_names_do_not_rename_an_equation_that_has_its_own():
    logistic = LogisticRegression().fit(ROWS[["hue", "ash"]], Y)
    held = [tree(ROWS[["ash", "hue"]].to_numpy()), logistic]
    assert opened(held, feature_names=["ash", "hue"]).equation.schema.names == ("hue", "ash")


def test_wine_in_the_units_of_the_table(wine):
    rows, _, y, _ = train_test_split(
        wine.iloc[:, :3], wine["class"], test_size=0.2, random_state=42
    )
    scaler = pp.StandardScaler().fit(rows)
    scaled = scaler.transform(rows)
    model = DecisionTreeClassifier(max_depth=3, random_state=42).fit(scaled, y)
    read = opened({"tree": model, "scaler": scaler, "lr": LogisticRegression().fit(scaled, y)})
    low, high = read.tree.slack[1, read.tree.answer(1).edges[1]]
    assert low <= 4.325 <= high
    assert read.tree.importance == pytest.approx([0.123456, 0.868629, 0.007914], abs=1e-6)
    numbers = [*read.equation.intercepts, *(term.coefficients[0] for term in read.equation.terms)]
    assert numbers == pytest.approx([9.258, 0.4304, 0.3489, -4.309], rel=1e-3)


@pytest.mark.parametrize("is_used", [True, False])
def test_a_scaler_that_no_counts_can_vouch_for_must_not_spoil_the_answers(is_used):
    rows, y = datasets.load_breast_cancer(return_X_y=True, as_frame=True)
    scaler = pp.StandardScaler().set_output(transform="pandas").fit(rows[::2])
    weights = np.random.default_rng(0).uniform(0.5, 2, len(rows))[::2]
    model = XGBClassifier(n_estimators=10, subsample=0.7, n_jobs=1)
    model.fit((scaler.transform(rows) if is_used else rows)[::2], y[::2], sample_weight=weights)
    options = {"data": rows.assign(y=y), "target": "y", "preprocess": scaler}
    if is_used:
        assert explainer.explain(model, **options).to_dict()["accuracy"]["data"]["model"] > 0.9
    else:
        with pytest.raises(explainer.ExplainerError, match="clearly better without StandardScaler"):
            explainer.explain(model, **options)

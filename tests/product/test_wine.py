"""The published figures of the wine table, through the command line."""

import re
from types import SimpleNamespace

import numpy as np
import printed
import pytest
from commands import Markup, arguments, pdf_pages, read, report_of, run, saved, words
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import explainer

NAMES = ["alcohol", "sugar", "pH"]
ROWS = ["--data", "train.csv", "--test", "test.csv"]
CLASS_NAMES = {0: "red", 1: "white"}


@pytest.fixture(scope="module")
def fitted(wine):
    train, test = train_test_split(wine, test_size=0.2, random_state=42)
    scaler = StandardScaler().fit(train[NAMES].to_numpy())
    rows = scaler.transform(train[NAMES].to_numpy()), train["class"].to_numpy()
    return SimpleNamespace(
        train=train,
        test=test,
        scaler=scaler,
        tree=DecisionTreeClassifier(max_depth=3, random_state=42).fit(*rows),
        unpruned=DecisionTreeClassifier(random_state=42).fit(*rows),
        logistic=LogisticRegression().fit(*rows),
    )


@pytest.fixture(autouse=True)
def tables(fitted, own_folder):
    saved(fitted.train, "train.csv")
    saved(fitted.test, "test.csv")


def with_rows(fitted, tree):
    model = make_pipeline(fitted.scaler, tree)
    return explainer.explain(model, data="train.csv", test="test.csv", class_names=CLASS_NAMES)


def assert_one_rule(report):
    rule, otherwise = report["rules"]
    assert (rule["prediction"], otherwise["prediction"], otherwise["conditions"]) == (0, 1, [])
    bounds = {c["column"]: [*c["ranges"][0].values()] for c in rule["conditions"]}
    assert bounds == {"sugar": [1.625, 4.325], "alcohol": [11.025]}


def assert_equation(report):
    [score] = report["equation"]["scores"]
    assert score["for"] == 1
    assert score["intercept"] == pytest.approx(9.258, abs=0.005)
    assert {t["column"]: t["coefficient"] for t in score["terms"]} == pytest.approx(
        {"alcohol": 0.4304, "sugar": 0.3489, "pH": -4.309}, rel=1e-3
    )


def assert_figures(report):
    assert len(report["groups"]) == 8
    assert report["importance"] == pytest.approx(
        {"alcohol": 0.123456, "sugar": 0.868629, "pH": 0.007914}, abs=1e-6
    )
    counts = [[count["cases"] for count in group["observed"]] for group in report["groups"]]
    assert np.sum(counts, axis=0).tolist() == [1258, 3939]


def assert_scores(report):
    data, test = report["accuracy"]["data"], report["accuracy"]["test"]
    assert (data["tree"], test["tree"]) == pytest.approx((0.845488, 0.841538), abs=1e-6)
    assert (data["equation"], test["equation"]) == pytest.approx((0.7808, 0.7777), abs=1e-4)
    assert test["baseline"] == pytest.approx(0.7377, abs=1e-4)
    assert not printed.kinds(report) & {"overfit", "no_better_than_guessing", "not_tested"}


@pytest.mark.parametrize("way", ["apart", "pipeline", "dict"])
def test_every_figure_from_a_tree_fitted_on_scaled_arrays(fitted, wine, way):
    report = report_of(*arguments(fitted, way), *ROWS)
    for check in (assert_figures, assert_one_rule, assert_equation, assert_scores):
        check(report)
    scaled = fitted.scaler.transform(wine[NAMES].to_numpy())
    printed.assert_states(report, wine, fitted.tree.predict(scaled))
    gap = printed.chances(report["equation"], wine) - fitted.logistic.predict_proba(scaled)
    assert np.abs(gap).max() < 0.005


@pytest.mark.parametrize("way", ["apart", "dict"])
def test_the_model_files_alone(fitted, way):
    report = report_of(*arguments(fitted, way), "--feature-names", ",".join(NAMES))
    for check in (assert_figures, assert_one_rule, assert_equation):
        check(report)
    assert report["accuracy"]["test"] is None
    assert "not_tested" in printed.kinds(report)


def test_the_pages_state_the_figures(fitted):
    numbers = set(re.findall(r"\d[\d,.]*\d", words(with_rows(fitted, fitted.tree))))
    root = {"1,258", "5,197", "0.367", "4.325", "2,922", "2,275", "0.481", "0.069", "0.0664"}
    assert root | {"1.625", "11.025", "798", "1,141", "213", "341", "78", "84", "74"} <= numbers


def test_the_unpruned_tree_is_said_to_have_memorised_on_page_one(fitted):
    report = with_rows(fitted, fitted.unpruned)
    assert len(report.groups) == 799
    assert report.to_dict()["accuracy"]["data"]["tree"] == pytest.approx(0.996921, abs=1e-6)
    assert report.to_dict()["accuracy"]["test"]["tree"] == pytest.approx(0.8592, abs=1e-4)
    first, *others = pdf_pages(report.pdf())
    assert all(phrase in first for phrase in ("memorised", "99.7%", "86%"))
    assert len(others) < 12


def test_our_own_tree_gives_the_same_figures(fitted, wine):
    own = explainer.TreeClassifier(max_depth=3).fit(fitted.train[NAMES], fitted.train["class"])
    report = report_of(saved(own, "own.pkl"), *ROWS)
    for check in (assert_figures, assert_equation, assert_scores):
        check(report)
    assert len(report["rules"]) == 2
    printed.assert_states(report, wine, own.predict(wine[NAMES]))


def test_entropy_is_worked_out_in_the_appendix():
    options = ["--target", "class", "--criterion", "entropy", "--max-depth", 3]
    run("report", "train.csv", "--test", "test.csv", *options, "-o", "report.html")
    assert "0.798" in Markup(read("report.html")).text


def test_a_pipeline_of_named_columns_reads_the_same(fitted):
    steps = StandardScaler(), DecisionTreeClassifier(max_depth=3, random_state=42)
    model = make_pipeline(*steps).fit(fitted.train[NAMES], fitted.train["class"])
    shuffled = fitted.test[["class", *NAMES[::-1]]]
    assert_scores(explainer.explain(model, data=fitted.train, test=shuffled).to_dict())

"""The checks of test_wine.py on a table that a package carries, against scikit-learn's figures."""

import re
from types import SimpleNamespace

import numpy as np
import printed
import pytest
from commands import Markup, arguments, pdf_pages, read, report_of, run, saved, words
from learning import real
from scipy.stats import entropy
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import explainer

NAMES = ["Seniority", "Amount", "Price"]
ROWS = ["--data", "train.csv", "--test", "test.csv"]


@pytest.fixture(scope="module")
def fitted():
    loans = real("modeldata/credit_data")
    loans = loans[NAMES].assign(repaid=(loans.Status == "good").astype(int))
    train, test = train_test_split(loans, test_size=0.2, random_state=42)
    scaler = StandardScaler().fit(train[NAMES].to_numpy())

    def scaled(rows):
        return scaler.transform(rows[NAMES].to_numpy()), rows.repaid.to_numpy()

    return SimpleNamespace(
        loans=loans,
        train=train,
        test=test,
        scaler=scaler,
        scaled=scaled,
        tree=DecisionTreeClassifier(max_depth=3, random_state=42).fit(*scaled(train)),
        unpruned=DecisionTreeClassifier(random_state=42).fit(*scaled(train)),
        logistic=LogisticRegression(tol=1e-8).fit(*scaled(train)),
    )


@pytest.fixture(autouse=True)
def tables(fitted, own_folder):
    saved(fitted.train, "train.csv")
    saved(fitted.test, "test.csv")


def with_rows(fitted, tree):
    model = make_pipeline(fitted.scaler, tree)
    return explainer.explain(model, data="train.csv", test="test.csv")


def assert_model(report, fitted):
    tree, scaled = fitted.tree, fitted.scaled(fitted.loans)[0]
    printed.assert_states(report, fitted.loans, tree.predict(scaled))
    assert len(report["rules"]) < len(report["groups"]) == tree.get_n_leaves()
    shares = dict(zip(NAMES, tree.feature_importances_, strict=True))
    assert report["importance"] == pytest.approx(shares, abs=1e-6)
    counts = [[count["cases"] for count in group["observed"]] for group in report["groups"]]
    assert np.sum(counts, axis=0).tolist() == np.bincount(fitted.train.repaid).tolist()
    [score], slopes = report["equation"]["scores"], fitted.logistic.coef_[0] / fitted.scaler.scale_
    intercept = fitted.logistic.intercept_[0] - slopes @ fitted.scaler.mean_
    assert (score["for"], score["intercept"]) == (1, pytest.approx(intercept, abs=0.005))
    found = {term["column"]: term["coefficient"] for term in score["terms"]}
    assert found == pytest.approx(dict(zip(NAMES, slopes, strict=True)), rel=1e-3)
    gap = printed.chances(report["equation"], fitted.loans) - fitted.logistic.predict_proba(scaled)
    assert np.abs(gap).max() < 0.005


def assert_scores(report, fitted):
    for name, rows in (("data", fitted.train), ("test", fitted.test)):
        found, given = report["accuracy"][name], fitted.scaled(rows)
        assert found["tree"] == pytest.approx(fitted.tree.score(*given), abs=1e-6)
        # A row that lies on the line may fall either way.
        assert found["equation"] == pytest.approx(
            fitted.logistic.score(*given), abs=1.5 / len(rows)
        )
        assert found["baseline"] == pytest.approx(rows.repaid.mean(), abs=1e-4)
    assert not printed.kinds(report) & {"overfit", "not_tested", "leak", "identifier", "unstable"}


@pytest.mark.parametrize("way", ["apart", "pipeline", "dict"])
def test_every_figure_from_a_tree_fitted_on_scaled_arrays(fitted, way):
    report = report_of(*arguments(fitted, way), *ROWS)
    assert_model(report, fitted)
    assert_scores(report, fitted)


@pytest.mark.parametrize("way", ["apart", "dict"])
def test_the_model_files_alone(fitted, way):
    report = report_of(*arguments(fitted, way), "--feature-names", ",".join(NAMES))
    assert_model(report, fitted)
    assert report["accuracy"]["test"] is None
    assert "not_tested" in printed.kinds(report)


def test_the_pages_state_the_figures(fitted):
    numbers = set(re.findall(r"\d[\d,.]*\d", words(with_rows(fitted, fitted.tree))))
    nodes, (rows, truth) = fitted.tree.tree_, fitted.scaled(fitted.test)
    first = [0, nodes.children_left[0], nodes.children_right[0]]
    (caught, missed), (alarms, _) = confusion_matrix(truth, fitted.tree.predict(rows))
    counts = [*nodes.n_node_samples[first], caught, caught + missed, alarms]
    assert {f"{count:,}" for count in counts} <= numbers
    assert {f"{gini:.3f}" for gini in nodes.impurity[first]} <= numbers


def test_the_unpruned_tree_is_said_to_have_memorised_on_page_one(fitted):
    report = with_rows(fitted, fitted.unpruned)
    assert len(report.groups) == fitted.unpruned.get_n_leaves()
    for name, rows in (("data", fitted.train), ("test", fitted.test)):
        score = fitted.unpruned.score(*fitted.scaled(rows))
        assert report.to_dict()["accuracy"][name]["tree"] == pytest.approx(score, abs=1e-6)
    first, *others = pdf_pages(report.pdf())
    assert "memorised" in first and f"{score:.0%}" in first
    assert len(others) < 12


def test_our_own_tree_gives_the_same_figures(fitted):
    own = explainer.TreeClassifier(max_depth=3).fit(fitted.train[NAMES], fitted.train.repaid)
    report = report_of(saved(own, "own.pkl"), *ROWS)
    shares = dict(zip(NAMES, fitted.tree.feature_importances_, strict=True))
    assert report["importance"] == pytest.approx(shares, abs=1e-6)
    printed.assert_states(report, fitted.train, fitted.tree.predict(fitted.scaled(fitted.train)[0]))


def test_entropy_is_worked_out_in_the_appendix(fitted):
    options = ["--target", "repaid", "--criterion", "entropy", "--max-depth", 3]
    run("report", "train.csv", "--test", "test.csv", *options, "-o", "report.html")
    bits = entropy(np.bincount(fitted.train.repaid), base=2)
    assert f"{bits:.3f}" in Markup(read("report.html")).text


def test_a_pipeline_of_named_columns_reads_the_same(fitted):
    steps = StandardScaler(), DecisionTreeClassifier(max_depth=3, random_state=42)
    model = make_pipeline(*steps).fit(fitted.train[NAMES], fitted.train.repaid)
    shuffled = fitted.test[["repaid", *NAMES[::-1]]]
    assert_scores(explainer.explain(model, data=fitted.train, test=shuffled).to_dict(), fitted)

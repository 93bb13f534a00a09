"""Inputs on which a plausible sentence would be false. All rows are generated."""

import re

import numpy as np
import pandas as pd
import pytest
from commands import Markup, customers, pair, read
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import explainer


def words(report):
    return " ".join(
        " ".join(Markup(re.sub("(?s)<style>.*</style>", "", report.html())).pieces).split()
    )


@pytest.fixture(scope="module")
def imitated():
    X, y = pair(customers(500))
    forest = RandomForestClassifier(15, random_state=0).fit(X, y)
    return forest, X, explainer.explain(forest, data=(X, y))


def test_a_stand_in_is_never_called_the_model(imitated):
    *_, report = imitated
    assert "whole of the stand-in" in words(report) and "whole model" not in words(report)
    report.save_diagram("d.svg", "d.dot")
    outputs = [read("d.svg"), read("d.dot"), *map(report.text, ["text", "csv", "sql", "markdown"])]
    assert all("stand-in" in output for output in outputs)
    assert report.to_dict()["stand_in_for"] == "RandomForestClassifier"


def test_a_change_offered_through_a_stand_in_alters_the_real_verdict(imitated):
    forest, X, report = imitated
    whys = {n: report.why(X.iloc[n]) for n in range(25)}
    changed = {n: X.iloc[[n]].assign(**why.change) for n, why in whys.items() if why.change}
    assert len(changed) > 5
    assert all(forest.predict(row)[0] != whys[n].prediction for n, row in changed.items())


def test_a_median_tree_fitted_to_noise_does_not_beat_guessing():
    X, _ = pair(customers(3000))
    y = np.random.default_rng(0).lognormal(4, 1, len(X))
    tree = DecisionTreeRegressor(criterion="absolute_error", max_depth=2, min_samples_leaf=100)
    tree.fit(X[:1500], y[:1500])
    for data in (None, (X[:1500], y[:1500])):
        found = explainer.explain(tree, data=data, test=(X[1500:], y[1500:])).to_dict()
        assert "no_better_than_guessing" in [warning["kind"] for warning in found["warnings"]]
        guessing = np.abs(y[1500:] - np.median(y[:1500])).mean()
        assert found["accuracy"]["test"]["baseline"] == pytest.approx(guessing)


def test_a_folded_regression_leads_with_a_real_average():
    X, _ = pair(customers(600))
    y = X.age * 10.0 + X.calls * 30
    report = explainer.explain(DecisionTreeRegressor(max_depth=8).fit(X, y))
    high, *_, low = (segment["average"] for segment in report.to_dict()["segments"])
    letters, level, rest = re.search(
        r"\(segments? (.*?)\) averaged (\d+), against (\d+)", words(report)
    ).groups()
    named = [s for s in report.to_dict()["segments"] if s["name"] <= letters[-1]]
    is_older = X.age.rank(ascending=False, method="max") <= sum(s["cases"] for s in named)
    assert (int(level), int(rest)) == (round(y[is_older].mean()), round(y[~is_older].mean()))
    assert y.min() < low < y.mean() < high < y.max()


def test_yes_and_no_are_read_back_as_they_were_printed():
    rows = customers(400).assign(vip=lambda rows: rows.outcome == "stay")[["vip", "age", "outcome"]]
    report = explainer.explain(rows, target="outcome")
    assert "vip is yes" in str(report)
    verdicts = [report.why({"vip": typed, "age": "40"}).prediction for typed in ("yes", "No")]
    assert verdicts == ["stay", "churn"]


def test_pooled_answers_keep_their_own_verdicts():
    shops = np.random.default_rng(0).integers(30, size=4000)
    rows = pd.DataFrame({"shop": [f"s{n}" for n in shops], "lost": shops % 4 == 0})
    report = explainer.explain(rows, target="lost", multiway=True, max_depth=1)
    assert report._findings.outline.is_folded and report._findings.folded_agreement == 1


def test_page_one_says_when_poor_verdicts_still_save_money():
    (X, y), test = pair(customers(1500)), pair(customers(1500, seed=1))
    tree = DecisionTreeClassifier(max_depth=3, class_weight={"churn": 9, "stay": 1}).fit(X, y)
    config = {"costs": {"missed": 900, "false_alarm": 200}}
    first_page = words(explainer.explain(tree, test=test, config=config)).partition("The rules")[0]
    assert re.search(r"Acting on segments? [\w ]+ saves about", first_page)


def test_equal_weights_are_no_weighting():
    X, y = pair(customers(300))
    tree = DecisionTreeClassifier(max_depth=3).fit(X, y, sample_weight=np.full(300, 2.0))
    found = explainer.explain(tree).to_dict()
    assert sum(each["cases"] for group in found["groups"] for each in group["observed"]) == 300
    assert "weighted" not in [warning["kind"] for warning in found["warnings"]]


def test_a_saved_tree_given_its_own_table_counts_no_row_twice():
    rows = customers(400)
    explainer.explain(rows, target="outcome").save_model("own.json")
    assert (
        explainer.explain("own.json", data=rows).groups[["cases", "test_cases"]].sum().sum() == 400
    )

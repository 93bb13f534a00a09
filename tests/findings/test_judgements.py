"""Verdicts and warnings, on real tables split at random and on faults planted in them."""

from collections import Counter
from functools import cache

import numpy as np
import pandas as pd
import printed
import pytest
from commands import customers, pair, pdf_pages, words
from public_data import fitted, table
from scipy.stats import fisher_exact
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import explainer
from explainer.findings.performance import Detection

real = cache(table)


def judged(model, frame, target, seed=0, change=lambda test: test, **options):
    train, test = train_test_split(frame, test_size=0.25, random_state=seed)
    model = fitted(model, train, target)
    return explainer.explain(model, data=train, test=change(test.copy()), **options), model, test


def small_tree(**settings):
    return DecisionTreeClassifier(**{"max_depth": 3, "random_state": 0} | settings)


@pytest.mark.parametrize("counts", [(8, 2, 5, 30), (75, 16, 400, 2009), (3, 40, 2, 300)])
def test_the_chance_of_luck_is_fishers(counts):
    expected = fisher_exact([counts[:2], counts[2:]], alternative="greater").pvalue
    assert Detection(*counts).by_luck == pytest.approx(expected, rel=1e-6, abs=1e-11)


def test_honest_splits_seldom_change_the_verdict():
    credit, fired = real("modeldata", "credit_data"), Counter()
    for seed in range(20):
        report, *_ = judged(small_tree(max_depth=4), credit, "Status", seed)
        fired.update({report.to_dict()["verdict"], *printed.kinds(report.to_dict())})
    assert fired["reliable"] >= 19 and fired["fails_on_new_cases"] <= 1


def test_a_weighted_tree_on_a_rare_outcome_is_useful_and_is_compared_like_for_like():
    report, model, test = judged(
        small_tree(class_weight="balanced"), real("ISLR", "Default"), "default"
    )
    found = report.to_dict()
    assert found["accuracy"]["test"]["model"] < found["accuracy"]["test"]["baseline"]
    assert found["verdict"] == "reliable" and "does better than the model" not in words(report)
    flagged, chances = (
        (model.predict(test) == "Yes").sum(),
        printed.chances(found["equation"], test),
    )
    theirs = chances[:, 1] >= np.sort(chances[:, 1])[-flagged]
    right = (theirs == (test.default == "Yes")).mean()
    assert report._findings.contest.other == pytest.approx(right, abs=1e-3)


def test_a_mean_tree_on_skewed_spending_is_set_against_the_median():
    spending = real("Ecdat", "MedExp")[["med", "lc", "idp", "fmde", "educdec"]]
    tree = DecisionTreeRegressor(max_depth=2, min_samples_leaf=100)
    found = judged(tree, spending, "med")[0].to_dict()
    assert found["verdict"] == "unreliable" and "no_better_than_guessing" in printed.kinds(found)


def test_a_column_that_does_all_the_work_is_named_in_the_headline():
    report, *_ = judged(small_tree(), real("AER", "CreditCard"), "card")
    assert "too good to be true: expenditure" in words(report)
    assert report.to_dict()["verdict"] == "use_with_care"


def test_a_later_rise_in_every_group_is_not_called_memorising():
    def worse(test):
        test.loc[np.random.default_rng(0).random(len(test)) < 0.3, "Status"] = "bad"
        return test

    report, *_ = judged(small_tree(), real("modeldata", "credit_data"), "Status", change=worse)
    assert printed.kinds(report.to_dict()) - {"small_groups", "unstable", "weak"} == {"drift"}
    assert "rose from" in report.warnings[0]


def test_an_unpruned_tree_has_memorised_and_nothing_has_changed():
    report, *_ = judged(small_tree(max_depth=None), real("modeldata", "credit_data"), "Status")
    kinds = printed.kinds(report.to_dict())
    assert "overfit" in kinds and not kinds & {"drift", "leak"}


def test_a_failed_model_leads_with_that_and_draws_no_segment_as_a_bar():
    market = real("ISLR", "Smarket", ("Today", "Year"))
    report, *_ = judged(small_tree(max_depth=4), market, "Direction")
    headline, *blocks = report._pages.sections()[0].blocks
    assert headline.text.startswith("Do not use this model")
    assert not any(hasattr(block, "bars") for block in blocks)
    assert "Always saying" in pdf_pages(report.pdf())[0]


def test_a_one_hot_trees_first_question_is_resampled_among_its_own_kind():
    homes = real("modeldata", "ames")[["Sale_Price", "Neighborhood", "Gr_Liv_Area", "Year_Built"]]
    tree = DecisionTreeRegressor(max_depth=2, random_state=0)
    report = explainer.explain(fitted(tree, homes, "Sale_Price"), data=homes)
    inputs = pd.get_dummies(homes.drop(columns="Sale_Price"))
    first = DecisionTreeRegressor(max_depth=1).fit(inputs, homes.Sale_Price).tree_.feature[0]
    draws = (np.random.default_rng(n).integers(len(homes), size=len(homes)) for n in range(30))
    stumps = (
        DecisionTreeRegressor(max_depth=1).fit(inputs.iloc[d], homes.Sale_Price.iloc[d])
        for d in draws
    )
    kept = np.mean([stump.tree_.feature[0] == first for stump in stumps])
    assert report._findings.evidence.first_question_kept == pytest.approx(kept, abs=0.25)


def test_total_charges_move_with_tenure_in_the_equation():
    report = explainer.explain(real("modeldata", "wa_churn"), target="churn", max_depth=2)
    names = report._findings.equation.schema.names
    moved = [{names[c] for c in (e.column, *e.along)} for e in report._findings.evidence.effects]
    assert [each for each in moved if "total_charges" in each] == [{"tenure", "total_charges"}]


def test_a_forests_figures_are_its_own():
    (X, y), (new_X, new_y) = pair(customers(900)), pair(customers(600, seed=1))
    forest = RandomForestClassifier(20, min_samples_leaf=3, random_state=0).fit(X, y)
    report = explainer.explain(forest, data=(X, y), test=(new_X, new_y))
    scores, said, is_hit = (
        report.to_dict()["accuracy"]["test"],
        forest.predict(new_X),
        new_y == "churn",
    )
    assert scores["model"] == pytest.approx(forest.score(new_X, new_y)) != scores["tree"]
    assert f"identified {(is_hit & (said == 'churn')).sum()} of the {is_hit.sum()}" in words(report)
    looked_at, found = report._findings.on_new.gains(0).highlight
    top = np.argsort(-forest.predict_proba(new_X)[:, 0])[: round(looked_at * len(new_X))]
    assert found == pytest.approx(is_hit.iloc[top].sum() / is_hit.sum())


@pytest.mark.parametrize("seed", range(6))
def test_segments_share_out_every_case_and_equal_a_recount(seed):
    train, test = pair(customers(1500, seed)), pair(customers(700, seed + 10))
    tree = small_tree(max_depth=None, max_leaf_nodes=4 + 5 * seed, min_samples_leaf=5).fit(*train)
    found = explainer.explain(tree, data=train, test=test).to_dict()
    segments = found["segments"]
    assert 3 <= len(segments) <= 6
    assert sorted(n for s in segments for n in s["groups"]) == [
        g["number"] for g in found["groups"]
    ]
    assert [s["rate"] for s in segments] == sorted((s["rate"] for s in segments), reverse=True)
    for prefix, (X, y) in (("", train), ("test_", test)):
        numbers = printed.group_positions(found, X) + 1
        for segment in segments:
            inside = y[np.isin(numbers, segment["groups"])] == "churn"
            assert segment[f"{prefix}cases"] == len(inside)
            assert segment[f"{prefix}rate"] == (
                pytest.approx(inside.mean()) if len(inside) > 4 else None
            )


@pytest.mark.parametrize("seed", range(5))
def test_a_rise_in_the_outcome_is_not_taken_for_a_lost_scaler(seed):
    def worsened(test):
        test.loc[np.random.default_rng(seed).random(len(test)) < 0.25, "Status"] = "bad"
        return test

    credit = real("modeldata", "credit_data")
    report, *_ = judged(small_tree(max_depth=4), credit, "Status", seed, worsened)
    assert "drift" in printed.kinds(report.to_dict())

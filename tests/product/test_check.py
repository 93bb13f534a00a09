"""`explain check`: quiet on honest rows, and right about planted faults."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import customers, invoke, pdf_pages, read, refusal, run, saved, words
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import explainer

THEN, NOW = customers(2_000), customers(2_000, seed=1)
INPUTS = ["age", "income", "calls", "plan"]
FAULTS = {
    "unit": ("age", NOW.age * 12),
    "emptied": ("calls", np.nan),
    "stuck": ("calls", 0),
    "renamed": ("plan", NOW.plan.replace("basic", "starter")),
}


def fitted(model):
    encoder = OneHotEncoder(handle_unknown="ignore"), ["plan"]
    steps = make_column_transformer(encoder, remainder=StandardScaler())
    return make_pipeline(steps, model).fit(THEN[INPUTS], THEN.outcome)


TREE = fitted(DecisionTreeClassifier(max_depth=3, random_state=0))
MODELS = {
    "tree": TREE,
    "forest": fitted(RandomForestClassifier(8, random_state=0)),
    "logistic": fitted(LogisticRegression()),
}


@pytest.fixture(scope="module", params=[*MODELS, "own"])
def report(request):
    if request.param == "own":
        return explainer.explain(THEN, target="outcome")
    return explainer.explain(MODELS[request.param], data=THEN)


def first_change(check):
    change = check.to_dict()["changes"][0]
    return check.verdict, change["column"], change["kind"]


def test_honest_rows_hold(report):
    verdicts = [report.check(customers(500 * (1 + n % 4), n)).verdict for n in range(1, 21)]
    assert verdicts.count("holds") >= 19


def test_a_trifle_in_a_large_table_holds():
    report = explainer.explain(TREE, data=customers(60_000, 2))
    later = customers(60_000, 3)
    assert report.check(later.assign(income=later.income * 1.02)).verdict == "holds"


@pytest.mark.parametrize("kind", FAULTS)
def test_a_broken_feed_is_named(report, kind):
    column, values = FAULTS[kind]
    assert first_change(report.check(NOW.assign(**{column: values}))) == ("broken", column, kind)


@pytest.mark.parametrize("kind", ["unit", "emptied", "renamed"])
def test_stored_counts_are_enough_to_name_it(kind):
    column, values = FAULTS[kind]
    report = explainer.explain(TREE)
    assert report.check(NOW).verdict == "holds"
    assert first_change(report.check(NOW.assign(**{column: values}))) == ("broken", column, kind)


@pytest.mark.parametrize(("factor", "kind"), [(100, "too_large"), (0.001, "too_small")])
def test_a_scaler_shows_the_range_that_an_equation_learned(factor, kind):
    report = explainer.explain(MODELS["logistic"])
    assert report.check(NOW).verdict == "holds"
    assert first_change(report.check(NOW.assign(age=NOW.age * factor))) == ("broken", "age", kind)


def test_a_dropped_column_and_a_respelled_category_are_broken_too(report):
    assert first_change(report.check(NOW.drop(columns="age"))) == ("broken", "age", "missing")
    shouted = saved(NOW.assign(plan=NOW.plan.str.upper()), "now.csv")
    assert first_change(report.check(shouted)) == ("broken", "plan", "renamed")


def test_columns_rank_by_their_effect_before_outcomes_arrive(report):
    later = NOW.assign(income=NOW.income * 1.4, calls=NOW.calls + 1).drop(columns="outcome")
    found = report.check(later)
    assert first_change(found) == ("changed", "calls", "moved")
    assert found.to_dict()["rate"] is None and "No outcomes are in yet" in words(found)


def test_the_shares_flagged_and_the_effect_are_the_models_own():
    later = NOW.assign(calls=NOW.calls + 1)
    found = explainer.explain(TREE, data=THEN).check(later).to_dict()
    said = [TREE.predict(rows[INPUTS]) == "churn" for rows in (THEN, later, NOW)]
    assert found["flagged"] == pytest.approx({"then": said[0].mean(), "now": said[1].mean()})
    assert found["columns"][0]["effect"] == pytest.approx(np.mean(said[1] != said[2]), abs=0.02)
    expected = TREE.predict_proba(later[INPUTS])[:, 0].mean()
    assert found["calibration"]["expected"] == pytest.approx(expected)


@pytest.mark.parametrize("cause", ["mix", "behaviour"])
def test_the_two_parts_add_up_and_tell_the_cause(report, cause):
    later = pd.concat([NOW, NOW[NOW.plan == "basic"], NOW[NOW.plan == "basic"]])
    if cause == "behaviour":
        later = NOW.assign(outcome=NOW.outcome.mask(np.arange(len(NOW)) % 6 == 0, "churn"))
    found = report.check(later).to_dict()
    rate, change = (
        found["rate"],
        (later.outcome == "churn").mean() - (THEN.outcome == "churn").mean(),
    )
    assert rate["mix"] + rate["behaviour"] == pytest.approx(change, abs=1e-12)
    assert rate[cause] > 0.75 * change
    assert {"mix", "behaviour"} & {each["kind"] for each in found["changes"]} == {cause}


def test_a_number_and_many_classes_are_checked_too():
    def priced(rows, rise=0):
        return rows.assign(outcome=rows.age * 10 + rows.income / 1_000 + rise)

    report = explainer.explain(priced(THEN), target="outcome")
    assert report.check(priced(NOW)).verdict == "holds"
    assert "Predictions run low" in words(report.check(priced(NOW, 80)))
    report = explainer.explain(THEN, target="plan")
    assert report.check(NOW).verdict == "holds"
    assert report.check(NOW.assign(plan=NOW.plan.replace("pro", "plus"))).verdict == "changed"


def test_a_broken_test_reaches_page_one_of_a_report():
    for data in (THEN, None):
        report = explainer.explain(TREE, data=data, test=NOW.assign(age=NOW.age * 100))
        found = report.to_dict()
        assert found["verdict"] != "reliable" and found["warnings"][0]["kind"] == "broken_feed"
        assert "age seems to be in another unit" in words(report)


def test_the_command_writes_each_format_and_is_strict_on_request():
    call = "check", saved(TREE, "m.pkl"), "--data", saved(THEN, "then.csv"), "--now"
    assert run(*call, saved(NOW, "now.csv"), "-o", "c.json", "--strict").stdout.startswith(
        "It holds"
    )
    saved(NOW.assign(calls=NOW.calls + 1), "now.csv")
    run(*call, "now.csv", *(f"-oc.{end}" for end in ("json", "pdf", "md", "eml")), "--lang", "ko")
    assert json.loads(read("c.json"))["verdict"] == "changed"
    assert len(pdf_pages(Path("c.pdf").read_bytes())) <= 2
    assert invoke(*call, "now.csv", "-o", "c.html", "--strict").exit_code == 3
    assert "no column" in refusal(*call, saved(NOW[["age"]], "other.csv"), "-o", "c.html")


@pytest.mark.parametrize("count", [1, 4])
def test_a_few_later_rows_give_no_figure(count):
    rows = THEN.assign(outcome=THEN.age * 10.0)
    check = explainer.explain(rows, target="outcome").check(rows.nlargest(count, "age"))
    text = words(check)
    assert "too few cases" in text and "1 cases" not in text
    assert "%" not in text and "average" not in text


def test_every_broken_column_is_on_the_page():
    broken = NOW.assign(age=NOW.age * 12, calls=np.nan, income=np.nan, plan=FAULTS["renamed"][1])
    check = explainer.explain(TREE, data=THEN).check(broken)
    changes = check.to_dict()["changes"]
    assert len(changes) == 4 and all(each["text"] in words(check) for each in changes)


def test_an_outcome_that_every_case_has_is_at_100_percent():
    check = explainer.explain(THEN, target="plan").check(NOW.assign(plan="pro"))
    assert "to 100%" in words(check) and "99.9" not in words(check)

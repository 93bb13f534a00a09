"""No total of a few rows is in a saved tree, or follows from two that are."""

import json

import numpy as np
import pandas as pd
import pytest
from commands import customers, read, run, saved

import explainer


def saved_from(rows, **options):
    report = explainer.explain(rows, target="outcome", **options)
    report.save_model("own.json")
    return report, json.loads(read("own.json"))


def are_few(counts):
    return [count for count in counts if 0 < count < 5]


def outcomes_held(state, sample):
    totals = state["evidence"][sample]["groups"]["totals"]
    return np.reshape(totals["values"], totals["shape"]).sum(axis=1)


@pytest.mark.parametrize("seed", range(4))
def test_a_few_test_rows_are_counted_with_others_of_their_verdict(seed):
    rows = customers(200, seed=seed)
    report, state = saved_from(rows, max_leaves=10, min_leaf=5)
    assert are_few(report.groups.test_cases)
    assert not are_few(outcomes_held(state, "test"))
    again = explainer.explain("own.json")
    assert again.to_dict()["accuracy"] == report.to_dict()["accuracy"]
    segments = report.to_dict()["segments"]
    parts = (report.groups.iloc[np.subtract(segment["groups"], 1)] for segment in segments)
    if not any(are_few(part.groupby("prediction").test_cases.sum()) for part in parts):
        assert again.to_dict()["segments"] == segments
    assert "counted with a like group." in again.html()
    flagged = (each.groups.groupby("prediction").test_cases.sum() for each in (report, again))
    assert next(flagged).equals(next(flagged))
    assert any("under 5 test cases" in note for note in again.notes)
    again.save_model("again.json")
    assert json.loads(read("again.json")) == state
    for line in (0.1, 0.3, 0.5, 0.8):
        exact = explainer.explain(rows, target="outcome", max_leaves=10, min_leaf=5, threshold=line)
        tested = explainer.explain("own.json", threshold=line).to_dict()["accuracy"]["test"]
        assert tested is None or tested["tree"] == exact.to_dict()["accuracy"]["test"]["tree"]
    assert any("--test" in note for note in explainer.explain("own.json", test=rows).notes)
    assert (
        explainer.explain("own.json", data=rows).to_dict()["accuracy"]
        == again.to_dict()["accuracy"]
    )


@pytest.mark.parametrize("size", [{"max_depth": 6}, {"max_leaves": 30}])
def test_only_min_leaf_asks_for_smaller_groups(size):
    rows = customers(300)
    _, state = saved_from(rows, **size)
    assert not are_few([*state["tree"]["sizes"]["values"], *outcomes_held(state, "data")])
    assert are_few(saved_from(rows, min_leaf=1, **size)[1]["tree"]["sizes"]["values"])


def doses(low, outcomes):
    """Some rows with a low dose, and then one with a high dose for each of the outcomes."""
    random = np.random.default_rng(low)
    dose = np.r_[random.uniform(1, 2, low), random.uniform(8, 9, len(outcomes))]
    return pd.DataFrame({"dose": dose, "outcome": ["well"] * (low - 3) + ["ill"] * 3 + outcomes})


def test_a_verdict_with_a_few_test_rows_leaves_no_trace_of_their_outcomes():
    rows, states = doses(80, ["ill"] * 20), []
    for outcomes in (["well"] * 3, ["ill", "well", "well"]):
        states.append(saved_from(rows, test=doses(41, outcomes), max_depth=1)[1])
    assert states[0] == states[1]
    again = explainer.explain("own.json")
    assert again.to_dict()["accuracy"]["test"]["tree"] == pytest.approx(38 / 41)
    assert "left out of every score" in again.html()


def test_a_test_that_would_mislead_without_its_few_rows_is_not_saved():
    rows, test = doses(80, ["ill"] * 20), doses(41, ["ill"] * 4)
    test.loc[38:39, "outcome"] = "well"
    options = saved(rows, "rows.csv"), "--target", "outcome", "--test", saved(test, "test.csv")
    assert "leaves out the test rows" in run("fit", *options, "-o", "own.json").stderr
    assert explainer.explain(rows, target="outcome", test=test).to_dict()["verdict"] != "untested"
    assert explainer.explain("own.json").to_dict()["verdict"] == "untested"


def test_a_test_of_a_few_rows_is_not_saved():
    test = pd.DataFrame({"dose": [1.234, 8.765], "outcome": ["ill", "well"]})
    _, state = saved_from(doses(80, ["ill"] * 20), test=test, max_depth=1)
    assert state["evidence"]["test"] is None
    assert explainer.explain("own.json").to_dict()["verdict"] == "untested"


@pytest.mark.parametrize("sample", ["data", "test"])
def test_a_few_rows_that_a_classifier_never_learned_are_kept_back(sample):
    rows = customers(400)
    tree = explainer.TreeClassifier(max_leaves=10, min_leaf=5)
    tree.fit(rows.drop(columns="outcome"), rows.outcome)
    explainer.explain(tree, **{sample: customers(60, seed=1)}).save_model("own.json")
    state = json.loads(read("own.json"))
    assert are_few(state["evidence"][sample]["groups"]["cases"]["values"])
    assert not are_few(outcomes_held(state, sample)) and not state["evidence"]["profiles"]
    assert "counted with a like group" in explainer.explain("own.json").html()


def staff(odd):
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"job": np.repeat([*"abcdef"], 40), "years": random.integers(1, 40, 240)})
    rows["outcome"] = 900 * rows.years + 9e4 * (rows.job < "d") + random.integers(999, size=240)
    for column, values in odd.items():
        rows[column] = rows[column].astype(object)
        rows.loc[[*range(3), *range(237, 240)][: len(values)], column] = values
    return rows


@pytest.mark.parametrize(
    "odd", [{"years": [None]}, {"job": [None, None]}, {"job": [*"xxx"]}, {"job": [*"xxxyyy"]}]
)
def test_no_band_follows_by_subtraction(odd):
    rows = staff(odd)
    _, state = saved_from(rows, test=staff({}).assign(outcome=lambda t: t.outcome + 0.5))
    first_branch = state["tree"]["sizes"]["values"][1]
    assert len(state["evidence"]["profiles"]) == 2
    for profile in state["evidence"]["profiles"]:
        cases = profile["outcomes"]["cases"]["values"]
        assert not are_few([*cases, len(rows) - sum(cases)])
        if profile["bands"][0][0] == 0:  # the first question is about the job
            assert not are_few([first_branch - sum(part) for part in (cases[:3], cases[3:6])])


def test_a_short_table_of_amounts_has_no_group_of_a_few():
    rows = pd.DataFrame({"x": np.arange(15) * 1.5, "outcome": np.repeat([1.5, 20, 40, 80, 160], 3)})
    assert min(saved_from(rows)[1]["tree"]["sizes"]["values"]) >= 5


def test_a_tree_that_was_given_only_a_test_keeps_its_few_rows_back_too():
    rows = staff({})
    tree = explainer.TreeRegressor(max_leaves=8).fit(rows[["job", "years"]], rows.outcome)
    explainer.explain(tree, test=rows[::12].assign(years=lambda t: t.years + 1)).save_model(
        "own.json"
    )
    groups = json.loads(read("own.json"))["evidence"]["test"]["groups"]
    pairs = list(zip(groups["cases"]["values"], groups["totals"]["values"][::2], strict=True))
    assert {total for cases, total in pairs if 0 < cases < 5} == {"nan"}


def test_the_pages_of_a_saved_tree_name_no_rare_category():
    rows = pd.DataFrame({"finding": ["leprosy"] * 4 + [*"abcdef"] * 60})
    report, _ = saved_from(rows.assign(outcome=rows.finding.isin(["a", "leprosy"])))
    assert "leprosy" in report.text()
    for options in ({}, {"test": rows[4::9].assign(outcome=[True, False] * 20)}):
        assert "leprosy" not in explainer.explain("own.json", **options).html()

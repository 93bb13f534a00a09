"""What rows are taken for: a test only where the counts show it, and outcomes as first coded."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from commands import customers, pair
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

import explainer

INPUTS = ["age", "calls"]


def table(count, seed):
    return customers(count, seed)[[*INPUTS, "outcome"]]


def grown(rows, depth=3, **options):
    tree = DecisionTreeClassifier(max_depth=depth, random_state=0, **options)
    return tree.fit(*pair(rows, INPUTS))


@pytest.mark.parametrize("count", [3750, 6000])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_fresh_rows_less_the_stored_counts_are_no_test(count, seed):
    report = explainer.explain(grown(table(3000, 0)), data=table(count, seed), target="outcome")
    found = report.to_dict()
    assert (found["verdict"], found["accuracy"]["test"]) == ("untested", None)


def test_a_sampled_test_takes_the_place_of_one_by_counts():
    whole, later = table(1000, 0), table(3000, 1)
    model = grown(whole.sample(800, random_state=987_654), depth=5)
    alone = explainer.explain(model, data=whole, target="outcome")
    assert "less those that the model stores" in " ".join(alone.notes)
    options = {"data": whole, "target": "outcome"}
    sampled = explainer.explain(model, test=duckdb.from_df(later), sample=1000, **options)
    read_whole = explainer.explain(model, test=later, **options)
    assert sampled.to_dict()["preparation"] == read_whole.to_dict()["preparation"]


def graded(seed):
    """The model learns only whether the grade is above 0."""
    rows = table(1500, seed)
    grades = np.random.default_rng(seed).integers(1, 4, len(rows))
    return rows.assign(outcome=np.where(rows.outcome == "stay", 0, grades))


@pytest.mark.parametrize("way", ["recovered", "stated", "sampled", "forest"])
def test_a_check_merges_outcomes_as_the_model_did(way):
    training, _ = train_test_split(graded(0), test_size=0.2, random_state=42)
    model = DecisionTreeClassifier(max_depth=3, random_state=0)
    if way == "forest":
        model = RandomForestClassifier(5, max_depth=3, random_state=0)
    model.fit(training[INPUTS], (training.outcome > 0).astype(int))
    options = {"data": graded(0)}
    if way == "stated":
        options = {"config": {"preparation": {"outcomes": [0, [1, 2, 3]]}}}
    report, later = explainer.explain(model, target="outcome", **options), graded(1)
    now = duckdb.from_df(later) if way == "sampled" else later
    results = report.check(now, sample=500)._words.checkup.now.results
    wrong = model.predict(later[INPUTS]) != (later.outcome > 0)
    assert (results.cases, results.error) == (len(later), pytest.approx(wrong.mean()))


def test_a_weighted_trees_list_has_the_tests_rates_or_says_why_it_has_none():
    model, test = grown(table(1500, 0), 2, class_weight="balanced"), table(1500, 1)
    written = explainer.explain(model).predict(test, "scored.csv")
    assert "is blank" in written.notes[0]
    assert not explainer.explain(model, test=test).predict(test, "scored.csv").notes
    scored = pd.read_csv("scored.csv")
    rates = (scored.outcome == "churn").groupby(scored.group).transform("mean")
    assert scored["group rate of churn"].to_numpy() == pytest.approx(rates.to_numpy(), abs=1e-6)


def test_a_case_and_a_list_need_a_file_to_write(tree):
    report = explainer.explain(tree)
    with pytest.raises(explainer.ExplainerError, match="Name a file"):
        report.why([30, 1000, 2]).save()
    with pytest.raises(explainer.ExplainerError, match="A file to write"):
        report.predict("test.csv", None)

"""Cases and outcomes as people would say them."""

import re

import numpy as np
import pandas as pd
import pytest
from commands import words
from public_data import fitted, split, table
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier

import explainer
from explainer.words import numbers, verbs
from explainer.words.bands import joined_bands
from explainer.words.outcome_names import wish_for_an_amount


def first_page(name, high, low, target="churn", labels=(False, True), **config):
    """Of generated rows, in which the outcome is far commoner for the `high` values."""
    values = np.concatenate([np.resize(high, 600), np.resize(low, 1400)])
    hits = np.concatenate([np.arange(600) < 360, np.arange(1400) < 140])
    rows = pd.DataFrame({name: values, target: np.array(labels)[hits.astype(int)]})
    inputs = pd.get_dummies(rows[[name]])
    tree = DecisionTreeClassifier(max_depth=2, min_impurity_decrease=0.005).fit(
        inputs, rows[target]
    )
    report = explainer.explain(tree, data=rows, config={"case": "customer", **config})
    return report._pages.sections()[0].blocks


@pytest.mark.parametrize(
    ("name", "high", "low", "who"),
    [
        ("overtime", [1], [0], "customers with overtime"),
        ("international_plan", [1], [0], "customers with an international plan"),
        ("tech_support", [0], [1], "customers with no tech support"),
        ("married", [0], [1], "customers who were not married"),
        ("senior_citizen", [1], [0], "customers who were senior citizens"),
        ("hourly_contract", [1], [0], "customers with an hourly contract"),
        ("needs_support", [1], [0], "customers marked “needs support”"),
        ("children", [1], [0, 2, 3], "customers with 1 child"),
        ("country", ["Other"], ["France"], "customers whose country was “Other”"),
        ("stay", ["0-1", "2-3"], ["1-2", "3-4"], "customers whose stay was “0-1” or “2-3”"),
        ("local", [1], [0], "customers marked “local”"),
        ("number_service_calls", [4, 5], [0, 3], "customers with 4 or more service calls"),
        ("country", ["Germany"], ["France"], "customers in Germany"),
        ("education", ["none"], ["some"], "customers with no education"),
        ("hour_of_day", [14.75, 20.1], [9.3, 14.25], "customers after 14:30"),
        (
            "speed",
            ["40-54 mph", "55 mph+"],
            ["1-39 mph"],
            "customers whose speed was 40 mph or more",
        ),
        ("level", ["1. Low"], ["2. Top"], "customers whose level was “Low”"),
    ],
)
def test_the_headline_names_them_in_english_where_the_grammar_is_known(name, high, low, who):
    assert first_page(name, high, low)[0].text.endswith(f" for {who}")


def test_a_deed_that_the_sender_named_can_be_denied():
    page = first_page("college", [0], [1], columns={"college": "attended college"})
    assert page[0].text.endswith("customers who did not attend college")


def test_a_label_is_said_with_the_name_of_its_column():
    page = first_page("overtime", [1], [0], "status", ("good", "bad"))
    assert page[0].eyebrow == "Which customers had status “bad”?"
    assert "60% had status “bad”, against 10% of the rest" in page[1].text


def test_a_run_of_weekdays_can_pass_the_end_of_the_week():
    page = first_page("day", ["Fri", "Sat"], ["Sun", "Mon", "Tue", "Wed", "Thu"])
    assert "Day: Sun to Thu" in [chip for row in page[2].rows for chip in row.cells[1].chips]


@pytest.mark.parametrize(
    ("phrase", "after_likely", "opposite"),
    [
        ("left", "to leave", "did not leave"),
        ("went bad", "to go bad", "did not go bad"),
        ("were denied", "to be denied", "were not denied"),
        ("did not vote", "not to vote", "did vote"),
        ("had no insurance", "to have no insurance", "had insurance"),
        ("absconded", "to have absconded", "did not"),
        ("need a repair", None, "did not"),
        ("never paid", None, None),
        ("left or retired", None, "did not"),
    ],
)
def test_the_senders_phrase_takes_other_forms_only_where_they_are_known(
    phrase, after_likely, opposite
):
    assert (verbs.infinitive(phrase), verbs.opposite(phrase)) == (after_likely, opposite)


def test_an_hour_is_put_on_the_clock_only_if_it_is_a_whole_minute():
    assert list(map(numbers.clock_time, (14.7, 9.0, 14.71))) == ["14:42", "9:00", ""]


@pytest.mark.parametrize(
    ("labels", "joined"),
    [
        (["35-44", "25-34"], ("25", "44", "")),
        (["1-9km/h", "10-24", "25+"], ("1", "", "km/h")),
        (["25-34", "45-54"], None),
        (["1-9 kg", "10-20 lb"], None),
        (["0.0-0.2", "0.8-1.0"], None),
        (["2019-20", "2020-21"], None),
        (["25-34", "unknown"], None),
    ],
)
def test_labels_are_joined_only_if_they_are_ranges_that_follow_on(labels, joined):
    assert joined_bands(labels, []) == joined


def test_a_trial_has_a_direction_only_where_the_name_cannot_mean_the_opposite():
    names = ["monthly sales", "repair cost", "lost sales", "cost savings", "risk rating"]
    assert list(map(wish_for_an_amount, names)) == ["more", "fewer", *["neither"] * 3]


def test_page_one_is_silent_on_blanks_that_no_row_has():
    rows = table("wooldridge", "meap01")[["math4", "lunch", "enroll", "exppp"]]
    train, test = split(rows)
    forest = RandomForestRegressor(60, min_samples_leaf=5, random_state=0)
    report = explainer.explain(fitted(forest, train, "math4"), data=train, test=test)
    page_one, _, others = words(report).partition("The model relies most on")
    assert rows.notna().all(axis=None) and "or blank" in others
    assert not re.search("blank|not recorded|†", page_one)

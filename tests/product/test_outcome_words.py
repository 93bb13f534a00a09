"""How the outcome is named, and the advice that its name and the columns' names lead to."""

import re

import numpy as np
import pandas as pd
import pytest
from commands import words
from sklearn.tree import DecisionTreeClassifier

import explainer
from explainer.words.english import comparative
from explainer.words.outcome_names import wish


def generated(target, labels=(0, 1), column="contract", base=0.1):
    random = np.random.default_rng(0)
    kind = random.choice(["monthly", "one_year", "two_year"], 3000)
    chance = base + 0.3 * (kind == "monthly") + 0.1 * (kind == "one_year")
    outcome = np.array(labels)[(random.random(3000) < chance).astype(int)]
    return pd.DataFrame({column: kind, target: outcome})


def said(rows, **config):
    return words(explainer.explain(rows, target=rows.columns[-1], config=config))


@pytest.mark.parametrize("labels", [(0, 1), ("no", "yes"), (False, True)])
def test_a_phrase_is_never_given_to_a_no_unasked(labels):
    rows = generated("switch", labels, base=0.55)
    with pytest.raises(explainer.ExplainerError, match=f'Add focus = "{labels[1]}" or'):
        said(rows, happened="switched")
    rate = (rows.switch == labels[1]).mean()
    text = said(rows, happened="switched", focus=str(labels[1]))
    shown = float(text.partition("studied, ")[2].partition("%")[0])
    assert shown == pytest.approx(100 * rate, abs=2)


def test_one_reads_as_yes_only_where_the_name_is_an_event():
    assert "The churn rate" in said(generated("churn"))
    assert "“approved” rate" in said(generated("Approved"))
    assert "“status = 1” rate" in said(generated("status"))


def test_an_outcome_that_is_a_verb_needs_no_phrase():
    rows = generated("Exited")
    shown = re.search(r"studied, (\d+)% exited", said(rows))[1]
    assert float(shown) == pytest.approx(100 * rows.Exited.mean(), abs=2)
    assert "% exited" not in said(generated("Exited", base=0.6))  # the rarer class is the no


def test_a_gap_in_a_percentage_is_in_points():
    rows = pd.DataFrame({"rooms": np.arange(600) % 6})
    rows["margin"] = 30 + 2 * rows.rooms + np.random.default_rng(0).normal(0, 2, 600)
    text = said(rows, columns={"margin": {"unit": "%"}})
    assert re.search(r"[\d.]+ points higher", text) and not re.search(r"off by [\d.]+%", text)


def test_the_phrase_names_outcomes_that_have_no_name():
    text = said(generated("status"), happened="were late")
    assert "status =" not in text and "were not late" in text
    text = said(generated("hsgrad"), happened="did not graduate", focus="0")
    assert "hsgrad" not in text and "did graduate" in text


def test_a_pilot_is_advised_only_of_what_a_business_sets():
    assert "Run a trial on contract. The rate was " in said(generated("churn"))
    assert "Run a trial" not in said(generated("churn"), columns={"contract": {"fixed": True}})
    assert "Run a trial" not in said(generated("churn", column="region"))


def test_labels_lose_their_underscores_on_a_page_only():
    report = explainer.explain(generated("churn"), target="churn")
    assert "two_year" not in words(report) and "two_year" in report.text()


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("went bad", "fewer"),
        ("subscribed", "more"),
        ("did not subscribe", "neither"),
        ("not churn", "neither"),
        ("paid late", "neither"),
        ("were spam", "found"),
        ("voted", "neither"),
        ("left", "fewer"),
        ("left a tip", "neither"),
        ("quit smoking", "neither"),
    ],
)
def test_advice_takes_a_side_only_where_the_phrase_does(phrase, expected):
    assert wish(phrase) == expected


@pytest.mark.parametrize(
    ("keys", "noun"),
    [
        ({"customerID": [f"c{n}" for n in range(3000)]}, "customers"),
        ({"Loan_No": range(3000), "customer_id": np.arange(3000) // 2}, "loans"),
        ({"customer_id": np.arange(3000).clip(1)}, "cases"),
        ({"order_id": range(3000), "customer_id": range(3000)}, "cases"),
    ],
)
def test_rows_are_named_by_the_one_key_that_never_repeats(keys, noun):
    rows = generated("churn").assign(**keys)
    tree = DecisionTreeClassifier().fit(pd.get_dummies(rows[["contract"]]), rows.churn)
    assert f"3,000 {noun} studied" in words(explainer.explain(tree, data=rows, target="churn"))


def test_a_year_is_later_and_not_more():
    year = np.random.default_rng(0).integers(1975, 1990, 600)
    rows = pd.DataFrame({"year_built": year, "price": 100.0 * (year > 1982) + year % 7})
    assert "Year built: 1983 or later" in said(rows)


@pytest.mark.parametrize(
    ("name", "word"),
    [
        ("income per year", "higher"),
        ("sales last year", "higher"),
        ("departure time", "higher"),
        ("hour of the day", "later"),
        ("length of stay", "longer"),
        ("floor area", "larger"),
    ],
)
def test_a_comparative_goes_by_the_head_noun(name, word):
    assert comparative(name, is_above=True, counts_things=False) == word


def test_higher_never_stands_for_nearly_everyone():
    random = np.random.default_rng(0)
    spend = np.append(
        random.integers(10_000, 100_000, 2000), np.tile([18_321, 18_322, 78_321, 78_322], 250)
    )
    for cut, is_loose in ((18_321, False), (78_321, True)):
        rows = pd.DataFrame(
            {"spend": spend, "bill": 100 * (spend > cut) + random.normal(300, 9, 3000)}
        )
        text = said(rows, columns={"spend": {"unit": "$"}})
        assert ("for cases with higher spend" in text) == is_loose


def test_a_number_that_can_be_negative_is_not_many_times_as_high():
    random = np.random.default_rng(0)
    rooms = random.integers(1, 7, 2000)
    rows = pd.DataFrame({"rooms": rooms, "profit": 45 * (rooms > 4) + random.normal(5, 20, 2000)})
    assert re.search(r"Average profit was [\d.]+ higher", said(rows))

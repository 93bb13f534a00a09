"""Page one advises only what can be done and what the counts support, in words that name people."""

import numpy as np
import pandas as pd
import pytest
from commands import words
from hand_counts import counted, page_one, reported
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import explainer


def on_a_number(rows, **config):
    config = {"columns": {"y": "cost"}, **config}
    past, test = rows[:3000], rows[3000:]
    tree = DecisionTreeRegressor(max_depth=2, random_state=0).fit(past.drop(columns="y"), past.y)
    return explainer.explain(tree, data=past, test=test, target="y", config=config)


def rising_with(column, low=1, high=9):
    random = np.random.default_rng(0)
    values = random.integers(low, high, 4000)
    return pd.DataFrame(
        {column: values, "y": 10 * (values - low + 1) + random.uniform(0, 50, 4000)}
    )


@pytest.mark.parametrize(
    ("name", "is_tried"), [("mailings", True), ("past mailings", False), ("support calls", False)]
)
def test_no_trial_is_advised_of_what_a_case_did_before(name, is_tried):
    past = counted([name], (1, 900, 90), (2, 900, 270), (3, 600, 420))
    assert ("Run a trial" in words(reported(past, happened="bought"))) == is_tried


def test_a_trial_quotes_the_side_to_move_towards_first():
    text = words(reported(counted(["discount"], (0, 1000, 400), (1, 2000, 200))))
    assert "Run a trial on discount. The rate was 10% with it, and 40% without." in text


def test_the_smallest_cases_are_not_told_to_improve():
    text = words(on_a_number(rising_with("area"), aim="raise"))
    assert "Look for gains within each segment" in text and "Where to act" not in text


def test_the_heaviest_burden_is_given_as_its_share_of_the_total():
    rows = rising_with("area")
    past, top = rows[:3000], rows[:3000].area >= 7
    share = past.y[top].sum() / past.y.sum()
    text = words(on_a_number(rows, aim="lower"))
    assert f"They are {top.mean():.0%} of all cases, but account for {share:.0%} of the" in text


@pytest.mark.parametrize(("column", "is_dated"), [("year", True), ("year built", False)])
def test_averages_that_moved_with_time_are_not_to_be_planned_on(column, is_dated):
    text = words(on_a_number(rising_with(column, 2010, 2018)))
    assert ("update the figures before planning" in text) == is_dated
    assert ("Plan on about" in text, "Reliable enough to plan on" in text) == (not is_dated,) * 2


def test_a_rare_outcome_is_told_from_where_it_is_high():
    cells = (1, 800, 104), (2, 4200, 328), (3, 400, 92), (4, 2100, 69)
    table = page_one(reported(counted("g", *cells), happened="called"))[2]
    assert [row.cells[0].tone for row in table.rows] == ["accent", "accent", "grey", "grey"]


def test_a_segment_that_is_about_average_is_left_out_of_the_advice():
    cells = (1, 1, 1000, 500), (1, 3, 1500, 630), (1, 2, 4000, 880), (0, 2, 6500, 650)
    report = reported(counted(["evening", "g"], *cells))
    assert "(segments A to C)" in page_one(report)[1].text
    assert "Where to act: segments A and B" in words(report)
    assert "expect about 45% of them to leave. Segment C is no more than about" in words(report)


def test_segments_with_no_short_name_are_told_by_what_raises_their_rate():
    cells = (20, 50, 0, 1800, 90), (20, 95, 0, 900, 45), (20, 50, 1, 400, 230)
    cells += (60, 95, 0, 400, 260), (60, 50, 0, 900, 45)
    rows = counted(["debt", "loan to value", "record of bankruptcy"], *cells)
    headline = page_one(reported(rows, happened="were refused"))[0].text
    assert headline.endswith("marked out customers who were far more likely to be refused")
    assert headline.startswith("Higher debt or a record of bankruptcy")


def test_the_models_flags_are_advised_where_the_segments_alone_would_not_pay():
    past = counted("g", (1, 400, 100), (2, 2000, 110), (3, 2000, 20))
    test = counted("g", (1, 200, 30), (2, 1000, 160), (3, 1000, 5))
    tree = DecisionTreeClassifier(class_weight={False: 1, True: 30}).fit(past[["g"]], past.y)
    config = {"focus": "True", "costs": {"missed": 120, "false_alarm": 8}}
    text = words(explainer.explain(tree, data=past, test=test, target="y", config=config))
    saving = (995 * 8 - 5 * 120) / 2.2  # the last group is let alone, per 1,000 cases
    assert "Act on all the cases that the model flags." in text and "Where to act" not in text
    assert f"saves about {round(saving, -1):,.0f} per 1,000 cases" in text


def test_a_map_with_one_verdict_is_shaded_by_its_rates():
    report = reported(counted("g", (1, 600, 240), (2, 900, 90), (3, 2400, 48)))
    assert [label for _, label in report._pages.diagram.legend] == [
        f"share who left = {n}%" for n in (2, 40)
    ]
    assert "verdict on any one customer is always “did not leave”" in words(report)


def test_months_that_the_sender_names_are_earlier_or_later():
    names = pd.date_range("2020-01", periods=12, freq="MS").month_name()
    cells = [
        (month, 300, 210 if month == 12 else 90 if month > 8 else 15) for month in range(1, 13)
    ]
    labels = {str(number): name for number, name in enumerate(names, start=1)}
    table = page_one(reported(counted(["month"], *cells), columns={"month": {"labels": labels}}))[2]
    answers = "December or later", "September to November", "August or earlier"
    assert [row.cells[1].chips for row in table.rows] == [(f"Month: {a}",) for a in answers]


def test_thousands_of_a_currency_read_as_money():
    rows = counted(["assets"], (5, 2000, 200), (35, 1000, 600))
    headline = page_one(reported(rows, columns={"assets": {"unit": "$000"}}))[0].text
    assert "$20k" in headline or "$21k" in headline


def test_a_last_segment_leaves_out_what_the_rows_above_it_name():
    rates = {"a1": 300, "a2": 200} | {f"b{n}": 25 for n in range(5)}
    rows = counted(["site"], *((label, 500, hits) for label, hits in rates.items()))
    dummies = pd.get_dummies(rows.drop(columns="y"))
    tree = DecisionTreeClassifier(max_depth=2).fit(dummies, rows.y)
    table = page_one(explainer.explain(tree, data=rows, target="y"))[2]
    assert [row.cells[1].chips for row in table.rows][-1] == ("Site: all others",)


def test_a_forest_that_flags_next_to_nobody_is_not_said_to_have_too_small_a_test():
    random = np.random.default_rng(1)
    rows = pd.DataFrame(
        {"speed": random.integers(0, 60, 9000), "age": random.integers(9, 90, 9000)}
    )
    rows["y"] = random.random(9000) < (rows.speed / 60) ** 4 * rows.age / 170
    past, test = rows[:6000], rows[6000:]
    inputs = ["speed", "age"]
    forest = RandomForestClassifier(20, min_samples_leaf=70, random_state=0)
    forest.fit(past[inputs], past.y)
    assert forest.predict(test[inputs]).sum() < 5
    text = words(explainer.explain(forest, data=past, test=test, target="y"))
    assert "too small to rule out luck" not in text and "the stand-in flags" not in text
    assert "the model flags next to none" in text


def three_brands():
    cells = {(1, 1): (100, 700, 100), (1, 2): (100, 700, 100), (2, 1): (900, 100, 100)}
    cells |= {(2, 2): (900, 100, 100), (3, 2): (100, 100, 400)}
    rows = [
        (price, shelf, brand)
        for (price, shelf), counts in cells.items()
        for brand, count in zip(("Alba", "Brio", "Cora"), counts, strict=True)
        for _ in range(count)
    ]
    return pd.DataFrame(rows, columns=["price", "shelf", "brand"])


def test_the_score_of_several_classes_is_not_passed_off_as_that_of_the_focus():
    rows = three_brands()
    tree = DecisionTreeClassifier(random_state=0).fit(rows[["price", "shelf"]], rows.brand)
    report = explainer.explain(tree, data=rows, test=rows[::2], target="brand", focus="Brio")
    right = tree.score(rows[::2][["price", "shelf"]], rows[::2].brand)
    assert f"the right one of the 3 outcomes for {100 * right:.0f} of every 100" in words(report)


def test_remarks_on_groups_are_left_out_with_the_groups():
    rows = three_brands().query("price < 3")
    tree = DecisionTreeClassifier(max_depth=1).fit(rows[["price", "shelf"]], rows.brand)
    inputs = {"data": rows, "test": rows[::2], "target": "brand"}
    brief = explainer.explain(tree, config={"sections": ["answer", "trust"]}, **inputs)
    assert "never its verdict" in words(explainer.explain(tree, **inputs))
    assert "never its verdict" not in words(brief)


@pytest.mark.parametrize(("column", "is_said"), [("race", True), ("sex", False)])
def test_a_grave_outcome_excuses_only_plain_medical_risks(column, is_said):
    cells = (0, 1, 1000, 400), (1, 1, 1000, 400), (0, 2, 2000, 100), (1, 2, 2000, 300)
    text = words(reported(counted([column, "g"], *cells), happened="made an injury claim"))
    assert (f"The model draws on {column}" in text) == is_said


def test_most_are_called_unaffected_only_where_both_samples_say_so():
    past = counted("g", (1, 600, 500), (2, 6400, 180))
    rare = counted("g", (1, 600, 150), (2, 6400, 180))
    test = counted("g", (1, 12, 5), (2, 500, 14))
    assert "most are not" not in words(reported(past, test, happened="committed fraud"))
    assert "most are not" in words(reported(rare, test, happened="committed fraud"))


def test_the_share_left_to_other_segments_does_not_rest_on_a_few_tested_cases():
    past, test = counted("g", (1, 600, 60), (2, 6400, 18)), counted("g", (1, 35, 3), (2, 500, 1))
    text = words(reported(past, test, happened="committed fraud"))
    assert "On past customers, the other segments held 23%" in text


def test_an_amount_that_does_not_add_up_has_no_total():
    report = on_a_number(rising_with("area"), aim="lower", columns={"y": "blood pressure"})
    assert "have the highest average" in words(report) and "of the total" not in words(report)


def test_a_year_of_study_is_no_period():
    assert "Plan on about" in words(on_a_number(rising_with("year", 1, 5)))


def test_every_pair_that_changed_places_is_named():
    def rows(each, *averages):
        kinds = np.repeat(range(len(averages)), each)
        amounts = np.take(averages, kinds) + np.tile(np.linspace(-130, 130, each), len(averages))
        return pd.DataFrame({"g": kinds, "y": amounts})

    past, test = rows(3000, 400, 360, 290, 240), rows(30, 378, 382, 263, 267)
    tree = DecisionTreeRegressor().fit(past[["g"]], past.y)
    report = explainer.explain(tree, data=past, test=test, target="y")
    assert len(report.to_dict()["segments"]) == 4
    assert "Segments A to D changed places" in words(report)

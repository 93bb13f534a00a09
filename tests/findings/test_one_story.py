"""Page one's headline, table and advice are about one set of cases, on counts set by hand."""

import numpy as np
import pandas as pd
import pytest
from commands import words
from hand_counts import counted, page_one, reported
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import explainer


def table_of(report):
    return page_one(report)[2]


def test_a_lesser_segment_that_fell_gives_up_its_line_and_the_page_says_so():
    past = counted("g", (1, 600, 360), (2, 900, 270), (3, 2400, 120), (4, 150, 90))
    test = counted("g", (1, 300, 180), (2, 450, 135), (3, 1200, 60), (4, 75, 4))
    fell, held = reported(past, test), reported(past, test.assign(y=test.y | (test.g == 4)))
    assert len(table_of(fell).rows) == len(table_of(held).rows) - 1
    assert "A group that stood out at first, but not in the test" in words(fell)
    assert "stood out at first" not in words(held)
    assert sum(segment["cases"] for segment in fell.to_dict()["segments"]) == len(past)


def test_the_fall_of_the_main_segment_is_not_hidden():
    past = counted("g", (1, 600, 360), (2, 200, 80), (3, 2400, 120), (4, 900, 135))
    test = counted("g", (1, 300, 20), (2, 100, 40), (3, 1200, 60), (4, 450, 68))
    text = words(reported(past, test))
    assert "Segment A went from 60% to 6.7%" in text and "stood out at first" not in text


def with_an_incentive():
    cells = (0.0, 500, 175), (0.09, 450, 320), (0.9, 450, 330), (2.2, 800, 696)
    return counted(["incentive"], *cells)


@pytest.mark.parametrize(
    ("happened", "config"), [("were vaccinated", {}), ("called", {"aim": "raise"})]
)
def test_an_outcome_that_is_hoped_for_is_told_from_the_side_that_lags(happened, config):
    report = reported(with_an_incentive(), happened=happened, **config)
    headline, lead, table = page_one(report)[:3]
    assert headline.text.startswith("Customers with no incentive were less than half as likely")
    assert f"Of these 500 customers (segment C), 35% {happened}, against 79% of the" in lead.text
    assert [row.cells[0].tone for row in table.rows] == ["grey", "grey", "accent"]
    assert "Aim support at customers with no incentive." in words(report)


def test_a_common_outcome_that_may_be_wanted_or_not_puts_no_segment_first():
    text = words(reported(with_an_incentive(), happened="called"))
    assert "Plan on about 87% in segment A, 72% in B and 35% in C." in text
    assert "Where to act" not in text


def test_the_aim_is_one_of_two_words():
    with pytest.raises(explainer.ExplainerError, match=r'no aim "rise".*raise'):
        reported(with_an_incentive(), aim="rise")


def test_no_effort_is_aimed_at_a_segment_below_the_overall_rate():
    cells = (1, 1, 750, 525), (1, 2, 1250, 550), (1, 3, 900, 170), (0, 3, 2400, 155)
    report = reported(counted(["monthly", "g"], *cells))
    assert "Where to act: segments A and B" in words(report)


def test_segments_that_have_either_of_two_signs_are_named_by_both():
    cells = (1, 0, 300, 150), (1, 1, 60, 30), (0, 1, 300, 135), (0, 0, 3000, 150)
    rows = counted(["fever", "cough"], *cells)
    headline, lead = page_one(reported(rows))[:2]
    assert headline.text.startswith("Customers with a fever or with a cough were about ten times")
    assert f"these {((rows.fever + rows.cough) > 0).sum()} customers" in lead.text


def test_a_gap_by_a_protected_trait_is_said_in_a_sentence():
    cells = (1, 0, 800, 400), (1, 1, 800, 240), (0, 0, 2000, 300), (0, 1, 2000, 100)
    rows = counted(["late", "minority"], *cells)
    rates = (100 * rows.groupby("minority").y.mean()).round().astype(int)
    said = f"By minority, the rate was {rates[0]}% for “no”, against {rates[1]}% for “yes”."
    assert said in words(reported(rows))


@pytest.mark.parametrize(("column", "asks"), [("length_of_stay", True), ("weight", False)])
def test_a_length_of_time_that_a_death_would_end_is_questioned(column, asks):
    rows = counted([column], (1, 300, 240), (2, 300, 120), (9, 2000, 300))
    assert ("But first ask when" in words(reported(rows, happened="died"))) == asks


def test_a_share_can_be_shown_as_a_percentage_and_its_rule_stays_exact():
    rows = counted(["ratio"], (0.2, 2000, 200), (0.6, 600, 360))
    report = reported(rows, columns={"ratio": {"percent": True}})
    assert table_of(report).rows[0].cells[1].chips == ("Ratio: over 40%",)
    assert "0.4" in report.text()


@pytest.mark.parametrize("seed", range(5))
def test_a_cut_that_page_one_rounds_moves_no_row(seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame({"spend": random.choice(random.uniform(10, 99, 12).round(3), 1500)})
    rows["y"] = random.random(1500) < np.where(rows.spend > rows.spend.median(), 0.6, 0.1)
    tree = DecisionTreeClassifier(max_depth=1).fit(rows[["spend"]], rows.y)
    top = table_of(explainer.explain(tree, data=rows, config={"focus": "True"})).rows[0]
    cut = float(
        top.cells[1]
        .chips[0]
        .removeprefix("Spend: over ")
        .removeprefix("Spend: ")
        .removesuffix(" or more")
    )
    assert ((rows.spend > cut) == (rows.spend > tree.tree_.threshold[0])).all()


def test_only_the_averages_that_held_are_planned_on():
    def amounts(count, *levels):
        noise = np.tile(np.linspace(-100, 100, count), 3)
        return pd.DataFrame(
            {"g": np.repeat([1, 2, 3], count), "y": np.repeat(levels, count) + noise}
        )

    past, test = amounts(300, 300, 200, 100), amounts(100, 400, 201, 101)
    tree = DecisionTreeRegressor().fit(past[["g"]], past.y)
    text = words(explainer.explain(tree, data=past, test=test, target="y"))
    assert "Plan on about 201 in segment B and 101 in C." in text
    assert "The figure for segment A is too rough" in text


def test_no_plan_rests_on_a_handful_of_cases_in_the_test():
    past = counted("g", (1, 900, 720), (2, 1200, 720), (3, 300, 30))
    test = counted("g", (1, 300, 240), (2, 400, 240), (3, 10, 1))
    text = words(reported(past, test, "called"))
    assert "Plan on about 80% in segment A and 60% in B." in text
    assert "Too few customers were tested in segment C" in text


def test_the_lowest_segment_is_the_subject_where_it_alone_differs_more_clearly():
    cells = (0.0, 470, 160), (0.09, 420, 280), (1.5, 1280, 1075)
    headline, lead = page_one(reported(counted(["incentive"], *cells), aim="raise"))[:2]
    assert headline.text.startswith("Customers with no incentive were less than half as likely")
    assert "Of these 470 customers (segment C), 34%" in lead.text


def test_the_title_of_the_table_never_counts_another_sample_than_its_rows():
    past = counted("g", (1, 600, 420), (2, 900, 180), (3, 2400, 120))
    weaker = counted("g", (1, 300, 120), (2, 450, 90), (3, 1200, 60))
    assert "58% of the 720 who left" in table_of(reported(past)).title
    assert table_of(reported(past, weaker)).title.endswith("runs from 5% to 70%")


def test_a_sliver_is_not_passed_off_as_the_finding():
    report = reported(counted("g", (1, 100, 100), (2, 2000, 960), (3, 2000, 840)))
    assert page_one(report)[0].text.endswith("holds just 5.3% of those who left")
    assert "Build no plan on it." in words(report)


def test_a_death_is_neither_forecast_nor_put_to_a_trial():
    past = counted(["discount", "age"], (0, 80, 400, 160), (0, 30, 800, 96), (1, 30, 3000, 60))
    grave, usual = (words(reported(past, happened=phrase)) for phrase in ("died", "left"))
    assert "Run a trial on discount" in usual and ", expect about" in usual
    assert "trial" not in grave.lower() and ", expect about" not in grave


def test_the_map_says_why_a_first_segment_has_the_other_colour():
    rare = words(reported(counted("g", (0, 400, 240), (1, 600, 270), (2, 900, 90), (3, 2400, 48))))
    usual = words(reported(counted("g", (1, 600, 420), (2, 900, 90), (3, 2400, 48))))
    assert "It does not flag segment B, which still stands out against the overall 15%" in rare
    assert "It does not flag" not in usual


def test_page_one_warns_where_the_models_own_verdicts_would_lose_money():
    past = counted("g", (1, 1100, 720), (2, 1400, 590), (3, 1300, 130))
    report = reported(past, costs={"missed": 15, "false_alarm": 4})
    assert "Do not go by the model’s own yes or no" in words(report)
    annex = [section.name for section in report._pages.sections() if section.in_annex]
    assert "line" in annex


def test_a_short_note_stands_under_the_lead_and_a_long_one_at_the_foot():
    past = counted("g", (1, 600, 420), (2, 900, 180), (3, 2400, 120))
    assert page_one(reported(past, note="Generated rows."))[2].text == "Generated rows."
    assert page_one(reported(past, note="Generated rows. " * 12))[-1].opening == "Note."


def test_a_column_that_the_sender_knew_beforehand_is_no_leak():
    past = counted(["bill"], (1, 600, 600), (2, 900, 0))
    assert "too good to be true" in words(reported(past))
    cleared = reported(past, columns={"bill": {"known_beforehand": True}})
    assert "too good to be true" not in words(cleared)
    assert "leak" not in [warning["kind"] for warning in cleared.to_dict()["warnings"]]


def test_the_margin_of_a_percentage_stops_at_a_hundred():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"g": np.repeat([1, 2, 3], 120)})
    rows["y"] = np.where(rows.g == 3, 100.0, 40 + 15 * rows.g + random.normal(0, 4, 360))
    rows.loc[[240, 243], "y"] = 70.0
    past, test = rows[rows.index % 3 > 0], rows.iloc[::3]
    tree = DecisionTreeRegressor(max_depth=2).fit(past[["g"]], past.y)

    def ends(unit):
        config = {"columns": {"y": {"unit": unit}}}
        report = explainer.explain(tree, data=past, test=test, target="y", config=config)
        (rules,) = (each for each in report._pages.sections() if each.name == "rules")
        return [float(row.cells[-1].detail.split()[-1]) for row in rules.blocks[1].rows]

    assert max(ends("%")) == 100 < max(ends("kg"))


def test_a_side_that_is_nearly_all_blanks_is_not_told_as_its_range():
    cells = (30.0, 900, 180), (60.0, 900, 90), (95.0, 10, 8), (np.nan, 500, 400)
    text = words(reported(counted(["age"], *cells)))
    assert "mostly those whose age is missing" in text and "check the records first" in text


def test_labels_that_end_in_an_open_band_are_joined_without_a_second_end():
    rows = counted(["children"], (0, 500, 50), (1, 400, 240), (2, 400, 240), (3, 400, 240))
    rows["children"] = rows.children.map({0: "0", 1: "1", 2: "2", 3: "3 or more"})
    report = explainer.explain(rows, target="y", config={"case": "household", "happened": "left"})
    assert "Children: 1 or more" in words(report) and "to 3 or more" not in words(report)

"""Which segments page one puts first, on tables whose counts are set by hand."""

import numpy as np
import pandas as pd
from commands import words
from public_data import table
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import explainer


def counted(*cells):
    """Each cell is a group's rows, and how many of them churned."""
    group = np.repeat(np.arange(1, len(cells) + 1), [rows for rows, _ in cells])
    churn = np.concatenate([np.arange(rows) < hits for rows, hits in cells])
    return pd.DataFrame({"g": group, "churn": churn})


def said(past, test=None, **options):
    tree = DecisionTreeClassifier().fit(past[["g"]], past.churn)
    return words(explainer.explain(tree, data=past, test=test, target="churn", **options))


def test_a_segment_that_falls_but_is_still_the_highest_is_not_told_to_wait():
    past = counted((200, 180), (400, 120), (3400, 100))
    text = said(past, counted((200, 44), (400, 76), (3400, 120)))
    assert "left out" not in text and "Where to act: segments A and B" in text


def test_a_top_segment_that_collapses_is_named_in_the_box_on_trust():
    text = said(
        counted((400, 200), (400, 160), (3200, 160)), counted((200, 8), (200, 80), (1600, 80))
    )
    assert "Segment A went from 50% to 4%." in text and "The pattern held" not in text


def test_a_segment_below_average_stays_if_acting_on_it_pays():
    past, test = counted((400, 240), (1500, 150), (100, 1)), counted((100, 60), (375, 37), (25, 0))
    text = said(past, test, config={"costs": {"missed": 200, "false_alarm": 10}})
    assert "Acting on segments A and B saves" in text


def test_a_gap_that_could_be_luck_is_not_acted_on_for_want_of_a_test():
    assert "Where to act" not in said(counted((800, 390), (24, 11)))


def test_a_few_rows_give_no_figure_and_are_not_located():
    past = counted((400, 240), (1500, 150))
    assert "of the 2 churn" not in said(past, counted((2, 2), (1, 0)))
    assert "Where to act" not in said(counted((100, 3), (400, 0)))


def test_no_is_not_called_unmarked_where_there_is_a_third_answer():
    rows = counted((600, 300), (600, 60), (600, 30))
    rows["security"] = rows.pop("g").map({1: "no", 2: "yes", 3: "no internet"})
    text = words(explainer.explain(rows, target="churn"))
    assert "where security was “no”" in text and "not marked" not in text


def test_figures_that_are_no_closer_than_a_guess_do_not_get_a_finding_for_a_headline():
    random = np.random.default_rng(0)
    past, rooms = (pd.DataFrame({"rooms": random.integers(1, 6, n)}) for n in (900, 300))
    tree = DecisionTreeRegressor(max_depth=2).fit(past, 30 * past.rooms - 60)
    price = 10 * rooms.rooms + random.normal(0, 5, 300)
    assert (tree.predict(rooms) - price).abs().mean() > (price - price.median()).abs().mean()
    text = words(explainer.explain(tree, test=(rooms, price)))
    assert "it is no closer than a guess" in text and "Base plans on" not in text


def test_medians_are_not_called_averages():
    random = np.random.default_rng(0)
    rooms = pd.DataFrame({"rooms": random.integers(1, 6, 900)})
    tree = DecisionTreeRegressor(criterion="absolute_error", max_depth=2)
    text = words(explainer.explain(tree.fit(rooms, rooms.rooms * random.lognormal(4, 1, 900))))
    assert "averaged" not in text and "Average" not in text


def test_a_small_lead_that_could_be_luck_is_not_called_no_lead():
    past = counted((400, 240), (400, 160))
    assert "it is no better than a guess" in said(past, counted((40, 20), (40, 20)))
    assert "it has not been shown to beat a guess" in said(past, counted((40, 22), (40, 19)))


def test_a_model_that_flags_nearly_everyone_is_set_against_a_guess():
    rows = counted((1800, 1440), (200, 90))
    text = said(rows, rows.sample(frac=0.9, random_state=0), config={"focus": "True"})
    assert "little better than a guess" in text and "always guessing" in text


def test_the_next_segment_is_named_where_it_holds_what_the_first_miss():
    past = counted((1000, 900), (400, 130), (1800, 10))
    assert "Segment B comes next." in said(past, counted((300, 280), (120, 50), (600, 2)))
    assert "comes next" not in said(past, counted((300, 280), (120, 3), (600, 12)))


def test_a_second_segment_that_collapses_is_not_dropped_in_silence():
    text = said(
        counted((400, 320), (400, 276), (3200, 100)), counted((200, 160), (200, 30), (1600, 80))
    )
    assert "Segment B went from 69% to 15%" in text and "Reliable enough" not in text


def test_a_segment_that_stops_paying_is_said_to_and_the_saving_names_the_others():
    past, test = (
        counted((400, 320), (400, 280), (3200, 100)),
        counted((200, 84), (200, 140), (1600, 60)),
    )
    text = said(past, test, config={"costs": {"missed": 100, "false_alarm": 100}})
    assert "acting on it did not pay in the test" in text and "Acting on segment B saves" in text


def test_a_slight_gap_is_not_aimed_at_whatever_the_sender_decides():
    past, test = counted((2000, 1060), (6000, 2520)), counted((1000, 530), (3000, 1260))
    for config in ({}, {"action": "Call them."}):
        text = said(past, test, config=config)
        assert "too small to target by" in text and "stands out" not in text


def test_a_code_is_not_called_higher():
    rows = counted((600, 360), (600, 240), (600, 120))
    assert "Higher g, lower churn rate" in said(rows)
    text = said(
        rows, config={"columns": {"g": {"labels": {"1": "first", "2": "second", "3": "third"}}}}
    )
    assert "By g: the churn rate is highest for" in text and "Higher g" not in text


def test_more_often_than_not_must_hold_in_the_test_too():
    past = counted((400, 280), (3000, 300), (400, 240))
    config = {"happened": "left", "focus": "True", "columns": {"g": "the " + "very " * 14 + "name"}}
    for hits, is_said in ((120, True), (90, False)):
        text = said(past, counted((200, 140), (1500, 150), (200, hits)), config=config)
        assert ("left more often than not" in text) == is_said


def test_sound_averages_of_a_skewed_number_are_kept_though_the_median_is_closer():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"rooms": random.integers(1, 6, 12_000)})
    rows["claim"] = rows.rooms * random.lognormal(4, 0.95, 12_000)
    past, test = rows[:8000], rows[8000:]
    tree = DecisionTreeRegressor(max_depth=2).fit(past[["rooms"]], past.claim)
    error = (tree.predict(test[["rooms"]]) - test.claim).abs().mean()
    assert error > (test.claim - past.claim.median()).abs().mean()
    text = words(explainer.explain(tree, data=past, test=test))
    assert "Average claim was" in text and "no closer than a guess" in text
    assert "set it aside" not in text and "Reliable enough" not in text


def test_the_next_high_segment_comes_first_where_the_highest_fell():
    past = counted((400, 360), (800, 440), (800, 80))
    text = said(past, counted((100, 33), (400, 220), (400, 130)), config={"focus": "True"})
    assert "Segment A is left out" in text and ": segment B" in text and "Reliable" not in text


def test_the_box_is_not_green_where_no_segment_held():
    names = ["years_college", "honors", "years_experience", "has_email_address", "volunteer"]
    names += ["computer_skills", "military", "employment_holes"]
    rows = table("openintro", "resume")[[*names, "received_callback"]]
    train, test = train_test_split(rows, random_state=42)
    tree = DecisionTreeClassifier(max_depth=4, min_samples_leaf=20, random_state=0)
    tree.fit(train[names], train.received_callback)
    text = words(explainer.explain(tree, data=train, test=test, target="received_callback"))
    assert "No kind of case stood out reliably" in text and "do not target by segment" in text
    assert "Segment B went from 16% to 7.6%" in text
    assert "Reliable" not in text and "What matters most:" not in text


def test_a_wide_gap_between_two_halves_is_not_called_a_guess():
    text = said(counted((3000, 1260), (3000, 780)), counted((1000, 420), (1000, 260)))
    assert "no better than" not in text and "Reliable for segments" in text


def test_a_raised_segment_joins_the_first_if_one_condition_then_names_them():
    cells = (1600, 450), (1800, 425), (4200, 670)
    rows = counted(*cells)
    rows["airport"], rows["airline"] = np.where(rows.g < 3, "east", "west"), rows.pop("g") % 2
    rows.loc[rows.airport == "west", "airline"] = np.arange(4200) % 2
    X = rows.assign(airport=rows.airport == "east")[["airport", "airline"]]
    tree = DecisionTreeClassifier().fit(X, rows.churn)
    test = X.iloc[::2].reset_index(drop=True), rows.churn.iloc[::2].reset_index(drop=True)
    report = explainer.explain(tree, data=(X, rows.churn), test=test)
    assert "Where to act: segments A and B" in words(report)


def test_a_segment_known_only_by_a_gap_in_the_records_is_to_be_checked_not_acted_on():
    rows = counted((600, 540), (900, 300), (1500, 300))
    rows["angina"] = rows.pop("g").map({1: "not known", 2: "yes", 3: "no"})
    text = words(explainer.explain(rows, target="churn"))
    assert "Find out why angina was not known" in text and "Use it with care" in text
    assert "Aim prevention" not in text


def test_a_condition_that_only_keeps_out_a_small_earlier_segment_is_left_unsaid():
    rows = counted((200, 180), (400, 200), (3400, 170))
    late = (rows.g == 2) | ((rows.g == 1) & (rows.index % 2 == 0))
    X = pd.DataFrame({"refused": rows.g == 1, "late": late})
    tree = DecisionTreeClassifier(max_leaf_nodes=3).fit(X, rows.churn)
    table = explainer.explain(tree, data=(X, rows.churn))._pages.sections()[0].blocks[2]
    who = table.rows[1].cells[1]
    assert (who.chips, who.detail, who.tone) == (("Late: yes",), "except those in A", "accent")


def test_segments_with_a_few_cases_in_the_test_get_no_figure_from_it():
    past = counted((200, 172), (400, 80), (1400, 70))
    text = said(past, counted((4, 3), (20, 4), (60, 3)))
    assert "The test could not check the segments." in text and "75%" not in text
    assert "Promising, but the test was small" in text

"""Page one on awkward counts, set by hand, where a usual sentence would be false."""

import numpy as np
import pytest
from commands import words
from hand_counts import counted, page_one, reported
from sklearn.tree import DecisionTreeClassifier

import explainer


def test_either_of_two_conditions_with_no_short_name_is_told_as_two_kinds():
    names = ["complaint raised with the branch manager", "direct debit cancelled in the quarter"]
    past = counted(names, (1, 0, 300, 210), (1, 1, 60, 42), (0, 1, 300, 195), (0, 0, 3000, 150))
    test = counted(names, (1, 0, 150, 98), (1, 1, 30, 20), (0, 1, 150, 102), (0, 0, 1500, 75))
    headline = page_one(reported(past, test))[0]
    assert headline.text == "Two kinds of customer left more often than not"


@pytest.mark.parametrize(("blanks", "is_mostly_blank"), [(100, False), (600, True)])
def test_blanks_are_judged_in_the_sample_that_counted_them(blanks, is_mostly_blank):
    def rows(times):
        cells = (30.0, 900, 90), (60.0, 900, 108), (95.0, 150, 120), (np.nan, blanks, 0.8 * blanks)
        return counted(["age"], *((age, times * n, times * hits) for age, n, hits in cells))

    tree = DecisionTreeClassifier(max_depth=1).fit(rows(1)[["age"]], rows(1).y)
    report = explainer.explain(tree, test=rows(2).iloc[7:], target="y", config={"focus": "True"})
    assert ("whose age is missing" in words(report)) == is_mostly_blank
    assert "Counted in the test, one factor at a time. " in words(report)


def test_the_lowest_segment_is_the_finding_where_only_it_held():
    past = counted("g", (1, 200, 120), (2, 1400, 460), (3, 400, 20))
    test = counted("g", (1, 100, 36), (2, 700, 266), (3, 200, 10))
    text = words(reported(past, test, "passed"))
    assert "Customers whose g was 3 or more were far less likely to pass" in text
    assert "Where to act: segment C" in text and "Segment A went from 60% to 36%" in text


def test_a_handful_in_the_test_gets_no_result_and_no_bill():
    past = counted("g", (1, 300, 240), (2, 900, 90), (3, 900, 45))
    test = counted("g", (1, 3, 3), (2, 300, 30), (3, 300, 15))
    text = words(reported(past, test, costs={"missed": 10, "false_alarm": 4}))
    assert "the model flagged fewer than 5 customers" in text
    assert "3 of the 48" not in text and "Rightly flagged" not in text
    assert "Acting on segment A" not in text


def with_three_outcomes(labels, *cells):
    """Each cell is a seat belt's code, then the rows of each label."""
    rows = counted(["seat belt"], *((code, n, 0) for code, *counts in cells for n in counts))
    sizes = [n for _, *counts in cells for n in counts]
    return rows.assign(y=np.repeat(labels * len(cells), sizes))


def test_a_pure_segment_with_few_in_the_test_is_not_called_a_mix():
    labels = ["a", "b", "c"]
    past = with_three_outcomes(labels, (1, 450, 30, 20), (2, 30, 450, 20), (3, 0, 0, 100))
    test = with_three_outcomes(labels, (1, 180, 12, 9), (2, 13, 170, 8), (3, 0, 0, 3))
    tree = DecisionTreeClassifier().fit(past[["seat belt"]], past.y)
    text = words(explainer.explain(tree, data=past, test=test, target="y"))
    assert "Expect mostly" in text and "Allow for a mix" not in text


@pytest.mark.parametrize(("worst", "is_tried"), [("died", False), ("slow", True)])
def test_no_trial_is_advised_where_one_of_the_outcomes_is_grave(worst, is_tried):
    labels = ["fine", "shaken", worst]
    past = with_three_outcomes(labels, (0, 100, 200, 700), (1, 700, 200, 100), (2, 100, 700, 200))
    tree = DecisionTreeClassifier().fit(past[["seat belt"]], past.y)
    text = words(explainer.explain(tree, data=past, test=past.iloc[::2], target="y"))
    assert ("Run a trial on seat belt" in text) == is_tried


def test_support_is_not_aimed_by_a_protected_trait():
    cells = (1, 0, 900, 810), (1, 1, 300, 270), (0, 0, 900, 540), (0, 1, 400, 80)
    text = words(reported(counted(["tutor", "minority"], *cells), happened="passed"))
    assert "review it before acting" in text and "Aim support" not in text


def test_the_senders_action_has_no_rival_and_only_its_first_sentence_is_bold():
    past = counted("g", (1, 1200, 1020), (2, 500, 350), (3, 500, 150))
    report = reported(past, happened="passed", action="Call no. 3 first. It costs little.")
    ((box,), _) = page_one(report)[-1].sides
    (own,) = box.paragraphs
    assert (own.opening, own.text) == ("Call no. 3 first.", "It costs little.")


def test_a_korean_cut_at_zero_keeps_its_copula():
    past = counted(["잔액"], (0.0, 500, 350), (0.09, 450, 90), (0.9, 450, 45), (2.2, 800, 80))
    report = reported(past, happened="이탈한", lang="ko", case="고객")
    assert page_one(report)[0].text.startswith("잔액이 0인 고객")

"""What page one says, recounted from the rows by the conditions that it prints."""

import re

import numpy as np
import pandas as pd
import printed
import pytest
from commands import words
from public_data import fitted, split, table
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import explainer
from explainer.words.blocks import BarChart, Callout, flattened

NAMES = ["age", "calls", "spend"]
BOUNDS = {
    r"(?:over|above) ([\d.]+)": np.greater,
    r"(?:up to|at most) ([\d.]+)": np.less_equal,
    r"under ([\d.]+)": np.less,
    r"(?:from|at least) ([\d.]+)": np.greater_equal,
    r"([\d.]+) or more": np.greater_equal,
    r"([\d.]+) or less": np.less_equal,
    r"(?<!up )\b([\d.]+) to [\d.]+": np.greater_equal,
    r"[\d.]+ to ([\d.]+)": np.less_equal,
    r"^([\d.]+)$": np.equal,
}


def generated(seed, count, kind):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "age": random.integers(18, 80, count),
            "calls": random.poisson(2, count),
            "spend": random.gamma(4, 10, count).round(1),
        }
    )
    score = (rows.age < 40) * 1.5 + 0.5 * rows.calls + rows.spend / 40 + random.normal(size=count)
    if kind == "number":
        return rows.assign(result=(100 + 40 * score).round())
    if kind == "two":
        return rows.assign(result=np.where(score > 3.5, "left", "stayed"))
    return rows.assign(result=np.array(["low", "mid", "high"])[np.digitize(score, [2, 3.3])])


def meeting(rows, name, answer):
    tests = [
        compare(rows[name.lower()], float(found[1]))
        for pattern, compare in BOUNDS.items()
        if (found := re.search(pattern, answer.lower()))
    ]
    assert tests, answer
    return np.logical_and.reduce(tests)


def named_by(text, rows):
    """The cases that a headline names, as in "cases aged up to 39 where calls are 3 or more"."""
    text = re.split(r", against|: |; ", text.split("cases ", 1)[1])[0].replace("aged", "age")
    joint = r"(?: and)?(?: with| where)? (?:age|calls|spend) "
    parts = re.findall(rf"(age|calls|spend) (?:is |are |of )?(.*?)(?={joint}|$)", text)
    assert parts, text
    return np.logical_and.reduce([meeting(rows, *part) for part in parts])


def lettered(text, report, rows):
    """The cases in the segments that some text lists, as in "A and B" or "A to C"."""
    letters = re.findall(r"\b[A-F]\b", text)
    if re.search(r"\b[A-F] to [A-F]\b", text):
        letters = map(chr, range(ord(letters[0]), ord(letters[1]) + 1))
    found, letters = report.to_dict(), set(letters)
    groups = [n for s in found["segments"] if s["name"] in letters for n in s["groups"]]
    return np.isin(printed.group_positions(found, rows) + 1, groups)


def figure(text):
    return float(text.rstrip("%").replace(",", ""))


def reported(seed, kind):
    train, test = generated(seed, 3000, kind), generated(seed + 50, 1500, kind)
    maker = DecisionTreeRegressor if kind == "number" else DecisionTreeClassifier
    tree = maker(max_leaf_nodes=5 + 2 * seed, min_samples_leaf=30, random_state=0)
    tree.fit(train[NAMES], train.result)
    return explainer.explain(tree, data=train, test=test), train, test


def first_page(report):
    return list(flattened(report._pages.sections()[0].blocks))


def trust_box(report):
    return [block for block in first_page(report) if isinstance(block, Callout)][1]


def printed_level(rows):
    if rows.result.dtype.kind == "f":
        return pytest.approx(rows.result.mean(), abs=0.51)
    return pytest.approx(100 * (rows.result == "left").mean(), abs=0.51)


@pytest.mark.parametrize("kind", ["two", "three", "number"])
@pytest.mark.parametrize("seed", range(5))
def test_the_printed_conditions_hold_just_the_segment(seed, kind):
    report, train, _ = reported(seed, kind)
    rows = [row for row in first_page(report)[2].rows if not row.is_total]
    meets = {}
    for mark, who, *_ in (row.cells for row in rows):
        chips = [chip.split(": ") for chip in who.chips if ": " in chip]
        meets[mark.mark] = np.logical_and.reduce(
            [np.full(3000, True)] + [meeting(train, *c) for c in chips]
        )
    for row, segment in zip(rows, report.to_dict()["segments"], strict=True):
        mark, who = row.cells[:2]
        is_unnamed = ": " not in who.chips[0]
        others = set(meets) - {mark.mark} if is_unnamed else re.findall(r"\b[A-F]\b", who.detail)
        inside = meets[mark.mark]
        for letter in others:
            inside = inside & ~meets[letter]
        assert inside.sum() == segment["cases"]


@pytest.mark.parametrize("kind", ["two", "number"])
@pytest.mark.parametrize("seed", range(5))
def test_the_totals_equal_a_recount(seed, kind):
    report, train, test = reported(seed, kind)
    table = first_page(report)[2]
    tested = next(n for n, column in enumerate(table.columns) if "test" in column.head)
    totals = [row.cells for row in table.rows if row.is_total]
    assert totals[-1][1].text == "All cases"
    for cells in totals:
        letters = "A to F" if cells is totals[-1] else cells[1].text
        past, new = (rows[lettered(letters, report, rows)] for rows in (train, test))
        assert figure(cells[2].text) == len(past)
        assert figure(cells[3].text) == printed_level(past)
        assert figure(cells[tested].text) == printed_level(new)


@pytest.mark.parametrize("seed", range(5))
def test_what_is_said_of_the_first_segments_equals_a_recount(seed):
    report, train, test = reported(seed, "two")
    headline, lead, *_ = first_page(report)
    opening, held = f"{headline.text} {lead.text}", trust_box(report).paragraphs[0].text
    rate, letters, rest = re.search(r"([\d.]+)% in segments? (.*?), .*?([\d.]+)%", held).groups()
    first, tested = (lettered(letters, report, rows) for rows in (train, test))
    assert (float(rate), float(rest)) == (printed_level(test[tested]), printed_level(test[~tested]))
    size, share = re.search(
        r"(\d+)% of (?:all )?cases(?:, but| account for) (\d+)%", opening
    ).groups()
    assert float(size) == pytest.approx(100 * first.mean(), abs=0.51)
    assert float(share) == pytest.approx(100 * first[train.result == "left"].mean(), abs=0.51)
    if "account for" not in headline.text and "in segment" not in headline.text:
        assert (named_by(headline.text, train) == first).all()
    advice = next(b for b in first_page(report) if isinstance(b, Callout)).paragraphs[0].text
    figures = [float(each) for each in re.findall(r"([\d.]+)%", advice.partition(". ")[0])]
    if "expect" in advice.lower():
        rates = [printed_level(train[first]), printed_level(test[tested])]
        assert figures in (rates[:1], rates, rates[::-1])


@pytest.mark.parametrize("seed", range(5))
def test_the_headline_about_a_number_equals_a_recount(seed):
    report, train, _ = reported(seed, "number")
    headline = first_page(report)[0].text
    level, rest = re.search(r"averaged (\d+) for .*, against (\d+) for the rest", headline).groups()
    inside = named_by(headline, train)
    assert (int(level), int(rest)) == (printed_level(train[inside]), printed_level(train[~inside]))


@pytest.mark.parametrize("kind", ["two", "number"])
@pytest.mark.parametrize("seed", range(5))
def test_the_contrasts_equal_a_recount(seed, kind):
    report, train, _ = reported(seed, kind)
    blocks = first_page(report)
    charts = [block for block in blocks if isinstance(block, BarChart)]
    assert len(charts) >= 2
    for name, bar in ((chart.title, bar) for chart in charts for bar in chart.bars):
        inside = meeting(train, name, bar.label)
        assert float(bar.text.rstrip("%")) == printed_level(train[inside])


def test_a_few_extreme_cases_do_not_make_the_headline():
    train, test = split(table("carData", "Mroz", ["lwg"]))
    tree = fitted(DecisionTreeClassifier(max_depth=4, random_state=0), train, "lfp")
    report = explainer.explain(tree, data=train, test=test)
    assert min(segment["cases"] for segment in report.to_dict()["segments"]) >= 20
    found = report._pages.sections()[0].blocks[0].text
    assert "k5" in found


def test_what_matching_the_rest_would_save_equals_a_recount():
    train, test = (generated(seed, 3000, "two").drop(columns="age") for seed in (0, 1))
    tree = fitted(DecisionTreeClassifier(max_depth=2), train, "result")
    report = explainer.explain(tree, data=train, test=test)
    box = next(block for block in first_page(report) if isinstance(block, Callout))
    fewer = float(re.search(r"about (\d+) fewer in every 1,000", box.paragraphs[0].text)[1])
    letters = re.search(r"in segments? (.*?),", trust_box(report).paragraphs[0].text)[1]
    rest = train[~lettered(letters, report, train)]
    gap = (train.result == "left").mean() - (rest.result == "left").mean()
    assert fewer == pytest.approx(1000 * gap, rel=0.05)


def test_a_small_group_that_stands_far_out_is_not_lost_among_all_others():
    train, test = split(table("modeldata", "Sacramento")[["sqft", "price"]])
    tree = DecisionTreeRegressor(max_depth=3, min_samples_leaf=20, random_state=0)
    report = explainer.explain(fitted(tree, train, "price"), data=train, test=test)
    top = report.to_dict()["segments"][0]
    assert top["average"] >= train.nlargest(2 * top["cases"], "sqft").price.mean()


def test_the_box_is_not_green_where_most_of_the_outcome_is_missed():
    report = explainer.explain(table("modeldata", "attrition"), target="Attrition")
    box = trust_box(report)
    assert box.mood == "care" and "Do not use it to judge one case." in words(report)


def test_an_outcome_that_is_seldom_found_is_named_on_page_one():
    train, test = generated(0, 3000, "three"), generated(1, 1500, "three")
    for rows in (train, test):
        rows.loc[rows.index % 6 == 0, "result"] = "lost"
    tree = DecisionTreeClassifier(max_depth=3).fit(train[NAMES], train.result)
    report = explainer.explain(tree, data=train, test=test)
    assert "seldom_finds" in [warning["kind"] for warning in report.to_dict()["warnings"]]
    assert "0 of the 250 “lost” cases" in " ".join(p.text for p in trust_box(report).paragraphs)


def test_segments_that_change_places_in_the_test_are_named():
    train, test = split(table("carData", "Salaries"))
    tree = DecisionTreeRegressor(max_depth=3, min_samples_leaf=15, random_state=0)
    report = explainer.explain(fitted(tree, train, "salary"), data=train, test=test)
    first, second, *_ = report.to_dict()["segments"]
    assert first["test_average"] < second["test_average"]
    assert trust_box(report).mood == "care" and "A and B changed places" in words(report)


def test_a_ranking_that_is_right_only_at_the_top_is_not_called_a_guess():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"a": random.random(16_000), "b": random.random(16_000)})
    rows["result"] = random.random(16_000) < np.where(rows.a > 0.92, 0.16, 0.07)
    train, test = split(rows)
    tree = DecisionTreeClassifier(max_depth=1).fit(train[["a", "b"]], train.result)
    assert explainer.explain(tree, data=train, test=test).to_dict()["verdict"] == "ranks_only"


def test_segments_by_a_personal_trait_get_a_word_of_caution():
    rows = table("carData", "TitanicSurvival")
    assert "a personal trait (sex)" in words(explainer.explain(rows, target="survived"))
    assert "personal trait" not in words(
        explainer.explain(rows.drop(columns=["sex", "age"]), target="survived")
    )


def test_a_stand_in_cuts_at_numbers_that_people_would_say():
    rows = table("modeldata", "deliveries")[["time_to_delivery", "hour", "distance"]]
    X, y = rows[["hour", "distance"]], rows.time_to_delivery
    report = explainer.explain(GradientBoostingRegressor(random_state=0).fit(X, y), data=rows)
    cuts = {e for c in report._findings.tree.conditions[1:] for e in c.edges if np.isfinite(e)}
    assert np.mean([float(f"{cut:.3g}") == pytest.approx(cut) for cut in cuts]) > 0.8


def test_a_plain_count_that_another_column_reverses_is_called_misleading():
    rows = table("mosaicData", "Whickham")
    deaths = (rows.outcome == "Dead").groupby(rows.smoker).mean()
    assert deaths["Yes"] < deaths["No"]  # because the smokers were younger
    report = explainer.explain(fitted(LogisticRegression(), rows, "outcome"), data=rows)
    assert [b.title for b in first_page(report) if isinstance(b, BarChart)] == ["Age"]
    assert "Smoker: misleading by itself" in words(report)


def test_a_far_closer_equation_is_what_page_one_recommends():
    rows = table("openintro", "fastfood")[["calories", "total_fat", "total_carb", "protein"]]
    assert "estimate with the equation" in words(
        explainer.explain(rows.dropna(), target="calories")
    )


def test_our_own_trees_segments_have_test_averages_though_its_groups_are_small():
    rows = table("datasets", "airquality", ["Day", "Month"]).dropna()
    report = explainer.explain(rows, target="Ozone", max_leaves=12)
    segments = report.to_dict()["segments"]
    figures = [row.cells[-1].text for row in first_page(report)[2].rows if not row.is_total]
    assert any(each["test_average"] is None and each["test_cases"] >= 5 for each in segments)
    assert [figure != "–" for figure in figures] == [each["test_cases"] >= 5 for each in segments]

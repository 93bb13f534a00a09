"""What page one says, recounted from the rows by the conditions that it prints."""

import re
from functools import cache

import numpy as np
import pandas as pd
import printed
import pytest
from commands import words
from public_data import fitted, split, table
from sklearn.ensemble import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
)
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import explainer
from explainer.words.blocks import BarChart, Callout, flattened

NAMES = ["age", "calls", "spend"]
WORDS = ["twice", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
TIMES = {"two": 2} | {word: times for times, word in enumerate(WORDS, start=2)}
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
    """The cases that some text names, as in "cases aged up to 39 with 3 or more calls"."""
    text = re.sub(r"((?:up to |over )?\d+(?: or more| to \d+)?) calls", r"calls \1", text)
    text = text.split("cases ", 1)[1].replace("aged", "age").replace("no calls", "calls 0")
    joint = r"(?:,| and)?(?: with| where)? (?:age|calls|spend) "
    parts = re.findall(rf"(age|calls|spend) (?:was |were |of )?(.*?)(?={joint}|$)", text)
    assert parts, text
    return np.logical_and.reduce([meeting(rows, *part) for part in parts])


def in_the_lead(report, rows):
    """The cases that the line under the headline sets against the rest."""
    headline, lead = (block.text for block in first_page(report)[:2])
    if letters := re.search(r"\(segments? (.*?)\)", lead):
        return lettered(letters[1], report, rows)
    who = re.search(r"[Cc]ases (.*?)(?: were |$)", headline)[1]
    if not re.search("higher|lower|more calls|fewer", who):
        return named_by(f"cases {who}", rows)
    sizes = np.cumsum([segment["cases"] for segment in report.to_dict()["segments"]]).tolist()
    last = sizes.index(figure(re.search(r"[Tt]hese ([\d,]+)", lead)[1]))
    return lettered(f"A to {'ABCDEF'[last]}", report, rows)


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


@cache
def reported(seed, kind):
    train, test = generated(seed, 3000, kind), generated(seed + 50, 1500, kind)
    maker = DecisionTreeRegressor if kind == "number" else DecisionTreeClassifier
    model = maker(max_leaf_nodes=5 + 2 * seed, min_samples_leaf=30, random_state=0)
    if seed > 7:
        maker = GradientBoostingRegressor if kind == "number" else GradientBoostingClassifier
        model = maker(n_estimators=30, random_state=0)
    model.fit(train[NAMES], train.result)
    return explainer.explain(model, data=train, test=test), train, test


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
    rows = first_page(report)[2].rows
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
@pytest.mark.parametrize("seed", range(11))
def test_the_lead_equals_a_recount(seed, kind):
    report, train, _ = reported(seed, kind)
    lead, inside = first_page(report)[1].text, in_the_lead(report, train)
    count, rate, rest = map(figure, re.findall(r"\d[\d,]*(?:\.\d+)?", lead)[:3])
    assert count == inside.sum()
    assert (rate, rest) == (printed_level(train[inside]), printed_level(train[~inside]))


@pytest.mark.parametrize("kind", ["two", "number"])
@pytest.mark.parametrize("seed", range(11))
def test_the_headline_is_true_of_both_samples(seed, kind):
    report, train, test = reported(seed, kind)
    headline = first_page(report)[0].text
    for rows in (train, test):
        inside = in_the_lead(report, rows)
        outcome = rows.result if kind == "number" else rows.result == "left"
        level, rest = outcome[inside].mean(), outcome[~inside].mean()
        assert level > rest
        counts = [TIMES[word] for word in re.findall(r"\w+", headline) if word in TIMES]
        if "account" in headline:
            assert outcome[inside].sum() / outcome.sum() > 0.28
        elif "about" in headline:
            assert level / rest == pytest.approx(counts[0], rel=0.1)
        elif re.search(" as (high|likely)", headline):
            assert counts[0] <= level / rest
        elif rows is train and (gap := re.search(r"was (\d+) higher", headline)):
            assert int(gap[1]) == round(level) - round(rest)
        for word, name in re.findall(r"(higher|lower) (age|spend)", headline):
            is_above = rows[name][inside].mean() > rows[name][~inside].mean()
            assert is_above == (word == "higher")


@pytest.mark.parametrize("seed", range(11))
def test_what_is_said_of_the_first_segments_equals_a_recount(seed):
    report, train, test = reported(seed, "two")
    title = first_page(report)[2].title
    action = next(block for block in first_page(report) if isinstance(block, Callout))
    if "of all" in title:
        rows = test if title.startswith("In the test") else train
        first = lettered(title, report, rows)
        size, share = map(float, re.findall(r"([\d.]+)%", title))
        assert size == pytest.approx(100 * first.mean(), abs=0.51)
        assert share == pytest.approx(100 * first[rows.result == "left"].mean(), abs=0.51)
    advice = action.paragraphs[0]
    planned = re.findall(r"([\d.]+)% in (?:segment )?([A-F])", advice.opening)
    expected = re.findall(r"([\d.]+)%(?= of them|\.)", advice.text)
    for rate, letters in planned or [(expected[0], action.heading)]:
        assert float(rate) == printed_level(test[lettered(letters, report, test)])
    said = f"{first_page(report)[1].text} {trust_box(report).paragraphs[0].text}"
    rates = re.search(r"(?:again|narrower gap): ([\d.]+)% against ([\d.]+)%", said).groups()
    inside = in_the_lead(report, test)
    assert list(map(float, rates)) == [printed_level(test[inside]), printed_level(test[~inside])]


@pytest.mark.parametrize("seed", range(4))
def test_the_averages_to_plan_on_are_those_of_the_test(seed):
    report, _, test = reported(seed, "number")
    advice = next(b for b in first_page(report) if isinstance(b, Callout)).paragraphs[0].opening
    planned = re.findall(r"([\d.]+) in (?:segment )?([A-F])", advice)
    assert len(planned) == len(report.to_dict()["segments"])
    for average, letter in planned:
        assert float(average) == printed_level(test[lettered(letter, report, test)])


@pytest.mark.parametrize("seed", range(5))
def test_each_segments_commonest_outcome_equals_a_recount(seed):
    report, train, _ = reported(seed, "three")
    for mark, _, outcome, size, share, _ in (row.cells for row in first_page(report)[2].rows):
        counts = train.result[lettered(mark.mark, report, train)].value_counts()
        assert (outcome.text, figure(size.text)) == (counts.idxmax(), counts.sum())
        assert figure(share.text) == pytest.approx(100 * counts.max() / counts.sum(), abs=0.51)


@pytest.mark.parametrize("kind", ["two", "number"])
@pytest.mark.parametrize("seed", range(5))
def test_the_charts_along_a_column_and_their_titles_equal_a_recount(seed, kind):
    report, train, _ = reported(seed, kind)
    blocks = flattened(report._pages.sections()[1].blocks)
    _, *charts = (block for block in blocks if isinstance(block, BarChart))
    assert charts
    for chart in charts:
        name = re.search("|".join(NAMES), chart.title.lower())[0]
        bands = [meeting(train, name, bar.label) for bar in chart.bars]
        assert (np.sum(bands, axis=0) == 1).all() and len(bands) <= 5
        levels = [figure(bar.text) for bar in chart.bars]
        assert levels == [printed_level(train[band]) for band in bands]
        if way := re.search(r", (higher|lower) ", chart.title):
            assert levels == sorted(levels, reverse=way[1] == "lower")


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


def test_segments_with_no_short_name_leave_the_headline_to_the_main_factor():
    train, test = split(table("modeldata", "attrition"))
    forest = RandomForestClassifier(60, min_samples_leaf=5, random_state=0)
    config = {"case": "employee", "happened": "left", "columns": {"OverTime": "overtime"}}
    model = fitted(forest, train, "Attrition")
    report = explainer.explain(model, data=train, test=test, config=config)
    headline, lead = (block.text for block in first_page(report)[:2])
    assert headline.startswith("Employees with overtime were")
    for rows, text in ((train, lead), (test, trust_box(report).paragraphs[0].text)):
        rates = 100 * (rows.Attrition == "Yes").groupby(rows.OverTime).mean()
        said = [float(each) for each in re.findall(r"([\d.]+)%", text)[:2]]
        assert said == pytest.approx([rates["Yes"], rates["No"]], abs=0.51)


def test_a_few_extreme_cases_do_not_make_the_headline():
    train, test = split(table("carData", "Mroz", ["lwg"]))
    tree = fitted(DecisionTreeClassifier(max_depth=4, random_state=0), train, "lfp")
    report = explainer.explain(tree, data=train, test=test)
    assert min(segment["cases"] for segment in report.to_dict()["segments"]) >= 20
    found = report._pages.sections()[0].blocks[0].text
    assert "k5" in found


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
    assert "The model draws on sex" in words(explainer.explain(rows, target="survived"))
    assert "fairness" not in words(
        explainer.explain(rows.drop(columns=["sex", "age"]), target="survived")
    )


def test_a_stand_in_cuts_at_numbers_that_people_would_say():
    rows = table("modeldata", "deliveries")[["time_to_delivery", "hour", "distance"]]
    X, y = rows[["hour", "distance"]], rows.time_to_delivery
    report = explainer.explain(GradientBoostingRegressor(random_state=0).fit(X, y), data=rows)
    cuts = {e for c in report._findings.tree.conditions[1:] for e in c.edges if np.isfinite(e)}
    assert np.mean([float(f"{cut:.3g}") == pytest.approx(cut) for cut in cuts]) > 0.8


def test_a_plain_count_that_another_column_reverses_gets_no_chart():
    rows = table("mosaicData", "Whickham")
    deaths = (rows.outcome == "Dead").groupby(rows.smoker).mean()
    assert deaths["Yes"] < deaths["No"]  # because the smokers were younger
    report = explainer.explain(fitted(LogisticRegression(), rows, "outcome"), data=rows)
    assert sum(isinstance(block, BarChart) for block in first_page(report)) == 1
    assert "What matters most: age" in words(report)


def test_a_main_factor_whose_plain_figures_point_the_other_way_is_explained():
    random = np.random.default_rng(0)
    age = random.normal(50, 10, 3000).round()
    rows = pd.DataFrame({"age": age, "dose": (age + random.normal(0, 5, 3000)).round()})
    risk = 3 * rows.age - 1.5 * rows.dose + random.normal(0, 5, 3000)
    assert np.corrcoef(rows.dose, risk)[0, 1] > 0.3
    text = words(explainer.explain(LinearRegression().fit(rows, risk), data=(rows, risk)))
    assert "For dose, compare like with like" in text and "links lower dose to higher" in text


def test_a_category_that_the_model_ranks_the_other_way_gets_no_chart():
    rows = table("ggplot2", "diamonds")[["price", "carat", "clarity"]][::10]
    prices = rows.groupby("clarity").price.mean()
    assert prices["SI2"] > prices["VVS1"]  # because the cloudier stones are larger
    report = explainer.explain(fitted(LinearRegression(), rows, "price"), data=rows)
    text = words(report)
    assert "For clarity, compare like with like" in text and "By clarity" not in text
    assert "What matters most: carat " in text


def test_a_far_closer_equation_is_what_page_one_recommends():
    rows = table("openintro", "fastfood")[["calories", "total_fat", "total_carb", "protein"]]
    assert "estimate with the equation" in words(
        explainer.explain(rows.dropna(), target="calories")
    )


def test_our_own_trees_segments_have_test_averages_though_its_groups_are_small():
    rows = table("datasets", "airquality", ["Day", "Month"]).dropna()
    report = explainer.explain(rows, target="Ozone", max_leaves=12)
    segments = report.to_dict()["segments"]
    figures = [row.cells[-1].text for row in first_page(report)[2].rows]
    assert any(each["test_average"] is None and each["test_cases"] >= 5 for each in segments)
    assert [figure != "–" for figure in figures] == [each["test_cases"] >= 5 for each in segments]


@pytest.mark.parametrize("seed", range(8))
def test_no_band_ends_a_few_rows_from_a_cut_of_the_tree(seed):
    rows = generated(seed, 150, "two")[["spend", "result"]]
    tree = DecisionTreeClassifier(max_leaf_nodes=8, min_samples_leaf=8)
    tree.fit(rows[["spend"]], rows.result)
    cuts = tree.tree_.threshold[tree.tree_.feature >= 0]
    (profile,) = explainer.explain(tree, data=rows)._findings.evidence.profiles
    for edge in (band.edges[0] for band in profile.bands[1:]):
        nearest = min(abs((rows.spend > edge).sum() - (rows.spend > cut).sum()) for cut in cuts)
        assert nearest == 0 or nearest >= 5

"""From a table to a report, and from the saved tree to the same report."""

import io
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import printed
import pytest
from commands import Markup, customers, invoke, read, refusal, report_of, run, saved, words
from learning import real

import explainer

TABLE = ["rows.csv", "--target", "outcome"]
WEATHER = """weather,humidity,wind,outcome
sunny,high,weak,no
sunny,high,weak,no
sunny,normal,strong,yes
cloudy,high,strong,yes
cloudy,normal,weak,yes
rain,high,weak,yes
rain,normal,weak,yes
rain,normal,strong,no
"""


def table(task):
    rows = customers()
    rows["signup"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rows.pop("age") * 10, "D")
    rows.loc[::9, "calls"] = np.nan
    spend = rows.income / 100 + 400 * (rows.plan == "pro") + 200 * (rows.outcome == "stay")
    return rows if task == "classification" else rows.assign(outcome=spend.round(2))


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("name", ["own.json", "own.pkl"])
def test_a_saved_tree_alone_gives_the_whole_report(task, name):
    saved(table(task), "rows.csv")
    run("fit", *TABLE, "-o", name)
    run("report", *TABLE, "-o", "table.json", "-o", "table.html")
    run("report", name, "-o", "saved.json", "-o", "saved.html")
    assert read("saved.json") == read("table.json")
    from_table, from_saved = (Markup(read(page)).text for page in ("table.html", "saved.html"))
    if task == "regression":  # the file lacks small groups' totals, which only page one needs
        assert ("Test averages leave out" in from_saved, "leave out" in from_table) == (True, False)
        from_table, from_saved = (
            t.partition("The model relies most on")[2] for t in (from_table, from_saved)
        )
    assert len(from_saved) > 1000 and (
        from_saved.partition("Where this came from")[0]
        == from_table.partition("Where this came from")[0]
    )


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_the_printed_rules_are_the_saved_tree(task):
    rows = table(task)
    saved(rows, "rows.csv")
    run("fit", *TABLE, "-o", "own.pkl")
    report = report_of(*TABLE)
    expected = pickle.loads(Path("own.pkl").read_bytes()).predict(rows.drop(columns="outcome"))
    assert report["task"] == task
    assert 2 < len(report["groups"]) <= 12
    assert sum(group["cases"] for group in report["groups"]) < len(rows)
    assert report["accuracy"]["test"]
    printed.assert_states(report, rows, expected.tolist())
    sql = run("rules", "own.pkl", "--format", "sql").stdout
    for database in (printed.by_sqlite, printed.by_duckdb):
        printed.assert_same(database(sql, rows), expected.tolist())


def test_every_kind_of_file_gives_the_same_report():
    rows = table("classification")
    expected = report_of(saved(rows, "rows.csv"), *TABLE[1:])
    rows.to_parquet("rows.parquet")
    rows.to_csv("euro.csv", sep=";", decimal=",", index=False, encoding="utf-16")
    with pd.ExcelWriter("rows.xlsx") as book:
        rows.head(3).to_excel(book, sheet_name="Sample", index=False)
        rows.to_excel(book, sheet_name="All", index=False, startrow=2)
    for source in (["rows.parquet"], ["euro.csv"], ["rows.xlsx", "--sheet", "All"]):
        assert report_of(*source, *TABLE[1:]) == expected
    assert explainer.explain(rows, target="outcome").to_dict() == expected


def test_the_weather_figures():
    rows = pd.read_csv(io.StringIO(WEATHER))
    report = explainer.explain(rows, target="outcome", multiway=True)
    asked = {
        (*group["conditions"][0]["in"], *(c["column"] for c in group["conditions"]))
        for group in report.to_dict()["groups"]
    }
    assert asked == {
        ("cloudy", "weather"),
        ("sunny", "weather", "humidity"),
        ("rain", "weather", "wind"),
    }
    assert "0.333" in words(report)
    printed.assert_states(report.to_dict(), rows, rows.outcome.tolist())


def test_what_is_left_out_is_counted_and_reported():
    rows = customers()
    rows["customer_id"] = range(1000, 1600)
    rows["remark"] = [f"rang on day {day} about the bill and was passed on" for day in range(600)]
    rows["country"] = "NZ"
    rows.loc[:36, "outcome"] = None
    saved(rows, "rows.csv")
    told = run("report", *TABLE, "--ignore", "age", "-o", "r.html").stderr
    page = Markup(read("r.html")).text.lower()
    assert all(name in told for name in ("customer_id", "remark", "country", "37"))
    assert all(name in page for name in ("customer_id", "remark", "country"))
    assert re.search(r"(left out|no outcome)[^.]*\b37\b|\b37\b[^.]*(left out|no outcome)", page)
    assert set(report_of(*TABLE, "--ignore", "age")["importance"]) == {"income", "calls", "plan"}


def test_a_column_that_gives_the_answer_away_is_flagged():
    rows = customers()
    saved(rows.assign(refund=np.where(rows.outcome == "churn", rows.age, 0)), "rows.csv")
    [leak] = [each for each in report_of(*TABLE)["warnings"] if each["kind"] == "leak"]
    assert "refund" in leak["text"].lower()
    assert "leak" not in printed.kinds(report_of(*TABLE, "--ignore", "refund"))


def test_a_rare_outcome_still_has_its_risky_group():
    rows = customers(8000)
    risk = np.where((rows.plan == "basic") & (rows.age < 30), 0.15, 0.003)
    rows["outcome"] = np.random.default_rng(1).random(len(rows)) < risk
    groups = explainer.explain(rows, target="outcome").groups
    assert groups.rate.max() > 5 * rows.outcome.mean()


def test_limits_and_a_test_file_are_obeyed():
    saved(customers(), "rows.csv")
    options = ["--max-leaves", 3, "--min-leaf", 100, "--test", saved(customers(seed=1), "new.csv")]
    sizes = [group["cases"] for group in report_of(*TABLE, *options)["groups"]]
    assert (len(sizes), sum(sizes)) == (3, 600)
    assert min(sizes) >= 100
    assert len(report_of(*TABLE, "--max-depth", 1)["groups"]) == 2


@pytest.mark.parametrize("options", [["--target", "outcom"], [*TABLE[1:], "--ignore", "outcom"]])
def test_a_misspelt_column_gets_a_suggestion(options):
    result = invoke("rules", saved(customers(), "rows.csv"), *options)
    assert result.exit_code
    assert 'Did you mean "outcome"' in result.stderr


@pytest.mark.parametrize(
    "outcome", ["stay", 5.5, None, [f"name {i}" for i in range(600)]], ids=lambda o: str(o)[:8]
)
def test_an_outcome_with_nothing_to_learn_is_refused(outcome):
    saved(customers().assign(outcome=outcome), "rows.csv")
    assert "outcome" in refusal("rules", *TABLE)


def test_a_category_keeps_its_own_spelling():
    rows = customers().replace({"plan": {"basic": "Jan  1", "plus": "Feb  2", "pro": "Mar  3"}})
    report = explainer.explain(saved(rows, "rows.csv"), target="outcome")
    report.predict("rows.csv", "scored.csv")
    expected = pd.read_csv("scored.csv").prediction
    printed.assert_same(printed.by_sqlite(report.text("sql"), rows), expected)
    printed.assert_states(report.to_dict(), rows, expected)


@pytest.mark.parametrize(
    ("name", "target"), [("AER/TeachingRatings", "prof"), ("stevedata/turnips", "price")]
)
def test_a_saved_regression_keeps_the_digits_of_its_equation(name, target):
    report = explainer.explain(saved(real(name), "rows.csv"), target=target)
    report.save_model("own.json")
    assert report_of("own.json") == report.to_dict()


def test_a_saved_tree_knows_its_own_table_from_new_rows():
    run("fit", saved(customers(), "rows.csv"), *TABLE[1:], "-o", "own.json")
    seen = explainer.explain("own.json", test="rows.csv")
    assert any("--test" in note for note in seen.notes)
    assert "set aside" not in words(explainer.explain("own.json", test=customers(seed=1)))


def test_repeated_rows_do_not_pass_noise_off_as_a_finding():
    noise = customers(60).assign(outcome=np.random.default_rng(77).choice(["a", "b"], 60))
    report = explainer.explain(pd.concat([noise] * 10), target="outcome").to_dict()
    assert printed.kinds(report) & {"no_better_than_guessing", "not_tested", "overfit"}


def by_days(name, first):
    days = np.arange(300) * 2
    return pd.DataFrame({name: first + days, "outcome": np.where(days < 200, "early", "late")})


@pytest.mark.parametrize(
    ("name", "first", "is_told"),
    [
        ("signed up", 45_000, True),
        ("BirthDate", 21_000, True),
        ("salary", 21_000, False),
        ("salary", 45_000.25, False),
        ("date", 2_000, False),
    ],
)
def test_excels_day_numbers_are_never_learned_in_silence(name, first, is_told):
    saved(by_days(name, first), "rows.csv")
    assert (f'"{name}" was read as numbers' in run("rules", *TABLE).stderr) == is_told


def test_a_tree_that_learned_dates_names_a_day_number():
    rows = by_days("day", 45_000)
    dates = pd.to_datetime(rows.day, unit="D", origin="1899-12-30")
    report = explainer.explain(rows.assign(day=dates), target="outcome")
    with pytest.raises(explainer.ExplainerError, match="Excel's for 2023-03-15"):
        report.predict(saved(rows, "rows.csv"), "scored.csv")

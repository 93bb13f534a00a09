"""The sender's config file and templates."""

from pathlib import Path

import pdfplumber
import pytest
from commands import Markup, customers, invoke, pair, read, refusal, report_of, run, words
from PIL import Image

import explainer

pytestmark = pytest.mark.usefixtures("tree")
CONFIG = """
title = "Who leaves us"
author = "Retention team"
note = "Figures to March."
logo = "logo.png"
colour = "#aa3366"
paper = "letter"
target = "outcome"
focus = "stay"
case = "subscriber"
currency = "£"
classes = { churn = "lost", stay = "kept" }
costs = { missed = 10, false_alarm = 70 }

[columns]
calls = "complaints"
age = { name = "time with us", unit = "months" }
"""


def configured(text):
    Path("look").mkdir()
    Path("look/own.toml").write_text(text, encoding="utf-8")
    Image.new("RGB", (60, 20), "teal").save("look/logo.png")
    return ["model.pkl", "--data", "train.csv", "--test", "test.csv", "--config", "look/own.toml"]


def test_every_key_reaches_the_report():
    run("report", *configured(CONFIG), "-o", "r.html", "-o", "r.pdf")
    page = Markup(read("r.html"))
    phrases = "Who leaves us|Retention team|Figures to March.|subscribers|£|kept|complaints| months"
    assert [phrase for phrase in phrases.split("|") if phrase not in page.text] == []
    assert [word for word in ("churn", "calls", " cases") if word in page.text] == []
    assert "#aa3366" in read("r.html")
    with pdfplumber.open("r.pdf") as pdf:
        assert (pdf.pages[0].width, pdf.pages[0].height, len(pdf.pages[0].images)) == (612, 792, 1)


def test_the_json_keeps_the_original_names():
    report = report_of(*configured(CONFIG))
    assert set(report["importance"]) == {"age", "income", "calls"}
    assert {group["prediction"] for group in report["groups"]} == {"churn", "stay"}
    assert "complaints" in report["groups"][0]["text"]


def test_flags_win_over_the_file():
    flags = ["--title", "Flagged", "--class-name", "churn=gone", "--focus", "churn"]
    run("report", *configured(CONFIG), *flags, "-o", "r.html")
    text = Markup(read("r.html")).text
    assert all(word in text for word in ("Flagged", "gone", "kept"))
    assert not any(word in text for word in ("Who leaves us", "lost"))


def test_the_focus_is_the_rarer_class_unless_chosen():
    usual, chosen = (explainer.explain("model.pkl", focus=f).groups for f in (None, "stay"))
    churned = (customers().outcome == "churn").sum()
    assert usual.rate @ usual.cases == pytest.approx(churned)
    assert chosen.rate @ chosen.cases == pytest.approx(600 - churned)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ('titel = "x"', '"title"'),
        ('color = "#aa3366"', '"colour"'),
        ('columns.age.units = "years"', '"unit"'),
        ('columns.incom = "pay"', '"income"'),
        ('classes.chrun = "lost"', '"churn"'),
        ("costs = { missed = 1, false_alarms = 2 }", '"false_alarm"'),
        ('costs = { missed = "a lot", false_alarm = 2 }', "missed"),
        ('paper = "A3"', "A4"),
        ('colour = "red; x"', "#"),
        ('logo = "absent.png"', "absent.png"),
        ("title = 3", "title"),
        ("title = ", "own.toml"),
    ],
)
def test_a_mistake_gets_one_line_with_a_hint(text, hint):
    result = invoke("report", *configured(text), "-o", "r.html")
    assert (bool(result.exit_code), result.stderr.count("\n")) == (True, 1)
    assert hint in result.stderr


@pytest.mark.parametrize("name", ["monthly_charges", "MonthlyCharges"])
def test_column_names_read_as_words_without_a_config(tree, name):
    X, y = pair(customers())
    text = words(explainer.explain(tree.fit(X.rename(columns={"calls": name}), y)))
    assert "monthly charges" in text
    assert name not in text


def templates(name, content):
    Path("own").mkdir()
    Path("own", name).write_text(content)
    return ["report", "model.pkl", "--template", "own", "--title", "A<b>", "-o", "r.html"]


def test_one_template_is_replaced_and_the_rest_are_ours():
    run(*templates("masthead.html", "<p>Internal: {{ title }}</p>"))
    text = Markup(read("r.html")).text
    assert "Internal: A<b>" in text
    assert "Otherwise" in text


@pytest.mark.parametrize(
    ("name", "content", "hint"),
    [
        ("masthead.html", "{% if %}", "masthead.html"),
        ("masthead.html", "{{ nonesuch }}", "nonesuch"),
        ("mastheed.html", "", "masthead.html"),
    ],
)
def test_a_faulty_template_gets_one_message(name, content, hint):
    assert hint in refusal(*templates(name, content))

"""What reaches a page, and what the sender can change on it. All rows are generated."""

import io
import json
import re
from dataclasses import replace
from email import message_from_bytes, policy
from pathlib import Path

import numpy as np
import pandas as pd
import pdfplumber
import pypdf
import pytest
from commands import Markup, customers, pair, pdf_pages, read, words
from markdown_it import MarkdownIt
from PIL import Image
from public_data import fitted
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import explainer
from explainer.config import Config
from explainer.documents.html import html_of
from explainer.documents.mail import draft
from explainer.documents.markdown import markdown_of
from explainer.documents.pdf import pdf_of
from explainer.model.match_record import Doubt, PreparationRecord
from explainer.words.blocks import (
    Bar,
    BarChart,
    Callout,
    Heading,
    Paragraph,
    Section,
    TextTable,
    flattened,
)


def every_page(report):
    report.save("r.md")
    report.save_diagram("d.svg", "d.dot")
    mail = message_from_bytes(report.email().as_bytes(), policy=policy.default)
    return {
        "html": words(report),
        "pdf": " ".join(pdf_pages(report.pdf())),
        "markdown": Markup(MarkdownIt().enable("table").render(read("r.md"))).text,
        "email": Markup(mail.get_body(["html"]).get_content()).text,
        "plain email": mail.get_body(["plain"]).get_content(),
        "svg": Markup(read("d.svg")).text,
        "dot": read("d.dot"),
    }


def numbers_in(text):
    return [float(n.replace(",", "")) for n in re.findall(r"\d[\d,]*\.?\d*", text)]


def salaries(count=100):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {"years": random.integers(1, 30, count), "grade": random.integers(1, 6, count)}
    )
    return rows.assign(
        salary=30_000.0 + 900 * rows.years + 4_000 * rows.grade + random.integers(999, size=count)
    )


@pytest.mark.parametrize("depth", [2, None])
def test_one_persons_salary_and_the_cut_beside_them_reach_no_page(depth):
    rows = salaries()
    rows.loc[3, ["years", "salary"]] = 7_001, 912_345.0
    tree = DecisionTreeRegressor(max_depth=depth, random_state=0)
    report = explainer.explain(tree.fit(rows[["years", "grade"]], rows.salary), data=rows)
    assert "912,345" in str(report)  # the rules are the model itself
    for name, text in every_page(report).items():
        assert not [n for n in numbers_in(text) if 890_000 < n < 930_000 or 3_500 < n < 3_530], name


def test_a_saved_tree_holds_no_total_of_a_few_rows():
    explainer.explain(salaries(), target="salary").save_model("own.json")
    test = json.loads(read("own.json"))["evidence"]["test"]
    cases, totals = test["groups"]["cases"]["values"], test["groups"]["totals"]["values"][::2]
    few = [
        (t, e) for n, t, e in zip(cases, totals, test["errors"]["values"], strict=True) if 0 < n < 5
    ]
    assert few and {total for total, _ in few} == {"nan"}
    assert sum(error > 0 for _, error in few) <= (max(cases) < 5)


def test_a_rare_outcome_and_a_rare_category_are_never_named():
    rows = customers(300)
    rows.loc[7, "outcome"], rows.loc[[8, 9], "plan"] = "zqxrare", "zqxplan"
    model = fitted(DecisionTreeClassifier(random_state=0), rows, "outcome")
    rival = fitted(LogisticRegression(), rows, "outcome")
    report = explainer.explain(model, data=rows, compare=rival)
    assert [name for name, text in every_page(report).items() if "zqx" in text.lower()] == []
    assert report.why(rows.iloc[7]).prediction == "zqxrare" and "zqxrare" in str(
        report.why(rows.iloc[7])
    )


def test_every_format_says_what_the_blocks_say():
    report = explainer.explain(customers(), target="outcome")
    pages = {
        name: text.replace(" ", "").replace("\n", "") for name, text in every_page(report).items()
    }
    for section in report._pages.sections():
        formats = [
            "html",
            "pdf",
            "markdown",
            *(["email", "plain email"] if section.name == "answer" else []),
        ]
        for text in (text for block in flattened(section.blocks) for text in texts_of(block)):
            assert [name for name in formats if text.replace(" ", "") not in pages[name]] == [], (
                text
            )


def texts_of(block):
    match block:
        case Heading() | Paragraph():
            return [block.text]
        case Callout():
            return [block.heading, *(each.text for each in block.paragraphs)]
        case TextTable():
            return [t for row in block.rows for cell in row.cells for t in (cell.text, *cell.chips)]
        case BarChart():
            return [block.title, *(t for bar in block.bars for t in (bar.label, bar.text))]
    return []


def test_the_sender_words_and_orders_the_report_in_the_config():
    plan = {"labels": {"basic": "Starter"}, "order": ["pro", "basic", "plus"]}
    config = {"headline": "Our own finding", "happened": "left", "case": "customer"}
    config |= {"sections": ["answer", "trust", "drivers"], "columns": {"plan": plan}}
    report = explainer.explain(customers(), target="outcome", config=config)
    text, sections = words(report), report._pages.sections()
    assert [section.name for section in sections] == config["sections"]
    assert "Our own finding" in text and re.search(r"Of all 450 customers studied, \d+% left", text)
    assert "Plan: Starter" in text and "basic" not in text
    charts = [block for block in flattened(sections[2].blocks) if isinstance(block, BarChart)]
    [bars] = [chart.bars for chart in charts if "plan:" in chart.title.lower()]
    assert [bar.label for bar in bars] == ["Pro", "Starter", "Plus"]


def test_warnings_are_kept_when_page_one_is_left_out():
    report = explainer.explain(
        DecisionTreeClassifier(max_depth=2).fit(*pair(customers())), config={"sections": ["trust"]}
    )
    assert "It has not been tested" in words(report)


def test_months_keep_their_order():
    months = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
    month = np.random.default_rng(0).integers(12, size=900)
    rows = pd.DataFrame(
        {"month": np.array(months)[month], "sales": np.cos(month / 2) + month % 2 / 7}
    )
    drivers = explainer.explain(
        rows, target="sales", config={"sections": ["drivers"]}
    )._pages.sections()
    *_, chart = (block for block in flattened(drivers[0].blocks) if isinstance(block, BarChart))
    assert [bar.label for bar in chart.bars] == months


def with_catalogue(text):
    Path("own").mkdir()
    Path("own/en.toml").write_text(text)
    return explainer.explain(customers(), target="outcome", template="own")


def test_a_catalogue_replaces_single_sentences():
    text = words(with_catalogue('[action]\nfocus = "Call <b>{segments}</b> first"'))
    assert "Call <b>segment" in text and "Where to act" not in text and "Otherwise" in text


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ('[action]\nfocuss = "x"', "action.focus"),
        ('[action]\nfocus = "{nope}"', "{segments}"),
        ('[action]\nfocus = "{segments"', "en.toml"),
        ("[action]\nfocus = 3", "quotes"),
        ('focus = "x"', "part"),
    ],
)
def test_a_faulty_catalogue_gets_one_error(text, hint):
    with pytest.raises(explainer.ExplainerError, match=re.escape(hint)):
        with_catalogue(text)


@pytest.mark.parametrize(
    "config",
    [
        *({key: "x" * 300} for key in ("author", "currency", "case", "headline", "happened")),
        {"columns": {"age": {"unit": "x" * 300}}},
        {"costs": {"missed": 1e308, "false_alarm": 1}},
        {"sections": ["answers"]},
        {"sections": []},
        {"sections": "answer"},
    ],
    ids=lambda config: str(config)[:24],
)
def test_a_config_past_its_limits_is_refused(config):
    with pytest.raises(explainer.ExplainerError, match=r"characters|up to|section"):
        explainer.explain(customers(50), target="outcome", config=config)


@pytest.mark.parametrize("name", ["broken.svg", "huge.png"])
def test_an_unusable_logo_gets_one_error(name):
    Path("broken.svg").write_text("<svg><rect</svg>")
    Image.new("1", (6_000, 6_000)).save("huge.png")
    with pytest.raises(explainer.ExplainerError, match=name):
        explainer.explain(customers(50), target="outcome", config={"logo": name}).html()


def test_a_tie_is_said_and_one_case_is_singular():
    X = pd.DataFrame({"x": [1, 1, 2]})
    report = explainer.explain(DecisionTreeClassifier().fit(X, ["a", "b", "a"]))
    assert "Group 1 is evenly split" in words(report)
    assert not re.search(r"\b1 cases|1 case were", words(report) + str(report))


def test_a_flag_reads_as_yes_and_no_and_each_condition_stands_alone():
    rows = customers().assign(senior_citizen=lambda rows: (rows.pop("age") > 34) * 1)
    text = words(explainer.explain(rows, target="outcome"))
    assert "Senior citizen: no" in text and "senior citizen is 0" not in text


def test_every_table_head_is_a_header_with_text():
    report = explainer.explain(customers(), target="outcome")
    heads = re.findall("<thead>(.*?)</thead>", report.html(), re.DOTALL)
    assert heads and not any("<td" in head or re.search("<th[^>]*></th>", head) for head in heads)
    tags = list(tag_paths(pypdf.PdfReader(io.BytesIO(report.pdf())).root_object["/StructTreeRoot"]))
    assert any(path[-1] == "/TH" for path in tags)
    assert not [path for path in tags if "/THead" in path and "/TD" in path]


def tag_paths(element, above=()):
    children = element.get("/K", [])
    for child in (
        each.get_object() for each in (children if isinstance(children, list) else [children])
    ):
        if isinstance(child, dict) and "/S" in child:
            yield (path := (*above, child["/S"]))
            yield from tag_paths(child, path)


def test_hebrew_runs_from_right_to_left_in_the_diagram():
    rows = customers(200)[["age", "outcome"]].rename(columns={"age": "גיל"})
    try:
        explainer.explain(rows, target="outcome", max_depth=1).save_diagram("d.pdf")
    except explainer.ExplainerError:
        pytest.skip("no font here has Hebrew")
    with pdfplumber.open("d.pdf") as pdf:
        places = {letter["text"]: letter["x0"] for letter in pdf.pages[0].chars}
    assert places["ג"] > places["י"] > places["ל"]


def test_a_draft_follows_the_mail_standards():
    mail = explainer.explain(customers(), target="outcome").email(
        '"Doe; John" <j@example.com>; k@example.com'
    )
    [related] = [part for part in mail.walk() if part.get_content_type() == "multipart/related"]
    assert related.get_param("type") == "text/html"
    assert [each.display_name for each in mail["To"].addresses] == ["Doe; John", ""]


@pytest.mark.parametrize(
    "model",
    [RandomForestClassifier(5, random_state=0), LogisticRegression()],
    ids=["forest", "linear"],
)
def test_a_model_that_is_no_tree_says_only_what_its_file_gives(model):
    report = explainer.explain(fitted(model, customers(), "outcome"))
    found, text = report.to_dict(), words(report)
    assert (found["verdict"], found["segments"], found["groups"]) == ("untested", [], [])
    assert "segment" not in text.lower() and "Rules and groups" not in text
    assert ("score =" in text) == isinstance(model, LogisticRegression)
    assert report.pdf().startswith(b"%PDF")
    for refused in (lambda: report.text("sql"), lambda: report.save_diagram("d.svg")):
        with pytest.raises(explainer.ExplainerError, match="--data"):
            refused()


def test_a_linear_model_leads_with_its_own_equation():
    rows = customers()
    report = explainer.explain(fitted(LogisticRegression(), rows, "outcome"), data=rows)
    names = [section.name for section in report._pages.sections()]
    assert names.index("equation") < min(names.index("map"), names.index("rules"))


def test_a_doubt_and_the_preparation_reach_the_pages_and_the_json():
    report = explainer.explain(customers(), target="outcome")
    doubted = {
        "test_unverified": "untested",
        "rows_differ": "use_with_care",
        "unknown_labels": "use_with_care",
        "not_real_units": "use_with_care",
    }
    assert report.to_dict()["verdict"] == "reliable"
    for kind, verdict in doubted.items():
        model = report._analysis.model
        record = PreparationRecord("proved", (), 450, 150)
        evidence = replace(model.evidence, doubts=(Doubt(kind, ("age",)),), preparation=record)
        analysis = replace(report._analysis, model=replace(model, evidence=evidence))
        other = explainer.Report(analysis, Config(), None, None, ())
        found, first_page = (
            other.to_dict(),
            words(other).partition("How much the model relies on")[0],
        )
        assert (found["verdict"], found["warnings"][0]["kind"]) == (verdict, kind)
        assert other.warnings[0] in first_page and found["preparation"]["test_rows"] == 150
        assert ("that the model never saw." in first_page) == (kind != "test_unverified")


def test_any_blocks_make_a_document_in_every_format():
    pages = explainer.explain(customers(), target="outcome")._pages
    chart = BarChart("A <chart>", (Bar("Now", -2.0, "-2"), Bar("Then", 3.0, "3", "grey")))
    box = Callout("It holds", (Paragraph("Nothing moved."),), "good")
    sections = [Section("answer", (Heading("A check", 1, "Since March"), box, chart))]
    pdf = pdf_of(sections, pages)
    mail = draft(sections, pages, pdf, "check.pdf", None, [], [])
    [on_paper], (markdown, pictures) = pdf_pages(pdf), markdown_of(sections, pages, "check")
    marked_up = html_of(sections, pages), MarkdownIt().render(markdown)
    texts = [Markup(t).text for t in (*marked_up, mail.get_body(["html"]).get_content())]
    for text in (on_paper, mail.get_body(["plain"]).get_content(), *texts):
        assert all(each in text for each in ("A check", "Nothing moved.", "A <chart>", "Then"))
    assert pictures == {}


def test_the_senders_decision_opens_the_box_and_never_hides_a_reason_to_wait():
    rows, config = customers(), {"action": "Call them <this> week."}
    sound = words(explainer.explain(rows, target="outcome", config=config))
    assert "What to do Call them <this> week." in sound and "Where to" not in sound
    noise = rows.assign(outcome=rows.outcome.sample(frac=1, random_state=1).to_numpy())
    failed = words(explainer.explain(noise, target="outcome", config=config, max_depth=4))
    assert "Call them <this> week. Base no decision on this model" in failed


def test_the_number_that_an_imputer_fills_in_is_said():
    rows = customers()
    rows.loc[::9, "age"] = np.nan
    tree = fitted(DecisionTreeClassifier(max_depth=3, random_state=0), rows, "outcome")
    assert f"age with {rows.age.median():g}" in words(explainer.explain(tree))

"""Names are shown as typed and stay inert; rows are never shown."""

import csv
import io
import re
import shutil
import subprocess
from email import message_from_bytes, policy
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import printed
import pytest
from commands import Markup, customers, listing, pdf_pages, read, run
from markdown_it import MarkdownIt
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import explainer

NAMES = ["R&D <5", r"CORP\North", "<none>", "a&lt;b", "$10k-$50k", "{{x}}", 'O\'Brien "Jr"', "=1+1"]
NAMES += ["<script>x", "a|b *c*", "[x](y)", "{n}%s", "'); --", "@x`y`"]
ROLES = ["category", "label", "column"]


def table_with(name, role):
    """Generated: one category of one column makes one label likelier."""
    parts = {"column": "team", "category": "north", "label": "late"} | {role: name}
    teams = [parts["category"]] * 40 + ["south"] * 80
    labels = [parts["label"]] * 32 + ["fine"] * 80 + [parts["label"]] * 8
    return pd.DataFrame({parts["column"]: teams}), pd.Series(labels, name="result")


def explained(name, role):
    X, y = table_with(name, role)
    model = make_pipeline(OneHotEncoder(), DecisionTreeClassifier()).fit(X, y)
    return explainer.explain(model, data=(X, y)), X, model.predict(X)


def rendered(markdown):
    return Markup(MarkdownIt("commonmark").enable("table").render(markdown))


def svg_text(source):
    return " ".join(" ".join(ElementTree.fromstring(source).itertext()).split())


def is_formula(cell):
    return cell.lstrip().startswith(("=", "+", "@"))


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("name", NAMES)
def test_a_name_is_shown_as_typed_and_is_inert(name, role):
    report, X, verdicts = explained(name, role)
    report.save("r.html", "r.md")
    report.save_diagram("d.svg", "d.dot")
    pages = Markup(read("r.html")), rendered(read("r.md")), rendered(report.text("markdown"))
    texts = [str(report), str(report.why(X.iloc[0])), svg_text(read("d.svg"))]
    texts += [page.text for page in pages]
    if shutil.which("dot") and role == "category":
        texts.append(svg_text(subprocess.check_output(["dot", "-Tsvg", "d.dot"])))
    # A column's name may take a capital, or lose one, to fit its sentence.
    fold = str.lower if role == "column" else str
    assert [text for text in texts if fold(name) not in fold(text)] == []
    assert not any(page.names & {"script", "none"} for page in pages)
    assert not any(page.names & {"a", "em", "code"} for page in pages[1:])

    printed.assert_states(report.to_dict(), X, verdicts)
    printed.assert_same(printed.by_sqlite(report.text("sql"), X), verdicts)
    report.predict(X, "p.csv")
    for text in (report.text("csv"), read("p.csv").lstrip("\ufeff")):
        assert not [c for row in csv.reader(io.StringIO(text)) for c in row if is_formula(c)]


def test_names_on_paper_in_mail_and_in_a_workbook():
    title = " ".join(NAMES)
    X, y = table_with("=1+1", "category")
    report = explainer.explain((X, y), title=title, config={"note": title, "author": "<none>"})
    message = message_from_bytes(report.email().as_bytes(), policy=policy.default)
    assert message["Subject"] == title
    assert title in Markup(message.get_body(["html"]).get_content()).text
    assert title.replace(" ", "") in pdf_pages(report.pdf())[0].replace(" ", "")
    report.predict(X, "p.xlsx")
    cells = [cell for row in openpyxl.load_workbook("p.xlsx").active for cell in row]
    assert "=1+1" in {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}


MARKERS = ["ZQXID", "zqxnote", "zqxrare", "987654", "876543", "765432", "7777700"]


def planted(task):
    rows = customers()
    rows["customer"] = [f"ZQXID{i:04}" for i in range(len(rows))]
    rows["account_id"] = 77777000 + np.arange(len(rows))
    rows["comment"] = [f"zqxnote {i} rang about the bill and was passed on" for i in rows.index]
    rows.loc[[5, 50, 500], "plan"] = ["zqxrare one", "zqxrare two", "zqxrare three"]
    rows.loc[7, "income"], rows.loc[8, "income"] = 9876543.25, -8765432.25
    if task == "regression":
        rows["outcome"] = 100.0 * rows.age + 3000 * (rows.plan == "pro") + rows.index % 7 * 99.5
        rows.loc[9:12, "outcome"] = [7654321.0, 5.5, 6.5, 7.5]
    return rows


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_no_output_holds_a_row(task):
    rows = planted(task)
    ours = explainer.explain(rows[:510], target="outcome", test=rows[510:])
    ours.save("r.html", "r.md", "r.json", "r.eml")
    ours.save_diagram("d.svg", "d.dot")
    ours.save_model("m.json", "m.pkl")
    message = message_from_bytes(Path("r.eml").read_bytes(), policy=policy.default)
    texts = {name: content.decode("latin-1") for name, content in listing().items()}
    texts |= {style: run("rules", "m.pkl", "--format", style).stdout for style in ("csv", "sql")}
    texts["r.html"] = Markup(read("r.html")).text
    texts["r.eml"] = "".join(message.get_body([kind]).get_content() for kind in ("html", "plain"))
    texts["r.pdf"] = " ".join(pdf_pages(ours.pdf()))
    assert [(n, m) for n, text in texts.items() for m in MARKERS if holds(text, m)] == []


def holds(text, marker):
    before = r"(?<![\d.])" if marker.isdigit() else ""
    return re.search(before + marker, re.sub(r"(?<=\d),(?=\d{3})", "", text), re.IGNORECASE)


def test_rows_given_with_a_model_are_not_shown(tree):
    report = explainer.explain(tree, data=planted("classification"), target="outcome")
    text = Markup(report.html()).text + str(report.to_dict())
    assert [marker for marker in MARKERS if holds(text, marker)] == []


def test_korean_names_are_drawn_or_the_font_is_named():
    report, _, _ = explained("서울 강남", "category")
    assert "서울 강남" in Markup(report.html()).text
    try:
        report.save_diagram("d.pdf", "d.png")
    except explainer.ExplainerError as error:
        assert "noto" in str(error).lower()
    else:
        assert "강남" in pdf_pages(Path("d.pdf").read_bytes())[0]


@pytest.mark.parametrize("name", ["d.pdf", "d.png"])
def test_a_glyph_that_no_font_has_is_an_error(name):
    report, _, _ = explained("\U00030000", "category")  # a very rare Chinese character
    with pytest.raises(explainer.ExplainerError, match="font"):
        report.save_diagram(name)

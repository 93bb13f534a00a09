"""Scripts, one case, the scored list, and several outputs at once."""

import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pandas as pd
import polars as pl
import pytest
from commands import Markup, customers, listing, pair, pdf_pages, read, report_of, run, saved
from PIL import Image

import explainer

CASE = {"age": 23, "income": 41000.5, "calls": 6}
pytestmark = [pytest.mark.usefixtures("tree"), pytest.mark.filterwarnings("error")]
read_workbook = partial(pd.read_excel, engine="openpyxl")


def test_arrays_frames_and_paths_give_one_report(tree, capfd):
    expected = report_of("model.pkl", "--data", "train.csv")
    frame = pd.read_csv("train.csv")
    X, y = pair(frame)
    polars = pl.read_csv("train.csv")
    sources = ["train.csv", Path("train.csv"), frame, frame.iloc[:, ::-1], polars, (X, y)]
    sources += [(polars.drop("outcome"), polars["outcome"]), (X.to_numpy(), y.to_numpy())]
    for data in sources:
        assert explainer.explain(tree, data=data).to_dict() == expected
    pd.testing.assert_frame_equal(frame, pd.read_csv("train.csv"))
    assert capfd.readouterr() == ("", "")


def test_a_report_agrees_with_the_command_line():
    report, expected = explainer.explain(Path("model.pkl")), report_of("model.pkl")
    assert (report.rules, report.importance) == (expected["rules"], expected["importance"])
    assert report.groups.cases.tolist() == [group["cases"] for group in expected["groups"]]
    assert f"{report}\n" == run("rules", "model.pkl").stdout


def test_a_notebook_shows_the_report_in_a_frame_of_its_own():
    page = Markup(explainer.explain("model.pkl")._repr_html_())
    assert "iframe" in page.names
    assert not page.names & {"style", "script", "body"}


def test_threads_give_what_one_thread_gives():
    def work(seed):
        report = explainer.explain(customers(300, seed), target="outcome")
        return report.html(), str(report.why(customers().iloc[seed]))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, [0, 1] * 4)) == [work(0), work(1)] * 4


def test_several_outputs_and_markdown_with_its_pictures():
    Path("out").mkdir()
    outputs = ["-o", "out/my report.md", "-o", "out/r.HTML", "-o", "out/r.json"]
    result = run("report", "model.pkl", "--data", "train.csv", *outputs)
    assert result.stdout == ""
    assert "--test" in result.stderr
    links = re.findall(r"!\[.*\]\((.*)\)", read("out/my report.md"))
    pictures = [Path("out", unquote(link)) for link in links]
    assert pictures
    assert all(ElementTree.parse(path).getroot().tag.endswith("svg") for path in pictures)
    assert set(Path("out").iterdir()) == {*pictures, *map(Path, outputs[1::2])}


def test_the_default_output_is_a_pdf():
    files = listing()
    run("report", "model.pkl")
    assert listing().keys() - files.keys() == {"report.pdf"}
    assert "churn" in pdf_pages(Path("report.pdf").read_bytes())[0]


def test_the_diagram_in_every_format():
    run("diagram", "model.pkl", "-o", "d.svg", "-o", "d.png", "-o", "d.pdf", "-o", "d.dot")
    [page] = pdf_pages(Path("d.pdf").read_bytes())
    assert all("churn" in t.lower() for t in (page, Markup(read("d.svg")).text, read("d.dot")))
    assert len(set(re.findall(r'fillcolor="(#\w+)"', read("d.dot")))) > 2
    with Image.open("d.png") as picture:
        assert picture.width > 1000


def test_a_case_in_any_form(tree):
    report, frame = explainer.explain("model.pkl", data="train.csv"), pd.DataFrame([CASE])
    forms = [CASE, frame, frame.iloc[0], [*CASE.values()], frame.to_numpy()[0], pl.DataFrame(CASE)]
    [text] = {str(report.why(form)) for form in forms}
    assert report.why(CASE).prediction == tree.predict(frame)[0]
    assert all(value in " ".join(report.why(CASE).reasons) for value in ("23", "6"))
    typed = [part for name, value in CASE.items() for part in ("--case", f"{name}={value}")]
    assert run("why", "model.pkl", "--data", "train.csv", *typed).stdout == text + "\n"


@pytest.mark.parametrize("number", [1, 600])
def test_rows_are_counted_from_one(number):
    row = pd.read_csv("train.csv").iloc[number - 1]
    expected = explainer.explain("model.pkl", data="train.csv").why(row)
    assert run("why", "model.pkl", "--data", "train.csv", "--row", number).stdout == f"{expected}\n"


def test_one_case_takes_one_page(tree):
    run("why", "model.pkl", "--data", "train.csv", "--row", 1, "-o", "w.pdf", "-o", "w.html")
    [page] = pdf_pages(Path("w.pdf").read_bytes())
    assert tree.predict(pair(customers())[0])[0] in page
    assert "svg" in Markup(read("w.html")).names


@pytest.mark.parametrize(("name", "reader"), [("p.csv", pd.read_csv), ("p.xlsx", read_workbook)])
def test_the_list_keeps_every_row_and_adds_the_reports_figures(tree, name, reader):
    rows = customers(50, seed=3).drop(columns="outcome").assign(code="007", who="김, 민")
    run("predict", "model.pkl", saved(rows, "now.csv"), "-o", name)
    scored = reader(name, dtype={"code": str})
    pd.testing.assert_frame_equal(scored[rows.columns], rows)
    assert scored.prediction.tolist() == tree.predict(rows[[*CASE]]).tolist()
    groups = explainer.explain("model.pkl").groups.set_index("number").loc[scored.group]
    assert scored.filter(like="rate").squeeze().tolist() == pytest.approx([*groups.rate], abs=1e-6)
    assert scored.reason.groupby(scored.group).nunique().max() == 1


def test_an_empty_row_is_no_case_but_a_row_with_one_value_is():
    Path("now.csv").write_text("age,income,calls\n20,40000,5\n,,\n,,1\n70,60000,0\n")
    run("predict", "model.pkl", "now.csv", "-o", "p.csv")
    assert pd.read_csv("p.csv").age.fillna(0).tolist() == [20, 0, 70]

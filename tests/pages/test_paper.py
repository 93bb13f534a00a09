import io
import re
from itertools import combinations

import gallery
import numpy as np
import pandas as pd
import pdfplumber
import pypdf
import pytest
from commands import Markup, customers
from sklearn.tree import DecisionTreeClassifier

import explainer
from explainer.documents import images
from explainer.pictures.shapes import PAGE_WIDTH, Picture, Rectangle, TextShape
from explainer.pictures.typeface import width
from explainer.words.blocks import TextTable

JARGON = r"\b(gini|entropy|nodes?|leaf|leaves|features?|log-odds|precision|recall)\b"
MARGIN = 46  # points: a hair inside the page's own


def check_pages(pdf):
    with pdfplumber.open(io.BytesIO(pdf)) as document:
        assert len(document.pages) <= 12
        for page in document.pages:
            letters = [letter for letter in page.chars if letter["text"].strip()]
            assert min(letter["size"] for letter in letters) >= 8
            assert min(letter["x0"] for letter in letters) >= MARGIN
            assert max(letter["x1"] for letter in letters) <= page.width - MARGIN
            assert max(letter["bottom"] for letter in letters) <= page.height - 12
        return [page.extract_text() for page in document.pages]


def check_diagram(picture):
    """Every text lies inside the card drawn for it, and no two texts touch."""
    assert picture.width <= PAGE_WIDTH + 0.01
    extents = []
    for shape in picture.shapes:
        if isinstance(shape, Rectangle) and shape.stroke:
            card = shape
        elif isinstance(shape, TextShape):
            length = width(shape.text, shape.size, shape.bold)
            left = shape.x - length * {"start": 0, "middle": 0.5, "end": 1}[shape.anchor]
            top = shape.y - 0.72 * shape.size
            assert card.x <= left and left + length <= card.x + card.width, shape.text
            assert card.y <= top and shape.y <= card.y + card.height, shape.text
            extents.append((left, left + length, top, shape.y))
    for a, b in combinations(extents, 2):
        assert a[1] <= b[0] or b[1] <= a[0] or a[3] <= b[2] or b[3] <= a[2]


@pytest.mark.parametrize("name", gallery.REPORTS)
def test_every_kind_of_report_fits_its_pages(name, built):
    report = built(name)
    assert max(len(report.pdf()), len(report.html().encode())) < 500_000
    pages = check_pages(report.pdf())
    if name != "single_leaf":  # the answer takes one page
        second = report._pages.sections()[1].blocks[0]
        assert pages[1].replace(" ", "").startswith(second.eyebrow.replace(" ", ""))
    assert min(len(page) for page in pages[:-1]) > 200  # none is left all but empty
    before_appendix = re.split("Appendix|\n부록\n", "\n".join(pages))[0]
    assert not re.findall(JARGON, before_appendix, re.IGNORECASE)
    check_diagram(report._pages.diagram.for_a_page())


@pytest.mark.parametrize("seed", range(16))
def test_a_diagram_of_any_shape_keeps_its_text_on_its_cards(seed):
    random = np.random.default_rng(seed)
    words = ["net", "outstanding", "월간 이용 요금", "balance", "W" * 30, "per quarter"]
    names = [" ".join([*random.choice(words, 1 + seed % 5), str(n)]) for n in range(6)]
    X = pd.DataFrame(random.lognormal(8, 3, (600, 6)), columns=names)
    y = random.choice([f"outcome number {n}" for n in range(2 + seed % 4 * 6)], 600)
    tree = DecisionTreeClassifier(max_leaf_nodes=3 + seed, random_state=0).fit(X, y)
    report = explainer.explain(tree)
    picture = report._pages.diagram.for_a_page()
    check_diagram(picture)
    assert picture.height <= 650
    assert picture.text.count("Group") == len(report._findings.outline.tree.leaves)


def test_the_longest_title_and_note_still_leave_one_first_page():
    rows = customers(400).rename(columns=lambda name: f"{name} {'as recorded last year ' * 4}x")
    config = {"title": "A long title " * 15, "note": "A long note. " * 76, "paper": "letter"}
    report = explainer.explain(rows, target=rows.columns[-1], config=config, max_depth=4)
    pages = check_pages(report.pdf())
    assert pages[0].count("note") >= 76 and pages[1].startswith("What matters most")
    assert pypdf.PdfReader(io.BytesIO(report.pdf())).pages[0].mediabox.width == 612


def test_the_pdf_is_tagged_bookmarked_and_numbered(built):
    reader = pypdf.PdfReader(io.BytesIO(built("classification").pdf()))
    assert reader.root_object["/MarkInfo"]["/Marked"] and reader.root_object["/Lang"] == "en"
    title, parts = reader.outline
    assert "likely to go bad" in title.title and reader.metadata.title == "Which loans go bad?"
    assert len(parts) == 7
    assert f"2 / {len(reader.pages)}" in reader.pages[1].extract_text()


def test_one_case_takes_one_page_however_deep_the_tree(built, tmp_path):
    row = gallery.table("modeldata", "credit_data").iloc[7]
    built("unpruned").why(row).save(tmp_path / "why.pdf")
    assert len(check_pages((tmp_path / "why.pdf").read_bytes())) == 1


@pytest.mark.parametrize("suffix", [".pdf", ".png"])
def test_a_glyph_that_no_font_has_is_an_error_and_korean_is_not(suffix, tmp_path):
    rows = customers(200)
    explainer.explain(rows, target="outcome", title="고객 이탈").save_diagram(
        tmp_path / f"a{suffix}"
    )
    report = explainer.explain(rows, target="outcome", title="\N{TANGUT COMPONENT-001}")
    with pytest.raises(explainer.ExplainerError, match=r"U\+18800.*Install.*Noto"):
        report.save_diagram(tmp_path / f"b{suffix}")
    assert [path.name for path in tmp_path.iterdir()] == [f"a{suffix}"]


@pytest.mark.parametrize("name", ["unpruned", "large_regression", "stand_in", "model_alone"])
def test_a_korean_report_is_korean_throughout(name, built, monkeypatch):
    explain = explainer.explain
    monkeypatch.setattr(
        explainer, "explain", lambda *a, **k: explain(*a, **k, lang="ko"), raising=False
    )
    page = re.sub("<style>.*</style>", "", gallery.REPORTS[name]().html(), flags=re.DOTALL)
    text = " ".join(Markup(page).pieces)
    assert not re.findall(r"\b(the|is|are|of|or|and|with|than)\b", text, re.IGNORECASE)
    assert "판단 흐름도" in text


def test_names_of_any_length_keep_the_report_to_twelve_pages():
    random = np.random.default_rng(0)
    answers = [f"an answer of considerable length, {'and more ' * 8}{n}" for n in range(9)]
    names = [f"{'a very long survey question about how things went ' * 5}{n}" for n in range(6)]
    rows = pd.DataFrame({name: random.choice(answers, 2000) for name in names})
    rows["y"] = random.choice([f"{'an outcome with a long name ' * 3}{n}" for n in range(8)], 2000)
    report = explainer.explain(rows, target="y", max_leaves=16)
    check_pages(report.pdf())
    assert any(name in str(report) for name in names)


def test_every_card_gives_the_rate_of_the_focus_whatever_its_verdict():
    report = explainer.explain(gallery.table("AER", "HMDA"), target="deny")
    shapes = report._pages.diagram.for_a_page().shapes
    figures = [s.text for s in shapes if isinstance(s, TextShape) and s.anchor == "end"]
    shown = [float(figure.removesuffix("%")) / 100 for figure in figures]
    assert shown == pytest.approx(report.groups.rate.tolist(), abs=0.0051)


def test_sixteen_groups_on_twenty_columns_take_seven_pages():
    churn = gallery.table("modeldata", "wa_churn")
    tree = DecisionTreeClassifier(max_leaf_nodes=16, random_state=0)
    assert len(check_pages(gallery.tested(tree, churn, "churn").pdf())) <= 7


def test_a_tall_map_under_a_long_caption_stays_with_its_heading(tmp_path):
    (tmp_path / "en.toml").write_text(f"[map]\nstart = '{'Follow the answers. ' * 40}'")
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.integers(0, 2, (6000, 4)), columns=list("abcd"))
    rows["late"] = random.random(6000) < 0.1 + 0.2 * rows.a * rows.b + 0.2 * (rows.c + rows.d)
    report = gallery.tested(gallery.classifier(), rows, "late", template=tmp_path)
    (with_heading,) = (page for page in check_pages(report.pdf()) if "The first question" in page)
    assert "Group16" in with_heading.replace(" ", "")


def test_a_long_coefficient_stays_on_one_line():
    rows = customers(2000).drop(columns="outcome")
    rows["income"] *= 1_000
    rows["kind"] = [f"kind {k}" for k in (rows.age - 18) // 9]
    report = explainer.explain(rows, target="kind")
    tables = [b for b in report._pages.sections()[-1].blocks if isinstance(b, TextTable)]
    figures = {cell.text for each in tables[1:] for row in each.rows for cell in row.cells[1:]}
    assert max(map(len, figures)) > 13
    with pdfplumber.open(io.BytesIO(report.pdf())) as pdf:
        assert figures <= {word["text"] for page in pdf.pages for word in page.extract_words()}


def test_a_png_sets_korean_in_the_family_that_the_page_does(built):
    pages = built("korean")._pages
    picture = Picture(60, 20, "", [TextShape(0, 12, "생존")])
    named = images._svg(pages, (picture,), "", images.SHARP).replace("Source Sans Pro,", "")
    assert images.as_png(pages, picture) == images._rasterised(named, with_system_fonts=True)

"""Slides and Word, read back with other tools and compared with the PDF."""

import io
import re
import shutil
import subprocess
from itertools import combinations
from zipfile import ZipFile

import docx
import pdfplumber
import pptx
import pytest
from commands import customers, pdf_pages, python, run
from lxml import etree
from openpyxl import load_workbook
from PIL import Image
from pptx.util import Inches, Pt

import explainer
from explainer.app.document_files import document_files
from explainer.documents.office import theme_file
from explainer.words.blocks import (
    Bar,
    BarChart,
    Callout,
    Cell,
    Heading,
    Paragraph,
    Section,
    SideBySide,
    TableColumn,
    TableRow,
    TextTable,
    text_row,
)

SUFFIXES = [".pptx", ".docx"]
FIGURE = re.compile(r"\d+(?:[.,]\d+)*%?")
LONG = "Number of calls to the service desk in the twelve months before the contract was renewed"
# The children of the elements that we add to ourselves, in the order of ECMA-376.
ORDERS = {
    "p:presentation": "sldMasterIdLst notesMasterIdLst sldIdLst sldSz notesSz defaultTextStyle",
    "p:spPr": "xfrm prstGeom noFill solidFill ln effectLst",
    "a:p": "pPr r br fld endParaRPr",
    "a:pPr": "lnSpc spcBef spcAft buNone tabLst defRPr",
    "a:rPr": "ln solidFill highlight latin",
    "a:tcPr": "lnL lnR lnT lnB solidFill",
    "c:chartSpace": "date1904 roundedCorners AlternateContent chart spPr txPr externalData",
    "c:plotArea": "layout barChart scatterChart catAx valAx spPr",
    "c:dPt": "idx invertIfNegative marker spPr",
    "w:tblPr": "tblStyle tblW tblInd tblLayout tblCellMar tblLook",
    "w:tcPr": "tcW tcBorders shd vAlign",
    "w:pPr": "pStyle keepNext widowControl pBdr shd tabs autoSpaceDE autoSpaceDN spacing ind jc "
    "outlineLvl",
    "w:rPr": "rFonts b bCs color sz szCs shd lang",
}


def churn(**options):
    return explainer.explain(customers(1500), target="outcome", **options)


def sixteen_groups():
    rows = customers(4000).rename(columns={"calls": LONG})
    price = rows.age * 90 + rows[LONG] * 700 + rows.income / 40 + 2000 * (rows.plan == "pro")
    return explainer.explain(
        rows.drop(columns="outcome").assign(price=price), target="price", max_depth=4
    )


def ten_classes():
    rows = customers(3000).drop(columns=["outcome", "income"])
    kind = (rows.age - 18) // 13 + 5 * (rows.calls > 1)
    return explainer.explain(rows.assign(kind=[f"kind {chr(97 + k)}" for k in kind]), target="kind")


def korean():
    config = {"case": "고객", "columns": {"calls": "상담 전화 횟수", "plan": "요금제"}}
    return churn(lang="ko", config=config)


@pytest.fixture(scope="module")
def reports():
    return {make.__name__: make() for make in (churn, sixteen_groups, ten_classes, korean)}


@pytest.fixture(scope="module")
def folder(reports, tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    for name, report in reports.items():
        report.save(*(folder / f"{name}{suffix}" for suffix in SUFFIXES))
    return folder


def parts(path, pattern=r".*\.xml"):
    with ZipFile(path) as archive:
        return {n: archive.read(n) for n in archive.namelist() if re.fullmatch(pattern, n)}


def shown(path):
    """Every paragraph of the slides or pages, and of their charts."""
    names = r"(ppt/slides/slide\d+|word/document|\w+/charts/chart\d+)\.xml"
    roots = map(etree.fromstring, parts(path, names).values())
    lines = (line for root in roots for line in root.iter("{*}p"))
    texts = [" ".join(t.text or "" for t in line.iter("{*}t")) for line in lines]
    cells = (cell for sheet in sheets(path) for row in sheet for cell in row)
    return "\n".join([*texts, *(cell for cell in cells if isinstance(cell, str))])


def first_sheet(book):
    return list(load_workbook(io.BytesIO(book), data_only=True).active.values)


def sheets(path):
    books = parts(path, r".*\.xlsx").values()
    return [first_sheet(book) for book in books]


def everything(path):
    books = (parts(io.BytesIO(book)) for book in parts(path, r".*\.xlsx").values())
    found = [*parts(path, ".*").values(), *(part for book in books for part in book.values())]
    return b"".join(found).decode(errors="ignore")


def written(path, sections, reports):
    path.write_bytes(document_files(path, sections, reports["churn"]._pages, None)[path])
    return path


def titles(path):
    return [slide.shapes.title.text for slide in pptx.Presentation(path).slides]


@pytest.mark.parametrize("name", ["churn", "sixteen_groups", "ten_classes", "korean"])
def test_the_figures_are_those_of_the_pdf(name, reports, folder):
    pages = [re.sub(r"\d+ / \d+\s*$", "", page) for page in pdf_pages(reports[name].pdf())]
    printed, on_page_one = set(FIGURE.findall(" ".join(pages))), set(FIGURE.findall(pages[0]))
    slides = set(FIGURE.findall(shown(folder / f"{name}.pptx")))
    numbering = {str(number) for number in range(1, 13)}
    # The map on paper may leave out its questions' counts, and in Word it is a picture.
    _, whole_map = reports[name]._pages.poster
    in_map = set(FIGURE.findall(" ".join(getattr(shape, "text", "") for shape in whole_map.shapes)))
    assert on_page_one <= slides <= printed | in_map | numbering
    document = set(FIGURE.findall(shown(folder / f"{name}.docx")))
    assert printed - in_map - {"0%", "50%", "100%"} <= document <= printed  # less an axis's marks


def test_a_chart_holds_its_data(reports, folder):
    shares = [share for share in reports["churn"].importance.values() if share]
    for suffix in SUFFIXES:
        columns = [[row[1] for row in s[1:]] for s in sheets(folder / f"churn{suffix}")]
        assert any(column == pytest.approx(shares, abs=1e-4) for column in columns)
    charts = [
        s.chart
        for slide in pptx.Presentation(folder / "churn.pptx").slides
        for s in slide.shapes
        if s.has_chart
    ]
    for chart in charts:
        rows = first_sheet(chart.part.chart_workbook.xlsx_part.blob)
        values = chart.plots[0].series[0].values
        assert [row[1] for row in rows[1 : len(values) + 1]] == pytest.approx(values)


def test_the_deck_is_short_and_holds_no_picture(reports, folder):
    deck = pptx.Presentation(folder / "churn.pptx")
    assert deck.slide_width / deck.slide_height == pytest.approx(16 / 9)
    assert 6 <= len(deck.slides) <= 7
    assert all(s.shapes.title.text and s.notes_slide.notes_text_frame.text for s in deck.slides)
    assert not parts(folder / "churn.pptx", ".*/media/.*")


@pytest.mark.parametrize("name", ["churn", "sixteen_groups", "ten_classes", "korean"])
def test_shapes_stay_apart_and_connectors_are_attached(name, folder):
    deck, connectors = pptx.Presentation(folder / f"{name}.pptx"), 0
    for slide in deck.slides:
        boxes = {}
        for shape in slide.shapes:
            if not shape.element.tag.endswith(("cxnSp", "grpSp")):
                boxes[shape.shape_id] = (
                    shape.left,
                    shape.top,
                    shape.left + shape.width,
                    shape.top + shape.height,
                )
        assert max(box[2] for box in boxes.values()) <= deck.slide_width
        assert max(box[3] for box in boxes.values()) <= deck.slide_height
        for a, b in combinations(boxes.values(), 2):
            assert min(a[2] - b[0], b[2] - a[0], a[3] - b[1], b[3] - a[1]) <= 2
        for connector in slide.element.xpath("p:cSld/p:spTree/p:cxnSp"):
            ends = connector.xpath(".//a:stCxn/@id | .//a:endCxn/@id")
            assert len(ends) == 2 and {int(end) for end in ends} <= boxes.keys()
            connectors += 1
    assert connectors >= 4


def test_a_divided_map_has_every_group_once(reports, folder):
    assert len(reports["sixteen_groups"].groups) == 16
    found = re.findall(r"· Group (\d+)", shown(folder / "sixteen_groups.pptx"))
    assert sorted(map(int, found)) == list(range(1, 17))


def test_the_document_has_real_structure(folder):
    document = docx.Document(folder / "churn.docx")
    assert {"Heading 1", "Heading 2", "Heading 3"} <= {p.style.name for p in document.paragraphs}
    assert document.element.xpath("//w:tblHeader") and document.element.xpath("//m:oMath")
    assert document.sections[0].footer._element.xpath(".//w:fldSimple[@w:instr='PAGE']")
    drawings = document.element.xpath("//wp:docPr")
    assert len(drawings) == len({each.get("id") for each in drawings}) > 5
    assert all(each.get("descr") for each in drawings)


def test_elements_are_in_the_order_of_the_standard(folder):
    met = set()
    for path in folder.glob("*.*x"):
        for content in parts(path, r"(ppt|word)/.*\.xml").values():
            for element in etree.fromstring(content).iter("{*}*"):
                name = f"{element.prefix}:{etree.QName(element).localname}"
                if name in ORDERS:
                    order = ORDERS[name].split()
                    places = [order.index(etree.QName(child).localname) for child in element]
                    assert places == sorted(places), (path.name, name)
                    met.add(name)
    assert met == ORDERS.keys()


def converted(paths, folder):
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", folder, *paths]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    return [folder / f"{path.stem}.pdf" for path in paths]


def check_page(page, smallest):
    letters = [letter for letter in page.chars if letter["text"].strip() and letter["upright"]]
    assert min(letter["size"] for letter in letters) >= smallest - 0.1
    assert min(letter["x0"] for letter in letters) >= 36
    assert max(letter["x1"] for letter in letters) <= page.width - 36
    assert max(letter["bottom"] for letter in letters) <= page.height - 6
    words = [word for word in page.extract_words() if word["upright"]]
    for a, b in combinations(words, 2):
        across = min(a["x1"], b["x1"]) - max(a["x0"], b["x0"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert across < 2 or down < 3, (page.page_number, a["text"], b["text"])


@pytest.mark.skipif(not shutil.which("soffice"), reason="`make test` installs LibreOffice")
def test_libreoffice_sets_every_page_legibly(reports, folder, tmp_path):
    columns = (TableColumn("Who", 30), TableColumn("Rate", 1, True))
    row = TableRow((Cell(LONG), Cell("60%", "10 policyholders")))
    crowded = Section("crowded", (TextTable(columns, (row,) * 12), Paragraph("Under it", "note")))
    decks = [*sorted(folder.glob("*.pptx")), written(tmp_path / "crowded.pptx", [crowded], reports)]
    document = shutil.copy(folder / "sixteen_groups.docx", tmp_path / "document.docx")
    *printed_decks, printed_document = converted([*decks, document], tmp_path)
    for deck, printed in zip(decks, printed_decks, strict=True):
        with pdfplumber.open(printed) as pdf:
            for slide, page in zip(pptx.Presentation(deck).slides, pdf.pages, strict=True):
                is_map = slide.element.xpath("p:cSld/p:spTree/p:cxnSp")
                check_page(page, smallest=10 if is_map else 12)
    with pdfplumber.open(printed_document) as pdf:
        for page in pdf.pages:
            check_page(page, smallest=8)


def test_the_same_inputs_give_the_same_bytes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    customers().to_csv("rows.csv", index=False)
    run("report", "rows.csv", "--target", "outcome", "-o", "a.pptx", "-o", "a.docx")
    code = (
        "import explainer; explainer.explain('rows.csv', target='outcome').save('b.pptx', 'b.docx')"
    )
    python("-c", code)
    for suffix in SUFFIXES:
        assert (tmp_path / f"a{suffix}").read_bytes() == (tmp_path / f"b{suffix}").read_bytes()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_names_stay_text_and_rare_ones_stay_out(suffix, tmp_path):
    rows = customers(1500)
    rows["plan"] = rows.plan.map({"basic": "=1+1", "plus": "<b>&amp;</b>", "pro": "{=2+2}"})
    rows.loc[:2, "plan"] = "Ottoline"
    path = tmp_path / f"report{suffix}"
    explainer.explain(rows.rename(columns={"calls": "a<b&c\x07"}), target="outcome").save(path)
    assert "=1+1" in {cell for sheet in sheets(path) for row in sheet for cell in row}
    assert "<b>&amp;</b>" in shown(path)
    assert "<f>" not in everything(path) and "<f " not in everything(path)
    assert "ottoline" not in everything(path).lower()


@pytest.mark.parametrize("logo", ["logo.png", "logo.svg"])
def test_the_config_chooses_words_sections_and_logo(logo, tmp_path):
    Image.new("RGB", (90, 30), "navy").save(tmp_path / "logo.png")
    frame = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{}</svg>'
    (tmp_path / "logo.svg").write_text(frame.format('<rect width="9" height="9" fill="navy"/>'))
    config = {
        "headline": "Calls come first",
        "sections": ["rules", "answer"],
        "logo": str(tmp_path / logo),
    }
    churn(config=config).save(tmp_path / "r.pptx", tmp_path / "r.docx")
    found = titles(tmp_path / "r.pptx")
    assert "rule" in found[1] and "Calls come first" in found[2:]
    for suffix in SUFFIXES:
        assert "The decision map" not in shown(tmp_path / f"r{suffix}")
        pictures = parts(tmp_path / f"r{suffix}", ".*/media/image1.png").values()
        (picture,) = (Image.open(io.BytesIO(each)).convert("RGB") for each in pictures)
        assert picture.getpixel((10, 10)) == (0, 0, 128)


def test_every_format_marks_the_annex_and_the_email_draws_its_dashed_line(reports, tmp_path):
    report = reports["churn"]
    report.save(*(tmp_path / f"r{suffix}" for suffix in (*SUFFIXES, ".md")))
    markdown, mail = (tmp_path / "r.md").read_text("utf-8"), report.email()
    for text in (shown(tmp_path / "r.pptx"), shown(tmp_path / "r.docx"), markdown):
        assert text.count("Technical annex") == 1
    html = mail.get_body(["html"]).get_content()
    assert "(dashed:" in html and "1px dashed" in html
    assert "(dashed:" in shown(tmp_path / "r.docx") and "dashed" not in markdown


def test_markdown_without_page_one_has_a_title(tmp_path):
    churn(title="Who leaves?", config={"sections": ["rules"]}).save(tmp_path / "r.md")
    assert (tmp_path / "r.md").read_text("utf-8").startswith("# Who leaves?\n")


def test_naming_the_usual_sections_gives_the_usual_slides(folder, tmp_path):
    usual = ["answer", "drivers", "trust", "map", "rules", "equation", "appendix"]
    churn(config={"sections": usual}).save(tmp_path / "r.pptx")
    assert titles(tmp_path / "r.pptx") == titles(folder / "churn.pptx")


def test_a_name_like_markup_leaves_the_workbook_of_a_chart_whole(reports, tmp_path):
    chart = BarChart("Plans", (Bar("<r>a&b</r>", 1, "1"),))
    path = written(tmp_path / "r.docx", [Section("drivers", (chart,))], reports)
    assert sheets(path)[0][1][0] == "<r>a&b</r>"


def unknown_sections():
    columns = (TableColumn("Shop", 3), TableColumn("Cases", 1, True))
    table = TextTable(
        columns, tuple(text_row(f"shop {n}.", str(n)) for n in range(45)), title="Shops"
    )
    bars = tuple(Bar(f"Week {n}", n - 9, f"step {n}.") for n in range(30))
    mixed = Bar("Now", 1, "all of it.", parts=((0.3, 0), (0.7, 1)))
    words = " ".join(f"word{n}." for n in range(900))
    callouts = ((Callout(f"Point {n}", (Paragraph(f"reason {n}."),) * 9, "bad"),) for n in range(4))
    blocks = (
        *(
            Paragraph(words),
            Heading("By shop", 2),
            table,
            BarChart("Weeks", bars),
            BarChart("None", ()),
        ),
        *(BarChart("Mix", (mixed,), legend=((0, "One"), (1, "Two"))), SideBySide(tuple(callouts))),
        *(TextTable(columns, ()), SideBySide(((), ())), Heading("The end.", 3)),
    )
    return [Section("novel", blocks), Section("empty", ())]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_any_sections_are_shown_whole(suffix, reports, tmp_path):
    path = written(tmp_path / f"any{suffix}", unknown_sections(), reports)
    wanted = [f"shop {n}." for n in range(45)] + [f"step {n}." for n in range(30)]
    wanted += [f"word{n}." for n in range(900)] + [f"reason {n}." for n in range(4)]
    text = shown(path)
    assert [each for each in [*wanted, "all of it.", "The end."] if each not in text] == []
    if suffix == ".pptx":
        deck = pptx.Presentation(path)
        assert (
            max(s.top + s.height for slide in deck.slides for s in slide.shapes) < deck.slide_height
        )


def house(folder, suffix):
    """A company's file, with its own colour and font, and content that must stay behind."""
    if suffix in (".pptx", ".potx"):
        file = pptx.Presentation()
        slide = file.slides.add_slide(file.slide_layouts[1])
        slide.shapes.title.text = slide.notes_slide.notes_text_frame.text = "Merger plans"
        file.slide_master.placeholders[0].left = Inches(0.6)
    else:
        file = docx.Document()
        file.add_paragraph("Merger plans")
        file.sections[0].header.paragraphs[0].text = "Acme Ltd"
        file.styles["Heading 1"].font.size = Pt(19)
    file.core_properties.subject = "Merger plans"
    saved, path = io.BytesIO(), folder / f"house{suffix}"
    file.save(saved)
    with ZipFile(path, "w") as archive:
        for name, content in parts(saved, ".*").items():
            content = content.replace(b"4F81BD", b"0B7A75").replace(b'"Calibri"', b'"Georgia"')
            if suffix in (".potx", ".dotx"):
                content = re.sub(rb"\.(presentation|document)\.main", b".template.main", content)
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("kind", [".pptx", ".potx", ".docx", ".dotx"])
def test_a_theme_gives_its_look_and_none_of_its_content(kind, reports, folder, tmp_path):
    deck, document = tmp_path / "r.pptx", tmp_path / "r.docx"
    reports["churn"].save(deck, document, theme=house(tmp_path, kind))
    for path in (deck, document):
        assert "Merger" not in everything(path)
        theme = parts(path, r"\w+/theme/theme1.xml").popitem()[1]
        assert b"0B7A75" in theme and b"Georgia" in theme
        assert "c8500a" not in everything(path).lower()  # our own accent
    assert titles(deck)[:2] == titles(folder / "churn.pptx")[:2]
    if kind in (".pptx", ".potx"):
        assert pptx.Presentation(deck).slides[1].shapes.title.left == Inches(0.6)
    else:
        opened = docx.Document(document)
        assert opened.sections[0].header.paragraphs[0].text == "Acme Ltd"
        assert opened.styles["Heading 1"].font.size == Pt(19)


def test_a_bad_theme_gets_one_clear_error(reports, tmp_path, monkeypatch):
    bare = pptx.Presentation()
    for layout in list(bare.slide_layouts):
        if layout.name != "Blank":
            bare.slide_layouts.remove(layout)
    bare.save(tmp_path / "bare.pptx")
    narrow = docx.Document()
    narrow.sections[0].left_margin = Inches(5)
    narrow.save(tmp_path / "narrow.docx")
    (tmp_path / "text.pptx").write_text("not a deck")
    with ZipFile(tmp_path / "hollow.pptx", "w") as archive:
        for name, content in parts(tmp_path / "bare.pptx", ".*").items():
            archive.writestr(name, b"<" if "slideMaster1.xml" in name else content)
    outputs = [tmp_path / f"out{suffix}" for suffix in SUFFIXES]
    for name, message in {
        "bare.pptx": "no usable layout",
        "narrow.docx": "no usable layout",
        "text.pptx": "damaged",
        "hollow.pptx": "damaged",
        "absent.pptx": "no such file",
        "house.key": "must end in",
        "out.pptx": "is the theme",
    }.items():
        with pytest.raises(explainer.ExplainerError, match=message):
            reports["churn"].save(*outputs, theme=tmp_path / name)
    monkeypatch.setattr(theme_file, "MAX_THEME_BYTES", (tmp_path / "bare.pptx").stat().st_size)
    with pytest.raises(explainer.ExplainerError, match="too large"):
        reports["churn"].save(*outputs, theme=tmp_path / "bare.pptx")
    assert not any(path.exists() for path in outputs)

"""Tables that must be read right or refused, never misread. All the rows are made up."""

import csv
import uuid
import zipfile
from datetime import time
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from commands import customers, python
from table_files import contents, workbook

import explainer
from explainer.errors import ExplainerError
from explainer.read.tables import delimited, parquet, sheet_scan
from explainer.read.tables.read_table import read_parts, read_table


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text):
    Path("rows.csv").write_bytes(text.encode())
    return "rows.csv"


def in_parts(path):
    return [contents(table) for table, _ in read_parts(path)]


def test_parquet_with_unusual_types():
    key = uuid.UUID(int=7)
    columns = {
        "clock": pa.array([time(9, 30), None], pa.time64("ns")),
        "tags": pa.array([["a"], None]),
        "record": pa.array([{"a": 1}, None]),
    }
    expected = {"clock": "09:30:00", "tags": "['a']", "record": "{'a': 1}"}
    if hasattr(pa, "json_"):  # from pyarrow 19
        columns |= {"key": pa.array([key.bytes, None], pa.uuid())}
        columns |= {"json": pa.array(['{"a": 1}', None], pa.json_())}
        expected |= {"key": str(key), "json": '{"a": 1}'}
    pq.write_table(pa.table(columns), "t.parquet")
    assert contents("t.parquet") == {name: [value, None] for name, value in expected.items()}
    assert in_parts("t.parquet") == [contents("t.parquet")]


def test_periods_and_intervals_in_a_process_that_has_not_met_pandas():
    months = pd.period_range("2024-01", periods=2, freq="M")
    pd.DataFrame({"month": months, "band": pd.interval_range(0, 2)}).to_parquet("t.parquet")
    script = (
        "from explainer.read.tables.read_table import read_table\n"
        "print(*(label for c in read_table('t.parquet').columns for label in c.labels))"
    )
    assert python("-c", script).stdout == "2024-01 2024-02 (0, 1] (1, 2]\n"


def test_parquet_text_is_kept():
    columns = {
        "code": ["1", "2", "1.0", "3"],
        "my__index_of": ["a", "A ", "N/A", ""],
        "truth": ["true", "false", "TRUE", None],
    }
    pq.write_table(pa.table(columns), "t.parquet", row_group_size=3)
    assert contents("t.parquet") == columns
    assert in_parts("t.parquet") == [columns]


@pytest.mark.parametrize("unit", ["M", "Q", "D", "W", "Y"])
def test_periods_are_read_as_from_a_csv(unit):
    periods = pd.period_range("1990-01-01", periods=24, freq=unit).repeat(10)
    rows = pd.DataFrame({"when": periods, "y": np.where(np.arange(240) < 90, "a", "b")})
    rows.to_csv("t.csv", index=False)
    rows.to_parquet("t.parquet")
    expected = explainer.explain("t.csv", target="y").rules
    assert "ranges" in expected[0]["conditions"][0]
    for source in (rows, "t.parquet"):
        assert explainer.explain(source, target="y").rules == expected


@pytest.mark.parametrize("engine", ["openpyxl", "xlsxwriter"])  # the second stores 0 for each
def test_formulas_that_were_never_worked_out(engine):
    rows = pd.DataFrame({"age": [30, 40], "months": ["=B3*12", "=B4*12"]})
    rows.to_excel("t.xlsx", index=False, engine=engine, startrow=1, startcol=1)
    with pytest.raises(ExplainerError, match='row 3, column "months" holds a formula'):
        read_table("t.xlsx")


def test_formulas_with_values_and_in_a_title_are_read():
    import xlsxwriter

    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["age", "months"])
        for row, age in enumerate([0, 2], 1):
            sheet.write(row, 0, age)
            sheet.write_formula(row, 1, f"=A{row + 1}*12", None, age * 12)
    assert contents("t.xlsx") == {"age": [0, 2], "months": [0, 24]}
    workbook("t.xlsx", Data=[["=TODAY()"], ["a", "b"], [1, 2]], Sums=[["=SUM(Data!A:A)"]])
    assert contents("t.xlsx") == {"a": [1], "b": [2]}


def with_far_cell(cell):
    book = openpyxl.Workbook()
    for row in [["a", "b"], *([n, n % 2] for n in range(60))]:
        book.active.append(row)
    book.active[cell] = " "
    book.save("t.xlsx")
    return "t.xlsx"


@pytest.mark.parametrize("cell", ["XFD5000", "XFD1048576", "Z1000000"])
def test_a_far_cell_is_named_before_the_sheet_is_loaded(cell):
    with pytest.raises(ExplainerError, match=f"as far as {cell},"):
        read_table(with_far_cell(cell))


def open_document(*rows):
    with zipfile.ZipFile("saved.dat", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        cells = "".join(f"<table:table-row{row}</table:table-row>" for row in rows)
        archive.writestr("content.xml", f'<table:table table:name="A">{cells}</table:table>')
    return "saved.dat"


def cell(number, more=""):
    return f'<table:table-cell office:value-type="float" office:value="{number}" {more}/>'


def test_a_far_cell_in_opendocument():
    gap = '<table:table-cell table:number-columns-repeated="1023"/>'
    rows = f">{cell(1.5)}{cell(2)}", f' table:number-rows-repeated="49998">{gap}'
    assert contents(open_document(*rows)) == {"column 1": [1.5], "column 2": [2]}
    with pytest.raises(ExplainerError, match="as far as AMJ50000,"):
        read_table(open_document(*rows, f">{gap}{cell(3)}"))


def test_a_cell_merged_down_in_opendocument():
    merged = cell(7, 'table:number-columns-spanned="1" table:number-rows-spanned="2"')
    rows = f">{cell(1.5)}{merged}", f">{cell(2)}<table:covered-table-cell/>", f">{cell(3)}"
    assert contents(open_document(*rows))["column 2"] == [7, 7, None]


@pytest.mark.parametrize("cell", ["XFD3", "C90000"])
def test_a_nearer_cell_is_passed_over(cell):
    assert contents(with_far_cell(cell)) == {"a": list(range(60)), "b": [0, 1] * 30}


ANSWERS = [["Agree", "North", "yes"], ["Disagree", "South", "no"], ["Agree", "South", "no"]] * 10
QUESTIONS = ["Do you agree, on the whole?", "Where do you live?", "Would you\nreturn?"]
IMPORT_IDS = [f'{{"ImportId":"QID{n}"}}' for n in range(3)]


def survey(suffix, *extra):
    rows = [["Q1", "Q2", "Q3"], *extra, *ANSWERS]
    if suffix == "xlsx":
        return workbook("t.xlsx", Survey=rows)
    with Path("t.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return "t.csv"


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_survey_export(suffix):
    expected = contents(survey(suffix))
    assert contents(survey(suffix, QUESTIONS, IMPORT_IDS)) == expected
    for extra in ([QUESTIONS], [["Response"] * 3], [QUESTIONS, ["single", "single", "single"]]):
        with pytest.raises(ExplainerError, match=r"(line|row) 2 .* second row of headings"):
            read_table(survey(suffix, *extra))
    assert len(read_table(survey(suffix, ["Unsure", "East", "no"]))) == 31


ROWS = "".join(f"{n},name {n},plan\n" for n in range(300))


@pytest.mark.parametrize("before", ["", ROWS])
@pytest.mark.parametrize(
    "lines",
    [
        '1,"Ann,basic\n2,Bob,pro\n3,"Cy,pro\n',
        '1,Ann,"basic\r\n2,Bob,"pro\r\n',
        '1,",basic\n2,",pro\n',  # ditto marks
        '1,"Ann,basic\n2,Bob,pro\n3,12",pro\n',
    ],
)
@pytest.mark.parametrize("read", [read_table, in_parts])
def test_two_stray_quotes(before, lines, read):
    line = 2 + before.count("\n")
    with pytest.raises(ExplainerError, match=f"line {line} opens a quotation mark"):
        read(saved(f"n,name,plan\n{before}{lines}{ROWS}"))


@pytest.mark.parametrize("note", ["One, two\nthree, four", 'Say "hi",\nthen, "bye"', "a\nb,c\nd,e"])
def test_a_cell_of_several_lines_is_kept(note):
    pd.DataFrame({"n": [1, 2], "note": [note, "x"]}).to_csv("t.csv", index=False)
    assert contents("t.csv") == {"n": [1, 2], "note": [note, "x"]}


@pytest.mark.parametrize("line", ["#1042,basic", "#1042", "# 12,basic", "#N/A,3", "#ab cd,3"])
def test_a_short_row_that_starts_with_a_hash(line):
    with pytest.raises(ExplainerError, match=r"line 302 has \d cell"):
        read_table(saved(f"n,name,plan\n{ROWS}{line}\n{ROWS}"))


@pytest.mark.parametrize("line", ["#", "# checked, by Ann", "## 2024", "#new rows", "#end", "#---"])
def test_a_comment_is_passed_over(line):
    assert len(read_table(saved(f"n,name,plan\n{ROWS}{line}\n{ROWS}"))) == 600


def test_codes_that_were_guarded_from_excel():
    path = saved('="zip",n\n="02138",="1"\n"=""10001""",2\n="",3\n')
    assert contents(path) == {"zip": ["02138", "10001", None], "n": [1, 2, 3]}


def test_a_table_past_a_limit_is_refused_but_can_be_scored(monkeypatch):
    customers(50).to_csv("t.csv", index=False)
    customers(50).to_parquet("t.parquet")
    monkeypatch.setattr(delimited, "MAX_TABLE_BYTES", 100)
    monkeypatch.setattr(parquet, "MAX_TABLE_CELLS", 249)
    for path in ("t.csv", "t.parquet"):
        with pytest.raises(ExplainerError, match="too large to hold whole: the limit"):
            read_table(path)
        assert len(in_parts(path)[0]["age"]) == 50


def test_a_workbook_that_unpacks_past_the_limit(monkeypatch):
    monkeypatch.setattr(sheet_scan, "MAX_WORKBOOK_BYTES", 10**6)
    with zipfile.ZipFile(with_far_cell("C1"), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/more.xml", " " * 10**6)
    with pytest.raises(ExplainerError, match="unpacked"):
        read_table("t.xlsx")


def test_a_workbook_whose_styles_are_past_the_limit():
    with zipfile.ZipFile("t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/styles.xml", "<xf/>" * 7_000_000)
    with pytest.raises(ExplainerError, match=r"styles or names in t\.xlsx are over the limit"):
        read_table("t.xlsx")


@pytest.mark.parametrize(
    ("line", "message"),
    [("x" * 2_000_001, "line 2 is over the limit"), ("," * 500_000, "500,001 columns")],
    ids=["long", "wide"],
)
def test_a_line_past_a_limit(line, message):
    with pytest.raises(ExplainerError, match=message):
        read_table(saved(f"a,b\n{line}\n1,2\n"))

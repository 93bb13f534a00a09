"""Files as people save them. All the rows here are made up."""

import subprocess
import sys
from datetime import date, datetime

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from table_files import contents, workbook

from explainer.errors import ExplainerError
from explainer.read.tables.read_table import read_table

CLEAN = "age,income,plan\n31,1200.5,basic\n45,98000,pro\n52,-3.25,basic\n"
EXPECTED = {
    "age": [31, 45, 52],
    "income": [1200.5, 98000, -3.25],
    "plan": ["basic", "pro", "basic"],
}


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "rows.csv").write_bytes(text.encode(encoding))
        return tmp_path / "rows.csv"

    return save


@pytest.fixture
def column(saved):
    def read(*cells, separator=","):
        lines = "".join(f'"{cell}"{separator}a\n' for cell in cells)
        return contents(saved(f"x{separator}y\n{lines}"))["x"]

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("c\n", "c,\n").replace("o\n", "o,\n"),
        CLEAN.replace("plan", "plan,"),
        CLEAN.replace("pro\n", "pro\n\n,,\n   \n# a comment\n") + ",,\n\n",
        CLEAN.replace("-3.25,basic", "-3.25,basic "),
        CLEAN.replace("plan\n", "plan\n-,-,\n"),
        CLEAN.replace("plan\n", "plan\n---,------,----\n"),
        CLEAN.replace("age,income,plan", '"age","income","plan\n"'),
        "\ufeff" + CLEAN,
        "\ufeffCustomers\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Customers in May,,\nExported by,Sales,\n,,\n" + CLEAN,
        '"A title\non two lines"\nYear,2024\n\n' + CLEAN,
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
    ],
)
def test_layouts_give_the_clean_result(saved, text):
    assert contents(saved(text)) == EXPECTED


@pytest.mark.parametrize(
    ("word", "encoding"),
    [(word, encoding) for word in ("여", "Größe") for encoding in ("utf-8", "utf-8-sig", "utf-16")]
    + [("남", "cp949"), ("똠방각하", "cp949"), ("Größe", "cp1252"), ("€ café", "cp1252")]
    + [("Lië Dâdä-Gaçdélî", "utf-8"), ("서울", "utf-16-le")]
    + [
        ("東京都 男性", "cp932"),
        ("年龄 性别 北京 上海", "gbk"),
        ("台北 客戶", "big5"),
        ("Москва", "cp1251"),
    ]
    + [("Łódź Kraków", "cp1250"), ("Αθήνα", "cp1253")],
)
@pytest.mark.parametrize("plain_rows", [0, 20_000])
def test_encodings_even_when_the_top_is_ascii(saved, word, encoding, plain_rows):
    text = "n,word\n" + "1,abc\n" * plain_rows + f"2,{word}\n" * 3
    assert contents(saved(text, encoding))["word"][-1] == word


@pytest.mark.parametrize("form", ["£{}", "£{}.50", "{} €", "¥{}"])
def test_a_currency_sign_alone_is_western(saved, form):
    text = "price,plan,outcome\n" + "".join(f"{form.format(n)},basic,yes\n" for n in range(300))
    assert read_table(saved(text, "cp1252")).cells["price"].coded.labels[0] == form.format(0)


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["1,234", "12", "1,234,567.5"], ",", [1234, 12, 1234567.5]),
        (["1.234", "12,5", "1.234.567"], ";", [1234, 12.5, 1234567]),
        (["1\xa0234,5", "7"], ";", [1234.5, 7]),
        (["1'234.5", "7"], ";", [1234.5, 7]),
        (["1,5", "2,25"], ",", [1.5, 2.25]),
        (["1.234", "2.500"], "\t", [1.234, 2.5]),
        (["$1,200", "($3.50)", "-$4", "$ -5"], "\t", [1200, -3.5, -4, -5]),
        (["$1,200.50", "-$4", "N/A"], ",", [1200.5, -4, None]),
        (["1.200,50 €", "4 €"], ";", [1200.5, 4]),
        (["12,000원", "500원"], ",", [12000, 500]),
        (["12.5%", "7 %"], ",", [12.5, 7]),
        (["−3", "4.50-", "１２", "1E+3"], ",", [-3, -4.5, 12, 1000]),
        (["N/A", "NA", "", " ", "#DIV/0!", "-", "None", "2"], ",", [None] * 7 + [2]),
        (["None", "NA", "N/A", "EU"], ",", ["None", "NA", None, "EU"]),
        (["yes", "NA", "No", "no", "no "], ",", ["yes", None, "no", "no", "no"]),
        (["TRUE", "false", "NA"], ",", [True, False, None]),
        (["007", "7", "12"], ",", ["007", "7", "12"]),
        (["9007199254740993001", "9007199254740993002"], ",", None),
        (["1", "2", "3+"], ",", None),
        (["50-", "55-"], ",", None),
        (["$5", "€5"], ",", None),
        (["AA", "Aa", "aa"], ",", None),
        (["2024-01-31", "2024-02-01 13:30"], ",", ["2024-01-31", "2024-02-01T13:30:00"]),
        (["01/02/2024", "13/02/2024"], ",", ["2024-02-01", "2024-02-13"]),
        (["1 day", "2 days"], ",", [1, 2]),
        (["2 min", "30 s"], ",", ["2 min", "30 s"]),
        (["500 ms", "2 m"], ",", ["500 ms", "2 m"]),
        (["1/2/24 1:05 PM", "2/13/24"], ",", ["2024-01-02T13:05:00", "2024-02-13"]),
        (
            ["01.02.2024", "2024. 3. 4.", "2024년 5월 6일"],
            ",",
            ["2024-02-01", "2024-03-04", "2024-05-06"],
        ),
        (
            ["5 Jan 2024", "March 3, 2024", "07-Feb-99"],
            ",",
            ["2024-01-05", "2024-03-03", "1999-02-07"],
        ),
        (["2024-01-31T23:00:00+09:00", "N/A"], ",", ["2024-01-31T23:00:00", None]),
    ],
)
def test_values(column, cells, separator, expected):
    assert column(*cells, separator=separator) == (expected or cells)


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.sampled_from(".,")
)
def test_floats_come_back_exactly(tmp_path_factory, numbers, mark):
    path = tmp_path_factory.getbasetemp() / "floats.csv"
    path.write_text("x;y\n" + "".join(f"{x!r};0.5\n" for x in numbers).replace(".", mark))
    assert contents(path)["x"] == numbers


MANY = "x,y\n" + "".join(f"{n}.5,a\n" for n in range(30))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows in rows.csv"),
        ("a,b\n,\n", "no rows in rows.csv"),
        ("a,b, a\n1,2,3\n", 'columns 1 and 3 are both called "a"'),
        ("a,b\n1,2\n\n3,4,5\n6,7\n", "line 4 has 3 cells where the table has 2"),
        ('a,b\n1,x\n2,"y\n3,z\n', "line 3 opens a quotation mark"),
        ("a,b\n1,2\n-inf,3\n", 'line 3, column "a": "-inf" is infinite'),
        ("a;b\n1.234;x\n", 'line 2, column "a": "1.234" could be 1.234 or 1234'),
        ("a,b\n3/14/70,x\n3/14/55,x\n", 'line 3.*"3/14/55" could be in 1955 or 2055'),
        ("a,b\n01/02/2024,x\n", '"01/02/2024" could have the day or the month first'),
        (
            "Title\n" + MANY + '\n1,"two\nlines"\nabout 3,a\n',
            'line 36, column "x": "about 3" is not a number',
        ),
        ("a,b\nx,1\ny,2\nTotal,3\n", "line 4 .* Delete the row of totals"),
        ("\x80\x04\0\0\0\0\0\x01\x02\0\0\x03" * 40, "not a table"),
        ("PAR1 cut short", "cannot be read as Parquet"),
        ("PK\x03\x04 cut short", "cannot be opened as a workbook"),
    ],
)
def test_faults_are_named(saved, text, message):
    with pytest.raises(ExplainerError, match=message):
        contents(saved(text, "latin-1"))


@pytest.mark.parametrize("form", ["25/03/{}", "25-Mar-{}", "Mar 25 {}"])
def test_a_short_year_after_the_next_could_be_a_year_of_birth(saved, form):
    def born(year):
        return contents(saved(f"born,b\n{form.format(85)},x\n{form.format(year % 100)},x\n"))

    soon = date.today().year + 1
    assert born(soon) == contents(saved(f"born,b\n1985-03-25,x\n{soon}-03-25,x\n"))
    with pytest.raises(ExplainerError, match=f"could be in {soon - 99} or {soon + 1}"):
        born(soon + 1)


def test_a_missing_file_is_named_without_its_folder(tmp_path):
    with pytest.raises(ExplainerError, match=r"^Cannot read gone\.csv: no such file"):
        read_table(tmp_path / "gone.csv")


@pytest.mark.parametrize("text", ["1.5,2,a\n3,4,a\n", "0,1,2\n1.5,2,a\n3,4,a\n"])
def test_a_file_without_names_keeps_all_its_rows(saved, text):
    assert not read_table(saved(text)).named
    assert contents(saved(text))["column 1"] == [1.5, 3]


def test_row_names_without_a_header_do_not_shift_the_columns(saved):
    assert contents(saved('"a","b"\n"r1",5,6\n"r2",7,8\n'))["b"] == [6, 8]


def test_one_row_is_read_as_its_whole_file_is(saved):
    table = read_table(
        saved("day;n\n01/02/2024;1.234\n" + "01/01/2024;1\n" * 300 + "13/02/2024;2,5\n")
    )
    assert contents(table.take([0])) == {"day": ["2024-02-01"], "n": [1234]}


def test_a_workbook_with_a_cover_a_title_and_numbers_kept_as_text(tmp_path):
    rows = [["May"], [], [None, "code", "sum", "day", "ok"]]
    rows += [
        [None, "007", 1.5, datetime(2024, 1, 2), True],
        [],
        [None, 12, "1,200", "2024-01-03", False],
    ]
    assert contents(workbook(tmp_path / "b.xlsx", Cover=[["Notes"]], Data=rows)) == {
        "code": ["007", "12"],
        "sum": [1.5, 1200],
        "day": ["2024-01-02", "2024-01-03"],
        "ok": [True, False],
    }


def test_a_cell_merged_down_is_the_value_of_each_row(tmp_path):
    book = openpyxl.Workbook()
    for row in ([], [None, "area", "n"], [None, "north", 1], [None, None, 2], [None, None, 3]):
        book.active.append(row)
    book.active.merge_cells("B3:B4")
    book.save(tmp_path / "b.xlsx")
    assert contents(tmp_path / "b.xlsx")["area"] == ["north", "north", None]


def test_choosing_a_sheet(tmp_path):
    small, large = [["a", "b"], [1, 2]], [["c", "d"], [3, 4], [5, 6]]
    path = workbook(tmp_path / "b.xlsx", Summary=small, Orders=large)
    assert contents(path, sheet="orders") == contents(path, sheet=2) == {"c": [3, 5], "d": [4, 6]}
    with pytest.raises(ExplainerError, match="Choose one with --sheet"):
        read_table(path)
    with pytest.raises(ExplainerError, match='Did you mean "Orders"'):
        read_table(path, sheet="Ordres")


def test_parquet_keeps_types_and_drops_the_index(tmp_path):
    stamps = pd.to_datetime(["2024-01-02 23:00", None, None]).tz_localize("Asia/Seoul")
    frame = pd.DataFrame({**EXPECTED, "at": stamps}, index=[7, 3, 9])
    frame.astype({"plan": "category"}).to_parquet(tmp_path / "t.parquet")
    assert contents(tmp_path / "t.parquet") == {
        **EXPECTED,
        "at": ["2024-01-02T23:00:00", None, None],
    }


def test_a_csv_or_an_array_needs_no_pandas(saved):
    path = saved(CLEAN + ",,\n7,N/A,pro\n")
    script = f"""
import sys, numpy
from explainer.read.tables.inference import infer_rows
from explainer.match.columns import match_rows
from explainer.read.tables.read_table import read_table
infer_rows(read_table((numpy.eye(3), [0, 1, 1])), target=None)
assert "pyarrow" not in sys.modules
table = read_table({str(path)!r})
match_rows(table.take([0, 3]), infer_rows(table, target="plan", screen=True)[0].schema, "plan")
assert "pandas" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0

"""Older encodings and older workbooks. All the rows are made up."""

import struct
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier
from table_files import contents

import explainer
from explainer.errors import ExplainerError
from explainer.match.columns import match_rows
from explainer.read.models.read_model import read_model
from explainer.read.tables.read_table import read_table

WORKBOOKS = Path(__file__).parents[1] / "fixtures" / "workbooks"
DOUBTFUL = [("España", "cp1252"), ("Muğla", "cp1254"), ("да", "cp1251"), ("男", "gbk")]


def rows_with(word):
    return pd.DataFrame({"word": ["a", word] * 30, "n": [0, 1] * 30})


@pytest.mark.parametrize(("word", "encoding"), [*DOUBTFUL, ("男", "cp932"), ("男", "big5")])
def test_the_models_labels_settle_an_older_encoding(tmp_path, word, encoding):
    rows = rows_with(word)
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), DecisionTreeClassifier())
    schema = read_model(model.fit(rows[["word"]], rows.n)).tree.schema
    rows.to_csv(tmp_path / "rows.csv", index=False, encoding=encoding)
    [codes] = match_rows(read_table(tmp_path / "rows.csv"), schema, None).values
    assert np.array(schema.columns[0].categories)[codes.astype(int)].tolist() == list(rows.word)


@pytest.mark.parametrize(("word", "encoding"), DOUBTFUL)
def test_a_new_tree_keeps_no_doubtful_label(tmp_path, word, encoding):
    path = tmp_path / "rows.csv"
    rows_with(word).assign(x=[1, 2] * 30).to_csv(path, index=False, encoding=encoding)
    with pytest.raises(ExplainerError, match=r"older encoding.*could be"):
        explainer.explain(path, target="n")
    assert explainer.explain(path, target="n", ignore="word").importance["x"]


@pytest.mark.parametrize(("word", "encoding"), [("Zürich", "cp1252"), ("서울", "cp949")])
def test_a_new_tree_takes_a_label_that_has_no_close_rival(tmp_path, word, encoding):
    rows_with(word).to_csv(tmp_path / "rows.csv", index=False, encoding=encoding)
    assert word in explainer.explain(tmp_path / "rows.csv", target="n").text()


def test_an_xls_formula_that_was_never_worked_out():
    with pytest.raises(ExplainerError, match='row 2, column "months" holds a formula'):
        read_table(WORKBOOKS / "formulas_xlwt.xls")


def test_xls_formulas_whose_value_is_an_empty_text(tmp_path):
    """The same file, with an idle record turned into the one that says who calculated it."""
    data = (WORKBOOKS / "formulas_xlwt.xls").read_bytes()
    idle, calculated = b"\x8d\x00\x02\x00", b"\xc1\x01\x02\x00"
    (tmp_path / "t.xls").write_bytes(data.replace(idle, calculated, 1))
    assert contents(tmp_path / "t.xls")["age"] == [31, 32]


def test_a_far_cell_in_xls_is_refused(tmp_path):
    """The third heading, moved to the last cell that the format has."""
    data, text = (WORKBOOKS / "percentages.xls").read_bytes(), b"\xfd\x00\x0a\x00"
    near, far = text + struct.pack("<HH", 0, 2), text + struct.pack("<HH", 65_535, 255)
    (tmp_path / "t.xls").write_bytes(data.replace(near, far))
    with pytest.raises(ExplainerError, match="as far as IV65536"):
        read_table(tmp_path / "t.xls")


def record(kind, body=b""):
    return (
        bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128]) + bytes([len(body)]) + body
    )


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def xlsb(path, months, *, is_put_off, last_cell=(2, 1)):
    """Ages, and beside them formulas with those stored values, laid out as [MS-XLSB] says."""

    def row(number, *cells):
        parts = (record(kind, struct.pack("<II", at, 0) + body) for kind, at, body in cells)
        return record(0, struct.pack("<I", number) + bytes(21)) + b"".join(parts)

    rows = row(0, (6, 0, wide("age")), (6, 1, wide("months")))
    for (number, at), age, value in zip([(1, 1), last_cell], (31, 32), months, strict=True):
        formula = struct.pack("<dHIBHI", value, 0, 3, 0x1E, 12, 0)
        rows += row(number, (5, 0, struct.pack("<d", age)), (9, at, formula))
    sheet = record(129) + record(148, bytes(16)) + record(145) + rows + record(146) + record(130)
    calculation = struct.pack("<IIIdIH", 191029, 1, 100, 0.001, 1, is_put_off)
    listed = record(143) + record(156, bytes(8) + wide("rId1") + wide("Data")) + record(144)
    link = '<Relationship Id="rId1" Target="worksheets/sheet1.bin"/>'
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("xl/workbook.bin", listed + record(157, calculation) + record(132))
        book.writestr("xl/_rels/workbook.bin.rels", f"<Relationships>{link}</Relationships>")
        book.writestr("xl/worksheets/sheet1.bin", sheet)
    return path


@pytest.mark.parametrize(("months", "is_put_off"), [([372, 0], True), ([0, 0], False)])
def test_xlsb_formulas_with_values_are_read(tmp_path, months, is_put_off):
    path = xlsb(tmp_path / "t.xlsb", months, is_put_off=is_put_off)
    assert contents(path) == {"age": [31, 32], "months": months}


def test_an_xlsb_cell_shows_a_percentage_by_its_style(tmp_path):
    path = xlsb(tmp_path / "t.xlsb", [0.12, 0.5], is_put_off=False)
    assert not read_table(path).cells["months"].holds_fractions
    code = record(615, struct.pack("<I", 1)) + record(44, struct.pack("<H", 164) + wide("0.0%"))
    named, own = (record(47, struct.pack("<HH", 0, number) + bytes(12)) for number in (0, 164))
    with zipfile.ZipFile(path, "a") as book:
        book.writestr("xl/styles.bin", code + named + record(617, struct.pack("<I", 1)) + own)
    assert read_table(path).cells["months"].holds_fractions


def test_an_xlsb_formula_that_was_never_worked_out(tmp_path):
    with pytest.raises(ExplainerError, match='row 2, column "months" holds a formula'):
        read_table(xlsb(tmp_path / "t.xlsb", [0, 0], is_put_off=True))


def test_a_far_cell_in_xlsb_is_refused_before_the_sheet_is_loaded(tmp_path):
    path = xlsb(tmp_path / "t.xlsb", [1, 2], is_put_off=False, last_cell=(999, 16_383))
    with pytest.raises(ExplainerError, match="as far as XFD1000"):
        read_table(path)


def test_an_ods_formula_that_was_never_worked_out(tmp_path):
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="30"/>'
    formula = '<table:table-cell table:formula="of:=[.A2]*12"/>'
    rows = text.format("age") + text.format("months"), number + formula, number + number
    sheet = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="Data">{sheet}</table:table>')
    with pytest.raises(ExplainerError, match='row 2, column "months" holds a formula'):
        read_table(tmp_path / "t.ods")

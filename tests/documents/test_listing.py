import csv
import io
from datetime import date, datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explainer.app.scored_list import AddedColumns, write_listing
from explainer.documents import list_excel
from explainer.documents.formulas import as_text_cell
from explainer.errors import ExplainerError
from explainer.match.columns import match_rows
from explainer.model.schema import Column, Kind, Schema
from explainer.read.tables import delimited

TYPED = 'code,Rate,=h,note\n007,1.50,-3,=1+1\n8,-2,,"a, ""b"""\n9,3,02/01/2024,<r>x</r>\n'


def alternate(table):
    return AddedColumns(np.arange(len(table)) % 2, {"why": ["é, so", "@x"], "rate": [0.5, None]})


def listed(source, suffix=".csv", annotate=alternate, **options):
    out = io.BytesIO()
    return write_listing(source, out, suffix, annotate, **options), out.getvalue()


def cells_of(written, separator=","):
    assert written.startswith(b"\xef\xbb\xbf")
    text = io.StringIO(written.decode("utf-8-sig"), newline="")
    return list(csv.reader(text, delimiter=separator))


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "rows.csv").write_bytes(text.encode())
        return tmp_path / "rows.csv"

    return save


def test_rows_stay_as_typed_and_formulas_become_text(saved):
    count, written = listed(saved(TYPED))
    assert count == 3
    assert cells_of(written) == [
        ["code", "Rate", "'=h", "note", "why", "rate_2"],
        ["007", "1.50", "-3", "'=1+1", "é, so", "0.5"],
        ["8", "-2", "", 'a, "b"', "'@x", ""],
        ["9", "3", "02/01/2024", "<r>x</r>", "é, so", "0.5"],
    ]


def test_a_workbook_holds_numbers_and_text_but_no_formula(saved):
    sheet = openpyxl.load_workbook(io.BytesIO(listed(saved(TYPED), ".xlsx")[1])).active
    assert list(sheet.values) == [
        ("code", "Rate", "=h", "note", "why", "rate_2"),
        ("007", 1.5, -3, "=1+1", "é, so", 0.5),
        (8, -2, None, 'a, "b"', "@x", None),
        (9, 3, "02/01/2024", "<r>x</r>", "é, so", 0.5),
    ]
    assert sheet["B2"].number_format == "0.00"
    assert all(cell.data_type != "f" for row in sheet for cell in row)


@given(st.lists(st.text('ab1-+=@.,;" \t\r\n가', max_size=6), min_size=1, max_size=8))
def test_any_text_survives(texts):
    written = listed(pd.DataFrame({"x": texts}))[1]
    assert [row[0] for row in cells_of(written)[1:]] == list(map(as_text_cell, texts))


@pytest.mark.parametrize("text", ["=1+1", "+a", "-1-2", "@SUM(A1)", " =1", "\tx", "-2+3+cmd"])
def test_formulas_are_guarded(text):
    assert as_text_cell(text) == f"'{text}"


@pytest.mark.parametrize("text", ["-3", "-1,200.50", "-1e-05", "+4", "-$5", "-2%", "-", "a=b"])
def test_signed_numbers_are_left_alone(text):
    assert as_text_cell(text) == text


def test_a_file_with_decimal_commas_keeps_its_custom(saved):
    assert cells_of(listed(saved("a;b\n1,50;x\n"))[1], ";")[1] == ["1,50", "x", "é, so", "0,5"]


def test_typed_sources():
    frame = pd.DataFrame({"n": [2**60, 1], "day": pd.to_datetime([date(2024, 1, 2), None])})
    assert [row[:2] for row in cells_of(listed(frame)[1])[1:]] == [
        [str(2**60), "2024-01-02"],
        ["1", ""],
    ]
    sheet = openpyxl.load_workbook(io.BytesIO(listed(frame, ".xlsx")[1])).active
    assert list(sheet.values)[1][:2] == (str(2**60), datetime(2024, 1, 2))


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 2_000)
    monkeypatch.setattr(delimited, "PART_BYTES", 4_000)


def first_values(seen):
    def annotate(table):
        rows = match_rows(table, Schema((Column("day", Kind.DATE), Column("n"))), None)
        seen.append((rows.values[0][0] / 86_400, rows.values[1][0]))
        return alternate(table)

    return annotate


def test_the_last_row_settles_the_spelling_of_the_first(saved, small_parts):
    seen, shares = [], []
    path = saved("day;n\n" + "02/01/1970;1.234\n" * 2_000 + "13/01/1970;2,5\n")
    assert listed(path, annotate=first_values(seen), progress=shares.append)[0] == 2_001
    assert len(seen) > 5
    assert set(seen) == {(1, 1234)}
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_a_late_fault_names_its_line(saved, small_parts):
    path = saved("day,n\n" + "2024-01-01,1\n\n" * 1_000 + "2024-01-01,many\n")
    with pytest.raises(ExplainerError, match='line 2002, column "n": "many"'):
        listed(path, annotate=first_values([]))


def test_too_many_rows_for_excel_are_refused_before_any_is_scored(saved, monkeypatch):
    monkeypatch.setattr(list_excel, "MAX_EXCEL_ROWS", 2)
    with pytest.raises(ExplainerError, match=r"at most 2 rows.*\.csv"):
        listed(saved(TYPED), ".xlsx", annotate=None)

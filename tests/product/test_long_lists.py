"""A list is the same whether its table is read whole or a part at a time, and copies every cell."""

from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import customers, pair, refusal, run, saved
from sklearn.tree import DecisionTreeClassifier

import explainer
from explainer.read.tables import delimited, parquet

ADDED = ["prediction", "group", "reason"]


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 4_000)
    monkeypatch.setattr(delimited, "PART_BYTES", 8_000)
    monkeypatch.setattr(parquet, "PART_CELLS", 1)


def listed(path="out.csv"):
    return pd.read_csv(path, dtype=str, keep_default_na=False).rename(columns=str.lower)


@pytest.mark.parametrize("with_data", [False, True])
@pytest.mark.parametrize("source", ["rows.csv", "rows.parquet"])
def test_a_group_has_one_reason(small_parts, source, with_data):
    train, rows = customers(), customers(4_000, seed=1).astype({"age": float, "calls": float})
    model = DecisionTreeClassifier(max_depth=6, random_state=0).fit(*pair(train))
    rows.loc[3_900, "age"], rows.loc[2_000, "calls"] = 34.5, np.nan
    cut = model.tree_.threshold[model.tree_.feature == 1][0]
    rows.loc[1_500:1_900, "income"] = cut + np.linspace(-1, 1, 401)
    saved(rows, "rows.csv")
    rows.to_parquet("rows.parquet")
    report = explainer.explain(model, data=train if with_data else None)
    report.predict(source, "out.csv")
    report.predict(rows, "whole.csv")
    assert listed().groupby("group").reason.nunique().max() == 1
    assert listed()[ADDED].equals(listed("whole.csv")[ADDED])
    assert listed().prediction.tolist() == model.predict(pair(rows)[0]).tolist()


def test_a_late_fault_in_parquet_names_its_row(tree, small_parts):
    rows = customers(3_000)
    rows.loc[2_500, "income"] = np.inf
    rows.to_parquet("rows.parquet")
    assert "row 2,501" in refusal("predict", "model.pkl", "rows.parquet", "-o", "out.csv")
    assert not Path("out.csv").exists()


def test_the_top_of_a_long_parquet_file(tree, small_parts):
    rows = customers(3_500).assign(at=pd.date_range("2024-01-01", periods=3_500, tz="Asia/Seoul"))
    rows.loc[3_000:, "plan"] = None
    rows["visits"] = pd.array([*range(3_499), None], dtype="Int64")
    rows["share"] = (rows.age / 100).astype(np.float32)
    rows.to_parquet("rows.parquet")
    run("predict", "model.pkl", "rows.parquet", "-o", "out.csv", "--top", 40, "--value", "income")
    explainer.explain(tree).predict(rows, "whole.csv", top=40, value="income")
    assert listed().equals(listed("whole.csv"))


EXACT = {
    "zoned": ["2024-10-27 02:30:00+02:00", "2024-10-27 02:30:00+01:00", ""],
    "midnight": ["2024-01-01 00:00:00+00:00", "", ""],
    "nanos": ["2024-01-01 00:00:00.000000001", "2024-01-02 03:04:05.123456", ""],
    "decimal": ["12345678901234567890.123456789012", "0.000000000000", ""],
    "long": ["9007199254740993", "1", ""],
    "single": ["0.1", "1234.567", ""],
    "wait": ["1 days 02:00:00", "0 days 00:00:00.000000001", ""],
    "text": ["1", "N/A", " a"],
}


@pytest.mark.parametrize("is_saved", [True, False])
def test_typed_cells_are_untouched(tree, is_saved):
    rows = customers(3).assign(
        zoned=pd.to_datetime(EXACT["zoned"], utc=True).tz_convert("Europe/Berlin"),
        midnight=pd.to_datetime(EXACT["midnight"], utc=True),
        nanos=pd.to_datetime(EXACT["nanos"], format="ISO8601"),
        decimal=[Decimal(text) if text else None for text in EXACT["decimal"]],
        long=pd.array([2**53 + 1, 1, None], dtype="Int64"),
        single=np.array([0.1, 1234.567, np.nan], dtype=np.float32),
        wait=pd.to_timedelta(EXACT["wait"]),
        text=EXACT["text"],
    )
    rows.to_parquet("rows.parquet")
    for path in ("out.csv", "out.xlsx"):
        explainer.explain(tree).predict("rows.parquet" if is_saved else rows, path)
    assert listed()[list(EXACT)].to_dict("list") == EXACT
    assert listed().income.astype(float).equals(rows.income)
    sheet = pd.read_excel("out.xlsx", engine="openpyxl", dtype=str, keep_default_na=False)
    assert sheet[list(EXACT)].iloc[0].tolist() == [cells[0] for cells in EXACT.values()]

"""What does not change a table's meaning does not change the tree that is grown from it."""

import numpy as np
import pandas as pd
import pytest
from learning import real

import explainer
from explainer.fit import readable

TABLES = {
    "modeldata/credit_data": "Status",
    "datasets/iris": "Species",  # classes of one size
    "carData/TitanicSurvival": "survived",  # many rows alike
    "modeldata/attrition": "Attrition",
    "MASS/Boston": "medv",
    "datasets/warpbreaks": "tension",
}


def rules(rows, target, names=None, **options):
    report = explainer.explain(rows, target=target, compare=False, **options).to_dict()
    groups = [
        (group["conditions"], group["cases"], (names or {}).get(p := group["prediction"], p))
        for group in report["groups"]
    ]
    rounded = [(*rest, round(p, 9) if isinstance(p, float) else p) for *rest, p in groups]
    return rounded, round(report["accuracy"]["test"]["tree"], 9)


@pytest.mark.parametrize("options", [{}, {"max_depth": 5}])
@pytest.mark.parametrize(("name", "target"), TABLES.items())
def test_sorted_rows_moved_columns_and_renamed_outcomes(name, target, options):
    rows = real(name)
    expected = rules(rows, target, **options)
    assert rules(rows.sort_values(target), target, **options) == expected
    assert rules(rows.sample(frac=1, random_state=0), target, **options) == expected
    assert rules(rows[rows.columns[::-1]], target, **options) == expected
    assert rules(rows.rename(columns={target: "a result"}), "a result", **options) == expected
    if rows[target].dtype.kind != "f":
        labels = sorted(set(rows[target]), reverse=True)
        names = {f"kind {number}": label for number, label in enumerate(labels)}
        renamed = rows.assign(**{target: rows[target].map({v: k for k, v in names.items()})})
        assert rules(renamed, target, names, **options) == expected


@pytest.mark.parametrize("target", ["Status", "Price"])
def test_a_table_that_is_sampled_or_has_copies(monkeypatch, target):
    monkeypatch.setattr(readable, "TRIAL_ROWS", 1_000)
    rows = real("modeldata/credit_data")
    rows = pd.concat([rows, rows.head(1_500)])
    assert rules(rows[::-1], target) == rules(rows, target)


def test_the_same_rows_are_tested_in_other_units_and_with_moved_columns():
    rows = real("MASS/Boston")
    other = rows.assign(tax=rows.tax / 100, nox=rows.nox.astype(np.float32))[rows.columns[::-1]]
    assert rules(other, "medv", max_depth=2)[1] == rules(rows, "medv", max_depth=2)[1]

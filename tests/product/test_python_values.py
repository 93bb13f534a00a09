"""Values whose Python type holds more than their numbers show."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from explainer import explain
from explainer.errors import ExplainerError

RANDOM = np.random.default_rng(0)
X = pd.DataFrame({"wait": RANDOM.integers(0, 100, 200), "noise": RANDOM.normal(size=200)})
Y = X.wait > 50


def as_ticks(rows):
    return rows.assign(wait=rows.wait.astype("int64"))


@pytest.mark.parametrize("from_file", [False, True])
@pytest.mark.parametrize(
    "kind", ["timedelta64[s]", "timedelta64[ns]", "datetime64[ms]", "datetime64[ns]"]
)
def test_a_live_model_gets_times_in_their_own_unit(kind, from_file, tmp_path):
    wait = pd.to_timedelta(X.wait, unit="D")
    rows = X.assign(wait=(wait + pd.Timestamp("2020") if "date" in kind else wait).astype(kind))
    model = make_pipeline(FunctionTransformer(as_ticks), StandardScaler(), KNeighborsClassifier())
    model.fit(rows, Y)
    data = rows.assign(late=Y)
    data.to_parquet(tmp_path / "rows.parquet")
    found = explain(
        model, data=tmp_path / "rows.parquet" if from_file else data, target="late"
    ).to_dict()
    assert found["accuracy"]["data"]["model"] == pytest.approx(model.score(rows, Y))
    assert found["importance"]["wait"] > 0.8


def as_months(rows):
    return rows.assign(wait=rows.wait.dt.month)


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
@pytest.mark.parametrize("step", [as_ticks, as_months])
def test_dates_of_no_certain_unit_are_refused_only_where_the_unit_matters(step, suffix, tmp_path):
    dates = pd.to_timedelta(X.wait, unit="D") + pd.Timestamp("2020")
    rows, path = X.assign(wait=dates.astype("datetime64[s]")), tmp_path / f"rows.{suffix}"
    model = make_pipeline(FunctionTransformer(step), StandardScaler(), KNeighborsClassifier())
    report = explain(model.fit(rows, Y), data=(rows, Y.rename("late")))
    getattr(rows.assign(late=Y), f"to_{suffix}")(path, index=False)
    if step is as_months:
        found = explain(model, data=path, target="late").to_dict()
        assert found["accuracy"]["data"]["model"] == pytest.approx(model.score(rows, Y))
        return
    for call in (
        lambda: explain(model, data=path, target="late"),
        lambda: explain(path, target="late", compare=model),
        lambda: report.predict(path, tmp_path / "scored.csv"),
        lambda: report.check(path),
    ):
        with pytest.raises(ExplainerError, match='"wait" are counted in seconds'):
            call()


def test_columns_as_dicts_give_their_values_by_row_label():
    rows = X.assign(late=Y)
    columns = rows.to_dict() | {"late": Y[::-1].to_dict()}
    model = DecisionTreeClassifier(max_depth=1).fit(X, Y)
    found, due = (explain(model, data=each, target="late") for each in (columns, rows))
    assert found.to_dict() == due.to_dict()


@pytest.mark.parametrize("wait", [{1, 2}, {0: 1, 1: 2}])
def test_columns_whose_rows_do_not_line_up_are_refused(wait):
    model = DecisionTreeClassifier(max_depth=1).fit(X[["wait"]], Y)
    with pytest.raises(ExplainerError, match="which values share a row"):
        explain(model, data={"wait": wait, "late": [True, False]}, target="late")


@pytest.mark.parametrize("outcomes", [Y.to_dict(), set(range(len(Y)))])
def test_keys_are_not_taken_for_outcomes(outcomes):
    with pytest.raises(ExplainerError, match="one outcome for each row"):
        explain((X, outcomes))


def test_series_in_another_order_are_not_joined_by_position():
    model = DecisionTreeClassifier(max_depth=1).fit(X[["wait"]], Y)
    with pytest.raises(ExplainerError, match="different indexes"):
        explain(model, data={"wait": X.wait.sort_values(), "late": Y}, target="late")

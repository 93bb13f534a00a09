"""Tables that once gave a confident, wrong report. The customers are generated."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from imblearn.over_sampling import SMOTE
from pipelines import target_encoder
from sklearn import preprocessing as pp
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from explainer import ExplainerError, explain


def customers(count=1_000, seed=0, base=-1.0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "tenure": random.integers(1, 73, count),
            "calls": random.integers(1, 73, count),
            "bill": random.uniform(20, 120, count).round(2),
        }
    )
    score = base - (X.tenure - 36) / 10 + (X.bill - 70) / 25 + random.logistic(size=count)
    return X, pd.Series(np.where(score > 0, "left", "stayed"), name="outcome")


X, Y = customers()
NEW_X, NEW_Y = customers(400, seed=1)


def tree(rows=X, y=Y, depth=4):
    return DecisionTreeClassifier(max_depth=depth, random_state=0).fit(rows, y)


def score(report, rows="test"):
    found = report.to_dict()["accuracy"][rows]
    return found and found["model"]


def predictions(report, rows):
    report.predict(rows, "scored.csv")
    return pd.read_csv("scored.csv").prediction.tolist()


def said(report):
    return " ".join([*report.warnings, *report.notes, *report.advice])


def test_a_tree_refitted_on_all_rows_is_not_tested():
    report = explain(tree(), data=(X[:800], Y[:800]), test=(X[800:], Y[800:]))
    assert score(report) is None and report.to_dict()["verdict"] == "untested"


def test_rows_that_may_be_training_rows_are_not_called_new():
    report = explain(tree(depth=2), test=(X[:200], Y[:200]))
    assert "could not be verified" in said(report)
    assert report.to_dict()["verdict"] != "reliable"


def test_two_swapped_columns_of_a_nameless_tree_are_put_right():
    report = explain(tree(X.to_numpy()), data=(X[["calls", "tenure", "bill"]], Y))
    assert next(iter(report.importance)) == "tenure"


def test_two_swapped_columns_in_a_test_alone_are_refused():
    with pytest.raises(ExplainerError, match="not in the order"):
        explain(tree(X.to_numpy()), test=(NEW_X[["calls", "tenure", "bill"]], NEW_Y))


@pytest.mark.parametrize("scalers", [1, 2])
@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(max_depth=4),
        RandomForestClassifier(10),
        GradientBoostingClassifier(n_estimators=20),
        LogisticRegression(),
    ],
    ids=lambda each: type(each).__name__,
)
def test_raw_rows_for_a_model_whose_scaler_is_lost(model, scalers):
    steps = make_pipeline(*[pp.MinMaxScaler(), pp.StandardScaler()][-scalers:]).fit(X)
    model.set_params(random_state=0).fit(steps.transform(X), Y)
    given = steps[0] if scalers == 2 else None
    for rows in ({"test": (NEW_X, NEW_Y)}, {"test": (X[:150], Y[:150])}, {"data": (NEW_X, NEW_Y)}):
        with pytest.raises(ExplainerError, match=r"--preprocess"):
            explain(model, preprocess=given, **rows)
    report = explain(model, preprocess=given, data=(X, Y), test=(NEW_X, NEW_Y))
    assert score(report) == pytest.approx(model.score(steps.transform(NEW_X), NEW_Y))


def test_an_equation_whose_scaler_is_lost_has_a_proof_of_its_own():
    scaled = pp.StandardScaler().fit_transform(X)
    logistic = LogisticRegression().fit(scaled, Y)
    found = explain(tree(), data=(X, Y), compare=logistic).to_dict()["accuracy"]["data"]
    assert found["equation"] == pytest.approx(logistic.score(scaled, Y))


@pytest.mark.parametrize("weights", [None, 1 + X.calls % 3])
def test_a_model_of_a_logarithm_speaks_in_the_tables_units(weights):
    rows = X[["tenure", "calls"]]
    model = DecisionTreeRegressor(max_depth=3).fit(rows, np.log(X.bill), weights)
    stated = {} if weights is None else {"outcome_curve": "log"}  # weights hide log from log1p
    report = explain(model, data=(rows, X.bill), config={"preparation": stated})
    assert predictions(report, rows) == pytest.approx(np.exp(model.predict(rows)), rel=1e-3)
    with pytest.raises(ExplainerError, match="logarithm"):
        explain(model, test=(NEW_X[["tenure", "calls"]], NEW_X.bill))


def test_a_scaler_that_the_tree_never_used_is_not_applied():
    held = {"model": tree(), "scaler": pp.StandardScaler().fit(X)}
    for report in (explain(held), explain(held, data=(X, Y))):
        assert predictions(report, NEW_X) == tree().predict(NEW_X).tolist()


@pytest.mark.parametrize("count", [999, 1_000])
def test_a_cross_fitted_pipeline_keeps_a_test_of_any_size(count):
    new_x, new_y = customers(count, seed=1)
    encode = make_column_transformer((target_encoder(), ["calls"]), remainder="passthrough")
    model = make_pipeline(encode, DecisionTreeClassifier(max_depth=3)).fit(X, Y)
    for rows in ({"data": (X, Y)}, {}):
        report = explain(model, test=(new_x, new_y), **rows)
        assert score(report) == pytest.approx(model.score(new_x, new_y))


def test_earlier_customers_with_new_outcomes_are_a_test():
    random = np.random.default_rng(2)
    again = np.where(
        random.random(400) < 0.25, np.where(Y[:400] == "left", "stayed", "left"), Y[:400]
    )
    rows, y = pd.concat([X[:400], NEW_X]), np.append(again, NEW_Y)
    assert score(explain(tree(), data=(X, Y), test=(rows, y))) == pytest.approx(
        tree().score(rows, y)
    )


def test_a_later_period_is_accepted_and_said_to_differ():
    rows, y = customers(seed=3)
    rows = rows.assign(tenure=rows.tenure + 20)
    report = explain(tree(), test=(rows, y))
    assert score(report) == pytest.approx(tree().score(rows, y))
    assert any("tenure" in warning for warning in report.warnings)


def test_a_dummy_that_was_dropped_by_hand_is_named():
    plan = np.array(["a", "b", "c"])[X.calls % 3]
    y = np.where(plan == "c", "left", "stayed")
    dummies = pd.get_dummies(X.assign(plan=plan)).drop(columns="plan_a")
    text = explain(tree(dummies, y), data=(X.assign(plan=plan), y)).text()
    assert "a or b" in text and "unknown" not in text


@pytest.mark.parametrize("through_a_file", [False, True])
def test_bands_that_became_dummies(through_a_file):
    rows = X.assign(tenure=pd.cut(X.tenure, [0, 12, 36, 72]))
    model, table = tree(pd.get_dummies(rows)), rows.assign(outcome=Y)
    table.to_csv("bands.csv", index=False)
    report = explain(model, data="bands.csv" if through_a_file else table, target="outcome")
    assert score(report, "data") == pytest.approx(model.score(pd.get_dummies(rows), Y))


def test_a_member_of_a_forest_is_given_the_forests_labels():
    y = 1 + (X.tenure > 24) + (X.bill > 70) * 1
    member = RandomForestClassifier(2, max_depth=3, random_state=0).fit(X, y).estimators_[0]
    right = np.mean(member.predict(X.to_numpy()) + 1 == y)
    assert score(explain(member, data=(X, y)), "data") == pytest.approx(right)


def test_oversampled_counts_are_not_passed_off_as_cases():
    rows, y = customers(3_000, base=-6)
    model = tree(*SMOTE(random_state=0).fit_resample(rows, y))
    segments = explain(model, data=(rows, y)).to_dict()["segments"]
    assert sum(each["cases"] for each in segments) == len(rows)
    assert sum(each["cases"] * each["rate"] for each in segments) == pytest.approx(sum(y == "left"))
    assert "--data" in said(explain(model)) and "50%" not in explain(model).text()


def test_scaled_cuts_are_not_passed_off_as_real_units():
    report = explain(tree(pp.StandardScaler().set_output(transform="pandas").fit_transform(X)))
    assert any("units" in warning for warning in report.warnings)
    assert any("--data" in line for line in report.advice)


@pytest.mark.parametrize("unit", ["s", "ns"])
def test_durations_are_told_in_days(unit, tmp_path):
    rows = X.assign(tenure=pd.to_timedelta(X.tenure, "D").astype(f"timedelta64[{unit}]"))
    model = tree(rows[["tenure"]])
    report = explain(model, data=(rows[["tenure"]], Y))
    assert predictions(report, rows) == model.predict(rows[["tenure"]]).tolist()
    assert "15 days" in report.text()
    rows[["tenure"]].assign(y=Y).to_parquet(tmp_path / "rows.parquet")
    assert explain(model, data=tmp_path / "rows.parquet", target="y").rules == report.rules


@pytest.mark.parametrize("form", ["polars", "parquet"])
def test_nulls_are_the_none_that_an_encoder_learned(form):
    plans = np.array(["basic", "pro", None], dtype=object)[X.calls % 3]
    rows, y = (
        pd.DataFrame({"plan": pd.Series(plans, dtype=object)}),
        np.where(X.calls % 3 == 2, 1, 0),
    )
    model = make_pipeline(pp.OneHotEncoder(handle_unknown="ignore"), tree()).fit(rows, y)
    table = pl.DataFrame({"plan": plans.tolist(), "y": y})
    table.write_parquet("rows.parquet")
    given = table if form == "polars" else "rows.parquet"
    assert score(explain(model, data=given, target="y"), "data") == 1
    assert predictions(explain(model), given) == y.tolist()


def test_a_known_label_in_a_windows_file_is_read_or_refused():
    towns = np.array(["Oslo", "Tromsø", "Bergen"])[X.calls % 3]
    rows, y = pd.DataFrame({"town": towns}), np.where(towns == "Tromsø", 1, 0)
    model = make_pipeline(pp.OneHotEncoder(handle_unknown="ignore"), tree()).fit(rows, y)
    rows.assign(y=y).to_csv("rows.csv", index=False, encoding="cp1252")
    assert predictions(explain(model), "rows.csv") == y.tolist()


def test_many_unknown_labels_are_never_silent():
    plans = np.array(["basic", "pro"])[X.calls % 2]
    rows, y = X.assign(plan=plans), np.where(plans == "pro", Y, "stayed")
    encoder = pp.OneHotEncoder(handle_unknown="ignore")
    steps = make_column_transformer((encoder, ["plan"]), remainder="passthrough")
    model = make_pipeline(steps, tree()).fit(rows, y)
    renamed = NEW_X.assign(plan=np.array(["basic", "premium"])[NEW_X.calls % 2])
    assert any("plan" in line for line in explain(model, test=(renamed, NEW_Y)).warnings)

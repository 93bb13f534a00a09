"""Blanks and labels that became another label before the model's own encoder saw them."""

import pytest
from habits import table
from recovered import a_tree, an_equation, assert_recovered, fitted_by_hand
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelEncoder, OneHotEncoder

MODELS = pytest.mark.parametrize(
    "model", [a_tree("credit", 8), an_equation()], ids=["tree", "line"]
)


def with_blank_homes(fill):
    raw = table("credit", 900)[0][["Status", "Seniority", "Home", "Time", "Amount"]].copy()
    raw.loc[::11, "Home"] = None
    return raw, raw.drop(columns="Status").fillna({"Home": fill or raw.Home.mode()[0]})


@MODELS
@pytest.mark.parametrize("fill", [None, "Unknown"])
@pytest.mark.parametrize("unknown", ["ignore", "error"])
def test_before_a_pipeline(model, fill, unknown):
    raw, X = with_blank_homes(fill)
    encoder = OneHotEncoder(handle_unknown=unknown), ["Home"]
    steps = make_pipeline(make_column_transformer(encoder, remainder="passthrough"), model)
    assert_recovered(fitted_by_hand(raw, X, "Status", steps, 42))


@MODELS
def test_before_saved_label_encoders(model):
    raw, X = with_blank_homes(None)
    encoder = LabelEncoder().fit(X.Home)
    book = fitted_by_hand(raw, X.assign(Home=encoder.transform(X.Home)), "Status", model, 42)
    assert_recovered(book, preprocess={"Home": encoder})


@MODELS
def test_a_label_that_was_taken_for_another_in_several_columns(model):
    raw = table("churn", 1_200)[0]
    texts = ["multiple_lines", "online_security", "online_backup", "tech_support", "partner"]
    raw = raw[["churn", "tenure", *texts]]
    X = raw.drop(columns="churn").replace({"No internet service": "No", "No phone service": "No"})
    encoder = OneHotEncoder(handle_unknown="ignore"), texts
    steps = make_pipeline(make_column_transformer(encoder, remainder="passthrough"), model)
    assert_recovered(fitted_by_hand(raw, X, "churn", steps, 42))


@MODELS
def test_columns_that_were_all_renamed_before_a_pipeline(model):
    raw = table("credit", 900)[0][["Status", "Seniority", "Home", "Time", "Amount"]].dropna()
    X = raw.drop(columns="Status").set_axis(["years", "housing", "months", "loan"], axis=1)
    encoder = OneHotEncoder(), ["housing"]
    steps = make_pipeline(make_column_transformer(encoder, remainder="passthrough"), model)
    assert_recovered(fitted_by_hand(raw, X, "Status", steps, 42))

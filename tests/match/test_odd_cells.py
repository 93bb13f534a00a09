"""Blanks and zeros that were treated in less usual ways, and models that show little of a split."""

import numpy as np
import pandas as pd
import pytest
from habits import table
from recovered import a_tree, assert_recovered, assert_true_test, explained, fitted_by_hand
from sklearn import datasets, ensemble, linear_model, preprocessing

import explainer


def credit(*columns):
    return table("credit")[0][["Status", "Seniority", "Price", *columns]].copy()


def test_a_dummy_for_a_cell_with_only_a_space():
    raw = credit("Time").astype({"Time": str})
    raw.loc[::40, "Time"] = " "
    X = pd.get_dummies(raw.drop(columns="Status"))
    assert "Time_ " in X
    assert_recovered(fitted_by_hand(raw, X, "Status", a_tree("credit", 8), 42), "yes-or-no")


@pytest.mark.parametrize("fill", [-99_999, 9_999])
def test_blanks_filled_with_a_far_number(fill):
    raw = credit("Income")
    X = raw.drop(columns="Status").fillna(fill)
    assert_recovered(fitted_by_hand(raw, X, "Status", a_tree("credit", 9), 42))


def test_the_line_that_is_offered_for_zeros_left_blank():
    raw = credit("Assets", "Income")
    X = raw.drop(columns="Status").replace({"Assets": {0: np.nan}})
    model = ensemble.HistGradientBoostingClassifier(max_iter=10)
    book = fitted_by_hand(raw, X, "Status", model, 42)
    assert_true_test(explained(book, config={"preparation": {"zeros": {"Assets": np.nan}}}), book)


def test_an_encoder_that_was_given_a_word_for_blanks():
    raw = credit("Job")
    raw.loc[::25, "Job"] = None
    encoder = preprocessing.LabelEncoder()
    X = raw.drop(columns="Status").assign(Job=encoder.fit_transform(raw.Job.fillna("unknown")))
    book = fitted_by_hand(raw, X, "Status", a_tree("credit", 6), 42)
    assert_true_test(explained(book, preprocess=encoder), book)


@pytest.mark.parametrize(
    "kind", [ensemble.RandomForestClassifier, ensemble.GradientBoostingClassifier]
)
def test_a_nameless_flag_with_a_few_blanks(kind):
    raw = credit("Records")
    raw.loc[::200, "Records"] = None
    X = raw.drop(columns="Status").assign(Records=raw.Records == "yes").to_numpy(float)
    model = kind(n_estimators=160, max_depth=3, random_state=0)
    book = fitted_by_hand(raw, pd.DataFrame(X), "Status", model, 42)
    report = explained(book)
    if "What blanks became in records is not known" in str(report.to_dict()["preparation"]):
        assert kind is ensemble.RandomForestClassifier  # which would have taken them as blanks
        book.tested = book.tested[raw.Records[book.tested].notna()]
    assert report.to_dict()["accuracy"]["test"]["model"] == pytest.approx(book.test_score)


def test_a_deep_tree_shows_dropped_fractions_with_no_seed():
    raw = credit("Amount").assign(Price=lambda x: x.Price / 30, Amount=lambda x: x.Amount / 30)
    X = raw.drop(columns="Status").astype(int)
    book = fitted_by_hand(raw, X, "Status", a_tree("credit", None), 987_654)
    assert_true_test(explained(book), book)


@pytest.mark.parametrize("seed", [45, 987_654])
def test_a_forests_small_trees_add_up_to_a_proof(seed):
    raw = datasets.load_iris(as_frame=True).frame
    model = ensemble.RandomForestClassifier(max_depth=2, random_state=0)
    book = fitted_by_hand(raw, raw.drop(columns="target"), "target", model, seed)
    found = explained(book).to_dict()["preparation"]
    assert ("seed 45" in str(found), found["test_rows"]) == (
        (True, 30) if seed == 45 else (False, None)
    )


def test_an_equation_with_more_coefficients_than_rows():
    raw = table("wages", 100)[0][["wage", "age"]].assign(name=[f"n{n}" for n in range(100)])
    X = pd.get_dummies(raw.drop(columns="wage"))
    book = fitted_by_hand(raw, X, "wage", linear_model.LinearRegression(), 42)
    assert_true_test(explained(book), book)


def side_by_side(seed, model):
    raw = credit("Records", "Job").dropna()
    encoder = preprocessing.OneHotEncoder(sparse_output=False).set_output(transform="pandas")
    scaler = preprocessing.StandardScaler().set_output(transform="pandas")
    parts = (
        scaler.fit_transform(raw[["Seniority", "Price"]]),
        encoder.fit_transform(raw[["Records", "Job"]]),
    )
    return fitted_by_hand(raw, pd.concat(parts, axis=1), "Status", model, seed), [encoder, scaler]


def test_saved_steps_that_stood_side_by_side():
    book, steps = side_by_side(42, a_tree("credit", 6))
    assert_recovered(book, "What OneHotEncoder gives is not all", preprocess=steps)


def test_no_saved_step_is_left_out_without_a_proof():
    book, steps = side_by_side(987_654, linear_model.LogisticRegression())
    for options in ({}, {"data": book.raw, "target": "Status"}):
        with pytest.raises(explainer.ExplainerError, match="not those of the StandardScaler"):
            explainer.explain(book.model, preprocess=steps, **options)

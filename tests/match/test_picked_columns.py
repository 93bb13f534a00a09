"""Nameless linear models on a few columns, picked by hand and in an order of their own."""

from contextlib import suppress

import pytest
from habits import table
from recovered import an_equation, assert_recovered, explained, fitted_by_hand
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import explainer


def picked(name, columns, model, scaler=None, seed=42):
    raw, target = table(name, 800)
    X = raw[columns].copy()
    for column in X.select_dtypes(exclude="number"):
        X[column] = X[column].factorize()[0]
    X = X.fillna(X.median()).astype(float)
    if scaler:
        X[:] = scaler.fit_transform(X)
    return fitted_by_hand(raw, X.set_axis(range(len(columns)), axis=1), target, model, seed)


@pytest.mark.parametrize("scaler", [None, StandardScaler(), MinMaxScaler()])
def test_least_squares(scaler):
    columns = ["Price", "ShelveLoc", "Age", "CompPrice"]
    assert_recovered(picked("seats", columns, LinearRegression(), scaler, seed=0))


def test_a_logistic_model_with_blanks_and_codes():
    assert_recovered(picked("credit", ["Records", "Income", "Amount", "Seniority"], an_equation()))


def assert_untested(book, raw=None):
    with suppress(explainer.ExplainerError):
        assert explained(book, raw).to_dict()["accuracy"]["test"] is None


def test_no_other_column_stands_in_for_one_that_the_table_lacks():
    book = picked("seats", ["Price", "Population", "Age"], LinearRegression())
    assert_untested(book, book.raw.drop(columns="Population"))


def test_no_layout_is_taken_without_its_split():
    assert_untested(picked("seats", ["Price", "Age", "Income"], LinearRegression(), seed=987_654))

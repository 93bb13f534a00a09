"""A saved StandardScaler's means and variances settle what a model's own numbers cannot."""

import numpy as np
import pandas as pd
import pytest
from habits import notebook
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

import explainer

HABITS = {"scaler": StandardScaler, "scaled": "all", "split": "stratified", "seed": 42}
HABITS |= {"oversampled": False, "copies": False, "most_rows": 900}


def explained(book, raw=None):
    raw = book.raw if raw is None else raw
    return explainer.explain(book.model, data=raw, target=book.target, preprocess=book.scaler)


def answers(report, book, tmp_path):
    report.predict(book.raw.loc[book.answers.index], tmp_path / "scored.csv")
    return pd.read_csv(tmp_path / "scored.csv").prediction.tolist()


@pytest.mark.parametrize("fitted", ["before", "after"])
@pytest.mark.parametrize("has_names", [True, False])
def test_codes_and_fills_that_an_equation_cannot_show(fitted, has_names, tmp_path):
    habits = {"categories": "any", "blanks": "mean", "dropped": 2, "named": False}
    book = notebook("penguins", LogisticRegression(), 3, fitted=fitted, **habits, **HABITS)
    if not has_names:
        del book.scaler.feature_names_in_
    report = explained(book)
    assert answers(report, book, tmp_path) == book.answers.tolist()
    assert report.to_dict()["accuracy"]["test"]["model"] == pytest.approx(book.test_score)


def test_an_oversampled_equation_is_the_model_but_has_no_test(tmp_path):
    habits = HABITS | {"oversampled": True, "categories": "sorted", "blanks": "median"}
    book = notebook("credit", LogisticRegression(), 1, fitted="after", **habits)
    report = explained(book)
    assert answers(report, book, tmp_path) == book.answers.tolist()
    assert report.to_dict()["accuracy"]["test"] is None


def test_a_rounded_column_is_named():
    book = notebook("credit", LogisticRegression(), 2, categories="dummies", dropped=0, **HABITS)
    with pytest.raises(explainer.ExplainerError, match='"Age" is not as the model had it'):
        explained(book, book.raw.assign(Age=np.round(book.raw.Age, -1)))

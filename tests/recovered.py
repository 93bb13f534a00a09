"""Holds a report on a recovered preparation against the notebook that made the model."""

import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from habits import Notebook
from sklearn import linear_model, model_selection, tree

import explainer
from explainer.app.init import write_config

PLAIN = {"split": "random", "seed": 42, "oversampled": False, "copies": False, "reordered": False}


def a_tree(name, depth=4):
    kind = tree.DecisionTreeRegressor if name in ("wages", "seats") else tree.DecisionTreeClassifier
    return kind(max_depth=depth, random_state=0)


def an_equation():
    return linear_model.LogisticRegression(solver="newton-cholesky", tol=1e-8)


def explained(book, raw=None, **options):
    (book.raw if raw is None else raw).to_csv("everything.csv", index=False)
    return explainer.explain(book.model, data="everything.csv", target=book.target, **options)


def assert_is_the_model(found, book):
    if book.answers.dtype.kind == "f":
        np.testing.assert_allclose(np.array(found, float), book.answers, rtol=1e-3)
    else:
        assert list(found) == book.answers.tolist()


def by_sql(report, book):
    database = sqlite3.connect(":memory:")
    book.raw.loc[book.answers.index].to_sql("cases", database, index=False)
    return [row[0] for row in database.execute(f"SELECT {report.text('sql')} FROM cases")]


def by_predict(report, book):
    report.predict(book.raw.loc[book.answers.index], "scored.csv")
    return pd.read_csv("scored.csv").prediction


def assert_true_test(report, book):
    data = report.to_dict()
    assert data["preparation"]["test_rows"] == len(book.tested)
    assert data["accuracy"]["test"]["model"] == pytest.approx(book.test_score, rel=1e-3)


def assert_recovered(book, said="", **options):
    """With the table, and then from the config alone, which it returns."""
    report = explained(book, **options)
    assert_true_test(report, book)
    assert said in str(report.to_dict()["preparation"]["steps"])
    write_config(report, [Path("model.toml")])
    alone = explainer.explain(book.model, config="model.toml", **options)
    first = book.answers.index[0]
    for each in (report, alone):
        assert_is_the_model(by_predict(each, book), book)
        found = each.why(book.raw.loc[first].drop(book.target)).prediction
        assert found == pytest.approx(book.answers[first])
    if hasattr(book.model, "tree_") and not said:  # the SQL needs a worked-out column supplied
        assert_is_the_model(by_sql(alone, book), book)
    return alone


def fitted_by_hand(raw, X, target, model, seed):
    y = raw[target]
    training, tested = model_selection.train_test_split(y.index, test_size=0.2, random_state=seed)
    model.fit(X.loc[training], y[training])
    return Notebook(raw, target, model, pd.Series(model.predict(X), raw.index), tested)


def within_quartiles(numbers):
    lower, upper = numbers.quantile(0.25), numbers.quantile(0.75)
    room = 1.5 * (upper - lower)
    return ~((numbers < lower - room) | (numbers > upper + room)).any(axis=1)

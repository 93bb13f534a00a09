"""Models that say little of a column or of their split, and what else may settle it."""

import numpy as np
import pandas as pd
import pytest
from habits import table
from recovered import assert_recovered, assert_true_test, explained, fitted_by_hand
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import explainer


def test_a_scaler_of_the_whole_table_ties_a_tiny_tree_to_it():
    random = np.random.default_rng(0)
    raw = pd.DataFrame({"age": random.integers(25, 80, 600), "fat": random.integers(150, 350, 600)})
    raw["ill"] = ((raw.age > 50) & (raw.fat > 200)).astype(int)
    scaler = StandardScaler().set_output(transform="pandas").fit(raw[["age", "fat"]])
    X = scaler.transform(raw[["age", "fat"]])
    book = fitted_by_hand(raw, X, "ill", DecisionTreeClassifier(random_state=0), 987_654)
    assert_true_test(explained(book, preprocess=scaler), book)


def stopped_early(sign):
    """Level in all but its two flattest directions, as L-BFGS leaves it. `sex` hardly counts."""
    raw = table("credit", 1_500)[0].drop(columns=["Home", "Marital", "Job", "Records"]).dropna()
    random = np.random.default_rng(27)
    raw = raw.assign(sex=random.choice(["f", "m"], len(raw)), rare=random.random(len(raw)) / 50)
    X = raw.drop(columns="Status").assign(sex=(raw.sex == sign).astype(int))
    book = fitted_by_hand(raw, X, "Status", LogisticRegression(solver="newton-cholesky"), 42)
    model, design = book.model, X.drop(book.tested).assign(one=1).to_numpy(float)
    weights = np.append(model.coef_, model.intercept_)
    chances = expit(design @ weights)
    bends, directions = np.linalg.eigh(design.T * chances * (1 - chances) @ design)
    weights += directions[:, 1] * 0.12 / np.sqrt(bends[1])
    model.coef_, model.intercept_ = weights[None, :-1], weights[-1:]
    model.solver, model.max_iter, model.n_iter_ = "lbfgs", 1_000, np.array([1_000])
    book.answers[:] = model.predict(X)
    return book


@pytest.mark.parametrize("sign", ["f", "m"])
def test_the_codes_of_a_slight_input_where_the_solver_stopped_early(sign):
    assert_recovered(stopped_early(sign))


def test_an_equation_whose_columns_were_mostly_renamed_in_place():
    raw, target = table("seats")
    raw = raw.select_dtypes("number")
    X = raw.drop(columns=target).set_axis([*"abcd", *raw.columns[5:]], axis=1)
    assert_recovered(fitted_by_hand(raw, X, target, LinearRegression(), 1))


def test_some_columns_of_a_table_with_no_header():
    raw = table("credit")[0][["Seniority", "Age", "Amount", "Price", "Status"]]
    X = raw[["Seniority", "Amount", "Price"]].set_axis(range(3), axis=1)
    book = fitted_by_hand(raw, X, "Status", DecisionTreeClassifier(max_depth=4, random_state=0), 42)
    raw.to_csv("bare.csv", index=False, header=False)
    assert_true_test(explainer.explain(book.model, data="bare.csv", target="column 5"), book)


def test_no_spare_column_is_taken_for_a_slight_input_without_a_split():
    raw, target = table("seats")
    X = raw[["Price", "Age"]].assign(crowd=np.random.default_rng(0).permutation(raw.Population))
    book = fitted_by_hand(raw, X, target, LinearRegression(), 987_654)
    with pytest.raises(explainer.ExplainerError, match='no column "crowd"'):
        explained(book, raw[["Price", "Age", "Population", target]])


def test_weighty_categories_show_their_column_under_another_name():
    raw, target = table("seats")
    X = raw[["Price"]].assign(display=raw.ShelveLoc.map({"Bad": 0, "Medium": 1, "Good": 2}))
    book = fitted_by_hand(raw, X, target, LinearRegression(), 987_654)
    steps = explained(book, raw[["Price", "ShelveLoc", target]]).to_dict()["preparation"]["steps"]
    assert "numbers in shelve loc" in str(steps)

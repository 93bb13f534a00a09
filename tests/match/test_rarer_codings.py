"""Outcomes in bands or with gaps in their numbers, and categories coded by their statistics."""

import numpy as np
import pandas as pd
import pytest
from habits import table
from recovered import a_tree, assert_recovered, assert_true_test, explained, fitted_by_hand
from sklearn.ensemble import RandomForestClassifier


@pytest.mark.parametrize("model", [a_tree("credit"), RandomForestClassifier(10, random_state=0)])
@pytest.mark.parametrize("classes", [[0, 1, 2], ["low", "medium", "high"]])
def test_a_score_that_became_three_classes(model, classes):
    raw = table("seats")[0].select_dtypes("number")
    raw = raw.assign(Sales=raw.Sales // 2)
    banded = raw.assign(Sales=np.array(classes)[np.searchsorted([2, 4], raw.Sales)])
    book = fitted_by_hand(banded, raw.drop(columns="Sales"), "Sales", model, 42)
    assert_true_test(explained(book, raw), book)


def test_an_outcome_that_was_numbered_before_one_label_was_dropped():
    raw = table("attrition")[0][["Age", "DailyRate", "JobLevel", "EducationField"]]
    rows = raw.assign(EducationField=pd.factorize(raw.EducationField, sort=True)[0])
    rows = rows[rows.EducationField != 2]
    X = rows.drop(columns="EducationField")
    book = fitted_by_hand(rows, X, "EducationField", a_tree("attrition"), 42)
    assert_true_test(explained(book, raw), book)


@pytest.mark.parametrize("statistic", ["size", "mean"])
def test_a_category_coded_by_a_statistic_of_its_rows(statistic):
    raw = table("wages")[0][["wage", "education", "age", "occupation"]]
    X = raw.drop(columns="wage")
    X["occupation"] = raw.groupby("occupation").wage.transform(statistic)
    assert_recovered(fitted_by_hand(raw, X, "wage", a_tree("wages", 6), 42))


def test_classes_that_are_true_and_false():
    raw, target = table("credit")
    raw = raw[["Age", "Amount", "Price", target]]
    flagged = raw.assign(Status=raw.Status == "bad")
    book = fitted_by_hand(flagged, raw.drop(columns=target), target, a_tree("credit"), 42)
    assert_true_test(explained(book, raw), book)

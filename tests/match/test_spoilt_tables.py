"""A model's own table with one thing wrong is put right, refused or said to differ."""

import numpy as np
import pandas as pd
import pytest
from habits import notebook, table
from lightgbm import LGBMRegressor
from sklearn import ensemble, linear_model, tree
from xgboost import XGBClassifier, XGBRegressor

import explainer

HABITS = {"split": "random", "seed": 42, "oversampled": False, "copies": False, "scaler": None}
HABITS |= {"reordered": False, "dropped": 0, "outcome": "sorted", "most_rows": 600}
MODELS = [
    tree.DecisionTreeClassifier(max_depth=4, random_state=0),
    ensemble.RandomForestClassifier(5, max_depth=5, random_state=0),
    ensemble.GradientBoostingClassifier(n_estimators=10, random_state=0),
    XGBClassifier(n_estimators=10, n_jobs=1),
    linear_model.LogisticRegression(solver="newton-cholesky"),
]
SPOILS = {
    "shifted": lambda column, _: column + column.std(),
    "shuffled": lambda column, random: random.permutation(column),
    "rounded": lambda column, _: (column / column.std()).round() * column.std(),
    "outcomes": lambda column, random: random.permutation(column),
}
KINDS = {"ids": lambda each: type(each).__name__}


def complaint(book, raw):
    """The refusal, or what page one says of rows that differ. None where they were put right."""
    try:
        report = explainer.explain(book.model, data=raw, target=book.target)
    except explainer.ExplainerError as error:
        return str(error)
    if said := [line for line in report.warnings if "differ from those" in line]:
        return said[0]
    if book.raw.index.equals(raw.index) and book.raw[book.target].equals(raw[book.target]):
        report.predict(raw.loc[book.answers.index], "scored.csv")
        if pd.read_csv("scored.csv").prediction.tolist() == book.answers.tolist():
            return None
    return ""


@pytest.mark.parametrize(
    ("model", "spoil"),
    [(m, spoil) for m in MODELS for spoil in SPOILS if (m, spoil) != (MODELS[-1], "rounded")],
    ids=lambda each: each if isinstance(each, str) else type(each).__name__,
)
def test_the_wrong_column_is_put_right_or_named(model, spoil):
    seed = list(SPOILS).index(spoil)
    book = notebook("churn", model, seed, named=True, categories="dummies", **HABITS)
    name = book.target if spoil == "outcomes" else "tenure"
    spoilt = book.raw.assign(**{name: SPOILS[spoil](book.raw[name], np.random.default_rng(seed))})
    said = complaint(book, spoilt)
    assert said is None or name in said


@pytest.mark.parametrize("is_rounded", [True, False])
def test_an_equation_vouches_for_rows_only_with_their_split(is_rounded):
    """Rounding hides the split, and moves the slopes less than the test's rows do."""
    book = notebook("churn", MODELS[-1], 2, named=True, categories="dummies", **HABITS)
    rounded = book.raw.assign(tenure=SPOILS["rounded"](book.raw.tenure, None))
    report = explainer.explain(book.model, data=rounded if is_rounded else book.raw, target="churn")
    found = report.to_dict()
    assert found["preparation"]["certainty"] == ("unverified" if is_rounded else "proved")
    assert (found["accuracy"]["test"] is None) == is_rounded
    assert any("could not be checked" in line for line in report.warnings) == is_rounded


@pytest.mark.parametrize("split", ["random", "unseeded"])
def test_shuffled_amounts_under_trees_that_store_only_counts(split):
    model = ensemble.GradientBoostingRegressor(n_estimators=10, loss="huber", random_state=0)
    book = notebook(
        "seats", model, 0, named=True, categories="dummies", **HABITS | {"split": split}
    )
    assert "Sales" in complaint(book, book.raw.assign(Sales=book.raw.Sales.to_numpy()[::-1]))


@pytest.mark.parametrize(
    "model",
    [
        tree.DecisionTreeRegressor(max_depth=5, random_state=0),
        ensemble.RandomForestRegressor(5, random_state=0),
        XGBRegressor(n_estimators=10, reg_alpha=0.5, n_jobs=1),
        LGBMRegressor(n_estimators=10, min_child_samples=5, reg_lambda=2, verbose=-1, n_jobs=1),
    ],
    **KINDS,
)
@pytest.mark.parametrize("name", ["Sales", "Price"])
def test_a_few_moved_amounts_are_named(model, name):
    book = notebook("seats", model, 0, named=True, categories="dummies", **HABITS)
    moved = book.raw[name].to_numpy().copy()
    moved[:40] = moved[39::-1]
    assert not complaint(book, book.raw)
    assert name.lower() in complaint(book, book.raw.assign(**{name: moved})).lower()


@pytest.mark.parametrize("model", MODELS, **KINDS)
def test_honest_rows_draw_no_complaint(model):
    book = notebook("churn", model, 0, named=True, categories="dummies", **HABITS)
    later = table("churn")[0][600:]
    for rows in (book.raw, book.raw.loc[book.tested], later[:333], later):
        assert not complaint(book, rows)


@pytest.mark.parametrize("share", [1.0, 0.1])
def test_a_forest_names_the_column_that_changed_and_not_its_neighbour(share):
    habits = HABITS | {"named": True, "categories": "dummies", "blanks": "dropped"}
    model = ensemble.RandomForestClassifier(10, random_state=0)
    book = notebook("credit", model, 0, **habits)
    some = book.raw.Seniority.sample(frac=share, random_state=0)
    book.raw.loc[some.index, "Seniority"] = some.to_numpy()[::-1]
    with pytest.raises(explainer.ExplainerError, match='"Seniority" is not as the model had it'):
        explainer.explain(book.model, data=book.raw, target=book.target)

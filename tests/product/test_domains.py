"""A number for which the model raises an error gets no verdict."""

import numpy as np
import pandas as pd
import printed
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PowerTransformer
from sklearn.tree import DecisionTreeClassifier

import explainer

X = pd.DataFrame({"x": np.arange(1.0, 101)})
LATER = pd.DataFrame({"x": [-3, -1, -0.5, 0, 0.5, 50]})
STEPS = [*map(FunctionTransformer, (np.log, np.log1p, np.sqrt)), PowerTransformer("box-cox")]


def answer(model, row):
    try:
        return model.predict(LATER.iloc[[row]])[0]
    except ValueError:
        return None


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("step", STEPS, ids=["log", "log1p", "sqrt", "box-cox"])
@pytest.mark.parametrize("kind", [DecisionTreeClassifier, LogisticRegression])
def test_the_list_the_sql_and_why_answer_where_the_model_does(step, kind):
    model = make_pipeline(step, kind()).fit(X, np.where(X.x > 40, "a", "b"))
    report, expected = explainer.explain(model), [answer(model, row) for row in range(len(LATER))]
    report.predict(LATER, "scored.csv")
    listed = pd.read_csv("scored.csv", keep_default_na=False).prediction
    assert [verdict or None for verdict in listed] == expected
    if kind is DecisionTreeClassifier:
        for database in (printed.by_sqlite, printed.by_duckdb):
            assert database(report.text("sql"), LATER) == expected
    if None in expected:
        with pytest.raises(explainer.ExplainerError, match='where "x" is'):
            report.why(LATER.iloc[[expected.index(None)]])

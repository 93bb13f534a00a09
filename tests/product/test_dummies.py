import numpy as np
import pandas as pd
import pytest
from commands import customers
from printed import by_rules, chances
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import explainer


@pytest.mark.parametrize("options", [{}, {"drop_first": True}, {"dummy_na": True}])
def test_a_model_fitted_on_dummies_speaks_of_the_raw_columns(options):
    rows = customers(500)
    rows["tier"] = np.random.default_rng(0).integers(1, 4, len(rows))
    rows.loc[::9, "plan"] = np.nan
    X = rows.drop(columns="outcome")
    y = (rows.outcome == "stay") ^ rows.plan.isna() ^ (rows.tier == 1)
    text = [*X.select_dtypes(exclude="number"), "tier"]
    dummies = pd.get_dummies(X.assign(income=X.income / 1000), columns=text, **options)
    X = X.assign(income=X.income / 1000)
    tree = DecisionTreeClassifier(max_depth=5, random_state=0).fit(dummies, y)
    logistic = LogisticRegression(max_iter=2000).fit(dummies, y)

    report = explainer.explain(tree, data=(X, y), compare=logistic).to_dict()

    assert set(report["importance"]) == set(X) and report["importance"]["plan"] > 0
    assert list(by_rules(report, X)) == list(tree.predict(dummies))
    assert chances(report["equation"], X)[:, 1] == pytest.approx(
        logistic.predict_proba(dummies)[:, 1], abs=0.005
    )


def test_a_derived_column_is_not_taken_for_a_dummy():
    rows = customers(200)
    X = rows[["age"]].assign(income_a_call=rows.income / (rows.calls + 1))
    tree = DecisionTreeClassifier(max_depth=3).fit(X, rows.outcome)
    report = explainer.explain(tree, data=rows, target="outcome").to_dict()
    assert "(income / (calls + 1))" in report["importance"]

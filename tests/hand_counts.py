"""Tables with counts set by hand, and page one of a report on them."""

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import explainer


def counted(columns, *cells):
    """Each cell is its values, then its rows, and how many of them had the outcome."""
    parts = [
        pd.DataFrame(dict(zip(columns, values, strict=True)) | {"y": np.arange(rows) < hits})
        for *values, rows, hits in cells
    ]
    return pd.concat(parts, ignore_index=True)


def reported(past, test=None, happened="left", **config):
    inputs = past.drop(columns="y")
    tree = DecisionTreeClassifier(min_impurity_decrease=1e-4, random_state=0).fit(inputs, past.y)
    test = past.iloc[::2] if test is None else test  # the same rates, on half as many
    config = {"case": "customer", "happened": happened, "focus": "True", **config}
    return explainer.explain(tree, data=past, test=test, target="y", config=config)


def page_one(report):
    return report._pages.sections()[0].blocks

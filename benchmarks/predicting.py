"""`TreeClassifier.predict` against scikit-learn's, each with a tree of 500 leaves."""

import numpy as np
from inputs import LEARNED_ROWS, generated, pair, public
from measuring import Goal, call, print_goals
from sklearn.tree import DecisionTreeClassifier

from explainer import TreeClassifier

LEAVES = 500


def flights():
    table = public("nycflights13", "flights", drop=["year"]).select_dtypes("number").dropna()
    table = table.sample(300_000, random_state=0)
    return table.assign(outcome=table.pop("arr_delay") > 10)


def goal(name, X, y):
    learned = X[:LEARNED_ROWS], y[:LEARNED_ROWS]
    ours = TreeClassifier(max_leaves=LEAVES).fit(*learned)
    theirs = DecisionTreeClassifier(max_leaf_nodes=LEAVES, random_state=0).fit(*learned)
    return Goal(name, call(ours.predict, X), "scikit-learn", call(theirs.predict, X), 1)


def goals():
    tables = {
        "5,000 × 10 generated": generated(5_000, 10),
        "50,000 × 10 generated": generated(50_000, 10),
        "1,000,000 × 20 generated": generated(1_000_000, 20),
        "300,000 flights": flights(),
    }
    for name, table in tables.items():
        X, y = pair(table)
        yield goal(f"{name}, a frame", X, y)
        yield goal(f"{name}, an array", np.ascontiguousarray(X, dtype=float), y)


if __name__ == "__main__":
    print_goals(list(goals()), budget=1)

"""Fit time against scikit-learn on the same rows, and our peak memory against the table's size.

    python benchmarks/fitting.py [WORD ...]    only the jobs whose names hold one of the words

All of it takes about two minutes, nearly all of them scikit-learn's.
"""

import sys
from functools import partial

from inputs import banded, numbers, public
from measuring import allocated, call, medians, print_table
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from explainer.fit.estimators import TreeClassifier, TreeRegressor

TASKS = {"2 classes": 2, "10 classes": 10, "regression": 0}


def generated(count):
    x, number = numbers(count, 20)
    return x, x, number


def flights(count):
    """Arrival delay in New York's flights of 2013. scikit-learn gets the categories as codes."""
    table = public("nycflights13", "flights").dropna(subset="arr_delay").head(count)
    ours = table.drop(columns=["year", "arr_delay", "tailnum", "time_hour"])
    texts = ("carrier", "origin", "dest")
    theirs = ours.assign(**{name: ours[name].factorize(sort=True)[0] for name in texts})
    return ours, theirs, table["arr_delay"].to_numpy()


JOBS = {  # the rows, the depth, and how many times faster we mean to be
    "1,000,000 × 20 generated": (partial(generated, 1_000_000), 5, 10),
    "300,000 flights": (partial(flights, 300_000), 5, 8),
    "5,000 × 20 generated": (partial(generated, 5_000), 5, 1),
    "5,000 flights": (partial(flights, 5_000), 5, 1),
    "100,000 × 20 generated": (partial(generated, 100_000), None, 1),
    "100,000 flights": (partial(flights, 100_000), None, 1),
}


def compared(x, coded, number, classes, depth):
    y = banded(number, classes) if classes else number
    ours = (TreeClassifier if classes else TreeRegressor)(max_depth=depth)
    peer = DecisionTreeClassifier if classes else DecisionTreeRegressor
    jobs = call(ours.fit, x, y), call(peer(max_depth=depth, random_state=0).fit, coded, y)
    mine, other = medians(jobs, budget=1).values()
    tables = allocated(ours.fit, x, y) / (8 * x.size)  # at 8 bytes a cell
    return mine, other, f"{other.seconds / mine.seconds:.1f}", f"{tables:.1f}"


def rows(words):
    for name, (load, depth, goal) in JOBS.items():
        if not words or any(word in name for word in words):
            table = load()
            for task, classes in TASKS.items():
                *times, memory = compared(*table, classes, depth)
                yield name, depth or "any", task, *times, goal, memory


def main(words=()):
    figures = ("Ours", "scikit-learn", "Times faster", "Goal", "Memory / table")
    print_table(("Table", "Depth", "Outcome", *figures), rows(words), labels=3)


if __name__ == "__main__":
    main(sys.argv[1:])

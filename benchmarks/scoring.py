"""Times reading and scoring a generated CSV beside pandas and scikit-learn.

python benchmarks/scoring.py [ROWS] [COLUMNS]

Each job is a process of its own, so its time includes imports and its memory is its own.
"""

import os
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

GENERATE = """
import pickle, sys, numpy as np, pandas as pd
from sklearn.tree import DecisionTreeClassifier
rows, columns = map(int, sys.argv[1:])
random = np.random.default_rng(0)
X = pd.DataFrame(random.normal(50, 30, (rows, columns)).round(4)).add_prefix("x")
y = np.where(X.x0 + X.x1 + random.normal(0, 30, rows) > 120, "leave", "stay")
X.assign(outcome=y).to_csv("table.csv", index=False)
with open("model.pkl", "wb") as file:
    pickle.dump(DecisionTreeClassifier(max_depth=4).fit(X[:20_000], y[:20_000]), file)
"""
OUR_READING = """
from explainer.read.inference import infer_rows
from explainer.read.tables import read_table
infer_rows(read_table("table.csv"), target="outcome", screen=True)
"""
THEIR_READING = "import pandas; pandas.read_csv('table.csv')"
THEIR_SCORING = """
import pickle, numpy as np, pandas as pd
with open("model.pkl", "rb") as file:
    model = pickle.load(file)
table = pd.read_csv("table.csv")
leaves = model.apply(table[model.feature_names_in_])
added = pd.read_pickle("added.pkl")
for name in added:
    table[name] = added[name].to_numpy()[leaves % len(added)]
table.to_csv("theirs.csv", index=False, encoding="utf-8-sig")
"""
# What pandas adds is what we added, so that both write about the same bytes.
ADDED = """
import pandas as pd
ours, given = (pd.read_csv(name, nrows=1_000) for name in ("ours.csv", "table.csv"))
ours.drop(columns=given.columns).to_pickle("added.pkl")
"""


def run(folder: str, *arguments: str) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("A job failed.")
    return time.perf_counter() - start, usage.ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def show(job: str, ours: tuple[float, float], theirs: tuple[float, float]) -> None:
    print(
        f"{job}: {ours[0]:.2f} s and {ours[1]:.0f} MB, against {theirs[0]:.2f} s and "
        f"{theirs[1]:.0f} MB: {ours[0] / theirs[0]:.2f} of the time"
    )


def main(rows: str = "1000000", columns: str = "20") -> None:
    with TemporaryDirectory() as folder:
        run(folder, "-c", GENERATE, rows, columns)
        print(f"{int(rows):,} generated rows of {columns} numbers and an outcome")
        show("Reading", run(folder, "-c", OUR_READING), run(folder, "-c", THEIR_READING))
        ours = run(folder, "-m", "explainer", "predict", "model.pkl", "table.csv", "-o", "ours.csv")
        run(folder, "-c", ADDED)
        show("Scoring", ours, run(folder, "-c", THEIR_SCORING))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Time and memory to read a saved tree, as its leaves grow from 1,000 to 100,000.

    python benchmarks/load_large_tree.py

The rows are generated. A regression tree with no limits gives each of them a leaf.
"""

import pickle
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor

from explainer.read.models import read_model


def fitted(leaves: int) -> Pipeline:
    random = np.random.default_rng(0)
    rows = np.column_stack([random.normal(size=(leaves, 6)), random.integers(8, size=leaves)])
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), slice(0, 6)), (OneHotEncoder(), [6])
    )
    outcome = rows.sum(axis=1) + random.normal(size=leaves)
    return make_pipeline(columns, DecisionTreeRegressor(random_state=0)).fit(rows, outcome)


def measure(path: Path) -> str:
    start = time.process_time()
    model = read_model(path)
    seconds = time.process_time() - start
    tracemalloc.start()
    read_model(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"{len(model.tree.leaves):>8,} {seconds:>8.3f} {peak / 2**20:>8.1f}"


def main() -> None:
    print(f"{'leaves':>8} {'seconds':>8} {'MB':>8}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.pkl"
        for leaves in (1_000, 10_000, 100_000):
            path.write_bytes(pickle.dumps(fitted(leaves)))
            print(measure(path))


if __name__ == "__main__":
    main()

"""A report that must recover the preparation, beside one that is given the prepared rows."""

import pickle
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import Goal, command, print_goals
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

TREE = DecisionTreeClassifier(max_depth=5, random_state=0)
MODELS = {
    "tree": TREE,
    "forest": RandomForestClassifier(100, max_depth=8, random_state=0),
    "logistic": LogisticRegression(),
}


def generated(count, numbers=20, texts=10):
    random = np.random.default_rng(0)
    rows = pd.DataFrame({f"x{n}": random.gamma(4, 9, count).round(1) for n in range(numbers)})
    for n in range(texts):
        rows[f"t{n}"] = random.choice(["low", "middle", "high"], count)
    score = (rows.x0 - rows.x1) / 12 + (rows.t0 == "low") + (rows.t1 == "high")
    return rows, np.where(score + random.logistic(size=count) > 1.5, "yes", "no")


def report(name, *tables):
    return command(f"report {name}.pkl {' '.join(tables)} --target outcome -o report.pdf")


def lost_preparation(name, model, count, seed, limit, is_scaled=True):
    """Codes, any scaler and the split are all lost."""
    raw, y = generated(count)
    texts = raw.select_dtypes(exclude="number")
    coded = raw.assign(**{n: texts[n].astype("category").cat.codes for n in texts})
    parts = train_test_split(coded, y, test_size=0.2, random_state=seed)
    scaler = (
        StandardScaler(with_mean=is_scaled, with_std=is_scaled)
        .set_output(transform="pandas")
        .fit(parts[0])
    )
    raw.assign(outcome=y).to_csv(f"{name}-raw.csv", index=False)
    for part, rows, outcome in (("train", *parts[::2]), ("test", *parts[1::2])):
        scaler.transform(rows).assign(outcome=outcome).to_parquet(f"{name}-{part}.parquet")
    Path(f"{name}.pkl").write_bytes(pickle.dumps(model.fit(scaler.transform(parts[0]), parts[2])))
    ready = report(name, f"--data {name}-train.parquet --test {name}-test.parquet")
    title = f"{name.capitalize()}, {count:,} × 30, seed {seed}"
    return Goal(title, report(name, f"--data {name}-raw.csv"), "Prepared rows", ready, limit)


def on_dummies(name, labels):
    raw, y = generated(7_000, numbers=2, texts=2)
    raw["code"] = [f"c{n % labels}" for n in range(len(raw))]
    rows, _, outcome, _ = train_test_split(pd.get_dummies(raw), y, random_state=42)
    raw.assign(outcome=y).to_csv(f"{name}.csv", index=False)
    Path(f"{name}.pkl").write_bytes(pickle.dumps(TREE.fit(rows, outcome)))
    return report(name, f"--data {name}.csv")


def main():
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        goals = [lost_preparation(name, model, 10_000, 42, 1.5) for name, model in MODELS.items()]
        stopped = LogisticRegression(max_iter=50)
        goals.append(lost_preparation("stopped-logistic", stopped, 10_000, 42, 1.5, False))
        goals.append(lost_preparation("rare-seed", TREE, 10_000, 77, 1.5))
        goals.append(lost_preparation("large", TREE, 1_000_000, 42, 3))
        wide, narrow = on_dummies("wide", 6_500), on_dummies("narrow", 5)
        goals.append(Goal("A tree on 6,500 dummies", wide, "One on 13", narrow, 5))
        print("On generated rows.\n")
        print_goals(goals, budget=6)


if __name__ == "__main__":
    main()

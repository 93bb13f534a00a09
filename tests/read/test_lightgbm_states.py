"""What a LightGBM Booster holds beside its trees. All the rows are generated."""

import pickle

import numpy as np
import pytest
from commands import customers
from reading import answers_of

from explainer.read.models.read_model import read_model
from explainer.read.tables.read_table import read_table

lightgbm = pytest.importorskip("lightgbm")
X = customers()[["age", "income", "calls"]]
Y = X.calls * 2 + X.age / 10 + np.random.default_rng(0).normal(0, 3, len(X))
SETTINGS = {"objective": "regression", "learning_rate": 0.5, "num_threads": 1, "verbose": -1}


@pytest.mark.parametrize("is_saved", [False, True])
def test_trees_after_the_best_round_do_not_count(tmp_path, is_saved):
    booster = lightgbm.train(
        SETTINGS,
        lightgbm.Dataset(X[:400], Y[:400]),
        valid_sets=[lightgbm.Dataset(X[400:], Y[400:])],
        callbacks=[lightgbm.early_stopping(5, verbose=False)],
        keep_training_booster=True,
    )
    assert booster.num_trees() > booster.best_iteration
    (tmp_path / "m.pkl").write_bytes(pickle.dumps(booster))
    model = read_model(tmp_path / "m.pkl" if is_saved else booster)
    assert answers_of(model, read_table(X), tuple(X)) == pytest.approx(booster.predict(X))

"""What a LightGBM Booster holds beside its trees. All the rows are generated."""

import pickle

import numpy as np
import pandas as pd
import pytest
from commands import customers
from reading import answers_of

from explainer.errors import ExplainerError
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


def test_labels_are_not_given_to_a_column_that_cannot_be_theirs():
    rows = X.assign(tier=pd.Categorical(X.calls.clip(0, 2) * 10), zone=X.age % 7)
    booster = lightgbm.train(SETTINGS, lightgbm.Dataset(rows, Y, categorical_feature=["zone"]), 3)
    with pytest.raises(ExplainerError, match="which columns have its categories"):
        read_model(booster)


@pytest.mark.parametrize("unused", [0, 1])
@pytest.mark.parametrize(
    "labels", [[10, 20, 30], [1, 2, 3], [0, 1, 2], ["a", "b", "c"], ["7", "8", "9"]]
)
@pytest.mark.parametrize("named", ["auto", ["zone"], ["tier"], ["tier", "zone"]], ids=str)
def test_a_hand_written_list_of_categories_is_right_or_refused(named, labels, unused):
    codes, zone = X.calls.clip(0, 2), X.age % (3 if unused else 2)
    spare = [labels[-1] * 4] * unused
    rows = X.assign(tier=pd.Categorical.from_codes(codes, labels + spare), zone=zone)
    data = lightgbm.Dataset(rows.drop(columns="calls"), Y + 9 * zone, categorical_feature=named)
    booster, rows = lightgbm.train(SETTINGS, data, 5), rows.drop(columns="calls")
    try:
        answers = answers_of(read_model(booster), read_table(rows), tuple(rows))
    except ExplainerError:
        assert named not in ("auto", ["tier"])
    else:
        assert answers == pytest.approx(booster.predict(rows))


def test_codes_that_one_case_could_not_tell_from_labels_are_refused():
    rows = X.assign(tier=pd.Categorical(X.calls.clip(0, 2) + 1), zone=X.age % 3)
    booster = lightgbm.train(SETTINGS, lightgbm.Dataset(rows, Y, categorical_feature=["zone"]), 3)
    with pytest.raises(ExplainerError, match="which columns have its categories"):
        read_model(booster)

"""What is read from a generated pipeline equals the outermost object's own `predict`."""

import os
import pickle

import numpy as np
import pytest
from pipelines import CATEGORIES, NUMBERS, UNSEEN, cuts_of, generate, predict
from reading import (
    assert_accepts,
    assert_answers,
    assert_partitions,
    chances,
    read_equation,
    schema_of,
)

from explainer.read.models.read_model import read_model

SEEDS = range(int(os.environ.get("PIPELINE_SEEDS", "6")))


def read_both_ways(case, tmp_path):
    path = tmp_path / "model.pkl"
    path.write_bytes(pickle.dumps(case.model, protocol=case.seed % 6))
    model = read_model(path)
    assert schema_of(model) == schema_of(read_model(case.model))
    assert_accepts(
        schema_of(model),
        {name: case.accepts(name, np.nan) for name in NUMBERS + CATEGORIES},
        {name: case.accepts(name, value) for name, value in UNSEEN.items()},
    )
    return model


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ["classifier", "regressor"])
def test_tree(kind, seed, tmp_path):
    case = generate(seed, kind)
    model = read_both_ways(case, tmp_path)
    assert_partitions(model.tree)
    # scipy's powers and normal scores differ from numpy's in their last bits.
    exact = not any(word in str(pickle.dumps(case.model)) for word in ("box-cox", "normal"))
    rows = case.probes(cuts_of(model.tree), steps=1 if exact else 4096, on=exact)
    assert_answers(model, rows, predict(case.model, rows))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ["logistic", "linear", "forest"])
def test_equation_or_forest(kind, seed, tmp_path):
    case = generate(seed, kind)
    rows = case.probes()
    assert_answers(read_both_ways(case, tmp_path), rows, predict(case.model, rows))
    if kind == "logistic":
        expected = predict(case.model, rows, "predict_proba")
        np.testing.assert_allclose(chances(read_equation(case.model), rows), expected, atol=1e-8)

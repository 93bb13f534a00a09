"""Files written by each version of scikit-learn give that version's own answers."""

import csv
import gzip
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from reading import (
    assert_accepts,
    assert_answers,
    assert_chances,
    assert_partitions,
    chances,
    encode,
    read_equation,
    schema_of,
)

from explainer.read.models.read_model import is_model_file, read_model

FIXTURES = Path(__file__).parents[1] / "fixtures"
FILES = sorted([*FIXTURES.glob("models/*/*.pkl"), *FIXTURES.glob("models/*/*.joblib")])
PIPELINES = sorted([*FIXTURES.glob("pipelines/*/*.joblib"), *FIXTURES.glob("ensembles/*/*.joblib")])


def short(path):
    return f"{path.parent.name}/{path.name}"


def read_csv(path):
    def cell(text):
        try:
            return float(text or "nan")
        except ValueError:
            return text

    with path.open(newline="") as file:
        return pd.DataFrame([{k: cell(v) for k, v in row.items()} for row in csv.DictReader(file)])


@pytest.mark.parametrize("path", FILES, ids=short)
def test_reference_file(path):
    rows, expected = (
        read_csv(FIXTURES / "models/rows.csv"),
        read_csv(path.with_name("expected.csv")),
    )
    assert is_model_file(path)
    model = read_model(path)
    if not schema_of(model).named:
        rows = rows[["age", "income", "calls"]]
    assert_answers(model, rows, expected[path.stem])
    if path.stem == "logistic":
        np.testing.assert_allclose(chances(read_equation(path), rows)[:, 1], expected["logistic_p"])
        return
    leaves = model.tree.route(encode(model.tree.schema, rows))
    assert model.tree.origin.library == f"scikit-learn {path.parent.name}"
    assert not model.tree.origin.weighted
    if f"{path.stem}_leaf" in expected:
        assert leaves.tolist() == expected[f"{path.stem}_leaf"].tolist()
    if model.tree.schema.classes:
        np.testing.assert_allclose(model.tree.shares[leaves, 1], expected[f"{path.stem}_p"])


@pytest.mark.parametrize("path", PIPELINES, ids=short)
def test_generated_pipeline(path):
    saved = json.loads(gzip.decompress(path.with_name("answers.json.gz").read_bytes()))[path.name]
    model = read_model(path)
    assert_answers(model, saved["rows"], saved["predictions"])
    assert_accepts(schema_of(model), saved["takes_blank"], saved["takes_unseen"])
    if saved["chances"]:
        assert_chances(model, saved["rows"], saved["chances"])
    if hasattr(model, "tree"):
        assert_partitions(model.tree)


def test_reading_imports_no_heavy_library():
    script = (
        "import sys; from explainer.read.models.read_model import read_model\n"
        "for path in sys.argv[1:]: read_model(path)\n"
        "print({'sklearn', 'pandas', 'pyarrow', 'scipy', 'joblib', 'xgboost', 'lightgbm'}"
        " & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", script, *FILES, *PIPELINES], text=True)
    assert output.strip() == "set()"

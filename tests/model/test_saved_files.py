"""What any released version saved still opens, whole."""

import json
import pickle
from pathlib import Path

import pandas as pd
import pytest

import explainer
from explainer.model.saved.state import FORMAT

SAVED = Path(__file__).parents[1] / "fixtures" / "saved"
FILES = sorted([*SAVED.glob("*/*.json"), *SAVED.glob("*/*.pkl")])


def without_words(value):
    if isinstance(value, dict):
        return {key: without_words(item) for key, item in value.items() if key != "text"}
    return list(map(without_words, value)) if isinstance(value, list) else value


def test_every_format_has_its_files():
    assert {path.parent.name for path in FILES} == {f"format-{n + 1}" for n in range(FORMAT)}


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_saved_tree_gives_what_it_gave(path):
    report = explainer.explain(path)
    found = without_words(report.to_dict())
    expected = without_words(json.loads(path.with_suffix(".expected").read_text("utf-8")))
    for part in ("groups", "equation"):
        assert found[part] == expected[part]
    for sample, scores in expected["accuracy"].items():
        assert {key: found["accuracy"][sample][key] for key in scores} == pytest.approx(scores)
    assert found["importance"] == pytest.approx(expected["importance"])
    assert "Second opinion" in report.html() and "factor by factor" in report.html()
    if path.suffix == ".pkl":
        rows = pd.read_csv(path.with_suffix(".csv"))
        assert list(pickle.loads(path.read_bytes()).predict(rows)) == pytest.approx(
            list(rows.predicted)
        )


def test_a_released_config_and_template_still_shape_the_report():
    folder = SAVED / "format-1"
    report = explainer.explain(
        folder / "churn.json", config=folder / "churn.toml", template=folder / "template"
    )
    html = report.html()
    expected = ("House style · Who leaves? · Retention analytics", "letter-spacing: 0.02em")
    for text in (*expected, "price plan", "yearly income", "people", "left", "€", "#1f6f8b"):
        assert text in html
    assert report.pdf().startswith(b"%PDF")

"""The walk-through runs as written, and what it says of each step is so."""

import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pptx
import pytest
from commands import run

import explainer

PAGE = Path(__file__).parents[1] / "docs" / "walkthrough.md"


def test_the_walkthrough(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notebook = {}
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", PAGE.read_text("utf-8"), re.S | re.M):
        if language == "python":
            exec(text, notebook)
        elif language == "toml":
            Path("churn.toml").write_text(text, "utf-8")
        else:
            run(*shlex.split(text)[1:])
    forest, X_test, y_test = (notebook[name] for name in ("forest", "X_test", "y_test"))

    found = explainer.explain("forest.pkl", data="customers.csv", target="churn").to_dict()
    assert found["preparation"]["test_rows"] == len(X_test) == 1_109
    assert found["accuracy"]["test"]["model"] == pytest.approx(forest.score(X_test, y_test))

    notes = (
        slide.notes_slide.notes_text_frame.text for slide in pptx.Presentation("board.pptx").slides
    )
    assert "Offer a one-year contract" in " ".join(notes)

    later = pd.read_csv("next_quarter.csv")
    chances = forest.predict_proba(pd.get_dummies(later)[forest.feature_names_in_])[:, 1]
    at_risk = sorted(chances * later.monthly_charges, reverse=True)[:200]
    listed = pd.read_excel("call_first.xlsx")
    assert list(listed.chance * listed.monthly_charges) == pytest.approx(at_risk, abs=0.1)

    assert json.loads(Path("check.json").read_text("utf-8"))["verdict"] == "holds"

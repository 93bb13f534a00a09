"""Runs `explain` as a user does, and reads what it wrote."""

import io
import json
import os
import pickle
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pypdf
from click.testing import CliRunner
from sklearn.pipeline import make_pipeline

from explainer.app.cli import main

MODELS = Path(__file__).parent / "fixtures" / "models"


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def run(*arguments):
    result = invoke(*arguments)
    assert result.exit_code == 0, result.stderr
    return result


def refusal(*arguments, code=1):
    """The one message of a run that must fail."""
    result = invoke(*arguments)
    assert (result.exit_code, result.stdout) == (code, ""), result.stderr
    assert result.stderr.count("Error:") == 1
    return result.stderr


def report_of(*arguments):
    run("report", *arguments, "-o", "out.json")
    return json.loads(read("out.json"))


def python(*arguments, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, env=os.environ | (env or {}), encoding="utf-8", timeout=120, **options
    )


def read(path):
    return Path(path).read_text("utf-8")


def listing():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def saved(thing, name):
    if isinstance(thing, pd.DataFrame):
        thing.to_csv(name, index=False)
    else:
        Path(name).write_bytes(pickle.dumps(thing))
    return name


def arguments(fitted, way):
    """Saves a tree with its scaler in one of the usual ways, and gives the command's arguments."""
    match way:
        case "apart":
            others = ["--compare", saved(fitted.logistic, "logistic.pkl")]
            others += ["--preprocess", saved(fitted.scaler, "scaler.pkl")]
            return [saved(fitted.tree, "model.pkl"), *others]
        case "pipeline":
            return [saved(make_pipeline(fitted.scaler, fitted.tree), "model.pkl")]
        case "dict":
            parts = {"tree": fitted.tree, "scaler": fitted.scaler, "logistic": fitted.logistic}
            return [saved(parts, "model.pkl")]


class Markup(HTMLParser):
    """The visible text of a page or picture, and its tags."""

    def __init__(self, source):
        super().__init__()
        self.tags, self.pieces = [], []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.cdata_elem != "style":
            self.pieces.append(data)

    @property
    def names(self):
        return {name for name, _ in self.tags}

    @property
    def text(self):
        return " ".join(" ".join(self.pieces).split())


def words(report):
    return Markup(report.html()).text


def pdf_pages(content):
    pages = pypdf.PdfReader(io.BytesIO(content)).pages
    return [" ".join(page.extract_text().split()) for page in pages]


def customers(count=600, seed=0):
    """Generated: churn is likelier on the basic plan, with many calls, and among the young."""
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "age": random.integers(18, 80, count),
            "income": random.lognormal(10.8, 0.4, count).round(2),
            "calls": random.poisson(2, count),
            "plan": random.choice(["basic", "plus", "pro"], count),
        }
    )
    risk = 3.0 * (rows.plan == "basic") + 3.0 * (rows.calls > 2) + 2.0 * (rows.age < 35) - 4
    return rows.assign(outcome=np.where(random.logistic(size=count) < risk, "churn", "stay"))


def pair(rows, columns=("age", "income", "calls")):
    return rows[list(columns)], rows.outcome

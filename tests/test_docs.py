"""The commands and snippets that the docs show do run, on the files that `make report` leaves."""

import pickle
import re
import shlex
from pathlib import Path

import pytest
from commands import run, saved
from public_data import table
from train import credit_model

from explainer import limits
from explainer.app.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.M)


@pytest.fixture
def names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model, train, test = credit_model()
    Path("model.pkl").write_bytes(pickle.dumps(model))
    found = {"model": model}
    for name, frame in {"train": train, "test": test}.items():
        saved(frame, f"{name}.csv")
        found |= {f"X_{name}": frame.drop(columns="Status"), f"y_{name}": frame["Status"]}
    saved(table("modeldata", "credit_data"), "everything.csv")
    return found


def pages_with(language):
    pages = (page for page in PAGES if page.name != "walkthrough.md")  # it has its own test
    return [pytest.param(page, id=page.name) for page in pages if blocks(page, language)]


@pytest.mark.parametrize("page", pages_with("sh"))
def test_commands_run(page, names):
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        result = run(*arguments)
        written = [arguments[n + 1] for n, word in enumerate(arguments) if word == "-o"]
        assert program == "explain"
        assert all(Path(name).stat().st_size for name in written) if written else result.stdout


@pytest.mark.parametrize("page", pages_with("python"))
def test_snippets_run(page, names):
    for block in blocks(page, "python"):
        exec(block, names)
    assert names["report"].rules[-1]["conditions"] == []


def test_the_config_example_is_used(names):
    Path("c.toml").write_text(blocks(ROOT / "docs" / "config.md", "toml")[0], "utf-8")
    assert "record of arrears is yes" in run("rules", "model.pkl", "--config", "c.toml").stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")([\w./-]+)[#)"]', page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_option_and_limit_is_documented():
    commands = (ROOT / "docs" / "commands.md").read_text("utf-8")
    options = {p.opts[0] for c in main.commands.values() for p in c.params if p.opts[0][0] == "-"}
    assert [option for option in options if option not in commands] == []
    formats = (ROOT / "docs" / "formats.md").read_text("utf-8")
    for limit in (limits.MAX_NODES, limits.MAX_COLUMNS, limits.MAX_CLASSES, limits.MAX_NESTING):
        assert f"| {limit:,}" in formats

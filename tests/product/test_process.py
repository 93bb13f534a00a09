"""What only a fresh process can show: imports, locales, threads, and repeatable bytes."""

import json
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from commands import customers, listing, pair, python, read, saved

import explainer

pytestmark = pytest.mark.usefixtures("tree")

RUN_EACH = """
import json, sys
from explainer.app.cli import main
for call in json.loads(sys.argv[1]):
    main(call, standalone_mode=False)
"""
NO_PANGO = """
import cffi
really_open = cffi.FFI.dlopen
def dlopen(self, name, *flags):
    if "pango" in str(name).lower():
        raise OSError("cannot load library")
    return really_open(self, name, *flags)
cffi.FFI.dlopen = dlopen
"""
THREADS = """
import {}, {}
from concurrent.futures import ThreadPoolExecutor
import explainer
def work(number):
    report = explainer.explain("model.pkl")
    report.save_diagram(f"{{number}}.pdf", f"{{number}}.svg")
    return report.html()
with ThreadPoolExecutor(8) as pool:
    assert len(set(pool.map(work, range(8)))) == 1
"""
QUIET = """
import decimal, gc, locale, logging, os, random, sys, warnings
import numpy as np, pandas as pd, pyarrow, weasyprint
logging.basicConfig(level=logging.WARNING)
warnings.simplefilter("error")
def state():
    return (
        list(warnings.filters), np.geterr(), np.get_printoptions(), random.getstate(),
        np.random.get_state()[1].tolist(), sys.getrecursionlimit(), locale.setlocale(locale.LC_ALL),
        decimal.getcontext().prec, gc.isenabled(), dict(os.environ), os.getcwd(), sys.stdout,
        logging.root.level, list(logging.root.handlers), logging.getLogger("weasyprint").level,
    )
before = state()
import explainer
report = explainer.explain("train.csv", target="outcome")
report.save("r.eml", "r.html", "r.md", "r.json")
report.why({"age": 30, "income": 50000, "calls": 3}).save("why.html")
report.predict("test.csv", "scored.xlsx")
explainer.explain("model.pkl", data="train.csv", test="test.csv").groups
assert state() == before
"""


def run_each(*calls, before="", after="", env=None):
    arguments = json.dumps([call.split() for call in calls])
    result = python("-c", before + RUN_EACH + after, arguments, env=env)
    assert result.returncode == 0, result.stderr
    return result


def test_a_model_file_alone_needs_no_heavy_library_and_no_dot():
    heavy = "{'sklearn', 'scipy', 'pandas', 'pyarrow'}"
    calls = "report model.pkl -o r.html -o r.json -o r.md -o r.pdf", "rules model.pkl --format sql"
    run_each(*calls, after=f"assert not {heavy} & set(sys.modules)", env={"PATH": ""})
    assert Path("r.pdf").read_bytes().startswith(b"%PDF")


def test_one_tree_alone_loads_nothing_that_is_for_rows_ensembles_or_other_formats():
    listed = run_each("report model.pkl -o r.html", after="print(*sys.modules)").stdout.split()
    loaded = {name.removeprefix("explainer.") for name in listed if name.startswith("explainer.")}
    unwanted = {
        *("read.tables.cells", "match.raw_table", "match.roles", "model.baseline", "model.usual"),
        *("model.ensemble", "read.models.boosters.booster", "read.models.sklearn.predictors"),
        *("read.models.sklearn.checksums", "read.models.sklearn.live"),
        *("documents.json_report", "documents.text", "documents.pdf", "documents.office"),
    }
    assert all(find_spec(f"explainer.{name}") for name in unwanted)
    assert "documents.html" in loaded
    assert not loaded & unwanted


def test_the_command_leaves_only_after_exit_handlers_have_run_and_printed():
    script = (
        "import atexit, sys\n"
        "from explainer.app import cli\n"
        "cli.main = lambda **_: (atexit.register(print, 'tidied'), sys.exit(3))\n"
        "from explainer.__main__ import run; run()"
    )
    result = python("-c", script)
    assert (result.returncode, result.stdout) == (3, "tidied\n")


def test_help_imports_no_numpy():
    assert "predict" in run_each("--help", after="assert 'numpy' not in sys.modules").stdout


def test_without_pango_only_the_pdf_fails():
    calls = (
        "report model.pkl -o r.html -o r.json -o r.md",
        "diagram model.pkl -o d.svg -o d.png -o d.dot",
    )
    run_each(*calls, before=NO_PANGO)
    files = listing()
    assert {"r.html", "r.json", "r.md", "d.svg", "d.png", "d.dot"} <= files.keys()
    result = python(
        "-c", NO_PANGO + "from explainer.app.cli import main; main()", "report", "model.pkl"
    )
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "Pango" in result.stderr
    assert any(command in result.stderr for command in ("install", "pacman", "apk add"))
    assert listing() == files


@pytest.mark.parametrize("order", [("pygraphviz", "weasyprint"), ("weasyprint", "pygraphviz")])
def test_either_import_order_on_eight_threads(order):
    result = python("-c", THREADS.format(*order))
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    for suffix in ("pdf", "svg"):
        assert len({Path(f"{number}.{suffix}").read_bytes() for number in range(8)}) == 1


def test_the_library_is_silent_and_changes_no_global_state():
    result = python("-c", QUIET)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_the_same_inputs_give_the_same_bytes():
    saved(customers(), "rows.csv")
    source = "rows.csv --target outcome"
    calls = (
        f"report {source} -o out/r.pdf -o out/r.html -o out/r.md -o out/r.json -o out/r.eml",
        f"diagram {source} -o out/d.svg -o out/d.png -o out/d.dot",
        f"fit {source} -o out/m.pkl -o out/m.json",
        "predict out/m.pkl rows.csv -o out/p.csv -o out/p.xlsx",
    )
    runs = []
    for seed, zone in (("1", "UTC"), ("2", "Pacific/Kiritimati")):
        Path("out").mkdir()
        run_each(
            *calls, env={"SOURCE_DATE_EPOCH": "1000036800", "PYTHONHASHSEED": seed, "TZ": zone}
        )
        assert "2001" in read("out/r.md")
        runs.append(listing())
        shutil.rmtree("out")
    assert [name for name in runs[0] if runs[0][name] != runs[1][name]] == []


def test_korean_and_spaces_in_a_locale_that_is_not_utf8(tree):
    Path("내 폴더").mkdir()
    rows = customers().drop(columns="plan").rename(columns={"calls": "통화"})
    model = saved(tree.fit(*pair(rows, ["age", "income", "통화"])), "내 폴더/나무 모형.pkl")
    inputs = [model, "--data", saved(rows, "내 폴더/고객 표.csv"), "--class-name", "churn=이탈"]
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = python("-m", "explainer", "rules", *inputs, env=plain)
    assert all(word in result.stdout for word in ("통화", "이탈")), result.stderr
    outputs = ["-o", "내 폴더/보고 서.md", "-o", "내 폴더/보고 서.html"]
    result = python("-m", "explainer", "report", *inputs, *outputs, env=plain)
    assert result.returncode == 0, result.stderr
    assert all(word in read(outputs[1]) for word in ("통화", "이탈", "고객 표"))


def test_a_pdf_is_the_same_from_either_process_and_leaves_nothing_behind(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    Path("scratch").mkdir()
    result = python("-m", "explainer", "report", "model.pkl", env={"TMPDIR": "scratch"})
    assert result.returncode == 0 and not any(Path("scratch").iterdir())
    assert Path("report.pdf").read_bytes() == explainer.explain("model.pkl").pdf()


def test_the_second_process_is_the_one_that_sets_the_pages():
    """If it fails, the first one does the work, and only the time would show it."""
    result = python("-X", "importtime", "-m", "explainer", "report", "model.pkl")
    assert result.returncode == 0 and "jinja2" in result.stderr
    assert "weasyprint" not in result.stderr


def test_a_fault_in_the_second_process_is_one_message():
    result = python("-m", "explainer", "report", "model.pkl", "--title", "\N{TANGUT COMPONENT-001}")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "No font on this machine" in result.stderr

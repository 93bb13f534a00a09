"""Bad input and a hostile machine: one message, the right exit code, and earlier files intact."""

import errno
import io
import os
import signal
import subprocess
import sys
from base64 import b64encode
from pathlib import Path

import numpy as np
import pandas as pd
import pypdf
import pytest
from commands import customers, invoke, listing, pair, python, read, refusal, run, saved
from PIL import Image
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import explainer

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and signals")
pytestmark = pytest.mark.usefixtures("tree")
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40">{}</svg>'
BAD_MODELS = [
    "missing",
    "short",
    "empty",
    "notes",
    "folder",
    "unfitted",
    "plain",
    "scaler",
    "clusters",
    "two",
]
BAD_ROWS = ["missing", "empty", "binary", "header", "lacking", "text", "labels"]
WRITERS = [
    "report model.pkl -o new.json -o old.html",
    "diagram model.pkl -o old.svg",
    "fit train.csv --target outcome -o old.json",
    "why model.pkl --data train.csv --row 1 -o old.html",
    "predict model.pkl test.csv -o old.csv",
    "predict model.pkl test.csv -o old.xlsx",
]


@pytest.fixture
def before(tree):
    for suffix in (".html", ".svg", ".json", ".csv", ".xlsx"):
        Path("old" + suffix).write_text("earlier")
    return listing()


@pytest.fixture
def bad_files(tree):
    rows = pd.read_csv("train.csv")
    X, y = pair(rows)
    Path("short.pkl").write_bytes(Path("model.pkl").read_bytes()[:700])
    Path("empty.pkl").touch()
    Path("empty.csv").touch()
    Path("notes.pkl").write_text("Not a model at all.")
    Path("other.json").write_text('{"a": 1}')
    Path("folder.pkl").mkdir()
    Path("binary.csv").write_bytes(np.random.default_rng(0).bytes(3000))
    saved(DecisionTreeClassifier(), "unfitted.pkl")
    saved({"a": [1, 2]}, "plain.pkl")
    saved(StandardScaler().fit(X), "scaler.pkl")
    saved(KMeans(2, n_init=1).fit(X), "clusters.pkl")
    saved(DecisionTreeClassifier(max_depth=2).fit(X, np.c_[y, y]), "two.pkl")
    saved(rows.drop(columns="calls"), "lacking.csv")
    saved(rows.head(0), "header.csv")
    saved(rows.assign(calls="several"), "text.csv")
    saved(rows.assign(outcome=["left", "kept"] * (len(rows) // 2)), "labels.csv")


@pytest.mark.parametrize("name", [*(f"{stem}.pkl" for stem in BAD_MODELS), "other.json"])
def test_a_bad_model_is_named_in_one_line(bad_files, name):
    files = listing()
    message = refusal("report", Path(name).absolute(), "-o", "report.html")
    assert name in message
    assert message.count("\n") == 1
    assert str(Path.cwd()) not in message
    assert listing() == files
    with pytest.raises(explainer.ExplainerError):
        explainer.explain(name)


@pytest.mark.parametrize("name", [*(f"{stem}.csv" for stem in BAD_ROWS), "scaler.pkl"])
@pytest.mark.parametrize("option", ["--data", "--test"])
def test_bad_rows_are_named_in_one_line(bad_files, option, name):
    message = refusal("rules", "model.pkl", option, Path(name).absolute(), "--target", "outcome")
    assert name in message
    assert message.count("\n") == 1
    assert str(Path.cwd()) not in message


@pytest.mark.parametrize(
    ("call", "hint"),
    [
        ("report", "SOURCE"),
        ("report model.pkl -o report.odt", ".html"),
        ("report model.pkl -o report.html --to a@example.com", ".eml"),
        ("report model.pkl --lang fr", "ko"),
        ("rules model.pkl --format xml", "sql"),
        ("rules model.pkl --focus churm", "churn"),
        ("rules model.pkl --class-name churn", "LABEL=NAME"),
        ("rules model.pkl --class-name stey=x", "stay"),
        ("rules model.pkl --max-depth 2", "--max-depth"),
        ("rules train.csv", "--target"),
        ("rules train.csv --target outcome --max-leaves 0", "--max-leaves"),
        ("diagram model.pkl", "-o"),
        ("fit model.pkl --target outcome -o other.pkl", "table"),
        ("why model.pkl", "--row"),
        ("why model.pkl --row 1", "--data"),
        ("why model.pkl --data train.csv --row 601", "600"),
    ],
)
def test_a_wrong_call_exits_with_2(call, hint):
    assert hint in refusal(*call.split(), code=2)


@pytest.mark.parametrize(
    "call",
    [
        "predict model.pkl test.csv -o test.csv",
        "predict model.pkl test.csv -o link.csv",
        "predict model.pkl test.csv --data train.csv -o folder/../train.csv",
        "report own.json -o own.json",
        "report model.pkl --config look.toml -o report.md",
        "diagram model.pkl --config look.toml -o report-diagram.svg",
        "report model.pkl --template folder -o folder/masthead.html",
    ],
)
def test_an_input_is_never_overwritten(call):
    run("fit", "train.csv", "--target", "outcome", "-o", "own.json")
    Path("folder").mkdir()
    Path("folder/masthead.html").write_text("<p>Ours</p>")
    Path("link.csv").symlink_to("test.csv")
    Path("look.toml").write_text('logo = "report-diagram.svg"')
    Path("report-diagram.svg").write_text(SVG.format(""))
    files = listing()
    assert "input" in refusal(*call.split(), code=2)
    assert listing() == files


def test_python_never_overwrites_an_input():
    files = listing()
    with pytest.raises(explainer.ExplainerError, match="input"):
        explainer.explain("model.pkl", data="train.csv").predict("test.csv", "train.csv")
    assert listing() == files


def failing(error):
    def fail(*arguments, **options):
        raise error

    return fail


@pytest.mark.parametrize("call", WRITERS)
def test_ctrl_c_while_writing(before, monkeypatch, call):
    monkeypatch.setattr(os, "fsync", failing(KeyboardInterrupt()))
    assert invoke(*call.split()).exit_code != 0
    assert listing() == before


@pytest.mark.parametrize("call", WRITERS)
def test_an_unwritable_folder(before, monkeypatch, call):
    really_open, denied = Path.open, failing(PermissionError(errno.EACCES, "Permission denied"))

    def open_to_read(path, mode="r", *arguments, **options):  # modes do not bind a superuser
        return really_open(path, mode, *arguments, **options) if "r" in mode else denied()

    monkeypatch.setattr(Path, "open", open_to_read)
    assert "permission denied" in refusal(*call.split())
    assert listing() == before


def test_a_missing_folder_stops_every_output(before):
    assert "x.html" in refusal("report", "model.pkl", "-o", "old.html", "-o", "absent/x.html")
    assert listing() == before


@on_linux
@pytest.mark.parametrize("call", [WRITERS[0], *WRITERS[-2:]])
def test_a_full_disk(before, call):
    script = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))\n"
        "from explainer.app.cli import main; main()"
    )
    result = python("-B", "-c", script, *call.split())
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    assert "old." in result.stderr
    assert listing() == before


@on_linux
@pytest.mark.parametrize("call", ["rules model.pkl", "--help", "--version", "report --help"])
def test_standard_output_on_a_full_disk(call):
    with Path("/dev/full").open("w") as full:
        result = python("-m", "explainer", *call.split(), stdout=full)
    assert "Cannot write the output" in result.stderr
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr


@on_linux
def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    result = python("-m", "explainer", "rules", "model.pkl", stdout=writing)
    os.close(writing)
    assert result.stderr == ""


@on_linux
def test_ctrl_c_to_the_process(before):
    script = (
        "import os, signal, time\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "os.fsync = lambda file: (print(flush=True), time.sleep(60))\n"
        "from explainer.app.cli import main; main()"
    )
    command = [sys.executable, "-c", script, *WRITERS[0].split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    assert listing() == before


def test_a_bad_row_late_in_a_list_leaves_the_earlier_list(before):
    Path("late.csv").write_text(read("test.csv") + "30,50000,many,stay\n")
    assert "many" in refusal("predict", "model.pkl", "late.csv", "-o", "old.csv")
    assert read("old.csv") == "earlier"


@on_linux
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("call", WRITERS[-2:])
def test_a_signal_to_end_leaves_nothing(before, call, name):
    script = (
        "import os, signal, time\n"
        f"signal.signal(signal.{name}, signal.SIG_DFL)\n"
        "os.fsync = lambda file: (print(flush=True), time.sleep(60))\n"
        "from explainer.__main__ import run; run()"
    )
    command = [sys.executable, "-c", script, *call.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        assert listing() != before
        process.send_signal(getattr(signal, name))
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == -getattr(signal, name)
    assert listing() == before


@on_linux
@pytest.mark.parametrize("closed", [(2, 3), (0, 3)])
def test_closed_streams_do_not_stop_a_report(closed):
    call = "-m", "explainer", "report", "model.pkl"
    assert python(*call, preexec_fn=lambda: os.closerange(*closed)).returncode == 0
    assert Path("report.pdf").read_bytes().startswith(b"%PDF")


@on_linux
def test_rules_with_nowhere_to_go_are_an_error():
    result = python("-m", "explainer", "rules", "model.pkl", preexec_fn=lambda: os.close(1))
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr


@pytest.mark.parametrize("call", WRITERS)
def test_an_output_link_that_loops(call):
    name = call.split()[-1]
    Path(name).symlink_to(name)
    assert f"Cannot write {name}: too many levels" in refusal(*call.split())


def test_an_output_that_is_no_path():
    with pytest.raises(explainer.ExplainerError, match="path, not as int"):
        explainer.explain("model.pkl").save(3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#" * 5 * 2**20, "limit of 4 MiB"),
        ("a = " + "[" * 5_000, "nested too deeply"),
        ("a" + ".a" * 100_000 + " = 1", "nested too deeply"),
        (f"[columns]\nage = '{'x' * 1_001}'", "over 1,000 characters"),
        (f"[classes]\nstay = '{'x' * 1_001}'", "over 1,000 characters"),
        (f"[columns.age]\nlabels = {{ 1 = '{'x' * 1_001}' }}", "over 1,000 characters"),
        (f"[columns.age]\ncodes = {{ a = {'9' * 400} }}", "must be a number"),
        ("[costs]\nmissed = 1e308\nfalse_alarm = 1", "a number of up to"),
    ],
    ids=lambda text: text[:20],
)
def test_a_config_past_a_limit(text, message):
    Path("look.toml").write_text(text)
    assert message in refusal("rules", "model.pkl", "--config", "look.toml")


def huge_picture():
    content = io.BytesIO()
    Image.new("1", (13_000, 13_000)).save(content, "PNG")
    return f'<image href="data:image/png;base64,{b64encode(content.getvalue()).decode()}"/>'


@pytest.mark.parametrize(
    "shapes",
    [
        lambda: '<path d="M x y"/>',
        lambda: '<g id="a"><use href="#a"/></g>',
        lambda: '<image href="other.png"/>',
        lambda: "<g>" * 5_000 + "</g>" * 5_000,
        huge_picture,
    ],
)
def test_a_logo_that_cannot_be_drawn(shapes):
    Path("logo.svg").write_text(SVG.format(shapes()))
    with pytest.raises(explainer.ExplainerError, match=r"logo\.svg"):
        explainer.explain("model.pkl", config={"logo": "logo.svg"}).pdf()


@pytest.mark.parametrize(
    "size", ['viewBox="0 0 8 2"', 'width="8cm" height="2cm"', 'width="8" height="2" viewBox="a b"']
)
def test_an_svg_logo_keeps_its_shape_and_colour(size):
    shape = '<rect width="100%" height="100%" fill="#008080"/>'
    Path("logo.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{shape}</svg>')
    pdf = explainer.explain("model.pkl", config={"logo": "logo.svg"}).pdf()
    [logo] = (each.image for each in pypdf.PdfReader(io.BytesIO(pdf)).pages[0].images)
    assert logo.width / logo.height == pytest.approx(4, abs=0.05)
    assert logo.convert("RGB").getpixel((50, 50)) == (0, 128, 128)


@on_linux
@pytest.mark.parametrize(
    ("content", "call"),
    [
        ("model.pkl", "rules /dev/stdin"),
        ("model.pkl", "rules model.pkl --data train.csv --compare /dev/stdin"),
        ("train.csv", "fit /dev/stdin --target outcome -o new.json"),
        ("train.csv", "predict model.pkl /dev/stdin -o new.csv"),
        ("train.csv", "check model.pkl --now /dev/stdin -o new.json"),
    ],
)
def test_a_pipe_is_named_as_the_cause(content, call):
    piped = Path(content).read_text("latin-1")
    result = python("-m", "explainer", *call.split(), input=piped)
    assert (result.returncode, result.stderr.count("Error:")) == (2, 1)
    assert "/dev/stdin is a pipe" in result.stderr


@pytest.mark.parametrize("name", ["config", "template"])
def test_an_option_that_is_no_path(name):
    with pytest.raises(explainer.ExplainerError, match=f"{name} must be given as a path"):
        explainer.explain("model.pkl", **{name: 3})


def test_decomposed_accents_are_no_new_category():
    rows = customers().replace("plus", "café")
    now = saved(rows.replace("café", "cafe\N{COMBINING ACUTE ACCENT}"), "now.csv")
    assert explainer.explain(rows, target="outcome").check(now).verdict == "holds"


@pytest.mark.parametrize(("theme", "message"), [(3, "as a path"), ("loop.pptx", "the theme")])
def test_a_theme_that_is_no_file(theme, message):
    Path("loop.pptx").symlink_to("loop.pptx")
    with pytest.raises(explainer.ExplainerError, match=message):
        explainer.explain("model.pkl").save("new.pptx", theme=theme)

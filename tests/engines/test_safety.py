"""We only read, keep a password to ourselves, fail in one sentence, and stop on Ctrl-C."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from pathlib import Path

import duckdb
import pytest
from commands import customers, invoke, pair, python, read, refusal, run, saved
from databases import PASSWORD, needs_servers
from sklearn.tree import DecisionTreeClassifier

import explainer
from explainer.app.databases import OpenTables, TableAccess
from explainer.errors import ExplainerError

ROWS = customers()
ENDLESS = {
    "sqlite": "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT x FROM n",
    "duckdb": "SELECT range AS x FROM range(9000000000000) WHERE hash(range) % 7 = 1",
    "postgres": "SELECT 1 AS x FROM (SELECT pg_sleep(100)) AS endless",
    "mysql": "SELECT 1 AS x FROM cases AS endless WHERE SLEEP(place + 1) = 0",
    "spark": "SELECT id AS x FROM range(9000000000000) WHERE hash(id) % 7 = 1",
}
RUNNING = {
    "postgres": "SELECT pid FROM pg_stat_activity WHERE usename = 'analyst' AND state = 'active' "
    "AND query LIKE 'SELECT COUNT%endless%'",
    "mysql": "SELECT id FROM information_schema.processlist WHERE user = 'analyst' "
    "AND info LIKE 'SELECT COUNT%endless%'",
}
ENDING = {"postgres": "SELECT pg_terminate_backend({})", "mysql": "KILL {}"}


@pytest.fixture
def model():
    return saved(DecisionTreeClassifier(max_depth=2).fit(*pair(ROWS)), "m.pkl")


@pytest.fixture
def db(database):
    database.load_frame(ROWS)
    return database.db()


@pytest.fixture(params=[pytest.param(name, marks=needs_servers) for name in RUNNING])
def server(request, started):
    started(request.param).load_frame(ROWS)
    return started(request.param)


def report(model, db, data):
    return "report", model, "--db", db, "--data", data, "--target", "outcome", "-o", "out.json"


@pytest.mark.parametrize(
    "text",
    [
        "DELETE FROM cases",
        "cases; DROP TABLE cases",
        'cases" AS t; DROP TABLE cases; --',
        "SELECT * FROM cases; DELETE FROM cases",
        "SELECT * FROM cases) AS t; COMMIT; DELETE FROM cases; SELECT * FROM (SELECT 1",
        "WITH gone AS (DELETE FROM cases RETURNING *) SELECT * FROM gone",
        "SELECT * FROM cases) AS t INTO OUTFILE 'x' -- (",
    ],
)
def test_nothing_but_one_query_is_run(database, db, model, text):
    before = Path(db).read_bytes() if database.url is None else None
    result = invoke(*report(model, db, text))
    assert result.exit_code in (1, 2)
    assert len(result.stderr.splitlines()) == 1
    assert database.run("SELECT COUNT(*) FROM cases") == [(len(ROWS),)]
    assert before is None or Path(db).read_bytes() == before


def test_the_session_is_read_only(database, db):
    if database.dialect == "spark":
        pytest.skip("Spark has no read-only session")
    with OpenTables(TableAccess().with_choices(db, None)) as tables:
        connection = tables.remote("cases").connection
        with pytest.raises(ExplainerError, match=r"(?i)read.?only"):
            connection.fetch("DELETE FROM cases", "cases")


def test_a_missing_table_or_column_is_one_clear_error(db, model):
    assert refusal(*report(model, db, "casez")).startswith('Error: There is no table "casez" in')
    assert 'Did you mean "cases"?' in refusal(*report(model, db, "casez"))
    message = refusal(*report(model, db, "SELECT agee FROM cases"))
    assert "agee" in message
    assert len(message.splitlines()) == 1
    assert "no rows" in refusal(*report(model, db, "SELECT * FROM cases WHERE age < 0"))


def test_a_table_is_found_by_its_own_name_or_within_a_schema(database, model):
    if database.dialect == "spark":
        pytest.skip("a temporary view has no schema")
    odd = 'My "odd" `table`.\'s'
    database.load_frame(ROWS)
    database.load_frame(ROWS, database.quoted(odd))
    schema = {"postgres": "public", "mysql": "tests"}.get(database.dialect, "main")
    for name in (odd, f"{schema}.cases", f'"{schema}"."cases"', "CASES"):
        run(*report(model, database.db(), name))


def test_a_password_is_in_no_output(server, model):
    inputs = *report(model, server.url, "cases"), "--sample", 100
    result = run(*inputs, "-o", "out.html", "-o", "out.md")
    found = explainer.explain(model, db=server.url, data="cases", target="outcome")
    texts = result.output, *map(read, ["out.json", "out.html", "out.md"]), repr(vars(found))
    assert not any("s3cr" in text for text in texts)


def shown_by(model, url):
    """The command's error, and all that a traceback could show of the call's."""
    with pytest.raises(ExplainerError) as caught:
        explainer.explain(model, db=url, data="cases", target="outcome")
    error = caught.value
    frames = traceback.TracebackException(type(error), error, caught.tb.tb_next)
    message = invoke(*report(model, url, "cases")).stderr
    assert len(message.splitlines()) == 1
    return message + "".join(frames.format()) + repr(error.__context__)


def test_a_refused_login_does_not_show_the_password(server, model):
    wrong = server.url.replace(PASSWORD, "s3cr-wrong")
    for url in (wrong, f"{server.url}_absent"):
        shown = shown_by(model, url)
        assert "Cannot connect to" in shown
        assert "s3cr" not in shown


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:s3cr/et@x@127.0.0.1:{port}/db",
        "postgresql+psycopg2://me@127.0.0.1:{port}/db?password=s3cr%20et",
        "postgresql://me:s3cret/db",
        "postgresql://me:s3cret@127.0.0.1:port/db",
        "postgresql://me:s3cret@127.0.0.1:{port}/db?no_such_option=1",
        "mysql://me:s3cret@127.0.0.1:{port}/db",
        "mysql://me:s3cret@127.0.0.1:99999/db",
        "oracle://me:s3cret@127.0.0.1:{port}/db",
        "jdbc:postgresql://me:s3cret@127.0.0.1:{port}",
        "me:s3cret@127.0.0.1:{port}",
        "host=127.0.0.1 port={port} password=s3cret",
    ],
)
def test_a_bad_url_is_one_error_without_the_password(model, url):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        assert "s3cr" not in shown_by(model, url.format(port=closed.getsockname()[1]))


def test_a_url_in_the_wrong_place_is_not_repeated(model):
    url = "postgresql://me:s3cret@127.0.0.1"
    for call in ([model, url], [url], [model, "--data", url], [model, "--config", url]):
        result = invoke("rules", *call)
        assert result.exit_code
        assert "s3cret" not in result.output


@pytest.mark.parametrize(
    ("url", "module", "command"),
    [
        ("postgresql://127.0.0.1/db", "psycopg", 'pip install ".[db]"'),
        ("duckdb", "duckdb", 'pip install ".[db]"'),
        ("mysql://127.0.0.1/db", "pymysql", 'pip install "pymysql[rsa]"'),
        ("spark://local", "pyspark.sql", 'pip install ".[spark]"'),
    ],
)
def test_a_missing_driver_gets_the_install_command(model, monkeypatch, url, module, command):
    monkeypatch.setitem(sys.modules, module, None)
    assert command in refusal(*report(model, url, "cases"))


def test_a_file_that_is_no_database_is_neither_made_nor_overwritten(model, started):
    assert "Cannot read shop.db: no such file" in refusal(*report(model, "shop.db", "cases"))
    assert not Path("shop.db").exists()
    assert "not a database" in refusal(*report(model, model, "cases"))
    started("sqlite").load_frame(ROWS)
    Path(started("sqlite").db()).rename("out.json")
    assert "is an input" in refusal(*report(model, "sqlite:///out.json", "cases"), code=2)


def test_duckdb_installs_no_extension():
    with OpenTables(TableAccess().with_choices("duckdb", None)) as tables:
        found = tables.read("SELECT current_setting('autoinstall_known_extensions') AS setting")
    assert found.cells["setting"].labels == [False]


def test_with_no_database_nothing_of_one_is_imported(model):
    code = (
        "import sys, explainer\n"
        f"explainer.explain('m.pkl', data={saved(ROWS, 'rows.csv')!r}, target='outcome').html()\n"
        "marks = 'duckdb', 'sqlite', 'psycopg', 'mysql', 'pyspark', 'sqlglot', 'tables.databases'\n"
        "print([name for name in sys.modules if any(mark in name for mark in marks)])"
    )
    assert python("-c", code).stdout == "[]\n"


def waited_for(look):
    for _ in range(600):
        if found := look():
            return found
        time.sleep(0.05)
    raise AssertionError("it did not happen")


def endless_run(server, model):
    arguments = report(model, server.url, ENDLESS[server.dialect])
    process = subprocess.Popen(
        [sys.executable, "-m", "explainer", *arguments],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    [(session,)] = waited_for(lambda: server.run(RUNNING[server.dialect]))
    return process, session


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_query_on_the_server(server, model, number):
    process, _ = endless_run(server, model)
    process.send_signal(number)
    assert "Traceback" not in process.communicate(timeout=20)[1]
    waited_for(lambda: not server.run(RUNNING[server.dialect]))


def test_a_dropped_connection_is_one_clear_error(server, model):
    process, session = endless_run(server, model)
    server.run(ENDING[server.dialect].format(session))
    [line] = process.communicate(timeout=20)[1].splitlines()
    assert line.startswith("Error: The connection to")
    assert not Path("out.json").exists()


def assert_ctrl_c_ends(model, seconds, **tables):
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(seconds, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            explainer.explain(model, target="outcome", **tables)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, earlier)


def test_ctrl_c_leaves_a_relations_connection_free(model):
    with duckdb.connect() as link:
        explainer.explain(model, data=link.from_df(ROWS), target="outcome")  # for the imports
        assert_ctrl_c_ends(model, 1, data=link.sql(ENDLESS["duckdb"]))
        assert link.sql("SELECT 1").fetchall() == [(1,)]


def test_ctrl_c_ends_a_call_and_its_query(database, db, model):
    explainer.explain(model, db=db, data="cases", target="outcome")  # for the imports
    seconds = 5 if database.dialect == "spark" else 1
    assert_ctrl_c_ends(model, seconds, db=db, data=ENDLESS[database.dialect])
    if database.dialect == "spark":
        waited_for(lambda: not database.connection.sparkContext.statusTracker().getActiveJobsIds())
    elif database.dialect in RUNNING:
        waited_for(lambda: not database.run(RUNNING[database.dialect]))

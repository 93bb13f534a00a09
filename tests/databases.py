"""Real engines behind one face. The servers are started on loopback, in a folder of their own."""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import pandas as pd
import pytest

WITH_SERVERS = bool(os.environ.get("ENGINE_TESTS"))
LEFT_OUT = "The tests on PostgreSQL, MySQL and Spark are left out: scripts/engine-tests runs them."
needs_servers = pytest.mark.skipif(not WITH_SERVERS, reason=LEFT_OUT)
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
TYPES = {
    "number": "DOUBLE PRECISION",
    "single": "FLOAT4",
    "whole": "BIGINT",
    "decimal": "DECIMAL(12, 2)",
    "text": "TEXT",
    "boolean": "BOOLEAN",
    "date": "DATE",
    "time": "TIMESTAMP",
    "zoned": "TIMESTAMPTZ",
    "duration": "INTERVAL",
    "exact": "TEXT",  # the usual type for labels whose letter case counts
}
KINDS = {"f": "number", "i": "whole", "b": "boolean", "M": "time"}


PASSWORD = "s3cr/et@x#한"


class Database:
    url = None  # what --db is given, where the tables are not in a file

    def __init__(self, dialect, connection, mark="?", quote='"', **types):
        self.dialect, self.connection, self.mark, self.quote = dialect, connection, mark, quote
        self.types = TYPES | types

    def run(self, sql, *cells):
        is_own_cursor = self.dialect in ("duckdb", "sqlite")
        cursor = self.connection if is_own_cursor else self.connection.cursor()
        found = cursor.execute(sql, *cells)
        cursor = found if is_own_cursor else cursor
        return list(cursor.fetchall()) if cursor.description else []

    def quoted(self, name):
        return self.quote + name.replace(self.quote, self.quote * 2) + self.quote

    def load(self, kinds, records, table="cases"):
        """Makes the table. `kinds` has a key of `types` for each column's name."""
        columns = ", ".join(f"{self.quoted(n)} {self.types[kind]}" for n, kind in kinds.items())
        self.run(f"DROP TABLE IF EXISTS {table}")
        self.run(f"CREATE TABLE {table} (place INTEGER, {columns})")
        row, records = f"({', '.join([self.mark] * (len(kinds) + 1))})", list(enumerate(records))
        for start in range(0, len(records), 500):
            part = records[start : start + 500]
            cells = [self._stored(cell) for place, record in part for cell in (place, *record)]
            self.run(f"INSERT INTO {table} VALUES {', '.join([row] * len(part))}", cells)

    def _stored(self, cell):
        if self.dialect != "mysql":
            return cell
        if isinstance(cell, str):
            return cell.removesuffix("+09:00")  # the session's zone, which MariaDB cannot read
        return None if cell != cell else cell  # it has no NaN

    def load_frame(self, frame, table="cases", **kinds):
        kinds = {name: KINDS.get(frame[name].dtype.kind, "text") for name in frame} | kinds
        self.load(
            kinds, frame.astype(object).where(pd.notna(frame), None).to_numpy().tolist(), table
        )

    def db(self):
        """What to give --db. An embedded engine's tables are copied to a file."""
        if self.url:
            return self.url
        path = Path(tempfile.mkdtemp(dir="."), f"copy.{self.dialect}").absolute()
        if self.dialect == "sqlite":
            self.connection.commit()
            self.run("VACUUM INTO ?", [str(path)])
        else:
            self.run(f"ATTACH '{path}' AS copied; COPY FROM DATABASE memory TO copied")
            self.run("DETACH copied")
        return str(path)

    def answers(self, expression):
        return [answer for _, answer in sorted(self.run(f"SELECT place, {expression} FROM cases"))]


class Spark(Database):
    url = "spark://local"  # which means the session that is running

    def __init__(self, session):
        types = {"number": "DOUBLE", "single": "FLOAT", "text": "STRING", "zoned": "TIMESTAMP"}
        types |= {"time": "TIMESTAMP_NTZ", "blind": "STRING COLLATE UTF8_LCASE"}
        types |= {"duration": "INTERVAL HOUR TO SECOND", "exact": "STRING"}
        super().__init__("spark", session, quote="`", **types)

    def run(self, sql):
        return [tuple(row) for row in self.connection.sql(sql).collect()]

    def load(self, kinds, records, table="cases"):
        """By way of Arrow and text, which needs no Python worker."""
        import pyarrow as pa
        from pyspark.sql.functions import col

        cells = zip(*[(place, *record) for place, record in enumerate(records)], strict=True)
        texts = [pa.array([None if x is None else str(x) for x in c], pa.string()) for c in cells]
        frame = self.connection.createDataFrame(
            pa.table(texts, [f"c{i}" for i in range(len(texts))])
        )
        types = {"place": "INT"} | {name: self.types[kind] for name, kind in kinds.items()}
        columns = [col(f"c{i}").cast(types[name]).alias(name) for i, name in enumerate(types)]
        # The checkpoint makes it a stored table, where the optimiser would work out the answers.
        frame.select(*columns).coalesce(1).localCheckpoint().createOrReplaceTempView(table)


@contextmanager
def sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield Database("sqlite", connection, blind="TEXT COLLATE NOCASE")


@contextmanager
def duck():
    with duckdb.connect(":memory:", config={"threads": 1}) as connection:
        connection.execute("SET TimeZone = 'Asia/Seoul'")
        yield Database("duckdb", connection, blind="TEXT COLLATE NOCASE")


@contextmanager
def postgres():
    import psycopg

    with _folder() as folder:
        port = _free_port()
        _finish(["initdb", "-D", "data", "-U", "tester", "-E", "UTF8", "--locale=C", "-N"], folder)
        rules = "host all tester 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        Path(folder, "data", "pg_hba.conf").write_text(rules)
        command = ["postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"]
        address = f"host=127.0.0.1 port={port} user=tester dbname=postgres"
        with _serving(command, folder, lambda: psycopg.connect(address, autocommit=True)) as link:
            link.execute("SET TimeZone = 'Asia/Seoul'")
            link.execute(
                "CREATE COLLATION blind "
                "(provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
            )
            link.execute(f"CREATE ROLE analyst SUPERUSER LOGIN PASSWORD '{PASSWORD}'")
            link.execute("ALTER ROLE analyst SET TimeZone = 'Asia/Seoul'")
            database = Database("postgres", link, "%s", blind="TEXT COLLATE blind")
            database.url = f"postgresql://analyst:{PASSWORD}@127.0.0.1:{port}/postgres"
            yield database


@contextmanager
def mysql():
    import pymysql

    with _folder() as folder:
        port = _free_port()
        command = ["mysqld", "--no-defaults", f"--datadir={folder}/data", "--skip-log-bin"]
        command += ["--innodb-flush-log-at-trx-commit=0", "--innodb-flush-method=nosync"]
        _finish([*command, "--initialize-insecure"], folder)
        command += ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket"]
        address = {"host": "127.0.0.1", "port": int(port), "user": "root", "autocommit": True}
        with _serving(
            [*command, "--mysqlx=OFF"], folder, lambda: pymysql.connect(**address)
        ) as link:
            types = {"time": "DATETIME(6)", "zoned": "TIMESTAMP(6)", "blind": "TEXT"}
            types |= {"duration": "TIME(6)", "exact": "VARBINARY(20)"}
            database = Database("mysql", link, "%s", "`", **types)
            for statement in ("CREATE DATABASE tests", "USE tests", "SET time_zone = '+09:00'"):
                database.run(statement)
            database.run("SET GLOBAL time_zone = '+09:00'")
            database.run(f"CREATE USER analyst IDENTIFIED BY '{PASSWORD}'")
            database.run("GRANT ALL ON *.* TO analyst")
            database.url = f"mysql://analyst:{PASSWORD}@127.0.0.1:{port}/tests"
            yield database


@contextmanager
def spark():
    from pyspark.sql import SparkSession

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    with tempfile.TemporaryDirectory() as folder:
        builder = SparkSession.builder.master("local[1]")
        for key, value in {
            "driver.host": "127.0.0.1",
            "driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
            "ui.enabled": "false",
            "ui.showConsoleProgress": "false",
            "sql.shuffle.partitions": "1",
            "sql.session.timeZone": "Asia/Seoul",
            "sql.warehouse.dir": folder,
        }.items():
            builder = builder.config(f"spark.{key}", value)
        with builder.getOrCreate() as session:
            session.sparkContext.setLogLevel("OFF")
            yield Spark(session)


STARTERS = {"sqlite": sqlite, "duckdb": duck, "postgres": postgres, "mysql": mysql, "spark": spark}


@contextmanager
def _folder():
    with tempfile.TemporaryDirectory() as folder:
        if IS_ROOT:
            shutil.chown(folder, "nobody")
        yield folder


def _start(command, folder):
    with Path(folder, "log").open("a") as log:
        user = "nobody" if IS_ROOT else None  # neither server will run as root
        return subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, user=user)


def _finish(command, folder):
    assert _start(command, folder).wait() == 0, Path(folder, "log").read_text()


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


@contextmanager
def _serving(command, folder, connect):
    server = _start(command, folder)
    try:
        with closing(_connected(server, folder, connect)) as connection:
            yield connection
    finally:
        server.terminate()
        server.wait()


def _connected(server, folder, connect):
    for _ in range(600):
        try:
            return connect()
        except Exception:  # each driver has its own error for a server that is not up yet
            if server.poll() is not None:
                break
            time.sleep(0.1)
    raise AssertionError(Path(folder, "log").read_text())

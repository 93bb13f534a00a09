"""DuckDB: a file, a folder of Parquet, or a relation on the user's own connection."""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import pyarrow as pa

from explainer.errors import ExplainerError
from explainer.read.tables.cells import quoted
from explainer.read.tables.databases.connection import Cast, Connection, Fetched, driver
from explainer.sql.literals import string

MEGABYTES_FOR_A_THREAD = 200  # DuckDB would keep all that it has read, up to most of the memory
_DAYS = "(epoch_us({0}) / 86400000000)"
_SHUFFLES = re.compile(r"(?i)join|group[ _]by|distinct|union|order[ _]by")


class _Duck(Connection):
    dialect, title = "duckdb", "DuckDB"
    listing = "SELECT table_name FROM information_schema.tables"
    _link: Any

    def _message(self, error: BaseException) -> str:
        return re.sub(r"^[\w ]+ Error: ", "", str(error))

    def _answer(self, sql: str) -> Any:
        return self._link.sql(sql).to_arrow_table()

    def _run(self, sql: str) -> Fetched:
        table = self._answer(sql) if self._link is None else self._aside(self._answer, sql)
        return list(zip(table.column_names, map(_with_durations, table.columns), strict=True))

    def _casts(self, sql: str) -> list[Cast]:
        return [
            Cast(name, days=_DAYS if pa.types.is_duration(column.type) else None)
            for name, column in self._run(sql)
        ]

    def _cancel(self) -> None:
        self._link.interrupt()


class DuckConnection(_Duck):
    """With no path, it holds nothing itself and reads files."""

    def __init__(self, path: Path | None) -> None:
        duckdb = driver("duckdb", self.title, "duckdb", "db")
        self._spill = TemporaryDirectory(prefix="explainer-")
        self._link = self._guarded(lambda: self._connected(duckdb, path))

    def _connected(self, duckdb: Any, path: Path | None) -> Any:
        config = {
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,  # or a name could mean one of our variables
            "temp_directory": self._spill.name,
        }
        link = duckdb.connect(str(path or ":memory:"), read_only=path is not None, config=config)
        [(threads,)] = link.execute("SELECT current_setting('threads')").fetchall()
        link.execute(f"SET memory_limit = '{max(threads, 2) * MEGABYTES_FOR_A_THREAD}MB'")
        link.execute("SET enable_progress_bar = false")
        return link

    def close(self) -> None:
        self._link.close()
        self._spill.cleanup()

    def files(self, path: Path) -> str | None:
        if not (paths := _parquet_files(path)):
            return None
        listed = ", ".join(string(glob.escape(each), self.engine) for each in paths)
        by_folder = _has_partitions(path, paths)
        return f"read_parquet([{listed}], union_by_name = true, hive_partitioning = {by_folder})"

    def durations(self, path: Path) -> dict[str, str]:
        from explainer.read.tables.parquet import duration_units

        found: dict[str, str] = {}
        for file in _parquet_files(path):
            for name, unit in duration_units(Path(file)).items():
                if found.setdefault(name, unit) != unit:
                    raise ExplainerError(
                        f"The files of {path.name} hold the durations in {quoted(name)} in both "
                        f"{found[name]} and {unit}, which DuckDB cannot tell apart. Save them "
                        "in one unit."
                    )
        return found

    @contextmanager
    def in_one_order(self, sql: str) -> Iterator[None]:
        """Threads keep the order of a scan, but not that of a join or a grouping."""
        plan = self.fetch(f"EXPLAIN (FORMAT JSON) {sql}", "the plan")[-1][1].to_pylist()
        steps = re.findall(r'"name": *"([^"]*)"', " ".join(plan))
        if not _SHUFFLES.search(" ".join(steps)):
            yield
            return
        self._link.execute("SET threads = 1")
        try:
            yield
        finally:
            with suppress(Exception):  # the query's own error says more
                self._link.execute("RESET threads")


class DuckRelation(_Duck):
    def __init__(self, relation: Any) -> None:
        self._relation, self.view = relation, f"explainer_{uuid4().hex}"
        self._link = getattr(relation, "_con", None)  # before DuckDB 2, it stops by itself

    def _answer(self, sql: str) -> Any:
        return self._relation.query(self.view, sql).to_arrow_table()

    def close(self) -> None:
        with suppress(Exception):  # from DuckDB 2, no view is left to drop
            self._relation.query(self.view, f"DROP VIEW {self.view}")


def _with_durations(column: Any) -> Any:
    """An INTERVAL arrives as months, days and nanoseconds. To DuckDB, a month is 30 days."""
    if not pa.types.is_interval(column.type):
        return column
    durations = [
        each and timedelta(30 * each.months + each.days, microseconds=each.nanoseconds // 1_000)
        for each in column.to_pylist()
    ]
    return pa.chunked_array([pa.array(durations, pa.duration("us"))])


def _parquet_files(path: Path) -> list[str]:
    """In order, without those that writers hide behind a dot or an underscore."""
    if path.is_file():
        return [str(path)]
    if (path / "_delta_log").exists() or any(path.glob("metadata/*.metadata.json")):
        raise ExplainerError(
            f"{path.name} is a Delta or Iceberg table, whose folder also holds rows that were "
            "deleted. Read it with Spark, and give the DataFrame."
        )
    return sorted(
        str(file)
        for file in path.rglob("*")
        if not any(part[0] in "._" and "=" not in part for part in file.relative_to(path).parts)
        and _is_parquet(file)
    )


def _is_parquet(file: Path) -> bool:
    """Hive and Athena give their files no suffix."""
    if not file.is_file():
        return False
    if file.suffix.lower() == ".parquet":
        return True
    try:
        with file.open("rb") as stream:
            return stream.read(4) == b"PAR1"
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise ExplainerError(f"Cannot read {file.name}, which may hold rows: {reason}.") from None


def _has_partitions(folder: Path, files: list[str]) -> bool:
    """Whether folders such as `year=2024` inside this one give columns.

    DuckDB reads those above it as well, and lets them replace what the files hold.
    """
    inner = (part for file in files for part in Path(file).relative_to(folder).parts[:-1])
    if not any("=" in part for part in inner):
        return False
    if above := {part.partition("=")[0].lower() for part in folder.parts if "=" in part}:
        from explainer.read.tables.parquet import stored_names

        for name in stored_names(Path(files[0])):
            if name.lower() in above:
                raise ExplainerError(
                    f"The path of {folder.name} has a folder {name}=…, which DuckDB would read "
                    f"in place of the column {quoted(name)}. Move or rename that folder."
                )
    return True

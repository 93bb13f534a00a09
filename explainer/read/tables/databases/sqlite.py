"""A SQLite file."""

import sqlite3
from pathlib import Path

from explainer.read.tables.databases.connection import Connection, Fetched, by_column

STEPS_BETWEEN_LOOKS = 100_000


class SqliteConnection(Connection):
    dialect, title = "sqlite", "SQLite"
    listing = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"

    def __init__(self, path: Path) -> None:
        self._link = self._guarded(lambda: sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True))
        # Python sees Ctrl-C only while it runs code of its own, and SQLite then stops the query.
        self._link.set_progress_handler(lambda: 0, STEPS_BETWEEN_LOOKS)
        self._link.execute("BEGIN")  # so that every query sees the same rows

    def _run(self, sql: str) -> Fetched:
        return by_column(self._link.execute(sql))

    def _interruption(self, error: BaseException) -> BaseException | None:
        is_stopped = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT
        return KeyboardInterrupt() if is_stopped else super()._interruption(error)

    def close(self) -> None:
        self._link.close()

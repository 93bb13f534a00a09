"""Spark: the session of the user's own DataFrame, or one that a URL names."""

import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from uuid import uuid4
from zoneinfo import ZoneInfo

import pyarrow as pa

from explainer.read.tables.databases.addresses import Address
from explainer.read.tables.databases.connection import Cast, Connection, Fetched, driver
from explainer.sql.literals import name

# As a DECIMAL, an interval counts its last unit.
_DAYS = (
    "(CAST(CAST(CAST({0} AS INTERVAL SECOND) AS DECIMAL(25, 6)) * 1000000 AS DOUBLE) / 86400000000)"
)


class SparkConnection(Connection):
    dialect, title = "spark", "Spark"
    listing = "SHOW TABLES"

    def __init__(self, session: Any = None) -> None:
        self._session, self._is_ours = session, False
        self.view = f"explainer_{uuid4().hex}"  # also the tag of its jobs
        # It would print each error in full before we do.
        logging = driver("pyspark.logger", self.title, "pyspark>=4", "spark")
        self._log = logging.PySparkLogger.getLogger("SQLQueryContextLogger")
        self._log.addFilter(self._is_logged)

    def _is_logged(self, record: object) -> bool:
        return False

    @classmethod
    def of_frame(cls, frame: Any) -> Self:
        connection = cls(frame.sparkSession)
        # Dropping a view of the frame itself would also drop the user's cache of it.
        always = f"'{connection.view}' <> ''"
        connection._guarded(lambda: frame.where(always).createOrReplaceTempView(connection.view))
        return connection

    @classmethod
    def at(cls, address: Address) -> Self:
        """A session that is running already is used as it is."""
        sessions = driver("pyspark.sql", cls.title, "pyspark>=4", "spark").SparkSession
        connection = cls(sessions.getActiveSession())
        if connection._session is None:
            connection._session = connection._guarded(lambda: _started(sessions, address))
            connection._is_ours = True
        return connection

    def _answer(self, sql: str) -> Any:
        # For this thread alone. A session's own tag would not reach the job that makes Arrow.
        if context := getattr(self._session, "sparkContext", None):
            context.addJobTag(self.view)
        else:  # Spark Connect
            self._session.addTag(self.view)
        return self._session.sql(sql).toArrow()

    def _run(self, sql: str) -> Fetched:
        table = self._aside(self._answer, sql)
        return list(zip(table.column_names, map(self._zoned, table.columns), strict=True))

    @cached_property
    def _zone(self) -> str | None:
        """The session's, if it has a name that Python knows too."""
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(self._session.conf.get("spark.sql.session.timeZone")).key
        return None

    def _zoned(self, column: Any) -> Any:
        """A timestamp arrives in UTC, but it is compared in the session's zone."""
        if getattr(column.type, "tz", None) and self._zone:
            return column.cast(pa.timestamp(column.type.unit, self._zone))
        return column

    def _casts(self, sql: str) -> list[Cast]:
        return [
            Cast(
                column,
                self.engine.clock if kind == "timestamp" and not self._zone else "{0}",
                _DAYS if re.match("interval (day|hour|minute|second)", kind) else None,
            )
            for column, kind in self._session.sql(sql).dtypes
        ]

    def _cancel(self) -> None:
        if context := getattr(self._session, "sparkContext", None):
            context.cancelJobsWithTag(self.view)
        else:
            self._session.interruptTag(self.view)

    def _is_lost(self, error: BaseException) -> bool:
        return isinstance(error, ConnectionError) or "NetworkError" in type(error).__name__

    def files(self, path: Path) -> str | None:
        return f"parquet.{name(str(path), self.engine)}"

    def close(self) -> None:
        self._log.removeFilter(self._is_logged)
        with suppress(Exception):  # the session may have ended
            self._session.catalog.dropTempView(self.view)
            if self._is_ours:
                self._session.stop()


def _started(sessions: Any, address: Address) -> Any:
    is_local = address.hosts in ("", "local")
    settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    if is_local:
        settings |= {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
    builder = sessions.builder.master("local[*]" if is_local else f"spark://{address.hosts}")
    session = builder.appName("explainer").config(map=settings | address.options).getOrCreate()
    session.sparkContext.setLogLevel("OFF")
    if address.name:
        session.catalog.setCurrentDatabase(address.name)
    return session

"""A PostgreSQL server."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from explainer.read.tables.databases.addresses import Address
from explainer.read.tables.databases.connection import Cast, Connection, Fetched, by_column, driver

SECONDS_TO_CONNECT = 10
# By type: a REAL arrives rounded, and a CHAR(n) padded, which is not how they are compared.
_CASTS = {700: "CAST({0} AS DOUBLE PRECISION)", 1042: "CAST({0} AS TEXT)"}
# An INTERVAL. The driver takes a year for 365 days, and the server adds a quarter of one.
_DAYS = {
    1186: "(CAST((EXTRACT(EPOCH FROM {0}) - 21600 * EXTRACT(YEAR FROM {0})) * 1000000 "
    "AS DOUBLE PRECISION) / 86400000000)"
}
_WORKERS = "max_parallel_workers_per_gather"


class PostgresConnection(Connection):
    dialect, title = "postgres", "PostgreSQL"
    listing = (
        "SELECT table_name FROM information_schema.tables "
        "WHERE table_schema NOT IN ('pg_catalog', 'information_schema')"
    )

    def __init__(self, address: Address) -> None:
        psycopg = driver("psycopg", self.title, "psycopg[binary]", "db")
        self.password = address.password
        self._link = self._guarded(lambda: _connected(psycopg, address))

    def _executed(self, sql: str) -> Any:
        """Behind a savepoint, so that an error does not end the transaction."""
        self._link.execute("SAVEPOINT before_query")
        try:
            return self._link.execute(sql)
        except Exception:
            if not self._link.closed:
                self._link.execute("ROLLBACK TO before_query")
            raise

    def _run(self, sql: str) -> Fetched:
        return by_column(self._executed(sql))

    def _casts(self, sql: str) -> list[Cast]:
        columns = self._executed(sql).description
        return [
            Cast(c.name, _CASTS.get(c.type_code, "{0}"), _DAYS.get(c.type_code)) for c in columns
        ]

    def _cancel(self) -> None:
        self._link.cancel_safe(timeout=SECONDS_TO_CONNECT)

    def _is_lost(self, error: BaseException) -> bool:
        return bool(self._link.closed)

    def close(self) -> None:
        self._link.close()

    @contextmanager
    def in_one_order(self, sql: str) -> Iterator[None]:
        settings = self.fetch(
            f"SELECT current_setting('{_WORKERS}'), set_config('{_WORKERS}', '0', true)", "a table"
        )
        yield
        self.fetch(f"SELECT set_config('{_WORKERS}', '{int(settings[0][1][0])}', true)", "a table")


def _connected(psycopg: Any, address: Address) -> Any:
    named = {"dbname": address.name or None, "user": address.user, "password": address.password}
    defaults = {"connect_timeout": SECONDS_TO_CONNECT, "application_name": "explainer"}
    defaults["client_encoding"] = "utf8"  # or the text of a SQL_ASCII database arrives as bytes
    link = psycopg.connect(f"postgresql://{address.hosts}", **named | defaults | address.options)
    link.read_only, link.isolation_level = True, psycopg.IsolationLevel.REPEATABLE_READ
    link.execute("SET default_transaction_read_only = on")  # even after a COMMIT
    # Else a scan may begin wherever another has got to, and the sample would differ.
    link.execute("SET LOCAL synchronize_seqscans = off")
    return link

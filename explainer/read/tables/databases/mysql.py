"""A MySQL or MariaDB server."""

import os
from contextlib import closing, suppress
from typing import Any
from urllib.parse import urlsplit

from explainer.errors import UsageError
from explainer.read.tables.databases.addresses import Address
from explainer.read.tables.databases.connection import Cast, Connection, Fetched, by_column, driver

TEXT_OPTIONS = ("unix_socket", "ssl_ca", "ssl_cert", "ssl_key")
FLAG_OPTIONS = ("ssl_verify_cert", "ssl_verify_identity", "ssl_disabled")
# By type: a FLOAT arrives rounded to six digits, and a BIT as bytes.
_CASTS = {4: "({0} + 0e0)", 16: "({0} + 0)"}
# A TIME arrives as a duration, but as a number the server would take 09:30:00 for 93000.
_DAYS = {
    11: "(TIMESTAMPDIFF(MICROSECOND, '2000-01-01', TIMESTAMP('2000-01-01', {0})) / 86400000000e0)"
}
_FLAGS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


class MysqlConnection(Connection):
    dialect, title, listing = "mysql", "MySQL", "SHOW TABLES"

    def __init__(self, address: Address) -> None:
        self._driver, self._address = driver("pymysql", self.title, "pymysql[rsa]", None), address
        self.password = address.password or os.environ.get("MYSQL_PWD")
        self._link = self._guarded(self._connected)

    def _connected(self) -> Any:
        address, place = self._address, urlsplit(f"//{self._address.hosts}")
        link = self._driver.connect(
            host=place.hostname,
            port=place.port or 0,
            user=address.user,
            password=(self.password or "").encode(),  # as text, the driver would take it as Latin-1
            database=address.name or None,
            **_options(address),
        )
        link.cursor().execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY")
        return link

    def _executed(self, sql: str) -> Any:
        cursor = self._link.cursor()
        cursor.execute(sql)
        return cursor

    def _run(self, sql: str) -> Fetched:
        return [(name, _as_text(values)) for name, values in by_column(self._executed(sql))]

    def _casts(self, sql: str) -> list[Cast]:
        columns = self._executed(sql).description
        return [Cast(name, _CASTS.get(kind, "{0}"), _DAYS.get(kind)) for name, kind, *_ in columns]

    def _cancel(self) -> None:
        with closing(self._connected()) as other:
            other.cursor().execute(f"KILL QUERY {int(self._link.thread_id())}")

    def _is_lost(self, error: BaseException) -> bool:
        return not self._link.open

    def _message(self, error: BaseException) -> str:
        return str(error.args[-1]) if error.args else ""

    def close(self) -> None:
        with suppress(self._driver.Error):  # it has closed by itself
            self._link.close()


def _options(address: Address) -> dict[str, str | bool]:
    given = {name: value for name, value in address.options.items() if name != "charset"}
    if not set(given) <= {*TEXT_OPTIONS, *FLAG_OPTIONS}:
        known = ", ".join((*TEXT_OPTIONS, *FLAG_OPTIONS))
        raise UsageError(f"A MySQL URL can have only these options: {known}.")
    return {
        name: value if name in TEXT_OPTIONS else _flag(name, value) for name, value in given.items()
    }


def _flag(name: str, value: str) -> bool:
    """Taken for false, a word such as "required" would turn a check off."""
    if value.lower() not in _FLAGS:
        raise UsageError(f"In a MySQL URL, {name} is either true or false.")
    return _FLAGS[value.lower()]


def _as_text(values: list[Any]) -> list[Any]:
    """VARBINARY is the usual type for labels whose letter case counts."""
    if not isinstance(next(filter(None, values), None), bytes):
        return values
    return [None if each is None else each.decode(errors="backslashreplace") for each in values]

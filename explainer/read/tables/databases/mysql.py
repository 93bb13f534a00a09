"""A MySQL or MariaDB server."""

import os
from contextlib import closing, suppress
from typing import Any
from urllib.parse import urlsplit

from explainer.errors import UsageError
from explainer.read.tables.databases.addresses import Address
from explainer.read.tables.databases.connection import Connection, Fetched, by_column, driver

TEXT_OPTIONS = ("unix_socket", "ssl_ca", "ssl_cert", "ssl_key")
FLAG_OPTIONS = ("ssl_verify_cert", "ssl_verify_identity", "ssl_disabled")
# By type: a FLOAT arrives rounded to six digits, and a BIT as bytes.
_CASTS = {4: "({0} + 0e0)", 16: "({0} + 0)"}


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
        return by_column(self._executed(sql))

    def _casts(self, sql: str) -> list[tuple[str, str]]:
        return [(each[0], _CASTS.get(each[1], "{0}")) for each in self._executed(sql).description]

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
        name: value if name in TEXT_OPTIONS else value.lower() in ("1", "true", "yes")
        for name, value in given.items()
    }

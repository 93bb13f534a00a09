"""What --db names. No error here repeats it, since any part of it could be a password."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, unquote

from explainer.errors import ExplainerError, UsageError

SERVERS = {
    "postgresql": "postgres",
    "postgres": "postgres",
    "mysql": "mysql",
    "mariadb": "mysql",
    "spark": "spark",
}
IN_MEMORY = ("duckdb", "duckdb:", "duckdb://", "duckdb:///", ":memory:", "duckdb:///:memory:")
EXAMPLES = "Give a DuckDB or SQLite file, or a URL such as postgresql://user@host/database."

_URL = re.compile(r"([a-zA-Z]\w*)(?:\+\w+)?://(.*)", re.DOTALL)
_HOST = r"(\[[\w:.%]+\]|[\w.%-]*)(:\d{1,5})?"
_PLACE = re.compile(rf"(?P<hosts>{_HOST}(,{_HOST})*)(/(?P<name>[^?]*))?(\?(?P<options>[\w.]+=.*))?")
# How the text before an @ ends, if the @ is in the value of an option and not after a password.
_IN_AN_OPTION = re.compile(
    r"(\?|\?.*&)(user|dbname|host|options|service|passfile|unix_socket|ssl\w+|\w*password"
    r"|\w*application_name|spark\.[\w.]+)=[^&]*\Z"
)


@dataclass(frozen=True)
class Address:
    dialect: str
    path: Path | None = None  # of a DuckDB or SQLite file
    hosts: str = ""  # each with any port
    name: str = ""  # of the database on a server
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    options: dict[str, str] = field(default_factory=dict, repr=False)


def address_of(db: object) -> Address:
    if not isinstance(db, str | os.PathLike):
        raise UsageError(f"A {type(db).__name__} does not name a database. {EXAMPLES}")
    text = os.fspath(db)
    if text in IN_MEMORY:
        return Address("duckdb")
    if (url := _URL.fullmatch(text)) is None:
        return _file(text)
    scheme, rest = url[1].lower(), url[2]
    if scheme in ("duckdb", "sqlite"):
        # In SQLAlchemy's URLs, a third slash begins a relative path.
        relative = unquote(rest).removeprefix("/")
        return _file(relative if os.path.isfile(relative) else unquote(rest))  # noqa: PTH113
    if scheme not in SERVERS:
        raise UsageError(
            f"Explainer cannot connect to {scheme}. It reads DuckDB and SQLite files, and URLs "
            "that begin with postgresql://, mysql:// or spark://."
        )
    return _server(SERVERS[scheme], rest)


def _server(dialect: str, rest: str) -> Address:
    """A password may hold any character, escaped or not, so it ends at the last @ of its own."""
    login = rest.rpartition("@")[0]
    while _IN_AN_OPTION.search(login):
        login = login.rpartition("@")[0]
    place = rest.removeprefix(login).removeprefix("@")
    if (parts := _PLACE.fullmatch(place)) is None:
        raise UsageError(
            f"The URL given to --db is not of the form {dialect}://user:password@host:port/database."
        )
    user, has_password, password = map(unquote, login.partition(":"))
    options = dict(parse_qsl((parts["options"] or "").replace("+", "%2B")))
    return Address(
        dialect,
        hosts=parts["hosts"],
        name=unquote(parts["name"] or ""),
        user=options.pop("user", user or None),
        password=options.pop("password", password if has_password else None),
        options=options,
    )


def _file(text: str) -> Address:
    path = Path(text)
    name = "what --db names" if re.search(r"[=@:]", text[2:]) else path.name or text
    if os.path.isdir(text):  # noqa: PTH112 (Path's own raises for a name that is too long)
        raise UsageError(f"{name} is a folder. For a folder of Parquet, give it as --data instead.")
    try:
        with path.open("rb") as file:
            start = file.read(16)
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
    except ValueError:
        reason = "no file can have such a name"
    else:
        if start == b"SQLite format 3\0" or start[8:12] == b"DUCK":
            return Address("duckdb" if start[8:12] == b"DUCK" else "sqlite", path.absolute())
        reason = "it is not a database"
    raise ExplainerError(f"Cannot read {name}: {reason}. {EXAMPLES}")

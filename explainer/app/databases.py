"""Opens the tables that live on an engine, for as long as one call needs them."""

import os
import re
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeGuard

from explainer.app.inputs import MODEL_SUFFIXES, TABLE_SUFFIXES, is_path, is_table
from explainer.errors import UsageError
from explainer.read.models.read_model import is_model_file

if TYPE_CHECKING:
    from explainer.read.tables.databases.addresses import Address
    from explainer.read.tables.databases.connection import Connection
    from explainer.read.tables.databases.remote_table import RemoteTable, SampledTable

SAMPLE_ROWS, FEWEST_SAMPLE_ROWS = 100_000, 100
_DATABASE_URL = re.compile(r"(?i)(jdbc:)?(postgres|mysql|mariadb|sqlite|duckdb|spark)[\w+]*:/")


class TableAccess(NamedTuple):
    """Where tables are looked for, and how many rows of each are read."""

    address: "Address | None" = None
    sample: int = SAMPLE_ROWS

    def with_choices(self, db: Any, sample: int | None) -> "TableAccess":
        address = self.address
        if db is not None:
            from explainer.read.tables.databases.addresses import address_of

            address = address_of(db)
        if sample is not None and not (isinstance(sample, int) and sample >= FEWEST_SAMPLE_ROWS):
            raise UsageError(f"--sample is a number of rows, {FEWEST_SAMPLE_ROWS} or more.")
        return TableAccess(address, sample or self.sample)

    def is_name(self, given: Any) -> bool:
        """Of a table, or a query. A file that is there is still read as a file."""
        if self.address is None or not isinstance(given, str):
            return False
        is_written_as_path = Path(given).suffix.lower() in TABLE_SUFFIXES or os.sep in given
        return not (is_written_as_path and os.path.exists(given))  # noqa: PTH110

    def is_table(self, source: Any, target: str | None) -> bool:
        """As against a model."""
        if is_path(source) and (self.is_name(source) or os.path.isdir(source)):  # noqa: PTH112
            return not _is_model(source)
        return is_table(source, target)

    def files(self, *given: Any) -> tuple[Path, ...]:
        """Those that an output must not overwrite."""
        own = [self.address.path] if self.address and self.address.path else []
        paths = (Path(each) for each in given if is_path(each) and os.path.exists(each))  # noqa: PTH110
        return (*own, *(path.absolute() for path in paths))


def is_sampled(table: object) -> "TypeGuard[SampledTable]":
    """Without the imports that `isinstance` would need."""
    return type(table).__name__ == "SampledTable"


class OpenTables(ExitStack):
    """Nothing connects until a table is asked for. Leaving it ends every connection."""

    def __init__(self, access: TableAccess) -> None:
        super().__init__()
        self._access = access
        self._connections: dict[bool, Connection] = {}

    def read(self, given: Any) -> Any:
        """A table or its sample if it is on an engine; anything else as it was given."""
        remote = self.remote(given)
        return given if remote is None else remote.sample(self._access.sample)

    def read_source(self, given: Any) -> Any:
        """The same, for what may be a model instead."""
        return given if is_path(given) and _is_model(given) else self.read(given)

    def remote(self, given: Any) -> "RemoteTable | None":
        if is_path(given):
            return self._named(given)
        library = type(given).__module__.lstrip("_").partition(".")[0]
        is_frame = library == "pyspark" and hasattr(type(given), "sparkSession")
        if not (is_frame or (library == "duckdb" and hasattr(type(given), "project"))):
            return None
        from explainer.read.tables.databases.opening import table_of_frame

        remote = table_of_frame(given, is_spark=is_frame)
        self.callback(remote.connection.close)
        return remote

    def _named(self, given: str | os.PathLike[str]) -> "RemoteTable | None":
        text, address = os.fspath(given), self._access.address
        if _DATABASE_URL.match(text):
            raise UsageError("Give a database's URL to --db, and only a table's name in its place.")
        is_name, is_folder = self._access.is_name(given), _is_parquet_folder(text)
        reads_files = address is not None and address.dialect in ("duckdb", "spark")
        is_parquet = text.lower().endswith(".parquet") and os.path.isfile(text)  # noqa: PTH113
        if not (is_name or is_folder or (is_parquet and reads_files)):
            return None
        from explainer.read.tables.databases.opening import table_in_files, table_named

        if is_name:
            return table_named(self._connection(is_named=True), text)
        return table_in_files(self._connection(is_named=reads_files), Path(text))

    def _connection(self, is_named: bool) -> "Connection":
        from explainer.read.tables.databases.opening import connect

        if is_named not in self._connections:
            self._connections[is_named] = connect(self._access.address if is_named else None)
            self.callback(self._connections[is_named].close)
        return self._connections[is_named]


def _is_parquet_folder(path: str | os.PathLike[str]) -> bool:
    return os.path.isdir(path) and any(Path(path).rglob("*.parquet"))  # noqa: PTH112


def _is_model(given: str | os.PathLike[str]) -> bool:
    path = Path(given)
    if os.path.isdir(given):  # noqa: PTH112
        # Spark keeps its models in Parquet too, beside their metadata.
        is_saved = (path / "metadata").is_dir() or (path / "MLmodel").is_file()
        return is_saved or not _is_parquet_folder(path)
    if os.path.isfile(given):  # noqa: PTH113
        return path.suffix.lower() not in TABLE_SUFFIXES or is_model_file(path)
    return path.suffix.lower() in MODEL_SUFFIXES and not _DATABASE_URL.match(os.fspath(given))

"""From what the user gave to the table that it means."""

from pathlib import Path
from typing import Any

from explainer.errors import ExplainerError, UsageError, as_typed, suggestion
from explainer.passwords import without_passwords
from explainer.read.tables.cells import quoted
from explainer.read.tables.databases.addresses import Address
from explainer.read.tables.databases.connection import Connection, QueryRefused
from explainer.read.tables.databases.duck import DuckConnection, DuckRelation
from explainer.read.tables.databases.fetched_cells import as_list
from explainer.read.tables.databases.mysql import MysqlConnection
from explainer.read.tables.databases.postgres import PostgresConnection
from explainer.read.tables.databases.remote_table import RemoteTable
from explainer.read.tables.databases.spark import SparkConnection
from explainer.read.tables.databases.sqlite import SqliteConnection
from explainer.sql.table_clauses import is_query, name_clauses, query_clause

_MISSING = ("does not exist", "doesn't exist", "no such table", "not_found", "unknown database")


def connect(address: Address | None) -> Connection:
    """With no address, to a DuckDB of our own."""
    if address is None or address.dialect == "duckdb":
        return DuckConnection(address.path if address else None)
    if address.path is not None:
        return SqliteConnection(address.path)
    if address.dialect == "spark":
        return SparkConnection.at(address)
    return (PostgresConnection if address.dialect == "postgres" else MysqlConnection)(address)


def table_of_frame(frame: Any, is_spark: bool) -> RemoteTable:
    connection = SparkConnection.of_frame(frame) if is_spark else DuckRelation(frame)
    return RemoteTable(connection, connection.view, None)


def table_in_files(connection: Connection, path: Path) -> RemoteTable:
    name = as_typed(path.absolute().name)
    if (clause := connection.files(path.absolute())) is None:
        raise UsageError(
            f"{name} is not a file, nor a folder of Parquet files. Give the path of a saved table."
        )
    durations = connection.durations(path.absolute())
    return RemoteTable(connection, clause, name, is_files=True, durations=durations)


def table_named(connection: Connection, text: str) -> RemoteTable:
    if is_query(text):
        return RemoteTable(connection, query_clause(text, connection.dialect), None)
    name, refusals = without_passwords(text), []
    for clause in name_clauses(text, connection.engine):
        table = RemoteTable(connection, clause, name)
        try:
            table.columns  # noqa: B018
        except QueryRefused as refusal:
            refusals.append(refusal)
        else:
            return table
    if not any(map(_is_missing, refusals)):
        raise refusals[0]
    if denied := next((each for each in refusals if "denied" in str(each)), None):
        raise denied
    raise _missing_error(connection, name)


def _is_missing(refusal: QueryRefused) -> bool:
    return any(words in str(refusal).lower() for words in _MISSING)


def _missing_error(connection: Connection, name: str) -> ExplainerError:
    listing = connection.fetch(connection.listing, "the list of tables")
    names = sorted(as_list(dict(listing).get("tableName", listing[0][1])))
    advice = suggestion(name, names) if names else "It shows no tables at all."
    return ExplainerError(f"There is no table {quoted(name)} in {connection.title}. {advice}")

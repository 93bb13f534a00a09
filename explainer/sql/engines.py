"""What differs between engines, beyond the quoting that sqlglot does.

In each pattern, {0} is a column or a value. A column's type is not known when the SQL is written,
so each pattern is right for every type that the column could have.
"""

from dataclasses import dataclass

from explainer.errors import UsageError, suggestion

_TRUTH = "CASE LOWER({text}) WHEN 'true' THEN 1 WHEN 'false' THEN 0 ELSE {number} END"
_ISO_TEXT = "REPLACE(REPLACE({0}, 'T', ' '), 'Z', '')"


@dataclass(frozen=True, eq=False)
class Engine:
    names: str  # the sqlglot dialect that quotes its names
    strings: str  # and its strings
    number: str  # a column as a double, with NULL for NaN
    text: str  # a column as text
    exact: str  # text that is compared letter for letter, whatever its collation
    clock: str  # a column as a date and time on the wall clock
    flag: str | None = None  # in place of `number`, for a column that may be boolean
    exact_literal: str = "{0}"  # a string to compare with `exact` text
    trim: str = "TRIM({0}, {1})"  # text without any of the letters {1} at its ends
    clock_is_text: bool = False
    # Where `clock` follows the session's zone for a column that has one: a test for such a column,
    # and its clock in the zone {1}, moved on by {2} minutes.
    has_zone: str | None = None
    clock_in_zone: str = "{0}"
    double: str = "{0}"  # a literal with an exponent, as a double
    string_prefix: str = ""
    truths: tuple[str, str] = ("FALSE", "TRUE")
    unsafe_letters: str | None = None  # a regex: what some setting would misread in a string
    letter: str = "CHR({0})"  # which is written by its code instead
    unsafe_names: str = "\0"  # a regex: what a quoted name cannot hold
    guard: str | None = None  # a test that is false here, and an error on other engines
    text_guard: str | None = None  # likewise, an error for text that `exact` cannot make so
    stray: str | None = None  # true for text that `number` would misread. SQLite lets any in


def _with_truths(text: str, number: str, *, number_from_text: bool = False) -> str:
    """Some engines cast a boolean to text but not to a number."""
    return _TRUTH.format(text=text, number=number.format(text) if number_from_text else number)


_AS_TEXT = "CAST({0} AS TEXT)"
_AS_STRING = "CAST({0} AS STRING)"
_STANDARD_NUMBER = "NULLIF(CAST({0} AS DOUBLE PRECISION), 'NaN')"
_SQLITE_NUMBER = "CASE WHEN {0} GLOB '*[0-9]*' THEN CAST({0} AS REAL) END"  # it may hold 'N/A'
_BIGQUERY_NUMBER = "IF(IS_NAN(CAST({0} AS FLOAT64)), NULL, CAST({0} AS FLOAT64))"
_AT_TIME_ZONE = "(CAST({0} AS TIMESTAMPTZ) AT TIME ZONE {1}) + INTERVAL '{2} minutes'"
_MYSQL_TEXT = "CONVERT({0} USING utf8mb4)"

# For SQLite, DuckDB and PostgreSQL at once. They share no collation, but `||` drops SQLite's.
PORTABLE = Engine(
    names="postgres",
    strings="postgres",
    number=_STANDARD_NUMBER,
    flag=_with_truths(_AS_TEXT, _STANDARD_NUMBER),
    text=_AS_TEXT,
    exact="({0} || '')",
    clock=f"REPLACE({_ISO_TEXT.format(_AS_TEXT)}, '+', '-')",  # "-" sorts first in any collation
    clock_is_text=True,
    guard="CAST(1 AS TEXT) = '' /* An error here? Add --dialect. */",
    text_guard="CASE WHEN {0} || 'e' IN ({0} || 'E', {0} || 'é') "
    "THEN CAST({0} || ': add --dialect for this collation' AS INTEGER) END = 0",
    # Only SQLite cuts 1.5 short, so the others never work out the rest.
    stray=f"CAST(1.5 AS INTEGER) = 1 AND ({_AS_TEXT} IN ('', '-', '.') OR "
    f"LOWER(TRIM(TRIM({_AS_TEXT}), '0123456789+-.')) NOT IN ('', 'e', 'true', 'false'))",
)

ENGINES = {
    "duckdb": Engine(
        names="duckdb",
        strings="duckdb",
        number="NULLIF(CAST({0} AS DOUBLE), 'NaN')",
        text=_AS_TEXT,
        exact='{0} COLLATE "C"',
        clock="CAST({0} AS TIMESTAMP)",
        has_zone="typeof({0}) LIKE 'TIMESTAMP%ZONE'",
        clock_in_zone=_AT_TIME_ZONE,
    ),
    "sqlite": Engine(
        names="mysql",  # in double quotes, the name of a missing column would become a string
        strings="sqlite",
        number=_SQLITE_NUMBER,
        flag=_with_truths("{0}", _SQLITE_NUMBER),
        stray="{0} GLOB '*[0-9]*' AND CAST({0} AS NUMERIC) <> {0}",
        text=_AS_TEXT,
        exact="{0} COLLATE BINARY",
        clock=_ISO_TEXT,
        clock_is_text=True,
    ),
    "postgres": Engine(
        names="postgres",
        strings="postgres",
        number=_STANDARD_NUMBER,
        flag=_with_truths(_AS_TEXT, _STANDARD_NUMBER, number_from_text=True),
        text=_AS_TEXT,
        exact='{0} COLLATE "C"',
        trim='TRIM({0} COLLATE "C", {1})',  # REPLACE follows the collation
        clock="CAST({0} AS TIMESTAMP)",
        has_zone="pg_typeof(COALESCE({0}, NULL)) = 'timestamptz'::regtype",  # through any domain
        clock_in_zone=_AT_TIME_ZONE,
        double="{0}::FLOAT8",
        unsafe_letters=r"\\",  # standard_conforming_strings
    ),
    "mysql": Engine(
        names="mysql",
        strings="postgres",  # with no backslashes, so that NO_BACKSLASH_ESCAPES changes nothing
        number="{0}",
        flag=_with_truths(_MYSQL_TEXT, "{0}"),
        text=_MYSQL_TEXT,
        exact="CAST({0} AS BINARY)",
        trim="REGEXP_REPLACE({0}, CONCAT('^[', {1}, ']+|[', {1}, ']+$'), '')",
        clock="CAST({0} AS DATETIME(6))",
        unsafe_letters=r"\\",
        letter="CHAR({0} USING ascii)",
    ),
    "spark": Engine(
        names="spark",
        strings="spark",
        number="NANVL(CAST({0} AS DOUBLE), NULL)",
        text=_AS_STRING,
        exact="CAST({0} AS BINARY)",
        exact_literal="CAST({0} AS BINARY)",
        trim="BTRIM({0}, {1})",
        clock="CAST({0} AS TIMESTAMP_NTZ)",
        has_zone="typeof({0}) = 'timestamp'",
        clock_in_zone="convert_timezone('UTC', {1}, timestampadd(MICROSECOND, "
        "unix_micros(CAST({0} AS TIMESTAMP)), TIMESTAMP_NTZ '1970-01-01')) + INTERVAL '{2}' MINUTE",
        unsafe_letters=r"\$(?=\{)|[\a\f\v]",  # it fills in ${variables}, and lacks those escapes
        unsafe_names=r"\0|\$\{",
    ),
    "bigquery": Engine(
        names="bigquery",
        strings="bigquery",
        number=_BIGQUERY_NUMBER,
        flag=_with_truths(_AS_STRING, _BIGQUERY_NUMBER, number_from_text=True),
        text=_AS_STRING,
        exact="COLLATE({0}, '')",
        clock="CAST({0} AS DATETIME)",
        unsafe_names=r"[\0\n\r`\\]",
    ),
    "snowflake": Engine(
        names="snowflake",
        strings="snowflake",
        number=_STANDARD_NUMBER,
        flag=_with_truths(_AS_TEXT, _STANDARD_NUMBER, number_from_text=True),
        text=_AS_TEXT,
        exact="COLLATE({0}, 'utf8')",
        clock="CAST({0} AS TIMESTAMP_NTZ)",
        double="{0}::FLOAT",
        unsafe_letters=r"[\a\v]",  # it lacks those escapes
    ),
    "sqlserver": Engine(
        names="tsql",
        strings="tsql",
        number="CAST({0} AS FLOAT)",
        text="CAST({0} AS NVARCHAR(MAX))",
        exact="CAST({0} AS VARBINARY(MAX))",  # as text, trailing spaces would not count
        exact_literal="CAST({0} AS VARBINARY(MAX))",
        trim="TRIM({1} FROM {0})",
        clock="CAST({0} AS DATETIME2)",
        string_prefix="N",
        truths=("CAST(0 AS BIT)", "CAST(1 AS BIT)"),
        unsafe_letters=r"\\(?=[\r\n])|\$(?=\()",  # a continued line, and sqlcmd's $(variables)
        letter="NCHAR({0})",
    ),
}
_OTHER_NAMES = {
    "postgresql": "postgres",
    "mariadb": "mysql",
    "databricks": "spark",
    "tsql": "sqlserver",
    "mssql": "sqlserver",
}


def engine_named(dialect: str | None) -> Engine:
    if dialect is None:
        return PORTABLE
    name = str(dialect).lower()
    if engine := ENGINES.get(_OTHER_NAMES.get(name, name)):
        return engine
    raise UsageError(f'There is no SQL dialect "{dialect}". {suggestion(name, ENGINES)}')

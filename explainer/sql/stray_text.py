"""Tests for text that an engine would misread in a column of numbers or dates."""

from collections.abc import Iterable

from explainer.model.schema import Kind
from explainer.sql.engines import ENGINES
from explainer.sql.literals import string

# The text that every engine reads as we do, in the syntax that all their regexes share.
PLAIN_TEXT = {
    Kind.NUMBER: "^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$",
    Kind.DATE: "^[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]{1,6})?)?Z?)?$",
}
_MATCHES = {
    "duckdb": "regexp_matches({0}, '{1}')",
    "postgres": "{0} COLLATE \"C\" ~ '{1}'",
    "mysql": "{0} REGEXP '{1}'",
    "spark": "{0} RLIKE '{1}'",
}
_PLAIN_IN_SQLITE = {  # which has no regexes
    Kind.NUMBER: "CAST({0} AS NUMERIC) = {0}",  # the right side is converted only if it is a number
    Kind.DATE: "{0} GLOB '????-??-??*' AND datetime({0}) IS NOT NULL "
    "AND substr({0}, 11) NOT GLOB '*[-+]*'",
}
IS_TEXT_IN_SQLITE = "typeof({0}) IN ('text', 'blob')"


def is_stray(value: str, kind: Kind, blanks: Iterable[str], dialect: str) -> str:
    """True where the value is neither plain, nor empty, nor one of the `blanks`."""
    engine = ENGINES[dialect]
    text = engine.text.format(value)
    if dialect == "sqlite":
        is_plain = _PLAIN_IN_SQLITE[kind].format(value)
    else:
        is_plain = _MATCHES[dialect].format(text, PLAIN_TEXT[kind])
    words = (engine.exact_literal.format(string(each, engine)) for each in sorted({"", *blanks}))
    return f"NOT ({is_plain}) AND {engine.exact.format(text)} NOT IN ({', '.join(words)})"

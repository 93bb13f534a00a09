"""A table's name or a user's query, as what follows FROM."""

import re
from itertools import accumulate

from sqlglot import Dialect, TokenType
from sqlglot.errors import SqlglotError

from explainer.errors import UsageError
from explainer.sql import literals
from explainer.sql.engines import Engine

_QUERY = re.compile(r"(?is)\s*((--[^\n]*\n|/\*.*?\*/)\s*)*+(\(|(select|with|from|values)\b[\s(*])")
_PART = re.compile(r'"((?:[^"]|"")+)"|`((?:[^`]|``)+)`|([^."`]+)')
_DEPTHS = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}


def is_query(text: str) -> bool:
    return _QUERY.match(text) is not None


def query_clause(query: str, dialect: str) -> str:
    """In brackets that it cannot close, so an engine will take nothing there but a query."""
    try:
        tokens = Dialect.get_or_raise(dialect).tokenize(query)
    except SqlglotError:
        raise UsageError("A quotation mark or a comment in the query is not closed.") from None
    while tokens[-1].token_type is TokenType.SEMICOLON:
        query = query[: tokens.pop().start]
    if any(token.token_type is TokenType.SEMICOLON for token in tokens):
        raise UsageError("Give one query, and no other statement: Explainer only reads.")
    depths = list(accumulate(_DEPTHS.get(token.token_type, 0) for token in tokens))
    if min(depths) < 0 or depths[-1]:
        raise UsageError("The brackets in the query do not pair up.")
    return f"(\n{query}\n)"


def name_clauses(text: str, engine: Engine) -> list[str]:
    """Each thing that it may mean: one name as it stands, `schema.table`, or that in lower case."""
    readings = [[text]]
    found = list(_PART.finditer(text))
    if ".".join(part[0] for part in found) == text:
        readings += [[_unquoted(part, fold) for part in found] for fold in (False, True)]
    clauses = (".".join(literals.name(part, engine) for part in parts) for parts in readings)
    return list(dict.fromkeys(clauses))


def _unquoted(part: re.Match[str], fold: bool) -> str:
    if part[3]:
        return part[3].lower() if fold else part[3]
    return part[1].replace('""', '"') if part[1] else part[2].replace("``", "`")

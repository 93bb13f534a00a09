"""A query that keeps each row with a given chance, and the same rows every time.

A row is drawn by its position. By its content, rows that are alike would all be kept or all lost.
"""

SEED = 1
IN_FILES, FILE_COLUMNS = "duckdb files", {"file_index", "file_row_number"}
_PRIME = 2_147_483_579  # one less than a multiple of 3, so cubing shuffles the numbers below it
_SPREAD = f"((explainer_place % {_PRIME} * 1103515245 + {SEED}) % {_PRIME})"
_CUBED = f"{_SPREAD} * {_SPREAD} % {_PRIME} * {_SPREAD} % {_PRIME} < {{below}}"
_NUMBERED = "(SELECT t.*, ROW_NUMBER() OVER () AS explainer_place FROM {rows} AS t) AS t"
# Numbering would make MySQL copy the table, and Spark send it all to one machine.
_SEEDED = f"{{rows}} AS t WHERE RAND({SEED}) < {{share}}"
_DRAWS = {
    "duckdb": f"{_NUMBERED} WHERE hash(explainer_place) <= {{hashed}}::UBIGINT",
    # Numbering takes one thread, but files have numbered their rows already.
    IN_FILES: "{rows} AS t WHERE hash(file_index, file_row_number) <= {hashed}::UBIGINT",
    "sqlite": f"{_NUMBERED} WHERE {_CUBED}",
    "postgres": f"{_NUMBERED} WHERE {_CUBED}",
    "mysql": _SEEDED,
    "spark": _SEEDED,
}


def sample_query(values: str, rows: str, share: float, way: str) -> str:
    """`way` is a dialect, or `IN_FILES` for DuckDB's `read_parquet`."""
    share = min(share, 1.0)
    bounds = {"below": int(share * _PRIME), "hashed": min(int(share * 2**64), 2**64 - 1)}
    drawn = _DRAWS[way].format(rows=rows, share=f"{share:.9e}", **bounds)
    return f"SELECT {values} FROM {drawn}"

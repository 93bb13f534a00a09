"""Which columns of a sample could hide a word among their numbers or dates in the other rows."""

import re
from collections.abc import Mapping, Sequence

from explainer.read.tables.cells import Cells, CodedCells
from explainer.read.tables.spelling import means_blank
from explainer.sql.stray_text import IS_TEXT_IN_SQLITE, PLAIN_TEXT, is_stray


def stray_tests(values: Sequence[str], sample: Sequence[Cells], dialect: str) -> dict[int, str]:
    """By a column's position: SQL that is true for a value unlike any that the sample holds."""
    tests = (_stray_test(*pair, dialect) for pair in zip(values, sample, strict=True))
    return {position: test for position, test in enumerate(tests) if test}


def first_that_holds(tests: Mapping[int, str]) -> str:
    """SQL for the position of the first test that is true, or NULL."""
    whens = (f"WHEN {test} THEN {position}" for position, test in tests.items())
    return f"CASE {' '.join(whens)} END"


def _stray_test(value: str, cells: Cells, dialect: str) -> str | None:
    labels = cells.labels if isinstance(cells, CodedCells) else ()
    texts = [label for label in labels if isinstance(label, str)]
    if not texts:  # only SQLite lets a column of numbers hold text as well
        return IS_TEXT_IN_SQLITE.format(value) if dialect == "sqlite" else None
    for kind, pattern in PLAIN_TEXT.items():
        is_plain, blanks = re.compile(pattern).fullmatch, []
        for text in texts:
            if is_plain(text):
                continue
            if not means_blank(text):
                break
            blanks.append(text)
        else:
            return is_stray(value, kind, blanks, dialect)
    return None

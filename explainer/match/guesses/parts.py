"""The parts of a table's texts and dates that could be inputs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from explainer.match.extracts import (
    DATE_PARTS,
    LOWERED,
    NUMBERS,
    PRESENCE,
    TITLES,
    WORDS,
    extracted,
)
from explainer.match.formulas import part_formula
from explainer.match.raw_table import RawColumn, RawTable
from explainer.match.recovery.code_tables import own_numbers
from explainer.match.recovery.row_sets import is_unique
from explainer.read.tables.spelling import Unreadable
from explainer.read.tables.values import as_dates

MOST_TEXTS, LABELS_SEEN = 30, 200
OTHER = "Other"


class ColumnPart(NamedTuple):
    kind: str
    source: RawColumn
    otherwise: str | None = None

    @property
    def formula(self) -> str:
        return part_formula(self.kind, self.source.name, self.otherwise)

    def column(self) -> RawColumn:
        cells = extracted(self.kind, self.source.parts[0], self.otherwise)
        return RawColumn(self.formula, (cells,))


def parts_of(table: RawTable) -> Iterator[ColumnPart]:
    for column in table.columns.values():
        if column.blank_rows(by_hand=False).any():
            yield from (ColumnPart(kind, column) for kind in PRESENCE)
    texts = [each for each in table.columns.values() if each.numbers is None]
    for column in texts[:MOST_TEXTS]:
        for kind in _kinds_in(column):
            yield ColumnPart(kind, column, OTHER if kind in TITLES else None)


def _kinds_in(column: RawColumn) -> list[str]:
    if _is_dates(column):
        return list(DATE_PARTS)
    labels = [str(x) for x in column.levels.labels[:: 1 + column.levels.blank // LABELS_SEEN]]
    if column.is_flag or not all(labels):
        return []
    if np.mean([bool(TITLES["main title in"](x)) for x in labels]) > 0.5:
        return list(TITLES)
    are_codes = column.has_few_levels and own_numbers(labels) is not None
    shares = {kind: np.isfinite([part(x) for x in labels]).mean() for kind, part in NUMBERS.items()}
    is_identifier = is_unique(column)
    kinds = [kind for kind in NUMBERS if shares[kind] > 0.5 and not are_codes and not is_identifier]
    has_words = np.mean([" " in x.strip() for x in labels]) > 0.5
    kinds += [x for x in WORDS if not column.has_few_levels and (has_words or "letter" in x)]
    return [kind for kind in kinds if kind != LOWERED or _has_case_variants(column)]


def _has_case_variants(column: RawColumn) -> bool:
    words = {WORDS["first word of"](str(label)) or "" for label in column.levels.labels}
    return len({word.lower() for word in words}) < len(words)


def _is_dates(column: RawColumn) -> bool:
    try:
        return not np.isnan(as_dates(column.parts[0])).all()
    except Unreadable:
        return False

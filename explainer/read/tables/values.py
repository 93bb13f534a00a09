"""A column's cells as numbers, as dates, or as positions among known labels."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from itertools import chain
from math import inf, isnan, nan
from typing import Any

import numpy as np

from explainer.model.cell_values import NUMBER_TYPES, is_blank
from explainer.model.label_spellings import BLANK_UNLESS_KNOWN
from explainer.model.own_labels import OwnLabels
from explainer.model.schema import Floats, Label, Zone
from explainer.read.tables.cells import (
    Cells,
    CodedCells,
    TextCells,
    TypedCells,
    is_known_finite,
    quoted,
)
from explainer.read.tables.dates import read_date_or_period, seconds_of
from explainer.read.tables.day_numbers import date_in_excel
from explainer.read.tables.spelling import (
    TRUTHS,
    Spelling,
    Unreadable,
    fold,
    fold_label,
    means_blank,
)
from explainer.read.tables.zones import cells_in_zone, clock_in_zone

_INFINITY = re.compile(r"[-+]?(inf|infinity|∞)")
_PLAIN_SPELLING = Spelling()


def as_numbers(cells: Cells) -> Floats:
    numbers = ready_numbers(cells)
    if numbers is None:
        numbers = _all_read(cells.coded, NumberReader(cells), "a number")
    return checked_finite(cells, numbers)


def as_dates(cells: Cells, zone: Zone | None = None) -> Floats:
    """A moment that has a zone goes by the clock of `zone`, if one is given, or else its own."""
    dates = ready_dates(cells if zone is None else cells_in_zone(cells, zone))
    if dates is not None:
        return dates
    read = date_reader(cells, read_date_or_period)

    def in_zone(label: Any) -> float | None:
        seconds = read(label)
        if zone is None or seconds is None or isnan(seconds):
            return seconds
        return clock_in_zone(label, seconds, zone)

    return _all_read(cells.coded, in_zone, "a date")


def ready_numbers(cells: Cells) -> Floats | None:
    """The numbers, where no cell needs to be looked at on its own."""
    if isinstance(cells, TypedCells) and cells.values.dtype.kind != "M":
        return cells.values.astype(np.float64, copy=False)
    if not isinstance(cells, TextCells):
        return None
    from explainer.arrow import holds
    from explainer.read.tables.plain_text import plain_numbers

    mark = cells.spelling.evident_mark
    if mark is None:
        mark = cells.spelling.mark if holds(cells.strings, r"^[-\d]*[.,]\d+$") else "."
    return None if mark is None else plain_numbers(cells.strings, mark)


def ready_dates(cells: Cells) -> Floats | None:
    if isinstance(cells, TypedCells) and cells.values.dtype.kind == "M":
        stamps = cells.values.astype("datetime64[us]")
        return np.where(np.isnat(stamps), np.nan, stamps.astype(np.int64) / 1e6)
    if not isinstance(cells, TextCells):
        return None
    from explainer.read.tables.plain_text import plain_dates

    return plain_dates(cells.strings)


def checked_finite(cells: Cells, numbers: Floats) -> Floats:
    if is_known_finite(cells):
        return numbers
    if (endless := np.isinf(numbers)).any():
        label = cells.coded.labels[cells.coded.codes[endless.argmax()]]
        raise Unreadable(label, "is infinite. Replace it with a number or leave it blank")
    return numbers


class NumberReader:
    """Reads a column's labels one by one: NaN for a blank, None for what is no number."""

    def __init__(self, cells: Cells) -> None:
        self.spelling = cells.spelling or _PLAIN_SPELLING
        self.unit = ""  # the first one met: dollars and euros cannot share a column

    def __call__(self, label: Any) -> float | None:
        if not isinstance(label, str):
            return nan if is_blank(label) else _float(label)
        if found := self.spelling.number(label):
            self.unit = self.unit or found[1]
            return found[0] if found[1] in ("", self.unit) else None
        if means_blank(label):
            return nan
        return inf if _INFINITY.fullmatch(fold(label)) else _float(TRUTHS.get(fold(label)))


def _float(value: Any) -> float | None:
    return float(Decimal(value)) if isinstance(value, NUMBER_TYPES) else None


def date_reader(
    cells: Cells, parse: Callable[[str, Spelling], float | None]
) -> Callable[[Any], float | None]:
    spelling = cells.spelling or Spelling(everything=lambda: map(str, cells.coded.labels))

    def read(label: Any) -> float | None:
        if isinstance(label, str):
            return nan if means_blank(label) else parse(label, spelling)
        if is_blank(label):
            return nan
        return seconds_of(label) if isinstance(label, date) else None

    return read


def _all_read(coded: CodedCells, read: Callable[[Any], float | None], wanted: str) -> Floats:
    values = []
    for label, count in zip(coded.labels, coded.counts.tolist(), strict=True):
        value = read(label) if count else nan
        if value is None:
            raise not_a(wanted, label)
        values.append(value)
    return coded.spread(values)


def not_a(wanted: str, label: Any) -> Unreadable:
    number = _PLAIN_SPELLING.number(str(label)) if wanted == "a date" else None
    if number and (day := date_in_excel(number[0])):
        return Unreadable(
            label, f"is a number, perhaps Excel's for {day}. Format the column as dates"
        )
    return Unreadable(label, f"is not {wanted}. Correct it or leave it blank")


def as_label(value: Any) -> Label:
    return value if isinstance(value, str | int | float) else str(value)


_YES_OR_NO = {"yes": True, "y": True, "예": True, "no": False, "n": False, "아니요": False}


def as_codes(cells: Cells, known: Sequence[Label | None], *, loosely: bool) -> Floats:
    """Each cell's position in `known`; one past the end where it is none of them.

    `OwnLabels` have one rule for every table, so `loosely` changes nothing for them.
    """
    coded = cells.coded
    exact = {label: code for code, label in enumerate(known)}
    if all(type(label) in (int, float) for label in known):
        # Spark's files do not show whether such labels were numbers or text.
        exact |= {str(label): code for code, label in enumerate(known)}
    similar = _Similar(known, cells.spelling or _PLAIN_SPELLING)

    def code_of(label: Any) -> float:
        if is_blank(label):
            return exact.get(None, nan) if label is None and not loosely else nan
        if (label := as_label(label)) in exact:
            return exact[label]
        if isinstance(known, OwnLabels):
            return _own_code(str(label), known, similar.spelling)
        return similar.code_of(label) if loosely else len(known)

    return coded.spread([code_of(label) for label in coded.labels])


def _own_code(text: str, known: OwnLabels, spelling: Spelling) -> float:
    """A known label among the readings of its bytes shows which encoding the file has."""
    codes = map(known.code_of, chain([text], spelling.encoding.readings(text)))
    return next((code for code in codes if code != len(known)), len(known))


class _Similar:
    """Finds a label that differs from a known one in spacing, letter case or type."""

    def __init__(self, known: Sequence[Label | None], spelling: Spelling) -> None:
        self.known, self.spelling = known, spelling
        self.indexes: list[dict[Hashable, int]] = []

    def code_of(self, label: Label) -> float:
        self.indexes = self.indexes or self._indexed()
        for key, index in zip(_keys(label, self.spelling), self.indexes, strict=True):
            if key in index:
                return index[key]
        # A known label among the readings of its bytes shows which encoding the file has.
        for reading in self.spelling.encoding.readings(str(label)):
            if (code := self.indexes[0].get(reading.strip())) is not None:
                return code
            if (code := self.indexes[1].get(fold_label(reading))) is not None:
                return code
        truth = _YES_OR_NO.get(fold(str(label)))  # as a report prints a true/false column
        if truth is not None and any(known is truth for known in self.known):
            return self.known.index(truth)
        blank = isinstance(label, str) and label.strip() in BLANK_UNLESS_KNOWN
        return nan if blank else len(self.known)

    def _indexed(self) -> list[dict[Hashable, int]]:
        """A key that two known labels share stands for neither."""
        indexes = []
        keys = [_keys(label, _PLAIN_SPELLING) for label in self.known]
        for level in range(3):
            counts = Counter(key[level] for key in keys)
            index = {key[level]: code for code, key in enumerate(keys) if counts[key[level]] == 1}
            indexes.append({key: code for key, code in index.items() if key is not None})
        return indexes


def _keys(label: Label | None, spelling: Spelling) -> tuple[Hashable, Hashable, Hashable]:
    """Ever looser ways to compare: without outer spaces, in any case, and by value."""
    if label is None:
        return None, None, None
    text = str(label).strip()
    return text, fold_label(text), _value(text, spelling) if isinstance(label, str) else label


def _value(text: str, spelling: Spelling) -> float | None:
    if text.isascii() and text.isdigit() and len(text) < 100:
        return int(text)  # a long code has more digits than a float
    with suppress(Unreadable):
        if (found := spelling.number(text)) and not found[1]:
            return found[0]
    return TRUTHS.get(fold(text))


def listed(labels: Sequence[object]) -> str:
    return ", ".join(map(quoted, labels[:5])) + (", ..." if len(labels) > 5 else "")

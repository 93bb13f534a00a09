"""Parts of a text or a date, such as a name's title or a date's month."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

import numpy as np

from explainer.model.cell_values import is_blank
from explainer.read.tables.cells import Cells, CodedCells, TypedCells
from explainer.read.tables.spelling import ALWAYS_BLANK
from explainer.read.tables.values import as_dates

MAIN_TITLES = ("Master", "Miss", "Mr", "Mrs")
LOWERED = "lower-case first word of"
_IN_ENGLISH = {"Mlle": "Miss", "Ms": "Miss", "Mme": "Mrs"}
_TITLE = re.compile(r" ([A-Za-z]+)\.")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def _title(text: str) -> str | None:
    return found[1] if (found := _TITLE.search(text)) else None


def _main_title(text: str, spellings: dict[str, str]) -> str | None:
    title = _title(text) or ""
    title = spellings.get(title, title)
    return title if title in MAIN_TITLES else None


def _words(text: str, start: int, end: int) -> str | None:
    return " ".join(text.split()[start:end]) or None


def _number(text: str, place: int) -> float:
    found = _NUMBER.findall(text.replace(",", ""))
    return float(found[place]) if place < len(found) else np.nan


TITLES: dict[str, Callable[[str], str | None]] = {
    "title in": _title,
    "main title in": partial(_main_title, spellings={}),
    "English title in": partial(_main_title, spellings=_IN_ENGLISH),
}
WORDS: dict[str, Callable[[str], str | None]] = {
    "first word of": partial(_words, start=0, end=1),
    LOWERED: lambda text: _words(text.lower(), start=0, end=1),
    "second word of": partial(_words, start=1, end=2),
    "first two words of": partial(_words, start=0, end=2),
    "first three words of": partial(_words, start=0, end=3),
    "first letter of": lambda text: text[0],
}
NUMBERS: dict[str, Callable[[str], float]] = {
    "number in": partial(_number, place=0),
    "second number in": partial(_number, place=1),
}
DATE_PARTS: dict[str, Callable[[datetime], int]] = {
    "year of": lambda date: date.year,
    "month of": lambda date: date.month,
    "day of": lambda date: date.day,
    "weekday of": datetime.weekday,
    "weekend in": lambda date: date.weekday() >= 5,
    "hour of": lambda date: date.hour,
    "minute of": lambda date: date.minute,
    "quarter of": lambda date: (date.month + 2) // 3,
    "week of": lambda date: date.isocalendar().week,
    "day in the year of": lambda date: date.timetuple().tm_yday,
}
PRESENCE = ("something in", "nothing in")
PARTS = (*TITLES, *WORDS, *NUMBERS, *DATE_PARTS, *PRESENCE)


def extracted(part: str, cells: Cells, otherwise: str | None = None) -> Cells:
    """`otherwise` is the label of a cell that has no such word."""
    if part in DATE_PARTS:
        return _date_part(DATE_PARTS[part], cells)
    coded = cells.coded
    texts = [*(_text(label, cells) for label in coded.labels), ""]  # the last is for the code -1
    if part in PRESENCE:
        numbers = [float(bool(text) == (part == PRESENCE[0])) for text in texts]
    elif part in NUMBERS:
        numbers = [NUMBERS[part](text) for text in texts]
    else:
        word_of = (TITLES | WORDS)[part]
        words = CodedCells.of([(text and word_of(text)) or otherwise for text in texts])
        return words.take(np.asarray(coded.codes, dtype=np.intp))
    return TypedCells(np.array(numbers)[coded.codes])


def _text(label: object, cells: Cells) -> str:
    is_absent = is_blank(label) or (cells.spelling is not None and label in ALWAYS_BLANK)
    return "" if is_absent else str(label)


def _date_part(part_of: Callable[[datetime], int], cells: Cells) -> Cells:
    seconds, of_rows = np.unique(as_dates(cells), return_inverse=True)
    start = datetime(1970, 1, 1)
    parts = [np.nan if x != x else part_of(start + timedelta(seconds=x)) for x in seconds.tolist()]
    return TypedCells(np.array(parts, dtype=np.float64)[of_rows])

"""Decides whether a column holds numbers, dates or categories."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np

from explainer.model.cell_values import NUMBER_TYPES, is_blank
from explainer.model.own_labels import OUTER_SPACES, OwnLabels, label_key
from explainer.model.schema import Floats, Kind, Label, in_label_order
from explainer.read.tables.cells import Cells, CodedCells, TextCells, TypedCells
from explainer.read.tables.dates import read_date
from explainer.read.tables.spelling import (
    ALWAYS_BLANK,
    TRUTHS,
    Unreadable,
    fold,
    fold_label,
    means_blank,
)
from explainer.read.tables.values import (
    NumberReader,
    as_dates,
    as_label,
    as_numbers,
    checked_finite,
    date_reader,
    not_a,
    ready_dates,
    ready_numbers,
)

Inferred = tuple[Kind, tuple[Label, ...], Floats]
FEW_LABELS = 12
_CODE = r"^\s*(0\d+|\d{17,40})\s*$"  # a leading zero, or more digits than a float keeps
_YES_AND_NO = {"yes", "no", "y", "n"}


def infer_cells(cells: Cells) -> Inferred:
    """The column's kind, its categories, and its encoded values."""
    if isinstance(cells, TypedCells):
        return _typed(cells)
    if isinstance(cells, TextCells):
        if (numbers := ready_numbers(cells)) is not None and not _are_codes(cells, numbers):
            return Kind.NUMBER, (), checked_finite(cells, numbers)
        if numbers is None and (dates := ready_dates(cells)) is not None:
            return Kind.DATE, (), dates
    coded = cells.coded
    if coded.spelling is None or coded.categorical:
        return _live(coded)
    return _written(coded)


def infer_meaning(cells: Cells) -> Inferred:
    """Looks past a column's type, as a report must: a frame's dates are often still text."""
    kind, labels, values = inferred = infer_cells(cells)
    if kind is Kind.NUMBER and _are_long_codes(cells, values):
        return _categories(cells.coded)
    is_varied = len(labels) > FEW_LABELS or len(labels) == len(values)
    if kind is Kind.CATEGORY and is_varied and not cells.coded.categorical:
        with suppress(Unreadable):
            return Kind.DATE, (), as_dates(cells)
        if cells.spelling is None and not all(str(label).isdigit() for label in labels):
            with suppress(Unreadable):
                return Kind.NUMBER, (), as_numbers(cells)
    return inferred


def _are_long_codes(cells: Cells, numbers: Floats) -> bool:
    """Integers with more digits than a float keeps."""
    if not (np.abs(numbers[:1_000]) > 2**53).any():
        return False
    return all(is_blank(label) or isinstance(label, int) for label in cells.coded.labels)


def _typed(cells: TypedCells) -> Inferred:
    if cells.values.dtype.kind == "M":
        return Kind.DATE, (), as_dates(cells)
    if cells.values.dtype.kind == "b":
        return Kind.CATEGORY, (False, True), as_numbers(cells)
    return Kind.NUMBER, (), as_numbers(cells)


def _are_codes(cells: TextCells, numbers: Floats) -> bool:
    from explainer.arrow import holds, starting_with

    top = numbers[:1_000]
    if (top > np.floor(top)).any():
        return False
    is_long = (numbers >= 1e16).any()
    return holds(cells.strings if is_long else starting_with(cells.strings, "0 "), _CODE)


def _live(coded: CodedCells) -> Inferred:
    present = [label for label in coded.labels if not is_blank(label)]
    if present and all(isinstance(label, bool) for label in present):
        return Kind.CATEGORY, (False, True), as_numbers(coded)
    if not coded.categorical and all(isinstance(label, NUMBER_TYPES) for label in present):
        return Kind.NUMBER, (), as_numbers(coded)
    if not coded.categorical and all(isinstance(label, date) for label in present):
        return Kind.DATE, (), as_dates(coded)
    return _categories(coded)


def _categories(coded: CodedCells) -> Inferred:
    return Kind.CATEGORY, *as_categories(
        coded, [None if is_blank(v) else as_label(v) for v in coded.labels]
    )


def _written(coded: CodedCells) -> Inferred:
    present = [
        v for v in coded.labels if not (is_blank(v) or (isinstance(v, str) and means_blank(v)))
    ]
    if present and all(fold(str(label)) in TRUTHS for label in present):
        return Kind.CATEGORY, (False, True), as_numbers(coded)
    if not any(isinstance(label, str) and re.match(_CODE, label) for label in present):
        if (numbers := _mostly(coded, NumberReader(coded), "a number")) is not None:
            return Kind.NUMBER, (), checked_finite(coded, numbers)
        if (dates := _mostly(coded, date_reader(coded, read_date), "a date")) is not None:
            return Kind.DATE, (), dates
    is_yes_or_no = all(fold(str(label)) in _YES_AND_NO for label in present)
    blanks = ALWAYS_BLANK | {"NA"} if is_yes_or_no else ALWAYS_BLANK
    return Kind.CATEGORY, *as_categories(coded, _usual_spellings(coded, blanks))


def _mostly(coded: CodedCells, read: Callable[[Any], float | None], wanted: str) -> Floats | None:
    """The values if every label can be read, None for text, and an error for a stray word."""
    values, strays = np.full(len(coded.labels), np.nan), []
    for code, label in enumerate(coded.labels):
        if (value := read(label)) is not None:
            values[code] = value
            continue
        strays.append(code)
        if len(strays) > 200 + code // 2:
            return None
    if not strays:
        return coded.spread(values)
    known = values[~np.isnan(values)]
    is_scale = len(known) <= FEW_LABELS  # such as 1, 2, 3 and "4+"
    are_whole = wanted == "a number" and (known == np.floor(known)).all()
    is_code = are_whole and len(strays) > 5  # such as 1001 and "C1002"
    if is_scale or is_code or len(strays) * 4 > len(known):
        return None
    raise not_a(wanted, coded.labels[strays[0]])


def _usual_spellings(coded: CodedCells, blanks: frozenset[str]) -> list[Label | None]:
    """Each label as it is most often spelled, so that "Basic" and "basic " are one category."""
    texts = [None if is_blank(label) else _trimmed(str(label)) for label in coded.labels]
    uses: dict[str, int] = {}
    for text, count in zip(texts, coded.counts.tolist(), strict=True):
        if text is not None and text not in blanks:
            uses[text] = uses.get(text, 0) + count
    groups = _grouped(sorted(uses, key=lambda text: (uses[text], text), reverse=True), fold_label)
    if len(groups) == 1 and len(uses) > 2:
        return [text if text in uses else None for text in texts]  # as in AA, Aa and aa
    usual: dict[str | None, str] = {}
    for group in groups:
        for part in [group] if _spelling_of_all(group) else _grouped(group, label_key):
            spelling = _spelling_of_all(part)
            usual |= {text: spelling or text for text in part}
    return [usual.get(text) for text in texts]


def _grouped(texts: list[str], key: Callable[[str], str]) -> list[list[str]]:
    groups: dict[str, list[str]] = {}
    for text in texts:
        groups.setdefault(key(text), []).append(text)
    return list(groups.values())


def _spelling_of_all(texts: list[str]) -> str | None:
    """The first by which a tree would know all the others."""
    if len(texts) == 1:
        return texts[0]
    return next((text for text in texts if not any(map(OwnLabels([text]).code_of, texts))), None)


def _trimmed(text: str) -> str:
    """Inner spaces stay, so that a printed rule matches the user's own column."""
    return unicodedata.normalize("NFC", text.replace("\0", "").strip(OUTER_SPACES))


def as_categories(
    coded: CodedCells, labels: list[Label | None]
) -> tuple[tuple[Label, ...], Floats]:
    """The labels in use, in order, and each row's position among them. None is a blank."""
    pairs = zip(labels, coded.counts.tolist(), strict=True)
    seen = list(dict.fromkeys(label for label, count in pairs if count and label is not None))
    if not coded.ordered:
        seen = in_label_order(seen)
    codes: dict[Label | None, float] = {label: code for code, label in enumerate(seen)}
    return tuple(seen), coded.spread([codes.get(v, np.nan) for v in labels])

"""The one rule by which a tree that was grown here knows its labels, in any table and in SQL.

A cell is put into some forms, and each label has a list of spellings in one of them. The forms
use only what every engine does alike, so none relies on lowering a letter beyond A to Z.
"""

import re
import string
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property
from math import nan
from unicodedata import normalize

from explainer.model.label_spellings import BLANK_UNLESS_KNOWN, fold_label, without_full_stop
from explainer.model.schema import Label, Schema

OUTER_SPACES = " \t\r\n\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}"
_MARK = "\N{SYMBOL FOR SPACE}"
# In turn, these make one space of any run: each is marked, and those after a mark are dropped.
_INNER_SPACES = (
    *((space, " ") for space in "\t\N{NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}"),
    *((" ", f" {_MARK}"), (f"{_MARK} ", ""), (_MARK, "")),
)
# Some engines lower these two to plain letters, so all are made to.
_ODD_CAPITALS = (("\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}", "i"), ("\N{KELVIN SIGN}", "k"))
_A_TO_Z = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(ord("!"), ord("~") + 1)}
_NUMBER = re.compile(r"-?\d{1,15}(\.\d+|,\d\d?)?", re.ASCII)

Replacements = Sequence[tuple[str, str]]


class Form(Enum):
    TYPED = auto()
    RESPACED = auto()  # without outer spaces, and with one for each run of inner ones
    LOWERED = auto()  # respaced, and with A to Z in small letters


Spellings = list[tuple[Form, str]]


class OwnLabels(tuple[Label | None, ...]):
    """A column's categories, which also stand for their other spellings."""

    def code_of(self, text: str) -> float:
        """The label's position; one past the end for an unseen one, and NaN for a blank."""
        respaced = _respaced(text, self.inner_spaces)
        lowered = _replaced(respaced, self.odd_capitals).translate(_A_TO_Z)
        for key in ((Form.TYPED, text), (Form.RESPACED, respaced), (Form.LOWERED, lowered)):
            if key in self._codes:
                return self._codes[key]
        return nan if respaced in self.blank_words else len(self)

    @cached_property
    def spellings(self) -> list[Spellings]:
        """By label. Where two differ only in spacing, case or width, that has a meaning."""
        texts = [_respaced(str(label), self.inner_spaces) for label in self]
        same_text, same_number = Counter(texts), Counter(map(_as_number, texts))
        same_key, same_fold = Counter(map(label_key, texts)), Counter(map(fold_label, texts))
        found = []
        for label, text in zip(self, texts, strict=True):
            number = _as_number(text)
            if same_text[text] > 1:
                spellings = [(Form.TYPED, str(label))]
            elif same_key[label_key(text)] > 1:
                spellings = [(Form.RESPACED, text)]
            elif number is not None and same_number[number] == 1:
                spellings = _as_resaved(text, number)
            else:
                spellings = _in_any_case(text)
            if same_fold[fold_label(text)] == 1:
                spellings += _in_other_widths(text)
            found.append(list(dict.fromkeys(spellings)))
        return found

    @cached_property
    def blank_words(self) -> list[str]:
        """Respaced."""
        known = {fold_label(str(label)) for label in self}
        return sorted(word for word in BLANK_UNLESS_KNOWN if fold_label(word) not in known)

    @cached_property
    def inner_spaces(self) -> Replacements:
        return _INNER_SPACES if any(" " in key for key in self._keys) else ()

    @cached_property
    def odd_capitals(self) -> Replacements:
        letters = set(normalize("NFD", "".join(self._keys)))
        return [(capital, small) for capital, small in _ODD_CAPITALS if small in letters]

    @cached_property
    def _keys(self) -> set[str]:
        return {label_key(str(label)) for label in self}

    @cached_property
    def _codes(self) -> dict[tuple[Form, str], int]:
        return {each: code for code, own in enumerate(self.spellings) for each in own}


def with_own_labels(schema: Schema) -> Schema:
    columns = (replace(each, categories=with_spellings(each.categories)) for each in schema.columns)
    return replace(schema, columns=tuple(columns))


def with_spellings(labels: tuple[Label | None, ...]) -> tuple[Label | None, ...]:
    """Numbers and truth values have none."""
    return OwnLabels(labels) if any(isinstance(label, str) for label in labels) else labels


def label_key(text: str) -> str:
    """The same for all the spellings that one label could have, other than as a number."""
    if not text.isascii():
        text = normalize("NFC", _replaced(text, _ODD_CAPITALS))
    return without_full_stop(_respaced(text, _INNER_SPACES).casefold())


def _respaced(text: str, inner_spaces: Replacements) -> str:
    return _replaced(text.replace("\0", "").strip(OUTER_SPACES), inner_spaces)


def _replaced(text: str, replacements: Replacements) -> str:
    for old, new in replacements:
        text = text.replace(old, new)
    return text


def _in_any_case(text: str) -> Spellings:
    """With a letter such as é, only in the usual ones."""
    stem = without_full_stop(text)
    stems = [stem, f"{stem}."] if stem[-1:].isalpha() else [stem]
    if all(letter.isascii() or letter.lower() == letter.upper() for letter in text):
        return [(Form.LOWERED, each.lower()) for each in _however_composed(stems)]
    cases = (str, str.lower, str.upper, str.capitalize, str.title, string.capwords)
    spelt = _however_composed(case(each) for case in cases for each in stems)
    # The capital of ı is I, which is another letter's.
    return [(Form.RESPACED, each) for each in spelt if label_key(each) == label_key(text)]


def _however_composed(texts: Iterable[str]) -> list[str]:
    forms = ((text, normalize("NFC", text), normalize("NFD", text)) for text in texts)
    return [each for three in forms for each in three]


def _in_other_widths(text: str) -> Spellings:
    widths = text.translate(_FULL_WIDTH), normalize("NFKC", text)
    others = (each for each in widths if fold_label(each) == fold_label(text))
    return [(Form.RESPACED, each) for each in others if each != text]


def _as_number(text: str) -> float | None:
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _as_resaved(text: str, number: float) -> Spellings:
    """Spreadsheets and pandas drop a code's leading zeros, and add or change a decimal mark."""
    short = repr(number).removesuffix(".0")
    texts = text, short, repr(number), short.replace(".", ",")
    return [(Form.RESPACED, each) for each in texts if _as_number(each) == number]

"""What text means as a person typed it: a blank, a number, or a name spelled loosely."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from explainer.model.label_spellings import ALWAYS_BLANK as ALWAYS_BLANK
from explainer.model.label_spellings import fold as fold
from explainer.model.label_spellings import fold_label as fold_label
from explainer.numerals import numeral, read_digits
from explainer.read.tables.encodings import Encoding

_BLANK_AMONG_NUMBERS = frozenset(
    {word.casefold() for word in ALWAYS_BLANK}
    | {"na", "n.a.", "none", "missing", "-", "--", "–", "—", ".", "?"}
)
TRUTHS = {"true": True, "false": False}

_DAY_AND_MONTH = re.compile(r"\s*(\d\d?)[-/.] ?(\d\d?)[-/.] ?(?:\d{4}|\d\d)(?!\d)")


class Unreadable(Exception):
    """A value that cannot be used. The table adds where it is."""

    def __init__(self, value: object, problem: str) -> None:
        self.value, self.problem = value, problem


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.replace("\0", "").split()))


def means_blank(text: str) -> bool:
    """Whether the text is a blank where a number, a date or a yes or no is due."""
    return fold(text) in _BLANK_AMONG_NUMBERS


@dataclass(frozen=True, eq=False)
class Spelling:
    """How one column writes numbers and dates. Every part of a file shares the same answer."""

    own: Sequence[str] = ()  # the column's first cells
    neighbours: Callable[[], Iterable[str]] = tuple  # the first cells of every column
    everything: Callable[[], Iterable[str]] = tuple  # the whole column: read only when in doubt
    separator: str = ","
    encoding: Encoding = field(default_factory=Encoding)

    @cached_property
    def evident_mark(self) -> str | None:
        """The decimal mark, where the top of the file settles it."""
        shown = _agreed(map(_mark_shown, self.own)) or _agreed(map(_mark_shown, self.neighbours()))
        return shown or ("." if self.separator == "," else None)

    @cached_property
    def mark(self) -> str | None:
        shown = self.evident_mark or next(filter(None, map(_mark_shown, self.everything())), None)
        # Programs that write tabs use a point; a semicolon is a sign of a decimal comma.
        points_only = self.separator != ";" and not any("," in text for text in self.own)
        return shown or ("." if points_only else None)

    @cached_property
    def order(self) -> str | None:
        """Whether the "day" or the "month" comes first in a date that ends with its year."""
        shown = next(filter(None, map(_order_shown, self.everything())), None)
        return shown or _agreed(map(_order_shown, self.neighbours()))

    def number(self, text: str) -> tuple[float, str] | None:
        """The number and its unit (such as "$", "%" or ""), or None for other text."""
        found = numeral(text)
        if found is None:
            return None
        sign, digits = found["sign"] + found["inner"] + found["close"], found["digits"]
        if not digits.isdigit():
            readings = {mark: plain for mark in ".," if (plain := read_digits(digits, mark))}
            if len(set(readings.values())) > 1 and self.mark is None:
                raise Unreadable(text, _either_mark(readings))
            digits = readings.get(self.mark or next(iter(readings), "."), "")
        is_band = found["close"] == "-" and "." not in digits  # "50-" is ages; "50.00-" is a debit
        if not digits or is_band or sign not in ("", "+", "-", "()"):
            return None
        value = float(digits + (found["power"] or ""))
        unit = (found["before"] or "") + _singular((found["after"] or "").strip())
        return -value if sign in ("-", "()") else value, unit


def _singular(unit: str) -> str:
    """Days are a day, but "s" and "ms" are no plurals."""
    return unit.removesuffix("s") if len(unit) > 2 else unit


def _either_mark(readings: dict[str, str]) -> str:
    return (
        f"could be {' or '.join(readings.values())}. "
        "Save the table without thousands separators and with commas between columns, or as .xlsx"
    )


def _mark_shown(text: str) -> str | None:
    if ("." not in text and "," not in text) or (found := numeral(text)) is None:
        return None
    marks = [mark for mark in ".," if read_digits(found["digits"], mark)]
    if len(marks) == 2 and found["before"] in ("$", "£", "¥", "₩"):
        return "."
    return marks[0] if len(marks) == 1 else None


def _order_shown(text: str) -> str | None:
    found = _DAY_AND_MONTH.match(text)
    if found is None or (int(found[1]) > 12) == (int(found[2]) > 12):
        return None
    return "day" if int(found[1]) > 12 else "month"


def _agreed(votes: Iterable[str | None]) -> str | None:
    """What most of the first cells that show anything show."""
    cast = list(islice(filter(None, votes), 25))
    return max(sorted(set(cast)), key=cast.count, default=None)

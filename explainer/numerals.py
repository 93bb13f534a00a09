"""The one grammar of numbers as people type them, for reading tables and for writing lists."""

import re
import unicodedata
from functools import cache

_CURRENCY = r"[A-Z]{0,2}[$€£¥₩₹₽₺₫₪฿]|USD|EUR|GBP|JPY|KRW|CNY|CHF"
_NUMERAL = re.compile(
    rf"(?P<sign>[-+(]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<power>[eE][-+]?\d+)?"
    rf"(?P<after> ?(?:{_CURRENCY}|[%원円元])| [^\W\d_]+)? ?(?P<close>[-)]?)"
)
_PLAIN_SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'"})
_NO_GROUPING = str.maketrans("", "", ".,' ")


def numeral(text: str) -> re.Match[str] | None:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN_SIGNS)
    return _NUMERAL.fullmatch(text.strip())


def digits_pattern(mark: str) -> str:
    """A whole part, perhaps grouped, and a fraction. It means the same to pyarrow's RE2."""
    other = "," if mark == "." else r"\."
    return rf"(\d*|[1-9]\d{{0,2}}(?:(?:{other}\d\d)*[{other}' ]\d{{3}})+)(?:[{mark}](\d*))?"


@cache
def _digits(mark: str) -> re.Pattern[str]:
    return re.compile(digits_pattern(mark))


def read_digits(digits: str, mark: str) -> str | None:
    """As Python writes them, if they can be read with this decimal mark."""
    found = _digits(mark).fullmatch(digits)
    if found is None:
        return None
    whole, fraction = found[1].translate(_NO_GROUPING), found[2]
    return f"{whole}.{fraction}" if fraction else whole


def bare_parts(text: str) -> tuple[str, str, str, str] | None:
    """The whole part, mark, fraction and power of a number with no unit, grouping or padding."""
    found = numeral(text)
    if found is None or not text.isascii():
        return None
    power = found["power"] or ""
    whole, mark, fraction = found["digits"].partition("," if "," in found["digits"] else ".")
    is_bare = text.removeprefix("-") == found["digits"] + power
    is_plain = whole.isdigit() and (fraction.isdigit() or not mark)
    if not (is_bare and is_plain) or (whole.startswith("0") and whole != "0"):
        return None
    return whole, mark, fraction, power


def significant(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")

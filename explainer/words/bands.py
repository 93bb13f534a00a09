"""Categories that are ranges of a number, such as "25-34" and "65+", joined into one range."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_UNIT = r"(?P<unit> ?[^\W\d_][\w/]*|%)??"
_AT_THE_BOTTOM = re.compile(r"(?i)<|under |below |less than ")
_SHAPES = (
    rf"(?P<low>{_NUMBER}) ?(?:-|–|to) ?(?P<high>{_NUMBER}){_UNIT}",
    rf"(?P<low>{_NUMBER}){_UNIT}(?: ?\+| (?:or|and) (?:more|over|older|above))",
    rf"(?P<low>{_NUMBER})\+{_UNIT}",
)


class LabelledRange(NamedTuple):
    low: str
    high: str  # empty if it has no end
    unit: str


def joined_bands(labels: Sequence[str], left_out: Sequence[str]) -> LabelledRange | None:
    """None unless they are ranges in one unit that follow on, with none left out among them."""
    bands = list(filter(None, map(_band, labels)))
    units = {band.unit for band in bands} - {""}
    if len(bands) < max(len(labels), 2) or len(units) > 1:
        return None
    bands.sort(key=lambda band: _size(band.low))
    if not all(_follows(first, second) for first, second in pairwise(bands)):
        return None
    low, high = bands[0].low, bands[-1].high
    # Any other label that starts inside the range, such as "2" or "1-2", would be taken in.
    inner = (label for label in left_out if not _AT_THE_BOTTOM.match(label.strip()))
    starts = (_size(found[0]) for label in inner if (found := re.search(_NUMBER, label)))
    if any(_size(low) <= start < _size(high or "inf") for start in starts):
        return None
    return LabelledRange(low, high, "".join(units))


def _follows(first: LabelledRange, second: LabelledRange) -> bool:
    gaps = (0,) if "." in first.high + second.low else (0, 1)
    return bool(first.high) and _size(second.low) - _size(first.high) in gaps


def _band(label: str) -> LabelledRange | None:
    for shape in _SHAPES:
        if found := re.fullmatch(shape, label.strip()):
            band = LabelledRange(
                found["low"], found.groupdict().get("high", ""), found["unit"] or ""
            )
            return band if not band.high or _size(band.low) < _size(band.high) else None
    return None


def _size(number: str) -> float:
    return float(number.replace(",", ""))

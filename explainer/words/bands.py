"""Categories that are ranges of a number, such as "25-34" and "65+", joined into one range."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_UNIT = r"(?P<unit> ?[^\W\d_][\w/]*|%)??"
_SHAPES = (
    rf"(?P<low>{_NUMBER}) ?(?:-|–|to) ?(?P<high>{_NUMBER}){_UNIT}",
    rf"(?P<low>{_NUMBER}){_UNIT}(?: ?\+| (?:or|and) (?:more|over|older|above))",
)


class Band(NamedTuple):
    low: str
    high: str  # empty if it has no end
    unit: str


def joined_bands(labels: Sequence[str]) -> Band | None:
    """None unless each is a range, in one unit, that starts where the one before it ends."""
    bands = list(filter(None, map(_band, labels)))
    units = {band.unit for band in bands} - {""}
    if len(bands) < max(len(labels), 2) or len(units) > 1:
        return None
    bands.sort(key=lambda band: _size(band.low))
    if not all(a.high and 0 <= _size(b.low) - _size(a.high) <= 1 for a, b in pairwise(bands)):
        return None
    return Band(bands[0].low, bands[-1].high, "".join(units))


def _band(label: str) -> Band | None:
    for shape in _SHAPES:
        if found := re.fullmatch(shape, label.strip()):
            band = Band(found["low"], found.groupdict().get("high", ""), found["unit"] or "")
            return band if not band.high or _size(band.low) < _size(band.high) else None
    return None


def _size(number: str) -> float:
    return float(number.replace(",", ""))

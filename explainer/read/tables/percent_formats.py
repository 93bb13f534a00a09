"""Which cells of a workbook are shown as percentages. The library that loads it does not say."""

import re
from collections.abc import Iterable, Mapping

_BUILT_IN = {9: "0%", 10: "0.00%"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')


def percent_styles(formats: Iterable[int], codes: Mapping[int, str]) -> set[int]:
    """The positions among `formats`. A % in quotes is only a label, and multiplies nothing."""
    known = {**_BUILT_IN, **codes}
    shown = {number for number, code in known.items() if "%" in _LITERAL.sub("", code)}
    return {style for style, number in enumerate(formats) if number in shown}

"""LightGBM lists the labels of a frame's category columns, but not which columns those were.

They are taken to be those that it split as categories. A `categorical_feature` that was given by
hand may name other columns, and the file does not say whether one was.
"""

import json
import re
from typing import Any

from explainer.read.models.boosters.booster import PossibleCodes
from explainer.read.models.files.records import NeedsCode

_UNRECORDED = "a LightGBM model that does not record which columns have its categories"


def frame_categories(ranges: list[str], listed: str, tail: str) -> dict[int, list[Any]]:
    """`ranges` are the values that each column had, and `listed` is `categorical_feature`."""
    found = re.search(r"^pandas_categorical:(.*)$", tail, re.MULTILINE)
    lists = json.loads(found[1]) if found else None
    if not lists:
        return {}
    if re.fullmatch(r"\d+(,\d+)*", listed):
        coded = sorted(map(int, listed.split(",")))
    else:
        coded = [i for i, text in enumerate(ranges) if text != "none" and text[0] != "["]
    if len(coded) != len(lists) or not all(map(_can_hold, (ranges[i] for i in coded), lists)):
        raise NeedsCode(_UNRECORDED)
    return dict(zip(coded, lists, strict=True))


def _can_hold(seen: str, labels: list[Any]) -> bool:
    """Whether each code that a column was seen to have stands for one of the labels."""
    return seen == "none" or all(int(code) < len(labels) for code in re.findall(r"-?\d+", seen))


def possible_codes(
    ranges: list[str], categories: dict[int, list[Any]]
) -> tuple[PossibleCodes, ...]:
    """Text in a column of numbers is refused anyway, so only numbered labels could be misread."""
    found = []
    for labels in filter(None, map(_as_numbers, categories.values())):
        for feature, seen in enumerate(ranges):
            span = re.fullmatch(r"\[(\d+):(\d+)\]", seen)
            if span and int(span[2]) < len(labels):
                found.append(PossibleCodes(feature, int(span[2]), labels))
    if any(map(_is_undecidable, found)):
        raise NeedsCode(_UNRECORDED)
    return tuple(found)


def _as_numbers(labels: list[Any]) -> tuple[float, ...] | None:
    try:
        return tuple(map(float, labels))
    except (TypeError, ValueError):
        return None


def _is_undecidable(codes: PossibleCodes) -> bool:
    """Its range is just that of the codes, and a case could hold a label that is another's code."""
    count = len(codes.labels)
    is_shared = any(x != code and x in range(count) for code, x in enumerate(codes.labels))
    return codes.highest == count - 1 and is_shared

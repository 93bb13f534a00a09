"""The order that some sets of categories have of themselves: months, weekdays and bands."""

import re
from collections.abc import Sequence

_SEQUENCES = (
    "january february march april may june july august september october november december",
    "monday tuesday wednesday thursday friday saturday sunday",
    "월요일 화요일 수요일 목요일 금요일 토요일 일요일",
    "spring summer autumn fall winter",
    "none very_low low medium moderate middle high very_high",
    "very_poor poor fair average good very_good excellent",
    "small medium large",
)
_BAND = re.compile(r"(?P<under><|≤|under |less than |up to )?\D{0,10}?(?P<number>-?\d[\d,]*\.?\d*)")


def is_a_cycle(labels: Sequence[str]) -> bool:
    """All the months or all the weekdays, in their order."""
    starts = [label.strip().casefold()[:3] for label in labels]
    return any(starts == [word[:3] for word in each.split()] for each in _SEQUENCES[:3])


def natural_order(labels: Sequence[str]) -> list[str]:
    """The labels in that order, or none where they have no order."""
    if len(labels) < 3:
        return []
    keys = [label.strip().casefold().replace(" ", "_") for label in labels]
    for sequence in map(str.split, _SEQUENCES):
        places = {word[:3]: place for place, word in enumerate(sequence)}
        places |= {word: place for place, word in enumerate(sequence)}
        if all(key in places for key in keys):
            return sorted(labels, key=lambda label: places[keys[labels.index(label)]])
    bands = {label: found for label in labels if (found := _BAND.match(label.casefold()))}
    if len(bands) < len(labels):
        return []
    return sorted(
        labels, key=lambda x: (float(bands[x]["number"].replace(",", "")), not bands[x]["under"])
    )

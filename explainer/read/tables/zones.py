"""The time zone whose clock a column of dates shows, where its cells tell."""

import re
from datetime import datetime, timedelta, tzinfo

from explainer.model.schema import Zone
from explainer.read.tables.cells import Cells, TypedCells, between

_OFFSET = re.compile(r"(?i):\d\d(?:[.,]\d+)? ?(?:z|utc|gmt|([-+])([01]\d):?([0-5]\d)?)\s*$")


def zone_of(cells: Cells) -> Zone | None:
    """None also where the offsets differ, as they do in a CSV that spans summer time."""
    if isinstance(cells, TypedCells):
        return _named(getattr(cells.stored, "tz", None))
    if all(_zone_shown(label) is None for label in between(cells, 0, 1_000).coded.labels):
        return None
    zones = {_zone_shown(label) for label in cells.coded.labels} - {None}
    return zones.pop() if len(zones) == 1 else None


def _zone_shown(label: object) -> Zone | None:
    if isinstance(label, datetime):
        return _named(label.tzinfo)
    if not isinstance(label, str) or (found := _OFFSET.search(label)) is None:
        return None
    minutes = 60 * int(found[2] or 0) + int(found[3] or 0)
    return -minutes if found[1] == "-" else minutes


def _named(zone: tzinfo | None) -> Zone | None:
    if zone is None:
        return None
    if (offset := zone.utcoffset(None)) is not None:
        return offset // timedelta(minutes=1)
    return getattr(zone, "key", None) or getattr(zone, "zone", None)  # zoneinfo's, or pytz's

"""The time zone whose clock a column of dates shows, where its cells tell."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from explainer.errors import ExplainerError
from explainer.model.schema import Zone
from explainer.read.tables.cells import Cells, TypedCells, between, quoted

_OFFSET = re.compile(r"(?i):\d\d(?:[.,]\d+)? ?(?:z|utc|gmt|([-+])([01]\d):?([0-5]\d)?)\s*$")


def zone_of(cells: Cells) -> Zone | None:
    """None also where the offsets differ, as they do in a CSV that spans summer time."""
    if isinstance(cells, TypedCells):
        return _named(getattr(cells.stored, "tz", None))
    if all(_zone_shown(label) is None for label in between(cells, 0, 1_000).coded.labels):
        return None
    zones = {_zone_shown(label) for label in cells.coded.labels} - {None}
    return zones.pop() if len(zones) == 1 else None


def cells_in_zone(cells: Cells, zone: Zone) -> Cells:
    """Typed moments by that zone's clock. Any other cells stay as they are."""
    if not isinstance(cells, TypedCells) or getattr(cells.stored, "tz", None) is None:
        return cells
    return TypedCells(cells.stored.tz_convert(_rules_of(zone)).tz_localize(None).to_numpy())


def clock_in_zone(label: object, seconds: float, zone: Zone) -> float:
    """`seconds` are by the label's own clock, which stands if it shows no offset."""
    if isinstance(label, datetime):
        offset = label.utcoffset()
    else:
        offset = timedelta(minutes=own) if isinstance(own := _zone_shown(label), int) else None
    if offset is None:
        return seconds
    try:
        moment = datetime(1970, 1, 1, tzinfo=timezone(offset)) + timedelta(seconds=seconds)
        shift = (moment.astimezone(_rules_of(zone)).utcoffset() or timedelta()) - offset
    except OverflowError:  # the years 1 and 9999 stand for never
        return seconds
    return seconds + shift.total_seconds()


def _rules_of(zone: Zone) -> tzinfo:
    if isinstance(zone, int):
        return timezone(timedelta(minutes=zone))
    try:
        return ZoneInfo(zone)
    except (KeyError, ValueError, OSError):
        raise ExplainerError(
            f"The model learned times in the zone {quoted(zone)}, which is unknown here. "
            "Install or upgrade the package tzdata."
        ) from None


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

"""Dates as people write them."""

import re
from datetime import date, datetime, time

from explainer.read.tables.spelling import Spelling, Unreadable, fold

_EPOCH = datetime(1970, 1, 1)
_MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
_MONTH_NUMBERS = {
    name[:length]: number for number, name in enumerate(_MONTHS, 1) for length in (3, 4, 9)
}
_CLOCK = (
    r"(?:(?:t|,? )(?P<before>오전|오후)? ?(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d(?:[.,]\d+)?))? ?(?P<after>am|pm)? ?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?)?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FORMS = [
    re.compile(form + _CLOCK)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?(?P<day>\d\d?)\.?",
        r"(?P<year>\d{4})[년年] ?(?P<month>\d\d?)[월月] ?(?P<day>\d\d?)[일日]",
        r"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<next>\d\d?)(?P=mark) ?(?P<year>\d{4})",
        r"(?P<first>\d\d?)(?P<mark>/)(?P<next>\d\d?)/(?P<year>\d\d)",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- /]?(?P<month>[a-z]{{3,9}})[.,]?[- /]?{_YEAR}",
        rf"(?:[a-z]+, )?(?P<month>[a-z]{{3,9}})\.?[- ](?P<day>\d\d?)(?:st|nd|rd|th)?,?[- ]{_YEAR}",
    )
]
_PERIODS = [
    re.compile(form)
    for form in (
        r"(?P<year>\d{4})(?:[-/m]|[년年] ?)(?P<month>\d\d?)[월月]?",
        r"(?P<month>\d\d?|[a-z]{3,9})\.?[- /](?P<year>\d{4})",
        r"(?P<year>\d{4})[- /](?P<month>[a-z]{3,9})",
        r"(?P<year>\d{4})[- ]?q(?P<quarter>[1-4])",
        r"q(?P<quarter>[1-4])[- ]?(?P<year>\d{4})",
    )
]
_WEEK = re.compile(r"(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d")  # as pandas writes one


def seconds_of(moment: date) -> float:
    """Seconds since 1970 on the wall clock, whatever the time zone."""
    stamp = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
    return (stamp.replace(tzinfo=None) - _EPOCH).total_seconds()


def read_date(text: str, spelling: Spelling) -> float | None:
    """The date's seconds since 1970, or None for other text."""
    parts = _parts(text, _FORMS)
    if parts is None:
        return None
    day, month = _day_and_month(text, parts, spelling)
    year, is_short = int(parts["year"]), len(parts["year"]) == 2
    if is_short:
        year += 2000 if year < 69 else 1900  # as POSIX has it
    try:
        seconds = seconds_of(date(year, month, day))
    except ValueError:
        return None
    # "35" may be when a loan ends, or a year of birth. Next year is an ordinary due date.
    if is_short and year > date.today().year + 1:
        raise Unreadable(text, f"could be in {year - 100} or {year}. Write the years in full")
    return seconds + _time_of_day(parts)


def read_date_or_period(text: str, spelling: Spelling) -> float | None:
    """A week, month or quarter counts as its first day. Only for a column taken to hold dates."""
    if parts := _parts(text, _PERIODS):
        month = _month(parts["month"]) if "month" in parts else 3 * int(parts["quarter"]) - 2
        text = f"{parts['year']}-{month}-1"
    elif week := _WEEK.fullmatch(text):
        text = week[1]
    return read_date(text, spelling)


def _parts(text: str, forms: list[re.Pattern[str]]) -> dict[str, str] | None:
    folded = fold(text)
    for form in forms:
        if found := form.fullmatch(folded):
            return found.groupdict()
    return None


def _month(text: str) -> int:
    return int(text) if text.isdigit() else _MONTH_NUMBERS.get(text, 0)


def _day_and_month(text: str, parts: dict[str, str], spelling: Spelling) -> tuple[int, int]:
    if "month" in parts:
        return int(parts["day"]), _month(parts["month"])
    first, second = int(parts["first"]), int(parts["next"])
    order = spelling.order or ("day" if parts["mark"] == "." else None)
    if order is None and first != second and max(first, second) <= 12:
        raise Unreadable(
            text, "could have the day or the month first. Write the dates year first, as 2024-01-31"
        )
    return (second, first) if order == "month" else (first, second)


def _time_of_day(parts: dict[str, str]) -> float:
    hour = int(parts["hour"] or 0)
    if half := parts["before"] or parts["after"]:
        hour %= 12
        if half in ("pm", "오후"):
            hour += 12
    second = float((parts["second"] or "0").replace(",", "."))
    return hour * 3600 + int(parts["minute"] or 0) * 60 + second

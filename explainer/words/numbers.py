"""Numbers as people write them: no exponents, and never 0% or 100% unless exactly so."""

from decimal import Decimal
from math import floor, log10

import numpy as np

FINE_STEPS = 4  # so that figures 40 apart are whole, and those 4 apart have one decimal


def plain(number: float) -> str:
    """The shortest decimal that is this very float, with no separators."""
    return format(Decimal(repr(float(number) + 0.0)), "f").removesuffix(".0")


def times_a_hundred(number: float) -> float:
    """In decimal, so that 0.07 gives 7 and not 7.000000000000001."""
    return float(Decimal(repr(float(number))) * 100)


def with_commas(digits: str) -> str:
    whole, point, fraction = digits.removeprefix("-").partition(".")
    return f"{'-' * digits.startswith('-')}{int(whole):,}{point}{fraction}"


def approximately(number: float, digits: int = 3, spread: float = 0.0) -> float:
    """To some significant digits, of `spread` if that is smaller; whole units up to a million."""
    if not (size := min(abs(number), spread or abs(number))):
        return 0.0
    magnitude = floor(log10(size))
    return round(float(number), max(digits - 1 - magnitude, min(0, 5 - magnitude)))


def shared_decimals(number: float, spread: float, has_cents: bool) -> int | None:
    """The decimal places of figures that lie `spread` apart; None for one too small to show so."""
    decimals = max(1 - floor(log10(spread / FINE_STEPS)), 0)
    if 0 < abs(number) < 10 ** (1 - decimals) and number != round(number, decimals):
        decimals += 1  # one digit alone could make two errors look the same
    if decimals == 1 and has_cents:
        decimals = 2  # "$15.70" would claim cents that it does not have
    return decimals if not number or abs(number) >= 10**-decimals else None


def per_hundred(share: float, finer: bool = False) -> str:
    """Whole numbers in the middle of the range, and two telling digits towards either end."""
    points = 100 * float(share)
    nearest_end = min(abs(points), abs(100 - points))
    if share in (0, 1) or not nearest_end:
        return f"{points:.0f}"
    if nearest_end < 1:
        decimals = -floor(log10(nearest_end)) + (points < 50)
    else:
        decimals = int(finer or points < 10)
    return plain(round(points, decimals))


def per_hundred_pair(first: float, second: float) -> tuple[str, str]:
    """Two shares to be compared, with a decimal where whole numbers would hide the difference."""
    finer = first != second and per_hundred(first) == per_hundred(second)
    return per_hundred(first, finer), per_hundred(second, finer)


def percent(share: float) -> str:
    return f"{per_hundred(share)}%"


def exact_percent(share: float) -> str:
    """For a threshold, where rounding would move some cases to the other side."""
    return f"{plain(round(100 * share, 4))}%"


def moment(seconds: float) -> tuple[int, int, int, str]:
    """The year, month, day and, unless it is midnight, the time."""
    day, _, time = iso_moment(seconds).partition(" ")
    year, month, date = map(int, day.rsplit("-", 2))
    return year, month, date, time


def iso_moment(seconds: float) -> str:
    text = str(np.datetime64(round(seconds * 1e6), "us")).replace("T", " ")
    return text.removesuffix(".000000").removesuffix(":00").removesuffix(" 00:00")


def clock_time(hours: float) -> str:
    """14.7 as 14:42. Empty unless that is a whole minute, since a cut must stay exact."""
    minutes = round(60 * hours)
    return f"{minutes // 60}:{minutes % 60:02}" if abs(minutes - 60 * hours) < 1e-9 else ""

"""Excel keeps a date as a count of days, which is all that shows once its format is lost."""

import re
from datetime import date, timedelta

import numpy as np

from explainer.model.schema import Column, Floats, Kind

_DAY_ZERO = date(1899, 12, 30)
_ANY_YEARS, _RECENT_YEARS = (1920, 2100), (2000, 2040)
_DATE_NAME = re.compile(r"(?i:(^|[\W_])(date|datum|dob|dt)($|[\W_]))|[a-z]Date|날짜|일자")
FEWEST_DAYS = 13


def date_in_excel(number: float) -> date | None:
    return _DAY_ZERO + timedelta(int(number)) if _within(_ANY_YEARS, number, number) else None


def looks_like_days(column: Column, values: Floats) -> bool:
    """Amounts can lie in that range too, so this is only a reason to tell the analyst."""
    if column.kind is not Kind.NUMBER:
        return False
    ends = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if _DATE_NAME.search(column.name):
        return _within(_ANY_YEARS, *ends)
    if not _within(_RECENT_YEARS, *ends):
        return False
    days = np.unique(values[~np.isnan(values)])
    return len(days) >= FEWEST_DAYS and not (days % 1).any()


def _within(years: tuple[int, int], low: float, high: float) -> bool:
    first, last = ((date(year, 1, 1) - _DAY_ZERO).days for year in years)
    return first <= low and high < last

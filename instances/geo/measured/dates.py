"""Days and ranges of days, as users write them."""

import re
from datetime import date, datetime, timedelta
from typing import Any

from ...errors import InputError

MOST_DAYS = 4000
_RANGE = re.compile(r"(.+?)\.\.(.+?)(?:/\s*([1-9]\d{0,3}))?")
_YEARS = range(1900, 2200)


def parse_date(given: Any) -> date:
    if isinstance(given, datetime) and given.time() != datetime.min.time():
        raise InputError(f"the date {given} has a time of day; give that as start in the sites file")
    try:
        day = date.fromisoformat(
            given.strftime("%Y-%m-%d") if isinstance(given, date) else str(given).strip()
        )
    except ValueError:
        raise InputError(f"{given!r:.60} is not a date with the year first, such as 2024-07-15") from None
    if day.year not in _YEARS:
        raise InputError(f"the date {day} is not in the years {_YEARS[0]} to {_YEARS[-1]}")
    return day


def parse_dates(given: Any) -> list[date]:
    """A date, `FIRST..LAST` with both ends, `FIRST..LAST/N` for every N-th day, or several of those."""
    if isinstance(given, str):
        given = given.split(",")
    days: set[date] = set()
    for part in given if hasattr(given, "__iter__") else [given]:
        days.update(_days_of(part))
        if len(days) > MOST_DAYS:
            raise InputError(f"the dates come to more than {MOST_DAYS:,} days; split the study")
    return sorted(days)


def _days_of(part: Any) -> list[date]:
    if not (ends := _RANGE.fullmatch(str(part).strip())):
        return [parse_date(part)]
    first, last = parse_date(ends[1]), parse_date(ends[2])
    if last < first:
        raise InputError(f"the dates {part} end before they begin")
    return [first + timedelta(day) for day in range(0, (last - first).days + 1, int(ends[3] or 1))]

"""From a column of timestamps to UTC."""

import re
import warnings
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from ...arrays import Bools
from ...errors import InputError
from ...tables.table import Table

_SAMPLED_ROWS = 50
_UTC_HEADING = re.compile(r"(?<![a-z])(utc|gmt)(?![a-z]|\s*[-+\N{MINUS SIGN}]\s*\d)", re.IGNORECASE)
_END_OF_DAY = re.compile(r"(?<=[ T])24:00")
_EXAMPLES = '"UTC", "America/Chicago" or "-06:00"'


def time_zone(name: str) -> tzinfo:
    """A name in the IANA database, or a fixed offset."""
    try:
        if offset := re.fullmatch(r"(?:UTC)?([+-]\d\d:\d\d)", name):
            return datetime.strptime(offset[1], "%z").tzinfo or UTC
        # The database reads EST as one offset all year, though files that say so often keep summer time.
        if "/" in name:
            return ZoneInfo(name)
    except (ValueError, OSError, ZoneInfoNotFoundError):
        pass
    if name.upper() in ("UTC", "GMT"):
        return UTC
    raise InputError(f"the time zone {name!r} is not known; write one such as {_EXAMPLES}")


def utc_stamps(
    table: Table, column: str, time_format: str | None, zone: str | None
) -> "pd.Series[pd.Timestamp]":
    """Missing where a stamp may be either of the two hours that share its name when clocks go back."""
    words = table.words(column)
    table.refuse(words.isna(), column, "is no timestamp; remove the row or complete it")
    # Files that stamp the ends of intervals often close a day at 24:00, which pandas does not read.
    closing = words.str.contains(_END_OF_DAY)
    table = replace(
        table, cells=table.cells.assign(**{column: words.str.replace(_END_OF_DAY, "00:00", regex=True)})
    )
    stamps = _parse(table, column, time_format) + pd.to_timedelta(closing.astype(int), unit="D")
    if stamps.dt.tz is not None:
        return stamps
    if zone is None and not _UTC_HEADING.search(table.headings[column]):
        raise InputError(
            f"{table.source}, column {table.headings[column]}: the time zone is not known, since "
            f"{words.iloc[0]!r} has no UTC offset; set timezone to one such as {_EXAMPLES}"
        )
    return _localise(table, column, stamps, zone or "UTC")


def _localise(
    table: Table, column: str, stamps: "pd.Series[pd.Timestamp]", zone: str
) -> "pd.Series[pd.Timestamp]":
    def localised(in_summer: Bools | Literal["NaT"]) -> "pd.Series[pd.Timestamp]":
        return stamps.dt.tz_localize(time_zone(zone), in_summer, nonexistent="NaT").dt.tz_convert(UTC)

    repeats = stamps.groupby(stamps)
    newest_first = stamps.iloc[0] > stamps.iloc[-1]
    in_file_order = localised(repeats.cumcount(ascending=not newest_first).to_numpy() == 0)
    table.refuse(
        in_file_order.isna(),
        column,
        f"is no time in {zone}, where clocks went forward then; if the file keeps standard time all year, "
        'set timezone to its offset, such as "-06:00"',
    )
    return in_file_order.where(repeats.transform("size") == 2, localised("NaT"))


def _parse(table: Table, column: str, time_format: str | None) -> "pd.Series[pd.Timestamp]":
    """In UTC if the stamps have offsets, and otherwise with no zone."""
    words = table.words(column)
    if time_format is None and re.match(r"\d{4}-\d\d-\d\d($|[T ][\d:.]+ ?(Z|[+-][\d:]+)?$)", words.iloc[0]):
        return table.instants(column)
    readings = {each: _read(words, each) for each in ([time_format] if time_format else _formats(words))}
    example = 'set time_format, such as "%m/%d/%y %H:%M"'
    if not readings:
        table.refuse(words.notna(), column, f"is no date-time; write 2024-01-31 13:05, or {example}")
    best = max(readings, key=lambda each: readings[each].count())
    table.refuse(readings[best].isna(), column, f'does not fit "{best}"; mend it, or {example}')
    for other, stamps in readings.items():
        if stamps.notna().all():
            ambiguous = f'is an ambiguous date; set time_format to "{best}" or "{other}"'
            table.refuse(stamps != readings[best], column, ambiguous)
    return readings[best]


def _formats(words: "pd.Series[str]") -> list[str]:
    """What pandas makes of the first rows, with the month first and with the day first."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        guesses = [
            guess_datetime_format(word, dayfirst=day_first)
            for day_first in (False, True)
            for word in words.iloc[:_SAMPLED_ROWS]
        ]
    # Nobody writes the day between the year and the month.
    return [each for each in dict.fromkeys(guesses) if each and not re.match(r"%Y.?%d", each)]


def _read(words: "pd.Series[str]", time_format: str) -> "pd.Series[pd.Timestamp]":
    try:
        return pd.to_datetime(words, format=time_format, errors="coerce", utc="%z" in time_format.lower())
    except (ValueError, re.error) as error:
        raise InputError(f"the time_format {time_format!r} cannot be used: {error}") from None

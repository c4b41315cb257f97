"""Dry-bulb temperatures from an EnergyPlus weather file."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints
from ...errors import InputError, MissingDataError
from ...files import read_bytes
from ...tables.layout import Layout
from ...tables.table import Table
from .quantities import TEMPERATURE
from .timeline import HOUR_S, Timeline

_HEADER_LINES = 8
_OFFSET_FIELD = 8
_FIELDS = {"month": 1, "day": 2, "hour": 3, "dry bulb": 6}
_MISSING = 99.9


@dataclass(frozen=True)
class TypicalYear:
    """It serves for any year, since its months come from different ones."""

    source: str
    offset_s: int
    """Of local standard time from UTC."""
    celsius: Floats
    """By month, day and hour, each from 0. NaN where the file has none."""

    def means(self, edges: Ints) -> Floats:
        starts = np.arange(edges[0] - (edges[0] + self.offset_s) % HOUR_S, edges[-1], HOUR_S)
        local = pd.to_datetime(starts + self.offset_s, unit="s")
        values = self.celsius[local.month - 1, local.day - 1, local.hour]
        if np.isnan(values).any():
            hour = local[int(np.isnan(values).argmax())]
            raise MissingDataError(
                f"{self.source} has a gap in the horizon: there is no temperature for month {hour.month}, "
                f"day {hour.day}, hour {hour.hour + 1}"
            )
        return Timeline(self.source, starts, starts + HOUR_S, values).means(edges)


def read_epw(path: Path) -> TypicalYear:
    # Only the names in the header can be other than ASCII, and any byte is a Latin-1 character.
    rows = _rows(read_bytes(path).decode("latin-1"), path)
    offset_s = _offset_s(rows, path)
    table = _records(rows, path)
    position = []
    for column, most in (("month", 12), ("day", 31), ("hour", 24)):
        numbers = table.numbers(column)
        table.refuse(~np.isin(numbers, range(1, most + 1)), column, f"is not a whole number from 1 to {most}")
        position.append(numbers.astype(np.int64) - 1)
    repeated = pd.MultiIndex.from_arrays(position).duplicated()
    table.refuse(repeated, "hour", "comes twice on that day; give one year, with one record an hour")
    table.cells.loc[table.numbers("dry bulb") == _MISSING, "dry bulb"] = ""
    celsius = np.full((12, 31, 24), np.nan)
    celsius[tuple(position)] = TEMPERATURE.read(table, "dry bulb", "C")
    if np.isnan(celsius[1, 28]).all():
        celsius[1, 28] = celsius[1, 27]  # a typical year has no 29 February
    return TypicalYear(str(path), offset_s, celsius)


def _rows(text: str, path: Path) -> list[list[str]]:
    try:
        return list(csv.reader(io.StringIO(text, newline=""), quoting=csv.QUOTE_NONE))
    except csv.Error as error:
        raise InputError(f"{path}: not an EPW file ({error})") from None


def _offset_s(rows: list[list[str]], path: Path) -> int:
    if len(rows) <= _HEADER_LINES or "DATA PERIODS" not in "".join(rows[_HEADER_LINES - 1]).upper():
        raise InputError(
            f"{path}: not an EPW file, which has {_HEADER_LINES} lines from LOCATION to DATA PERIODS and "
            "then a line for each hour, separated by commas"
        )
    # From the right, because a place's name may hold a comma.
    location = ",".join(rows[0]).rstrip(", ").split(",")
    hours = pd.to_numeric(location[-2], errors="coerce") if len(location) > _OFFSET_FIELD + 1 else np.nan
    if not -12 <= hours <= 14:
        raise InputError(
            f"{path} row 1: the time zone is not known; field {_OFFSET_FIELD + 1} of the "
            f"{_OFFSET_FIELD + 2} in LOCATION must be the hours from UTC, such as -6.0"
        )
    return round(hours * HOUR_S)


def _records(rows: list[list[str]], path: Path) -> Table:
    cells = {}
    for number, row in enumerate(rows[_HEADER_LINES:], _HEADER_LINES + 1):
        # One more field shows that the temperature was not cut short.
        if len(row) > _FIELDS["dry bulb"] + 1:
            if any(row):
                cells[number] = [row[at] for at in _FIELDS.values()]
        elif "".join(row).strip():
            raise InputError(f"{path} row {number}: it has only {len(row)} fields; is the file truncated?")
    frame = pd.DataFrame(list(cells.values()), index=list(cells), columns=list(_FIELDS), dtype="str")
    return Table(str(path), Layout("weather", tuple(_FIELDS)), frame, {name: name for name in _FIELDS}, True)

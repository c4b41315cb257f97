"""A user's table, from a file or a DataFrame, read a column at a time."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike as OsPathLike
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ids, Ints
from ..errors import InputError
from ..files import PathLike
from .csv_file import read_csv
from .guard import unguard_text
from .layout import Layout

Source: TypeAlias = PathLike | pd.DataFrame | Mapping[str, Any]

_NO_VALUE = ("", "na", "n/a", "#n/a", "nan", "null", "none")
_DECIMAL_COMMA = r"[+-]?\d*,\d+(?:[eE][+-]?\d+)?"
_COMMA_OR_THOUSANDS = r"[+-]?[1-9]\d{0,2},\d{3}"
_DATE = re.compile(r"\s*\d{1,4}([-/.]\d\d?[-/.]|[ -][A-Za-z]{3,}[ -])\d")
_ISO_DATE = r"\d{4}\D"
_UTC_OFFSET = r":\d\d(?:\.\d+)?\s*(?:Z|[+-]\d\d(?::?\d\d)?)$"


def read_table(source: Source, *layouts: Layout, limit: int | None = None) -> "Table":
    """Read a table that has one of `layouts`, or the first `limit` rows of a file."""
    if isinstance(source, str | OsPathLike):
        header, located, frame = read_csv(source, layouts, limit)
        name, layout, headings = str(source), header.layout, header.headings
    else:
        name = f"the {layouts[0].name} table"
        frame = _numbered_frame(source, name)
        headings = [str(heading) for heading in frame.columns]
        layout = max(layouts, key=lambda each: len(each.matches(headings)))
        located = layout.locate(headings, name)
    return Table(
        source=name,
        layout=layout,
        cells=pd.DataFrame({column: frame.iloc[:, at] for column, at in located.items()}, copy=False),
        headings={column: headings[at].strip() for column, at in located.items()},
        from_file=isinstance(source, str | OsPathLike),
    )


def _numbered_frame(source: object, name: str) -> pd.DataFrame:
    if not isinstance(source, pd.DataFrame | Mapping):
        raise InputError(f"{name} must be a path, a DataFrame or a dict of columns, not {source!r:.60}")
    try:
        frame = pd.DataFrame(source if isinstance(source, pd.DataFrame) else dict(source))
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


@dataclass(frozen=True)
class Table:
    source: str
    layout: Layout
    cells: pd.DataFrame
    """Our columns, indexed by the row numbers that the user sees."""
    headings: Mapping[str, str]
    """What the user calls each of them."""
    from_file: bool

    def __len__(self) -> int:
        return len(self.cells)

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    def refuse(self, bad: "Bools | pd.Series[bool]", column: str, message: str) -> None:
        """Raise for the first row that is `bad`, if there is one."""
        if bad.any():
            position = int(np.argmax(bad))
            cell = self.cells[column].iloc[position]
            value = "a blank" if pd.isna(cell) else f"{str(cell)!r:.60}"
            heading = self.headings[column]
            raise InputError(
                f"{self.source} row {self.cells.index[position]}, column {heading}: {value} {message}"
            )

    def text(self, column: str) -> list[str]:
        """Ids as typed. A file's lose the spaces round them, and the guard that `write_table` adds."""
        cells = self.cells[column].to_numpy(object, na_value="").tolist()
        if self.from_file:
            stripped = list(map(str.strip, cells))
            return list(map(unguard_text, stripped)) if "'" in "".join(stripped) else stripped
        return [cell if isinstance(cell, str) else _as_text(cell) for cell in cells]

    def positions(self, column: str, ids: Ids) -> Ints:
        """Where each cell stands among `ids`, or -1."""
        names, known = self.text(column), ids.tolist()
        position_of = dict(zip(known, range(len(known)), strict=True))
        found = np.array([position_of.get(name, -1) for name in names], np.int64)
        if (found < 0).any():
            # An id that ends in a space loses it in a file.
            position_of = {name.rstrip(): at for name, at in position_of.items()} | position_of
            for row in np.flatnonzero(found < 0).tolist():
                found[row] = position_of.get(_as_typed(names[row]), -1)
        return found

    def numbers(self, column: str) -> Floats:
        """NaN where a cell is blank."""
        cells = self.cells[column]
        if cells.dtype.kind == "m":
            cells = cells.dt.total_seconds()
        if cells.dtype.kind in "iuf":
            return cells.to_numpy(np.float64, na_value=np.nan)
        words = self.words(column).str.replace("\N{MINUS SIGN}", "-")
        if self._has_decimal_commas:
            mixed = "has a point, though the table has decimal commas; write all numbers as 1234.5"
            self.refuse(words.str.contains(".", regex=False), column, mixed)
            words = words.str.replace(",", ".")
        else:
            unclear = "may have a decimal comma or a thousands separator; write 1.234 or 1234"
            self.refuse(words.str.fullmatch(_COMMA_OR_THOUSANDS), column, unclear)
        try:
            return words.to_numpy(object, na_value=np.nan).astype(np.float64)
        except ValueError:
            bad = np.array([not _is_number(word) for word in words])
            self.refuse(bad, column, "is not a number; write one such as 1234.5, with no unit or separators")
            raise

    def has_instants(self, column: str) -> bool:
        """Whether the column holds date-times rather than seconds."""
        cells = self.cells[column]
        if cells.dtype.kind != "O":
            return cells.dtype.kind == "M"
        return any(_DATE.match(word) for word in self.words(column).dropna().iloc[:1])

    def instants(self, column: str) -> "pd.Series[pd.Timestamp]":
        """Date-times: in UTC if they have offsets, and otherwise with no zone."""
        cells = self.cells[column]
        if cells.dtype.kind == "M":
            return cells
        words = self.words(column)
        instants = pd.to_datetime(words, format="ISO8601", utc=True, errors="coerce")
        unclear = words.notna() & (instants.isna() | ~words.str.match(_ISO_DATE))
        self.refuse(unclear, column, "is not a date-time with the year first; write 2024-01-31 13:05:00")
        zoned = words.str.contains(_UTC_OFFSET)
        if not zoned.any():
            return instants.dt.tz_localize(None)
        self.refuse(words.notna() & ~zoned, column, "has no UTC offset, though other rows do; add it")
        return instants

    def seconds_since(self, origin: "pd.Timestamp | pd.Series[pd.Timestamp]", column: str) -> Floats:
        try:
            elapsed = self.instants(column) - origin
        except TypeError:
            raise InputError(
                f"{self.source}, column {column}: give these date-times and the arrivals both with UTC "
                "offsets, or both without"
            ) from None
        return np.asarray(elapsed / pd.Timedelta(seconds=1), np.float64)

    def words(self, column: str) -> "pd.Series[str]":
        """The cells as stripped text, missing where they are blank or say so."""
        words = self.cells[column].astype("str").str.strip()
        return words.mask(words.str.lower().isin(_NO_VALUE))

    @cached_property
    def _has_decimal_commas(self) -> bool:
        """Some number, such as 1,5, can be read in no other way."""
        for column in self.cells:
            if column not in self.layout.text and self.cells[column].dtype.kind == "O":
                words = self.words(str(column))
                if (words.str.fullmatch(_DECIMAL_COMMA) & ~words.str.fullmatch(_COMMA_OR_THOUSANDS)).any():
                    return True
        return False


def _as_text(cell: Any) -> str:
    # One blank is enough for pandas to turn whole-number ids into floats.
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _as_typed(name: str) -> str:
    """Undo what passing through pandas or NumPy does to an id: 3 becomes 3.0, and our guard stays on."""
    if "." in name and _is_number(name) and float(name).is_integer():
        return _as_text(float(name))
    return unguard_text(name)


def _is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True

"""What a series can measure, and in which units."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ...tables.table import Table


class Unit(NamedTuple):
    scale: float
    zero: float = 0.0
    heading: str | None = None
    """A pattern. A heading that has it states this unit."""


class Quantity(NamedTuple):
    name: str
    units: Mapping[str, Unit]
    """The first is ours. Of those that a heading could state, the earlier wins."""
    lowest: float
    highest: float
    """Values beyond these are marks for missing data, or in another unit."""

    def read(self, table: Table, column: str, unit_name: str | None) -> Floats:
        """A column in our unit, NaN where it is blank."""
        ours = next(iter(self.units))
        unit_name = unit_name or self._stated_by(table.headings[column]) or ours
        unit = self.unit(unit_name)
        values = (table.numbers(column) - unit.zero) * unit.scale
        table.refuse(
            (values < self.lowest) | (values > self.highest),
            column,
            f"in {unit_name} is no {self.name} between {self.lowest:,g} and {self.highest:,g} {ours}; set "
            f"unit to one of {', '.join(self.units)}, or blank the cell if it marks missing data",
        )
        return np.asarray(values)

    def unit(self, name: str) -> Unit:
        for known, unit in self.units.items():
            if known.casefold() == name.casefold().lstrip("°"):
                return unit
        raise InputError(f"the unit of a {self.name} is one of {', '.join(self.units)}, not {name!r}")

    def _stated_by(self, heading: str) -> str | None:
        for name, unit in self.units.items():
            if unit.heading and re.search(unit.heading, heading, re.IGNORECASE):
                return name
        return None


def _word(pattern: str) -> str:
    """Unlike a word boundary, this takes an underscore or a digit as the end of a word."""
    return rf"(?<![a-z])(?:{pattern})(?![a-z])"


PRICE = Quantity(
    "price",
    {
        "$/MWh": Unit(1),
        "cents/kWh": Unit(10, heading=_word("cents?|ct|c|¢") + ".*kwh"),
        "$/kWh": Unit(1000, heading="kwh"),
    },
    -5_000,
    50_000,
)
TEMPERATURE = Quantity(
    "temperature",
    {
        "C": Unit(1),
        "F": Unit(5 / 9, 32, _word("fahrenheit|(?:deg)?f|tmpf|tempf")),
        "K": Unit(1, 273.15, _word("kelvin|k")),
    },
    -70,
    60,
)
CARBON = Quantity(
    "carbon",
    {
        "g/kWh": Unit(1),
        "kg/MWh": Unit(1),
        "kg/kWh": Unit(1000, heading=r"(?<![a-z])kg.*kwh"),
        "t/MWh": Unit(1000, heading=_word("t|tco|tonnes?") + ".*mwh"),
        "lb/MWh": Unit(0.45359237, heading=r"(?<![a-z])lb.*mwh"),
    },
    0,
    3000,
)

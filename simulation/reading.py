"""What the problems' schedule readers share."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ..instances.arrays import Ids, Ints
from ..instances.tables.assembly import read_tables
from ..instances.tables.layout import Layout
from ..instances.tables.table import Source, Table
from .problem import Violation


@dataclass(frozen=True)
class ScheduleFile:
    """A reader takes an instance and this, and returns a schedule and the rules that the file breaks."""

    source: Source
    headings: Mapping[str, str]
    tolerance_s: float

    def read(self, layout: Layout) -> Table:
        return read_tables({layout.name: self.source}, {layout.name: layout}, self.headings)[layout.name]


def unknown_ids(
    table: Table, thing: Ints, place: Ints, thing_ids: Ids, place_ids: Ids
) -> Iterator[Violation]:
    """The rows whose task or item, or whose machine or knapsack, was not found. A blank place is no fault."""
    thing_noun, place_noun = table.layout.text
    things, places = table.text(thing_noun), table.text(place_noun)
    for at in np.flatnonzero((thing < 0) | (place < 0)).tolist():
        where, name = f"row {table.cells.index[at]}", things[at]
        if thing[at] < 0:
            message = f"{where}: there is no {thing_noun} {name!r}; ids are like {thing_ids[0]!r}"
            yield Violation(f"unknown-{thing_noun}", name, message)
        elif places[at]:
            absent = f"there is no {place_noun} {places[at]!r} for {thing_noun} {name}"
            yield Violation(
                f"unknown-{place_noun}", name, f"{where}: {absent}; ids are like {place_ids[0]!r}"
            )

"""A value that is constant over intervals of UTC time, and its means over slots."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Protocol

import numpy as np

from ...arrays import Floats, Ints
from ...errors import MissingDataError

HOUR_S = 3600


class Series(Protocol):
    def means(self, edges: Ints) -> Floats:
        """The mean between each edge and the next. Edges are seconds since 1970 in UTC."""


@dataclass(frozen=True)
class Timeline:
    source: str
    starts: Ints
    ends: Ints
    """Of rising intervals that do not overlap, in seconds since 1970 in UTC."""
    values: Floats

    def means(self, edges: Ints) -> Floats:
        touching = slice(
            np.searchsorted(self.ends, edges[0], "right"), np.searchsorted(self.starts, edges[-1], "left")
        )
        self._require_cover(touching, edges[0], edges[-1])
        knots = np.append(self.starts[touching][0], self.ends[touching]) - edges[0]
        integral = np.append(0, np.cumsum(self.values[touching] * np.diff(knots)))
        # Rounding gives back the very value of the file to a slot that lies inside one interval.
        means: Floats = (np.diff(np.interp(edges - edges[0], knots, integral)) / np.diff(edges)).round(8)
        return means

    def _require_cover(self, touching: slice, start: int, end: int) -> None:
        horizon = f"the horizon ({_span(start, end)})"
        if start < self.starts[0] or end > self.ends[-1]:
            raise MissingDataError(
                f"{self.source} does not cover {horizon}: it runs from {_span(self.starts[0], self.ends[-1])}"
            )
        reached = np.append(start, self.ends[touching])
        resumed = np.append(self.starts[touching], end)
        if (gaps := np.flatnonzero(resumed > reached)).size:
            after = touching.start + gaps[0]
            raise MissingDataError(
                f"{self.source} has a gap in {horizon}: there is no value from "
                f"{_span(self.ends[after - 1], self.starts[after])}"
            )


def _clock(seconds: int) -> str:
    return f"{datetime.fromtimestamp(int(seconds), UTC):%Y-%m-%d %H:%M}"


def _span(start: int, end: int) -> str:
    return f"{_clock(start)} to {_clock(end)} UTC"

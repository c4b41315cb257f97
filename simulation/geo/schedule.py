"""The decisions of a `geo` schedule."""

from typing import NamedTuple

from ...instances.arrays import Ints

NEVER = -1
"""The start or the end of what did not start or end."""


class Controls(NamedTuple):
    """Zones by slots. The weather decides whether `fan` or `set_point` counts."""

    cores: Ints
    """Active cores."""
    level: Ints
    """A position in `physics.FREQUENCIES`."""
    fan: Ints
    """A step from 0 to 20."""
    set_point: Ints
    """Whole degrees from 18 to 27."""


class GeoSchedule(NamedTuple):
    """Sites and zones are positions in the instance."""

    site: Ints
    """Of each task."""
    zone: Ints
    """Of each subtask. It does not count for one that never starts."""
    start: Ints
    """Each subtask's first slot, or `NEVER`."""
    controls: Controls

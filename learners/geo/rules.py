"""Who plays the two-layer game, and its options."""

import math

from pydantic import Field

from ...instances.geo.instance import GeoInstance
from ...instances.geo.sites import FULL_ZONE_CORES
from ...simulation.geo.forecast import ForecastOptions

GLOBAL, SCHEDULER, REGULATOR = "global", "scheduler", "regulator"
ACTORS = {GLOBAL: ("site",), SCHEDULER: ("zone", "start"), REGULATOR: ("cores", "level", "cooling")}
"""The kinds of choice that each actor makes."""
CASES = {1: (GLOBAL, SCHEDULER, REGULATOR), 2: (GLOBAL, SCHEDULER), 3: (SCHEDULER,)}
_TOP_TASKS, _TOP_SUBTASKS, _PAPER_CORES = 64, 256, 9 * FULL_ZONE_CORES


class Sight(ForecastOptions):
    """What the agents are shown. A policy can run under other values than it was trained with."""

    top_tasks: int | None = Field(None, ge=1, le=100_000)
    """Tasks decided in a slot; the less pressing stay at their origin. Default: 64, more for large sites."""
    top_subtasks: int | None = Field(None, ge=1, le=100_000)
    """Subtasks that a site decides in a slot; the less pressing start at once. Default: 256, likewise."""

    def tops(self, instance: GeoInstance) -> tuple[int, int]:
        """`top_tasks` and `top_subtasks`. The defaults grow with the cores, as the load would."""
        scale = math.ceil(instance.zones.cores.sum() / _PAPER_CORES)
        return self.top_tasks or _TOP_TASKS * scale, self.top_subtasks or _TOP_SUBTASKS * scale


class Rules(Sight):
    case: int = Field(1, ge=1, le=3)
    """The paper's case. 2 has the controls of `static` and no regulation; 3 has no global agent either."""
    start_speed: float = Field(0.8, ge=0.6, le=1)
    """In Case 1, the latest start is on time at this frequency. One later start speeds up its whole zone."""
    bandwidth_weight: float = Field(0.01, ge=0)
    """In the global reward: of the bandwidth of refused moves, as a share of all links."""
    balance_weight: float = Field(0.01, ge=0)
    """In the global reward: of the variance of the sites' load."""
    safety_weight: float = Field(0.001, ge=0)
    """In a site's reward: of the shares of cores and of fan speed that the safety layer had to add."""

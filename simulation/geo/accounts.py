"""What a run costs."""

from typing import NamedTuple

import numpy as np

from ...instances.arrays import Floats, Ints
from ...instances.geo.horizon import SLOT_HOURS
from .physics import COLDEST_C, HOTTEST_C, TEMPERATURE_TOLERANCE
from .schedule import NEVER
from .state import State, Trace
from .world import World

MWH_PER_KW = SLOT_HOURS / 1000
"""Over one slot."""


class Bill(NamedTuple):
    """In dollars, at the world's prices."""

    it: float
    """With the auxiliary power that IT brings."""
    cooling: float
    transfer: float
    sla: float


def by_site(world: World, by_zone: Floats | Ints) -> Floats:
    summed: Floats = np.add.reduceat(by_zone, world.sites.zone_start[:-1], dtype=np.float64)
    return summed


def site_power(world: World, trace: Trace) -> tuple[Floats, Floats]:
    """Sites by slots, in kW: IT with its auxiliary power, and cooling."""
    return (1 + world.sites.aux[:, None]) * by_site(world, trace.it_kw), by_site(world, trace.cooling_kw)


def task_ends(world: World, end: Ints) -> Ints:
    """Each task's last slot, or `NEVER`, from those of its subtasks."""
    first = world.graph.subtask_start[:-1]
    return np.where(np.minimum.reduceat(end, first) == NEVER, NEVER, np.maximum.reduceat(end, first))


def sla_violations(world: World, end: Ints) -> Ints:
    """Of each task: 1 if it is late, and 2 if it never ends."""
    last = task_ends(world, end)
    return np.where(last == NEVER, 2, last >= world.tasks.deadline)


def bill(world: World, trace: Trace, site: Ints, end: Ints) -> Bill:
    it_kw, cooling_kw = site_power(world, trace)
    return Bill(
        it=float((world.price * it_kw).sum() * MWH_PER_KW),
        cooling=float((world.price * cooling_kw).sum() * MWH_PER_KW),
        transfer=world.tariff.transfer_price * float(world.tasks.megabytes[site != world.tasks.origin].sum()),
        sla=world.tariff.violation_price * int(sla_violations(world, end).sum()),
    )


def degrees_outside(trace: Trace) -> Floats:
    """Zones by slots: how far each room is beyond its limits and their tolerance."""
    beyond = np.maximum(trace.temperature - HOTTEST_C, COLDEST_C - trace.temperature)
    return np.where(beyond > TEMPERATURE_TOLERANCE, beyond, 0.0)


def objective_value(world: World, state: State) -> float:
    """Of a dispatched plan, for a search. Infinite if a room left its limits."""
    if degrees_outside(state.trace).any():
        return np.inf
    return sum(bill(world, state.trace, state.schedule.site, state.progress.end))

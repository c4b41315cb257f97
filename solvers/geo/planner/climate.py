"""Active cores, fan steps and set points for given loads and levels, by a search over room temperatures."""

from typing import NamedTuple

import numpy as np

from ....instances.arrays import Floats, Ints
from ....instances.geo.sites import Zones
from ....simulation.compiled import in_place
from ....simulation.geo.physics import COLDEST_C, FULL_FAN, HOTTEST_C, Room, cool, it_power
from ....simulation.geo.schedule import Controls
from ..outlook import Outlook

_BANDS = 54
_LIMIT_SLACK = 1e-9
_COST, _TEMPERATURE, _RANK = range(3)
_FROM, _CORES, _CONTROL = range(3)


class _Course(NamedTuple):
    """One zone, by slots."""

    zones: Zones
    zone: int
    aux: float
    free_cooling_c: float
    kw_cost: Floats
    outdoor_c: Floats
    warmth: Floats
    """What a degree after the slot will cost. It ranks the paths into one band."""
    running: Ints
    level: Ints
    """From the slot before the first."""


class _Paths(NamedTuple):
    """Slots by states: the cheapest path found into a band of temperature, with all cores on or not."""

    values: Floats
    choices: Ints


def choose_controls(outlook: Outlook, zone: int, warmth: Floats, running: Ints, controls: Controls) -> bool:
    """Write a zone's other controls, given its levels. Returns whether its room stays within its limits."""
    site, rooms, shape = outlook.zones.site[zone], outlook.rooms, (outlook.slots + 1, 2 * _BANDS + 2)
    course = _Course(
        outlook.zones,
        zone,
        outlook.sites.aux[site],
        outlook.sites.free_cooling_c[site],
        outlook.kw_cost[site],
        outlook.outdoor_c[site],
        np.append(warmth[:-1], 0),
        running,
        np.append(rooms.level[zone], controls.level[zone]),
    )
    paths = _Paths(np.full((*shape, 3), np.inf), np.zeros((*shape, 3), np.int64))
    paths.values[0, 0], paths.choices[0, 0, _CORES] = (0, rooms.temperature[zone], 0), rooms.cores[zone]
    return _search(course, paths, controls)


@in_place
def _search(course: _Course, paths: _Paths, controls: Controls) -> bool:
    slots, states = len(course.running), paths.values.shape[1]
    for slot in range(slots):
        for state in range(states):
            if paths.values[slot, state, _COST] < np.inf:
                _extend(course, paths, slot, state)
    state = 0
    for other in range(states):
        if paths.values[slots, other, _COST] < paths.values[slots, state, _COST]:
            state = other
    if paths.values[slots, state, _COST] == np.inf:
        return False
    for slot in range(slots - 1, -1, -1):
        choice, is_free = paths.choices[slot + 1, state], course.outdoor_c[slot] <= course.free_cooling_c
        controls.cores[course.zone, slot], state = choice[_CORES], choice[_FROM]
        controls.fan[course.zone, slot] = choice[_CONTROL] if is_free else 0
        controls.set_point[course.zone, slot] = HOTTEST_C if is_free else COLDEST_C + choice[_CONTROL]
    return True


@in_place
def _extend(course: _Course, paths: _Paths, slot: int, state: int) -> None:
    zones, zone, outdoor_c = course.zones, course.zone, course.outdoor_c[slot]
    values, before = paths.values[slot, state], paths.choices[slot, state, _CORES]
    is_free, running = outdoor_c <= course.free_cooling_c, course.running[slot]
    room = Room(zones, zone, outdoor_c, is_free, values[_TEMPERATURE], before, course.level[slot], running)
    for all_on in range(2):
        cores = zones.cores[zone] if all_on else zones.fixed_cores[zone] + running
        it_kw = it_power(room, cores, course.level[slot + 1])
        for control in range(FULL_FAN + 1 if is_free else HOTTEST_C - COLDEST_C + 1):
            after, cooling_kw = cool(room, it_kw, control, COLDEST_C + control)
            if not COLDEST_C - _LIMIT_SLACK <= after <= HOTTEST_C + _LIMIT_SLACK:
                continue
            cost = values[_COST] + course.kw_cost[slot] * ((1 + course.aux) * it_kw + cooling_kw)
            band = 2 * int((after - COLDEST_C) * _BANDS / (HOTTEST_C - COLDEST_C) + 0.999) + all_on
            best, choice = paths.values[slot + 1, band], paths.choices[slot + 1, band]
            rank = cost + course.warmth[slot] * after
            if rank < best[_RANK]:
                best[_COST], best[_TEMPERATURE], best[_RANK] = cost, after, rank
                choice[_FROM], choice[_CORES], choice[_CONTROL] = state, cores, control

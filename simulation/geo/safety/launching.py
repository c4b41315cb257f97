"""Starts and zones for the subtasks that are ready. One that can wait no longer starts, wished or not."""

from typing import NamedTuple

import numpy as np

from ....instances.arrays import Bools, Floats, Ints
from ...compiled import in_place, kernel
from ..physics import FREQUENCIES, FULL_SPEED, HOTTEST_C, slots_needed
from ..plan import AUTO, Caution, Plan
from ..state import START, ZONE, State, keep_unset, push
from ..world import World
from .admission import is_crowded

_URGENT = -1e15
"""Added to a latest start, this ranks before any priority."""
_HEATWAVE_C = 45.0
_NO_ZONE = -1


class _Turn(NamedTuple):
    slot: int
    caution: Caution
    hurried: Bools
    """Each site: it is crowded, or an urgent subtask found no cores."""
    usable: Ints
    """Each zone: the cores that subtasks may hold."""


@kernel
def launch(world: World, state: State, plan: Plan, caution: Caution, slot: int) -> Bools:
    """Returns the sites that are in a hurry, and so must run at full speed."""
    turn = _Turn(
        slot, caution, np.zeros(len(state.backlog), np.bool_), np.zeros(len(world.zones.site), np.int64)
    )
    candidates, rank = np.empty(state.ready.size[0], np.int64), np.empty(state.ready.size[0])
    count = _list_candidates(world, state, plan, turn, candidates, rank)
    _start_in_order(world, state, plan, turn, candidates, np.argsort(rank[:count], kind="mergesort"))
    return turn.hurried


@in_place
def _list_candidates(
    world: World, state: State, plan: Plan, turn: _Turn, candidates: Ints, rank: Floats
) -> int:
    for site in range(len(turn.hurried)):
        turn.hurried[site] = is_crowded(world, state, turn.caution, site)
    count = 0
    for subtask in state.ready.members[: state.ready.size[0]]:
        task = world.subtasks.task[subtask]
        path = state.progress.length[subtask] + state.progress.tail[subtask]
        if turn.slot + path > state.due[task]:
            state.due[task] = world.price.shape[1]
        slack = state.due[task] - path - turn.slot
        is_urgent = slack <= turn.caution.margin_slots
        if is_urgent or plan.start[subtask] <= turn.slot or turn.hurried[state.schedule.site[task]]:
            candidates[count] = subtask
            rank[count] = _URGENT + slack if is_urgent and slack >= 0 else plan.priority[subtask]
            count += 1
    return count


@in_place
def _start_in_order(
    world: World, state: State, plan: Plan, turn: _Turn, candidates: Ints, order: Ints
) -> None:
    for zone in range(len(turn.usable)):
        turn.usable[zone] = _usable_cores(world, zone, turn.slot)
    for place in order:
        subtask = candidates[place]
        task, wished = world.subtasks.task[subtask], plan.zone[subtask]
        site = state.schedule.site[task]
        slots_left = state.due[task] - state.progress.tail[subtask] - turn.slot
        zone = _safe_zone(world, state.rooms.running, turn.usable, subtask, site, wished, slots_left)
        if zone == _NO_ZONE:
            state.repairs[START] += plan.start[subtask] <= turn.slot
            if 0 <= slots_left - state.progress.length[subtask] <= turn.caution.margin_slots:
                turn.hurried[site] = True
            continue
        state.repairs[START] += turn.slot < plan.start[subtask]
        state.repairs[ZONE] += wished != AUTO and zone != wished
        state.schedule.zone[subtask], state.schedule.start[subtask] = zone, turn.slot
        state.rooms.running[zone] += world.subtasks.cores[subtask]
        push(state.running, subtask)
    keep_unset(state.ready, state.schedule.start)


@in_place
def _safe_zone(
    world: World, running: Ints, usable: Ints, subtask: int, site: int, wished: int, slots_left: int
) -> int:
    """Among the site's zones with room: one that is fast enough, then the wished, then the least loaded."""
    zones, cores, work = world.zones, world.subtasks.cores[subtask], world.subtasks.work[subtask]
    best, least = _NO_ZONE, np.inf
    for zone in range(world.sites.zone_start[site], world.sites.zone_start[site + 1]):
        if running[zone] + cores <= usable[zone]:
            lateness = max(0, slots_needed(work, cores, zones.ghz[zone], FULL_SPEED) - slots_left)
            load = -1.0 if zone == wished else (zones.fixed_cores[zone] + running[zone]) / zones.cores[zone]
            if 3 * lateness + load < least:
                best, least = zone, 3 * lateness + load
    return best


@in_place
def _usable_cores(world: World, zone: int, slot: int) -> int:
    """No more than the cooling can bear for good at the lowest frequency, since a subtask cannot be stopped.

    The weather may turn, so the other cooling mode counts too, unless it cannot even bear the fixed cores.
    """
    zones, site = world.zones, world.zones.site[zone]
    outdoor_c, threshold_c = world.outdoor_c[site, slot], world.sites.free_cooling_c[site]
    leak, fixed_kw = zones.leak_kw_per_k[zone], zones.fixed_cores[zone] * zones.peak_kw[zone]
    by_fans = (zones.exchange_kw_per_k[zone] + leak) * (HOTTEST_C - threshold_c) - fixed_kw
    by_chiller = zones.chiller_kw[zone] - leak * (max(outdoor_c, _HEATWAVE_C) - HOTTEST_C) - fixed_kw
    if outdoor_c <= threshold_c:
        spare_kw = (zones.exchange_kw_per_k[zone] + leak) * (HOTTEST_C - outdoor_c) - fixed_kw
    else:
        spare_kw = zones.chiller_kw[zone] - leak * (outdoor_c - HOTTEST_C) - fixed_kw
    for other_kw in (by_fans, by_chiller):
        if other_kw > 0:
            spare_kw = min(spare_kw, other_kw)
    idle_kw = zones.idle_kw[zone]
    core_kw = idle_kw + zones.core_switch_kw[zone] + (zones.peak_kw[zone] - idle_kw) * FREQUENCIES[0] ** 3
    cores: int = zones.cores[zone] - zones.fixed_cores[zone]
    return cores if cores * core_kw <= spare_kw else int(max(0.0, spare_kw) / max(core_kw, 1e-12))

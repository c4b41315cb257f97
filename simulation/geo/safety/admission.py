"""Sites for the tasks that arrive. A move that a link, a deadline or a backlog forbids is refused."""

import numpy as np

from ....instances.arrays import Floats
from ...compiled import in_place, kernel
from ..physics import FULL_SPEED, LINK_TOLERANCE, slots_needed
from ..plan import Caution, Plan
from ..state import SITE, Progress, State, push
from ..world import World

TOO_WIDE = 10**9
"""The length of a subtask in a site that has no zone wide enough for it."""


@kernel
def admit(world: World, state: State, plan: Plan, caution: Caution, slot: int) -> None:
    """Tasks take their turn at the links in the instance's order."""
    spare_mbps = np.copy(world.sites.link_mbps)
    _admit_all(world, state, plan, caution, slot, spare_mbps)


@in_place
def _admit_all(
    world: World, state: State, plan: Plan, caution: Caution, slot: int, spare_mbps: Floats
) -> None:
    progress, subtask_start = state.progress, world.graph.subtask_start
    for task in range(world.arrival_start[slot], world.arrival_start[slot + 1]):
        origin = world.tasks.origin[task]
        site = _safe_site(world, state, caution, task, plan.site[task], spare_mbps[origin])
        state.repairs[SITE] += site != plan.site[task]
        state.schedule.site[task] = site
        if site != origin:
            spare_mbps[origin, site] -= world.tasks.mbps[task]
        path = measure(world, progress, task, site)
        if slot + path > state.due[task]:
            state.due[task] = world.price.shape[1]
        for subtask in range(subtask_start[task], subtask_start[task + 1]):
            if path < TOO_WIDE:
                state.backlog[site] += world.subtasks.cores[subtask] * progress.length[subtask]
                if progress.blockers[subtask] == 0:
                    push(state.ready, subtask)


@in_place
def _safe_site(
    world: World, state: State, caution: Caution, task: int, wished: int, spare_mbps: Floats
) -> int:
    origin: int = world.tasks.origin[task]
    needed_mbps = max(0.0, world.tasks.mbps[task] - LINK_TOLERANCE)
    at_home = measure(world, state.progress, task, origin)
    if wished != origin and needed_mbps <= spare_mbps[wished]:
        away = measure(world, state.progress, task, wished)
        allowed = state.due[task] - world.tasks.arrival[task]
        if away < TOO_WIDE and at_home > allowed:
            allowed = world.price.shape[1] - world.tasks.arrival[task]
            if away <= max(allowed, at_home):
                return wished
        elif away <= allowed and not is_crowded(world, state, caution, wished):
            return wished
    if at_home >= TOO_WIDE:
        for site in range(len(spare_mbps)):
            if needed_mbps <= spare_mbps[site] and measure(world, state.progress, task, site) < TOO_WIDE:
                return site
    return origin


@in_place
def measure(world: World, progress: Progress, task: int, site: int) -> int:
    """Set the `length` and the `tail` of a task's subtasks for a site, and return its critical path."""
    zones, graph, path = world.zones, world.graph, 0
    for subtask in range(graph.subtask_start[task + 1] - 1, graph.subtask_start[task] - 1, -1):
        cores, ghz, length, tail = world.subtasks.cores[subtask], 0.0, TOO_WIDE, 0
        for zone in range(world.sites.zone_start[site], world.sites.zone_start[site + 1]):
            if cores <= zones.cores[zone] - zones.fixed_cores[zone]:
                ghz = max(ghz, zones.ghz[zone])
        if ghz > 0:
            length = min(slots_needed(world.subtasks.work[subtask], cores, ghz, FULL_SPEED), TOO_WIDE)
        for child in graph.child[graph.child_start[subtask] : graph.child_start[subtask + 1]]:
            tail = max(tail, progress.length[child] + progress.tail[child])
        progress.length[subtask], progress.tail[subtask] = length, tail
        path = max(path, length + tail)
    return path


@in_place
def is_crowded(world: World, state: State, caution: Caution, site: int) -> bool:
    cores = 0
    for zone in range(world.sites.zone_start[site], world.sites.zone_start[site + 1]):
        cores += world.zones.cores[zone] - world.zones.fixed_cores[zone]
    crowded: bool = state.backlog[site] > caution.backlog_slots * cores
    return crowded

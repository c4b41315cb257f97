"""A plan that is being improved, what it costs, and the changes that keep it consistent.

Its cost is the energy of the running cores, a smoothed charge for switching them, transfers and violations.
While it is soft, zones may be overloaded, at a charge that is the method of multipliers' for their cores.
"""

from typing import NamedTuple

import numpy as np

from ....instances.arrays import Bools, Floats, Ints
from ....simulation.compiled import in_place, inlined
from ....simulation.geo.ticks import TICKS
from ..outlook import FREE, Jobs


class Places(NamedTuple):
    site: Ints
    """Of each task."""
    zone: Ints
    """Of each subtask, or `FREE` if it is off the board."""
    start: Ints
    stop: Ints
    """The slot after its last."""


class Terms(NamedTuple):
    """What the board charges and allows. Floats are zones by slots unless they say otherwise."""

    zone_start: Ints
    kind: Ints
    ticks: Ints
    """Subtasks by kinds."""
    core_cost: Floats
    """Zones by levels by slots, as is `capacity`."""
    capacity: Floats
    core_switch_cost: Floats
    level_switch_cost: Floats
    first_level: Ints
    """Each zone's level before slot 0."""
    toll: Floats
    """The multiplier of a zone's capacity."""
    stiffness: Floats
    """What each core adds to the toll."""
    blur: Floats
    """Each zone: a change of fewer cores than this is charged by its square."""
    link_mbps: Floats
    link_price: Floats
    """Slots by sources by targets."""


class Board(NamedTuple):
    places: Places
    level: Ints
    done: Ints
    """Zones by slots: the ticks before each."""
    reached: Ints
    """Zones by ticks: the first slot before which so many are done, or one past the horizon."""
    load: Floats
    rise: Floats
    """The load less that of the slot before."""
    link_load: Floats


class Journal(NamedTuple):
    """The places of the tasks that a trial has changed."""

    saved: Places
    is_saved: Bools
    tasks: Ints
    size: Ints


@in_place
def count_ticks(board: Board, zone: int, first: int) -> None:
    """After a zone's levels have changed from slot `first` on."""
    done, reached, slots = board.done[zone], board.reached[zone], board.level.shape[1]
    for slot in range(first, slots):
        done[slot + 1] = done[slot] + TICKS[board.level[zone, slot]]
        reached[done[slot] + 1 : done[slot + 1] + 1] = slot + 1
    reached[done[slots] + 1 :] = slots + 1


@inlined
def stop_of(board: Board, zone: int, start: int, ticks: int) -> int:
    stop: int = board.reached[zone, min(board.done[zone, start] + ticks, board.reached.shape[1] - 1)]
    return stop


@inlined
def smooth_size(rise: float, blur: float) -> float:
    inner = min(abs(rise), blur)
    return inner * (abs(rise) - inner / 2) / blur


@inlined
def holding_cost(board: Board, terms: Terms, zone: int, slot: int, load: float) -> float:
    level, stiffness = board.level[zone, slot], terms.stiffness[zone, slot]
    toll = max(0.0, terms.toll[zone, slot] + stiffness * (load - terms.capacity[zone, level, slot]))
    cost: float = terms.core_cost[zone, level, slot] * load + toll * toll / (2 * stiffness)
    return cost


@inlined
def switching_change(board: Board, terms: Terms, zone: int, slot: int, cores: float) -> float:
    rise, blur = board.rise[zone, slot], terms.blur[zone]
    change = smooth_size(rise + cores, blur) - smooth_size(rise, blur)
    return float(change * terms.core_switch_cost[zone, slot])


@in_place
def occupy(board: Board, terms: Terms, zone: int, start: int, stop: int, cores: float) -> float:
    change: float = switching_change(board, terms, zone, start, cores)
    change += switching_change(board, terms, zone, stop, -cores)
    board.rise[zone, start] += cores
    board.rise[zone, stop] -= cores
    for slot in range(start, stop):
        load = board.load[zone, slot]
        board.load[zone, slot] = load + cores
        change += holding_cost(board, terms, zone, slot, load + cores)
        change -= holding_cost(board, terms, zone, slot, load)
    return change


@in_place
def put(jobs: Jobs, board: Board, terms: Terms, subtask: int, zone: int, start: int, stop: int) -> float:
    """Move a subtask, or with `FREE` take it off the board. Returns the change in cost, as do those below."""
    places, cores, change = board.places, float(jobs.cores[subtask]), 0.0
    if places.zone[subtask] != FREE:
        change += occupy(
            board, terms, places.zone[subtask], places.start[subtask], places.stop[subtask], -cores
        )
    if zone != FREE:
        change += occupy(board, terms, zone, start, stop, cores)
    places.zone[subtask], places.start[subtask], places.stop[subtask] = zone, start, stop
    return change


@in_place
def entry_cost(jobs: Jobs, terms: Terms, task: int, site: int) -> float:
    origin = jobs.origin[task]
    if site == origin or jobs.site[task] != FREE:
        return 0.0
    cost: float = jobs.transfer[task] + jobs.mbps[task] * terms.link_price[jobs.arrival[task], origin, site]
    return cost


@in_place
def send(jobs: Jobs, board: Board, terms: Terms, task: int, site: int) -> float:
    """Give a task a site, unless it has been admitted to one."""
    old = board.places.site[task]
    if jobs.site[task] != FREE or site == old:
        return 0.0
    board.link_load[jobs.arrival[task], jobs.origin[task], old] -= jobs.mbps[task]
    board.link_load[jobs.arrival[task], jobs.origin[task], site] += jobs.mbps[task]
    board.places.site[task] = site
    return entry_cost(jobs, terms, task, site) - entry_cost(jobs, terms, task, old)


@in_place
def violations(jobs: Jobs, places: Places, task: int) -> int:
    count = 0
    for subtask in range(jobs.graph.subtask_start[task], jobs.graph.subtask_start[task + 1]):
        if places.zone[subtask] == FREE:
            return 2
        if places.stop[subtask] > jobs.deadline[task]:
            count = 1
    return count


@in_place
def save(jobs: Jobs, places: Places, journal: Journal, task: int) -> None:
    """Before a trial changes a task."""
    if journal.is_saved[task]:
        return
    saved = journal.saved
    journal.is_saved[task], journal.tasks[journal.size[0]], saved.site[task] = True, task, places.site[task]
    journal.size[0] += 1
    for subtask in range(jobs.graph.subtask_start[task], jobs.graph.subtask_start[task + 1]):
        saved.zone[subtask], saved.start[subtask] = places.zone[subtask], places.start[subtask]
        saved.stop[subtask] = places.stop[subtask]


@in_place
def end_trial(jobs: Jobs, board: Board, terms: Terms, journal: Journal, keep: bool) -> None:
    saved, places = journal.saved, board.places
    for task in journal.tasks[: journal.size[0]]:
        journal.is_saved[task] = False
        if keep:
            continue
        send(jobs, board, terms, task, saved.site[task])
        for subtask in range(jobs.graph.subtask_start[task], jobs.graph.subtask_start[task + 1]):
            zone, start, stop = saved.zone[subtask], saved.start[subtask], saved.stop[subtask]
            if zone != places.zone[subtask] or start != places.start[subtask] or stop != places.stop[subtask]:
                put(jobs, board, terms, subtask, zone, start, stop)
    journal.size[0] = 0


def empty_places(jobs: Jobs) -> Places:
    site = np.where(jobs.site == FREE, jobs.origin, jobs.site)
    return Places(site, *(np.full(len(jobs.cores), FREE) for _ in range(3)))


def new_journal(jobs: Jobs) -> Journal:
    tasks = len(jobs.origin)
    return Journal(
        empty_places(jobs), np.zeros(tasks, np.bool_), np.zeros(tasks, np.int64), np.zeros(1, np.int64)
    )

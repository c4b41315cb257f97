"""The best place for one subtask, and for one task, with all else where it is."""

from typing import NamedTuple

import numpy as np

from ....instances.arrays import Bools, Floats, Ints
from ....simulation.compiled import in_place, inlined
from ..outlook import FREE, Jobs
from .board import (
    Board,
    Journal,
    Places,
    Terms,
    end_trial,
    entry_cost,
    holding_cost,
    new_journal,
    put,
    save,
    send,
    stop_of,
    switching_change,
    violations,
)


class Desk(NamedTuple):
    """A board with all that a move needs. The last six are scratch space, by slots."""

    jobs: Jobs
    board: Board
    terms: Terms
    journal: Journal
    is_hard: bool
    """Nothing may be put where it overloads a zone."""
    onward: Floats
    """Two tables of a task's subtasks: the least cost with descendants, if it starts here or later."""
    after: Floats
    """What a subtask's descendants cost, if it stops here."""
    opening: Floats
    closing: Floats
    """A run costs the `opening` of its start and the `closing` of its stop."""
    spare: Floats
    """For a `by_start` that is not read."""
    blocked: Ints
    """The slots before this one that have no room."""


def new_desk(jobs: Jobs, board: Board, terms: Terms, widest_task: int) -> Desk:
    width = board.done.shape[1]
    after, opening, closing, spare = np.zeros((4, width))
    onward, blocked = np.zeros((2, widest_task, width)), np.zeros(width, np.int64)
    return Desk(jobs, board, terms, new_journal(jobs), False, onward, after, opening, closing, spare, blocked)


class Spot(NamedTuple):
    cost: float
    zone: int
    start: int
    stop: int


@inlined
def _price_window(desk: Desk, zone: int, cores: float, first: int, last: int) -> None:
    board, terms, held, blocked = desk.board, desk.terms, 0.0, 0
    for slot in range(first, last + 1):
        desk.opening[slot] = switching_change(board, terms, zone, slot, cores) - held
        desk.closing[slot] = switching_change(board, terms, zone, slot, -cores) + held
        desk.blocked[slot] = blocked
        if slot < last:
            load = board.load[zone, slot]
            held += holding_cost(board, terms, zone, slot, load + cores)
            held -= holding_cost(board, terms, zone, slot, load)
            blocked += desk.is_hard and load + cores > terms.capacity[zone, board.level[zone, slot], slot]


@in_place
def best_spot(
    desk: Desk, subtask: int, zones: tuple[int, int], first: int, last: int, by_start: Floats
) -> Spot:
    """Among runs that start at `first` or later and stop by `last`, counting `after`. Lowers `by_start`."""
    board, best, pinned = desk.board, Spot(np.inf, FREE, 0, 0), desk.jobs.zone[subtask]
    for zone in range(zones[0], zones[1]):
        ticks = desk.terms.ticks[subtask, desk.terms.kind[zone]]
        if (pinned != FREE and (zone != pinned or first > 0)) or stop_of(board, zone, first, ticks) > last:
            continue
        _price_window(desk, zone, float(desk.jobs.cores[subtask]), first, last)
        for start in range(first, last if pinned == FREE else 1):
            stop = stop_of(board, zone, start, ticks)
            if stop > last:
                break
            if desk.blocked[stop] == desk.blocked[start] or pinned != FREE:
                cost = desk.opening[start] + desk.closing[stop] + desk.after[stop]
                by_start[start] = min(by_start[start], cost)
                if cost < best.cost:
                    best = Spot(cost, zone, start, stop)
    return best


@inlined
def zones_of(terms: Terms, site: int) -> tuple[int, int]:
    return terms.zone_start[site], terms.zone_start[site + 1]


@in_place
def ready_slot(jobs: Jobs, board: Board, task: int, subtask: int) -> int:
    """As far as the parents on the board say."""
    graph, ready = jobs.graph, jobs.arrival[task]
    for edge in range(graph.parent_start[subtask], graph.parent_start[subtask + 1]):
        if board.places.zone[graph.parent[edge]] != FREE:
            ready = max(ready, board.places.stop[graph.parent[edge]])
    return int(ready)


@in_place
def _sum_children(desk: Desk, onward: Floats, task: int, subtask: int, first: int, due: int) -> int:
    """Fill `after`, and return its last finite slot. Parents not yet placed share a child's cost."""
    graph, after = desk.jobs.graph, desk.after
    after[first : due + 1] = 0.0
    for edge in range(graph.child_start[subtask], graph.child_start[subtask + 1]):
        child, waiting = graph.child[edge], 0
        for parent in graph.parent[graph.parent_start[child] : graph.parent_start[child + 1]]:
            waiting += desk.board.places.zone[parent] == FREE
        costs, share = onward[child - graph.subtask_start[task]], 1 / waiting
        ready = ready_slot(desk.jobs, desk.board, task, child)
        for stop in range(first, due + 1):
            after[stop] += share * costs[max(stop, ready)]
    while due > first and after[due] == np.inf:
        due -= 1
    return due


@in_place
def _estimate(desk: Desk, onward: Floats, task: int, site: int, due: int) -> float:
    """Fill `onward` for a task that is off the board, as if its subtasks did not meet."""
    graph, arrival, total = desk.jobs.graph, desk.jobs.arrival[task], 0.0
    for subtask in range(graph.subtask_start[task + 1] - 1, graph.subtask_start[task] - 1, -1):
        costs = onward[subtask - graph.subtask_start[task]]
        costs[arrival : due + 1] = np.inf
        last = _sum_children(desk, onward, task, subtask, arrival, due)
        least = best_spot(desk, subtask, zones_of(desk.terms, site), arrival, last, costs).cost
        if least == np.inf:
            return np.inf
        for slot in range(last - 1, arrival - 1, -1):
            costs[slot] = min(costs[slot], costs[slot + 1])
        if graph.parent_start[subtask] == graph.parent_start[subtask + 1]:
            total += least
    return total


@in_place
def _lay_out(desk: Desk, onward: Floats, task: int, due: int, haste: float) -> float:
    """Put the subtasks down, parents first, until one finds no place. `haste` is a price for each slot."""
    jobs, board, change = desk.jobs, desk.board, 0.0
    zones, first_subtask = zones_of(desk.terms, board.places.site[task]), jobs.graph.subtask_start[task]
    for subtask in range(first_subtask, jobs.graph.subtask_start[task + 1]):
        first = ready_slot(jobs, board, task, subtask)
        last = _sum_children(desk, onward, task, subtask, first, due)
        for stop in range(first, last + 1):
            desk.after[stop] += haste * stop
        spot = best_spot(desk, subtask, zones, first, last, desk.spare)
        if spot.zone == FREE:
            return change + _lift(desk, task)
        change += put(jobs, board, desk.terms, subtask, spot.zone, spot.start, spot.stop)
    return change


@in_place
def _lift(desk: Desk, task: int) -> float:
    change = 0.0
    for subtask in range(desk.jobs.graph.subtask_start[task], desk.jobs.graph.subtask_start[task + 1]):
        change += put(desk.jobs, desk.board, desk.terms, subtask, FREE, 0, 0)
    return change


@in_place
def may_enter(desk: Desk, task: int, site: int) -> bool:
    jobs, origin = desk.jobs, desk.jobs.origin[task]
    if site == desk.board.places.site[task] or jobs.site[task] != FREE:
        return bool(site == desk.board.places.site[task])
    mbps = desk.board.link_load[jobs.arrival[task], origin, site] + jobs.mbps[task]
    return bool(site == origin or mbps <= desk.terms.link_mbps[origin, site])


@in_place
def replace_task(desk: Desk, task: int) -> float:
    """Take a task off the board and put it where it seems best, even if that is worse."""
    jobs, board, terms, price = desk.jobs, desk.board, desk.terms, desk.jobs.violation_price
    save(jobs, board.places, desk.journal, task)
    change = -price * violations(jobs, board.places, task) + _lift(desk, task)
    slots, best, trial = board.level.shape[1], desk.onward[0], desk.onward[1]
    least, chosen, due = 2 * price, FREE, slots
    for late in range(2):
        if late and least <= price:
            break
        for site in range(len(terms.link_mbps)):
            if may_enter(desk, task, site):
                limit = slots if late else jobs.deadline[task]
                cost = late * price + entry_cost(jobs, terms, task, site)
                cost += _estimate(desk, trial, task, site, limit)
                if cost < least:
                    least, chosen, due, best, trial = cost, site, limit, trial, best
    # Subtasks that each fit may not fit together. Then they go as early as they can, and then late.
    for attempt in range(0 if chosen == FREE else 3):
        if attempt == 2:
            due = slots
            _estimate(desk, best, task, chosen, due)
        change += send(jobs, board, terms, task, chosen)
        change += _lay_out(desk, best, task, due, (price + abs(least)) * min(attempt, 1))
        count = violations(jobs, board.places, task)
        if count < 2:
            return change + price * count
    return change + send(jobs, board, terms, task, jobs.origin[task]) + 2 * price


@in_place
def _is_overloading(desk: Desk, task: int) -> bool:
    board, places = desk.board, desk.board.places
    for subtask in range(desk.jobs.graph.subtask_start[task], desk.jobs.graph.subtask_start[task + 1]):
        zone = places.zone[subtask]
        for slot in range(places.start[subtask], places.stop[subtask]):
            if board.load[zone, slot] > desk.terms.capacity[zone, board.level[zone, slot], slot]:
                return True
    return False


@in_place
def improve_tasks(desk: Desk, tasks: Ints) -> None:
    for task in tasks:
        change = replace_task(desk, task)
        end_trial(desk.jobs, desk.board, desk.terms, desk.journal, change < 0)


@in_place
def relieve(desk: Desk, tasks: Ints, worth: float) -> None:
    """On a hard board, move the tasks that are in overloaded zones and lose less than `worth` by it."""
    for task in tasks:
        if _is_overloading(desk, task):
            change = replace_task(desk, task)
            end_trial(desk.jobs, desk.board, desk.terms, desk.journal, change < worth)


@in_place
def put_back(desk: Desk, old: Places, is_back: Bools) -> None:
    """On an empty board, whose levels may be new. A task comes back whole or not at all."""
    jobs, board, terms = desk.jobs, desk.board, desk.terms
    for task in range(len(is_back)):
        is_back[task] = may_enter(desk, task, old.site[task])
        for subtask in range(jobs.graph.subtask_start[task], jobs.graph.subtask_start[task + 1]):
            zone, start, (low, high) = old.zone[subtask], old.start[subtask], zones_of(terms, old.site[task])
            if is_back[task] and low <= zone < high and start >= ready_slot(jobs, board, task, subtask):
                stop = stop_of(board, zone, start, terms.ticks[subtask, terms.kind[zone]])
                if stop <= jobs.deadline[task]:
                    put(jobs, board, terms, subtask, zone, start, stop)
                    continue
            is_back[task] = False
        if is_back[task]:
            send(jobs, board, terms, task, old.site[task])
        else:
            _lift(desk, task)

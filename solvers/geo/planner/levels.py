"""Changes of frequency. Each is tried together with the moves of subtasks that it forces or invites."""

from typing import NamedTuple

from ....instances.arrays import Floats, Ints
from ....simulation.compiled import in_place, inlined
from ....simulation.geo.ticks import SLOWEST
from ..outlook import FREE
from .board import Places, count_ticks, end_trial, holding_cost, occupy, put, save, stop_of
from .placing import Desk, best_spot, ready_slot, replace_task, zones_of


@in_place
def _last_stop(desk: Desk, task: int, subtask: int) -> int:
    """That which delays no child, and does not make the task late."""
    graph, places = desk.jobs.graph, desk.board.places
    last = max(desk.jobs.deadline[task], places.stop[subtask])
    for edge in range(graph.child_start[subtask], graph.child_start[subtask + 1]):
        last = min(last, places.start[graph.child[edge]])
    return int(last)


@in_place
def _shift(desk: Desk, subtask: int, site: int, zones: tuple[int, int], first: int, last: int) -> float:
    """Move a subtask to a better spot between its parents and its children, or to any if its own is gone."""
    jobs, board, terms, places = desk.jobs, desk.board, desk.terms, desk.board.places
    task, zone, start, stop = (
        jobs.task[subtask],
        places.zone[subtask],
        places.start[subtask],
        places.stop[subtask],
    )
    if zone == FREE or places.site[task] != site:
        return 0.0
    first, last = (
        max(first, ready_slot(jobs, board, task, subtask)),
        min(last, _last_stop(desk, task, subtask)),
    )
    if first >= last:
        return 0.0
    is_stale = stop != stop_of(board, zone, start, terms.ticks[subtask, terms.kind[zone]])
    saving = -occupy(board, terms, zone, start, stop, -float(jobs.cores[subtask]))
    desk.after[first : last + 1] = 0.0
    spot = best_spot(desk, subtask, zones, first, last, desk.spare)
    occupy(board, terms, zone, start, stop, float(jobs.cores[subtask]))
    if spot.zone == FREE:
        return replace_task(desk, task) if is_stale else 0.0
    if not is_stale and (spot.cost >= saving or (spot.zone == zone and spot.start == start)):
        return 0.0
    save(jobs, places, desk.journal, task)
    return put(jobs, board, terms, subtask, spot.zone, spot.start, spot.stop)


@in_place
def _level_cost(desk: Desk, zone: int, slot: int) -> float:
    board, terms, level = desk.board, desk.terms, desk.board.level[zone]
    before = level[slot - 1] if slot else terms.first_level[zone]
    cost = holding_cost(board, terms, zone, slot, board.load[zone, slot])
    cost += terms.level_switch_cost[zone, slot] * abs(level[slot] - before)
    if slot + 1 < len(level):
        cost += terms.level_switch_cost[zone, slot + 1] * abs(level[slot + 1] - level[slot])
    return float(cost)


@inlined
def _is_within(places: Places, subtask: int, zone: int, span: tuple[int, int]) -> bool:
    return bool(
        places.zone[subtask] == zone and places.start[subtask] < span[1] and places.stop[subtask] > span[0]
    )


@in_place
def _settle(desk: Desk, nearby: Ints, site: int, zone: int, span: tuple[int, int]) -> float:
    """After a zone's levels have changed: its subtasks may leave, and then others may come."""
    places, slots, change = desk.board.places, desk.board.level.shape[1], 0.0
    for subtask in nearby:
        if _is_within(places, subtask, zone, span):
            change += _shift(desk, subtask, site, zones_of(desk.terms, site), 0, slots)
    for subtask in nearby:
        if not _is_within(places, subtask, zone, span):
            reach = desk.terms.ticks[subtask, desk.terms.kind[zone]] // SLOWEST
            change += _shift(desk, subtask, site, (zone, zone + 1), span[0] - reach, span[1] + reach)
    return change


@in_place
def _set_levels(desk: Desk, zone: int, first: int, levels: Ints) -> float:
    change = 0.0
    for slot in range(first, first + len(levels)):
        change -= _level_cost(desk, zone, slot)
        desk.board.level[zone, slot] = levels[slot - first]
        change += _level_cost(desk, zone, slot)
    count_ticks(desk.board, zone, first)
    return change


@in_place
def _list_nearby(desk: Desk, site: int, span: tuple[int, int], nearby: Ints) -> int:
    """The site's subtasks that could run in these slots without moving another."""
    jobs, places, count = desk.jobs, desk.board.places, 0
    for task in range(len(jobs.arrival)):
        if jobs.arrival[task] >= span[1]:
            break
        if places.site[task] != site:
            continue
        for subtask in range(jobs.graph.subtask_start[task], jobs.graph.subtask_start[task + 1]):
            if places.zone[subtask] == FREE or max(jobs.deadline[task], places.stop[subtask]) <= span[0]:
                continue
            if ready_slot(jobs, desk.board, task, subtask) < span[1] and span[0] < _last_stop(
                desk, task, subtask
            ):
                nearby[count] = subtask
                count += 1
    return count


class Trials(NamedTuple):
    """Other levels for the slots from `first`."""

    first: int
    zone: Ints
    levels: Ints
    """Trials by slots."""
    slack: Floats
    """A trial is kept if it costs less than this."""
    old: Ints
    nearby: Ints
    """Scratch space, like `old`."""


@in_place
def try_levels(desk: Desk, site: int, trials: Trials) -> None:
    """Run the trials of one site's zones."""
    zones, span = zones_of(desk.terms, site), (trials.first, trials.first + len(trials.old))
    nearby = trials.nearby[: _list_nearby(desk, site, span, trials.nearby)]
    # Gains that need no change of level would be credited to the first trial.
    for subtask in nearby:
        _shift(desk, subtask, site, zones, 0, desk.board.level.shape[1])
    end_trial(desk.jobs, desk.board, desk.terms, desk.journal, True)
    for trial, zone in enumerate(trials.zone):
        if zones[0] <= zone < zones[1]:
            for at in range(len(trials.old)):
                trials.old[at] = desk.board.level[zone, trials.first + at]
            change = _set_levels(desk, zone, trials.first, trials.levels[trial])
            keep = change + _settle(desk, nearby, site, zone, span) < trials.slack[trial]
            if not keep:
                _set_levels(desk, zone, trials.first, trials.old)
            end_trial(desk.jobs, desk.board, desk.terms, desk.journal, keep)
            if keep:
                nearby = trials.nearby[: _list_nearby(desk, site, span, trials.nearby)]


@in_place
def hurry(desk: Desk, task: int, zone: int, levels: Ints, must_gain: float) -> float:
    """Raise a zone's levels from a task's arrival on, and place the task again. Returns the gain.

    Unless that is above `must_gain`, all is put back. `levels` has the new ones in one row, and then the old.
    """
    jobs, board, terms, places = desk.jobs, desk.board, desk.terms, desk.board.places
    change = _set_levels(desk, zone, jobs.arrival[task], levels[0])
    for subtask in range(len(places.zone)):
        if _is_within(places, subtask, zone, (jobs.arrival[task], jobs.deadline[task])):
            start = places.start[subtask]
            save(jobs, places, desk.journal, jobs.task[subtask])
            stop = stop_of(board, zone, start, terms.ticks[subtask, terms.kind[zone]])
            change += put(jobs, board, terms, subtask, zone, start, stop)
    gain = -change - replace_task(desk, task)
    if gain <= must_gain:
        _set_levels(desk, zone, jobs.arrival[task], levels[1])
    end_trial(jobs, board, terms, desk.journal, gain > must_gain)
    return gain

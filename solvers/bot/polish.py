"""Local search for more tasks on time, and among equals for less response time."""

from typing import NamedTuple

import numpy as np

from ...instances.arrays import Floats, Ints
from ...simulation.bot.queues import drained
from ...simulation.bot.schedule import BotSchedule
from ...simulation.bot.workload import Workload
from ...simulation.compiled import kernel
from ..clock import Clock

LEAST_GAIN = 1e-12
"""A smaller share of the response time is rounding, and chasing it could go round in circles."""
REACH = 24
"""The places and partners that one step tries. A step cannot be cut short, so it must stay small."""


class _Queues(NamedTuple):
    tasks: Ints
    """Row i starts with the queue of machine i."""
    size: Ints
    machine_of: Ints
    arrival_s: Floats
    """Of each task, counted from the first."""


def polish(work: Workload, schedule: BotSchedule, clock: Clock) -> BotSchedule:
    """Move and swap tasks until neither helps. The schedule never gets worse."""
    count, width = work.run_s.shape
    queues = _Queues(
        np.empty((width, count + 1), np.int64),
        np.bincount(schedule.machine, minlength=width),
        schedule.machine_of,
        np.cumsum(work.gap_s)[work.batch_of],
    )
    filled = np.arange(count + 1) < queues.size[:, None]
    queues.tasks[filled] = schedule.task[np.argsort(schedule.machine, kind="stable")]
    task = fruitless = 0
    while fruitless < count and not clock.expired:
        fruitless = 0 if _move(work, queues, task) or _swap(work, queues, task) else fruitless + 1
        task = (task + 1) % count
    rows = queues.tasks[np.arange(count + 1) < queues.size[:, None]]
    rows = rows[np.argsort(work.batch_of[rows], kind="stable")]
    return BotSchedule(rows, queues.machine_of[rows])


@kernel
def _cost(work: Workload, queues: _Queues, machine: int) -> tuple[int, float]:
    """A machine's late tasks, and the sum of its response times."""
    late, total, wait, now = 0, 0.0, work.wait_s[machine], 0.0
    for task in queues.tasks[machine, : queues.size[machine]]:
        wait = drained(wait, queues.arrival_s[task] - now) + work.run_s[task, machine]
        now = queues.arrival_s[task]
        late += wait > work.due_s[task]
        total += wait
    return late, total


@kernel
def _joint_cost(work: Workload, queues: _Queues, one: int, other: int) -> tuple[int, float]:
    late, total = _cost(work, queues, one)
    more_late, more_total = (0, 0.0) if one == other else _cost(work, queues, other)
    return late + more_late, total + more_total


@kernel
def _better(new: tuple[int, float], old: tuple[int, float]) -> bool:
    return new[0] < old[0] or (new[0] == old[0] and new[1] < old[1] * (1 - LEAST_GAIN))


@kernel
def _take(queues: _Queues, task: int) -> int:
    """Remove a task from its queue, and return where it stood."""
    machine = queues.machine_of[task]
    queue, place = queues.tasks[machine], 0
    while queue[place] != task:
        place += 1
    queues.size[machine] -= 1
    for later in range(place, queues.size[machine]):
        queue[later] = queue[later + 1]
    return place


@kernel
def _put(queues: _Queues, task: int, machine: int, place: int) -> None:
    queue = queues.tasks[machine]
    for later in range(queues.size[machine], place, -1):
        queue[later] = queue[later - 1]
    queue[place] = task
    queues.size[machine] += 1
    queues.machine_of[task] = machine


@kernel
def _put_best(work: Workload, queues: _Queues, task: int, machine: int) -> None:
    """Insert a task among those of its batch, at the best place near the one that its length suggests."""
    first = last = by_length = 0
    for other in queues.tasks[machine, : queues.size[machine]]:
        earlier, same = (
            work.batch_of[other] < work.batch_of[task],
            work.batch_of[other] == work.batch_of[task],
        )
        first += earlier
        last += earlier or same
        by_length += earlier or (same and work.length[other] < work.length[task])
    best_place, best = first, (len(work.length) + 1, 0.0)
    for place in range(max(first, by_length - REACH), min(last, by_length + REACH) + 1):
        _put(queues, task, machine, place)
        cost = _cost(work, queues, machine)
        if _better(cost, best):
            best_place, best = place, cost
        _take(queues, task)
    _put(queues, task, machine, best_place)


@kernel
def _move(work: Workload, queues: _Queues, task: int) -> bool:
    home = queues.machine_of[task]
    for machine in range(len(work.speed)):
        if np.isinf(work.run_s[task, machine]):
            continue
        before = _joint_cost(work, queues, home, machine)
        place = _take(queues, task)
        _put_best(work, queues, task, machine)
        if _better(_joint_cost(work, queues, home, machine), before):
            return True
        _take(queues, task)
        _put(queues, task, home, place)
    return False


@kernel
def _swap(work: Workload, queues: _Queues, task: int) -> bool:
    """Trade machines with a later task of the batch."""
    home = queues.machine_of[task]
    for other in range(task + 1, min(task + 1 + REACH, work.batch_start[work.batch_of[task] + 1])):
        away = queues.machine_of[other]
        if away == home or np.isinf(work.run_s[task, away] + work.run_s[other, home]):
            continue
        before = _joint_cost(work, queues, home, away)
        place, other_place = _take(queues, task), _take(queues, other)
        _put_best(work, queues, task, away)
        _put_best(work, queues, other, home)
        if _better(_joint_cost(work, queues, home, away), before):
            return True
        _take(queues, task)
        _take(queues, other)
        _put(queues, task, home, place)
        _put(queues, other, away, other_place)
    return False

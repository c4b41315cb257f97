"""A `bot` instance, or one batch on busy machines, as the times that exact methods work with."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...instances.arrays import Bools, Floats, Ints
from ...instances.bot.instance import BotInstance
from .online import Batch, Machines
from .queues import TOLERANCE_S, drain, enqueue
from .schedule import BotSchedule


class Workload(NamedTuple):
    length: Floats
    speed: Floats
    run_s: Floats
    """Tasks by machines: the running time, which is infinite where the task may not go."""
    due_s: Floats
    """The longest response time that is on time, tolerance included."""
    batch_of: Ints
    batch_start: Ints
    gap_s: Floats
    """For each batch, the time since the one before."""
    wait_s: Floats
    """What each machine holds when the first batch arrives."""


def _run_s(length: Floats, speed: Floats, eligible: Bools) -> Floats:
    return np.where(eligible, length[:, None] / speed, np.inf)


def whole_instance(instance: BotInstance) -> Workload:
    tasks, speed = instance.tasks, instance.machines.speed
    arrivals = tasks.arrival[instance.batch_start[:-1]]
    return Workload(
        length=tasks.length.copy(),
        speed=speed.copy(),
        run_s=_run_s(tasks.length, speed, instance.eligible()),
        due_s=tasks.deadline + TOLERANCE_S,
        batch_of=instance.batch_of.copy(),
        batch_start=instance.batch_start.copy(),
        gap_s=np.diff(arrivals, prepend=arrivals[0]),
        wait_s=np.zeros(len(speed)),
    )


def one_batch(batch: Batch, machines: Machines) -> Workload:
    return Workload(
        length=batch.length.copy(),
        speed=machines.speed.copy(),
        run_s=_run_s(batch.length, machines.speed, machines.eligible),
        due_s=batch.deadline + TOLERANCE_S,
        batch_of=np.zeros(len(batch.length), np.int64),
        batch_start=np.array([0, len(batch.length)]),
        gap_s=np.zeros(1),
        wait_s=machines.wait.copy(),
    )


def response_times(work: Workload, schedule: BotSchedule) -> Floats:
    """Each task's response time under a schedule that keeps the rules."""
    order = schedule.task[np.argsort(work.batch_of[schedule.task], kind="stable")]
    machine_of, wait, response = schedule.machine_of, work.wait_s.copy(), np.empty(len(order))
    for gap_s, (first, end) in zip(work.gap_s, pairwise(work.batch_start), strict=True):
        rows = slice(first, end)
        drain(wait, gap_s)
        response[rows] = enqueue(wait, work.speed, work.length[rows], machine_of[rows], order[rows] - first)
    return response


def on_time_count(work: Workload, schedule: BotSchedule) -> int:
    return int((response_times(work, schedule) <= work.due_s).sum())


def can_be_on_time(work: Workload) -> Bools:
    """Tasks by machines: whether the task would be on time there if no other task came."""
    wait = np.maximum(0, work.wait_s - np.cumsum(work.gap_s)[work.batch_of, None])
    return wait + work.run_s <= work.due_s[:, None]

"""Many episodes side by side, each a run of tasks from one of some instances, in compiled steps."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from ...instances.arrays import Bools, Floats, Ints, frozen
from ...instances.bot.instance import BotInstance, Fleet, Tasks
from ...simulation.bot.queues import drain, on_time
from ...simulation.compiled import inlined, kernel
from .decisions import Coding, Observation, Placed, action_mask, action_size, observation_size, observe, place

Reward = Literal["art", "sr", "batch-sr", "efficiency"]
ART, SR, BATCH_SR, EFFICIENCY = range(4)
REWARDS = {"art": ART, "sr": SR, "batch-sr": BATCH_SR, "efficiency": EFFICIENCY}


class Workload(NamedTuple):
    """The tasks of several instances on one fleet, end to end."""

    tasks: Tasks
    batch_end: Ints
    """For each task, where its batch ends."""
    pause_s: Floats
    """From each task to the next. After an instance's last task, its mean gap."""
    instance_start: Ints
    speed: Floats
    memory: Floats
    down_from: Floats
    """Instances by machines."""


class Episodes(NamedTuple):
    """One row for each episode."""

    instance: Ints
    cursor: Ints
    """The first task that is not yet placed."""
    end: Ints
    wait: Floats
    placed_task: Ints
    """The last step's schedule rows, with positions in the instance. Unused places hold -1."""
    placed_machine: Ints


def join(instances: Sequence[BotInstance]) -> Workload:
    starts = np.cumsum([0, *(instance.size for instance in instances)])
    columns = zip(*(instance.tasks for instance in instances), strict=True)
    ends = [
        start + each.batch_start[each.batch_of + 1] for start, each in zip(starts, instances, strict=False)
    ]
    return Workload(
        tasks=Tasks(*(frozen(np.concatenate(column)) for column in columns)),
        batch_end=np.concatenate(ends),
        pause_s=np.concatenate([_pauses(instance) for instance in instances]),
        instance_start=starts,
        speed=instances[0].machines.speed,
        memory=instances[0].machines.memory,
        down_from=frozen(np.stack([instance.machines.down_from for instance in instances])),
    )


def _pauses(instance: BotInstance) -> Floats:
    pauses, gaps = np.diff(instance.tasks.arrival), len(instance.batch_start) - 2
    return np.append(pauses, pauses.sum() / gaps if gaps else np.inf)


def allocate(coding: Coding, count: int) -> Episodes:
    instance, cursor, end = np.zeros((3, count), np.int64)
    placed_task, placed_machine = np.full((2, count, coding.width), -1)
    return Episodes(instance, cursor, end, np.zeros((count, coding.machines)), placed_task, placed_machine)


@kernel
def begin(workload: Workload, episodes: Episodes, rows: Ints, draws: Floats, length: int) -> None:
    """Restart `rows` with empty queues, on about `length` tasks in whole batches of their instances.

    `draws`, each in [0, 1), say how far into the instance.
    """
    for at, row in enumerate(rows):
        instance = episodes.instance[row]
        start, end = workload.instance_start[instance], workload.instance_start[instance + 1]
        first = start + int(draws[at] * max(0, end - start - length + 1))
        while first > start and workload.batch_end[first - 1] > first:
            first -= 1
        episodes.cursor[row] = first
        episodes.end[row] = workload.batch_end[min(end, first + length) - 1]
        episodes.wait[row] = 0


@inlined
def _in_view(coding: Coding, workload: Workload, episodes: Episodes, row: int) -> tuple[Tasks, Fleet, int]:
    """The tasks to place next, the fleet, and how many tasks of the batch are behind them.

    After an instance's last task its first batch comes again, so that there is a state to bootstrap from.
    """
    instance, first, tasks = episodes.instance[row], episodes.cursor[row], workload.tasks
    if first == workload.instance_start[instance + 1]:
        first = workload.instance_start[instance]
    end = min(first + coding.width, workload.batch_end[first])
    shown = Tasks(
        tasks.arrival[first:end], tasks.length[first:end], tasks.memory[first:end], tasks.deadline[first:end]
    )
    fleet = Fleet(workload.speed, workload.memory, workload.down_from[instance])
    return shown, fleet, workload.batch_end[first] - end


@kernel
def look(coding: Coding, workload: Workload, episodes: Episodes) -> tuple[Observation, Bools]:
    """Each episode's observation and action mask."""
    count = len(episodes.cursor)
    observations = np.empty((count, observation_size(coding)), np.float32)
    masks = np.empty((count, action_size(coding)), np.bool_)
    for row in range(count):
        tasks, fleet, behind = _in_view(coding, workload, episodes, row)
        for at, value in enumerate(observe(coding, tasks, fleet, episodes.wait[row], behind)):
            observations[row, at] = value
        for at, allowed in enumerate(action_mask(coding, tasks, fleet)):
            masks[row, at] = allowed
    return observations, masks


@inlined
def _reward(kind: int, tasks: Tasks, fleet: Fleet, placed: Placed) -> float:
    total = 0.0
    for task, response in enumerate(placed.response):
        if kind == ART:
            total -= response
        elif on_time(response, tasks.deadline[task]):
            duration = tasks.length[task] / fleet.speed[placed.machine_of[task]]
            total += duration / response if kind == EFFICIENCY and response > 0 else 1.0
    return total / len(placed.response) if kind == BATCH_SR else total


@kernel
def advance(coding: Coding, workload: Workload, episodes: Episodes, actions: Floats, reward: int) -> Floats:
    """Apply one action in each episode, let time pass up to its next task, and return the rewards."""
    rewards = np.empty(len(actions))
    for row in range(len(actions)):
        tasks, fleet, _ = _in_view(coding, workload, episodes, row)
        placed = place(coding, tasks, fleet, episodes.wait[row], actions[row])
        rewards[row] = _reward(reward, tasks, fleet, placed)
        first = episodes.cursor[row] - workload.instance_start[episodes.instance[row]]
        episodes.placed_task[row] = episodes.placed_machine[row] = -1
        for at, task in enumerate(placed.order):
            episodes.placed_task[row, at] = first + task
            episodes.placed_machine[row, at] = placed.machine_of[task]
        episodes.cursor[row] += len(placed.order)
        drain(episodes.wait[row], workload.pause_s[episodes.cursor[row] - 1])
    return rewards

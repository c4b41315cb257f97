"""One sequence of steps, of which some optimal schedule runs a subsequence on every machine.

For ART, and for SR in a batch with one deadline, each task has a step, shortest first. For SR in a batch
with unequal deadlines, each task has a step in order of deadline and a second, deferred step at the batch's
end, for when it is late anyway.
"""

from typing import NamedTuple

import numpy as np

from ....instances.arrays import Bools, Floats, Ints
from ....instances.bot.instance import BotInstance, Fleet, Tasks


class Steps(NamedTuple):
    task: Ints
    arrival: Floats
    length: Floats
    memory: Floats
    deadline: Floats
    deferred: Bools


class MachineTypes(NamedTuple):
    """Machines that are alike for a set of tasks are solved for once."""

    speed: Floats
    memory: Floats
    down_from: Floats
    machines: Ints


def task_range(instance: BotInstance, first: int, end: int) -> Tasks:
    return Tasks(*(column[first:end] for column in instance.tasks))


def make_steps(tasks: Tasks, counts_late: bool) -> Steps:
    task = _order_by(tasks.arrival, tasks.length)
    deferred = np.zeros(len(task), np.bool_)
    if counts_late:
        differs = (np.diff(tasks.arrival) == 0) & (np.diff(tasks.deadline) != 0)
        if differs.any():
            twice = task[np.isin(tasks.arrival, tasks.arrival[1:][differs])]
            rank = np.append(tasks.deadline[task], np.full(len(twice), np.inf))
            task = np.append(task, twice)
            order = _order_by(tasks.arrival[task], rank)
            task, deferred = task[order], order >= len(deferred)
    arrival, length, memory, deadline = (column[task] for column in tasks)
    return Steps(task, arrival, length, memory, deadline, deferred)


def _order_by(first: Floats, second: Floats) -> Ints:
    """As `lexsort`, but several times faster when `first` is nearly in order."""
    return np.argsort(np.column_stack([first, second]).view(np.complex128)[:, 0], kind="stable")


def machine_types(tasks: Tasks, machines: Fleet) -> tuple[MachineTypes, Ints]:
    """The types, and each machine's type."""
    down_from = np.where(machines.down_from > tasks.arrival[-1], np.inf, machines.down_from)
    traits = np.column_stack([machines.speed, np.minimum(machines.memory, tasks.memory.max()), down_from])
    kinds, type_of, count = np.unique(traits, axis=0, return_inverse=True, return_counts=True)
    speed, memory, down_from = np.ascontiguousarray(kinds.T)
    return MachineTypes(speed, memory, down_from, count), type_of

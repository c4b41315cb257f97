"""The online loop. A policy sees the present batch and the machines, and nothing that is to come."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...instances.arrays import Bools, Floats, Ints, frozen, whole_numbers
from ...instances.bot.instance import BotInstance
from ...instances.errors import InputError
from .queues import drain, enqueue
from .schedule import BotSchedule


class Batch(NamedTuple):
    """The tasks that arrive now. Arrays are read-only."""

    time: float
    length: Floats
    memory: Floats
    deadline: Floats
    """Seconds from now."""


class Machines(NamedTuple):
    """The fleet as it is now. Arrays are read-only."""

    speed: Floats
    memory: Floats
    wait: Floats
    """Seconds until each machine has finished its queue."""
    eligible: Bools
    """Tasks by machines: whether the machine is live and has the memory."""
    live: Bools


class Placements(NamedTuple):
    machine: ArrayLike
    """A machine's position for each task of the batch."""
    order: ArrayLike | None = None
    """The batch's tasks, first to be queued first. By default, the batch's own order."""


Policy = Callable[[Batch, Machines], Placements | tuple[ArrayLike, ArrayLike | None] | ArrayLike]
"""An object may add `reset(seed)`, called before each run, and `artifacts`, the files that it depends on."""


def observe(instance: BotInstance, batch: int, wait: Floats) -> tuple[Batch, Machines]:
    """What a policy is shown. The arrays are copies, since a view's base would hold the future."""
    tasks, fleet = instance.tasks, instance.machines
    rows = slice(instance.batch_start[batch], instance.batch_start[batch + 1])
    now = float(tasks.arrival[rows.start])
    columns = (frozen(column[rows].copy()) for column in (tasks.length, tasks.memory, tasks.deadline))
    masks = frozen(instance.eligible(rows)), frozen(now < fleet.down_from)
    return Batch(now, *columns), Machines(fleet.speed, fleet.memory, frozen(wait.copy()), *masks)


def run_policy(instance: BotInstance, policy: Policy, seed: int = 0) -> BotSchedule:
    """Show a policy one batch at a time, and collect its decisions."""
    if hasattr(policy, "reset"):
        policy.reset(seed)
    row_task, row_machine = np.empty(instance.size, np.int64), np.empty(instance.size, np.int64)
    wait = np.zeros(len(instance.machine_ids))
    before = instance.tasks.arrival[0]
    for number, first in enumerate(instance.batch_start[:-1].tolist()):
        drain(wait, instance.tasks.arrival[first] - before)
        batch, machines = observe(instance, number, wait)
        answer = policy(batch, machines)
        try:
            machine_of, order = _decisions(answer, len(batch.length), len(wait))
        except InputError as error:
            task = instance.task_ids[first]
            raise InputError(f"the policy's answer at {batch.time:g} s (task {task} on): {error}") from None
        enqueue(wait, machines.speed, batch.length, machine_of, order)
        row_task[first : first + len(order)] = first + order
        row_machine[first : first + len(order)] = machine_of[order]
        before = batch.time
    return BotSchedule(row_task, row_machine)


def _decisions(answer: Any, size: int, width: int) -> tuple[Ints, Ints]:
    """Check an answer's shape. Whether the machines are allowed is for `evaluate` to say."""
    is_pair = isinstance(answer, Sequence) and len(answer) == 2 and np.ndim(answer[0]) == 1
    machines, given_order = answer if is_pair else (answer, None)
    machine_of = whole_numbers("the machines", machines)
    if len(machine_of) != size:
        raise InputError(f"the batch has {size} tasks, but {len(machine_of)} machines were named")
    if machine_of.min() < 0 or machine_of.max() >= width:
        raise InputError(f"machines are numbered 0 to {width - 1}, but it chose {machine_of}")
    natural = np.arange(size)
    if given_order is None:
        return machine_of, natural
    order = whole_numbers("the order", given_order)
    if not np.array_equal(np.sort(order), natural):
        raise InputError(f"the order must hold each of 0 to {size - 1} once, not {order}")
    return machine_of, order

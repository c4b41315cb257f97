"""What an agent sees and what its action does, for environments and trained policies alike.

These kernels are handed only the tasks in view: up to `width` tasks of the present batch. These fill
the slots of an observation and of an action by falling memory. A slot then means much the same in every
batch, which a perceptron needs in order to learn an order in less than many millions of steps.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...instances.arrays import Bools, Floats, Ints
from ...instances.bot.instance import Fleet, Tasks
from ...simulation.bot.queues import can_run
from ...simulation.compiled import kernel
from ...solvers.bot.heuristics import earliest_finish, earliest_start

Observation = NDArray[np.float32]
Variant = Literal["full", "drl-mct", "drl-olb", "mct-olb"]

FULL, DRL_MCT, DRL_OLB, MCT_OLB, DIRECT = range(5)
VARIANTS = {"full": FULL, "drl-mct": DRL_MCT, "drl-olb": DRL_OLB, "mct-olb": MCT_OLB}
TASK_FEATURES = 3
LARGEST_FEATURE = 100.0


class Coding(NamedTuple):
    """How states and actions are written as numbers."""

    control: int
    """A variant of AQESF, or DIRECT: the action is the one task's machine."""
    width: int
    machines: int
    unit_s: float
    unit_mi: float
    unit_mb: float


class Placed(NamedTuple):
    order: Ints
    machine_of: Ints
    response: Floats
    by_olb: int


@kernel
def observation_size(coding: Coding) -> int:
    return coding.machines + TASK_FEATURES * coding.width + 1


@kernel
def action_size(coding: Coding) -> int:
    return coding.machines if coding.control == DIRECT else coding.width + 1


@kernel
def observe(coding: Coding, tasks: Tasks, machines: Fleet, wait: Floats, behind: int) -> Observation:
    """Each machine's wait, each task's length, memory and deadline, and the batch's tasks `behind` these.

    A broken machine looks busier than any live one, which a network understands without having met one.
    """
    values = np.zeros(observation_size(coding), np.float32)
    busiest = wait.max() + coding.unit_s
    for machine in range(len(wait)):
        live = tasks.arrival[0] < machines.down_from[machine]
        values[machine] = np.log1p((wait[machine] if live else busiest) / coding.unit_s)
    for slot, task in enumerate(_falling(tasks.memory)):
        at = len(wait) + TASK_FEATURES * slot
        values[at] = tasks.length[task] / coding.unit_mi - 1
        values[at + 1] = 4 * tasks.memory[task] / coding.unit_mb - 2
        values[at + 2] = np.log1p(tasks.deadline[task] / coding.unit_s) / 4
    values[-1] = np.log1p(behind)
    np.minimum(values, np.float32(LARGEST_FEATURE), values)
    return values


@kernel
def action_mask(coding: Coding, tasks: Tasks, machines: Fleet) -> Bools:
    """The machines that may be chosen, or the parts of an AQESF action that have an effect."""
    mask = np.zeros(action_size(coding), np.bool_)
    if coding.control == DIRECT:
        for machine in range(len(mask)):
            mask[machine] = can_run(tasks, machines, 0, machine)
    else:
        mask[: len(tasks.length)] = True
        mask[-1] = coding.control == FULL
    return mask


@kernel
def place(coding: Coding, tasks: Tasks, machines: Fleet, wait: Floats, action: Floats) -> Placed:
    """Queue the tasks as `action` says, updating `wait`."""
    count, control = len(tasks.length), coding.control
    score = np.empty(count)
    for slot, task in enumerate(_falling(tasks.memory)):
        score[task] = action[slot]
    order = _falling(score) if control <= DRL_OLB else np.arange(count)
    machine_of, response, by_olb = np.empty(count, np.int64), np.empty(count), 0
    scratch = np.empty(len(wait))
    for task in order:
        choice = score[task] if control == MCT_OLB else action[-1]
        if control == DIRECT:
            machine = int(choice)
            while not can_run(tasks, machines, task, machine):
                machine = (machine + 1) % len(wait)
        elif control == DRL_OLB or (control != DRL_MCT and choice >= 0):
            machine = earliest_start(tasks, machines, wait, task)
            by_olb += 1
        else:
            machine = earliest_finish(tasks, machines, wait, task, scratch)
        wait[machine] += tasks.length[task] / machines.speed[machine]
        machine_of[task], response[task] = machine, wait[machine]
    return Placed(order, machine_of, response, by_olb)


@kernel
def _falling(score: Floats) -> Ints:
    """The order of falling scores, by a stable insertion sort: Numba's `argsort` is slow to compile."""
    order = np.empty(len(score), np.int64)
    for task in range(len(score)):
        at = task
        while at > 0 and score[order[at - 1]] < score[task]:
            order[at] = order[at - 1]
            at -= 1
        order[at] = task
    return order

"""From prices to a bound, with no solver and no search."""

import itertools
import math

import numpy as np

from ....instances.arrays import LARGEST, Floats
from ....instances.bot.instance import BotInstance, Fleet, Tasks
from ....instances.errors import InputError
from ....simulation.bot.queues import can_run, on_time
from ....simulation.certificate import Certificate
from ....simulation.compiled import kernel
from .relaxation import Relaxation, rounded_up
from .steps import task_range

RELAXATION = "machine-types"


@kernel
def costs_alone(tasks: Tasks, machines: Fleet, counts_late: bool) -> Floats:
    """Each task's cost with the whole fleet to itself."""
    costs = np.empty(len(tasks.length))
    fastest_first = np.argsort(-machines.speed)
    for task in range(len(costs)):
        for machine in fastest_first:
            if can_run(tasks, machines, task, machine):
                duration = tasks.length[task] / machines.speed[machine]
                costs[task] = (not on_time(duration, tasks.deadline[task])) if counts_late else duration
                break
    return costs


def as_objective(cost: float, size: int, counts_late: bool) -> float:
    """A summed response time as ART, or a number of late tasks as SR."""
    return (size - cost) / size if counts_late else cost / size


def proven_bound(instance: BotInstance, certificate: Certificate) -> float:
    """What a certificate's multipliers prove, whatever it claims."""
    prices, counts_late = np.array(certificate.multipliers), certificate.objective == "sr"
    starts, limits = (certificate.settings.get(name, []) for name in ("starts", "pieces"))
    borders = [*starts, instance.size]
    if certificate.relaxation != RELAXATION:
        raise InputError(f"the certificate's relaxation {certificate.relaxation!r} is not {RELAXATION!r}")
    if len(prices) != instance.size or not ((prices >= 0) & (prices <= LARGEST**3)).all():
        raise InputError(f"the certificate needs {instance.size} multipliers of 0 or more, one a task")
    if borders[0] != 0 or len(limits) != len(starts) or any(a >= b for a, b in itertools.pairwise(borders)):
        raise InputError("the certificate's starts must rise from 0, and each needs a limit on pieces")
    alone, bounds = costs_alone(instance.tasks, instance.machines, counts_late), []
    for (first, end), pieces in zip(itertools.pairwise(borders), limits, strict=True):
        if pieces == 0:
            bounds.append(float(alone[first:end].sum()))
            continue
        relaxation = Relaxation(task_range(instance, first, end), instance.machines, counts_late)
        bounds.append(rounded_up(relaxation.bound(prices[first:end], pieces), counts_late))
    return as_objective(math.fsum(bounds), instance.size, counts_late)

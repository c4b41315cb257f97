"""The assignment model on a MILP solver, started from a greedy packing."""

import numpy as np

from ...formulations.base import TooLargeError
from ...formulations.knapsack import KnapsackFormulation
from ...instances.knapsack.instance import KnapsackInstance
from ...simulation.knapsack.packing import Packing
from ...simulation.knapsack.relaxation import by_density, pooled_bound
from ..method import Outcome, Request
from ..mip.driver import solve_mip
from ..mip.settings import SolverSettings


class Settings(SolverSettings):
    pass


def greedy(instance: KnapsackInstance) -> Packing:
    """The most profit for its weight first, each item into the fullest knapsack that takes it."""
    room, packed = instance.capacity.copy(), []
    for item in by_density(instance).tolist():
        weight = instance.weight[item]
        fitting = np.flatnonzero(instance.eligible[item] & (weight <= room))
        if fitting.size:
            knapsack = fitting[room[fitting].argmin()]
            left = room[knapsack] - weight
            # Where the subtraction rounded up, step back, or the errors could add up to an overload.
            room[knapsack] = np.nextafter(left, 0) if room[knapsack] - left < weight else left
            packed.append((item, knapsack))
    return Packing(*np.array(sorted(packed), np.int64).reshape(-1, 2).T)


def run(request: Request[KnapsackInstance, Settings]) -> Outcome:
    formulation = KnapsackFormulation(request.instance)
    with request.clock.stopping_on_interrupt():
        return solve_mip(formulation, greedy(request.instance), request.options, request.clock, request.seed)


def oracle(request: Request[KnapsackInstance, Settings]) -> Outcome:
    """`run`, or past the model's size limit the greedy packing and the pooled bound."""
    try:
        return run(request)
    except TooLargeError:
        return Outcome(greedy(request.instance), pooled_bound(request.instance))

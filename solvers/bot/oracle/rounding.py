"""From a mixture of busy periods to a schedule."""

import numpy as np

from ....instances.arrays import Floats, Ints
from ....simulation.bot.queues import drained
from ....simulation.compiled import in_place
from .branching import SAME_TIME
from .periods import Runs
from .pricing import Line, step_cost


def rounded(line: Line, type_of: Ints, runs: Runs, amount: Floats) -> tuple[float, Ints]:
    """A schedule close to the mixture: its cost, and each step's machine or -1.

    If the mixture has no split, the schedule costs no more than it.
    """
    task, size = line.task[runs.step], len(line.task)
    cell_amount = np.bincount(runs.kind * size + runs.step, amount)[runs.kind * size + runs.step]
    ranked = np.lexsort((-amount, -cell_amount, task))
    leading = ranked[np.unique(task[ranked], return_index=True)[1]]
    kind, response = np.full(size, -1), np.zeros(size)
    left_out = np.ones(line.task.max() + 1, np.bool_)
    left_out[task] = False
    if left_out.any():
        return np.inf, kind
    kind[runs.step[leading]], response[runs.step[leading]] = runs.kind[leading], runs.response[leading]
    machine = np.full(size, -1)
    return _best_fit(line, type_of, kind, response, np.zeros(len(type_of)), machine), machine


@in_place
def _best_fit(
    line: Line, type_of: Ints, kind: Ints, response: Floats, backlog: Floats, machine: Ints
) -> float:
    """Give each step the busiest machine of its type that meets its response time, or else the freest."""
    cost = 0.0
    for step in range(len(kind)):
        best_fit = -np.inf
        for each in range(len(backlog)):
            backlog[each] = drained(backlog[each], line.elapsed[step])
            if type_of[each] == kind[step]:
                meets = backlog[each] + line.duration[kind[step], step] <= response[step] * (
                    1 + SAME_TIME / 10
                )
                fit = backlog[each] if meets else -backlog[each] - line.duration[kind[step], step]
                if fit > best_fit:
                    best_fit, machine[step] = fit, each
        if kind[step] >= 0:
            backlog[machine[step]] += line.duration[kind[step], step]
            cost += step_cost(line, step, backlog[machine[step]])
    return cost

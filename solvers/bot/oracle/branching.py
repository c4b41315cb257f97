"""What to do with a fractional mixture of busy periods: round it, and split on it."""

from typing import NamedTuple

import numpy as np

from ....instances.arrays import Floats, Ints
from ....simulation.bot.queues import drained
from ....simulation.compiled import in_place
from .periods import Runs
from .pricing import Line, step_cost

_SAME_TIME = 1e-9
"""Response times that differ by less than this share are taken to be equal."""


class Restriction(NamedTuple):
    """One side of a split: a task may not use some (type, step) cells, or its response has a window."""

    steps: Ints
    banned_cells: Ints
    earliest: float = 0.0
    latest: float = np.inf


def restricted(line: Line, restrictions: tuple[Restriction, ...]) -> Line:
    duration, earliest, latest = line.duration.copy(), line.earliest.copy(), line.latest.copy()
    for each in restrictions:
        duration.flat[each.banned_cells] = np.inf
        earliest[each.steps] = np.maximum(earliest[each.steps], each.earliest)
        latest[each.steps] = np.minimum(latest[each.steps], each.latest)
    return line._replace(duration=duration, earliest=earliest, latest=latest)


def split(line: Line, runs: Runs, amount: Floats, weight: Floats) -> list[Restriction]:
    """Two restrictions, one of which every schedule keeps to. The mixture leans to the first.

    There are none when the mixture gives each task one type, one step and one response time.
    """
    task, count = line.task[runs.step], len(weight)
    share = amount / np.bincount(task, amount, count)[task]
    cell = (runs.kind * len(line.task) + runs.step).astype(np.float64)
    best_score, best_sides = 0.0, []
    for value, sides_at in ((cell, _cell_sides), (runs.response, _time_sides)):
        mean = np.bincount(task, share * value, count)[task].astype(np.float64)
        above = value > mean * (1 + _SAME_TIME)
        upper = np.bincount(task, share * above, count)
        if value is cell:
            score = np.minimum(upper, 1 - upper) * weight
        else:
            score = np.bincount(task, share * np.abs(value - mean), count) * (upper > 0)
        chosen = int(score.argmax())
        if score[chosen] > best_score:
            best_score = score[chosen]
            sides = sides_at(line, np.flatnonzero(line.task == chosen), value[above & (task == chosen)].min())
            best_sides = sides[::-1] if upper[chosen] > 0.5 else sides
    return best_sides


def _cell_sides(line: Line, steps: Ints, threshold: float) -> list[Restriction]:
    cells = (np.arange(len(line.machines))[:, None] * len(line.task) + steps).ravel()
    return [Restriction(steps, cells[cells >= threshold]), Restriction(steps, cells[cells < threshold])]


def _time_sides(line: Line, steps: Ints, threshold: float) -> list[Restriction]:
    """The sides overlap a little, so that rounding cannot drop a schedule between them."""
    nothing = np.empty(0, np.int64)
    return [
        Restriction(steps, nothing, latest=threshold * (1 - _SAME_TIME / 50)),
        Restriction(steps, nothing, earliest=threshold * (1 - _SAME_TIME / 25)),
    ]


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
                    1 + _SAME_TIME / 10
                )
                fit = backlog[each] if meets else -backlog[each] - line.duration[kind[step], step]
                if fit > best_fit:
                    best_fit, machine[step] = fit, each
        if kind[step] >= 0:
            backlog[machine[step]] += line.duration[kind[step], step]
            cost += step_cost(line, step, backlog[machine[step]])
    return cost

"""Splitting a node whose mixture of busy periods is fractional."""

from typing import NamedTuple

import numpy as np

from ....instances.arrays import Floats, Ints
from .periods import Runs
from .pricing import Line

SAME_TIME = 1e-9
"""Response times that differ by less than this share are taken to be equal."""
_FIRST_ROOT_GAIN = 0.3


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


class Split(NamedTuple):
    sides: list[Restriction]
    """Every schedule keeps to one of the two. The mixture leans to the first."""
    way: int
    """0 by type and step, 1 by response time."""
    task: int
    spread_s: float
    """How far the mixture is from deciding."""


class Splitter:
    """Chooses splits, and learns how much each task's have raised the LP for their spread (pseudo-costs)."""

    def __init__(self, line: Line) -> None:
        self._line = line
        self._duration = np.zeros(line.task.max() + 1)
        self._duration[line.task] = line.duration.min(axis=0)
        self._duration += 1e-9 * (self._duration.mean() or 1.0)
        # Square roots, so that one lucky split does not rule.
        self._root_gains, self._trials = np.zeros((2, 2, len(self._duration)))

    def learn(self, split: Split, gain: float) -> None:
        self._root_gains[split.way, split.task] += np.sqrt(max(0.0, gain) / split.spread_s)
        self._trials[split.way, split.task] += 1

    def choose(self, runs: Runs, amount: Floats) -> Split | None:
        """None when the mixture gives each task one type, one step and one response time."""
        line, count = self._line, len(self._duration)
        task = line.task[runs.step]
        share = amount / np.bincount(task, amount, count)[task]
        values = (runs.kind * len(line.task) + runs.step).astype(np.float64), runs.response
        means = [np.bincount(task, share * value, count)[task] for value in values]
        above = [value > mean * (1 + SAME_TIME) for value, mean in zip(values, means, strict=True)]
        upper = [np.bincount(task, share * each, count) for each in above]
        by_cell = np.minimum(upper[0], 1 - upper[0]) * self._duration
        by_time = np.bincount(task, share * np.abs(values[1] - means[1]), count) * (upper[1] > 0)
        spread = np.stack([by_cell, by_time])
        trials = self._trials.sum(axis=1, keepdims=True)
        usual = (self._root_gains.sum(axis=1, keepdims=True) + _FIRST_ROOT_GAIN) / (trials + 1)
        score = spread * ((self._root_gains + usual) / (self._trials + 1)) ** 2
        way, chosen = divmod(int(score.argmax()), count)
        if not score[way, chosen] > 0:
            return None
        threshold = values[way][above[way] & (task == chosen)].min()
        sides = (_cell_sides, _time_sides)[way](line, np.flatnonzero(line.task == chosen), threshold)
        return Split(sides[::-1] if upper[way][chosen] > 0.5 else sides, way, chosen, spread[way, chosen])


def _cell_sides(line: Line, steps: Ints, threshold: float) -> list[Restriction]:
    cells = (np.arange(len(line.machines))[:, None] * len(line.task) + steps).ravel()
    return [Restriction(steps, cells[cells >= threshold]), Restriction(steps, cells[cells < threshold])]


def _time_sides(line: Line, steps: Ints, threshold: float) -> list[Restriction]:
    """The sides overlap a little, so that rounding cannot drop a schedule between them."""
    nothing = np.empty(0, np.int64)
    return [
        Restriction(steps, nothing, latest=threshold * (1 - SAME_TIME / 50)),
        Restriction(steps, nothing, earliest=threshold * (1 - SAME_TIME / 25)),
    ]

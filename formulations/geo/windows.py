"""The zones and slots in which each subtask may run. Work is counted in ticks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...instances.geo.instance import GeoInstance
from ...simulation.geo.physics import LINK_TOLERANCE
from ...simulation.geo.ticks import FASTEST, SLOWEST, TICKS, WORK_ERROR, ticks_needed
from ..base import MOST_PAIRS, MOST_VARIABLES, pairs, require_at_most

LEVELS = range(len(TICKS))


class Option(NamedTuple):
    """A zone that a subtask may use."""

    subtask: int
    zone: int
    ticks: tuple[int, int]
    """The fewest and the most that end it. They differ only where the simulator's rounding decides."""
    window: range
    must_end: bool
    """Otherwise the window runs to the horizon, where a span may be cut off."""

    def spans(self) -> Iterator[tuple[int, int, int, int]]:
        shortest, longest = -(-self.ticks[0] // FASTEST), -(-self.ticks[1] // SLOWEST)
        stop = self.window.stop
        for start in self.window:
            for end in range(min(start + shortest - 1, stop), min(start + longest, stop + 1 - self.must_end)):
                yield self.subtask, self.zone, start, end


class Windows:
    def __init__(self, instance: GeoInstance) -> None:
        self.instance = instance
        tasks, subtasks, zones = instance.tasks, instance.subtasks, instance.zones
        require_at_most(MOST_PAIRS, len(subtasks.task) * len(zones.site), "pairs of a subtask and a zone")
        self.reachable = tasks.mbps[:, None] <= instance.sites.link_mbps[tasks.origin] + LINK_TOLERANCE
        self.reachable[np.arange(instance.size), tasks.origin] = True
        self._fits = subtasks.cores[:, None] <= zones.cores - zones.fixed_cores
        self._fits &= self.reachable[subtasks.task][:, zones.site]
        self._fewest, self._most = (
            ticks_needed(subtasks.work, subtasks.cores, zones.ghz, instance.slots, error)
            for error in (-WORK_ERROR, WORK_ERROR)
        )
        self._fewest[~self._fits] = FASTEST * instance.slots + 1
        self._shortest = -(-self._fewest.min(axis=1) // FASTEST)
        self._first = tasks.arrival[subtasks.task]
        for parent, child in zip(*instance.edges, strict=True):
            self._first[child] = max(self._first[child], self._first[parent] + self._shortest[parent])
        soonest = np.maximum.reduceat(self._first + self._shortest, instance.graph.subtask_start[:-1])
        self.least_violations = np.where(soonest > instance.slots, 2, soonest > tasks.deadline)
        self._stop = np.full(len(subtasks.task), instance.slots)
        self._must_end = np.zeros(len(subtasks.task), bool)

    def rule_out_needless_violations(self) -> None:
        """Keep only the slots with which each task has its `least_violations`."""
        instance, task = self.instance, self.instance.subtasks.task
        on_time, self._must_end = self.least_violations[task] == 0, self.least_violations[task] < 2
        self._stop[on_time] = np.minimum(instance.tasks.deadline[task[on_time]], instance.slots)
        for parent, child in zip(*(ends[::-1] for ends in instance.edges), strict=True):
            if self._must_end[parent]:
                self._stop[parent] = min(self._stop[parent], self._stop[child] - self._shortest[child])

    def options(self) -> list[Option]:
        slots = np.maximum(0, self._stop - self._first)[:, None] * self._fits
        require_at_most(MOST_VARIABLES, int(slots.sum()) * (len(LEVELS) + 1), "variables")
        return [
            Option(
                j,
                z,
                (self._fewest.item(j, z), self._most.item(j, z)),
                range(self._first[j], self._stop[j]),
                self._must_end.item(j),
            )
            for j, z in pairs(slots > 0)
        ]

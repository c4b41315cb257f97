"""The zones and slots in which each subtask may run. Work is counted in tenths of a slot at full speed."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...instances.geo.horizon import SLOT_HOURS
from ...instances.geo.instance import GeoInstance
from ...simulation.geo.physics import FREQUENCIES, LINK_TOLERANCE, WORK_TOLERANCE
from ..base import MOST_PAIRS, MOST_VARIABLES, pairs, require_at_most

TENTHS = [round(10 * frequency) for frequency in FREQUENCIES]
LEVELS = range(len(FREQUENCIES))


class Option(NamedTuple):
    """A zone that a subtask may use."""

    subtask: int
    zone: int
    tenths: int
    window: range
    must_end: bool
    """Otherwise the window runs to the horizon, where a span may be cut off."""

    def spans(self) -> Iterator[tuple[int, int, int, int]]:
        shortest, longest = -(-self.tenths // TENTHS[-1]), -(-self.tenths // TENTHS[0])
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
        tenths = (subtasks.work[:, None] - WORK_TOLERANCE) / (
            subtasks.cores[:, None] * zones.ghz * SLOT_HOURS / 10
        )
        endless = TENTHS[-1] * instance.slots + 1
        self._tenths = np.where(self._fits, np.minimum(np.ceil(tenths), endless), endless).astype(np.int64)
        self._shortest = -(-self._tenths.min(axis=1) // TENTHS[-1])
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
                j, z, self._tenths.item(j, z), range(self._first[j], self._stop[j]), self._must_end.item(j)
            )
            for j, z in pairs(slots > 0)
        ]

"""Least average response time. See `queues` for x, q, p and Q.

A task's response time is the backlog that it finds, plus the running times of its own batch up to and
including itself. Summed over a batch, the k-th task from the end of a machine's share is counted k times.

Variables   z[j,i,k]   `place`: 1 if task j is k-th from last of its batch on machine i
            d[j]       `delay`: the backlog that task j finds

minimise    (sum_{j,i,k} k p[j,i] z[j,i,k] + sum_j d[j]) / n

one_place     sum_k z[j,i,k] = x[j,i]
one_task      sum_{j in B(b)} z[j,i,k] <= 1
find_backlog  d[j] >= q[b,i] - Q[b,i] (1 - x[j,i])

Shortest first is optimal within a batch, so the r-th longest task needs no k above r. For whole x the z form
an assignment problem, so they may be continuous.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import ClassVar

import numpy as np
import pyomo.environ as pyo

from ...simulation.bot.schedule import BotSchedule
from ...simulation.bot.workload import Workload, response_times
from ..base import MOST_VARIABLES, Constraints, Model, chosen_pairs, constrain, require_at_most, unit_for
from .queues import QueueFormulation


class ArtFormulation(QueueFormulation):
    """For machines that start idle."""

    maximise = False
    axes: ClassVar[Mapping[str, tuple[str | None, ...]]] = {
        "assign": ("tasks", "machines"),
        "backlog": (None, "machines"),
        "place": ("tasks", "machines", None),
        "delay": ("tasks",),
    }

    def __init__(self, work: Workload) -> None:
        self.count = len(work.length)
        shortest_s = work.run_s.min(axis=1)
        self.simple_bound = float(shortest_s.mean())
        # With every task on its fastest machine the responses sum to at most this, so no optimum holds a
        # longer running time or backlog. Leaving those out keeps the coefficients within reach of each other.
        ceiling_s = self.count * shortest_s.sum()
        run_s = np.where(work.run_s <= ceiling_s, work.run_s, np.inf)
        super().__init__(work, run_s, unit_for(self.simple_bound, 10, 1000), ceiling_s)
        shares = np.add.reduceat(self.allowed.astype(np.int64), work.batch_start[:-1])
        self.variable_count += int((shares * (shares + 1) // 2).sum()) + self.count
        require_at_most(MOST_VARIABLES, self.variable_count, "variables")

    def build(self) -> Model:
        model = self.queue_model("art")
        model.place = pyo.Var(self._places(), bounds=(0, 1))
        model.delay = pyo.Var(range(self.count), domain=pyo.NonNegativeReals)
        constrain(model, "one_place", self._one_place(model))
        constrain(model, "one_task", self._one_task(model))
        constrain(model, "find_backlog", self._find_backlog(model))
        own_batch = sum(k * self.work.run_s.item(j, i) * z for (j, i, k), z in model.place.items())
        model.objective = pyo.Objective(
            expr=(own_batch + self.unit_s * sum(model.delay.values())) / self.count
        )
        return model

    def _places(self) -> list[tuple[int, int, int]]:
        places = []
        for b, i in np.ndindex(self.Q.shape):
            longest_first = sorted(self.tasks(b, i), key=self.work.length.__getitem__, reverse=True)
            places += [(j, i, k) for r, j in enumerate(longest_first, 1) for k in range(1, r + 1)]
        return places

    def _one_place(self, model: Model) -> Constraints:
        places = defaultdict(list)
        for (j, i, _), z in model.place.items():
            places[j, i].append(z)
        for (j, i), x in model.assign.items():
            yield sum(places[j, i]) == x

    def _one_task(self, model: Model) -> Constraints:
        rivals = defaultdict(list)
        for (j, i, k), z in model.place.items():
            rivals[self.work.batch_of.item(j), i, k].append(z)
        for group in rivals.values():
            if len(group) > 1:
                yield sum(group) <= 1

    def _find_backlog(self, model: Model) -> Constraints:
        for (b, i), q in model.backlog.items():
            for j in self.tasks(b, i):
                yield model.delay[j] >= q - self.Q.item(b, i) * (1 - model.assign[j, i])

    def decode(self, model: Model) -> BotSchedule:
        task, machine = chosen_pairs(model.assign)
        order = np.lexsort((self.work.length[task], self.work.batch_of[task]))
        return BotSchedule(task[order], machine[order])

    def value(self, schedule: BotSchedule) -> float:
        return float(response_times(self.work, schedule).mean())

"""The part that the ART and SR models share: where each task goes, and the backlog that it leaves.

Sets        tasks j, machines i, batches b; B(b) is the tasks of batch b
Data        p[j,i]   running time, for the pairs that are allowed
            g[b]     time from batch b-1 to batch b
            Q[b,i]   the largest backlog that machine i can have when batch b arrives
Variables   x[j,i]   `assign`: 1 if task j runs on machine i
            q[b,i]   `backlog`: the work left on machine i when batch b arrives, in [0, Q[b,i]]

one_machine   sum_i x[j,i] = 1
carry_over    q[b,i] >= q[b-1,i] + sum_{j in B(b-1)} p[j,i] x[j,i] - g[b]

Only differences of arrivals appear, so the clock's origin does not matter. Where Q is 0, q is left out.
"""

from typing import Any

import numpy as np
import pyomo.environ as pyo

from ...instances.arrays import Floats
from ...simulation.bot.schedule import BotSchedule
from ...simulation.bot.workload import Workload
from ..base import (
    MOST_VARIABLES,
    Constraints,
    Formulation,
    Model,
    constrain,
    pairs,
    require_at_most,
    set_binaries,
    without_negligible,
)


class QueueFormulation(Formulation[BotSchedule]):
    def __init__(self, work: Workload, run_s: Floats, unit_s: float, most_backlog_s: float = np.inf) -> None:
        """`run_s` is infinite for the pairs to leave out. The model counts time in `unit_s`."""
        self.work = work
        self.unit_s = unit_s
        self.allowed = np.isfinite(run_s)
        require_at_most(MOST_VARIABLES, int(self.allowed.sum()), "variables")
        self.p = without_negligible(np.where(self.allowed, run_s, 0) / unit_s)
        self.g = work.gap_s / unit_s
        self.Q = np.minimum(self._largest_backlogs(), most_backlog_s / unit_s)
        self.variable_count = int(self.allowed.sum() + np.count_nonzero(self.Q[1:]))

    def _largest_backlogs(self) -> Floats:
        brought = np.add.reduceat(self.p, self.work.batch_start[:-1])
        largest = np.empty_like(brought)
        largest[0] = self.work.wait_s / self.unit_s
        for b in range(1, len(largest)):
            largest[b] = without_negligible(largest[b - 1] + brought[b - 1] - self.g[b])
        return largest

    def queue_model(self, name: str) -> Model:
        model = pyo.ConcreteModel(name)
        model.assign = pyo.Var(pairs(self.allowed), domain=pyo.Binary)
        may_be_busy = [(b, i) for b, i in pairs(self.Q > 0) if b > 0]
        model.backlog = pyo.Var(may_be_busy, bounds=lambda _, b, i: (0, self.Q[b, i]))
        constrain(model, "one_machine", self._one_machine(model))
        constrain(model, "carry_over", self._carry_over(model))
        return model

    def _one_machine(self, model: Model) -> Constraints:
        for j, machines in enumerate(self.allowed):
            yield sum(model.assign[j, i] for i in np.flatnonzero(machines).tolist()) == 1

    def _carry_over(self, model: Model) -> Constraints:
        for b, i in model.backlog:
            brought = sum(self.p.item(j, i) * model.assign[j, i] for j in self.tasks(b - 1, i))
            yield model.backlog[b, i] >= self.backlog(model, b - 1, i) + brought - self.g.item(b)

    def tasks(self, b: int, i: int) -> list[int]:
        """The tasks of batch b that machine i may take."""
        first, end = self.work.batch_start[b : b + 2]
        tasks: list[int] = (first + np.flatnonzero(self.allowed[first:end, i])).tolist()
        return tasks

    def backlog(self, model: Model, b: int, i: int) -> Any:
        """q[b,i], or its value where that is known."""
        return model.backlog[b, i] if (b, i) in model.backlog else self.Q.item(b, i)

    def set_start(self, model: Model, schedule: BotSchedule) -> None:
        set_binaries(model.assign, zip(schedule.task.tolist(), schedule.machine.tolist(), strict=True))

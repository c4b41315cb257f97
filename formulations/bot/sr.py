"""Greatest success rate. See `queues` for x, q, p and Q.

On each machine, a batch's on-time tasks run earliest deadline first and its late ones last. Late tasks
still add to the backlog.

Data        D[j]     the longest response time that is on time
Variables   y[j,i]   `on_time`: 1 if task j runs on machine i and is on time
            w[j,i]   `due_work`: the on-time work on machine i of j's batch that is due by D[j], in
                     [0, D[j]]. Tasks with equal deadlines share the variable of the first of them.

maximise    sum_{j,i} y[j,i] / n

runs_there  y[j,i] <= x[j,i]
add_up      w[j,i] = w[the deadline before, i] + sum_{k in B(b): D[k] = D[j]} p[k,i] y[k,i]
deadline    q[b,i] + w[j,i] <= D[j] + M (1 - y[j,i]),  with M = max(0, Q[b,i] - D[j])

That M is enough: either some task due by D[j] is on time, and then q + w <= D[j], or w is 0.
"""

from collections import defaultdict
from collections.abc import Mapping
from itertools import groupby
from typing import ClassVar

import numpy as np
import pyomo.environ as pyo

from ...simulation.bot.schedule import BotSchedule
from ...simulation.bot.workload import Workload, can_be_on_time, on_time_count, response_times
from ..base import (
    MOST_VARIABLES,
    NEGLIGIBLE,
    Constraints,
    Model,
    chosen_pairs,
    constrain,
    pairs,
    require_at_most,
    set_binaries,
    unit_for,
)
from .queues import QueueFormulation

SUMMING_ERROR = 1e-13
"""A task late by less than this share might be on time if the same times were added in another order."""

Ladder = list[list[int]]
"""The tasks of one batch that could be on time on one machine, in groups of one deadline, earliest first."""


class SrFormulation(QueueFormulation):
    maximise = True
    axes: ClassVar[Mapping[str, tuple[str | None, ...]]] = {
        "assign": ("tasks", "machines"),
        "backlog": (None, "machines"),
        "on_time": ("tasks", "machines"),
        "due_work": ("tasks", "machines"),
    }

    def __init__(self, work: Workload) -> None:
        self.count = self.denominator = len(work.length)
        self.hopeful = can_be_on_time(work)
        self.simple_bound = int(self.hopeful.any(axis=1).sum()) / self.count
        # Work that outlasts every deadline blocks its machine for good, however long it is.
        forever_s = 2 * (work.gap_s.sum() + work.due_s.max())
        allowed = np.isfinite(work.run_s)
        run_s = np.where(allowed, np.minimum(work.run_s, forever_s), np.inf)
        super().__init__(work, run_s, unit_for(run_s[allowed].max(), 10, 1000))
        self.D = work.due_s / self.unit_s
        self.variable_count += 2 * int(self.hopeful.sum())
        require_at_most(MOST_VARIABLES, self.variable_count, "variables")

    def build(self) -> Model:
        model = self.queue_model("sr")
        ladders = {(b, i): self._ladder(b, i) for b, i in np.ndindex(self.Q.shape)}
        steps = [(group[0], i) for (_, i), ladder in ladders.items() for group in ladder]
        model.on_time = pyo.Var(pairs(self.hopeful), domain=pyo.Binary)
        model.due_work = pyo.Var(steps, bounds=lambda _, j, i: (0, self.D[j]))
        constrain(model, "runs_there", self._runs_there(model))
        constrain(model, "add_up", self._add_up(model, ladders))
        constrain(model, "deadline", self._deadline(model, ladders))
        model.objective = pyo.Objective(expr=sum(model.on_time.values()) / self.count, sense=pyo.maximize)
        return model

    def _ladder(self, b: int, i: int) -> Ladder:
        """Up to the last deadline that can be missed."""
        tasks = sorted((j for j in self.tasks(b, i) if self.hopeful[j, i]), key=self.D.item)
        at_risk = np.flatnonzero(self.Q[b, i] + np.cumsum(self.p[tasks, i]) > self.D[tasks])
        last = self.D[tasks[at_risk[-1]]] if at_risk.size else -np.inf
        return [list(group) for due, group in groupby(tasks, self.D.item) if due <= last]

    def _runs_there(self, model: Model) -> Constraints:
        for (j, i), y in model.on_time.items():
            yield y <= model.assign[j, i]

    def _add_up(self, model: Model, ladders: Mapping[tuple[int, int], Ladder]) -> Constraints:
        for (_, i), ladder in ladders.items():
            before = 0
            for group in ladder:
                w = model.due_work[group[0], i]
                yield w == before + sum(self.p.item(k, i) * model.on_time[k, i] for k in group)
                before = w

    def _deadline(self, model: Model, ladders: Mapping[tuple[int, int], Ladder]) -> Constraints:
        for (b, i), ladder in ladders.items():
            for group in ladder:
                finish = self.backlog(model, b, i) + model.due_work[group[0], i]
                due = self.D.item(group[0])
                big_m = self.Q.item(b, i) - due
                if big_m <= 0:
                    yield finish <= due
                else:
                    yield from (
                        finish <= due + max(big_m, NEGLIGIBLE) * (1 - model.on_time[j, i]) for j in group
                    )

    def set_start(self, model: Model, schedule: BotSchedule) -> None:
        super().set_start(model, schedule)
        task = np.flatnonzero(response_times(self.work, schedule) <= self.work.due_s)
        set_binaries(model.on_time, zip(task.tolist(), schedule.machine_of[task].tolist(), strict=True))

    def decode(self, model: Model) -> BotSchedule:
        task, machine = chosen_pairs(model.assign)
        due_s = np.where(np.isin(task, chosen_pairs(model.on_time)[0]), self.work.due_s[task], np.inf)
        order = np.lexsort((self.work.length[task], due_s, self.work.batch_of[task]))
        return BotSchedule(task[order], machine[order])

    def value(self, schedule: BotSchedule) -> float:
        return on_time_count(self.work, schedule) / self.count

    def cuts(self, model: Model) -> Constraints:
        """For a task that is claimed but late: not all that runs ahead of it without a break can stay so."""
        work, schedule = self.work, self.decode(model)
        response = response_times(work, schedule)
        claimed = set(chosen_pairs(model.on_time)[0].tolist())
        busy_with: dict[int, list[int]] = defaultdict(list)
        for j, i in zip(schedule.task.tolist(), schedule.machine.tolist(), strict=True):
            if response[j] == work.run_s[j, i]:
                busy_with[i] = []
            busy_with[i].append(j)
            if j in claimed and response[j] > work.due_s[j] * (1 + SUMMING_ERROR):
                causes = [
                    (model.on_time if work.batch_of[k] == work.batch_of[j] else model.assign)[k, i]
                    for k in busy_with[i]
                ]
                yield sum(causes) <= len(causes) - 1

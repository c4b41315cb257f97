"""Holds the times that a schedule file claims against the rules.

A wrong time moves the times after it. So a task is blamed only if it disagrees both with the simulator and
with the times claimed for the tasks ahead of it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...instances.arrays import Floats
from ...instances.bot.instance import BotInstance
from ..problem import Violation
from .queues import TOLERANCE_S, replay
from .schedule import BotSchedule

_ROUNDED_S = 0.01
"""An error up to this size may come from printing too few digits."""


class Claims(NamedTuple):
    """One entry for each row of a schedule."""

    start: Floats
    finish: Floats
    duration: Floats
    """What the run really takes."""

    @property
    def midpoint(self) -> Floats:
        """Orders a queue even where runs have no length or times are rounded."""
        return self.start + np.clip(self.finish - self.start, 0, self.duration) / 2


class _Run(NamedTuple):
    name: str
    arrival: float
    start: float
    finish: float
    duration: float
    as_simulated: bool

    @property
    def ends(self) -> tuple[float, float]:
        """Where the duration is wrong, the next task may follow either end."""
        return self.finish, self.start + self.duration


class _Fault(NamedTuple):
    rule: str
    run: _Run
    message: str
    error_s: float


def audit(
    instance: BotInstance, schedule: BotSchedule, claims: Claims, tolerance_s: float
) -> tuple[Violation, ...]:
    """The faults in the times claimed for a schedule whose placements are valid."""
    truth = replay(instance.tasks, instance.machines, schedule.task, schedule.machine)
    arrival = instance.tasks.arrival[schedule.task]
    start, finish = arrival + truth.wait[schedule.task], arrival + truth.response[schedule.task]
    slack = tolerance_s + TOLERANCE_S + 4 * float(np.spacing(finish.max()))
    as_simulated = (np.abs(claims.start - start) <= slack) & (np.abs(claims.finish - finish) <= slack)
    violations = []
    for machine in np.unique(schedule.machine[~as_simulated]):
        rows = np.flatnonzero(schedule.machine == machine)
        columns = (
            instance.task_ids[schedule.task[rows]],
            *(each[rows] for each in (arrival, *claims, as_simulated)),
        )
        queue = list(map(_Run._make, zip(*(column.tolist() for column in columns), strict=True)))
        for rule, run, message, error_s in _without_echoes(list(_faults(queue, slack))):
            hint = "; if the times are rounded, raise --tolerance" if error_s <= _ROUNDED_S else ""
            where = f"task {run.name} on {instance.machine_ids[machine]}"
            violations.append(Violation(rule, run.name, f"{where} {message} (off by {error_s:.3g} s{hint})"))
    return tuple(violations)


def _faults(queue: list[_Run], slack: float) -> Iterator[_Fault]:
    ahead, free_by = None, -np.inf
    overtaken: set[str] = set()
    for run in queue:
        fault = None if run.as_simulated else _fault(run, ahead, free_by, slack)
        if fault and fault.rule == "overtaking" and ahead:
            # A task that is held back is passed by many; the first tells the story.
            fault = None if ahead.name in overtaken else fault
            overtaken.add(ahead.name)
        if fault:
            yield fault
        if ahead is None or min(run.ends) >= min(ahead.ends):
            ahead = run
        free_by = max(free_by, *run.ends)


def _fault(run: _Run, ahead: _Run | None, free_by: float, slack: float) -> _Fault | None:
    """The first rule that a run breaks. Of the tasks before it in the queue, `ahead` ends last."""
    starts = f"starts at {run.start:.15g} s"
    if (early := run.arrival - run.start) > slack:
        return _Fault("before-arrival", run, f"{starts}, before it arrives at {run.arrival:.15g} s", early)
    if (error := abs(run.finish - run.start - run.duration)) > slack:
        message = f"runs for {run.finish - run.start:.6g} s, but takes {run.duration:.6g} s there"
        return _Fault("duration", run, message, error)
    if ahead and (early := min(ahead.ends) - run.start) > slack:
        if run.finish <= ahead.start + slack and ahead.arrival < run.arrival:
            return _Fault("overtaking", run, f"runs before {ahead.name}, which is of an earlier batch", early)
        return _Fault("overlap", run, f"{starts}, before {ahead.name} ends at {ahead.finish:.15g} s", early)
    ready = max(run.arrival, free_by)
    if (late := run.start - ready) > slack:
        return _Fault("idling", run, f"{starts}, but could start at {ready:.15g} s", late)
    return None


def _without_echoes(faults: list[_Fault]) -> list[_Fault]:
    """A task that waited for one that overtook it only seems to idle."""
    kept, first_overtaking = [], np.inf
    for fault in reversed(faults):
        if fault.rule == "overtaking":
            first_overtaking = min(first_overtaking, fault.run.start)
        if fault.rule != "idling" or fault.run.start < first_overtaking:
            kept.append(fault)
    return kept[::-1]

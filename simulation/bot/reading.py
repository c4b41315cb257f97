"""Schedule files made anywhere: ids in place of positions, and perhaps the times that their maker claims."""

import numpy as np
import pandas as pd

from ...instances.arrays import Floats, Ints
from ...instances.bot.instance import BotInstance
from ...instances.errors import InputError
from ...instances.tables.layout import Layout
from ...instances.tables.table import Table
from ..problem import Violation
from ..reading import ScheduleFile, unknown_ids
from .audit import Claims, audit
from .evaluate import evaluate
from .schedule import BotSchedule

LAYOUT = Layout("schedule", ("task", "machine"), ("start", "finish"), text=("task", "machine"))


def read_schedule(instance: BotInstance, file: ScheduleFile) -> tuple[BotSchedule, tuple[Violation, ...]]:
    """The decisions in a schedule table, and every rule that they or the claimed times break."""
    table = file.read(LAYOUT)
    if not len(table):
        raise InputError(f"{table.source}: the schedule is empty; it needs a row for each task")
    task, machine = (
        table.positions("task", instance.task_ids),
        table.positions("machine", instance.machine_ids),
    )
    if (task < 0).any() or (machine < 0).any():
        return _with_strangers(instance, table, task, machine)
    batch = instance.batch_of[task]
    claims = _claims(instance, table, instance.tasks.length[task] / instance.machines.speed[machine])
    order = np.argsort(batch, kind="stable") if claims is None else np.lexsort((claims.midpoint, batch))
    schedule = BotSchedule(task[order], machine[order])
    violations = evaluate(instance, schedule).violations
    # A task that is lost or misplaced moves the times of others, so times are audited last.
    if claims is not None and not violations:
        violations = audit(instance, schedule, Claims(*(times[order] for times in claims)), file.tolerance_s)
    return schedule, violations


def _with_strangers(
    instance: BotInstance, table: Table, task: Ints, machine: Ints
) -> tuple[BotSchedule, tuple[Violation, ...]]:
    known = np.flatnonzero((task >= 0) & (machine >= 0))
    known = known[np.argsort(task[known], kind="stable")]
    schedule = BotSchedule(task[known], machine[known])
    strangers = tuple(unknown_ids(table, task, machine, instance.task_ids, instance.machine_ids))
    told = {violation.subject for violation in strangers}
    others = evaluate(instance, schedule).violations
    return schedule, (*strangers, *(each for each in others if each.subject not in told))


def _claims(instance: BotInstance, table: Table, duration: Floats) -> Claims | None:
    given = {column: _times(instance, table, column) for column in LAYOUT.optional if column in table}
    if not given:
        return None
    start = given["start"] if "start" in given else given["finish"] - duration
    return Claims(start, given.get("finish", start + duration), duration)


def _times(instance: BotInstance, table: Table, column: str) -> Floats:
    if "time_origin" in instance.provenance and table.has_instants(column):
        seconds = table.seconds_since(pd.Timestamp(instance.provenance["time_origin"]), column)
    else:
        seconds = table.numbers(column)
    table.refuse(~np.isfinite(seconds), column, "is not a time; give one in every row, or remove the column")
    return seconds

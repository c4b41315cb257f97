"""The `bot` problem's record."""

from typing import Any

import numpy as np

from ...instances.bot.instance import BotInstance
from ..problem import Objective, Problem
from .evaluate import evaluate
from .online import run_policy
from .queues import replay
from .schedule import BotSchedule


def schedule_table(instance: BotInstance, schedule: BotSchedule) -> dict[str, np.ndarray[Any, Any]]:
    run = replay(instance.tasks, instance.machines, schedule.task, schedule.machine)
    return {
        "task": instance.task_ids[schedule.task],
        "machine": instance.machine_ids[schedule.machine],
        "start": (instance.tasks.arrival + run.wait)[schedule.task],
        "finish": (instance.tasks.arrival + run.response)[schedule.task],
    }


PROBLEM = Problem(
    name="bot",
    summary="Batches of tasks arriving online at machines with FIFO queues",
    rules="FIFO queues: each task is placed on arrival, with no preemption, idling or overtaking of a batch",
    objectives=(
        Objective("art", "average response time", unit="s", least_size=0.0),
        Objective("sr", "success rate", maximise=True),
    ),
    evaluate=evaluate,
    schedule_table=schedule_table,
    run_policy=run_policy,
)

"""One batch of an instance, on the queues that an online method leaves, as a knapsack instance."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...instances.arrays import Floats
from ...instances.base import Instance
from ...instances.bot.instance import BotInstance
from ...instances.errors import InputError
from ...instances.knapsack.instance import KnapsackInstance
from ...simulation.bot.evaluate import evaluate
from ...simulation.bot.online import observe
from ...simulation.bot.reduction import batch_to_knapsack
from ..registry import get_method
from ..solve import solve


def batch_knapsack(instance: Instance, batch: int, after: str | Callable[..., Any]) -> KnapsackInstance:
    if not isinstance(instance, BotInstance):
        raise InputError(f"a {instance.problem} instance has no batches; leave the batch out")
    count = len(instance.batch_start) - 1
    if not 0 <= batch < count:
        raise InputError(f"there is no batch {batch}: this instance has batches 0 to {count - 1}")
    if isinstance(after, str) and not get_method(instance.problem, after).online:
        raise InputError(f"{after} is not an online method; choose one that is, such as mct")
    first, end = instance.batch_start[batch : batch + 2]
    wait = _wait_before(instance, first, after) if batch else np.zeros(len(instance.machine_ids))
    method = after if isinstance(after, str) else getattr(after, "__name__", type(after).__name__)
    return batch_to_knapsack(
        *observe(instance, batch, wait),
        task_ids=instance.task_ids[first:end],
        machine_ids=instance.machine_ids,
        name=f"{instance.name}-batch{batch}",
        provenance={"reduced_from": instance.content_hash, "batch": batch, "after": method},
    )


def _wait_before(instance: BotInstance, first: int, after: str | Callable[..., Any]) -> Floats:
    """Each machine's wait when task `first` arrives. An online method needs only the tasks before it."""
    tables = instance.tables()
    tables["tasks"] = {column: values[:first] for column, values in tables["tasks"].items()}
    past = BotInstance.from_tables(tables)
    result = solve(past, after, objective="sr")
    if result.violations:
        raise InputError(f"{result.method} broke a rule before the batch: {result.violations[0].message}")
    elapsed = instance.tasks.arrival[first] - past.tasks.arrival
    wait = np.zeros(len(instance.machine_ids))
    np.maximum.at(
        wait, result.schedule.machine_of, evaluate(past, result.schedule).series["response"] - elapsed
    )
    return wait

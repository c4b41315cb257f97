"""One batch with one deadline is a multiple knapsack: the packed items are the tasks that end on time."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...instances.arrays import LARGEST
from ...instances.errors import InputError
from ...instances.knapsack.instance import KnapsackInstance
from ..knapsack.evaluate import evaluate
from ..knapsack.packing import Packing
from .online import Batch, Machines, Placements
from .queues import TOLERANCE_S


def has_one_deadline(batch: Batch) -> bool:
    return bool((batch.deadline == batch.deadline[0]).all())


def batch_to_knapsack(
    batch: Batch,
    machines: Machines,
    *,
    task_ids: ArrayLike | None = None,
    machine_ids: ArrayLike | None = None,
    name: str = "",
    provenance: Mapping[str, Any] | None = None,
) -> KnapsackInstance:
    """The knapsack instance whose greatest profit is the most tasks of the batch that can be on time.

    Item j is task j, with its length as weight and a profit of 1. Knapsack i is machine i, and holds the
    work that the machine can do between the end of its queue and the deadline.
    """
    if not has_one_deadline(batch):
        raise InputError(
            f"the batch at {batch.time:g} s has deadlines from {batch.deadline.min():g} to "
            f"{batch.deadline.max():g} s; only a batch with one deadline reduces to a knapsack"
        )
    items = np.asarray(np.arange(len(batch.length)) if task_ids is None else task_ids)
    knapsacks = np.asarray(np.arange(len(machines.speed)) if machine_ids is None else machine_ids)
    spare_s = batch.deadline[0] + TOLERANCE_S - machines.wait
    # An instance holds no number past LARGEST, and room beyond the batch's whole length is never used.
    capacity = np.clip(machines.speed * spare_s, 0, max(LARGEST, batch.length.sum()))
    # A machine that is busy past the deadline makes even a task of zero length late.
    task, machine = np.nonzero(machines.eligible & (spare_s >= 0))
    tables: dict[str, dict[str, ArrayLike]] = {
        "items": {"id": items, "weight": batch.length, "profit": np.ones(len(batch.length))},
        "knapsacks": {"id": knapsacks, "capacity": capacity},
        "eligibility": {"item": items[task], "knapsack": knapsacks[machine]},
    }
    return KnapsackInstance.from_tables(tables, name, provenance)


def knapsack_to_placements(batch: Batch, machines: Machines, packing: Packing) -> Placements:
    """Queue the packed tasks shortest first. The others follow, each where it ends first."""
    if violations := evaluate(batch_to_knapsack(batch, machines), packing).violations:
        raise InputError(f"the packing does not fit this batch: {violations[0].message}")
    machine_of = np.full(len(batch.length), -1)
    machine_of[packing.item] = packing.knapsack
    order = np.lexsort((batch.length, machine_of < 0))
    wait = machines.wait.astype(np.float64)
    for task in order:
        finish = wait + batch.length[task] / machines.speed
        if machine_of[task] < 0:
            machine_of[task] = np.where(machines.eligible[task], finish, np.inf).argmin()
        wait[machine_of[task]] = finish[machine_of[task]]
    return Placements(machine_of, order)

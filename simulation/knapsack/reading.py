"""Packing files made anywhere."""

from ...instances.knapsack.instance import KnapsackInstance
from ...instances.tables.layout import Layout
from ..problem import Violation
from ..reading import ScheduleFile, unknown_ids
from .evaluate import evaluate
from .packing import Packing

LAYOUT = Layout("packing", ("item", "knapsack"), text=("item", "knapsack"))


def read_schedule(instance: KnapsackInstance, file: ScheduleFile) -> tuple[Packing, tuple[Violation, ...]]:
    """The packing in a table, and every rule that it breaks. An item with a blank knapsack stays out."""
    table = file.read(LAYOUT)
    item = table.positions("item", instance.item_ids)
    knapsack = table.positions("knapsack", instance.knapsack_ids)
    known = (item >= 0) & (knapsack >= 0)
    packing = Packing(item[known], knapsack[known])
    strangers = unknown_ids(table, item, knapsack, instance.item_ids, instance.knapsack_ids)
    return packing, (*strangers, *evaluate(instance, packing).violations)

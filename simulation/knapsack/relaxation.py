"""A bound on the profit that needs no solver."""

import math

import numpy as np

from ...instances.arrays import Ints
from ...instances.knapsack.instance import KnapsackInstance
from .evaluate import load_limit

SUMMING_ERROR = 1e-12


def whole_profits(instance: KnapsackInstance) -> bool:
    return bool((instance.profit == np.floor(instance.profit)).all())


def by_density(instance: KnapsackInstance) -> Ints:
    """The items that add profit and fit somewhere, the most profit for its weight first."""
    limit = load_limit(instance)
    room = np.where(instance.eligible, limit, -1).max(axis=1) if instance.restricted else limit.max()
    items = np.flatnonzero((instance.profit > 0) & (instance.weight <= room))
    with np.errstate(over="ignore"):
        return items[np.argsort(instance.weight[items] / instance.profit[items], kind="stable")]


def pooled_bound(instance: KnapsackInstance) -> float:
    """The most profit if the knapsacks were one and an item could be split.

    It is computed as a Lagrangian bound, which is valid at any price of weight, well rounded or not.
    """
    items = by_density(instance)
    weight, profit = instance.weight[items], instance.profit[items]
    capacity = math.fsum(load_limit(instance))
    split = int(np.searchsorted(np.cumsum(weight), capacity, side="right"))
    bound = math.fsum(profit)
    if split < len(items):
        price = profit.item(split) / weight.item(split)
        priced = price * capacity + math.fsum(np.maximum(0, profit - price * weight))
        bound = min(bound, priced * (1 + SUMMING_ERROR))
    return float(math.floor(bound)) if whole_profits(instance) else bound

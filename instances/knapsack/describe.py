"""A knapsack instance's size and tightness, and what looks wrong."""

from typing import Any

import numpy as np

from ..summary import flagged, spread
from .instance import KnapsackInstance


def describe(instance: KnapsackInstance) -> dict[str, Any]:
    weight, capacity = instance.weight, instance.capacity
    if instance.restricted:
        fits = instance.eligible & (weight[:, None] <= capacity)
        homeless, unusable = fits.sum(axis=1) == 0, fits.sum(axis=0) == 0
    else:
        homeless, unusable = weight > capacity.max(), capacity < weight.min()
    return {
        "items": instance.size,
        "knapsacks": len(capacity),
        "weight": spread(weight),
        "profit": spread(instance.profit),
        "capacity": spread(capacity),
        "load": float(weight.sum() / capacity.sum()) if capacity.any() else None,
        "eligible_share": float(np.mean(instance.eligible)) if instance.restricted else 1.0,
        "warnings": [
            *flagged(instance.item_ids, homeless, "items that fit no knapsack"),
            *flagged(instance.knapsack_ids, unusable, "knapsacks that no item fits"),
            *flagged(instance.item_ids, instance.profit == 0, "items without profit"),
        ],
    }

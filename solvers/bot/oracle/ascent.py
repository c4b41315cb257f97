"""Subgradient ascent with momentum: a fast way to good prices on a block of any size."""

import numpy as np

from ....instances.arrays import Floats
from ...clock import Clock
from .pricing import Line, Values
from .relaxation import lagrangian

_MOMENTUM = 0.7
_NEIGHBOURS = 30
_SHRINKAGE = 100
"""The last stride is this many times shorter than the first."""


def ascend(
    line: Line, values: Values, prices: Floats, scale: Floats, floor: float, passes: int, clock: Clock
) -> Floats:
    """Move each price by `scale` times its neighbours' level, plus `floor`, in ever shorter strides.

    Returns the average of the last prices, which is steadier than any of them.
    """
    uncovered, direction, average = np.empty(len(prices)), np.zeros(len(prices)), prices.copy()
    window = np.full(min(_NEIGHBOURS, len(prices)), 1 / min(_NEIGHBOURS, len(prices)))
    clock = clock.part(np.inf)
    for done in range(passes):
        progress = max(done / passes, clock.elapsed / clock.limit_s if clock.limit_s else 1.0)
        if clock.expired:
            break
        if done % 10 == 0:
            stride = scale * (np.convolve(average, window, "same") + floor)
        lagrangian(line, prices, values, uncovered)
        direction += (1 - _MOMENTUM) * (uncovered - direction)
        prices = np.maximum(0, prices + _SHRINKAGE**-progress * stride * direction)
        average += (prices - average) * min(1.0, 15 * progress / max(done, 1))
    return average

"""Subgradient ascent with momentum: a fast way to good prices on a block of any size."""

from typing import NamedTuple

import numpy as np

from ....instances.arrays import Floats
from ...clock import Clock
from .pricing import Line, Values
from .relaxation import lagrangian

_MOMENTUM = 0.7
_NEIGHBOURS = 30
_SHRINKAGE = 100
"""The last stride is this many times shorter than the first."""


class Strides(NamedTuple):
    """A price first moves by `scale` times the level of its neighbours' prices, plus `floor`."""

    scale: Floats
    floor: float


def ascend(line: Line, values: Values, prices: Floats, strides: Strides, passes: int, clock: Clock) -> Floats:
    """Returns the average of the last prices, which is steadier than any of them."""
    uncovered, direction, average = np.empty(len(prices)), np.zeros(len(prices)), prices.copy()
    window = np.full(min(_NEIGHBOURS, len(prices)), 1 / min(_NEIGHBOURS, len(prices)))
    clock = clock.part(np.inf)
    for done in range(passes):
        if clock.expired:
            break
        if done % 10 == 0:
            stride = strides.scale * (np.convolve(average, window, "same") + strides.floor)
        lagrangian(line, prices, values, uncovered)
        direction += (1 - _MOMENTUM) * (uncovered - direction)
        progress = clock.progress((done + 1) / passes)
        prices = np.maximum(0, prices + _SHRINKAGE**-progress * stride * direction)
        average += (prices - average) * min(0.5, 15 * progress / (done + 1))
    return average

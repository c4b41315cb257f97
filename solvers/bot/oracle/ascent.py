"""The volume algorithm: subgradient steps from the best prices, along a running average of subgradients."""

import numpy as np

from ....instances.arrays import Floats
from ...clock import Clock
from .pricing import Line, Values
from .relaxation import lagrangian

_PATIENCE = 15


def ascend(
    line: Line, values: Values, prices: Floats, scale: Floats, target: float, passes: int, clock: Clock
) -> tuple[float, Floats]:
    """Raise the bound towards `target`, a schedule's cost. `scale` says how far each price moves."""
    uncovered = np.empty(len(prices))
    best = lagrangian(line, prices, values, uncovered)
    direction = uncovered.copy()
    stride, failures = 0.1, 0
    for done in range(passes):
        move = scale * direction * ((prices > 0) | (direction > 0))
        norm = move @ direction
        if clock.expired or norm <= 0 or best >= target or stride < 1e-7:
            break
        trial = np.maximum(0, prices + move * (stride * (target - best) / norm))
        bound = lagrangian(line, trial, values, uncovered)
        turn = uncovered - direction
        shortest = -(move @ turn) / max((scale * turn) @ turn, 1e-300)
        direction += max(1 / (done + 2), min(0.1, max(0.01, shortest))) * turn
        if bound > best:
            best, prices, failures = bound, trial, 0
            stride = min(2.0, stride * (1.1 if move @ uncovered >= 0 else 1.0))
        elif (failures := failures + 1) == _PATIENCE:
            stride, failures = stride * 0.66, 0
    return best, prices

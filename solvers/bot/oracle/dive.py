"""A schedule from prices, built one machine at a time.

It finds long-range patterns that annealing misses, such as giving one machine all the long tasks.
"""

import numpy as np

from ....instances.arrays import Floats, Ints
from ...clock import Clock
from .ascent import Strides, ascend
from .pricing import make_values
from .relaxation import Relaxation, lagrangian

_PIECES = 64


def dive(relaxation: Relaxation, prices: Floats, strides: Strides, passes: int, clock: Clock) -> Ints | None:
    """Give a machine its best queue, reprice the tasks that are left, and go on to the next.

    Machines that can run fewer tasks go first. Each task must have one step. Returns each step's machine,
    or None if time ran out.
    """
    whole, type_of = relaxation.line, relaxation.type_of
    line = whole._replace(duration=whole.duration.copy(), machines=whole.machines.copy())
    values = make_values(line, min(_PIECES, relaxation.most_pieces))
    runs = np.isfinite(whole.duration)
    order = np.lexsort((-np.where(runs, whole.duration, 0).sum(axis=1)[type_of], runs.sum(axis=1)[type_of]))
    machine_of, uncovered = np.full(len(prices), -1), np.empty(len(prices))
    for done, machine in enumerate(order.tolist()):
        if clock.expired:
            return None
        kind = type_of[machine]
        alone = line._replace(duration=line.duration[kind : kind + 1], machines=np.ones(1, np.int64))
        lagrangian(alone, prices, values, uncovered)
        machine_of[uncovered < 1] = machine
        left = machine_of < 0
        line.machines[kind] -= 1
        line.duration[:, ~left[line.task]] = line.duration[line.machines == 0] = np.inf
        share = clock.part(clock.remaining / (len(order) - done))
        rest = strides._replace(scale=strides.scale * left)
        prices = ascend(line, values, prices * left, rest, passes // len(order), share)
    fastest = np.unique(type_of, return_index=True)[1][whole.duration.argmin(axis=0)]
    chosen = machine_of[line.task]
    return np.where(chosen < 0, fastest, chosen)

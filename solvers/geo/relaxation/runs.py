"""The cheapest way for one core to do so many ticks in so many slots, with a free choice of level in each."""

from typing import NamedTuple

import numpy as np

from ....instances.arrays import Floats, Ints
from ....simulation.compiled import in_place, inlined
from ....simulation.geo.ticks import FASTEST, SLOWEST, TICKS

_MOST_ENTRIES = 20_000_000
_ENDED, _IMPOSSIBLE = -1, -2


class Runs(NamedTuple):
    """A row is a number of ticks and a length in slots. Only the last slot of a run may reach its ticks."""

    core_price: Floats
    """Kinds by levels by slots."""
    row_zero: Ints
    """For each number of ticks. Adding a length gives the row."""
    cost: Floats
    """Kinds by rows by first slots."""
    taken: Floats
    """The cores that take each run."""


@inlined
def shortest(ticks: int) -> int:
    return (ticks + FASTEST - 1) // FASTEST


@inlined
def longest(ticks: int) -> int:
    return (ticks + SLOWEST - 1) // SLOWEST


def new_runs(kinds: int, slots: int, most_ticks: int) -> Runs:
    """It holds fewer ticks than `most_ticks` if memory demands it."""
    ticks = np.arange(1, most_ticks + 1)
    least = -(-ticks // FASTEST)
    lengths = -(-ticks // SLOWEST) - least + 1
    rows = np.cumsum(lengths)
    kept = max(1, int(np.count_nonzero(rows * kinds * slots <= _MOST_ENTRIES)))
    shape = (kinds, rows[kept - 1], slots)
    row_zero = np.append(0, (rows - lengths - least)[:kept])
    return Runs(np.empty((kinds, len(TICKS), slots)), row_zero, np.empty(shape), np.zeros(shape))


@inlined
def _rest(row_zero: Ints, ticks: int, length: int, level: int) -> int:
    """The row of what is left after a first slot at this level."""
    left = ticks - TICKS[level]
    if left <= 0:
        return _ENDED if length == 1 else _IMPOSSIBLE
    return row_zero[left] + length - 1 if shortest(left) <= length - 1 <= longest(left) else _IMPOSSIBLE


@in_place
def price_runs(runs: Runs) -> None:
    """A run that would pass the horizon costs infinity."""
    kinds, _, slots = runs.cost.shape
    for kind in range(kinds):
        for ticks in range(1, len(runs.row_zero)):
            for length in range(shortest(ticks), longest(ticks) + 1):
                cost = runs.cost[kind, runs.row_zero[ticks] + length]
                cost[:] = np.inf
                for level in range(len(TICKS)):
                    price, rest = runs.core_price[kind, level], _rest(runs.row_zero, ticks, length, level)
                    if rest == _ENDED:
                        for slot in range(slots):
                            cost[slot] = min(cost[slot], price[slot])
                    elif rest != _IMPOSSIBLE:
                        later = runs.cost[kind, rest, 1:]
                        for slot in range(slots - 1):
                            cost[slot] = min(cost[slot], price[slot] + later[slot])


@in_place
def spread_runs(runs: Runs, load: Floats) -> None:
    """Empty `taken` into `load`, which is kinds by levels by slots."""
    kinds, _, slots = runs.cost.shape
    load[:] = 0
    for kind in range(kinds):
        for ticks in range(len(runs.row_zero) - 1, 0, -1):
            for length in range(shortest(ticks), longest(ticks) + 1):
                row = runs.row_zero[ticks] + length
                for slot in range(slots):
                    cores = runs.taken[kind, row, slot]
                    if cores == 0:
                        continue
                    runs.taken[kind, row, slot] = 0
                    for level in range(len(TICKS)):
                        rest = _rest(runs.row_zero, ticks, length, level)
                        if rest == _IMPOSSIBLE:
                            continue
                        later = 0.0 if rest == _ENDED else runs.cost[kind, rest, slot + 1]
                        if runs.core_price[kind, level, slot] + later == runs.cost[kind, row, slot]:
                            load[kind, level, slot] += cores
                            if rest != _ENDED:
                                runs.taken[kind, rest, slot + 1] += cores
                            break

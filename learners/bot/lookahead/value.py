"""The cost that a machine's backlog puts on later batches.

For each machine, a small network gives two curves over the backlog: how many later tasks one more second
would delay, and how many it would make late. Their weighted sum is a price per second, and its integral
is the cost.
"""

from typing import NamedTuple

import numpy as np

from ....instances.arrays import Floats
from ....simulation.bot.online import Machines
from ....simulation.compiled import inlined, kernel

STEPS = 20
"""Of a price curve. Step k starts at (k / STEPS_PER_ROOT) ** 2 spans, and the last has no end."""
STEPS_PER_ROOT = 5
MIDDLES = ((np.arange(STEPS) + 0.5) / STEPS_PER_ROOT) ** 2
TERMS = 6
FIRST_TERMS = np.tile([-2.0, 0, 0, 1, 0, 0], 2)
"""The untrained curves are low, and rise with the backlog."""
LARGEST_LOG = 8.0


class Prices(NamedTuple):
    span_s: float
    price: Floats
    """Machines by steps: the cost of one more second of backlog."""
    offset: Floats
    """Within a step, a backlog costs `offset + price * backlog`."""


@inlined
def step_of(backlog_s: float, span_s: float) -> int:
    step = np.sqrt(backlog_s / span_s) * STEPS_PER_ROOT
    return int(step) if step < STEPS else STEPS - 1


@inlined
def backlog_cost(prices: Prices, machine: int, backlog_s: float) -> float:
    step = step_of(backlog_s, prices.span_s)
    cost: float = prices.offset[machine, step] + prices.price[machine, step] * backlog_s
    return cost


@kernel
def curve_basis(machines: Machines, draft_s: Floats, span_s: float) -> Floats:
    """Steps by terms. A curve's logarithm is a sum of these, so steps that are seldom seen follow the others.

    The last two terms say how a backlog would rank among those that a draft plan leaves, since later tasks
    go to the machines that are free first.
    """
    basis, capacity = np.zeros((STEPS, TERMS)), 0.0
    for machine in range(len(draft_s)):
        if machines.live[machine]:
            capacity += machines.speed[machine]
            position = np.sqrt(draft_s[machine] / span_s) * STEPS_PER_ROOT
            for step in range(STEPS):
                basis[step, 4] += machines.speed[machine] * min(max(0.7 * (step + 0.5 - position), -1), 1)
    for step in range(STEPS):
        size, rank = 2 * MIDDLES[step] / (1 + MIDDLES[step]), basis[step, 4] / capacity
        for term, value in enumerate((1.0, size - 1, (size - 1) ** 2, np.log(size), rank, rank**2)):
            basis[step, term] = value
    return basis


@kernel
def learned_price(terms: Floats, basis: Floats, arrivals: Floats, late_weight: float) -> Floats:
    """From the network's output: for each machine, the terms of one curve and then of the other."""
    price = np.empty((len(terms), STEPS))
    for machine in range(len(terms)):
        for step in range(STEPS):
            delayed = late = 0.0
            for term in range(TERMS):
                delayed += terms[machine, term] * basis[step, term]
                late += terms[machine, TERMS + term] * basis[step, term]
            both = np.exp(min(delayed, LARGEST_LOG)) + late_weight * np.exp(min(late, LARGEST_LOG))
            price[machine, step] = arrivals[machine] * both
    return price


def fixed_price(arrivals: Floats, weight: float, power: float) -> Floats:
    return np.outer(arrivals, weight * MIDDLES**power)


@kernel
def integrate(price: Floats, span_s: float) -> Prices:
    offset = np.zeros(price.shape)
    for machine in range(len(price)):
        for step in range(1, STEPS):
            start_s = span_s * (step / STEPS_PER_ROOT) ** 2
            jump = price[machine, step] - price[machine, step - 1]
            offset[machine, step] = offset[machine, step - 1] - jump * start_s
    return Prices(span_s, price, offset)

"""One machine's problem: run the subsequence of steps whose cost, less its tasks' prices, is least.

A backward pass finds the best that the remaining steps can add, as a function of the backlog. These
functions need no time grid. One with too many pieces is replaced by a simpler one that is nowhere higher.
"""

from typing import NamedTuple

import numpy as np

from ....instances.arrays import Floats, Ints
from ....simulation.bot.queues import drained
from ....simulation.compiled import in_place
from .pieces import BASE, EDGE, SLOPE, append, coarsen, value_at

RAMP = 64
"""For SR, a ramp rises by at most this many times the sum of the prices over all reachable backlogs."""


class Line(NamedTuple):
    """The steps as each machine type sees them.

    A step with response time r costs `time_weight * r`, and 1 more if r passes `due`.
    """

    task: Ints
    elapsed: Floats
    """Seconds since the previous step's arrival."""
    due: Floats
    duration: Floats
    """Types by steps. Infinite where the type may not run the step."""
    earliest: Floats
    """A step that would have a shorter response time waits until it has this one."""
    latest: Floats
    """A step may not have a longer response time."""
    machines: Ints
    """How many there are of each type."""
    time_weight: float


class Values(NamedTuple):
    """Function s, in `rows[first[s]:end[s]]`, is at most what steps s and on can add.

    Its argument is the backlog at the arrival of step s - 1, after that step.
    """

    rows: Floats
    first: Ints
    end: Ints
    reach: Floats
    """The longest backlog worth having before each step. Beyond it a function is taken to be flat."""
    most_pieces: int


def make_values(line: Line, most_pieces: int) -> Values:
    # A step turns n pieces into 4n + 8 at most, before it is coarsened.
    step_count = len(line.task)
    rows = np.empty(((step_count + 8) * most_pieces, 3))
    first, end = np.empty((2, step_count + 1), np.int64)
    return Values(rows, first, end, np.empty(step_count), most_pieces)


@in_place
def step_cost(line: Line, step: int, response: float) -> float:
    cost: float = line.time_weight * response + (response > line.due[step])
    return cost


@in_place
def response_time(line: Line, kind: int, step: int, backlog: float) -> float:
    response: float = max(backlog + line.duration[kind, step], line.earliest[step])
    return response


@in_place
def _net_cost(line: Line, kind: int, step: int, backlog: float, price: float) -> float:
    response = response_time(line, kind, step, backlog)
    allowed = response <= line.latest[step] and response < np.inf
    return step_cost(line, step, response) - price if allowed else np.inf


@in_place
def _value_from(values: Values, step: int, backlog: float) -> float:
    return value_at(values.rows, values.first[step], values.end[step], backlog)


@in_place
def _longest_response(line: Line, step: int, price: float) -> float:
    """Beyond this response time, the step costs at least its `price`."""
    if line.time_weight > 0:
        return price / line.time_weight
    return np.inf if price > 1 else line.due[step]


@in_place
def _step_back(line: Line, values: Values, step: int, duration: float, price: float, out: int) -> int:
    """Write the lesser of skipping the step and running it, from row `out`. Returns the end row."""
    rows, reach, shift = values.rows, values.reach[step], line.elapsed[step]
    soonest = max(duration, line.earliest[step])
    skip = run = values.first[step + 1]
    while rows[run, EDGE] < soonest:
        run += 1
    # The cost of running the step changes form at these backlogs. Each is infinite once it is passed.
    waits_until = soonest - duration if soonest > duration else np.inf
    on_time_until = line.due[step] - duration if soonest <= line.due[step] else np.inf
    allowed_until = line.latest[step] - duration
    fixed = (soonest > line.due[step]) - price
    end, left = out, 0.0
    while True:
        run_edge = rows[run, EDGE] - duration
        change = min(waits_until, min(on_time_until, allowed_until))
        right = min(min(rows[skip, EDGE], run_edge), min(reach, change))
        base, slope = rows[skip, BASE], rows[skip, SLOPE]
        other_slope = rows[run, SLOPE] + line.time_weight
        other_base = rows[run, BASE] + other_slope * duration + fixed
        if waits_until < np.inf:
            other_base, other_slope = other_base + other_slope * waits_until, 0.0
        gain_left = base - other_base + (slope - other_slope) * left
        gain_right = base - other_base + (slope - other_slope) * right
        if gain_left > 0:
            base, slope, other_base, other_slope = other_base, other_slope, base, slope
        if shift > 0 and end == out:
            end = append(rows, out, end, shift, base, 0.0)
        if (gain_left > 0) != (gain_right > 0):
            crossing = left + (right - left) * (gain_left / (gain_left - gain_right))
            end = append(rows, out, end, crossing + shift, base - slope * shift, slope)
            base, slope = other_base, other_slope
        end = append(rows, out, end, right + shift, base - slope * shift, slope)
        if right >= reach:
            return append(rows, out, end, np.inf, base + slope * reach, 0.0)
        skip += rows[skip, EDGE] <= right
        run += run_edge <= right
        if change <= right:
            if waits_until <= right:
                waits_until = np.inf
            if on_time_until <= right:
                on_time_until, fixed = np.inf, fixed + 1
            if allowed_until <= right:
                allowed_until, fixed = np.inf, np.inf
        left = right


@in_place
def fill(line: Line, kind: int, prices: Floats, values: Values) -> float:
    """Compute one type's value functions. Returns a lower bound on one machine's net cost."""
    count, backlog, horizon, paid = len(line.task), 0.0, 0.0, 0.0
    for step in range(count):
        values.reach[step] = backlog = drained(backlog, line.elapsed[step])
        price = prices[line.task[step]]
        if _net_cost(line, kind, step, 0.0, price) < 0:
            longest = min(line.latest[step], _longest_response(line, step, price))
            backlog = max(backlog, min(response_time(line, kind, step, backlog), longest))
            horizon = max(horizon, backlog)
    for price in prices:
        paid += price
    steepest = RAMP * paid / horizon if line.time_weight == 0 and horizon > 0 else 0.0
    allowed = 1e-7 * paid / len(prices)  # the loss allowed in coarsening, which follows what is needed
    out = append(values.rows, 0, 0, np.inf, 0.0, 0.0)
    values.first[count], values.end[count] = 0, out
    for step in range(count - 1, -1, -1):
        duration, price = line.duration[kind, step], prices[line.task[step]]
        if _net_cost(line, kind, step, 0.0, price) >= 0:
            if line.elapsed[step] == 0:
                values.first[step], values.end[step] = values.first[step + 1], values.end[step + 1]
                continue
            duration, price = 0.0, -np.inf  # never worth running, but time must pass
        end = _step_back(line, values, step, duration, price, out)
        allowed *= 0.8 if end - out > values.most_pieces else 1.0
        while end - out > values.most_pieces:
            before, end = end, coarsen(values.rows, out, end, allowed, steepest)
            if end - out > values.most_pieces and 4 * (before - end) < before - out:
                allowed = allowed * 1.5 + 1e-300
        values.first[step], values.end[step], out = out, end, end
    return _value_from(values, 0, 0.0)


@in_place
def worth_running(line: Line, kind: int, prices: Floats, values: Values, step: int, backlog: float) -> bool:
    """Whether a machine with this backlog does best to run the step, by the values that `fill` left."""
    net = _net_cost(line, kind, step, backlog, prices[line.task[step]])
    if net >= 0:
        return False
    after = _value_from(values, step + 1, response_time(line, kind, step, backlog))
    return net + after < _value_from(values, step + 1, backlog)

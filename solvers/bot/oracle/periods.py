"""Busy periods: what one machine runs from being idle at one batch until it is idle at another.

They are the master problem's columns. Being short, they recombine into many whole-horizon queues.
"""

from typing import NamedTuple

import numpy as np

from ....instances.arrays import Floats, Ints
from ....simulation.bot.queues import drained
from ....simulation.compiled import in_place
from .pricing import Line, Values, fill, response_time, step_cost, worth_running
from .relaxation import safe_total

_RUNS_A_STEP = 8


class Runs(NamedTuple):
    """The steps of some busy periods, period by period."""

    period: Ints
    kind: Ints
    step: Ints
    response: Floats


class Periods(NamedTuple):
    kind: Ints
    first_batch: Ints
    end_batch: Ints
    """The batch at which the machine is idle again."""
    cost: Floats


def best_periods(line: Line, prices: Floats, values: Values) -> tuple[float, Periods, Runs]:
    """The Lagrangian bound at these prices, and each type's best busy period from each batch."""
    room = _RUNS_A_STEP * line.duration.size
    kind, first_batch, end_batch, period, run_kind, step = np.empty((6, room), np.int64)
    cost, response = np.empty((2, room))
    periods, runs = Periods(kind, first_batch, end_batch, cost), Runs(period, run_kind, step, response)
    bound, period_count, run_count = _collect(line, prices, values, periods, runs)
    return (
        bound,
        Periods._make(column[:period_count] for column in periods),
        Runs._make(column[:run_count] for column in runs),
    )


@in_place
def _collect(
    line: Line, prices: Floats, values: Values, periods: Periods, runs: Runs
) -> tuple[float, int, int]:
    size, earned = len(line.task), 0.0
    period_count = run_count = 0
    for kind in range(len(line.machines)):
        earned += line.machines[kind] * fill(line, kind, prices, values)
        batch, best_queue_idle_at, runs_before = -1, 0, run_count
        for first in range(size):
            if first > 0 and line.elapsed[first] == 0:
                continue
            batch += 1
            # The best whole queue's periods are always taken, and others while there is room.
            if first != best_queue_idle_at and run_count - runs_before > (_RUNS_A_STEP - 2) * first:
                continue
            step, backlog, cost, end_batch, first_run = first, 0.0, 0.0, batch, run_count
            while True:
                if worth_running(line, kind, prices, values, step, backlog):
                    backlog = response_time(line, kind, step, backlog)
                    cost += step_cost(line, step, backlog)
                    runs.period[run_count], runs.kind[run_count] = period_count, kind
                    runs.step[run_count], runs.response[run_count] = step, backlog
                    run_count += 1
                step += 1
                if step == size or line.elapsed[step] > 0:
                    end_batch += 1
                    backlog = drained(backlog, line.elapsed[step]) if step < size else 0.0
                    if backlog == 0:
                        break
            if first == best_queue_idle_at:
                best_queue_idle_at = step
            if run_count > first_run:
                periods.kind[period_count], periods.cost[period_count] = kind, cost
                periods.first_batch[period_count], periods.end_batch[period_count] = batch, end_batch
                period_count += 1
    return safe_total(line, prices, earned), period_count, run_count

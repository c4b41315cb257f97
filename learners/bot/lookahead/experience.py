"""Episodes, and what they tell about the price of a backlog.

With the placements held still, one more second of backlog delays exactly the tasks that the machine gets
before it next stands idle. Counting them gives the slope of the future cost, with far less noise than the
cost itself has.
"""

from typing import NamedTuple

import numpy as np

from ....instances.arrays import Floats, Ints
from ....instances.bot.instance import BotInstance
from ....simulation.bot.online import Batch, Machines, Placements, run_policy
from ....simulation.bot.queues import enqueue
from ....simulation.compiled import kernel
from .policy import Lookahead
from .value import step_of

EPISODE_TASKS = 1500
FEWEST_BATCHES, MOST_BATCHES = 12, 250
MOST_SAMPLES = 1200
"""From one episode, so that workloads of many small batches do not drown the others."""
WATCHED_MACHINES = 16
"""Only so many machines of a fleet give samples, which bounds the memory."""
NEAR_DEADLINE = 0.25
"""The chance that a delay makes a task late is taken from those that end within this many spans of it."""


class Samples(NamedTuple):
    features: Floats
    basis: Floats
    """At the step of the price curve that the backlog reached."""
    effect: Floats
    """Tasks delayed, and tasks made late by a span's delay, both over the machine's arrivals in a span."""


def episode(instance: BotInstance, position: float) -> BotInstance:
    """A stretch of whole batches. `position` runs from 0, for the first stretch, up to 1."""
    batches = len(instance.batch_start) - 1
    count = min(max(EPISODE_TASKS * batches // instance.size, FEWEST_BATCHES), MOST_BATCHES)
    if count >= batches:
        return instance
    first = int(position * (batches - count + 1))
    rows = slice(instance.batch_start[first], instance.batch_start[first + count])
    tasks = {name: column[rows] for name, column in instance.tasks._asdict().items()}
    return BotInstance.from_tables({"tasks": tasks, "machines": instance.machines._asdict()})


class _Moments(NamedTuple):
    """The watched machines just after each of an episode's decisions."""

    time: Floats
    span_s: Floats
    basis: Floats
    features: Floats
    arrivals: Floats
    backlog_s: Floats
    received: Floats
    near_deadline: Floats


def play(instance: BotInstance, policy: Lookahead, gamma: float, rng: np.random.Generator) -> Samples:
    moments = _record(instance, policy, rng)
    step, effect = _trace_back(moments, gamma)
    # Nothing follows the last batch, and the price at no backlog never enters a decision.
    useful = (moments.backlog_s > 0) & (moments.arrivals > 0)
    useful[-1] = False
    kept = tuple(np.argwhere(useful)[rng.permutation(useful.sum())[:MOST_SAMPLES]].T)
    return Samples(moments.features[kept], moments.basis[kept[0], step[kept]], effect[kept])


def _record(instance: BotInstance, policy: Lookahead, rng: np.random.Generator) -> _Moments:
    width = len(instance.machine_ids)
    watched = rng.permutation(width)[:WATCHED_MACHINES]
    moments = []

    def recording(batch: Batch, machines: Machines) -> Placements:
        placements = policy(batch, machines)
        machine_of, order = map(np.asarray, placements)
        features, span_s, arrivals = policy.outlook
        backlog_s = machines.wait.copy()
        response = enqueue(backlog_s, machines.speed, batch.length, machine_of, order)
        near = np.abs(response - batch.deadline) < NEAR_DEADLINE * span_s
        counts = np.bincount(machine_of, minlength=width), np.bincount(machine_of, near, width)
        moments.append(
            (
                batch.time,
                span_s,
                policy.basis,
                *(each[watched] for each in (features, arrivals, backlog_s, *counts)),
            )
        )
        return placements

    policy.reset(0)
    run_policy(instance, recording)
    return _Moments(*map(np.array, zip(*moments, strict=True)))


@kernel
def _trace_back(moments: _Moments, gamma: float) -> tuple[Ints, Floats]:
    count, width = moments.backlog_s.shape
    step, effect = np.zeros((count, width), np.int64), np.zeros((count, width, 2))
    for machine in range(width):
        delayed = late_per_s = 0.0
        for now in range(count - 2, -1, -1):
            gap_s, span_s = moments.time[now + 1] - moments.time[now], moments.span_s[now]
            backlog_s = moments.backlog_s[now, machine]
            carried = gamma ** (gap_s / span_s) if backlog_s > gap_s else 0.0
            density = moments.near_deadline[now + 1, machine] / (2 * NEAR_DEADLINE * moments.span_s[now + 1])
            delayed = carried * (moments.received[now + 1, machine] + delayed)
            late_per_s = carried * (density + late_per_s)
            step[now, machine] = step_of(backlog_s, span_s)
            effect[now, machine, 0] = delayed / moments.arrivals[now, machine]
            effect[now, machine, 1] = late_per_s * span_s / moments.arrivals[now, machine]
    return step, effect

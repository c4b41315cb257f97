"""Local search for one batch: response times, plus a charge for each late task, plus the backlogs' cost.

Every machine runs its share shortest first. The search looks at a window of tasks that are neighbours in
length. Shorter tasks then only add to a machine's wait, and longer ones to the number that its window
delays, so the work for each task does not grow with the batch. Most batches are a single window.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ....instances.arrays import Bools, Floats, Ints
from ....simulation.bot.online import Batch, Machines
from ....simulation.bot.queues import on_time
from ....simulation.compiled import inlined, kernel
from .value import STEPS, Prices, backlog_cost

WINDOW = 32
"""At most 63, as a machine's share of a window is a bit mask."""
SWEEPS = 8
ROUNDS = 20
SMALLEST_GAIN = 1e-9
"""In spans. Rounding errors must not pass for progress."""

PACE, AHEAD_S, BEHIND_S, BEHIND = range(4)
LENGTH, DEADLINE = range(2)


class Window(NamedTuple):
    tasks: Floats
    """LENGTH and DEADLINE of the window's tasks, shortest first."""
    queues: Floats
    """For each machine: seconds per MI, seconds ahead of the window, and the seconds and tasks behind it."""
    prices: Prices
    late_s: float


class Plan(NamedTuple):
    home: Ints
    """The machine of each task of the window."""
    share: Ints
    """The tasks of each machine, as a bit mask."""
    cost: Floats
    allowed: Ints
    """The tasks that each machine can run, as a bit mask."""


@inlined
def _cost(window: Window, machine: int, share: int) -> float:
    """The cost of a machine that runs this share of the window."""
    end_s, cost = window.queues[machine, AHEAD_S], 0.0
    while share:
        slot = trailing_zeros(share)
        share &= share - 1
        end_s += window.tasks[slot, LENGTH] * window.queues[machine, PACE]
        cost += end_s + window.late_s * (not on_time(end_s, window.tasks[slot, DEADLINE]))
    cost += end_s * window.queues[machine, BEHIND]
    return float(cost + backlog_cost(window.prices, machine, end_s + window.queues[machine, BEHIND_S]))


@kernel
def place(batch: Batch, machines: Machines, prices: Prices, late_s: float) -> tuple[Ints, Ints]:
    """Each task's machine, and the order. A late task costs `late_s` more."""
    order = _shortest_first(batch)
    machine_of = _longest_first(batch, machines, prices, order)[0]
    for sweep in range(1 if len(order) <= WINDOW else SWEEPS):
        # Every other sweep cuts the windows elsewhere, so that tasks near a cut can trade places too.
        first_stop = WINDOW // 2 if sweep % 2 else WINDOW
        _sweep(batch, machines, prices, late_s, order, machine_of, first_stop)
    return machine_of, order


@kernel
def draft_backlog(batch: Batch, machines: Machines) -> Floats:
    """What a quick plan that ignores the future would leave on each machine."""
    free = np.zeros((len(machines.wait), STEPS))
    return _longest_first(batch, machines, Prices(1.0, free, free), _shortest_first(batch))[1]


@kernel
def _shortest_first(batch: Batch) -> Ints:
    return np.argsort(batch.length, kind="mergesort")


@kernel
def _longest_first(batch: Batch, machines: Machines, prices: Prices, order: Ints) -> tuple[Ints, Floats]:
    """Put each task at the front of the queue where it adds least. Returns the machines and the backlogs.

    This alone is optimal for idle machines that can all run every task.
    """
    machine_of = np.zeros(len(order), np.int64)
    behind, end_s = np.zeros(len(machines.wait)), machines.wait.copy()
    for rank in range(len(order) - 1, -1, -1):
        task, least = order[rank], np.inf
        for machine in range(len(end_s)):
            if machines.eligible[task, machine]:
                duration_s = batch.length[task] / machines.speed[machine]
                added = machines.wait[machine] + duration_s * (behind[machine] + 1)
                added += backlog_cost(prices, machine, end_s[machine] + duration_s)
                added -= backlog_cost(prices, machine, end_s[machine])
                if added < least:
                    machine_of[task], least = machine, added
        behind[machine_of[task]] += 1
        end_s[machine_of[task]] += batch.length[task] / machines.speed[machine_of[task]]
    return machine_of, end_s


@kernel
def _sweep(
    batch: Batch, machines: Machines, prices: Prices, late_s: float, order: Ints, machine_of: Ints, stop: int
) -> None:
    """Improve one window after another, from the shortest tasks up."""
    queues, tasks = np.zeros((len(machines.wait), 4)), np.empty((WINDOW, 2))
    for machine in range(len(queues)):
        queues[machine, PACE], queues[machine, AHEAD_S] = 1 / machines.speed[machine], machines.wait[machine]
    for task in order:
        queues[machine_of[task], BEHIND] += 1
        queues[machine_of[task], BEHIND_S] += batch.length[task] * queues[machine_of[task], PACE]
    start = 0
    while start < len(order):
        members = order[start:stop]
        for slot, task in enumerate(members):
            tasks[slot, LENGTH], tasks[slot, DEADLINE] = batch.length[task], batch.deadline[task]
            queue = queues[machine_of[task]]
            queue[BEHIND] -= 1
            queue[BEHIND_S] = max(0.0, queue[BEHIND_S] - batch.length[task] * queue[PACE])
        _descend(Window(tasks, queues, prices, late_s), members, machines.eligible, machine_of)
        for task in members:
            queues[machine_of[task], AHEAD_S] += batch.length[task] * queues[machine_of[task], PACE]
        start, stop = stop, stop + WINDOW


@kernel
def _descend(window: Window, members: Ints, eligible: Bools, machine_of: Ints) -> None:
    """Change the window's placements until no move, swap or chain of two moves gains."""
    width = len(window.queues)
    plan = Plan(
        np.empty(len(members), np.int64),
        np.zeros(width, np.int64),
        np.empty(width),
        np.zeros(width, np.int64),
    )
    for slot, task in enumerate(members):
        plan.home[slot] = machine_of[task]
        plan.share[machine_of[task]] |= 1 << slot
        for machine in range(width):
            plan.allowed[machine] |= eligible[task, machine] << slot
    for machine in range(width):
        plan.cost[machine] = _cost(window, machine, plan.share[machine])
    refuge, refuge_cost = np.empty(len(members), np.int64), np.empty(len(members))
    for _ in range(ROUNDS):
        if not (
            _move(window, plan, refuge, refuge_cost)
            or _displace(window, plan, refuge, refuge_cost)
            or _exchange(window, plan)
        ):
            break
    for slot, task in enumerate(members):
        machine_of[task] = plan.home[slot]


@kernel
def _assign(window: Window, plan: Plan, machine: int, share: int) -> None:
    plan.share[machine], plan.cost[machine] = share, _cost(window, machine, share)
    for slot in range(len(plan.home)):
        if share >> slot & 1:
            plan.home[slot] = machine


@inlined
def _change(window: Window, plan: Plan, machine: int, toggled: int) -> float:
    """What it costs a machine to take those of these tasks that it lacks, and give up the others."""
    change: float = _cost(window, machine, plan.share[machine] ^ toggled) - plan.cost[machine]
    return change


@inlined
def _toggle(window: Window, plan: Plan, machine: int, toggled: int) -> None:
    _assign(window, plan, machine, plan.share[machine] ^ toggled)


@kernel
def _move(window: Window, plan: Plan, refuge: Ints, refuge_cost: Floats) -> bool:
    """Move single tasks. Notes each task's best other machine, and what it would add there."""
    moved = False
    for slot in range(len(plan.home)):
        home, task = plan.home[slot], 1 << slot
        best, least = home, np.inf
        for machine in range(len(plan.share)):
            if machine != home and plan.allowed[machine] & task:
                added = _change(window, plan, machine, task)
                if added < least:
                    best, least = machine, added
        refuge[slot], refuge_cost[slot] = best, least
        if least + _change(window, plan, home, task) < -SMALLEST_GAIN * window.prices.span_s:
            _toggle(window, plan, home, task)
            _toggle(window, plan, best, task)
            moved = True
    return moved


@kernel
def _displace(window: Window, plan: Plan, refuge: Ints, refuge_cost: Floats) -> bool:
    """Let a task take the place of another, which goes to the first one's machine or to its refuge."""
    moved, enough = False, -SMALLEST_GAIN * window.prices.span_s
    for slot in range(len(plan.home)):
        home, task = plan.home[slot], 1 << slot
        leaving = _change(window, plan, home, task)
        for other in range(len(plan.home)):
            host, third, ousted = plan.home[other], refuge[other], 1 << other
            if host == home or not plan.allowed[host] & task:
                continue
            replacing = _change(window, plan, host, task | ousted)
            if (
                other > slot
                and plan.allowed[home] & ousted
                and replacing + _change(window, plan, home, task | ousted) < enough
            ):
                _toggle(window, plan, home, task | ousted)
            elif (
                leaving + replacing + refuge_cost[other] < enough
                and third != home
                and third != host
                and leaving + replacing + _change(window, plan, third, ousted) < enough
            ):
                _toggle(window, plan, home, task)
                _toggle(window, plan, third, ousted)
            else:
                continue
            _toggle(window, plan, host, task | ousted)
            moved = True
            break
    return moved


@kernel
def _exchange(window: Window, plan: Plan) -> bool:
    """Let two machines trade their whole shares, or one trade its share for a task of the other."""
    moved, enough = False, -SMALLEST_GAIN * window.prices.span_s
    for slot in range(len(plan.home)):
        for other in range(len(plan.home)):
            one, two = plan.home[slot], plan.home[other]
            if one == two or trailing_zeros(plan.share[two]) != other:
                continue
            for mine in (1 << slot, plan.share[one]):
                traded = mine | plan.share[two]
                if traded & ~(plan.allowed[one] & plan.allowed[two]):
                    continue
                if _change(window, plan, one, traded) + _change(window, plan, two, traded) < enough:
                    _toggle(window, plan, one, traded)
                    _toggle(window, plan, two, traded)
                    moved = True
                    break
    return moved

"""Each task alone, at given prices for cores and links.

Its DAG is unrolled into a forest: a subtask with p parents follows each as a copy of weight 1/p. A schedule
is the case in which all copies agree, so the forest's optimum is never above the task's true cost.
"""

from typing import NamedTuple

import numpy as np

from ....instances.arrays import Bools, Floats, Ints
from ....instances.geo.tasks import Graph
from ....simulation.compiled import in_place, inlined
from ....simulation.geo.physics import LINK_TOLERANCE
from ..outlook import FREE, NO_FIT, Jobs
from .runs import Runs, longest, shortest


class Market(NamedTuple):
    """What the tasks face."""

    runs: Runs
    kind_start: Ints
    """Site k has the kinds from `kind_start[k]` up to `kind_start[k + 1]`."""
    ticks: Ints
    """Subtasks by kinds. They are never more than the subtask needs."""
    is_cut: Bools
    """Each subtask: it may run on after these ticks."""
    most_slots: Ints
    """Each subtask's longest run."""
    windfall: Floats
    """The most that a core can earn in n slots, as a cost of 0 or less."""
    link_mbps: Floats
    link_price: Floats
    """Slots by sources by targets, as is `link_load`."""
    link_load: Floats


class Tables(NamedTuple):
    """One task in one site. Rows are its subtasks, and columns are slots."""

    earliest: Ints
    fewest_slots: Ints
    last_end: Ints
    """It must end before this slot, to leave time for its descendants."""
    onward: Floats
    """The least cost of a subtask with its descendants, if it starts in this slot or later."""
    after: Floats
    """The least cost of its descendants, if it has ended before this slot."""
    weight: Floats
    """Of its copies that become ready in this slot."""


def new_tables(subtasks: int, slots: int) -> Tables:
    rows, tables = np.zeros((3, subtasks), np.int64), np.zeros((3, subtasks, slots + 2))
    return Tables._make([*rows, *tables])


@in_place
def price_tasks(jobs: Jobs, market: Market, best: Tables, trial: Tables, first: int, costs: Floats) -> None:
    """Fill `costs` for the tasks from `first`, and add their choices to the runs and the links."""
    slots, starts = market.runs.cost.shape[2], jobs.graph.subtask_start
    for task in range(first, first + len(costs)):
        origin, arrival = jobs.origin[task], jobs.arrival[task]
        windfall = overrun = 0.0
        for subtask in range(starts[task], starts[task + 1]):
            most = jobs.cores[subtask] * market.windfall[market.most_slots[subtask]]
            windfall, overrun = windfall + most, overrun + most * market.is_cut[subtask]
        least, chosen = 2 * jobs.violation_price + windfall, FREE
        for late in range(2):
            if late * jobs.violation_price + windfall >= least:
                break
            for site in range(len(market.link_mbps)):
                cost = late * jobs.violation_price + overrun + _entry_cost(jobs, market, task, site)
                if cost + windfall - overrun < least:
                    cost += _solve(jobs, market, trial, task, site, slots if late else jobs.deadline[task])
                    if cost < least:
                        least, chosen, best, trial = cost, site, trial, best
        costs[task - first] = least
        if chosen != FREE:
            _take(jobs, market, best, task, chosen)
            if chosen != origin and jobs.site[task] == FREE:
                market.link_load[arrival, origin, chosen] += jobs.mbps[task]


@inlined
def _entry_cost(jobs: Jobs, market: Market, task: int, site: int) -> float:
    origin, mbps = jobs.origin[task], jobs.mbps[task]
    if jobs.site[task] != FREE:
        return 0.0 if site == jobs.site[task] else np.inf
    if site == origin:
        return 0.0
    if mbps > market.link_mbps[origin, site] + LINK_TOLERANCE:
        return np.inf
    cost: float = jobs.transfer[task] + mbps * market.link_price[jobs.arrival[task], origin, site]
    return cost


@inlined
def _set_windows(jobs: Jobs, market: Market, tables: Tables, task: int, site: int, due: int) -> bool:
    """From the critical paths at full speed. Returns whether the task can end before `due`."""
    graph = jobs.graph
    first, stop = graph.subtask_start[task], graph.subtask_start[task + 1]
    tables.earliest[: stop - first] = jobs.arrival[task]
    for subtask in range(first, stop):
        ticks = NO_FIT
        for kind in range(market.kind_start[site], market.kind_start[site + 1]):
            ticks = min(ticks, market.ticks[subtask, kind])
        end = tables.earliest[subtask - first] + shortest(ticks)
        if end > due:
            return False
        tables.fewest_slots[subtask - first] = shortest(ticks)
        for edge in range(graph.child_start[subtask], graph.child_start[subtask + 1]):
            tables.earliest[graph.child[edge] - first] = max(tables.earliest[graph.child[edge] - first], end)
    return True


@in_place
def _solve(jobs: Jobs, market: Market, tables: Tables, task: int, site: int, due: int) -> float:
    """The forest's least cost, if the task ends before `due`."""
    if not _set_windows(jobs, market, tables, task, site, due):
        return np.inf
    graph, runs, total = jobs.graph, market.runs, 0.0
    first = graph.subtask_start[task]
    for subtask in range(graph.subtask_start[task + 1] - 1, first - 1, -1):
        row, cores = subtask - first, float(jobs.cores[subtask])
        _sum_children(graph, tables, first, subtask, due)
        earliest, last_end = tables.earliest[row], tables.last_end[row]
        onward = tables.onward[row, earliest : _latest(tables, row) + 1]
        onward[:] = np.inf
        for kind in range(market.kind_start[site], market.kind_start[site + 1]):
            ticks = market.ticks[subtask, kind]
            if ticks == NO_FIT:
                continue
            for length in range(shortest(ticks), longest(ticks) + 1):
                run = runs.cost[kind, runs.row_zero[ticks] + length, earliest:]
                after = tables.after[row, earliest + length : last_end + 1]
                for at in range(len(after) if jobs.zone[subtask] == FREE else min(1, len(after))):
                    onward[at] = min(onward[at], cores * run[at] + after[at])
        least = np.inf
        for at in range(len(onward) - 1, -1, -1):
            least = onward[at] = min(least, onward[at])
        if graph.parent_start[subtask] == graph.parent_start[subtask + 1]:
            total += least
    return total


@inlined
def _latest(tables: Tables, row: int) -> int:
    start: int = tables.last_end[row] - tables.fewest_slots[row]
    return start


@inlined
def _sum_children(graph: Graph, tables: Tables, first: int, subtask: int, due: int) -> None:
    """Set a subtask's `last_end` and `after`."""
    earliest, last_end = tables.earliest[subtask - first], due
    for edge in range(graph.child_start[subtask], graph.child_start[subtask + 1]):
        last_end = min(last_end, _latest(tables, graph.child[edge] - first))
    tables.last_end[subtask - first] = last_end
    after = tables.after[subtask - first, earliest : last_end + 1]
    after[:] = 0.0
    for edge in range(graph.child_start[subtask], graph.child_start[subtask + 1]):
        child = graph.child[edge]
        share = 1 / (graph.parent_start[child + 1] - graph.parent_start[child])
        onward, wait = tables.onward[child - first, earliest:], tables.earliest[child - first] - earliest
        for at in range(len(after)):
            after[at] += share * onward[max(at, wait)]


@in_place
def _take(jobs: Jobs, market: Market, tables: Tables, task: int, site: int) -> None:
    """Follow the forest's optimum from its roots."""
    graph, runs = jobs.graph, market.runs
    first = graph.subtask_start[task]
    for subtask in range(first, graph.subtask_start[task + 1]):
        row, weight = subtask - first, 0.0
        if graph.parent_start[subtask] == graph.parent_start[subtask + 1]:
            weight = 1.0
        for slot in range(tables.earliest[row], _latest(tables, row) + 1):
            weight, tables.weight[row, slot] = weight + tables.weight[row, slot], 0.0
            waits = slot < _latest(tables, row) and tables.onward[row, slot] == tables.onward[row, slot + 1]
            if waits or weight == 0:
                continue
            kind, length = _best_run(jobs, market, tables, subtask, row, site, slot)
            run = runs.row_zero[market.ticks[subtask, kind]] + length
            runs.taken[kind, run, slot] += weight * jobs.cores[subtask]
            for edge in range(graph.child_start[subtask], graph.child_start[subtask + 1]):
                child = graph.child[edge]
                ready = max(slot + length, tables.earliest[child - first])
                parents = graph.parent_start[child + 1] - graph.parent_start[child]
                tables.weight[child - first, ready] += weight / parents
            weight = 0.0


@inlined
def _best_run(
    jobs: Jobs, market: Market, tables: Tables, subtask: int, row: int, site: int, slot: int
) -> tuple[int, int]:
    """The kind and the length."""
    best, least = (0, 0), np.inf
    for kind in range(market.kind_start[site], market.kind_start[site + 1]):
        ticks = market.ticks[subtask, kind]
        for length in range(shortest(ticks), min(longest(ticks), tables.last_end[row] - slot) + 1):
            run = market.runs.cost[kind, market.runs.row_zero[ticks] + length, slot]
            cost = jobs.cores[subtask] * run + tables.after[row, slot + length]
            if cost < least:
                best, least = (kind, length), cost
    return best

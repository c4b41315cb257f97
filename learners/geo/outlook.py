"""What the forecast says that unfinished work will cost, and when it is planned to run."""

from typing import NamedTuple

import numpy as np

from ...instances.arrays import Floats, Ints
from ...instances.geo.horizon import DAY_SLOTS, SLOT_HOURS
from ...simulation.compiled import in_place, kernel
from ...simulation.geo.accounts import MWH_PER_KW
from ...simulation.geo.forecast import Forecast
from ...simulation.geo.physics import FREQUENCIES, HOTTEST_C, cop
from ...simulation.geo.safety.admission import TOO_WIDE, measure
from ...simulation.geo.schedule import NEVER
from ...simulation.geo.state import State
from ...simulation.geo.world import World

UNPLANNED = 2**53
"""The planned start of a subtask that no agent has yet been asked about."""
_FRUGAL = FREQUENCIES[1]
"""Work is priced at this frequency, where the default hardware needs the least energy for it."""
_FAN_SHARE = 0.05
"""About what fans draw for one more kW of heat."""
_LEAST_PRICE_UNIT = 5.0
_MOST_PRICE_UNITS = 2.5
"""A spike raises the unit, so that features stay in the range that a policy was trained on."""


class Outlook(NamedTuple):
    """Arrays have a row for each site. Slots count from `slot`, and the last stands for all later ones."""

    slot: int
    price: Floats
    """$/MWh of IT energy, with the auxiliary power and the cooling that come with it."""
    cooling_price: Floats
    """The cooling's part of that."""
    total: Floats
    """The sum of `price` before each slot."""
    cheapest: Floats
    """The least `price` from one slot to another, both included."""
    unit: float
    """A usual price in this forecast."""


@kernel
def outlook_of(forecast: Forecast, aux: Floats, free_cooling_c: Floats, slot: int) -> Outlook:
    sites, width = len(aux), min(forecast.price.shape[1], DAY_SLOTS + 1)
    price, cooling_price = np.empty((sites, width)), np.empty((sites, width))
    total, cheapest = np.zeros((sites, width + 1)), np.empty((sites, width, width))
    for site in range(sites):
        for last in range(width):
            outdoor_c = forecast.outdoor_c[site, last]
            share = _FAN_SHARE if outdoor_c <= free_cooling_c[site] else 1 / cop(HOTTEST_C, outdoor_c)
            cooling_price[site, last] = share * forecast.price[site, last]
            price[site, last] = least = (1 + aux[site] + share) * forecast.price[site, last]
            total[site, last + 1] = total[site, last] + least
            for first in range(width - 1, -1, -1):
                least = min(least, price[site, min(first, last)])
                cheapest[site, first, last] = least
    unit = max(np.abs(price).mean() + _LEAST_PRICE_UNIT, np.abs(price).max() / _MOST_PRICE_UNITS)
    return Outlook(slot, price, cooling_price, total, cheapest, unit)


@in_place
def run_price(outlook: Outlook, site: int, start: int, length: int) -> float:
    """The mean price of `length` slots from `start`."""
    width = outlook.price.shape[1]
    first, stop = min(start - outlook.slot, width), min(start - outlook.slot + length, width)
    beyond = (length - (stop - first)) * outlook.price[site, width - 1]
    mean: float = (outlook.total[site, stop] - outlook.total[site, first] + beyond) / length
    return mean


@in_place
def least_price(outlook: Outlook, site: int, first: int, last: int) -> float:
    edge = outlook.price.shape[1] - 1
    ahead = min(first - outlook.slot, edge)
    least: float = outlook.cheapest[site, ahead, min(max(ahead, last - outlook.slot), edge)]
    return least


class Ledger(NamedTuple):
    """What `owed` reads besides the simulator's state, and what it fills in."""

    outlook: Outlook
    now: int
    margin_slots: int
    planned_start: Ints
    free_at: Ints
    """Of each unfinished subtask: the slot in which its children could start."""
    load: Floats
    """Sites by slots from `outlook.slot`: the cores that running and planned subtasks will hold."""


@kernel
def owed(world: World, state: State, ledger: Ledger, first: int, stop: int) -> Floats:
    """The dollars of energy that some tasks still need at their sites. NaN for a task that has ended."""
    dollars = np.empty(stop - first)
    for task in range(first, stop):
        dollars[task - first] = _task_owes(world, state, ledger, task, state.schedule.site[task])
    return dollars


@kernel
def quotes(world: World, state: State, ledger: Ledger, first: int, stop: int) -> tuple[Floats, Ints]:
    """Arriving tasks by sites: the dollars of energy that each would need there, and its critical path."""
    shape = stop - first, len(state.backlog)
    dollars, path = np.empty(shape), np.empty(shape, np.int64)
    for task in range(first, stop):
        for site in range(shape[1]):
            path[task - first, site] = measure(world, state.progress, task, site)
            dollars[task - first, site] = _task_owes(world, state, ledger, task, site)
    return dollars, path


@in_place
def _task_owes(world: World, state: State, ledger: Ledger, task: int, site: int) -> float:
    graph, dollars, ended = world.graph, 0.0, True
    for subtask in range(graph.subtask_start[task], graph.subtask_start[task + 1]):
        if state.progress.end[subtask] != NEVER:
            continue
        earliest, ended = ledger.now, False
        for parent in graph.parent[graph.parent_start[subtask] : graph.parent_start[subtask + 1]]:
            if state.progress.end[parent] == NEVER:
                earliest = max(earliest, ledger.free_at[parent])
        dollars += _subtask_owes(world, state, ledger, subtask, site, earliest)
    return np.nan if ended else dollars


@in_place
def _subtask_owes(
    world: World, state: State, ledger: Ledger, subtask: int, site: int, earliest: int
) -> float:
    """At the price of its planned slots or, if it has none yet, of the cheapest that it could have."""
    zones, zone, progress = world.zones, world.sites.zone_start[site], state.progress
    cores, length = world.subtasks.cores[subtask], progress.length[subtask]
    ledger.free_at[subtask] = earliest
    if length >= TOO_WIDE:
        return 0.0
    slots = progress.remaining[subtask] / (cores * zones.ghz[zone] * SLOT_HOURS)
    last = state.due[world.subtasks.task[subtask]] - ledger.margin_slots - progress.tail[subtask] - 1
    if state.schedule.start[subtask] != NEVER:
        start, length = earliest, int(slots) + 1
    else:
        start = ledger.planned_start[subtask]
    if start == UNPLANNED:
        start, price = earliest, least_price(ledger.outlook, site, earliest, last)
    else:
        start = max(start, earliest)
        price, ahead = run_price(ledger.outlook, site, start, length), start - ledger.outlook.slot
        for slot in range(ahead, min(ahead + length, ledger.load.shape[1])):
            ledger.load[site, slot] += cores
    ledger.free_at[subtask] = start + length
    core_kw = zones.idle_kw[zone] + (zones.peak_kw[zone] - zones.idle_kw[zone]) * _FRUGAL**3
    # On average, half of the last slot is held for nothing.
    dollars: float = price * MWH_PER_KW * core_kw * cores * (slots / _FRUGAL + 0.5)
    return dollars

"""`minimal`, with each task sent on arrival to the site and the start that the forecast makes cheapest."""

from typing import NamedTuple

import numpy as np

from ...instances.arrays import Floats
from ...instances.geo.instance import GeoInstance
from ...simulation.compiled import in_place
from ...simulation.geo.accounts import MWH_PER_KW
from ...simulation.geo.dispatch import repair_counts
from ...simulation.geo.forecast import ForecastOptions
from ...simulation.geo.online import Simulation
from ...simulation.geo.physics import HOTTEST_C, cop
from ...simulation.geo.plan import AUTO, Caution, Plan
from ...simulation.geo.safety.admission import is_crowded, measure
from ...simulation.geo.state import State
from ...simulation.geo.world import World
from ..method import Outcome, Request

_TIE = 1e-9
"""A move or a delay must save this many dollars."""


class Settings(ForecastOptions):
    delay: bool = True
    """Tasks may wait for lower prices."""
    move: bool = True
    """Tasks may go to other sites."""


class _Outlook(NamedTuple):
    slot: int
    delay: bool
    move: bool
    price: Floats
    outdoor_c: Floats
    spare_mbps: Floats


def run(request: Request[GeoInstance, Settings]) -> Outcome:
    state = simulate(request.instance, request.objective, request.options, request.seed)
    return Outcome(state.schedule, details=repair_counts(state))


def simulate(instance: GeoInstance, objective: str, settings: Settings, seed: int = 0) -> State:
    simulation = Simulation(instance, objective, settings, seed)
    world, state, plan = simulation.world, simulation.state, simulation.plan
    plan.controls.level[:] = AUTO
    for slot in range(instance.slots):
        price, outdoor_c, _ = simulation.forecaster(slot)
        outlook = _Outlook(
            slot, settings.delay, settings.move, price, outdoor_c, world.sites.link_mbps.copy()
        )
        _place_arrivals(world, state, plan, simulation.caution, outlook, np.empty(price.shape))
        simulation.step()
    return state


@in_place
def _place_arrivals(
    world: World, state: State, plan: Plan, caution: Caution, outlook: _Outlook, rate: Floats
) -> None:
    _fill_rates(world, outlook, rate)
    for task in range(world.arrival_start[outlook.slot], world.arrival_start[outlook.slot + 1]):
        origin, mbps = world.tasks.origin[task], world.tasks.mbps[task]
        chosen = origin
        least, wait = _cheapest_wait(world, state, caution, outlook, rate, task, origin)
        for site in range(len(rate) if outlook.move else 0):
            if mbps <= outlook.spare_mbps[origin, site] and not is_crowded(world, state, caution, site):
                cost, its_wait = _cheapest_wait(world, state, caution, outlook, rate, task, site)
                cost += world.tariff.transfer_price * world.tasks.megabytes[task]
                if cost < least - _TIE:
                    chosen, least, wait = site, cost, its_wait
        outlook.spare_mbps[origin, chosen] -= mbps
        plan.site[task] = chosen
        for subtask in range(world.graph.subtask_start[task], world.graph.subtask_start[task + 1]):
            plan.start[subtask] = outlook.slot + wait


@in_place
def _fill_rates(world: World, outlook: _Outlook, rate: Floats) -> None:
    """Sites by forecast slots: dollars for a slot of one kW of IT, with its auxiliary power and chiller."""
    for site in range(len(rate)):
        for ahead in range(rate.shape[1]):
            outdoor_c, overhead = outlook.outdoor_c[site, ahead], world.sites.aux[site]
            if outdoor_c > world.sites.free_cooling_c[site]:
                overhead += 1 / cop(HOTTEST_C, outdoor_c)
            rate[site, ahead] = outlook.price[site, ahead] * (1 + overhead) * MWH_PER_KW


@in_place
def _cheapest_wait(
    world: World, state: State, caution: Caution, outlook: _Outlook, rate: Floats, task: int, site: int
) -> tuple[float, int]:
    """Dollars and slots, with the task's energy spread evenly over its critical path.

    The forecast's last value stands for the slots beyond it.
    """
    path = measure(world, state.progress, task, site)
    slack = state.due[task] - outlook.slot - path
    if slack < 0:
        return np.inf, 0
    core_slots = 0
    for subtask in range(world.graph.subtask_start[task], world.graph.subtask_start[task + 1]):
        core_slots += world.subtasks.cores[subtask] * state.progress.length[subtask]
    kw = core_slots / path * world.zones.peak_kw[world.sites.zone_start[site]]
    last, window = rate.shape[1] - 1, 0.0
    for ahead in range(path):
        window += rate[site, min(ahead, last)]
    least, best = kw * window, 0
    for wait in range(1, min(slack - caution.margin_slots, last) + 1 if outlook.delay else 0):
        window += rate[site, min(wait + path - 1, last)] - rate[site, wait - 1]
        if kw * window < least - _TIE:
            least, best = kw * window, wait
    return least, best

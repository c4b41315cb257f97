"""What a slot that has just passed cost each site, and the penalties of the paper's rewards."""

from typing import NamedTuple

import numpy as np

from ...instances.arrays import Floats, Ints
from ...simulation.geo.accounts import MWH_PER_KW, by_site, site_power
from ...simulation.geo.online import Simulation
from ...simulation.geo.physics import FULL_FAN
from ...simulation.geo.state import Trace
from ...simulation.geo.world import World
from .rules import Rules


class Payoff(NamedTuple):
    """In dollars, for each site."""

    energy: Floats
    transfer: Floats
    """Charged to the site that receives."""
    sla: Floats
    global_penalty: Floats
    local_penalty: Floats
    prepaid: Floats
    """For shaping a reward: the fall in the expected cost of unfinished work and stored heat, and the cost
    of the fixed cores. A moved task starts from its cost at the origin."""

    @property
    def cost(self) -> float:
        return float((self.energy + self.transfer + self.sla).sum())

    @property
    def global_loss(self) -> Floats:
        return self.energy + self.transfer + self.sla + self.global_penalty

    @property
    def local_loss(self) -> Floats:
        return self.energy + self.sla + self.local_penalty


def sum_by_site(world: World, site: Ints, values: Floats) -> Floats:
    return np.bincount(site, values, len(world.sites.aux)).astype(np.float64)


def _arrivals(world: World, slot: int) -> slice:
    return slice(*world.arrival_start[slot : slot + 2])


def energy_cost(run: Simulation, slot: int) -> Floats:
    trace = run.state.trace
    it_kw, cooling_kw = site_power(run.world, Trace._make(column[:, slot : slot + 1] for column in trace))
    dollars: Floats = run.world.price[:, slot] * (it_kw + cooling_kw)[:, 0] * MWH_PER_KW
    return dollars


def transfer_cost(run: Simulation, slot: int) -> Floats:
    world, new = run.world, _arrivals(run.world, slot)
    site = run.state.schedule.site[new]
    moved_mb = world.tasks.megabytes[new] * (site != world.tasks.origin[new])
    return sum_by_site(world, site, world.tariff.transfer_price * moved_mb)


def global_penalty(run: Simulation, slot: int, rules: Rules, spare_cores: Floats) -> Floats:
    """For moves that were refused, and for uneven load."""
    world, new = run.world, _arrivals(run.world, slot)
    wished, load = run.plan.site[new], by_site(world, run.state.trace.running[:, slot]) / spare_cores
    refused_mbps = sum_by_site(
        world, wished, world.tasks.mbps[new] * (wished != run.state.schedule.site[new])
    )
    links_mbps = np.maximum(world.sites.link_mbps, 0).sum() or 1.0
    unevenness = (load - load.mean()) ** 2 / len(load)
    penalty: Floats = rules.bandwidth_weight * refused_mbps / links_mbps + rules.balance_weight * unevenness
    return penalty


def local_penalty(run: Simulation, slot: int, rules: Rules) -> Floats:
    """For controls that would have broken the limits on occupancy and temperature."""
    world, wished, granted = run.world, run.plan.controls, run.state.schedule.controls
    cores = np.maximum(0, granted.cores[:, slot] - wished.cores[:, slot]) / world.zones.cores
    fan = (granted.fan[:, slot] - wished.fan[:, slot]) / FULL_FAN
    return rules.safety_weight * by_site(world, cores + fan) / np.diff(world.sites.zone_start)

"""An instance as kernels take it."""

from typing import NamedTuple

from ...instances.arrays import Floats, Ints
from ...instances.geo.horizon import Tariff
from ...instances.geo.instance import GeoInstance
from ...instances.geo.sites import Sites, Zones
from ...instances.geo.tasks import Graph, Subtasks, Tasks


class World(NamedTuple):
    """It holds the future, which the simulator never reads. Writable arrays would compile kernels anew."""

    sites: Sites
    zones: Zones
    tasks: Tasks
    subtasks: Subtasks
    graph: Graph
    arrival_start: Ints
    tariff: Tariff
    price: Floats
    """Sites by slots, in $/MWh under the objective."""
    outdoor_c: Floats
    """Sites by slots."""


def world_of(instance: GeoInstance, objective: str = "cost") -> World:
    return World(
        sites=instance.sites,
        zones=instance.zones,
        tasks=instance.tasks,
        subtasks=instance.subtasks,
        graph=instance.graph,
        arrival_start=instance.arrival_start,
        tariff=instance.tariff,
        price=instance.energy_price(objective),
        outdoor_c=instance.series.temperature,
    )

"""The integer program for DAG tasks across data centres, with the whole future known."""

from ...instances.geo.instance import GeoInstance
from .model import GeoFormulation

MODELS = {"cost": GeoFormulation, "carbon": GeoFormulation}


def formulate(instance: GeoInstance, objective: str) -> GeoFormulation:
    return MODELS[objective](instance, objective)

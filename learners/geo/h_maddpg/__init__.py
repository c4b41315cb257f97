"""H-MADDPG: a global agent picks sites, and each site has an actor that schedules and one that regulates."""

from ....instances.geo.instance import GeoInstance
from ....solvers.method import CurvePoint, TrainRequest
from .actors import run
from .settings import Settings

__all__ = ["Settings", "run", "train"]


def train(request: TrainRequest[GeoInstance, Settings]) -> list[CurvePoint]:
    from . import agent  # Deciding needs no torch.

    return agent.train(request)

"""Each batch is optimised against its own cost plus a learned cost of the backlog that it leaves."""

from ....instances.bot.instance import BotInstance
from ....solvers.method import CurvePoint, TrainRequest
from .policy import run
from .settings import Settings

__all__ = ["Settings", "run", "train"]


def train(request: TrainRequest[BotInstance, Settings]) -> list[CurvePoint]:
    from . import agent  # Deciding needs no torch.

    return agent.train(request)

"""Integer programs for online batch scheduling, with the whole future known."""

from ...instances.bot.instance import BotInstance
from ...simulation.bot.workload import whole_instance
from ..base import MOST_PAIRS, require_at_most
from .art import ArtFormulation
from .queues import QueueFormulation
from .sr import SrFormulation

MODELS: dict[str, type[ArtFormulation] | type[SrFormulation]] = {"art": ArtFormulation, "sr": SrFormulation}


def formulate(instance: BotInstance, objective: str) -> QueueFormulation:
    require_at_most(MOST_PAIRS, instance.size * len(instance.machine_ids), "pairs of a task and a machine")
    return MODELS[objective](whole_instance(instance))

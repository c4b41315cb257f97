"""AQESF (Huang et al., doi 10.1016/j.future.2025.108174).

PPO gives each task of a batch a score, which orders the batch, and picks MCT or OLB to place it. The reward
is the share of the batch that is on time.
"""

from functools import partial

from pydantic import Field

from ...instances.bot.instance import BotInstance
from ...solvers.method import CurvePoint, Outcome, Request, TrainRequest
from ..policy_file import load_policy
from ..settings import PpoSettings
from .decisions import VARIANTS, Variant
from .network_policy import EPISODE_TASKS, run_network, train_network

NAME = "aqesf"


class Settings(PpoSettings):
    variant: Variant = "full"
    """An ablation: drl-mct and drl-olb only order the batch, and mct-olb only picks each task's rule."""
    width: int = Field(20, ge=1, le=1000)
    """Tasks that the network sees at once. A larger batch is placed in parts."""


def run(request: Request[BotInstance, Settings]) -> Outcome:
    variant = request.options.variant
    trained = load_policy(request, NAME, None if variant == "full" else f"{NAME}-{variant}")
    settings = trained.settings(request.options)
    return run_network(request.instance, trained, settings, VARIANTS[settings.variant], settings.width)


def train(request: TrainRequest[BotInstance, Settings]) -> list[CurvePoint]:
    from ..ppo import Ppo
    from .environments import BatchEnv

    settings = request.options
    environment = BatchEnv(
        request.instances,
        reward="batch-sr",
        variant=settings.variant,
        width=settings.width,
        episode_tasks=EPISODE_TASKS,
    )
    # Most batches earn 1, and no episode terminates, so taking 1 off changes no choice.
    agent = partial(
        Ppo, environment.vector(settings.environments, settings.copies), settings, reward_offset=-1
    )
    return train_network(request, NAME, environment, agent)

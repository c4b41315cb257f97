"""RLQ, as the AQESF paper runs it: Double DQN that starts from the history of a contextual bandit.

It picks a machine for one task at a time, for the same reward as `cma-dqn`.
"""

from functools import partial

from pydantic import Field

from ...instances.bot.instance import BotInstance
from ...solvers.method import CurvePoint, Outcome, Request, TrainRequest
from ..policy_file import load_policy
from ..settings import DqnSettings
from .decisions import DIRECT
from .network_policy import EPISODE_TASKS, run_network, train_network

NAME = "rlq"


class Settings(DqnSettings):
    layers: int = Field(3, ge=1, le=8)
    """Hidden layers."""


def run(request: Request[BotInstance, Settings]) -> Outcome:
    trained = load_policy(request, NAME)
    return run_network(request.instance, trained, trained.settings(request.options), DIRECT, width=1)


def train(request: TrainRequest[BotInstance, Settings]) -> list[CurvePoint]:
    from ..dqn import Dqn
    from .environments import TaskEnv

    settings = request.options
    environment = TaskEnv(request.instances, reward="efficiency", episode_tasks=EPISODE_TASKS)
    vector = environment.vector(settings.environments)
    agent = partial(Dqn, vector, settings, double=True, centred=True, bandit=True)
    return train_network(request, NAME, environment, agent)

"""CMA-DQN, as the AQESF paper runs it: DQN picks a machine for one task at a time.

A task that is on time earns its run time over its response time, and a late one nothing.
"""

from functools import partial

from ...instances.bot.instance import BotInstance
from ...solvers.method import CurvePoint, Outcome, Request, TrainRequest
from ..policy_file import load_policy
from ..settings import DqnSettings
from .decisions import DIRECT
from .network_policy import EPISODE_TASKS, run_network, train_network

NAME = "cma-dqn"


class Settings(DqnSettings):
    pass


def run(request: Request[BotInstance, Settings]) -> Outcome:
    trained = load_policy(request, NAME)
    return run_network(request.instance, trained, trained.settings(request.options), DIRECT, width=1)


def train(request: TrainRequest[BotInstance, Settings]) -> list[CurvePoint]:
    from ..dqn import Dqn
    from .environments import TaskEnv

    settings = request.options
    environment = TaskEnv(request.instances, reward="efficiency", episode_tasks=EPISODE_TASKS)
    agent = partial(Dqn, environment.vector(settings.environments), settings, centred=True)
    return train_network(request, NAME, environment, agent)

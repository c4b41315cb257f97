"""What `cma-dqn` and `rlq` share: a DQN that picks a machine for one task at a time."""

from functools import partial
from typing import Any

from ...instances.bot.instance import BotInstance
from ...solvers.method import CurvePoint, Outcome, Request, TrainRequest
from ..policy_file import load_policy
from .decisions import DIRECT
from .network_policy import EPISODE_TASKS, run_network, train_network


def run_dqn(request: Request[BotInstance, Any], method: str) -> Outcome:
    trained = load_policy(request, method)
    return run_network(request.instance, trained, trained.settings(request.options), DIRECT, width=1)


def train_dqn(
    request: TrainRequest[BotInstance, Any], method: str, *, double: bool, bandit: bool
) -> list[CurvePoint]:
    from ..dqn import Dqn
    from .environments import TaskEnv

    settings = request.options
    environment = TaskEnv(request.instances, reward="efficiency", episode_tasks=EPISODE_TASKS)
    vector = environment.vector(settings.environments)
    agent = partial(Dqn, vector, settings, double=double, centred=True, bandit=bandit)
    return train_network(request, method, environment, agent)

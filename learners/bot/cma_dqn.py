"""CMA-DQN, as the AQESF paper runs it: DQN picks a machine for one task at a time.

A task that is on time earns its run time over its response time, and a late one nothing.
"""

from ...instances.bot.instance import BotInstance
from ...solvers.method import CurvePoint, Outcome, Request, TrainRequest
from ..settings import DqnSettings
from .task_dqn import run_dqn, train_dqn

NAME = "cma-dqn"


class Settings(DqnSettings):
    pass


def run(request: Request[BotInstance, Settings]) -> Outcome:
    return run_dqn(request, NAME)


def train(request: TrainRequest[BotInstance, Settings]) -> list[CurvePoint]:
    return train_dqn(request, NAME, double=False, bandit=False)

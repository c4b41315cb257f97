"""RLQ, as the AQESF paper runs it: Double DQN that starts from the history of a contextual bandit.

It picks a machine for one task at a time, for the same reward as `cma-dqn`.
"""

from pydantic import Field

from ...instances.bot.instance import BotInstance
from ...solvers.method import CurvePoint, Outcome, Request, TrainRequest
from ..settings import DqnSettings
from .task_dqn import run_dqn, train_dqn

NAME = "rlq"


class Settings(DqnSettings):
    layers: int = Field(3, ge=1, le=8)
    """Hidden layers."""


def run(request: Request[BotInstance, Settings]) -> Outcome:
    return run_dqn(request, NAME)


def train(request: TrainRequest[BotInstance, Settings]) -> list[CurvePoint]:
    return train_dqn(request, NAME, double=True, bandit=True)

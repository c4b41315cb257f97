"""The options of `lookahead`."""

from typing import Literal

from pydantic import Field

from ....instances.options import Options
from ...settings import TrainingSettings

LATE_WEIGHTS = {"art": 1.2, "sr": 4.0}


class Decision(Options):
    """These may differ from what a policy was trained with."""

    late_weight: float | None = Field(None, ge=0, le=1e6)
    """What a late task costs, in spans of response time. By default 1.2 for art and 4 for sr."""
    backlog: Literal["learned", "fixed"] = "learned"
    """Price a backlog with the trained network, or with a formula that needs no training."""
    fixed_weight: float = Field(4, ge=0, le=1e6)
    """The factor of the fixed price. With 0, each batch is optimised for itself alone."""
    fixed_power: float = Field(0.25, ge=0, le=4)
    """The fixed price grows with this power of the backlog."""


class Settings(Decision, TrainingSettings):
    steps: int = Field(2_000_000, ge=1)
    """Tasks to train on, rounded up to a whole round."""
    units: int = Field(64, ge=1, le=2048)
    """Units in a hidden layer."""
    learning_rate: float = Field(4e-3, gt=0, le=1)
    """Adam's step size at the start."""
    gamma: float = Field(0.85, ge=0, lt=1)
    """Discount on what happens one span later."""
    minibatch: int = Field(512, ge=2, le=65_536)
    """Backlogs in one gradient step."""
    environments: int = Field(64, ge=1, le=4096)
    """Episodes in a round."""
    noise: float = Field(0.5, ge=0, le=3)
    """Standard deviation of the logarithm of each machine's price while training."""

"""The options of `h-maddpg`."""

from pydantic import Field

from ...settings import TrainingSettings
from ..rules import Rules

NAME = "h-maddpg"


class Settings(TrainingSettings, Rules):
    steps: int = Field(300_000, ge=1)
    """Slots to train on, times the agents of Case 1: a day at three sites is 896. Rounded up to a round."""
    units: int = Field(24, ge=1, le=2048)
    """Units in a hidden layer of an actor."""
    critic_units: int = Field(64, ge=1, le=2048)
    """Units in a hidden layer of the critics."""
    learning_rate: float = Field(2e-3, gt=0, le=1)
    """Adam's step size at the start, for actors and critics."""
    halving_steps: int = Field(30_000, ge=1)
    """The learning rate is a half after this many steps, a third after twice as many, and so on."""
    gamma: float = Field(0.6, ge=0, lt=1)
    """Discount on the next slot's value. Unfinished work is priced in the reward, so it can be short."""
    minibatch: int = Field(256, ge=2, le=65_536)
    """Slots in one gradient step."""
    environments: int = Field(1, ge=1, le=4096)
    """Episodes that are played between two runs of gradient steps."""
    update_every: int = Field(12, ge=1)
    """Slots played for each gradient step."""
    replay: int = Field(10_000, ge=2, le=200_000)
    """Slots that are remembered."""
    tau: float = Field(0.05, gt=0, le=1)
    """The share of the way that a target network moves after each gradient step."""
    epsilon: float = Field(0.1, ge=0, le=1)
    """The chance that a site makes one kind of choice at random in a slot."""
    spikes: float = Field(0.3, ge=0, le=1)
    """The share of episodes in which one site's prices get a spike, as real markets have."""
    entropy: float = Field(0.05, ge=0)
    """Weight of an actor's entropy, against the usual difference between its options' values."""

"""The options of the training algorithms, apart from them so that running a policy needs no torch."""

from typing import Self

from pydantic import Field, model_validator

from ..instances.options import Options


class TrainingSettings(Options):
    steps: int = Field(1_000_000, ge=1)
    """Decisions to train on, rounded up to a whole round of about 8,000."""
    layers: int = Field(2, ge=1, le=8)
    """Hidden layers."""
    units: int = Field(256, ge=1, le=2048)
    """Units in a hidden layer."""
    learning_rate: float = Field(3e-4, gt=0, le=1)
    """Adam's step size."""
    gamma: float = Field(0.99, ge=0, lt=1)
    """Discount on the next decision's value."""
    minibatch: int = Field(64, ge=2, le=65_536)
    """Decisions in one gradient step."""
    environments: int = Field(32, ge=1, le=4096)
    """Episodes that are played side by side."""


class PpoSettings(TrainingSettings):
    rollout: int = Field(2048, ge=2, le=1_000_000)
    """Decisions between two updates."""
    epochs: int = Field(5, ge=1, le=100)
    """Passes over a rollout."""
    clip: float = Field(0.2, gt=0, le=1)
    """How far an update may move an action's probability ratio from 1."""
    gae_lambda: float = Field(0.8, ge=0, le=1)
    """Weight of later steps in an advantage; 0 is the one-step error."""
    entropy: float = Field(0, ge=0)
    """Weight of the entropy bonus."""
    noise: float = Field(0.5, gt=0, le=10)
    """Standard deviation of the actions at the start."""
    halving_steps: int = Field(100_000, ge=1)
    """The learning rate is a half after this many steps, a third after twice as many, and so on."""
    copies: int = Field(8, ge=1)
    """Episodes that meet the same arrivals, and whose mean advantage is taken off each one's."""

    @model_validator(mode="after")
    def _whole_groups(self) -> Self:
        if self.environments % self.copies:
            raise ValueError(
                f"environments ({self.environments}) must be a multiple of copies ({self.copies})"
            )
        return self


class DqnSettings(TrainingSettings):
    units: int = Field(64, ge=1, le=2048)
    """Units in a hidden layer."""
    learning_rate: float = Field(5e-4, gt=0, le=1)
    """Adam's step size."""
    gamma: float = Field(0.9, ge=0, lt=1)
    """Discount on the next decision's value."""
    environments: int = Field(16, ge=1, le=4096)
    """Episodes that are played side by side. One gradient step follows a decision in each."""
    replay: int = Field(50_000, ge=2, le=1_000_000)
    """Decisions that are remembered."""
    target_update: int = Field(128, ge=1)
    """Gradient steps between two copies to the target network."""
    epsilon_start: float = Field(0.65, ge=0, le=1)
    """Share of random actions at the start."""
    epsilon_end: float = Field(0.01, ge=0, le=1)
    """Share of random actions in the end."""
    exploration_steps: int = Field(100_000, ge=1)
    """Decisions over which that share falls."""

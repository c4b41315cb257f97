"""LinUCB (Li et al. 2010): a contextual bandit with a ridge regression for each action."""

import numpy as np

from .experience import Array


def _with_intercept(observation: Array) -> Array:
    return np.column_stack((observation, np.ones(len(observation))))


class LinUcb:
    def __init__(self, inputs: int, actions: int, optimism: float = 1.0) -> None:
        self.optimism = optimism
        self._inverse = np.tile(np.eye(inputs + 1), (actions, 1, 1))
        self._moment = np.zeros((actions, inputs + 1))

    def choose(self, observation: Array, mask: Array) -> Array:
        """For each row, the allowed action whose reward has the highest upper confidence limit."""
        context = _with_intercept(observation)
        projected = context @ self._inverse
        estimate = np.einsum("ari,ai->ra", projected, self._moment)
        doubt = np.sqrt(np.einsum("ari,ri->ra", projected, context))
        action: Array = np.where(mask, estimate + self.optimism * doubt, -np.inf).argmax(1)
        return action

    def update(self, observation: Array, actions: Array, rewards: Array) -> None:
        for context, action, reward in zip(_with_intercept(observation), actions, rewards, strict=True):
            projected = self._inverse[action] @ context
            self._inverse[action] -= np.outer(projected, projected) / (1 + context @ projected)
            self._moment[action] += reward * context

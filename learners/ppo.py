"""PPO-Clip (Schulman et al. 2017) with Gaussian actions, of which a mask may switch off any part."""

from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from gymnasium.spaces import flatdim
from torch import Tensor

from .experience import Array, Environment, Transitions, play
from .network import Network, Parameters, initial_layers, to_numpy
from .policy_file import Weights
from .settings import PpoSettings

VALUE_WEIGHT = 0.5
LARGEST_GRADIENT = 0.5


class Rollout(NamedTuple):
    observation: Tensor
    mask: Tensor
    action: Tensor
    log_probability: Tensor
    advantage: Tensor
    value_target: Tensor


def advantages(steps: Transitions, value: Array, next_value: Array, gamma: float, smoothing: float) -> Array:
    """Generalised advantages for arrays of time by episode. Only termination stops the bootstrap."""
    advantage: Array = steps.reward + gamma * next_value * ~steps.terminated - value
    carried = np.float32(gamma * smoothing) * ~(steps.terminated | steps.truncated)
    for time in reversed(range(len(advantage) - 1)):
        advantage[time] += carried[time] * advantage[time + 1]
    return advantage


def standardise(advantage: Array, copies: int) -> Array:
    """Centre and scale. Copies of an episode share its luck, so centring on them leaves the actions' part.

    This is the input-dependent baseline of Mao et al. (2019).
    """
    groups = advantage.reshape(-1, copies if copies > 1 else advantage.size)
    centred = groups - groups.mean(1, keepdims=True)
    scaled: Array = centred.ravel() / (centred.std() + 1e-8)
    return scaled


class Ppo:
    """Separate actor and critic. `reward_offset` is added to each reward, to keep the values near 0."""

    def __init__(
        self,
        environment: Environment,
        settings: PpoSettings,
        rng: np.random.Generator,
        device: torch.device,
        reward_offset: float = 0,
    ) -> None:
        self.environment, self.settings, self.device = environment, settings, device
        self.reward_offset = reward_offset
        inputs = flatdim(environment.single_observation_space)
        outputs = flatdim(environment.single_action_space)
        actor = initial_layers(inputs, outputs, settings, rng, last_gain=0.01)
        critic = initial_layers(inputs, 1, settings, rng)
        self.parameters = Parameters([*actor, *critic, np.full(outputs, np.log(settings.noise))], device)
        tensors, gradients, split = self.parameters.tensors, self.parameters.gradients, len(actor)
        self.actor = Network(tensors[:split], gradients[:split])
        self.critic = Network(tensors[split:-1], gradients[split:-1])
        self.log_noise = tensors[-1]

    def learn(self, done: int, steps: int, rng: np.random.Generator) -> int:
        length = -(-self.settings.rollout // self.environment.num_envs)
        size = length * self.environment.num_envs
        played = play(self.environment, lambda observation, _: self._explore(observation, rng), rng)
        rollouts = -(-steps // size)
        learning_rate = self.settings.learning_rate / (1 + done / self.settings.halving_steps)
        for _ in range(rollouts):
            rollout = self._assess(Transitions(*map(np.stack, zip(*islice(played, length), strict=True))))
            for _ in range(self.settings.epochs):
                self._improve(rollout, learning_rate, rng)
        return rollouts * size

    def _tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=self.device)

    def _explore(self, observation: Array, rng: np.random.Generator) -> Array:
        mean = to_numpy(self.actor(self._tensor(observation)))
        action: Array = mean + np.exp(to_numpy(self.log_noise)) * rng.standard_normal(mean.shape, np.float32)
        return action

    def _likelihood(self, observation: Tensor, action: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The unmasked parts' deviations in units of noise, and their log-probability up to a constant."""
        deviation = (action - self.actor(observation)).div_(self.log_noise.exp()).mul_(mask)
        return deviation, torch.addmv(deviation.square().sum(1), mask, self.log_noise, beta=-0.5, alpha=-1)

    def _assess(self, steps: Transitions) -> Rollout:
        observation, following, mask, action = (
            self._tensor(part).flatten(0, 1)
            for part in (steps.observation, steps.next_observation, steps.mask, steps.action)
        )
        value, next_value = (
            to_numpy(self.critic(rows)).reshape(steps.reward.shape) for rows in (observation, following)
        )
        shifted = steps._replace(reward=steps.reward + self.reward_offset)
        advantage = advantages(shifted, value, next_value, self.settings.gamma, self.settings.gae_lambda)
        before = self._likelihood(observation, action, mask)[1]
        standardised = standardise(advantage, self.settings.copies)
        targets = self._tensor(standardised), self._tensor((advantage + value).reshape(-1, 1))
        return Rollout(observation, mask, action, before, *targets)

    def _improve(self, rollout: Rollout, learning_rate: float, rng: np.random.Generator) -> None:
        order = torch.as_tensor(rng.permutation(len(rollout.action)), device=self.device)
        columns = (torch.split(column.index_select(0, order), self.settings.minibatch) for column in rollout)
        for parts in zip(*columns, strict=True):
            self.set_gradients(Rollout(*parts))
            self.parameters.descend(learning_rate, LARGEST_GRADIENT)

    def set_gradients(self, part: Rollout) -> None:
        """Of the critic's weighted squared error, less the clipped gain and the entropy bonus."""
        count, clip = len(part.action), self.settings.clip
        deviation, log_probability = self._likelihood(part.observation, part.action, part.mask)
        ratio = (log_probability - part.log_probability).exp_()
        gain = ratio * part.advantage
        unclipped = gain <= ratio.clamp_(1 - clip, 1 + clip).mul_(part.advantage)
        slope = gain.mul_(unclipped).div_(-count)
        self.actor.backward(deviation.div(self.log_noise.exp()).mul_(slope.unsqueeze(1)))
        of_noise = torch.mv(deviation.square_().sub_(part.mask).t(), slope, out=self.parameters.gradients[-1])
        if self.settings.entropy:
            of_noise -= self.settings.entropy * part.mask.mean(0)
        error = self.critic(part.observation).sub_(part.value_target)
        self.critic.backward(error.mul_(2 * VALUE_WEIGHT / count))

    def policy(self) -> Weights:
        return self.actor.export()

    def state(self) -> dict[str, Tensor]:
        return self.parameters.state()

"""PPO, DQN, replay and LinUCB, apart from any learner."""

import numpy as np
import pytest
import torch

import schedgap as sg
from schedgap.learners.bandit import LinUcb
from schedgap.learners.dqn import Dqn
from schedgap.learners.experience import Replay, Transitions, play
from schedgap.learners.network import Parameters
from schedgap.learners.ppo import Ppo, Rollout, advantages
from schedgap.learners.settings import DqnSettings, PpoSettings
from tests.bot.reference import make

CPU = torch.device("cpu")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def vector(kind, tasks=50):
    return kind(sg.generate("bot", tasks=tasks)).vector(8)


def perceptron(layers, rows):
    for at in range(0, len(layers), 2):
        rows = (rows.relu() if at else rows) @ layers[at] + layers[at + 1]
    return rows


def tracked(parameters):
    return [tensor.clone().requires_grad_() for tensor in parameters.tensors]


def test_ppo_gradients_are_autograds(rng):
    agent = Ppo(vector(sg.BatchEnv), PpoSettings(units=8, entropy=0.1), rng, CPU)
    observation, action, advantage, target, drift = (
        torch.tensor(rng.normal(size=shape), dtype=torch.float32)
        for shape in ((64, 73), (64, 21), 64, (64, 1), 64)
    )
    mask = torch.tensor(rng.random((64, 21)) < 0.5).float()
    *layers, log_noise = tensors = tracked(agent.parameters)
    normal = torch.distributions.Normal(perceptron(layers[:6], observation), log_noise.exp())
    now = ((normal.log_prob(action) + np.log(2 * np.pi) / 2) * mask).sum(1)
    before = now.detach() + 0.3 * drift
    ratio = (now - before).exp()
    gain = torch.minimum(ratio * advantage, ratio.clamp(0.8, 1.2) * advantage).mean()
    error = (perceptron(layers[6:], observation) - target).square().mean()
    loss = 0.5 * error - gain - 0.1 * (normal.entropy() * mask).sum(1).mean()
    agent.set_gradients(Rollout(observation, mask, action, before, advantage, target))
    torch.testing.assert_close(
        agent.parameters.gradients, torch.autograd.grad(loss, tensors), atol=1e-4, rtol=1e-3
    )


def test_dqn_gradients_are_autograds(rng):
    environment = vector(sg.TaskEnv)
    agent = Dqn(environment, DqnSettings(units=8), rng, CPU, double=True)
    sample = next(play(environment, lambda _, mask: mask.argmax(1), rng))
    sample = sample._replace(reward=np.linspace(-3, 3, 8, dtype=np.float32))
    tensors = tracked(agent.parameters)
    values = perceptron(tensors, torch.tensor(sample.observation))[range(8), sample.action]
    loss = torch.nn.functional.smooth_l1_loss(values, torch.tensor(agent.targets(sample)))
    agent.set_gradients(sample)
    torch.testing.assert_close(agent.parameters.gradients, torch.autograd.grad(loss, tensors))


def test_descent_is_adam_on_a_clipped_gradient(rng):
    parameters = Parameters([rng.normal(size=(3, 2))], CPU)
    (twin,) = tracked(parameters)
    optimiser = torch.optim.Adam([twin], lr=0.1, eps=1e-5)
    for scale in (0.01, 10, 1):
        twin.grad = torch.tensor(scale * rng.normal(size=(3, 2)), dtype=torch.float32)
        parameters.gradients[0].copy_(twin.grad)
        torch.nn.utils.clip_grad_norm_([twin], 0.5)
        optimiser.step()
        parameters.descend(0.1, 0.5)
    torch.testing.assert_close(parameters.tensors[0], twin.detach())


def test_advantages_bootstrap_on_truncation_but_not_on_termination():
    ends = np.array([[False, False, False], [False, True, True], [False, False, False]])
    steps = Transitions(*[None] * 8)._replace(
        reward=np.ones((3, 3)), terminated=ends & [False, True, False], truncated=ends & [False, False, True]
    )
    found = advantages(steps, np.zeros((3, 3)), np.full((3, 3), 2.0), gamma=0.5, smoothing=1)
    assert found.T.tolist() == [[3.5, 3, 2], [2.5, 1, 2], [3, 2, 2]]


@pytest.mark.parametrize(("double", "best"), [(False, 10), (True, 0)])
def test_dqn_targets_bootstrap_on_truncation_from_allowed_actions(rng, double, best):
    environment = vector(sg.TaskEnv, tasks=1)
    agent = Dqn(environment, DqnSettings(gamma=0.5), rng, CPU, double=double)
    agent.state()["target"].zero_()[-12:] = torch.arange(12)
    agent.state()["vector"].zero_()[-12:] = -torch.arange(12)
    sample = next(play(environment, lambda _, mask: mask.argmax(1), rng))
    assert sample.truncated.all()
    sample = sample._replace(next_mask=np.tile(np.arange(12) < 11, (8, 1)), terminated=np.arange(8) < 4)
    assert agent.targets(sample) - sample.reward == pytest.approx([0] * 4 + [0.5 * best] * 4, abs=1e-6)


def test_a_truncated_step_is_followed_by_its_own_episodes_last_observation(rng):
    instance = make([(0, 1, 1, 1), (0.5, 1, 1, 1)], [(1, 1)])
    played = play(sg.TaskEnv(instance).vector(2), lambda _, mask: mask.argmax(1), rng)
    next(played)
    last, fresh = next(played), next(played)
    assert last.truncated.all()
    assert last.next_observation[:, 0] == pytest.approx(np.log(2))
    assert not fresh.observation[:, 0].any()


def test_replay_keeps_the_newest_rows_together(rng):
    rows = [Transitions(*[np.arange(first, first + 3)] * 8) for first in (0, 3, 6)]
    replay = Replay(4, rows[0])
    for each in rows:
        replay.add(each)
    sample = replay.sample(100, rng)
    assert set(sample.reward) == {5, 6, 7, 8} and replay.mean_reward() == 6.5
    assert (sample.observation == sample.next_mask).all()


def test_linucb_learns_the_best_allowed_action_for_each_context(rng):
    bandit, allowed = LinUcb(inputs=3, actions=3), np.tile([True, True, False], (20, 1))
    for _ in range(30):
        context = np.eye(3)[rng.integers(3, size=20)]
        action = bandit.choose(context, allowed)
        bandit.update(context, action, context[range(20), action])
    assert bandit.choose(np.eye(3)[:2], allowed[:2]).tolist() == [0, 1]
    assert action.max() == 1

"""Policy iteration: play with the present prices, then fit them to what the backlogs went on to cost."""

from statistics import fmean, geometric_mean

import numpy as np
import torch
from torch import Tensor

from ....instances.arrays import Floats
from ....instances.bot.instance import BotInstance
from ....instances.errors import InputError
from ....simulation.bot.evaluate import evaluate
from ....simulation.bot.online import run_policy
from ....solvers.method import CurvePoint, TrainRequest
from ...inference import Perceptron
from ...network import Network, Parameters, initial_layers
from ...policy_file import Weights
from ...training import fit
from .experience import Samples, episode, play
from .history import FEATURES, Outlook
from .policy import METHOD, Lookahead, late_weight_of, learned_pricing
from .settings import Settings
from .value import FIRST_TERMS, LARGEST_LOG, TERMS

PASSES = 3
"""Over a round's samples."""
SLOWING_STEPS = 1_000_000
"""After this many tasks the learning rate has halved."""
LARGEST_GRADIENT = 1.0
SCORED_EPISODES = 100


def loss_slope(terms: Tensor, basis: Tensor, effect: Tensor) -> Tensor:
    """Of a Poisson regression, weighted so that overloaded moments do not drown the others."""
    basis = basis[:, None]
    expected = (terms.view(-1, 2, TERMS) * basis).sum(2).clamp(max=LARGEST_LOG).exp()
    error = (expected - effect) / (1 + expected) / len(terms)
    return (error[:, :, None] * basis).flatten(1)


class Agent:
    def __init__(
        self, request: TrainRequest[BotInstance, Settings], rng: np.random.Generator, device: torch.device
    ) -> None:
        self.instances, self.settings, self.device = request.instances, request.options, device
        self.late_weight = late_weight_of(request.options, request.objective)
        layers = initial_layers(FEATURES, 2 * TERMS, self.settings, rng, last_gain=0)
        layers[-1] += FIRST_TERMS
        self.parameters = Parameters(layers, device)
        self.network = Network(self.parameters.tensors, self.parameters.gradients)
        # A round's samples share a few bursts of arrivals, so the policy is an average over rounds.
        self.average = self.parameters.vector.clone()
        self.rounds = torch.zeros((), device=device)

    def learn(self, done: int, steps: int, rng: np.random.Generator) -> int:
        pricing = learned_pricing(Perceptron(self.policy(), self.settings.layers), self.late_weight)

        def exploring(outlook: Outlook, basis: Floats) -> Floats:
            return pricing(outlook, basis) * rng.lognormal(0, self.settings.noise, (len(outlook.arrivals), 1))

        policy = Lookahead(exploring, self.late_weight)
        played: list[Samples] = []
        tasks = 0
        while tasks < steps or len(played) < self.settings.environments:
            stretch = episode(self.instances[int(rng.integers(len(self.instances)))], rng.random())
            played.append(play(stretch, policy, self.settings.gamma, rng))
            tasks += stretch.size
        samples = Samples(*map(np.concatenate, zip(*played, strict=True)))
        self._improve(samples, self.settings.learning_rate / (1 + done / SLOWING_STEPS), rng)
        return tasks

    def _improve(self, samples: Samples, learning_rate: float, rng: np.random.Generator) -> None:
        columns = [torch.tensor(column, dtype=torch.float32, device=self.device) for column in samples]
        size, minibatch = len(samples.effect), self.settings.minibatch
        for _ in range(-(-PASSES * size // minibatch)):
            rows = torch.as_tensor(rng.integers(size, size=minibatch), device=self.device)
            features, basis, effect = (column[rows] for column in columns)
            self.network.backward(loss_slope(self.network(features), basis, effect))
            self.parameters.descend(learning_rate, LARGEST_GRADIENT)
        self.rounds += 1
        self.average.lerp_(self.parameters.vector, 6 / (5 + self.rounds))

    def policy(self) -> Weights:
        return Network(self.parameters.views(self.average)).export()

    def state(self) -> dict[str, Tensor]:
        return self.parameters.state() | {"average": self.average, "rounds": self.rounds}


def train(request: TrainRequest[BotInstance, Settings]) -> list[CurvePoint]:
    settings = request.options
    if settings.backlog == "fixed":
        raise InputError("lookahead with backlog=fixed has nothing to train; solve with it directly")
    if all(len(instance.batch_start) <= 3 for instance in request.instances):
        raise InputError(
            "lookahead learns from what follows a batch; give an instance of three or more batches"
        )
    late_weight = late_weight_of(settings, request.objective)
    spacing = -(-len(request.instances) // SCORED_EPISODES)
    stretches = [episode(instance, 0) for instance in request.instances[::spacing]]

    def score(weights: Weights) -> float:
        policy = Lookahead(learned_pricing(Perceptron(weights, settings.layers), late_weight), late_weight)
        values = [evaluate(each, run_policy(each, policy)).metrics[request.objective] for each in stretches]
        # Response times of different workloads lie orders of magnitude apart.
        return geometric_mean(values) if request.objective == "art" and min(values) > 0 else fmean(values)

    return fit(request, METHOD, lambda rng, device: Agent(request, rng, device), score, {})

"""Training: MADDPG (Lowe et al. 2017) with Gumbel-softmax, on replayed slots.

A site's critic sees every site's state, and is linear in the site's pooled action, with coefficients that
depend on that state. So its slope in any option is a dot product. The global critic is a sum of such terms.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from ....instances.geo.instance import GeoInstance
from ....simulation.geo.accounts import objective_value
from ....solvers.method import CurvePoint, TrainRequest
from ...experience import Array, Replay, Transitions
from ...network import Network, Parameters, initial_layers, to_numpy
from ...policy_file import Weights
from ...training import fit
from ..game import Game, on_like_sites
from ..rules import ACTORS, GLOBAL
from .actors import actors_of, play
from .experience import Records, columns, explore, record_type, with_spike
from .settings import NAME, Settings
from .slopes import Critique, actor_slope, critic_slope

CRITIC = "critic"
GLOBAL_HEAD, LOCAL_HEAD = 0, 1
LARGEST_GRADIENT = 1.0
CURVE_INSTANCES = 4
_FORBIDDEN = -1e9


class Learner:
    """A network, its optimiser and its target."""

    def __init__(self, arrays: Sequence[Array], device: torch.device) -> None:
        self.parameters, self.device = Parameters(arrays, device), device
        self.network = Network(self.parameters.tensors, self.parameters.gradients)
        self._target_vector = self.parameters.vector.clone()
        self._target = Network(self.parameters.views(self._target_vector))

    def _rows(self, array: Array) -> Tensor:
        return torch.as_tensor(array.reshape(-1, array.shape[-1]), dtype=torch.float32, device=self.device)

    def __call__(self, inputs: Array, target: bool = False) -> Array:
        outputs = (self._target if target else self.network)(self._rows(inputs))
        return to_numpy(outputs).reshape(*inputs.shape[:-1], -1)

    def descend(self, slope: Array, learning_rate: float, tau: float) -> None:
        """From the loss's slope in the outputs of the network's last call."""
        self.network.backward(self._rows(slope))
        self.parameters.descend(learning_rate, LARGEST_GRADIENT)
        self._target_vector.lerp_(self.parameters.vector, tau)

    def state(self) -> dict[str, Tensor]:
        return self.parameters.state() | {"target": self._target_vector}


class HMaddpg:
    def __init__(
        self, request: TrainRequest[GeoInstance, Settings], rng: np.random.Generator, device: torch.device
    ) -> None:
        self.request, self.settings = request, request.options
        game = self._new_game(rng)
        self.record, self.columns = record_type(game), columns(game)
        self.actors = {
            kind: Learner(initial_layers(each.stop - each.start, 1, self.settings, rng, 0.1), device)
            for kind, each in self.columns.items()
        }
        example = explore(game, actors_of(self.policy(), self.settings), 1, rng)
        self.replay = Replay(self.settings.replay, example)
        sizes = 2 * self.record["states"].shape[1], 2 * (1 + example.action.shape[2])
        wider = self.settings.model_copy(update={"units": self.settings.critic_units})
        self.critic = Learner(initial_layers(*sizes, wider, rng, last_gain=0.01), device)

    def _new_game(self, rng: np.random.Generator) -> Game:
        instance = self.request.instances[int(rng.integers(len(self.request.instances)))]
        if rng.random() < self.settings.spikes:
            instance = with_spike(instance, rng)
        return Game(instance, self.request.objective, self.settings, int(rng.integers(2**63)))

    def learn(self, done: int, steps: int, rng: np.random.Generator) -> int:
        settings, played = self.settings, 0
        agents = 1 + 2 * len(self.request.instances[0].site_ids)
        learning_rate = settings.learning_rate / (1 + done / settings.halving_steps)
        while played * agents < steps:
            actors, before = actors_of(self.policy(), settings), played
            for _ in range(settings.environments):
                transitions = explore(self._new_game(rng), actors, settings.epsilon, rng)
                self.replay.add(transitions)
                played += len(transitions.reward)
            for _ in range(played // settings.update_every - before // settings.update_every):
                self.update(self.replay.sample(settings.minibatch, rng), learning_rate, rng)
        return played * agents

    def update(self, sample: Transitions, learning_rate: float, rng: np.random.Generator) -> None:
        """One gradient step for the critics, and one for each actor."""
        settings, records = self.settings, self._records(sample.observation)
        later = self._target_values(self._records(sample.next_observation))
        targets = sample.reward + settings.gamma * later * ~sample.terminated[:, None, None]
        critique = self._critique(records)
        self.critic.descend(critic_slope(critique, sample.action, targets), learning_rate, settings.tau)
        for kind, actor in self.actors.items():
            members, head = records[kind], GLOBAL_HEAD if kind in ACTORS[GLOBAL] else LOCAL_HEAD
            slots, sites = np.arange(len(members))[:, None, None], members["site"].astype(int)
            slopes = critique.slope[slots, sites, head, self.columns[kind]]
            gains = np.einsum("bmof,bmof->bmo", slopes, members["features"]) * members["weight"][..., None]
            logits, noise = self._logits(kind, members), rng.gumbel(size=gains.shape).astype(np.float32)
            slope = actor_slope(logits, gains, members["allowed"], noise, settings.entropy)
            actor.descend(slope[..., None], learning_rate, settings.tau)

    def _records(self, rows: Array) -> Records:
        return rows.view(self.record)[:, 0]

    def _critique(self, records: Records, target: bool = False) -> Critique:
        states = records["states"]
        everywhere = np.broadcast_to(states.mean(axis=1, keepdims=True), states.shape)
        outputs = self.critic(np.concatenate([states, everywhere], axis=2), target)
        by_head = outputs.reshape(*states.shape[:2], 2, -1)
        return Critique(by_head[..., 0], by_head[..., 1:])

    def _logits(self, kind: str, members: Records, target: bool = False) -> Array:
        scores = self.actors[kind](members["features"], target)[..., 0]
        return np.where(members["allowed"], scores, _FORBIDDEN)

    def _target_values(self, records: Records) -> Array:
        """Of the target actors' options, where the drawn members stand for all."""
        values, slopes = self._critique(records, target=True)
        for kind, where in self.columns.items():
            members = records[kind]
            now, then = self._logits(kind, members, target=True).argmax(2), members["best"].astype(int)
            slot, member = np.nonzero(now != then)
            for sign, options in ((1, now), (-1, then)):
                option = slot, member, options[slot, member]
                site = members["site"][option].astype(int)
                gains = np.einsum("rhf,rf->rh", slopes[slot, site, :, where], members["features"][option])
                np.add.at(values, (slot, site), sign * members["weight"][slot, member, None] * gains)
        return values

    def policy(self) -> Weights:
        return {
            f"{kind}.{name}": array
            for kind, actor in self.actors.items()
            for name, array in actor.network.export().items()
        }

    def state(self) -> dict[str, Tensor]:
        learners = self.actors | {CRITIC: self.critic}
        learned = {
            f"{kind}.{name}": part for kind, each in learners.items() for name, part in each.state().items()
        }
        return learned | {
            f"replay.{name}": torch.from_numpy(part) for name, part in self.replay.state().items()
        }


def train(request: TrainRequest[GeoInstance, Settings]) -> list[CurvePoint]:
    instances, settings = on_like_sites(request.instances), request.options
    sample = instances[:: -(-len(instances) // CURVE_INSTANCES)]

    def score(weights: Weights) -> float:
        actors = actors_of(weights, settings)
        runs = [play(Game(instance, request.objective, settings), actors).run for instance in sample]
        return float(np.mean([objective_value(run.world, run.state) for run in runs]))

    return fit(request, NAME, partial(HMaddpg, request), score, {})

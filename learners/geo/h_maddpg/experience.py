"""Exploring an episode, and the small record of each slot that training learns from.

A slot holds hundreds of choices. The critics see them pooled by site, and the actors learn from a few members
that are drawn by weight, so a record has one size whatever the load.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ....instances.arrays import Floats, Ints, frozen
from ....instances.geo.instance import GeoInstance
from ...experience import Transitions
from ..choices import Choice, Features, site_states
from ..game import Game
from .actors import Actors, logits

Records = np.ndarray[Any, np.dtype[np.void]]

DRAWN_MEMBERS = 2


def with_spike(instance: GeoInstance, rng: np.random.Generator) -> GeoInstance:
    """For an hour or a few, one site's prices are 2 to 50 times as high."""
    price = instance.series.price.copy()
    distance = (np.arange(instance.slots) - rng.integers(instance.slots)) / rng.uniform(2, 8)
    price[rng.integers(len(price))] *= np.exp(rng.uniform(np.log(2), np.log(50)) * np.exp(-0.5 * distance**2))
    return replace(instance, series=instance.series._replace(price=frozen(price)))


def record_type(game: Game) -> np.dtype[np.void]:
    """All in float32, so that `Replay` and a checkpoint can hold a record as a plain row."""
    fields: list[tuple[Any, ...]] = [("states", "f4", site_states(game.scene).shape)]
    for kind, choice in game.choices.items():
        options, features = choice.features.shape[1:]
        members = [
            ("weight", "f4", (DRAWN_MEMBERS,)),
            ("best", "f4", (DRAWN_MEMBERS,)),
            ("site", "f4", (DRAWN_MEMBERS, options)),
            ("allowed", "f4", (DRAWN_MEMBERS, options)),
            ("features", "f4", (DRAWN_MEMBERS, options, features)),
        ]
        fields.append((kind, members))
    return np.dtype(fields)


def columns(game: Game) -> dict[str, slice]:
    """Where each kind of choice lies in a site's pooled action."""
    ends = np.cumsum([0, *(choice.features.shape[2] for choice in game.choices.values())]).tolist()
    return {kind: slice(*ends[at : at + 2]) for at, kind in enumerate(game.choices)}


def explore(game: Game, actors: Actors, epsilon: float, rng: np.random.Generator) -> Transitions:
    """Play to the horizon. The rewards are slots by sites by (the global agent's share, the site's own)."""
    slots, sites, where = game.run.slots, len(game.sizes.spare_cores), columns(game)
    records = np.zeros(slots + 1, record_type(game))
    actions = np.zeros((slots, sites, max(each.stop for each in where.values())), np.float32)
    rewards = np.zeros((slots, sites, 2), np.float32)
    for slot in range(slots):
        records["states"][slot], taken = site_states(game.scene), {}
        for kind, choice in game.choices.items():
            scores = logits(actors[kind], choice)
            best, taken[kind] = scores.argmax(1), _noisy_options(choice, scores, sites, epsilon, rng)
            actions[slot, :, where[kind]] = _pooled(choice, taken[kind], sites) - _pooled(choice, best, sites)
            _draw_members(records[kind][slot], choice, best, rng)
        unit = game.sizes.site_mwh * game.scene.outlook.unit
        payoff = game.step(taken)
        rewards[slot] = (payoff.prepaid - np.array([payoff.global_loss, payoff.local_loss])).T / unit
    rows, no_mask = records.view(np.float32).reshape(slots + 1, -1), np.empty((slots, 0), bool)
    ends = np.arange(slots) == slots - 1
    return Transitions(rows[:-1], no_mask, actions, rewards, rows[1:], no_mask, ends, np.zeros(slots, bool))


def _noisy_options(
    choice: Choice, scores: Floats, sites: int, epsilon: float, rng: np.random.Generator
) -> Ints:
    """Samples by the Gumbel-max trick. A site's members share one draw, or their noise would cancel out."""
    site = choice.site[:, 0]
    trust = np.where(rng.random(sites) < epsilon, 1e-9, 1)
    options: Ints = (scores * trust[site, None] + rng.gumbel(size=(sites, scores.shape[1]))[site]).argmax(1)
    return options


def _pooled(choice: Choice, options: Ints, sites: int) -> Features:
    """Sites by features: those of some options, summed by weight."""
    members = np.arange(len(options))
    shares = (choice.site[members, options] == np.arange(sites)[:, None]) * choice.weight
    pooled: Features = shares @ choice.features[members, options]
    return pooled


def _draw_members(record: np.void, choice: Choice, best: Ints, rng: np.random.Generator) -> None:
    if len(best):
        weights = choice.weight.cumsum()
        drawn = weights.searchsorted(weights[-1] * rng.random(DRAWN_MEMBERS))
        record["weight"], record["best"] = weights[-1] / DRAWN_MEMBERS, best[drawn]
        record["site"], record["allowed"] = choice.site[drawn], choice.allowed[drawn]
        record["features"] = choice.features[drawn]

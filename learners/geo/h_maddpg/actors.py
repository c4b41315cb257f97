"""The actors in NumPy, and the method that runs them.

Each kind of choice has one small network, which scores an option from its features. Members and sites share
it, so a policy runs on any number of them.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ....instances.arrays import Floats
from ....instances.geo.instance import GeoInstance
from ....simulation.geo.dispatch import repair_counts
from ....solvers.method import Outcome, Request
from ...inference import Perceptron
from ...policy_file import Weights, load_policy
from ..choices import Choice
from ..game import Game
from ..rules import Sight
from .settings import NAME, Settings

Actors = Mapping[str, Perceptron]


def _part(weights: Weights, kind: str) -> Weights:
    return {
        name.removeprefix(f"{kind}."): array for name, array in weights.items() if name.startswith(f"{kind}.")
    }


def actors_of(weights: Weights, settings: Settings) -> Actors:
    kinds = {name.partition(".")[0] for name in weights}
    return {kind: Perceptron(_part(weights, kind), settings.layers) for kind in kinds}


def logits(actor: Perceptron, choice: Choice) -> Floats:
    """Members by options."""
    scores = actor(choice.features.reshape(-1, choice.features.shape[2]))
    return np.where(choice.allowed, scores.reshape(choice.allowed.shape), -np.inf)


def play(game: Game, actors: Actors) -> Game:
    """To the horizon, with each actor's best options."""
    while not game.run.done:
        game.step({kind: logits(actors[kind], choice).argmax(1) for kind, choice in game.choices.items()})
    return game


def run(request: Request[GeoInstance, Settings]) -> Outcome:
    given = request.options
    sight = given.model_dump(include=set(Sight.model_fields))
    fixed = Settings.parse(given.model_dump(include=given.model_fields_set - sight.keys()))
    trained = load_policy(request, NAME)
    settings = trained.settings(fixed)
    game = Game(request.instance, request.objective, settings.model_copy(update=sight), request.seed)
    actors = {
        kind: Perceptron.read(
            replace(trained, weights=_part(trained.weights, kind)), settings, choice.features.shape[2], 1
        )
        for kind, choice in game.choices.items()
    }
    state = play(game, actors).run.state
    origin = {"training": trained.header.provenance.get("budget"), "trained_with": settings.model_dump()}
    return Outcome(state.schedule, details=repair_counts(state) | origin)

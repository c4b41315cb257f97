"""A particle swarm on sites, delays, priorities and controls, with the whole future known."""

import numpy as np

from ...instances.geo.instance import GeoInstance
from ..method import Outcome, Request
from ..swarm import SwarmOptions, fly
from .keys import KeyOptions, Keys


class Settings(KeyOptions, SwarmOptions):
    pass


def run(request: Request[GeoInstance, Settings]) -> Outcome:
    keys = Keys(request.instance, request.objective, request.options, request.clock)
    with request.clock.stopping_on_interrupt():
        found = fly(
            keys.size, keys.score, request.options, np.random.default_rng(request.seed), request.clock
        )
    return keys.outcome(found.genes, found.evaluations)

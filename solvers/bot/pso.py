"""A particle swarm on each batch. A task has one key for its place in the order and one for its machine."""

import numpy as np

from ...instances.arrays import Floats, Ints
from ...instances.bot.instance import BotInstance
from ..clock import Clock
from ..method import Outcome, Request
from ..population import Found
from ..swarm import SwarmOptions, fly
from .batch_search import FitnessOptions, Plans, run_search


class Settings(FitnessOptions, SwarmOptions):
    pass


def decode(keys: Floats, counts: Ints) -> Ints:
    """The plan for each row of keys."""
    order = keys[:, : len(counts)].argsort(axis=1, kind="stable")
    choice = np.minimum((keys[:, len(counts) :] * counts).astype(np.int64), counts - 1)
    return np.concatenate((order, choice), axis=1)


def search(plans: Plans, settings: Settings, rng: np.random.Generator, clock: Clock) -> Found:
    counts = plans.counts
    found = fly(2 * len(counts), lambda keys: plans.score(decode(keys, counts)), settings, rng, clock)
    return found._replace(genes=decode(found.genes[None], counts)[0])


def run(request: Request[BotInstance, Settings]) -> Outcome:
    return run_search(request, search)

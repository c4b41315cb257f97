"""FGA: a genetic algorithm on each batch, with one chromosome for the order and one for the machines."""

import numpy as np
from pydantic import Field

from ...instances.bot.instance import BotInstance
from ..chromosomes import Choices, Permutation
from ..clock import Clock
from ..genetic import GeneticOptions, evolve
from ..method import Outcome, Request
from ..population import Found
from .batch_search import FitnessOptions, Plans, run_search


class Settings(FitnessOptions, GeneticOptions):
    crossover: float = Field(0.7, ge=0, le=1)
    """The chance that two parents cross, for each chromosome."""
    inversion: float = Field(0.5, ge=0, le=1)
    """The chance that a part of a child's order is reversed."""


def search(plans: Plans, settings: Settings, rng: np.random.Generator, clock: Clock) -> Found:
    order = Permutation(len(plans.counts), settings.crossover, settings.inversion)
    return evolve([order, Choices(plans.counts, settings.crossover)], plans.score, settings, rng, clock)


def run(request: Request[BotInstance, Settings]) -> Outcome:
    return run_search(request, search)

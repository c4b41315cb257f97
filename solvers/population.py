"""What the searches on DEAP share: individuals, and the loop of generations.

An individual holds a DEAP fitness and a row number. The genes of all of them lie in one matrix, so a
generation is varied and scored by a few compiled calls and nothing is cloned. Neither DEAP's `creator` nor
its random operators are used, since both keep global state.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from deap import algorithms, base
from pydantic import Field

from ..instances.arrays import Floats, Ints
from ..instances.options import Options
from .clock import Clock

Genes = np.ndarray[Any, Any]
Score = Callable[[Genes], Floats]
"""A fitness for each row of genes. More is better."""


class SearchOptions(Options):
    population: int = Field(50, ge=2, le=10_000)
    """Individuals in a generation."""
    generations: int = Field(200, ge=0)
    """Generations after the first, which is random."""


class Found(NamedTuple):
    genes: Genes
    fitness: float
    evaluations: int


class Fitness(base.Fitness):  # type: ignore[misc]
    weights = (1.0,)


class Individual:
    __slots__ = ("fitness", "row")

    def __init__(self, row: int) -> None:
        self.row = row
        self.fitness = Fitness()


def rows_of(individuals: Sequence[Individual]) -> Ints:
    return np.array([individual.row for individual in individuals])


class Strategy(Protocol):
    """DEAP's ask and tell interface."""

    def generate(self) -> list[Individual]:
        """The next individuals to score."""

    def evaluate(self, individuals: list[Individual]) -> Floats:
        """Their fitnesses."""

    def update(self, individuals: list[Individual]) -> None:
        """Take in the scored individuals."""


def run_generations(strategy: Strategy, options: SearchOptions, clock: Clock) -> int:
    """Run the first generation, then others while there is time. Returns the number of evaluations."""
    toolbox = base.Toolbox()
    toolbox.register("generate", strategy.generate)
    toolbox.register("evaluate", strategy.evaluate)
    toolbox.register("update", strategy.update)
    toolbox.register("map", lambda evaluate, individuals: zip(evaluate(individuals).tolist()))
    evaluations = 0
    for _ in range(1 + options.generations):
        scored, _ = algorithms.eaGenerateUpdate(toolbox, ngen=1, verbose=False)
        evaluations += len(scored)
        if clock.expired:
            break
    return evaluations

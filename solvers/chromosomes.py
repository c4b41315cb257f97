"""Kinds of chromosome, with compiled operators that vary a whole generation in place.

Rows 0 and 1 are mates, then 2 and 3, and so on. Operators take their randomness as draws from [0, 1).
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..instances.arrays import Floats, Ints
from ..simulation.compiled import inlined, kernel


class Chromosome(Protocol):
    @property
    def size(self) -> int:
        """The number of genes."""

    def draw(self, count: int, rng: np.random.Generator) -> Ints:
        """`count` random rows."""

    def vary(self, children: Ints, rng: np.random.Generator) -> None:
        """Cross and mutate copies of the parents."""


@dataclass(frozen=True)
class Permutation:
    """An order of `size` things, with partially matched crossover and inversion at these rates."""

    size: int
    crossover: float = 0.7
    inversion: float = 0.5

    def draw(self, count: int, rng: np.random.Generator) -> Ints:
        return rng.permuted(np.tile(np.arange(self.size), (count, 1)), axis=1)

    def vary(self, children: Ints, rng: np.random.Generator) -> None:
        cross_matched(children, self.crossover, rng.random((len(children) // 2, 3)))
        invert(children, self.inversion, rng.random((len(children), 3)))


@dataclass(frozen=True)
class Choices:
    """Gene j is one of `range(counts[j])`. Two-point crossover; on average one gene is drawn afresh."""

    counts: Ints
    crossover: float = 0.7

    @property
    def size(self) -> int:
        return len(self.counts)

    def draw(self, count: int, rng: np.random.Generator) -> Ints:
        return rng.integers(self.counts, size=(count, self.size))

    def vary(self, children: Ints, rng: np.random.Generator) -> None:
        cross_two_point(children, self.crossover, rng.random((len(children) // 2, 3)))
        redraw(children, self.counts, 1 / self.size, rng.random(children.shape))


@inlined
def _segment(size: int, one: float, other: float) -> tuple[int, int]:
    """Two different cuts among the `size + 1`, in rising order."""
    first, second = int(one * (size + 1)), int(other * size)
    return (first, second + 1) if second >= first else (second, first)


@kernel
def cross_two_point(genes: Ints, rate: float, draws: Floats) -> None:
    for pair in range(len(draws)):
        if draws[pair, 0] < rate:
            start, stop = _segment(genes.shape[1], draws[pair, 1], draws[pair, 2])
            left, right = 2 * pair, 2 * pair + 1
            for gene in range(start, stop):
                genes[left, gene], genes[right, gene] = genes[right, gene], genes[left, gene]


@kernel
def cross_matched(genes: Ints, rate: float, draws: Floats) -> None:
    """Each child takes a segment of its mate, by swaps that keep it a permutation."""
    size = genes.shape[1]
    parent, place = np.empty((2, size), np.int64), np.empty((2, size), np.int64)
    for pair in range(len(draws)):
        if draws[pair, 0] >= rate:
            continue
        start, stop = _segment(size, draws[pair, 1], draws[pair, 2])
        for side in range(2):
            for gene in range(size):
                parent[side, gene] = genes[2 * pair + side, gene]
                place[side, parent[side, gene]] = gene
        for side in range(2):
            child = 2 * pair + side
            for gene in range(start, stop):
                wanted, displaced = parent[1 - side, gene], genes[child, gene]
                source = place[side, wanted]
                genes[child, source], genes[child, gene] = displaced, wanted
                place[side, displaced], place[side, wanted] = source, gene


@kernel
def invert(genes: Ints, rate: float, draws: Floats) -> None:
    for row in range(len(genes)):
        if draws[row, 0] < rate:
            start, stop = _segment(genes.shape[1], draws[row, 1], draws[row, 2])
            for step in range((stop - start) // 2):
                low, high = start + step, stop - 1 - step
                genes[row, low], genes[row, high] = genes[row, high], genes[row, low]


@kernel
def redraw(genes: Ints, counts: Ints, rate: float, draws: Floats) -> None:
    for row in range(len(genes)):
        for gene in range(len(counts)):
            if draws[row, gene] < rate:
                # A draw below the rate is uniform below it, so it also picks the new value.
                genes[row, gene] = min(int(draws[row, gene] / rate * counts[gene]), counts[gene] - 1)

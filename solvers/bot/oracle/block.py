"""A stretch of tasks that is bounded on its own, as if the fleet were idle when it begins."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ....instances.arrays import Floats
from ....instances.bot.instance import BotInstance
from ...clock import Clock
from .ascent import ascend
from .incumbent import Incumbent
from .pricing import make_values
from .relaxation import Relaxation, rounded_up
from .steps import task_range
from .tree import CLOSED, Tree

_WORK_A_TASK = 10_000
"""What annealing, and branching, get for each unit of effort. A unit of work is about 10 ns."""
_PASSES, _PIECES = 120, 32
"""The ascent at the least effort. More effort goes into pieces first, and then into passes."""
_EASY_SIZE = 60
"""Branching starts at once on a block this size, and at four times the effort on one twice the size."""


class Proof(NamedTuple):
    """Prices for the tasks from `first` on, and the bound that they give for those tasks."""

    first: int
    prices: Floats
    pieces: int
    """The limit on pieces, or 0 for prices that no machine can gain from."""
    bound: float


@dataclass
class Block:
    instance: BotInstance
    counts_late: bool
    first: int
    end: int
    proofs: list[Proof]
    bound: float
    """At least what the proofs give. Branching may have lifted it."""
    prices: Floats | None = None
    tree: Tree | None = None
    relaxation: Relaxation | None = field(default=None, repr=False)

    @property
    def size(self) -> int:
        return self.end - self.first

    def cost(self, incumbent: Incumbent) -> float:
        return float(incumbent.costs(self.first, self.end).sum())

    def is_closed(self, incumbent: Incumbent) -> bool:
        return self.bound >= self.cost(incumbent) * (1 - CLOSED)

    def is_misled(self, incumbent: Incumbent) -> bool:
        """Whether its own best schedule is out of reach because of the backlog across one of its ends."""
        return self.tree is not None and self.tree.cutoff < self.cost(incumbent) * (1 - CLOSED)

    def joined(self, later: "Block") -> "Block":
        prices = None if self.prices is None or later.prices is None else np.append(self.prices, later.prices)
        proofs, bound = self.proofs + later.proofs, self.bound + later.bound
        return Block(self.instance, self.counts_late, self.first, later.end, proofs, bound, prices)

    def improve(self, incumbent: Incumbent, effort: int, clock: Clock) -> None:
        """Work on both ends of the gap, for a time that grows with `effort` and with the block's size."""
        work = _WORK_A_TASK * effort * self.size
        if self.tree is None:
            self._ascend(incumbent, effort, clock.part(clock.remaining / 2))
        if effort * _EASY_SIZE**2 >= self.size**2 and not (self.is_closed(incumbent) or clock.expired):
            self._branch(incumbent, 2 * work, clock.part(clock.remaining / 2))
        if not self.is_closed(incumbent):
            incumbent.anneal(self.first, self.end, work, clock)

    def _relaxed(self) -> Relaxation:
        if self.relaxation is None:
            tasks = task_range(self.instance, self.first, self.end)
            self.relaxation = Relaxation(tasks, self.instance.machines, self.counts_late)
        return self.relaxation

    def _record(self, bound: float, prices: Floats, pieces: int) -> None:
        proven = rounded_up(bound, self.counts_late)
        self.prices = prices
        if proven > sum(proof.bound for proof in self.proofs):
            self.proofs = [Proof(self.first, prices, pieces, proven)]
            self.bound = max(self.bound, proven)

    def _ascend(self, incumbent: Incumbent, effort: int, clock: Clock) -> None:
        relaxation, cost = self._relaxed(), self.cost(incumbent)
        length = self.instance.tasks.length[self.first : self.end]
        relative_length = length / (length.mean() or 1.0)
        prices, stride = self.prices, 0.1 / effort**0.25
        if prices is None and self.counts_late:
            prices = np.minimum(1.0, relative_length * cost / self.size)
        elif prices is None:
            prices = incumbent.delays_caused(self.first, self.end)
        pieces = min(relaxation.most_pieces, _PIECES * min(effort, 16))
        line, passes = relaxation.line, _PASSES * max(1, effort * _PIECES // pieces)
        scale, floor = (
            stride * np.sqrt(relative_length + 0.01),
            0.1 if self.counts_late else 0.02 * cost / self.size,
        )
        prices = ascend(line, make_values(line, pieces), prices, scale, floor, passes, clock)
        pieces = min(relaxation.most_pieces, 8 * pieces)
        self._record(relaxation.bound(prices, pieces), prices, pieces)

    def _branch(self, incumbent: Incumbent, work: int, clock: Clock) -> None:
        assert self.prices is not None
        cost = self.cost(incumbent)
        if self.tree is None:
            self.tree = Tree(self._relaxed(), self.prices, max(float(self.prices.mean()), cost / self.size))
        tree = self.tree
        tree.cutoff = min(tree.cutoff, cost)
        tree.advance(work, clock)
        if tree.root.pieces:
            self._record(tree.root.bound, tree.root.prices, tree.root.pieces)
        self.bound = max(self.bound, tree.bound)
        if tree.found is not None:
            incumbent.offer(self.first, self.end, self._relaxed().steps, tree.found)
            tree.found = None

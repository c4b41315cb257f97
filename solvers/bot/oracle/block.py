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

E = dict(sa=3000, passes=100, it=20, big=1500, cap=32, win=80, first=2)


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
    visits: int = 0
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
        parts = (self.prices, later.prices)
        prices = None if parts[0] is None or parts[1] is None else np.append(*parts)
        proofs, bound = self.proofs + later.proofs, self.bound + later.bound
        return Block(self.instance, self.counts_late, self.first, later.end, proofs, bound, prices)

    def improve(self, incumbent: Incumbent, effort: int, clock: Clock) -> None:
        """Work on both ends of the gap, for a time that grows with `effort` and with the block's size."""
        self.visits += 1
        if self.tree is None:
            self._ascend(incumbent, E["passes"] * effort, clock)
        if self.is_closed(incumbent) or clock.expired:
            return
        if self.size <= E["big"] and effort >= E["first"] + self.size // 100:
            self._branch(incumbent, E["it"] * effort, clock)
        if not self.is_closed(incumbent):
            self._anneal(incumbent, E["sa"] * effort, clock)

    def _anneal(self, incumbent: Incumbent, work_a_task: int, clock: Clock) -> None:
        incumbent.anneal(self.first, self.end, work_a_task * self.size, clock)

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

    def _ascend(self, incumbent: Incumbent, passes: int, clock: Clock) -> None:
        relaxation = self._relaxed()
        length = self.instance.tasks.length[self.first : self.end]
        relative_length = length / (length.mean() or 1.0)
        prices = self.prices
        if prices is None and self.counts_late:
            prices = np.minimum(1.0, relative_length * self.cost(incumbent) / self.size)
        elif prices is None:
            prices = 1.2 * incumbent.delays_caused(self.first, self.end)
        pieces = min(relaxation.most_pieces, E["cap"] * self.visits)
        values = make_values(relaxation.line, pieces)
        scale = np.sqrt(relative_length + 0.01)
        self._record(
            *ascend(relaxation.line, values, prices, scale, self.cost(incumbent), passes, clock), pieces
        )

    def _branch(self, incumbent: Incumbent, iterations: int, clock: Clock) -> None:
        assert self.prices is not None
        cost = self.cost(incumbent)
        if self.tree is None:
            self.tree = Tree(self._relaxed(), self.prices, max(float(self.prices.mean()), cost / self.size))
        tree = self.tree
        tree.cutoff = min(tree.cutoff, cost)
        tree.advance(iterations, clock)
        self._record(tree.root.bound, tree.root.prices, tree.root.pieces)
        self.bound = max(self.bound, tree.bound)
        if tree.found is not None:
            incumbent.offer(self.first, self.end, self._relaxed().steps, tree.found)
            tree.found = None

"""Branch and price on one block of tasks. The search can be paused and taken up again."""

import heapq
import itertools
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ....instances.arrays import Floats, Ints
from ...clock import Clock
from .branching import Restriction, Split, Splitter, restricted
from .master import Master
from .periods import best_periods
from .pricing import Line, make_values
from .relaxation import Relaxation, rounded_up
from .rounding import rounded

CLOSED = 2e-7
"""A bound within this share of a cost settles it."""
_SMOOTHING = 0.5
_BOX = 0.03
"""The first half-width of the box on each price, as a share of a typical price."""
_ROUGHNESS = 0.15
"""Column generation stops when it could close only this share of the node's gap."""
_DESCENTS_A_DIVE = 16
_FIRST_PIECES = 128
_WORK_A_CALL = 20_000


@dataclass
class Node:
    restrictions: tuple[Restriction, ...]
    bound: float
    prices: Floats
    """The best prices known for it."""
    pieces: int = 0
    """The limit on pieces under which the prices gave the bound."""
    made_by: Split | None = None
    parent_value: float = 0.0
    """The LP value of the node that was split."""


class Tree:
    """The least bound of its leaves is a bound for the block. Each is a Lagrangian value."""

    def __init__(self, relaxation: Relaxation, prices: Floats, typical_price: float) -> None:
        self._relaxation = relaxation
        self._typical_price = typical_price
        self._master = Master(relaxation.line, typical_price)
        self._values = make_values(relaxation.line, min(_FIRST_PIECES, relaxation.most_pieces))
        self._splitter = Splitter(relaxation.line)
        self._open: list[tuple[float, int, Node]] = []
        self._present: Node | None = None
        self._least_closed = np.inf
        self._numbers = itertools.count()
        self._clock = Clock()
        self._work_left = 0
        self._search = self._explore()
        self.root = Node((), -np.inf, prices)
        self.nodes = 0
        self.cutoff = np.inf
        """The cost of the best schedule known."""
        self.found: Ints | None = None
        """The best schedule found here: each step's machine."""

    @property
    def bound(self) -> float:
        present = self._present or (None if self.nodes else self.root)
        least = min(self._least_closed, present.bound if present else np.inf)
        return self._whole(min(least, self._open[0][0]) if self._open else least)

    def advance(self, work: int, clock: Clock) -> None:
        self._clock = clock
        self._work_left += work
        if self._work_left > 0:
            for _ in self._search:
                if self._work_left <= 0 or clock.expired:
                    break
        # Fresh pages cost no memory until they are used, and thousands of trees may be waiting.
        self._values = make_values(self._relaxation.line, self._values.most_pieces)

    def _whole(self, bound: float) -> float:
        return rounded_up(max(0.0, bound), self._relaxation.counts_late)

    def _settled(self, bound: float) -> bool:
        return self._whole(bound) >= self.cutoff * (1 - CLOSED)

    def _explore(self) -> Iterator[None]:
        """Take the leaf of least bound, and now and then dive from it for a schedule."""
        self._push(self.root)
        for descent in itertools.count():
            if not self._open:
                return
            node: Node | None = heapq.heappop(self._open)[2]
            while node:
                self._present = node
                self.nodes += 1
                children = [] if self._settled(node.bound) else (yield from self._expand(node))
                self._present = None
                if not children:
                    self._least_closed = min(self._least_closed, node.bound)
                node = children.pop(0) if children and descent % _DESCENTS_A_DIVE == 0 else None
                for child in children:
                    self._push(child)

    def _push(self, node: Node) -> None:
        heapq.heappush(self._open, (node.bound, next(self._numbers), node))

    def _expand(self, node: Node) -> Generator[None, None, list[Node]]:
        """Bound a node, and return its children. It is bounded roughly if it has to be split anyway."""
        line = restricted(self._relaxation.line, node.restrictions)
        self._master.restrict(line)
        for roughness in (_ROUGHNESS if node.restrictions else _ROUGHNESS / 10, 0.0):
            yield from self._generate_columns(node, line, roughness)
            value = min(self.cutoff, max(self._master.value, node.bound))
            if node.made_by and roughness:
                self._splitter.learn(node.made_by, value - node.parent_value)
            if self._settled(node.bound):
                break
            runs, amount = self._master.mixture()
            cost, machine = rounded(self._relaxation.line, self._relaxation.type_of, runs, amount)
            if cost < self.cutoff * (1 - CLOSED / 1000):
                self.cutoff, self.found = cost, machine
            if not self._settled(node.bound) and (split := self._splitter.choose(runs, amount)):
                child = replace(node, made_by=split, parent_value=value)
                return [replace(child, restrictions=(*node.restrictions, side)) for side in split.sides]
        return []

    def _generate_columns(self, node: Node, line: Line, roughness: float) -> Iterator[None]:
        """Raise the node's bound towards its LP value, with prices kept in a box around the best so far."""
        master = self._master
        width = np.full(len(node.prices), _BOX * self._typical_price)
        best, centre = -np.inf, node.prices

        def price_at(prices: Floats) -> int:
            nonlocal best, centre
            bound, periods, runs = best_periods(line, prices, self._values)
            self._work_left -= _WORK_A_CALL + len(line.machines) * int(self._values.end[0])
            if bound > best:
                best, centre = bound, prices
            if bound > node.bound:
                node.bound, node.prices, node.pieces = bound, prices, self._values.most_pieces
            return master.add(periods, runs)

        price_at(centre)
        while not self._settled(node.bound):
            yield
            prices = master.solve(centre, width, self._clock)
            self._work_left -= _WORK_A_CALL + master.last_work()
            if prices is None:
                continue
            added = price_at(_SMOOTHING * centre + (1 - _SMOOTHING) * prices) or price_at(prices)
            held = master.boxed_in()
            near = master.value - best <= max(
                roughness * (self.cutoff - master.value), CLOSED * self.cutoff / 4
            )
            if added and not near:
                continue
            if held.any():
                width[held] *= 2
                centre = prices
            elif near or self._values.most_pieces == self._relaxation.most_pieces:
                return
            else:
                self._values = make_values(
                    line, min(2 * self._values.most_pieces, self._relaxation.most_pieces)
                )

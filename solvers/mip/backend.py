"""What the driver asks of a solver."""

from collections.abc import Callable
from typing import NamedTuple

from ...formulations.base import Model
from ..clock import Clock
from .settings import SolverSettings

RELATIVE_GAP = 1e-7
ABSOLUTE_GAP = 1e-6


class Run(NamedTuple):
    """One solve of a model that minimises. A solver returns whether it proved the model infeasible."""

    model: Model
    settings: SolverSettings
    clock: Clock
    seed: int
    warm: bool
    """The integer variables hold a start."""
    on_solution: Callable[[], None]
    """To call when the model's variables hold a new solution."""
    on_bound: Callable[[float], None]
    """To call with each dual bound."""

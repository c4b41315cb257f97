"""The integer program on a MILP solver, started from the best rule."""

import math

from ...formulations.geo import formulate
from ...instances.geo.instance import GeoInstance
from ...simulation.geo.dispatch import dispatch
from ...simulation.geo.plan import new_plan
from ..method import Outcome, Request
from ..mip.driver import solve_mip
from ..mip.settings import SolverSettings
from .rules import minimal_plan, static_plan


class Settings(SolverSettings):
    pass


def run(request: Request[GeoInstance, Settings]) -> Outcome:
    formulation, clock = formulate(request.instance, request.objective), request.clock
    with clock.stopping_on_interrupt():
        world = formulation.world
        schedules = [dispatch(world, rule(world)).schedule for rule in (minimal_plan, new_plan, static_plan)]
        best = min(schedules, key=formulation.value)
        start = best if math.isfinite(formulation.value(best)) else None
        return solve_mip(formulation, start, request.options, clock, request.seed)

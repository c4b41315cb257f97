"""The integer program on a MILP solver, started from the best list heuristic."""

from dataclasses import replace

import numpy as np

from ...formulations.bot import formulate
from ...instances.bot.instance import BotInstance
from ...simulation.bot.evaluate import evaluate
from ...simulation.bot.schedule import BotSchedule
from ..method import Outcome, Request
from ..mip.driver import solve_mip
from ..mip.settings import SolverSettings
from .heuristics import MAX_MIN, MCT, MIN_MIN, OLB, SUFFERAGE, list_schedule
from .polish import polish

POLISH_SHARE = 0.05
"""Of the time limit, kept back to break ties in SR."""
MOST_SUFFERAGE_STEPS = 1e8
"""Its time is quadratic in a batch's size, and cannot be cut short."""


class Settings(SolverSettings):
    pass


def best_list_schedule(instance: BotInstance, objective: str) -> BotSchedule:
    """Each rule is tried as it stands, and with each batch's share of a machine queued shortest first."""
    rules = [MCT, OLB, MIN_MIN, MAX_MIN]
    if (np.diff(instance.batch_start) ** 2).sum() * len(instance.machine_ids) <= MOST_SUFFERAGE_STEPS:
        rules.append(SUFFERAGE)
    plain = [list_schedule(rule, instance) for rule in rules]
    resorted = [
        BotSchedule.from_assignment(instance, each.machine_of, instance.tasks.length) for each in plain
    ]

    def cost(schedule: BotSchedule) -> tuple[float, float]:
        metrics = evaluate(instance, schedule).metrics
        return metrics["missed"] if objective == "sr" else 0, metrics["art"]

    return min(plain + resorted, key=cost)


def run(request: Request[BotInstance, Settings]) -> Outcome:
    formulation, clock = formulate(request.instance, request.objective), request.clock
    with clock.stopping_on_interrupt():
        start = best_list_schedule(request.instance, request.objective)
        if request.objective == "art":
            return solve_mip(formulation, start, request.options, clock, request.seed)
        start = polish(formulation.work, start, clock.part(POLISH_SHARE * clock.limit_s))
        search = clock.part((1 - POLISH_SHARE) * clock.remaining)
        outcome = solve_mip(formulation, start, request.options, search, request.seed)
        return replace(outcome, schedule=polish(formulation.work, outcome.schedule, clock))

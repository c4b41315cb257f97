"""The whole model: `work` places the subtasks, `power` gives their heat, and `cooling` removes it.

minimise    sum_{z,t} price[z,t] dt / 1000 ((1 + aux) it[z,t] + cooling[z,t])
            + transfer price sum of megabytes[i] over the moved tasks
            + violation price sum_i (late[i] + unfinished[i])

Power is set by equalities throughout, so the model is exact at negative prices too.
"""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
import pyomo.environ as pyo

from ...instances.geo.instance import GeoInstance
from ...simulation.geo.accounts import MWH_PER_KW, sla_violations
from ...simulation.geo.evaluate import evaluate
from ...simulation.geo.physics import HOTTEST_C, START_C
from ...simulation.geo.replay import replay
from ...simulation.geo.schedule import NEVER, Controls, GeoSchedule
from ...simulation.geo.state import Trace
from ...simulation.geo.world import world_of
from ..base import MOST_VARIABLES, Formulation, Model, require_at_most
from . import power
from .cooling import ZERO_C, CoolingModel
from .work import WorkModel

_CELL, _MODE = ("zones", None), ("zones", None, None)
_LEAST_SIZE = 0.05


class GeoFormulation(Formulation[GeoSchedule]):
    maximise = False
    axes: ClassVar[Mapping[str, tuple[str | None, ...]]] = {
        "place": ("tasks", "sites"),
        **dict.fromkeys(("late", "unfinished"), ("tasks",)),
        **dict.fromkeys(("span", "run"), ("subtasks", "zones", None, None)),
        "done": ("subtasks", "zones", None),
        **dict.fromkeys(("cores", "rising", "on", "off", "it", "cooling"), _CELL),
        **dict.fromkeys(("level", "mode", "before", "after", "removed"), _MODE),
        "shift": ("zones", None, None, None),
    }

    def __init__(self, instance: GeoInstance, objective: str) -> None:
        self.instance, self.objective, self.world = instance, objective, world_of(instance, objective)
        controls = len(instance.zone_ids) * instance.slots * power.VARIABLES_A_SLOT
        require_at_most(MOST_VARIABLES, controls, "variables")
        self.work, self.cooling = WorkModel(instance), CoolingModel(instance)
        self.variable_count = controls + self.work.variable_count + self.cooling.variable_count
        require_at_most(MOST_VARIABLES, self.variable_count, "variables")
        self.rate = self.world.price[instance.zones.site] * MWH_PER_KW
        self.it_factor = 1 + instance.sites.aux[instance.zones.site]
        self.simple_bound = self._simple_bound()

    def _simple_bound(self) -> float:
        """The fixed cores alone where the price is positive, and everything at its peak where it is not."""
        zones = self.instance.zones
        least_it, most_it = power.it_range(zones)
        most = self.it_factor * most_it + np.maximum(zones.fan_kw, zones.chiller_kw + zones.base_kw)
        parts = self.rate * np.where(self.rate > 0, (self.it_factor * least_it)[:, None], most[:, None])
        bound, least_size = float(parts.sum()), _LEAST_SIZE * float(np.abs(parts).sum())
        # The driver scales the objective by this bound, so it must not cancel to nearly 0.
        return bound if abs(bound) >= least_size else -least_size

    def build(self) -> Model:
        model = pyo.ConcreteModel("geo")
        power.add_controls(model, self.instance)
        self.work.add_to(model)
        power.add_power(model, self.instance)
        self.cooling.add_to(model)
        energy = sum(
            self.rate.item(z, t) * (self.it_factor.item(z) * it + model.cooling[z, t])
            for (z, t), it in model.it.items()
        )
        model.objective = pyo.Objective(expr=energy + self.work.cost(model))
        return model

    def set_start(self, model: Model, schedule: GeoSchedule) -> None:
        site, zone, start, controls = schedule
        run = replay(self.world, schedule)
        end = np.where(run.end == NEVER, self.instance.slots, run.end)
        violations = sla_violations(self.world, run.end)
        cores = np.column_stack([self.instance.zones.cores, controls.cores])
        modes = {cell: self._mode_of(run.trace, *cell) for cell in model.cores}
        _assign(model.place, lambda i, k: site[i] == k)
        _assign(model.span, lambda j, *span: (zone[j], start[j], end[j]) == span)
        _assign(model.level, lambda z, t, level: controls.level[z, t] == level)
        _assign(model.cores, lambda z, t: controls.cores[z, t])
        _assign(model.rising, lambda z, t: cores[z, t + 1] > cores[z, t])
        _assign(model.mode, lambda z, t, m: modes[z, t] == m)
        model.late.set_values(dict(enumerate(np.minimum(violations, 1).tolist())))
        model.unfinished.set_values(dict(enumerate((violations // 2).tolist())))

    def _mode_of(self, trace: Trace, z: int, t: int) -> int:
        before, after = (
            (trace.temperature[z, t - 1] if t else START_C) - ZERO_C,
            trace.temperature[z, t] - ZERO_C,
        )
        removed = trace.it_kw[z, t] - self.cooling.heat(z, t, before, after, 0)
        misfit = [
            mode.distance(before, after, removed)
            + abs(mode.base_kw + mode.kw_per_removed * removed - trace.cooling_kw[z, t])
            for mode in self.cooling.modes[z, t]
        ]
        return int(np.argmin(misfit))

    def decode(self, model: Model) -> GeoSchedule:
        site = self.instance.tasks.origin.copy()
        zone, start = np.full((2, len(self.instance.subtask_ids)), NEVER)
        cores, level, fan = np.zeros((3, *self.rate.shape), np.int64)
        set_point = np.full(self.rate.shape, HOTTEST_C)
        for i, k in _ones(model.place):
            site[i] = k
        for j, z, first, _ in _ones(model.span):
            zone[j], start[j] = z, first
        for cell, active in model.cores.items():
            cores[cell] = round(active.value or 0)
        for z, t, chosen in _ones(model.level):
            level[z, t] = chosen
        for z, t, m in _ones(model.mode):
            fan[z, t], set_point[z, t] = self.cooling.modes[z, t][m][:2]
        return GeoSchedule(site, zone, start, Controls(cores, level, fan, set_point))

    def value(self, schedule: GeoSchedule) -> float:
        """Infinite for a solution that passes a limit by the solver's tolerance, so that it is not kept."""
        return evaluate(self.instance, schedule).metrics.get(self.objective, math.inf)


def _assign(variable: Any, value_at: Any) -> None:
    variable.set_values({index: int(value_at(*index)) for index in variable})


def _ones(variable: Any) -> list[Any]:
    return [index for index, each in variable.items() if (each.value or 0) > 0.5]

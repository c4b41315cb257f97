"""Each zone's heat balance and cooling.

A mode is a fan step or a set point, with one side of the clip in the rule for the heat Q. Within a mode
everything is linear, so each mode has its own copy of the variables, which are 0 unless it is chosen.

Variables   mode[z,t,m]                    1 if mode m is chosen
            before[z,t,m], after[z,t,m]    the temperature, in K above 17 C
            removed[z,t,m]                 Q, in kW
            cooling[z,t]                   kW

one_mode      sum_m mode[z,t,m] = 1
within_mode   before, after, removed and the IT heat lie in the mode's ranges, times mode[z,t,m]
heat_balance  sum_m before[z,t,m] = sum_m after[z,t-1,m]
              it[z,t] = sum_m C/dt (after - before) + removed - (T_out - before) / R
cooling_power cooling[z,t] = sum_m base[m] mode + removed / COP[m]
"""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import pyomo.environ as pyo

from ...instances.geo.horizon import SLOT_HOURS
from ...instances.geo.instance import GeoInstance
from ...simulation.geo.physics import COLDEST_C, FULL_FAN, HOTTEST_C, START_C, TEMPERATURE_TOLERANCE, cop
from ..base import Constraints, Model, constrain
from .power import it_range

Range = tuple[float, float]
ZERO_C = COLDEST_C - 1
"""Temperatures count from here. From 18 C, the tolerance would itself be a coefficient."""
_SAFE: Range = (COLDEST_C - ZERO_C - TEMPERATURE_TOLERANCE, HOTTEST_C - ZERO_C + TEMPERATURE_TOLERANCE)


class Mode(NamedTuple):
    fan: int
    set_point: int
    base_kw: float
    kw_per_removed: float
    before: Range
    after: Range
    most_removed: tuple[float, float]
    """Q is at most the first of these plus the second times `before`."""
    saturated: bool
    """Q equals that limit."""

    def distance(self, before: float, after: float, removed: float) -> float:
        """How far a slot is from lying in this mode."""
        most = self.most_removed[0] + self.most_removed[1] * before
        ranges = (before, self.before), (after, self.after), (removed, (most * self.saturated, most))
        return max(max(0, low - value, value - high) for value, (low, high) in ranges)


class CoolingModel:
    def __init__(self, instance: GeoInstance) -> None:
        self.instance = instance
        self.least_it, self.most_it = (kw.tolist() for kw in it_range(instance.zones))
        cells = product(range(len(instance.zone_ids)), range(instance.slots))
        self.modes = {(z, t): list(self._modes(z, t)) for z, t in cells}
        self.variable_count = sum(1 + 4 * len(modes) for modes in self.modes.values())

    def _outdoor(self, z: int, t: int) -> float:
        return self.instance.series.temperature.item(self.instance.zones.site[z], t)

    def _modes(self, z: int, t: int) -> Iterator[Mode]:
        is_free = self._outdoor(z, t) <= self.instance.sites.free_cooling_c[self.instance.zones.site[z]]
        return self._fan_modes(z, t) if is_free else self._chiller_modes(z, t)

    def _fan_modes(self, z: int, t: int) -> Iterator[Mode]:
        """The fans remove all they can; or they stop at 18 C; or the room is no warmer than outdoors."""
        zones, outdoor = self.instance.zones, self._outdoor(z, t) - ZERO_C
        warmer = (max(_SAFE[0], outdoor), _SAFE[1])
        for fan in range(FULL_FAN + 1):
            flow = fan / FULL_FAN * zones.exchange_kw_per_k.item(z)
            setting = (fan, HOTTEST_C, zones.fan_kw.item(z) * (fan / FULL_FAN) ** 3, 0.0)
            most = (-flow * outdoor, flow)
            yield Mode(*setting, warmer, _SAFE, most, saturated=True)
            if fan:
                yield Mode(*setting, warmer, (_SAFE[0], COLDEST_C - ZERO_C), most, saturated=False)
            if outdoor > _SAFE[0]:
                yield Mode(*setting, (_SAFE[0], min(outdoor, _SAFE[1])), _SAFE, (0, 0), saturated=True)

    def _chiller_modes(self, z: int, t: int) -> Iterator[Mode]:
        """The chiller idles, and then any set point is like 27; or it holds the set point; or falls short."""
        base_kw, most = self.instance.zones.base_kw.item(z), (self.instance.zones.chiller_kw.item(z), 0)
        yield Mode(0, HOTTEST_C, base_kw, 0, _SAFE, (_SAFE[0], HOTTEST_C - ZERO_C), (0, 0), saturated=True)
        for set_point in range(COLDEST_C, HOTTEST_C + 1):
            setting = (0, set_point, base_kw, 1 / cop(set_point, self._outdoor(z, t)), _SAFE)
            target = set_point - ZERO_C
            yield Mode(*setting, (target, target), most, saturated=False)
            if self.heat(z, t, _SAFE[1], target, most[0]) <= self.most_it[z]:
                yield Mode(*setting, (target, _SAFE[1]), most, saturated=True)

    def heat(self, z: int, t: int, before: Any, after: Any, removed: Any, chosen: Any = 1) -> Any:
        """The IT power that the heat balance implies."""
        zones = self.instance.zones
        leaked = zones.leak_kw_per_k.item(z) * ((self._outdoor(z, t) - ZERO_C) * chosen - before)
        return zones.heat_kwh_per_k.item(z) / SLOT_HOURS * (after - before) + removed - leaked

    def add_to(self, model: Model) -> None:
        index = [(*cell, m) for cell, modes in self.modes.items() for m in range(len(modes))]
        model.mode = pyo.Var(index, domain=pyo.Binary)
        model.before, model.after = pyo.Var(index), pyo.Var(index)
        model.removed = pyo.Var(index, domain=pyo.NonNegativeReals)
        model.cooling = pyo.Var(list(self.modes), domain=pyo.NonNegativeReals)
        constrain(model, "one_mode", (self._summed(model.mode, z, t) == 1 for z, t in self.modes))
        constrain(model, "within_mode", self._within_mode(model))
        constrain(model, "heat_balance", self._heat_balance(model))
        constrain(model, "cooling_power", self._cooling_power(model))

    def _summed(self, variable: Any, z: int, t: int) -> Any:
        return sum(variable[z, t, m] for m in range(len(self.modes[z, t])))

    def _within_mode(self, model: Model) -> Constraints:
        for (z, t, m), chosen in model.mode.items():
            mode = self.modes[z, t][m]
            before, after, removed = model.before[z, t, m], model.after[z, t, m], model.removed[z, t, m]
            most = mode.most_removed[0] * chosen + mode.most_removed[1] * before
            yield removed == most if mode.saturated else removed <= most
            heat = self.heat(z, t, before, after, removed, chosen)
            ranges = (before, mode.before), (after, mode.after), (heat, (self.least_it[z], self.most_it[z]))
            for value, (low, high) in ranges:
                yield value >= low * chosen
                yield value <= high * chosen

    def _heat_balance(self, model: Model) -> Constraints:
        for z, t in self.modes:
            before, after, removed = (
                self._summed(x, z, t) for x in (model.before, model.after, model.removed)
            )
            yield before == (self._summed(model.after, z, t - 1) if t else START_C - ZERO_C)
            yield model.it[z, t] == self.heat(z, t, before, after, removed)

    def _cooling_power(self, model: Model) -> Constraints:
        for (z, t), modes in self.modes.items():
            yield model.cooling[z, t] == sum(
                mode.base_kw * model.mode[z, t, m] + mode.kw_per_removed * model.removed[z, t, m]
                for m, mode in enumerate(modes)
            )

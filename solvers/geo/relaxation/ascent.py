"""Multipliers that raise the bound, by Adam's steps along the slope."""

import numpy as np

from ....instances.arrays import Floats
from ....instances.geo.horizon import SLOT_HOURS
from ....simulation.geo.physics import HOTTEST_C, cop
from ..outlook import Outlook
from .lagrangian import Multipliers, Relaxation

_MOMENTUM, _MEMORY = 0.9, 0.98
_FIRST_STRIDE, _SLOWING_STEPS = 0.07, 120
_STEPS_AN_AVERAGE = 10
LARGEST_MULTIPLIER = 1e30


def first_guess(outlook: Outlook) -> Multipliers:
    """What power and heat cost in a zone with cores to spare, whose room stays at its warmest."""
    kinds, sites = outlook.kinds, outlook.sites
    kw_cost, outdoor_c = outlook.kw_cost[kinds.site], outlook.outdoor_c[kinds.site]
    chilled = outdoor_c > sites.free_cooling_c[kinds.site, None]
    heat = chilled * kw_cost / np.vectorize(cop)(HOTTEST_C, outdoor_c)
    power = (1 + sites.aux[kinds.site, None]) * kw_cost + heat
    return Multipliers(
        power=power,
        rent=np.maximum(0, power) * kinds.idle_kw[:, None],
        warmth=np.roll(heat, -1, axis=1) * kinds.heat_kwh_per_k[:, None] / SLOT_HOURS,
        link=np.zeros((outlook.slots, *sites.link_mbps.shape)),
    )


class Ascent:
    """Steps wander about the optimum, so their running average is tried too.

    They shrink with age. A `start` that is already good can be given the age that it has earned.
    """

    def __init__(self, relaxation: Relaxation, start: Multipliers | None = None, age: int = 0) -> None:
        self.relaxation, self.steps, self._age = relaxation, 0, age
        self._guess = first_guess(relaxation.outlook)
        self._point = self.best = self.average = start or self._guess
        self._scale = _scales(relaxation.outlook)
        self._trend, self._spread = ([np.zeros_like(part) for part in self._point] for _ in range(2))
        self._value = relaxation.value(self._point)
        self.bound, self.load = self._value.bound, self._value.load
        """`best` proves the bound, and `load` is a running average."""

    def step(self) -> None:
        self.steps += 1
        self._point = self._moved()
        self._value = self.relaxation.value(self._point)
        self._offer(self._point, self._value.bound)
        share = max(1 / self.steps, 1 / (2 + (self.steps + self._age) / 10))
        self.load = self.load + share * (self._value.load - self.load)
        self.average = Multipliers._make(
            old + share * (new - old) for old, new in zip(self.average, self._point, strict=True)
        )
        if self.steps % _STEPS_AN_AVERAGE == 0:
            self._offer(self.average, self.relaxation.value(self.average).bound)

    def _offer(self, prices: Multipliers, bound: float) -> None:
        if bound > self.bound:
            self.bound, self.best = bound, prices

    def _moved(self) -> Multipliers:
        """The rent follows the cost of an idle core, since the bound falls steeply on both sides of that."""
        point, slope = self._point, self._value.slope
        idle_kw = self.relaxation.outlook.kinds.idle_kw[:, None] * (point.power > 0)
        slope = slope._replace(power=slope.power + idle_kw * slope.rent)
        power, rent, warmth, link = (self._change(part, slope[part]) for part in range(len(point)))
        return Multipliers(
            power=np.clip(point.power + power, -LARGEST_MULTIPLIER, LARGEST_MULTIPLIER),
            rent=np.clip(point.rent + rent + idle_kw * power, 0, LARGEST_MULTIPLIER),
            warmth=np.clip(point.warmth + warmth, -LARGEST_MULTIPLIER, LARGEST_MULTIPLIER),
            link=np.clip(point.link + link, 0, LARGEST_MULTIPLIER),
        )

    def _change(self, part: int, slope: Floats) -> Floats:
        """Steps grow with the distance from the first guess, since a violation costs far more than energy."""
        trend, spread = self._trend[part], self._spread[part]
        trend += (1 - _MOMENTUM) * (slope - trend)
        spread += max(1 / self.steps, 1 - _MEMORY) * (slope**2 - spread)
        stride = _FIRST_STRIDE / (1 + (self.steps + self._age) / _SLOWING_STEPS) ** 2
        scale = self._scale[part] + np.abs(self._point[part] - self._guess[part]) / 2
        change: Floats = stride * scale * trend / np.sqrt(spread + 1e-300)
        return change


def _scales(outlook: Outlook) -> Multipliers:
    """About how far each multiplier may be from its first guess."""
    kinds, jobs = outlook.kinds, outlook.jobs
    kw_cost = (np.abs(outlook.kw_cost[kinds.site]) + outlook.typical_kw_cost) / 2
    core_slots = outlook.demand.subtasks.work.sum() / (kinds.ghz.mean() * SLOT_HOURS)
    energy_cost = outlook.typical_kw_cost * kinds.peak_kw.mean() * core_slots
    return Multipliers(
        power=0.15 * kw_cost,
        rent=0.2 * kw_cost * np.maximum(kinds.peak_kw[:, None], 1e-6),
        warmth=0.4 * kw_cost * kinds.heat_kwh_per_k[:, None] / SLOT_HOURS,
        link=np.array((energy_cost + jobs.transfer.sum()) / (jobs.mbps.sum() or 1)),
    )

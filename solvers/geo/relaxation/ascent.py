"""Multipliers that raise the bound, by Adam's steps along the slope."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ....instances.arrays import Floats
from ....instances.geo.horizon import SLOT_HOURS
from ....instances.geo.sites import Zones
from ....simulation.geo.physics import HOTTEST_C, cop
from ..outlook import Outlook
from .lagrangian import Multipliers, Relaxation

_MOMENTUM, _MEMORY = 0.9, 0.98
_FIRST_STRIDE, _SLOWING_STEPS = 0.07, 120
_STEPS_A_LIFT, _LIFT, _LIFT_SLOTS, _MOST_LIFTS, _AGE_AFTER_LIFT = 20, 0.2, 8, 50, 20
_NONE = np.zeros(())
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
        warmth=_warmth(kinds, heat),
        link=np.zeros((outlook.slots, *sites.link_mbps.shape)),
    )


def _warmth(kinds: Zones, heat: Floats) -> Floats:
    """The price of a degree, from that of a kW of heat in the next slot."""
    return np.roll(heat, -1, axis=1) * kinds.heat_kwh_per_k[:, None] / SLOT_HOURS


def _evened(excess: Floats) -> Floats:
    """A share of its mean over the slots nearby, and of its mean over all."""
    excess = np.maximum(0, excess)
    padded = np.pad(excess, ((0, 0), (_LIFT_SLOTS, _LIFT_SLOTS)), mode="edge")
    evened: Floats = sliding_window_view(padded, 2 * _LIFT_SLOTS + 1, axis=1).mean(axis=2) + excess.mean()
    return _LIFT * evened


def _sum(prices: Multipliers, change: Multipliers) -> Multipliers:
    """Rents and link prices stop at 0."""
    parts = zip(prices, change, (-LARGEST_MULTIPLIER, 0, -LARGEST_MULTIPLIER, 0), strict=True)
    return Multipliers._make(np.clip(old + more, floor, LARGEST_MULTIPLIER) for old, more, floor in parts)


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
        self.steps, self._age = self.steps + 1, self._age + 1
        self._point = self._moved()
        self._value = self.relaxation.value(self._point)
        self._offer(self._point, self._value.bound)
        share = max(1 / self.steps, 1 / (2 + self._age / 10))
        self.load = self.load + share * (self._value.load - self.load)
        self.average = Multipliers._make(
            old + share * (new - old) for old, new in zip(self.average, self._point, strict=True)
        )
        if self.steps % _STEPS_A_LIFT == 0:
            self.lift()

    def lift(self) -> None:
        """Try the average, and then raise all its scarcity prices together for as long as that helps.

        Under overload a core is worth a thousand times its energy. Steps alone hardly get there, since the
        tasks flee from whichever slot's price rises first.
        """
        bound = self.relaxation.value(self.average).bound
        self._offer(self.average, bound)
        for direction in (self._dearer_cores, self._dearer_heat):
            for _ in range(_MOST_LIFTS):
                change = direction()
                trial = _sum(self.average, change)
                if (found := self.relaxation.value(trial).bound) <= bound:
                    break
                bound, self.average, self._point = found, trial, _sum(self._point, change)
                self._offer(trial, found)
                self._age = min(self._age, _AGE_AFTER_LIFT)

    def _dearer_cores(self) -> Multipliers:
        return Multipliers(_NONE, _evened(self.average.rent - self._guess.rent), _NONE, _NONE)

    def _dearer_heat(self) -> Multipliers:
        kinds, power = self.relaxation.outlook.kinds, _evened(self.average.power - self._guess.power)
        return Multipliers(power, power * kinds.idle_kw[:, None], _warmth(kinds, power), _NONE)

    def _offer(self, prices: Multipliers, bound: float) -> None:
        if bound > self.bound:
            self.bound, self.best = bound, prices

    def _moved(self) -> Multipliers:
        """The rent follows the cost of an idle core, since the bound falls steeply on both sides of that."""
        point, slope = self._point, self._value.slope
        idle_kw = self.relaxation.outlook.kinds.idle_kw[:, None] * (point.power > 0)
        slope = slope._replace(power=slope.power + idle_kw * slope.rent)
        power, rent, warmth, link = (self._change(part, slope[part]) for part in range(len(point)))
        return _sum(point, Multipliers(power, rent + idle_kw * power, warmth, link))

    def _change(self, part: int, slope: Floats) -> Floats:
        """Steps grow with the distance from the first guess, since a violation costs far more than energy."""
        trend, spread = self._trend[part], self._spread[part]
        trend += (1 - _MOMENTUM) * (slope - trend)
        spread += max(1 / self.steps, 1 - _MEMORY) * (slope**2 - spread)
        stride = _FIRST_STRIDE / (1 + self._age / _SLOWING_STEPS) ** 2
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

"""The options for each zone: a change to its active cores, to its frequency and to its cooling."""

import numpy as np
from numpy.typing import ArrayLike

from ...instances.arrays import Floats, Ints
from ...instances.geo.horizon import SLOT_HOURS
from ...simulation.compiled import in_place
from ...simulation.geo.physics import (
    COLDEST_C,
    FREQUENCIES,
    FULL_FAN,
    FULL_SPEED,
    HOTTEST_C,
    START_C,
    cool,
    it_power,
)
from ...simulation.geo.state import Rooms, room_of
from ...simulation.geo.world import World
from .choices import Choice, Scene, stacked

_CORE_CHANGES = np.array([-1, -0.1, 0, 0.1, 1])
"""Shares of the zone's cores."""
_LEVEL_CHANGES = np.arange(-FULL_SPEED, FULL_SPEED + 1)
_COOLING_CHANGES = np.array([-FULL_FAN, -2, -1, 0, 1, 2, 4])
"""Fan steps up under free cooling, and otherwise degrees of set point down."""
_FREQUENCIES = np.array(FREQUENCIES)
_POWER_UNIT = 0.2
"""A share of a zone's peak power. Frequency and cooling change about this much of it."""


def _zone_choice(scene: Scene, value: Ints, *features: ArrayLike) -> Choice:
    """Of the changes that the limits make equal, only the first is allowed."""
    zones = scene.run.world.zones
    allowed = np.ones(value.shape, bool)
    allowed[:, 1:] = value[:, 1:] != value[:, :-1]
    site, weight = np.broadcast_to(zones.site[:, None], value.shape), zones.cores / scene.sizes.site_cores
    return Choice(np.arange(len(value)), weight, site, value, allowed, stacked(value.shape, *features))


def core_choice(scene: Scene) -> Choice:
    zones, rooms = scene.run.world.zones, scene.run.state.rooms
    total, fixed, site = zones.cores[:, None], zones.fixed_cores[:, None], zones.site[:, None]
    cores = np.clip(np.rint(rooms.cores[:, None] + _CORE_CHANGES * total).astype(np.int64), 0, total)
    spare = (cores - fixed - np.minimum(1, scene.load[site, 0]) * (total - fixed)) / total
    price, idle, lacking = scene.price[site], np.maximum(spare, 0), np.maximum(-spare, 0)
    return _zone_choice(scene, cores, price * idle, price * lacking, idle, lacking, price)


def level_choice(scene: Scene) -> Choice:
    zones, rooms = scene.run.world.zones, scene.run.state.rooms
    level, site = np.clip(rooms.level[:, None] + _LEVEL_CHANGES, 0, FULL_SPEED), zones.site[:, None]
    speed, price, load = _FREQUENCIES[level], scene.price[site], np.minimum(1, scene.load[site, 0])
    idle_share = (zones.idle_kw / np.maximum(zones.peak_kw, 1e-12))[:, None]
    # The power that is saved, less what the work that is put off would take at full speed.
    thrift = (speed - idle_share - (1 - idle_share) * speed**3) / _POWER_UNIT
    slowing, rise = 1 - speed, scene.price_ahead([1, 2]).mean(axis=1)[site] - price
    return _zone_choice(
        scene,
        level,
        load * price * thrift,
        load * price * slowing,
        load * rise * slowing / _POWER_UNIT,
        price * np.abs(level - rooms.level[:, None]) / FULL_SPEED,
        slowing * scene.backlog[site],
        slowing * load**2,
        price,
    )


def last_cooling(scene: Scene) -> tuple[Ints, Ints]:
    """Each zone's fan step and set point in the slot before."""
    controls, slot = scene.run.state.schedule.controls, scene.run.slot
    if slot == 0:
        return np.zeros(len(controls.fan), np.int64), np.full(len(controls.fan), round(START_C))
    return controls.fan[:, slot - 1], controls.set_point[:, slot - 1]


def cooling_choice(scene: Scene) -> Choice:
    """The value is a fan step where the site has free cooling, and otherwise a set point."""
    run, zones, (fan, set_point) = scene.run, scene.run.world.zones, last_cooling(scene)
    fans = np.clip(fan[:, None] + _COOLING_CHANGES, 0, FULL_FAN)
    set_points = np.clip(set_point[:, None] - _COOLING_CHANGES, COLDEST_C, HOTTEST_C)
    outcomes = np.empty((2, *fans.shape))
    _try_cooling(run.world, run.state.rooms, run.slot, fans, set_points, outcomes)
    temperature, power_kw = outcomes
    unit_kw = np.maximum(_POWER_UNIT * zones.cores * zones.peak_kw, 1e-12)[:, None]
    kw_per_k, site = zones.heat_kwh_per_k[:, None] / SLOT_HOURS, zones.site[:, None]
    # Against the least cooling, which is option 0. The safety layer will hold the upper limit in any case.
    held = np.minimum(temperature, HOTTEST_C)
    removed, power = (held[:, :1] - held) * kw_per_k / unit_kw, (power_kw - power_kw[:, :1]) / unit_kw
    free, price = scene.free_cooling[site], scene.price[site]
    heat_price = scene.outlook.cooling_price[site, 0] / scene.outlook.unit
    return _zone_choice(
        scene,
        np.where(free, fans, set_points),
        price * power - heat_price * removed,
        heat_price * removed,
        heat_price * removed * (1 - scene.warmth[:, None]),
        (scene.price_ahead(1)[site] - price) * power,
        np.minimum(1, temperature - held),
        free,
        price,
    )


@in_place
def _try_cooling(world: World, rooms: Rooms, slot: int, fans: Ints, set_points: Ints, out: Floats) -> None:
    """Zones by options: the temperature after the slot, then the cooling's power, if nothing else changes."""
    for zone in range(len(fans)):
        room = room_of(world, rooms, zone, slot)
        it_kw = it_power(room, room.cores_before, room.level_before)
        for option in range(fans.shape[1]):
            outcome = cool(room, it_kw, fans[zone, option], set_points[zone, option])
            out[0, zone, option], out[1, zone, option] = outcome

"""The options for each zone: a change to its active cores, to its frequency and to its cooling."""

import numpy as np
from numpy.typing import ArrayLike

from ...instances.arrays import Ints
from ...simulation.geo.physics import COLDEST_C, FREQUENCIES, FULL_FAN, FULL_SPEED, HOTTEST_C, START_C
from .choices import Choice, Scene, stacked

_CORE_CHANGES = np.array([-1, -0.1, 0, 0.1, 1])
"""Shares of the zone's cores."""
_LEVEL_CHANGES = np.arange(-FULL_SPEED, FULL_SPEED + 1)
_COOLING_CHANGES = np.array([-FULL_FAN, -2, -1, 0, 1, 2, 4])
"""Fan steps up under free cooling, and otherwise degrees of set point down."""
_FREQUENCIES = np.array(FREQUENCIES)


def _zone_choice(scene: Scene, value: Ints, *features: ArrayLike) -> Choice:
    """Of the changes that the limits make equal, only the first is allowed."""
    zones = scene.run.world.zones
    allowed = np.ones(value.shape, bool)
    allowed[:, 1:] = value[:, 1:] != value[:, :-1]
    site, weight = np.broadcast_to(zones.site[:, None], value.shape), zones.cores / scene.sizes.site_cores
    return Choice(np.arange(len(value)), weight, site, value, allowed, stacked(value.shape, *features))


def core_choice(scene: Scene) -> Choice:
    zones, rooms = scene.run.world.zones, scene.run.state.rooms
    total, site = zones.cores[:, None], zones.site[:, None]
    cores = np.clip(np.rint(rooms.cores[:, None] + _CORE_CHANGES * total).astype(np.int64), 0, total)
    planned = np.minimum(1, scene.load[site, 0]) * (zones.cores - zones.fixed_cores)[:, None]
    idle = (cores - zones.fixed_cores[:, None] - planned) / total
    price = scene.price[site]
    return _zone_choice(
        scene,
        cores,
        price * np.maximum(idle, 0),
        price * cores / total,
        np.maximum(idle, 0),
        np.minimum(idle, 0),
        price,
    )


def level_choice(scene: Scene) -> Choice:
    zones, rooms = scene.run.world.zones, scene.run.state.rooms
    level, site = np.clip(rooms.level[:, None] + _LEVEL_CHANGES, 0, FULL_SPEED), zones.site[:, None]
    speed, price, load = _FREQUENCIES[level], scene.price[site], np.minimum(1, scene.load[site, 0])
    slowing, power_saved = 1 - speed, 1 - speed**3
    next_price = scene.price_ahead([1, 2]).mean(axis=1)[site]
    return _zone_choice(
        scene,
        level,
        load * price * power_saved,
        load * price * slowing,
        load * (next_price - price) * slowing,
        price * np.abs(level - rooms.level[:, None]) / FULL_SPEED,
        slowing,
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
    site, (fan, set_point) = scene.run.world.zones.site[:, None], last_cooling(scene)
    fans = np.clip(fan[:, None] + _COOLING_CHANGES, 0, FULL_FAN)
    set_points = np.clip(set_point[:, None] - _COOLING_CHANGES, COLDEST_C, HOTTEST_C)
    free, price, warmth = scene.free_cooling[site], scene.price[site], scene.warmth[:, None]
    speed, chill = free * fans / FULL_FAN, ~free * (HOTTEST_C - set_points) / (HOTTEST_C - COLDEST_C)
    rise = scene.price_ahead(1)[site] - price
    return _zone_choice(
        scene,
        np.where(free, fans, set_points),
        price * speed**3,
        price * speed,
        price * speed * warmth,
        price * chill,
        price * chill**2,
        price * chill * warmth,
        rise * chill,
        speed + chill,
        free,
        price,
    )

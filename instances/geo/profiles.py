"""Synthetic prices, weather and carbon: daily shapes with noise, loosely like three US markets.

They are fitted to no data, and prove nothing about a real market.
"""

from typing import Literal, NamedTuple, get_args

import numpy as np

from ..arrays import Floats
from .horizon import DAY_SLOTS, SLOT_HOURS, Series

Season = Literal["spring", "summer", "winter"]
BySeason = tuple[float, float, float]

START_HOUR_UTC = 6


class Region(NamedTuple):
    name: str
    zones: int
    ghz: float
    utc_offset_h: int
    price: BySeason
    evening_peak: BySeason
    """$/MWh above the base price."""
    solar_dip: BySeason
    """$/MWh below it at noon."""
    temperature: BySeason
    carbon: float


REGIONS = (
    Region("chicago", 4, 2.5, -6, (22, 28, 34), (14, 40, 18), (2, 0, 2), (11, 24, -3), 400),
    Region("los-angeles", 3, 2.8, -8, (26, 36, 52), (22, 45, 20), (48, 14, 30), (16, 23, 13), 260),
    Region("houston", 2, 2.2, -6, (19, 23, 22), (35, 60, 22), (6, 2, 8), (21, 29, 12), 380),
)


def draw_series(regions: list[Region], season: Season, slots: int, seed: int) -> tuple[Series, Floats]:
    """The series from slot 0 on, and the prices of the day before."""
    hours = np.arange(-DAY_SLOTS, slots, dtype=np.float64) * SLOT_HOURS
    streams = np.random.default_rng([seed, 1]).spawn(len(regions))
    drawn = [
        _draw(region, get_args(Season).index(season), hours, rng)
        for region, rng in zip(regions, streams, strict=True)
    ]
    price, temperature, carbon = np.stack(drawn, axis=1).round(2)
    return Series(*(values[:, DAY_SLOTS:] for values in (price, temperature, carbon))), price[:, :DAY_SLOTS]


def _draw(region: Region, season: int, hours: Floats, rng: np.random.Generator) -> Floats:
    """Prices and carbon change on the hour, as in a day-ahead market."""
    whole = np.floor(hours)
    shift = START_HOUR_UTC + region.utc_offset_h
    sun, evening = _bump(whole + shift, 12, 3), _bump(whole + shift, 18.5, 1.8)
    peak = region.evening_peak[season] * evening * np.exp(0.35 * _drift(whole, 24, rng))
    dip = region.solar_dip[season] * sun * np.exp(0.2 * _drift(whole, 24, rng))
    base = region.price[season] * (1 + 0.15 * _drift(whole, 24, rng) + 0.08 * _drift(whole, 2, rng))
    daily_swing = 4.5 * np.cos((hours + shift - 15) * np.pi / 12)
    temperature = region.temperature[season] + daily_swing + 2.5 * _drift(hours, 18, rng)
    clean = 0.6 * sun * region.solar_dip[season] / max(region.solar_dip[season], region.price[season])
    carbon = region.carbon * (1 + 0.1 * evening - clean) * np.exp(0.05 * _drift(whole, 6, rng))
    return np.stack([base + peak - dip, temperature, carbon])


def _bump(local_hour: Floats, centre: float, width: float) -> Floats:
    distance = (local_hour - centre + 12) % 24 - 12
    return np.exp(-0.5 * (distance / width) ** 2)


def _drift(hours: Floats, every_h: float, rng: np.random.Generator) -> Floats:
    """Standard normal values `every_h` apart, joined by straight lines."""
    knots = np.arange(hours[0], hours[-1] + every_h, every_h)
    return np.interp(hours, knots, rng.standard_normal(len(knots)))

"""All that an online method may know of coming prices, weather and carbon."""

from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from ...instances.arrays import Floats, frozen
from ...instances.errors import InputError
from ...instances.geo.horizon import DAY_SLOTS
from ...instances.geo.instance import GeoInstance
from ...instances.options import Options

_FULL_ERROR_SLOTS = 32
_WEATHER_ERROR_K = 10.0


class ForecastOptions(Options):
    forecast: Literal["actual", "yesterday"] = "actual"
    """Coming prices are the true ones, as a day-ahead market gives them, or those of 24 hours before."""
    forecast_horizon: int = Field(default=32, ge=0)
    """Slots after the present one that the forecast covers."""
    forecast_error: float = Field(default=0, ge=0, le=10)
    """Standard deviation 8 hours ahead: a share of the price and the carbon intensity, and of 10 K."""


class Forecast(NamedTuple):
    """Sites by slots, from the present one, which is exact. It ends at the horizon, or before."""

    price: Floats
    """$/MWh. For a built-in method under the carbon objective, it includes the carbon price."""
    outdoor_c: Floats
    carbon: Floats | None
    """kg/MWh."""


class Forecaster:
    """The error is a random walk from the present, drawn anew in each slot."""

    def __init__(self, instance: GeoInstance, objective: str, options: ForecastOptions, seed: int) -> None:
        self._series, self._surcharge = instance.series, instance.surcharge(objective)
        self._options, self._seed = options, seed
        if options.forecast == "yesterday":
            if instance.price_history is None:
                raise InputError("forecast=yesterday needs the day before's prices; this instance has none")
            self._since_yesterday = np.hstack([instance.price_history, instance.series.price])

    def __call__(self, slot: int) -> Forecast:
        ahead = slice(slot, slot + 1 + self._options.forecast_horizon)
        price, outdoor_c = self._series.price[:, ahead], self._series.temperature[:, ahead].copy()
        carbon_factor: float | Floats = 1.0
        if self._options.forecast == "yesterday":
            # The latest slot at the same time of day that is not in the future.
            price = self._since_yesterday[:, DAY_SLOTS + slot - -np.arange(price.shape[1]) % DAY_SLOTS]
        if self._options.forecast_error:
            price_error, weather_error, carbon_error = self._errors(slot, *price.shape)
            price, carbon_factor = price * (1 + price_error), np.maximum(0, 1 + carbon_error)
            outdoor_c += _WEATHER_ERROR_K * weather_error
        carbon = self._series.carbon
        return Forecast(
            price=frozen(np.ascontiguousarray(price + self._surcharge[:, ahead] * carbon_factor)),
            outdoor_c=frozen(outdoor_c),
            carbon=None if carbon is None else frozen(carbon[:, ahead] * carbon_factor),
        )

    def _errors(self, slot: int, sites: int, width: int) -> Floats:
        steps = np.random.default_rng([self._seed, slot]).standard_normal((3, sites, width))
        steps[:, :, 0] = 0
        errors: Floats = steps.cumsum(axis=2) * self._options.forecast_error / np.sqrt(_FULL_ERROR_SLOTS)
        return errors

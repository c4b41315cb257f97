"""The days and the methods of the experiments."""

from datetime import date
from pathlib import Path
from typing import Any, get_args

import numpy as np

from ....instances.errors import InputError
from ....instances.geo.days import PAPER_SITES, Days
from ....instances.geo.generator import generate
from ....instances.geo.instance import GeoInstance
from ....instances.geo.profiles import Season
from ....learners.geo.h_maddpg import Settings
from ....learners.policy_file import shipped_policy

SEASONS: tuple[Season, ...] = get_args(Season)
CASES = ("Case 1", "Case 2", "Case 3", "Case 4")
SHIPPED = "Case 1, shipped"
OURS = ("right-size", "minimal", "greedy-price", "mpc")
OWN_RATE: float = Settings.model_fields["learning_rate"].default
PAPER_RATE = 1e-5
RATES = {
    rate: CASES[0] if rate == OWN_RATE else f"rate {rate:g}"
    for rate in sorted({PAPER_RATE, 1e-4, 1e-3, 1e-2, OWN_RATE})
}
"""Each learning rate of the sweep, with its label."""

_MONTHS = {"spring": (3, 4, 5, 9, 10, 11), "summer": (6, 7, 8), "winter": (1, 2, 12)}
_TRAINING_DAYS, _SCORED_DAYS = range(1, 6), range(8, 29)
"""Of each month. No horizon of the one overlaps a horizon of the other."""
_FIRST_TRAINING_SEED, _TRAINING_SEEDS = 1_000_000, 8

BySeason = dict[str, list[GeoInstance]]


def synthetic_days(count: int) -> tuple[BySeason, list[GeoInstance]]:
    """Those to score and those to train on. The n-th days of the seasons have the same tasks."""
    scored: BySeason = {
        season: [generate(season=season, seed=seed) for seed in range(count)] for season in SEASONS
    }
    seeds = range(_FIRST_TRAINING_SEED, _FIRST_TRAINING_SEED + _TRAINING_SEEDS * len(SEASONS))
    return scored, [generate(season=SEASONS[seed % len(SEASONS)], seed=seed) for seed in seeds]


def real_days(count: int, folder: Path) -> tuple[BySeason, list[GeoInstance]]:
    """Those to score, evenly spread over each season of 2024, and those to train on."""
    most = len(_SCORED_DAYS) * min(map(len, _MONTHS.values()))
    if count > most:
        raise InputError(f"a season has {most} real days to score, so seeds can be {most} at most")
    days, scored = Days(PAPER_SITES, folder), {}
    for season, months in _MONTHS.items():
        dates = [date(2024, month, day) for month in months for day in _SCORED_DAYS]
        places = ((np.arange(count) + 0.5) * len(dates) / count).astype(int)
        scored[season] = [days.instance(dates[place]) for place in places]
    return scored, [days.instance(date(2024, month, day)) for month in range(1, 13) for day in _TRAINING_DAYS]


def methods(steps: int) -> dict[str, Any]:
    """By label, as `bench` takes them."""

    def learner(**options: Any) -> dict[str, Any]:
        return {"method": "h-maddpg", "options": {"steps": steps, **options}}

    return {
        **{label: learner(case=case) for case, label in enumerate(CASES[:-1], 1)},
        CASES[-1]: "static",
        SHIPPED: {"method": "h-maddpg", "policy": shipped_policy("geo", "h-maddpg")},
        **{name: name for name in (*OURS, "oracle")},
        **{label: learner(learning_rate=rate) for rate, label in RATES.items() if rate != OWN_RATE},
    }

"""The H-MADDPG paper's three sites under the real series of 2024, for the other benchmarks."""

from datetime import date
from functools import cache
from pathlib import Path

from schedgap.instances.geo.days import PAPER_SITES, Days
from schedgap.instances.geo.instance import GeoInstance

DATA = Path(__file__).parents[2] / "shared" / "data"
"""docs/geo-data.md lists the files that it must hold."""
REPORTING_DAYS = [date(2024, month, 15) for month in range(1, 13)]
"""Nothing is tuned or trained on these."""


@cache
def _days(folder: Path) -> Days:
    return Days(PAPER_SITES, folder)


def real_day(day: date | str, folder: Path = DATA) -> GeoInstance:
    return _days(folder).instance(day)

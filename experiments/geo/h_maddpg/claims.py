"""The paper's claims, each beside what was measured.

Scores are rows of results.csv with their `season`, and their `sample`: the day's number in that season.
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from ....instances.arrays import Floats
from ...report.table import Table, from_rows
from ...report.wording import MISSING, number, points, span
from ...statistics import Interval, mean_interval
from .design import CASES, PAPER_RATE, RATES

PUBLISHED_SAVING = {"Case 1": 0.3619, "Case 2": 0.0512, "Case 3": 0.0177}
"""On Case 4."""
_DECISION_MS = 80
_RANGES = {"occupancy": ("% of active cores busy", 100, 60, 90), "temperature": ("°C", 1, 23, 25)}
"""Each series' unit and scale, and the range in which the paper finds most of Case 1's values."""


class Finding(NamedTuple):
    claim: str
    verdict: str
    paper: str
    ours: str
    interval: str = MISSING


def lead(scores: pd.DataFrame, axis: str, own: str, rival: str, metric: str = "cost") -> Interval:
    """How far `own` lies below `rival`, two values of the column `axis`, as a share of the rival's mean."""
    means = scores.pivot_table(metric, index="sample", columns=axis)
    base, margin = means[rival].mean(), means[rival] - means[own]
    # The delta method for a ratio of means: a day that is dear for both does not widen the interval.
    return mean_interval((margin - margin.mean() * (means[rival] / base - 1)) / abs(base))


def _compared(claim: str, found: Interval, paper: float = np.nan, least: float = 0) -> Finding:
    verdict = "held" if found.low > least else "failed" if found.high <= least else "unclear"
    return Finding(
        claim, verdict, points(paper), points(found.mean), span(points(found.low), points(found.high))
    )


def _observed(claim: str, held: bool, paper: str, ours: str) -> Finding:
    return Finding(claim, "held" if held else "failed", paper, ours)


def _costs(scores: pd.DataFrame) -> Iterator[Finding]:
    first, last = CASES[0], CASES[-1]
    stated = PUBLISHED_SAVING[first]
    yield _compared(
        f"{first} saves at least {stated:.2%} on {last}", lead(scores, "method", first, last), stated, stated
    )
    for own, rival in pairwise(CASES):
        stated = 1 - (1 - PUBLISHED_SAVING[own]) / (1 - PUBLISHED_SAVING.get(rival, 0))
        yield _compared(f"{own} costs less than {rival}", lead(scores, "method", own, rival), stated)


def _operation(scores: pd.DataFrame, series: Mapping[str, Floats], slots: int) -> Iterator[Finding]:
    means, first = scores.groupby("method")[["pue", "seconds"]].mean(), CASES[0]
    violations = scores["sla_violations"].sum()
    yield _observed("No case breaks an SLA", violations == 0, "0", f"{violations:,.0f}")
    rival = str(means["pue"].drop(first).idxmin())
    yield _compared(f"{first} has the lowest PUE", lead(scores, "method", first, rival, "pue"))
    for name, (unit, scale, low, high) in _RANGES.items():
        quartiles = scale * np.quantile(series[name], [0.25, 0.75])
        claim = f"The middle half of {first}'s {name} is in the paper's range ({unit})"
        held = low <= quartiles[0] and quartiles[1] <= high
        yield _observed(claim, held, f"{low} to {high}", "{:.1f} to {:.1f}".format(*quartiles))
    decision_ms = 1000 * means["seconds"][first] / slots
    yield _observed(
        f"{first} decides a slot in time (ms)",
        decision_ms < _DECISION_MS,
        f"under {_DECISION_MS}",
        number(decision_ms, 2),
    )


def _seasons(scores: pd.DataFrame) -> Iterator[Finding]:
    """The paper says it of all four cases, so the case that supports it least decides."""
    for metric, noun in (("cost", "cost"), ("pue", "PUE")):
        for own, rival in pairwise(("winter", "spring", "summer")):
            leads = [lead(rows, "season", own, rival, metric) for _, rows in scores.groupby("method")]
            refuting = [each for each in leads if each.high <= 0]
            weakest = min(refuting or leads, key=lambda each: each.low)
            yield _compared(f"In every case, the {noun} is lower in {own} than in {rival}", weakest)


def _rates(scores: pd.DataFrame) -> Finding:
    others = [label for rate, label in RATES.items() if rate != PAPER_RATE]
    rival = str(scores.groupby("method")["cost"].mean()[others].idxmin())
    return _compared(
        f"The best learning rate is {PAPER_RATE:g}", lead(scores, "method", RATES[PAPER_RATE], rival)
    )


def claims_table(scores: pd.DataFrame, series: Mapping[str, Floats], slots: int) -> Table:
    """`series` are those of Case 1, over all days."""
    cases = scores[scores["method"].isin(CASES)]
    return from_rows(
        "claims",
        "Figures without a unit are leads, in per cent of the rival's mean. Such a claim held if its whole "
        "interval supports it, and failed if none of it does. The n-th days of the seasons are one sample. "
        "Intervals are paired, and are not corrected for the number of claims.",
        ["Claim", "Verdict", "Paper", "Ours", "95% interval"],
        [*_costs(cases), *_operation(cases, series, slots), *_seasons(cases), _rates(scores)],
        text_columns=2,
    )

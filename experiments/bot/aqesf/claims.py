"""The paper's claims, each as a paired comparison that the results can confirm or refute."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from ...report.table import Table, from_rows
from ...report.wording import MISSING, points, span
from ...statistics import Interval
from .published import ABLATIONS, FIGURES, HEURISTICS, METHODS
from .tables import grand_mean


class Claim(NamedTuple):
    """In `experiment`, `method` beats the best of `rivals` on `metric`."""

    experiment: str
    metric: str
    method: str
    rivals: Sequence[str]
    stated: str = MISSING
    """The margin in the paper's text, where its tables give none."""


def _on_both(experiment: str, method: str, rivals: Sequence[str], *stated: str) -> list[Claim]:
    art, sr = stated or (MISSING, MISSING)
    return [Claim(experiment, "art", method, rivals, art), Claim(experiment, "sr", method, rivals, sr)]


CLAIMS = [
    *_on_both("grid", "aqesf", HEURISTICS),
    *_on_both("grid", "aqesf", ["fga"]),
    *_on_both("grid", "aqesf", ["cma-dqn"]),
    *_on_both("grid", "cma-dqn", ["rlq"]),
    Claim("grid", "art", "olb", ["mct", "min-min"]),
    Claim("grid", "art", "min-min", ["fga"]),
    Claim("grid", "sr", "fga", ["min-min"]),
    *_on_both("long", "aqesf", METHODS[:4], "3.7", "0.1"),
    *_on_both("breakdowns", "aqesf", ["cma-dqn"], "5.8 to 8.5", "0.2 to 0.9"),
    *_on_both("breakdowns", "cma-dqn", ["rlq"]),
    *_on_both("drift", "aqesf", ["cma-dqn", "rlq"], "up to 17.3", "up to 3.5"),
    *(claim for ablation in ABLATIONS for claim in _on_both("ablations", "aqesf", [ablation])),
    *_on_both("ablations", "drl-olb", ["mct-olb"]),
    *_on_both("ablations", "mct-olb", ["drl-mct"]),
    *(claim for each in ("grid", "breakdowns", "drift") for claim in _on_both(each, "lookahead", HEURISTICS)),
]


def margin(claim: Claim, scores: pd.DataFrame) -> Interval:
    """The method's lead over each setting's best rival: a share of that one's ART, or a difference of SR."""
    leads = []
    for _, rows in scores.groupby("setting"):
        values = rows.pivot(index="sample", columns="method", values=claim.metric)
        own, means = values[claim.method], values[list(claim.rivals)].mean()
        if claim.metric == "art":
            leads.append((values[means.idxmin()] - own) / means.min())
        else:
            leads.append(own - values[means.idxmax()])
    return grand_mean(pd.concat(leads, axis=1))


def _published_margin(claim: Claim, settings: set[str]) -> str:
    rows = [
        {"setting": setting, "sample": 0, "method": method, **metrics}
        for (setting, method), metrics in FIGURES.items()
        if setting in settings and (setting, claim.method) in FIGURES
    ]
    return points(margin(claim, pd.DataFrame(rows)).mean) if rows else claim.stated


def _row(claim: Claim, scores: pd.DataFrame) -> list[str]:
    mean, low, high = margin(claim, scores)
    return [
        claim.experiment,
        f"{claim.method} beats {', '.join(claim.rivals)}",
        claim.metric.upper(),
        "held" if low > 0 else "reversed" if high < 0 else "unclear",
        _published_margin(claim, set(scores["setting"])),
        points(mean),
        span(points(low), points(high)),
    ]


def claims_table(experiments: dict[str, pd.DataFrame]) -> Table:
    return from_rows(
        "claims",
        "The lead is over the best rival in each setting: per cent of its ART, or points of SR. A claim held "
        "if the whole interval is above 0, and was reversed if it is below. Intervals are paired, and are "
        "not corrected for the number of claims. The claims on lookahead are ours.",
        ["Experiment", "Claim", "On", "Verdict", "Paper's lead", "Our lead", "95% interval"],
        [_row(claim, experiments[claim.experiment]) for claim in CLAIMS],
        text_columns=4,
    )

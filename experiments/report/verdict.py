"""The answer in plain words. It calls one method better than another only when the test does."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from ..statistics import compare, instances_needed
from .contest import Contest
from .wording import counted, listed, number, points

_AGAINST_LEADER = {
    "worse": "{leader} is significantly better than {names}.",
    "better": "Instance by instance, {leader} is significantly worse than {names}.",
    "tied": "{leader} ties with {names} on every instance.",
    "unclear": "This study cannot tell {leader} apart from {names}.",
    "mixed": "Between {leader} and {names} the evidence is mixed: the side that usually wins fails more "
    "often or has the worse mean.",
}
_AGAINST_BASELINE = {
    "better": "significantly better: {names}",
    "worse": "significantly worse: {names}",
    "tied": "tied on every instance: {names}",
    "mixed": "mixed evidence: {names}",
    "unclear": "no difference shown: {names}",
}


class Verdict(NamedTuple):
    headline: str
    findings: list[str]
    cautions: list[str]


def verdict(contest: Contest) -> Verdict:
    if contest.rows["objective"].isna().all():
        return Verdict("No method gave a feasible schedule.", [], [*_failures(contest)])
    return Verdict(
        _headline(contest),
        [*_against_leader(contest), *_room(contest), *_against_baseline(contest)],
        [*_failures(contest), *_limits(contest)],
    )


def _peers(contest: Contest) -> list[str]:
    """The methods that know as much of the future as the leader does."""
    online = contest.ranking[contest.leader]["online"]
    return [method for method, row in contest.ranking.items() if row["online"] == online]


def _headline(contest: Contest) -> str:
    row, measure, peers = contest.ranking[contest.leader], contest.measure, _peers(contest)
    subject = contest.leader
    if len(peers) > 1:
        subject += f" ranks first of {len(peers)} {'online ' if row['online'] else ''}methods and"
    sample = counted(row["instances"], "instance")
    if math.isnan(row[measure]):
        value = f"{number(row['objective'])} {contest.objective.unit}".strip()
        return f"{subject} has a mean {contest.objective.label} of {value} on {sample}."
    if row["bounded"] < row["instances"]:
        sample = f"{row['bounded']} of {sample}"
    if row["bounded"] > 1:
        sample = (
            f"95% interval {points(row[f'{measure}_low'])} to {points(row[f'{measure}_high'])}%, {sample}"
        )
    relation = "to" if measure == "gap" else "over"
    return f"{subject} has a mean {measure} of {points(row[measure])}% {relation} the bound ({sample})."


def _by_outcome(comparison: pd.DataFrame, phrases: dict[str, str], leader: str = "") -> list[str]:
    return [
        phrase.format(names=listed(names), leader=leader)
        for outcome, phrase in phrases.items()
        if (names := comparison["method"][comparison["outcome"] == outcome].tolist())
    ]


def _against_leader(contest: Contest) -> Iterator[str]:
    peers = _peers(contest)
    if len(peers) > 1:
        comparison = compare(contest.rows[contest.rows["method"].isin(peers)], contest.leader)
        ranked = comparison.sort_values("method", key=lambda names: names.map(peers.index))
        yield " ".join(_by_outcome(ranked, _AGAINST_LEADER, contest.leader))


def _against_baseline(contest: Contest) -> Iterator[str]:
    said_already = contest.baseline == contest.leader and len(_peers(contest)) == len(contest.ranking)
    if len(contest.ranking) > 1 and not said_already:
        parts = _by_outcome(contest.comparison, _AGAINST_BASELINE)
        yield f"Against the baseline {contest.baseline}, {'; '.join(parts)}."


def _room(contest: Contest) -> Iterator[str]:
    row, measure = contest.ranking[contest.leader], contest.measure
    total, slack = row[measure], row[f"{measure}_slack"]
    if math.isnan(total):
        return
    if points(total) == points(0):
        yield f"{contest.leader} meets the bound, so no method can do better where both have a value."
    elif points(total - slack) == points(0):
        yield f"No known schedule beats {contest.leader}: all of its {measure} may be the bound's slack."
    else:
        rest = f"At most {points(slack)} points of {contest.leader}'s {measure} are the bound's own slack."
        if points(slack) == points(0):
            rest = f"None of {contest.leader}'s {measure} is the bound's slack."
        future = " The bound knows the future, so an online method may be unable to close it."
        yield f"{rest} Known schedules do better by {points(total - slack)} points.{future * row['online']}"


def _failures(contest: Contest) -> Iterator[str]:
    failing = [
        f"{method} ({row['failed']:,} of {counted(row['rows'], 'run')})"
        for method, row in contest.ranking.items()
        if row["failed"]
    ]
    if failing:
        yield (
            f"No feasible schedule from {listed(failing)}. Means leave those runs out, so they may flatter; "
            "the ranking and the tests count them as losses."
        )


def _limits(contest: Contest) -> Iterator[str]:
    rows = contest.ranking.values()
    if partial := [row["method"] for row in rows if row["instances"] < contest.instances]:
        yield f"{listed(partial)} did not run on every instance, which lowers a method's rank."
    if contest.rows["bound"].isna().all():
        yield f"No instance has a bound, so there is no {contest.measure}."
    elif undefined := [row["method"] for row in rows if row["bounded"] and math.isnan(row[contest.measure])]:
        yield f"The {contest.measure} of {listed(undefined)} has no mean: on some instance it divides by 0."
    comparisons = len(rows) - 1
    if comparisons and contest.instances < (needed := instances_needed(comparisons)):
        yield (
            f"With {counted(contest.instances, 'instance')} the tests have little power. A method that wins "
            f"every time needs {needed} to show it among {len(rows)} methods; more seeds do not help."
        )

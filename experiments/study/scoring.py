"""Train the learners, run every method on some cases, and hold the bounds against every schedule."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from ...simulation.problem import Objective
from ...simulation.result import require_valid_bound
from .contenders import Contender
from .plan import Case, Plan
from .runner import Job, Runner
from .work import Record, failure


class Entry(NamedTuple):
    """A row that is yet to be run."""

    case: Case
    contender: Contender
    seed: int


class Score(NamedTuple):
    case: Case
    contender: Contender
    seed: int
    record: Record
    training: Record
    """Empty if the study did not train it."""

    @property
    def value(self) -> float | None:
        return measured(self.record, self.case.objective.name)


def measured(record: Record, metric: str) -> float | None:
    value: float | None = record.get("metrics", {}).get(metric)
    return value


def score(plan: Plan, runner: Runner, cases: list[Case], alongside: Iterable[Job] = ()) -> list[Score]:
    """`alongside` are further jobs, which keep the workers busy while the learners train."""
    entries = [
        Entry(case, contender, seed)
        for case in cases
        for contender, seed in product(plan.contenders_on(case.instance), plan.seeds)
    ]
    trainings = {
        row: plan.training_job(contender, case.objective, seed)
        for row, (case, contender, seed) in enumerate(entries)
        if contender.learns
    }
    runs = {row: _run_job(plan, entry) for row, entry in enumerate(entries) if row not in trainings}
    runner.complete([*trainings.values(), *alongside, *filter(None, runs.values())], "Running")
    trained = {row: runner.records[job.key] for row, job in trainings.items()}
    for row, training in trained.items():
        if "weights" in training:
            learner = replace(entries[row].contender, weights=training["weights"], seeded=True)
            runs[row] = _run_job(plan, entries[row]._replace(contender=learner))
    runner.complete(filter(None, runs.values()), "Scoring the learners")
    return [
        Score(*entry, _record(runner, entry, runs.get(row), trained.get(row)), trained.get(row, {}))
        for row, entry in enumerate(entries)
    ]


def _run_job(plan: Plan, entry: Entry) -> Job | None:
    return plan.run_job(*entry, drawn=entry.case is plan.example and entry.seed == plan.seeds[0])


def _record(runner: Runner, entry: Entry, job: Job | None, training: Record | None) -> Record:
    if job:
        return runner.records[job.key]
    if training:
        return failure(f"its training failed: {training['error']}")
    return failure(f"the folder has no {entry.case.file_name}")


class Bracket(NamedTuple):
    """The optimum lies between `bound` and `best_known`."""

    bound: float | None
    certified_bound: float | None
    best_known: float | None


def bracket(objective: Objective, proofs: list[Record], schedules: list[Record]) -> Bracket:
    """The tightest bounds of `proofs`, which no checked value among `schedules` may beat."""

    def extreme(values: Iterable[float | None], sign: int) -> float | None:
        return max((each for each in values if each is not None), key=lambda each: sign * each, default=None)

    bound, certified = (
        extreme((each.get(key) for each in proofs), objective.sign) for key in ("bound", "certified")
    )
    best = extreme((measured(each, objective.name) for each in schedules), -objective.sign)
    for claim in (bound, certified):
        if claim is not None and best is not None:
            require_valid_bound(objective, best, claim)
    return Bracket(bound, certified, best)


def brackets(records: Iterable[tuple[Case, Record]]) -> dict[Case, Bracket]:
    """A schedule that was made for one objective counts under its instance's others too."""
    proofs: dict[Case, list[Record]] = defaultdict(list)
    schedules: dict[str, list[Record]] = defaultdict(list)
    for case, record in records:
        proofs[case].append(record)
        schedules[case.label].append(record)
    return {case: bracket(case.objective, own, schedules[case.label]) for case, own in proofs.items()}

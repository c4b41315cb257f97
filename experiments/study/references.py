"""Runs that a problem's own part of the report needs, whichever methods the study has."""

from .. import registry
from .contenders import contenders
from .plan import Case, Plan
from .runner import Job, Runner
from .scoring import Score
from .settings import Study


def reference_scores(plan: Plan, runner: Runner, bounds: dict[Case, Job]) -> list[Score]:
    """The methods in the `REFERENCES` of the "report section" tool, and the runs that gave the bounds."""
    jobs = []
    for problem in (each for each in plan.problems if "report section" in registry.TOOLS[each]):
        study = Study.parse({"methods": registry.get_tool(problem, "report section").REFERENCES})
        methods, oracle = contenders(study, [problem]), plan.bounding[problem]
        for case in (each for each in plan.cases if each.instance.problem == problem):
            jobs += [
                (case, each, job) for each in methods if (job := plan.run_job(case, each, plan.seeds[0]))
            ]
            jobs += [(case, oracle, bounds[case])] if oracle else []
    runner.complete([job for _, _, job in jobs], "Running the report's references")
    return [Score(case, each, plan.seeds[0], runner.records[job.key], {}) for case, each, job in jobs]

"""HiGHS, reporting each incumbent and bound as it comes, so that nothing is lost if it has to be killed."""

from typing import Any

from pyomo.contrib.solver.common.results import TerminationCondition
from pyomo.contrib.solver.solvers.highs import Highs

from .backend import ABSOLUTE_GAP, RELATIVE_GAP, Run

FEASIBILITY_TOLERANCE = 1e-7


class _Reporting(Highs):  # type: ignore[misc]
    """Pyomo offers no callbacks, so they are attached between its loading of the model and the solve."""

    run: Run

    def _solve(self) -> Any:
        # Read only now, since loading the model takes time too.
        self._active_config.time_limit = self.run.clock.remaining
        self._solver_model.cbMipImprovingSolution += self._on_solution
        self._solver_model.cbMipInterrupt += lambda event: self.run.on_bound(event.data_out.mip_dual_bound)
        return super()._solve()

    def _on_solution(self, event: Any) -> None:
        values = event.data_out.mip_solution.tolist()
        for key, column in self._pyomo_var_to_solver_var_map.items():
            self._vars[key][0].set_value(values[column], skip_validation=True)
        self.run.on_solution()


def solve(run: Run) -> bool:
    solver = _Reporting()
    solver.run = run
    results = solver.solve(
        run.model,
        threads=run.settings.threads,
        rel_gap=RELATIVE_GAP,
        abs_gap=ABSOLUTE_GAP,
        warmstart_discrete_vars=run.warm,
        load_solutions=False,
        raise_exception_on_nonoptimal_result=False,
        solver_options={
            "mip_feasibility_tolerance": FEASIBILITY_TOLERANCE,
            "random_seed": run.seed % 2**31,
            **run.settings.extra_options(),
        },
    )
    if results.incumbent_objective is not None:
        results.solution_loader.load_vars()
        run.on_solution()
    if (
        results.termination_condition
        in (
            TerminationCondition.convergenceCriteriaSatisfied,
            TerminationCondition.maxTimeLimit,
            TerminationCondition.iterationLimit,
        )
        and results.objective_bound is not None
    ):
        run.on_bound(results.objective_bound)
    return bool(results.termination_condition == TerminationCondition.provenInfeasible)

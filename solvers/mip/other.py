"""Any other MILP solver that Pyomo knows. These report once, when they end."""

import logging
import math
import subprocess
from typing import Any

import pyomo.environ as pyo
from pyomo.common.errors import ApplicationError
from pyomo.common.log import LoggingIntercept

from ...formulations.base import is_fractional
from ...instances.errors import InputError
from .backend import RELATIVE_GAP, Run

# These would stop at a gap of 1e-4, and some of their interfaces ignore Pyomo's `timelimit`.
_GAP_AND_TIME_OPTIONS = {
    "gurobi": ("MIPGap", "TimeLimit"),
    "cplex": ("mip_tolerances_mipgap", "timelimit"),
}

# GLPK counts a variable as whole within 1e-5, which cannot be changed, and its optimum errs by as much.
_MORE_ALLOWANCE = {"glpk": 2e-5}

_Ended = pyo.TerminationCondition
_WITH_BOUND = (
    _Ended.optimal,
    _Ended.feasible,
    _Ended.maxTimeLimit,
    _Ended.maxIterations,
    _Ended.maxEvaluations,
    _Ended.userInterrupt,
    _Ended.intermediateNonInteger,
)


def require_installed(name: str) -> None:
    # Pyomo would take an unknown name for any program on the path that reads AMPL's format.
    if name not in pyo.SolverFactory or name.startswith("_"):
        cause = "is not a solver that Pyomo knows"
    elif not _available(name):
        cause = "is not installed, or not on the PATH"
    else:
        return
    raise InputError(f"{name} {cause}; leave the option out to use HiGHS, which is built in")


def _available(name: str) -> bool:
    with LoggingIntercept(module="pyomo", level=logging.CRITICAL):
        return bool(pyo.SolverFactory(name).available(exception_flag=False))


def solve(run: Run) -> bool:
    name = run.settings.solver
    try:
        results = _call(name, run)
    except subprocess.TimeoutExpired:
        return False
    except ApplicationError as error:
        raise InputError(f"the solver {name} failed ({error}); try HiGHS, which is the default") from None
    ended = results.solver.termination_condition
    if ended not in _WITH_BOUND:
        return bool(ended == _Ended.infeasible)
    if len(results.solution):
        results.solver.status = pyo.SolverStatus.ok
        run.model.solutions.load_from(results, default_variable_value=0)
        if not any(map(is_fractional, run.model.component_data_objects(pyo.Var))):
            run.on_solution()
        elif ended == _Ended.optimal:
            raise InputError(f"{name} does not solve integer programs; try HiGHS, which is the default")
    if (bound := results.problem.lower_bound) is not None and math.isfinite(bound):
        run.on_bound(bound - _MORE_ALLOWANCE.get(name, 0) * abs(bound))
    return False


def _call(name: str, run: Run) -> Any:
    solver = pyo.SolverFactory(name)
    arguments: dict[str, Any] = {}
    if run.warm and hasattr(solver, "warm_start_capable") and solver.warm_start_capable():
        arguments["warmstart"] = True
    # Whole seconds, for GLPK. A tenth is kept back for writing the model and reading the solution.
    seconds = arguments["timelimit"] = max(1, math.floor(min(0.9 * run.clock.remaining, 1e6)))
    for start, (gap_option, time_option) in _GAP_AND_TIME_OPTIONS.items():
        if name.startswith(start):
            solver.options.update({gap_option: RELATIVE_GAP, time_option: seconds})
    return solver.solve(run.model, load_solutions=False, **arguments)

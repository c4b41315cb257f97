"""Any other MILP solver that Pyomo knows. These report once, when they end."""

import logging
import math
import subprocess
from typing import Any

import pyomo.environ as pyo
from pyomo.common.errors import ApplicationError
from pyomo.common.log import LoggingIntercept

from ...instances.errors import InputError
from .backend import RELATIVE_GAP, Run

# The solvers that would otherwise stop at a gap of 1e-4, by the start of their name in Pyomo.
_GAP_OPTIONS = {"gurobi": "MIPGap", "cplex": "mip_tolerances_mipgap", "xpress": "miprelstop"}

_Ended = pyo.TerminationCondition
_WITH_SOLUTION = (
    _Ended.optimal,
    _Ended.feasible,
    _Ended.maxTimeLimit,
    _Ended.maxIterations,
    _Ended.maxEvaluations,
    _Ended.userInterrupt,
)


def require_installed(name: str) -> None:
    with LoggingIntercept(module="pyomo", level=logging.CRITICAL):
        # Pyomo takes an unknown name for any program on the path that reads AMPL's format.
        known = name in pyo.SolverFactory and not name.startswith("_")
        solver: Any = pyo.SolverFactory(name) if known else None
        if not known or not solver.available(exception_flag=False):
            cause = "is not installed, or not on the PATH" if known else "is not a solver that Pyomo knows"
            raise InputError(f"{name} {cause}; leave the option out to use HiGHS, which is built in")
    if not hasattr(solver, "has_capability") or not solver.has_capability("integer"):
        raise InputError(f"{name} has no interface for integer programs in Pyomo; try highs, cbc or glpk")


def solve(run: Run) -> bool:
    name = run.settings.solver
    solver = pyo.SolverFactory(name)
    solver.options.update(
        {key: RELATIVE_GAP for start, key in _GAP_OPTIONS.items() if name.startswith(start)}
    )
    arguments: dict[str, Any] = {"warmstart": True} if run.warm and solver.warm_start_capable() else {}
    if math.isfinite(run.clock.remaining):
        # Whole seconds, for GLPK. A tenth is kept back for writing the model and reading the solution.
        arguments["timelimit"] = max(1, math.floor(0.9 * run.clock.remaining))
    try:
        results = solver.solve(run.model, load_solutions=False, **arguments)
    except subprocess.TimeoutExpired:
        return False
    except ApplicationError as error:
        raise InputError(f"the solver {name} failed ({error}); try HiGHS, which is the default") from None
    ended = results.solver.termination_condition
    if ended in _WITH_SOLUTION and len(results.solution):
        results.solver.status = pyo.SolverStatus.ok
        run.model.solutions.load_from(results, default_variable_value=0)
        run.on_solution()
    if ended in (*_WITH_SOLUTION, _Ended.intermediateNonInteger) and results.problem.lower_bound is not None:
        run.on_bound(float(results.problem.lower_bound))
    return bool(ended == _Ended.infeasible)

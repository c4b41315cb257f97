"""Solution files as HiGHS, CBC, Gurobi and SCIP write them: a name and a value on each line."""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import pyomo.environ as pyo
from pyomo.core.expr import identify_variables

from ..instances.base import Instance
from ..instances.errors import InputError
from .base import Formulation, Model, is_fractional
from .names import labeler

OBJECTIVE_TOLERANCE = 1e-4
"""Relative, and loose because solvers print few digits."""
PRINTED_ZERO = 1e-8

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
# CBC puts a number before the name. After the value may come a reduced cost, a coefficient or a position.
_VALUE = re.compile(rf"(?:\*\*\s*)?(?:\d+\s+)?(\w+\(\S+\))\s+({_NUMBER})(?:\s.*)?", re.IGNORECASE)
_OBJECTIVE = re.compile(rf"(?:^=obj=|objective(?: value)?)\s*[:=]?\s*({_NUMBER})$", re.IGNORECASE)
_COLUMN_COUNT = re.compile(r"# Columns (-?\d+)")
_NO_SOLUTION = re.compile(r"infeasible|unbounded|no integer solution|no solution", re.IGNORECASE)
_AFTER_VALUES = ("# Rows", "# Dual solution values")
_PYOMO_ROW = re.compile(r"[cr]_[elu]_")


class Solution(NamedTuple):
    values: dict[str, float]
    """By name. A variable that is absent is 0."""
    objective: float | None
    """As the file states it."""


def parse_solution(text: str) -> Solution:
    values: dict[str, float] = {}
    objective, promised, listed = None, 0, 0
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line.startswith(_AFTER_VALUES):
            break
        if _is_bookkeeping(line):
            listed += 1
        elif match := _VALUE.fullmatch(line):
            if match[1] in values:
                raise InputError(f"line {number}: {match[1]} has a second value; give one solution in a file")
            values[match[1]], listed = float(match[2]), listed + 1
        elif _NO_SOLUTION.search(line) and not line.startswith("#"):
            raise InputError(f"line {number}: the solver found no solution ({line[:60]!r})")
        elif match := _OBJECTIVE.search(line):
            objective = float(match[1])
        elif match := _COLUMN_COUNT.fullmatch(line):
            promised = abs(int(match[1]))
        elif listed and line and not line.startswith("#"):
            raise InputError(
                f"line {number}: expected a name and a value, not {line[:60]!r}; is it truncated?"
            )
    if not values and objective != 0:
        raise InputError(
            "found no variable of an exported model; expected lines of a name and a value, as HiGHS, CBC, "
            "Gurobi and SCIP write them for a model from `schedgap export`"
        )
    if listed < promised:
        raise InputError(f"it announces {promised} variables but lists {listed}; is it truncated?")
    return Solution(values, objective)


def _is_bookkeeping(line: str) -> bool:
    """CBC can list the constraints too, and Pyomo writes a constant objective as a variable."""
    return any(_PYOMO_ROW.match(word) or word == "ONE_VAR_CONSTANT" for word in line.split()[:3])


def to_schedule(instance: Instance, formulation: Formulation[Any], solution: Solution) -> Any:
    model, name_of = formulation.build(), labeler(instance, formulation)
    variables = {name_of(variable): variable for variable in model.component_data_objects(pyo.Var)}
    for name in solution.values:
        if name not in variables:
            raise InputError(f"this instance's model has no variable {name}; is the solution for another?")
    for name, variable in variables.items():
        value = solution.values.get(name, 0.0)
        variable.set_value(value, skip_validation=True)
        if not math.isfinite(value) or is_fractional(variable):
            raise InputError(
                f"{name} is {value:g}, not a whole number; solve the model as an integer program"
            )
    if solution.objective is not None:
        _require_whole_file(
            model, abs(solution.objective), lambda variable: name_of(variable) in solution.values
        )
    return formulation.decode(model)


def _require_whole_file(model: Model, objective: float, listed: Callable[[Any], bool]) -> None:
    """Most solvers list only what is not 0, so a file that lost its end is known by what does not add up."""
    summed = abs(pyo.value(model.objective))
    if not math.isclose(objective, summed, rel_tol=OBJECTIVE_TOLERANCE, abs_tol=PRINTED_ZERO):
        raise InputError(
            f"it states an objective of {objective:.8g}, but its values give {summed:.8g}; "
            "is it truncated, or for another instance?"
        )
    for row in model.component_data_objects(pyo.Constraint):
        if row.equality and row.lb != 0 and not any(map(listed, identify_variables(row.body))):
            raise InputError(f"it lists no variable of constraint {row.name}; is it truncated?")

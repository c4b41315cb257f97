"""Schedule files, for any problem."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json

from ..instances.base import Instance
from ..instances.errors import InputError
from ..instances.files import PathLike, write_bytes
from ..instances.tables import write_table
from ..simulation.problem import Violation, get_problem
from .registry import get_tool

if TYPE_CHECKING:
    from ..instances.tables.table import Source

DEFAULT_TOLERANCE_S = 1e-4
"""Wide enough for CloudSim's clock, and for times printed with five decimals."""

_WRITERS: dict[str, Callable[[dict[str, Any], PathLike], None]] = {
    ".csv": write_table,
    ".json": lambda fields, path: write_bytes(path, to_json(fields) + b"\n"),
}


def save_schedule(instance: Instance, schedule: Any, path: PathLike) -> None:
    """Write a feasible schedule in its problem's format, with the instance's ids."""
    problem = get_problem(instance.problem)
    _require_feasible(problem.evaluate(instance, schedule).violations)
    _WRITERS[problem.schedule_suffix](problem.schedule_table(instance, schedule), path)


def load_schedule(
    instance: Instance,
    source: "Source",
    *,
    tolerance: float = DEFAULT_TOLERANCE_S,
    columns: Mapping[str, str] | None = None,
) -> Any:
    """Read a feasible schedule from a file or a DataFrame. `columns` maps our column names to yours."""
    schedule, violations = read_schedule(instance, source, tolerance, columns)
    _require_feasible(violations)
    return schedule


def read_schedule(
    instance: Instance, source: "Source", tolerance: float, columns: Mapping[str, str] | None
) -> tuple[Any, tuple[Violation, ...]]:
    """A file's decisions, and every rule that it breaks."""
    from ..simulation.reading import ScheduleFile

    if not 0 <= tolerance < float("inf"):
        raise InputError(f"the tolerance must be a number of seconds, 0 or more, not {tolerance}")
    reader = get_tool(instance.problem, "schedule reader")
    schedule, violations = reader(instance, ScheduleFile(source, columns or {}, tolerance))
    return schedule, violations


def _require_feasible(violations: tuple[Violation, ...]) -> None:
    if violations:
        rule, _, message = violations[0]
        raise InputError(f"the schedule breaks a rule ({rule}): {message}. check() lists every violation")

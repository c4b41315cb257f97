"""A picture of one schedule."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from ..instances.base import Instance
from ..instances.errors import InputError
from ..instances.files import PathLike, write_bytes
from ..simulation.problem import evaluate
from .drawing import FORMATS, render
from .registry import get_tool


def plot(instance: Instance, schedule: Any, path: PathLike) -> None:
    """Draw a feasible schedule as SVG, PDF or PNG, as the suffix of `path` says."""
    file_format = plot_format(path)
    write_bytes(path, render(lambda figure: draw_schedule(figure, instance, schedule), file_format))


def plot_format(path: PathLike) -> str:
    file_format = Path(path).suffix.lower().removeprefix(".")
    if file_format not in FORMATS:
        raise InputError(f"cannot draw {path}: end its name with .svg, .pdf or .png")
    return file_format


def draw_schedule(figure: Figure, instance: Instance, schedule: Any) -> None:
    evaluation = evaluate(instance, schedule)
    if not evaluation.feasible:
        raise InputError(f"cannot draw a schedule that breaks a rule: {evaluation.violations[0].message}")
    get_tool(instance.problem, "schedule plot")(figure, instance, schedule, evaluation)

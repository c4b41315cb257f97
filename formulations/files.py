"""MPS and LP files."""

from pathlib import Path
from typing import Any

from pyomo.opt import ProblemFormat

from ..instances.base import Instance
from ..instances.errors import InputError
from ..instances.files import atomic_path
from .base import Formulation
from .names import labeler


def write_model(instance: Instance, formulation: Formulation[Any], path: Path) -> None:
    if formulation.variable_count == 0:
        raise InputError("there is no model to write, since the instance leaves nothing to decide")
    is_mps = path.suffix.lower() == ".mps"
    options: dict[str, Any] = {"labeler": labeler(instance, formulation)}
    if is_mps:
        # Every reader minimises by default, and some refuse a file that says so.
        options["skip_objective_sense"] = not formulation.maximise
    model = formulation.build()
    with atomic_path(path) as scratch:
        model.write(
            str(scratch),
            ProblemFormat.mps if is_mps else ProblemFormat.cpxlp,
            io_options=options,
            int_marker=is_mps,
        )

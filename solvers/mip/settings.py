"""The options of every method that calls a MILP solver. Pyomo loads only if another solver is named."""

import re
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from ...instances.options import Options

HIGHS = "highs"

# These would void the bound's allowance for tolerances, or are set by other means.
_RESERVED = re.compile(
    r"tolerance|_gap$|^objective_|^infinite_|_matrix_value$|^user_|^solve_relaxation$|^time_limit$|^threads$"
)


class SolverSettings(Options):
    solver: str = HIGHS
    """highs, or another MILP solver that Pyomo finds, such as cbc, glpk, scip or gurobi."""
    threads: int = Field(1, ge=1, le=1024)
    """Threads for HiGHS."""
    highs_options: str = ""
    """More options for HiGHS, as in "presolve=off,random_seed=3"."""

    @field_validator("solver")
    @classmethod
    def _installed(cls, name: str) -> str:
        if name.lower() != HIGHS:
            from .other import require_installed

            require_installed(name.lower())
        return name.lower()

    @model_validator(mode="after")
    def _accepted_by_highs(self) -> Self:
        """Pyomo would silently drop an option that HiGHS rejects."""
        if self.solver != HIGHS and (self.highs_options or self.threads != 1):
            raise ValueError(f"threads and highs_options are for HiGHS, but the solver is {self.solver}")
        for name, value in self.extra_options().items():
            if _RESERVED.search(name):
                raise ValueError(f"highs_options: {name} is set by schedgap, since the bound depends on it")
            if not _accepts(name, value):
                raise ValueError(f"highs_options: HiGHS has no option {name!r} that takes {value!r}")
        return self

    def extra_options(self) -> dict[str, str]:
        parts = (pair.partition("=") for pair in self.highs_options.split(",") if pair.strip())
        return {name.strip(): value.strip() for name, _, value in parts}


def _accepts(name: str, value: str) -> bool:
    import highspy

    probe: Any = highspy.Highs()
    probe.setOptionValue("output_flag", False)
    return bool(probe.setOptionValue(name, value) == highspy.HighsStatus.kOk)

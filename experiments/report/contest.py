"""One problem and objective of a study, with its statistics."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from ...simulation.problem import Objective, Problem, get_problem
from ..statistics import Measure, best_online, compare, summarise

Row = dict[Any, Any]


@dataclass(frozen=True, eq=False)
class Contest:
    rows: pd.DataFrame
    measure: Measure
    wanted_baseline: str | None

    @property
    def problem(self) -> Problem:
        return get_problem(self.rows["problem"].iloc[0])

    @property
    def objective(self) -> Objective:
        return self.problem.objective(self.rows["objective_name"].iloc[0])

    @property
    def name(self) -> str:
        """Safe in a file name or a link, since both parts come from the registry."""
        return f"{self.problem.name}-{self.objective.name}"

    @property
    def title(self) -> str:
        return f"{self.objective.label.capitalize()} ({self.problem.name})"

    @property
    def value_label(self) -> str:
        return self.objective.name + (f" ({self.objective.unit})" if self.objective.unit else "")

    @cached_property
    def instances(self) -> int:
        return self.rows["instance_hash"].nunique()

    @cached_property
    def summary(self) -> pd.DataFrame:
        return summarise(self.rows, self.measure)

    @cached_property
    def ranking(self) -> dict[str, Row]:
        """Each method's row of the summary, best first."""
        return {row["method"]: row for row in self.summary.to_dict("records")}

    @cached_property
    def leader(self) -> str:
        """The best online method, or the best of all when none is online."""
        return best_online(self.summary) or next(iter(self.ranking))

    @cached_property
    def baseline(self) -> str:
        """The one asked for if it ran here, and otherwise the study's first method, online if any is."""
        if self.wanted_baseline is not None and self.wanted_baseline in self.ranking:
            return self.wanted_baseline
        return str(self.rows["method"].iloc[int(self.rows["online"].argmax())])

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """Against the baseline, in the order of the ranking."""
        others = [method for method in self.ranking if method != self.baseline]
        return compare(self.rows, self.baseline).set_index("method", drop=False).loc[others]

    @property
    def has_measure(self) -> bool:
        return bool(self.summary[self.measure].notna().any())

    def among(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The rows of another of the run's tables that belong to this contest."""
        return frame[
            (frame["problem"] == self.problem.name) & (frame["objective_name"] == self.objective.name)
        ]

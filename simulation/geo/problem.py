"""The `geo` problem's record."""

from ..problem import Objective, Problem
from .evaluate import evaluate
from .files import schedule_tables
from .online import run_policy

PROBLEM = Problem(
    name="geo",
    summary="DAG tasks across data centres, with prices, DVFS and cooling",
    rules="15-minute slots: a task gets its site on arrival, with no preemption and with discrete controls",
    objectives=(
        Objective("cost", "total cost", unit="$"),
        Objective("carbon", "total cost with priced carbon", unit="$"),
    ),
    evaluate=evaluate,
    schedule_table=schedule_tables,
    schedule_suffix=".json",
    run_policy=run_policy,
)

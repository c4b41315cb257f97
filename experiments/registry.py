"""Every method, and every problem's tools. Nothing is imported until it is used."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..instances.errors import InputError, look_up
from ..instances.lazy import resolve

if TYPE_CHECKING:
    from ..instances.options import Options

DEFAULT_METHOD = "oracle"
DEFAULT_TIME_LIMIT_S = 30.0
"""For methods that search until they are stopped."""


@dataclass(frozen=True)
class Method:
    """`function` names a `Request -> Outcome`. Its module's `Settings` class, if any, holds its options."""

    problem: str
    name: str
    function: str
    help: str
    online: bool = True
    """It never sees what is to come. The others search until their time limit, or until they are done."""
    seeded: bool = False
    """The seed changes its schedule."""
    trainer: str | None = None
    """For a learner: names a `TrainRequest -> list[CurvePoint]`."""

    def load(self) -> Callable[..., Any]:
        function: Callable[..., Any] = resolve(self.function)
        return function

    def options_type(self) -> "type[Options]":
        module = resolve(self.function.partition(":")[0])
        found: type[Options] = getattr(module, "Settings", resolve("instances.options:Options"))
        return found


def _bot(name: str, function: str, help: str, **traits: Any) -> Method:
    return Method("bot", name, function, help, **traits)


def _bot_learner(name: str, module: str, help: str) -> Method:
    return Method("bot", name, f"{module}:run", help, trainer=f"{module}:train")


def _knapsack(name: str, function: str, help: str, **traits: Any) -> Method:
    return Method("knapsack", name, function, help, online=False, **traits)


def _geo(name: str, function: str, help: str, **traits: Any) -> Method:
    return Method("geo", name, function, help, **traits)


METHODS = (
    _bot("oracle", "solvers.bot.oracle.search:run", "Best schedule and tightest bound", online=False),
    _bot("milp", "solvers.bot.milp:run", "The readable Pyomo model, for small instances", online=False),
    _bot("random", "solvers.bot.heuristics:random", "Any eligible machine", seeded=True),
    _bot("round-robin", "solvers.bot.heuristics:round_robin", "The next eligible machine in turn"),
    _bot("mct", "solvers.bot.heuristics:mct", "The machine where the task ends first"),
    _bot("olb", "solvers.bot.heuristics:olb", "The machine that is free first, then the fastest"),
    _bot("min-min", "solvers.bot.heuristics:min_min", "First the task that can end first"),
    _bot("max-min", "solvers.bot.heuristics:max_min", "First the task whose best end is last"),
    _bot("sufferage", "solvers.bot.heuristics:sufferage", "First the task with the most to lose"),
    _bot("batch-milp", "solvers.bot.batch_milp:run", "Each batch solved exactly, on its own"),
    _bot("fga", "solvers.bot.fga:run", "A genetic algorithm on each batch", seeded=True),
    _bot("pso", "solvers.bot.pso:run", "A particle swarm on each batch", seeded=True),
    _bot_learner("aqesf", "learners.bot.aqesf", "PPO orders the batch and picks MCT or OLB"),
    _bot_learner("cma-dqn", "learners.bot.cma_dqn", "DQN places one task at a time"),
    _bot_learner("rlq", "learners.bot.rlq", "Double DQN places one task at a time"),
    _bot_learner("lookahead", "learners.bot.lookahead", "Weighs a batch against its learned backlog cost"),
    _knapsack("oracle", "solvers.knapsack.milp:oracle", "As milp, and a greedy packing past its size limit"),
    _knapsack("milp", "solvers.knapsack.milp:run", "The assignment model in Pyomo"),
    _geo("oracle", "solvers.geo.oracle.search:run", "Best schedule and tightest bound", online=False),
    _geo("milp", "solvers.geo.milp:run", "The whole model in Pyomo, for small instances", online=False),
    _geo("static", "solvers.geo.rules:static", "Run at the origin at once, all cores on, full cooling"),
    _geo("right-size", "solvers.geo.rules:right_size", "Only busy cores on, and the least cooling"),
    _geo("minimal", "solvers.geo.rules:minimal", "right-size at the lowest frequency that is on time"),
    _geo("greedy-price", "solvers.geo.greedy_price:run", "minimal, with work delayed or moved", seeded=True),
    _geo("mpc", "solvers.geo.mpc:run", "A rolling plan over the forecast", seeded=True),
    _geo("ga", "solvers.geo.ga:run", "A genetic algorithm; no bound", online=False, seeded=True),
    _geo("pso", "solvers.geo.pso:run", "A particle swarm; no bound", online=False, seeded=True),
    _geo("h-maddpg", "learners.geo.h_maddpg:run", "A global agent and one for each site, trained together",
         seeded=True, trainer="learners.geo.h_maddpg:train"),
)  # fmt: skip

TOOLS: dict[str, dict[str, str]] = {
    "bot": {
        "generator": "instances.bot.generator",
        "description": "instances.bot.describe:describe",
        "schedule reader": "simulation.bot.reading:read_schedule",
        "formulation": "formulations.bot",
        "certificate": "solvers.bot.oracle.verify:proven_bound",
        "schedule plot": "experiments.bot.gantt:draw",
        "fleet sizing": "experiments.bot.fleet",
    },
    "knapsack": {
        "description": "instances.knapsack.describe:describe",
        "schedule reader": "simulation.knapsack.reading:read_schedule",
        "formulation": "formulations.knapsack",
        "schedule plot": "experiments.knapsack.packing:draw",
    },
    "geo": {
        "generator": "instances.geo.generator",
        "description": "instances.geo.describe:describe",
        "schedule reader": "simulation.geo.files:read_schedule",
        "formulation": "formulations.geo",
        "certificate": "solvers.geo.oracle.verify:proven_bound",
        "schedule plot": "experiments.geo.plots:draw",
        "report section": "experiments.geo.section",
        "days": "instances.geo.days",
    },
}


def methods(problem: str | None = None) -> list[Method]:
    """The built-in methods, of one problem or of all."""
    if problem is not None:
        look_up("problem", problem, TOOLS)
    return [method for method in METHODS if problem in (None, method.problem)]


def get_method(problem: str, name: str) -> Method:
    return look_up(f"{problem} method", name.lower(), {method.name: method for method in methods(problem)})


def get_tool(problem: str, tool: str) -> Any:
    """A problem's own part of a shared command."""
    tools = look_up("problem", problem, TOOLS)
    if tool not in tools:
        raise InputError(f"the {problem} problem has no {tool}")
    return resolve(tools[tool])

"""The online loop. A policy sees the present, the past and a forecast, and nothing else that is to come."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...instances.arrays import Floats, Ints, frozen, whole_numbers
from ...instances.errors import InputError
from ...instances.geo.horizon import Tariff
from ...instances.geo.instance import GeoInstance
from ...instances.geo.sites import Sites, Zones
from ...instances.geo.tasks import Graph, Subtasks, Tasks
from .dispatch import run_slot
from .forecast import Forecast, Forecaster, ForecastOptions
from .physics import FULL_SPEED, HOTTEST_C
from .plan import AUTO, CAUTIOUS, Caution, new_plan
from .safety.admission import admit
from .schedule import GeoSchedule
from .state import Rooms, new_state
from .violations import control_ranges
from .world import world_of


class Observation(NamedTuple):
    """`tasks`, `subtasks` and `graph` are the instance's, up to the present slot. Arrays are read-only."""

    slot: int
    slots: int
    """The horizon."""
    sites: Sites
    zones: Zones
    tariff: Tariff
    forecast: Forecast
    rooms: Rooms
    """Each zone after the last slot, with the cores of the subtasks that are still running."""
    tasks: Tasks
    subtasks: Subtasks
    graph: Graph
    arriving: Ints
    """The tasks that need a site now."""
    ready: Ints
    """The subtasks that could start now, those of the arriving tasks included."""
    site: Ints
    """Of each task. Here and below, -1 means not yet."""
    zone: Ints
    start: Ints
    end: Ints
    """Each subtask's last slot."""
    remaining: Floats
    """Each subtask's work."""


class Decision(NamedTuple):
    """A policy's wishes, for the safety layer to grant or repair. One number stands for all.

    Without arguments it is the `right-size` rule. -1 leaves a zone, cores, level or fan to the safety layer.
    """

    site: ArrayLike | None = None
    """For each arriving task. By default, its origin."""
    subtasks: ArrayLike | None = None
    """The subtasks that the next three fields are for. By default, the ready ones."""
    start: ArrayLike | None = None
    """The slot to wait for. This and the next two hold until they are given again."""
    zone: ArrayLike | None = None
    priority: ArrayLike | None = None
    """Lower values get cores first."""
    cores: ArrayLike = AUTO
    """Active cores in each zone, in this slot."""
    level: ArrayLike = FULL_SPEED
    """0 to 4, for frequencies of 0.6 to 1."""
    fan: ArrayLike = AUTO
    """0 to 20, for speeds of 0 to 1."""
    set_point: ArrayLike = HOTTEST_C
    """18 to 27."""


Policy = Callable[[Observation], Decision]
"""An object may add `reset(seed)`, `artifacts`, and `forecast`: a dict of forecast options."""


class Simulation:
    """One run, slot by slot: `observe`, `decide`, `step`.

    Compiled code may write to `plan` in place of `decide`, and is trusted not to read the future in `world`.
    """

    def __init__(
        self,
        instance: GeoInstance,
        objective: str = "cost",
        forecast: ForecastOptions | None = None,
        seed: int = 0,
        caution: Caution = CAUTIOUS,
    ) -> None:
        self.world = world_of(instance, objective)
        self.state, self.plan = new_state(self.world), new_plan(self.world)
        self.forecaster = Forecaster(instance, objective, forecast or ForecastOptions(), seed)
        self.caution, self.slot, self.slots = caution, 0, instance.slots
        self._admitted = False

    @property
    def done(self) -> bool:
        return self.slot == self.slots

    def admit(self) -> None:
        """Settle the arriving tasks' sites ahead of `step`, so that other decisions can depend on them."""
        if self.done:
            raise InputError("the simulation has reached its horizon")
        if not self._admitted:
            admit(self.world, self.state, self.plan, self.caution, self.slot)
            self._admitted = True

    def step(self) -> None:
        self.admit()
        run_slot(self.world, self.state, self.plan, self.caution, self.slot)
        self.slot, self._admitted = self.slot + 1, False

    def run(self, policy: Policy) -> GeoSchedule:
        while not self.done:
            self.decide(policy(self.observe()))
            self.step()
        return self.state.schedule

    def observe(self) -> Observation:
        """The arrays are copies, since a view's base would hold the future."""
        world, state, graph = self.world, self.state, self.world.graph
        first, tasks, subtasks = self._known()
        edges = graph.parent_start[subtasks]
        sizes = (tasks + 1, subtasks + 1, edges, subtasks + 1, edges)
        return Observation(
            slot=self.slot,
            slots=self.slots,
            sites=world.sites,
            zones=world.zones,
            tariff=world.tariff,
            forecast=self.forecaster(self.slot),
            rooms=Rooms._make(frozen(column.copy()) for column in state.rooms),
            tasks=Tasks._make(frozen(column[:tasks].copy()) for column in world.tasks),
            subtasks=Subtasks._make(frozen(column[:subtasks].copy()) for column in world.subtasks),
            graph=Graph._make(frozen(each[:size].copy()) for each, size in zip(graph, sizes, strict=True)),
            arriving=frozen(np.arange(first, tasks)),
            ready=frozen(self._ready()),
            site=frozen(state.schedule.site[:tasks].copy()),
            zone=frozen(state.schedule.zone[:subtasks].copy()),
            start=frozen(state.schedule.start[:subtasks].copy()),
            end=frozen(state.progress.end[:subtasks].copy()),
            remaining=frozen(state.progress.remaining[:subtasks].copy()),
        )

    def decide(self, decision: Decision) -> None:
        """Check a decision's shapes and ranges, and write it into the plan."""
        try:
            if not isinstance(decision, Decision):
                raise InputError(f"it must be a Decision, not {type(decision).__name__}")
            self._place(decision)
            for name, (least, most) in control_ranges(self.world.zones).items():
                wishes = _integers(name, getattr(decision, name), len(most), least or AUTO, most)
                getattr(self.plan.controls, name)[:, self.slot] = wishes
        except InputError as error:
            raise InputError(f"the policy's answer in slot {self.slot}: {error}") from None

    def _place(self, decision: Decision) -> None:
        plan, (first, tasks, subtasks) = self.plan, self._known()
        if decision.site is not None:
            plan.site[first:tasks] = _integers(
                "site", decision.site, tasks - first, 0, len(self.world.price) - 1
            )
        chosen = self._ready()
        if decision.subtasks is not None:
            chosen = _integers("subtasks", decision.subtasks, np.size(decision.subtasks), 0, subtasks - 1)
        if decision.start is not None:
            plan.start[chosen] = _integers("start", decision.start, len(chosen), 0, 2**53)
        if decision.zone is not None:
            last_zone = len(self.world.zones.site) - 1
            plan.zone[chosen] = _integers("zone", decision.zone, len(chosen), AUTO, last_zone)
        if decision.priority is not None:
            priority = _sized("priority", decision.priority, len(chosen))
            if priority.dtype.kind not in "iuf" or not (np.abs(priority) < 1e14).all():
                raise InputError("priority must hold numbers, of a size below 1e14")
            plan.priority[chosen] = priority

    def _known(self) -> tuple[int, int, int]:
        """How many tasks came before this slot, and how many tasks and subtasks there are with it."""
        first, tasks = self.world.arrival_start[self.slot : self.slot + 2].tolist()
        return first, tasks, int(self.world.graph.subtask_start[tasks])

    def _ready(self) -> Ints:
        first, _, subtasks = self._known()
        new = np.arange(subtasks if self._admitted else self.world.graph.subtask_start[first], subtasks)
        waiting = self.state.ready.members[: self.state.ready.size[0]]
        return np.append(waiting, new[self.state.progress.blockers[new] == 0])


def _sized(name: str, values: ArrayLike, size: int) -> Floats:
    if np.shape(values) not in ((), (size,)):
        raise InputError(f"{name} needs one value or {size}, but has shape {np.shape(values)}")
    return np.broadcast_to(values, size)


def _integers(name: str, values: ArrayLike, size: int, least: int, most: int | Ints) -> Ints:
    numbers = whole_numbers(name, _sized(name, values, size))
    for at in np.flatnonzero((numbers < least) | (numbers > most))[:1]:
        raise InputError(
            f"{name} must be from {least} to {np.broadcast_to(most, size)[at]}, not {numbers[at]}"
        )
    return numbers


def run_policy(instance: GeoInstance, policy: Policy, seed: int = 0) -> GeoSchedule:
    """Show a policy one slot at a time, and pass its decisions through the safety layer."""
    if hasattr(policy, "reset"):
        policy.reset(seed)
    forecast = ForecastOptions.parse(getattr(policy, "forecast", {}), "forecast option")
    return Simulation(instance, forecast=forecast, seed=seed).run(policy)

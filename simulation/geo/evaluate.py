"""The judge of `geo` schedules."""

import numpy as np
from numpy.typing import ArrayLike

from ...instances.arrays import Floats, Ints, whole_numbers
from ...instances.errors import InputError
from ...instances.geo.horizon import SLOT_HOURS
from ...instances.geo.instance import GeoInstance
from ..problem import Evaluation
from .accounts import MWH_PER_KW, bill, by_site, site_power, sla_violations, task_ends
from .physics import FREQUENCIES
from .replay import Replay, replay
from .schedule import NEVER, Controls, GeoSchedule
from .violations import broken_rules, out_of_range
from .world import World, world_of


def evaluate(instance: GeoInstance, schedule: GeoSchedule) -> Evaluation:
    schedule = checked_shapes(instance, schedule)
    if violations := tuple(out_of_range(instance, schedule)):
        return Evaluation(violations=violations)
    world = world_of(instance)
    run = replay(world, schedule)
    if violations := tuple(broken_rules(instance, schedule, run)):
        return Evaluation(violations=violations)
    series = _series(world, schedule.controls, run)
    return Evaluation(_metrics(instance, world, schedule, run, series["power"]), series=series)


def checked_shapes(instance: GeoInstance, schedule: GeoSchedule) -> GeoSchedule:
    """The schedule in arrays that kernels can take."""
    if not isinstance(schedule, GeoSchedule) or not isinstance(schedule.controls, Controls):
        raise InputError(f"a geo instance needs a GeoSchedule with Controls, not {type(schedule).__name__}")
    subtasks, grid = instance.subtask_ids.shape, (len(instance.zone_ids), instance.slots)
    return GeoSchedule(
        _shaped("site", schedule.site, instance.task_ids.shape),
        _shaped("zone", schedule.zone, subtasks),
        _shaped("start", schedule.start, subtasks),
        Controls._make(_shaped(name, values, grid) for name, values in schedule.controls._asdict().items()),
    )


def _shaped(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Ints:
    if np.shape(values) != shape:
        raise InputError(f"the schedule's {name} has shape {np.shape(values)}; this instance needs {shape}")
    return whole_numbers(f"the schedule's {name}", np.ravel(values)).reshape(shape)


def _series(world: World, controls: Controls, run: Replay) -> dict[str, Floats]:
    it_kw, cooling_kw = site_power(world, run.trace)
    busy = world.zones.fixed_cores[:, None] + run.trace.running
    return {
        # Sites by slots
        "price": world.price,
        "load": by_site(world, run.trace.running),
        "power": it_kw + cooling_kw,
        "it_power": by_site(world, run.trace.it_kw),
        "cooling_power": cooling_kw,
        # Zones by slots
        "temperature": run.trace.temperature,
        "occupancy": busy / np.maximum(1, controls.cores),
        "frequency": np.array(FREQUENCIES)[controls.level],
    }


def _metrics(
    instance: GeoInstance, world: World, schedule: GeoSchedule, run: Replay, power_kw: Floats
) -> dict[str, float]:
    parts = bill(world, run.trace, schedule.site, run.end)
    energy_kwh, it_kwh = float(power_kw.sum() * SLOT_HOURS), float(run.trace.it_kw.sum() * SLOT_HOURS)
    violations, last = sla_violations(world, run.end), task_ends(world, run.end)
    metrics = {
        "cost": sum(parts),
        **{f"{part}_cost": dollars for part, dollars in parts._asdict().items()},
        "energy": energy_kwh,
        "pue": energy_kwh / it_kwh if it_kwh else 1.0,
        "sla_violations": int(violations.sum()),
        "unfinished": int((last == NEVER).sum()),
        "moved": int((schedule.site != world.tasks.origin).sum()),
    }
    if instance.series.carbon is not None:
        tonnes = float((instance.series.carbon * power_kw).sum() * MWH_PER_KW / 1000)
        metrics |= {"carbon": sum(parts) + world.tariff.carbon_price * tonnes, "carbon_tonnes": tonnes}
    return metrics

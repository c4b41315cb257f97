"""The rules that a schedule breaks, each named."""

from collections.abc import Iterator

import numpy as np

from ...instances.arrays import Ints
from ...instances.geo.instance import GeoInstance
from ...instances.geo.sites import NO_LINK, Zones
from ..problem import Violation
from .accounts import degrees_outside
from .physics import COLDEST_C, FULL_FAN, FULL_SPEED, HOTTEST_C, LINK_TOLERANCE
from .replay import Replay
from .schedule import NEVER, GeoSchedule


def control_ranges(zones: Zones) -> dict[str, tuple[int, Ints]]:
    """Each control's least value, and its greatest in each zone."""
    same = np.ones_like(zones.cores)
    return {
        "cores": (0, zones.cores),
        "level": (0, FULL_SPEED * same),
        "fan": (0, FULL_FAN * same),
        "set_point": (COLDEST_C, HOTTEST_C * same),
    }


def out_of_range(instance: GeoInstance, schedule: GeoSchedule) -> Iterator[Violation]:
    """The faults with which a schedule cannot be replayed."""
    site, zone, start, controls = schedule
    for task in np.flatnonzero((site < 0) | (site >= len(instance.site_ids))):
        name = instance.task_ids[task]
        yield Violation("unknown-site", name, f"task {name} is at site {site[task]}, which is absent")
    for subtask in np.flatnonzero((start < NEVER) | (start >= instance.slots)):
        name, last = instance.subtask_ids[subtask], instance.slots - 1
        yield Violation(
            "horizon", name, f"subtask {name} starts in slot {start[subtask]}, not in 0 to {last}"
        )
    for subtask in np.flatnonzero((start != NEVER) & ((zone < 0) | (zone >= len(instance.zone_ids)))):
        name = instance.subtask_ids[subtask]
        yield Violation("unknown-zone", name, f"subtask {name} is in zone {zone[subtask]}, which is absent")
    for control, (least, most) in control_ranges(instance.zones).items():
        values = getattr(controls, control)
        for at, slot in np.argwhere((values < least) | (values > most[:, None])):
            name, allowed = instance.zone_ids[at], f"not in {least} to {most[at]}"
            message = f"zone {name} has {control} {values[at, slot]} in slot {slot}, {allowed}"
            yield Violation("control", name, message)


def broken_rules(instance: GeoInstance, schedule: GeoSchedule, run: Replay) -> Iterator[Violation]:
    yield from _links(instance, schedule.site)
    yield from _placements(instance, schedule)
    yield from _precedence(instance, schedule.start, run.end)
    yield from _zones(instance, schedule.controls.cores, run)


def _links(instance: GeoInstance, site: Ints) -> Iterator[Violation]:
    tasks, moved = instance.tasks, np.flatnonzero(site != instance.tasks.origin)
    shape = (instance.slots, *instance.sites.link_mbps.shape)
    key = np.ravel_multi_index((tasks.arrival[moved], tasks.origin[moved], site[moved]), shape)
    used, which = np.unique(key, return_inverse=True)
    slot, source, target = np.unravel_index(used, shape)
    mbps, limit = np.bincount(which, tasks.mbps[moved]), instance.sites.link_mbps[source, target]
    for at in np.flatnonzero(mbps > limit + LINK_TOLERANCE):
        link = f"{instance.site_ids[source[at]]} -> {instance.site_ids[target[at]]}"
        there = "there is no such link" if limit[at] == NO_LINK else f"the link has {limit[at]:g}"
        yield Violation(
            "link", link, f"tasks moved {link} in slot {slot[at]} need {mbps[at]:g} Mbps; {there}"
        )


def _placements(instance: GeoInstance, schedule: GeoSchedule) -> Iterator[Violation]:
    started = np.flatnonzero(schedule.start != NEVER)
    task, zone, start = instance.subtasks.task[started], schedule.zone[started], schedule.start[started]
    for at in np.flatnonzero(instance.zones.site[zone] != schedule.site[task]):
        name, site = instance.subtask_ids[started[at]], instance.site_ids[schedule.site[task[at]]]
        message = f"subtask {name} is in zone {instance.zone_ids[zone[at]]}, but its task is at site {site}"
        yield Violation("site", name, message)
    for at in np.flatnonzero(start < instance.tasks.arrival[task]):
        name, arrival = instance.subtask_ids[started[at]], instance.tasks.arrival[task[at]]
        yield Violation(
            "arrival", name, f"subtask {name} starts in slot {start[at]}, but arrives in {arrival}"
        )


def _precedence(instance: GeoInstance, start: Ints, end: Ints) -> Iterator[Violation]:
    parents, children = instance.edges
    early = (start[children] != NEVER) & ((end[parents] == NEVER) | (start[children] <= end[parents]))
    for parent, child in zip(parents[early], children[early], strict=True):
        name = instance.subtask_ids[child]
        ending = "never ends" if end[parent] == NEVER else f"ends in slot {end[parent]}"
        cause = f"its parent {instance.subtask_ids[parent]} {ending}"
        yield Violation("precedence", name, f"subtask {name} starts in slot {start[child]}, but {cause}")


def _zones(instance: GeoInstance, active: Ints, run: Replay) -> Iterator[Violation]:
    busy = instance.zones.fixed_cores[:, None] + run.trace.running
    for zone, slot in np.argwhere(busy > active):
        name, counts = (
            instance.zone_ids[zone],
            f"{busy[zone, slot]} busy cores and {active[zone, slot]} active",
        )
        yield Violation("cores", name, f"zone {name} has {counts} in slot {slot}")
    for zone, slot in np.argwhere(degrees_outside(run.trace)):
        name, limits = instance.zone_ids[zone], f"outside {COLDEST_C} to {HOTTEST_C}"
        message = f"zone {name} is at {run.trace.temperature[zone, slot]:.8g} C after slot {slot}, {limits}"
        yield Violation("temperature", name, message)

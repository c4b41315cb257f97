"""The options for work: a site for each task, and a zone and a start for each subtask."""

import numpy as np

from ...instances.arrays import Floats, Ints
from ...simulation.compiled import kernel
from ...simulation.geo.physics import FULL_SPEED
from ...simulation.geo.plan import AUTO
from ...simulation.geo.safety.admission import TOO_WIDE
from .choices import LONG_SLOTS, Choice, Scene, stacked
from .outlook import Outlook, least_price, run_price

_START_SHARES = np.linspace(0, 1, 9)
"""Of the way from now to the latest start."""
_DEMAND_WEIGHT, _URGENCY_WEIGHT = 0.5, 0.5


def most_pressing(work: Floats, slots_left: Ints, count: int) -> Ints:
    """The positions of the `count` highest priorities, in order. Demand and a near deadline raise one."""
    urgency = 1 / np.maximum(1, slots_left)
    priority = _DEMAND_WEIGHT * work / work.max(initial=1e-9)
    priority += _URGENCY_WEIGHT * urgency / urgency.max(initial=1e-9)
    return np.argsort(-priority, kind="stable")[:count]


def site_choice(scene: Scene, first: int, dollars: Floats, path: Ints, count: int) -> Choice:
    """For the most pressing of the arriving tasks, which begin at `first`, from `outlook.quotes`."""
    world, slot, sizes = scene.run.world, scene.run.slot, scene.sizes
    starts = world.graph.subtask_start[first : first + len(path) + 1]
    all_work = np.add.reduceat(world.subtasks.work[starts[0] : starts[-1]], starts[:-1] - starts[0])
    rows = most_pressing(all_work, world.tasks.deadline[first : first + len(path)] - slot, count)
    tasks, dollars, path = first + rows, dollars[rows], path[rows]
    origin, sites = world.tasks.origin[tasks], np.arange(path.shape[1])
    weight = all_work[rows] / sizes.site_work
    unit = (weight * sizes.site_mwh * scene.outlook.unit)[:, None]
    moved, link_mbps = origin[:, None] != sites, world.sites.link_mbps[origin]
    mbps, allowed_slots = world.tasks.mbps[tasks, None], scene.run.state.due[tasks, None] - slot
    features = stacked(
        path.shape,
        (dollars - dollars[np.arange(len(rows)), origin, None]) / unit,
        moved * world.tasks.megabytes[tasks, None] * world.tariff.transfer_price / unit,
        moved,
        moved * mbps / np.maximum(link_mbps, 1e-9),
        scene.price,
        scene.outlook.price.mean(axis=1) / scene.outlook.unit,
        scene.backlog,
        np.maximum(0, scene.backlog - 0.6),
        scene.load[:, 0],
        # Tasks choose at once, so each is told how much work ranks above it.
        weight.cumsum()[:, None] * sizes.site_cores / sizes.spare_cores,
        (allowed_slots - np.minimum(path, allowed_slots)) / LONG_SLOTS,
        np.diff(starts)[rows, None] / 8,
    )
    options = np.broadcast_to(sites, path.shape)
    allowed = ~moved | (mbps <= link_mbps) & (path < TOO_WIDE)
    return Choice(tasks, weight, options, options, allowed, features)


def latest_starts(scene: Scene, subtasks: Ints, speed: float) -> Ints:
    """The last starts from which the descendants, at this share of full speed, keep the safety margin."""
    run, progress = scene.run, scene.run.state.progress
    due = run.state.due[run.world.subtasks.task[subtasks]]
    path = np.ceil((progress.length[subtasks] + progress.tail[subtasks]) / speed).astype(np.int64)
    latest: Ints = np.maximum(due - run.caution.margin_slots - path, run.slot)
    return latest


def _size(scene: Scene, subtasks: Ints) -> tuple[Ints, Floats]:
    """Each subtask's site, as a column, and its weight."""
    world = scene.run.world
    site = scene.run.state.schedule.site[world.subtasks.task[subtasks], None]
    return site, world.subtasks.work[subtasks] / scene.sizes.site_work


def zone_choice(scene: Scene, subtasks: Ints, latest: Ints) -> Choice:
    """Option 0 is whichever zone is least loaded when the subtask starts. The site's own zones follow."""
    world, rooms = scene.run.world, scene.run.state.rooms
    site, weight = _size(scene, subtasks)
    zone_start = world.sites.zone_start
    place = np.arange(-1, np.diff(zone_start).max())
    zone, named = zone_start[site] + place, place >= 0
    allowed = zone < zone_start[site + 1]
    zone = np.where(allowed & named, zone, AUTO)
    slack = (latest[:, None] - scene.run.slot) / LONG_SLOTS
    speed = named * (rooms.level / FULL_SPEED)[zone]
    features = stacked(
        zone.shape,
        named,
        named * (rooms.running / world.zones.cores)[zone],
        named * scene.warmth[zone],
        named * (world.zones.ghz / world.zones.ghz.max())[zone],
        speed,
        speed * slack,
        slack,
    )
    return Choice(subtasks, weight, np.broadcast_to(site, zone.shape), zone, allowed, features)


def start_choice(scene: Scene, subtasks: Ints, latest: Ints) -> Choice:
    """Starts that are evenly spaced from now, when the parents are done, to the latest."""
    run, progress = scene.run, scene.run.state.progress
    site, weight = _size(scene, subtasks)
    slack = latest[:, None] - run.slot
    wait = np.rint(slack * _START_SHARES).astype(np.int64)
    length, tail = progress.length[subtasks], progress.tail[subtasks]
    last = run.state.due[run.world.subtasks.task[subtasks]] - run.caution.margin_slots - 1
    own, later = _start_prices(scene.outlook, site[:, 0], run.slot + wait, length, last)
    # The longest chain of descendants stands for the work that waits on this start.
    waiting = (tail / length)[:, None]
    load = scene.load[site, np.minimum(wait, scene.load.shape[1] - 1)]
    features = stacked(
        wait.shape,
        own - own[:, :1],
        waiting * (later - later[:, :1]),
        wait / LONG_SLOTS,
        waiting * wait / LONG_SLOTS,
        scene.backlog[site] * wait / LONG_SLOTS,
        1 / (1 + slack - wait),
        np.minimum(waiting, 2) / (1 + slack - wait),
        load,
        np.maximum(0, load - 0.7),
        scene.backlog[site],
        scene.price[site],
    )
    allowed = np.diff(wait, prepend=-1) > 0
    return Choice(subtasks, weight, np.broadcast_to(site, wait.shape), run.slot + wait, allowed, features)


@kernel
def _start_prices(
    outlook: Outlook, site: Ints, start: Ints, length: Ints, last: Ints
) -> tuple[Floats, Floats]:
    """Over a usual price: that of each run, and the least between its end and the task's `last` slot."""
    own, later = np.empty(start.shape), np.empty(start.shape)
    for row in range(len(site)):
        for option in range(start.shape[1]):
            own[row, option] = run_price(outlook, site[row], start[row, option], length[row])
            later[row, option] = least_price(outlook, site[row], start[row, option] + length[row], last[row])
    return own / outlook.unit, later / outlook.unit

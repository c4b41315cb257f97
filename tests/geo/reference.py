"""The geo rules again, as plainly as possible and sharing no code with the product; and brute force."""

import itertools
import math
from functools import cache
from types import SimpleNamespace

import numpy as np

from schedgap.instances.geo.horizon import series_table
from schedgap.instances.geo.instance import GeoInstance
from schedgap.instances.geo.sites import all_links

DT = 0.25
FREQUENCIES = (0.6, 0.7, 0.8, 0.9, 1.0)
WEATHER = ("FMF", "MMM", "MFM", "MMF", "FMM", "FFM", "MMM")
"""Free or mechanical cooling in each slot."""


def tiny(seed):
    """Two tasks of three subtasks in all, two zones of a few fat cores, and three slots.

    Odd seeds have negative prices. In every third, the link takes one task of the two; in every fourth, a
    deadline cannot be met; in every fifth, a violation is cheap; in every seventh, there is one site.
    """
    rng = np.random.default_rng(seed)
    sites = ["a"] if seed % 7 == 6 else ["a", "b"]
    shape = (len(sites), 3)
    free = np.array([[mode == "F" for mode in WEATHER[(seed + 3 * k) % 7]] for k in range(len(sites))])
    temperature = np.where(free, rng.uniform(-15, 15, shape), rng.uniform(16, 38, shape)).round(1)
    price = rng.uniform(-80 if seed % 2 else 5, 90, shape).round()
    binding, hopeless = seed % 3 == 0, seed % 4 == 0
    price[0] += 150 * binding
    slots_of_work = rng.uniform([0.5, 0.5, 0.5], [1.0, 1.4, 2.0]).round(1)
    cores = np.array([rng.integers(1, 3), 1, 1])
    tables = {
        "settings": {
            "start": ["2000-01-01T06:00Z"],
            "slots": [3],
            "transfer_price": [0.002],
            "violation_price": [0.02 if seed % 5 == 4 else 50],
        },
        "sites": {"id": sites},
        "zones": {
            "id": ["a0", f"{sites[-1]}1"],
            "site": ["a", sites[-1]],
            "cores": [3, 2],
            "fixed_cores": [1, 0],
            "ghz": [2.0, rng.choice([2.0, 2.5])],
            "idle_kw": [1.0, 1.5],
            "peak_kw": [3.0, 4.0],
            "core_switch_kw": rng.choice([0.1, 0.6], 2),
            "frequency_switch_kw": [1.0, 2.0],
            "exchange_kw_per_k": [1.2, 0.9],
            "leak_kw_per_k": rng.choice([0.02, 0.3], 2),
            "heat_kwh_per_k": [0.45, 0.35],
            "fan_kw": [2.0, 3.0],
            "chiller_kw": rng.choice([7.0, 30.0], 2),
            "base_kw": [0.3, 0.2],
        },
        "links": all_links(sites, 100 if binding else 200),
        "tasks": {
            "id": ["t", "u"],
            "origin": ["a", "a" if binding else rng.choice(sites)],
            "arrival": [0, 0 if binding else rng.integers(2)],
            "deadline": [1 if hopeless else 3, rng.integers(2, 5)],
            "mbps": [60, 70],
            "megabytes": [2, 1],
        },
        "subtasks": {
            "id": ["t.0", "t.1", "u.0"],
            "task": ["t", "t", "u"],
            "cores": cores,
            "work": cores * 2.0 * DT * slots_of_work,
        },
        "edges": {"parent": ["t.0"], "child": ["t.1"]},
        "series": series_table(
            sites, price=price, temperature=temperature, carbon=rng.uniform(0, 800, shape).round()
        ),
    }
    return GeoInstance.from_tables(tables, f"tiny-{seed}")


def zone_slot(instance, z, t, before, running, cores, level, fan, set_point):
    """(temperature after, IT kW, cooling kW). `before` is (temperature, cores, level). Arrays broadcast."""
    zone = SimpleNamespace(**{name: column[z] for name, column in instance.zones._asdict().items()})
    room, f, outdoor = before[0], FREQUENCIES[level], instance.series.temperature[zone.site, t]
    it = cores * zone.idle_kw + (zone.fixed_cores + running * f**3) * (zone.peak_kw - zone.idle_kw)
    it = it + zone.core_switch_kw * abs(cores - before[1])
    it = it + zone.frequency_switch_kw * abs(f - FREQUENCIES[before[2]])
    gain = it + (outdoor - room) * zone.leak_kw_per_k

    def need(target):
        return gain + (room - target) * zone.heat_kwh_per_k / DT

    if outdoor <= instance.sites.free_cooling_c[zone.site]:
        removed = np.clip(need(18), 0, fan / 20 * zone.exchange_kw_per_k * np.maximum(0, room - outdoor))
        cooling = zone.fan_kw * (fan / 20) ** 3
    else:
        removed = np.clip(need(set_point), 0, zone.chiller_kw)
        cop = (0.0068 * set_point**2 + 0.0008 * set_point + 0.458) * (1 - 0.015 * (outdoor - 20))
        cooling = removed / np.maximum(1, cop) + zone.base_kw
    return room + DT / zone.heat_kwh_per_k * (gain - removed), it, cooling


def dollars(instance, objective, z, t, it, cooling):
    site = instance.zones.site[z]
    price = instance.series.price[site, t]
    if objective == "carbon":
        price += instance.tariff.carbon_price * instance.series.carbon[site, t] / 1000
    return price / 1000 * ((1 + instance.sites.aux[site]) * it + cooling) * DT


def is_safe(temperature):
    return (temperature >= 18 - 1e-6) & (temperature <= 27 + 1e-6)


def run_jobs(instance, z, starts, levels):
    """For {subtask: start} in one zone: {subtask: last slot or infinity}, and the cores held in each slot."""
    ends, running = {}, [0] * instance.slots
    for j, start in starts.items():
        left, cores, ends[j] = instance.subtasks.work[j], int(instance.subtasks.cores[j]), math.inf
        for t in range(start, instance.slots):
            running[t] += cores
            left -= cores * instance.zones.ghz[z] * FREQUENCIES[levels[t]] * DT
            if left <= 1e-9:
                ends[j] = t
                break
    return ends, running


def task_charges(instance, site, starts, ends):
    """Transfer and SLA dollars, or infinity if a link or an order is broken. `starts` may omit some."""
    tasks, total, used = instance.tasks, 0.0, {}
    for parent, child in zip(*instance.edges, strict=True):
        if child in starts and starts[child] <= ends.get(parent, math.inf):
            return math.inf
    for i in range(instance.size):
        own = np.flatnonzero(instance.subtasks.task == i).tolist()
        if any(starts.get(j, math.inf) < tasks.arrival[i] for j in own):
            return math.inf
        last = max(ends.get(j, math.inf) for j in own)
        total += instance.tariff.violation_price * (2 if last == math.inf else last >= tasks.deadline[i])
        if site[i] != tasks.origin[i]:
            total += instance.tariff.transfer_price * tasks.megabytes[i]
            key = (tasks.arrival[i], tasks.origin[i], site[i])
            used[key] = used.get(key, 0) + tasks.mbps[i]
            if used[key] > instance.sites.link_mbps[key[1:]] + 1e-6:
                return math.inf
    return total


def simulate(instance, schedule, objective="cost"):
    """A schedule's objective, or infinity if it breaks a rule."""
    starts = {j: start for j, start in enumerate(schedule.start.tolist()) if start >= 0}
    if any(instance.zones.site[schedule.zone[j]] != schedule.site[instance.subtasks.task[j]] for j in starts):
        return math.inf
    total, ends = 0.0, {}
    for z, (cores, levels, fans, set_points) in enumerate(zip(*schedule.controls, strict=True)):
        own = {j: start for j, start in starts.items() if schedule.zone[j] == z}
        own_ends, running = run_jobs(instance, z, own, levels)
        ends |= own_ends
        before = (22.0, instance.zones.cores[z], 4)
        for t in range(instance.slots):
            controls = cores[t], levels[t], fans[t], set_points[t]
            room, it, cooling = zone_slot(instance, z, t, before, running[t], *controls)
            if not is_safe(room) or instance.zones.fixed_cores[z] + running[t] > cores[t]:
                return math.inf
            total += dollars(instance, objective, z, t, it, cooling)
            before = (room, cores[t], levels[t])
    return total + task_charges(instance, schedule.site, starts, ends)


@cache
def brute_force(instance, objective="cost"):
    """The least objective over every schedule, or infinity if there is none. For `tiny` instances."""
    zones, slots = range(len(instance.zone_ids)), range(instance.slots)

    @cache
    def histories(z, past):
        """The temperature, cores and cost after every safe choice of cores and cooling for these slots.

        `past` holds (running cores, level) for each slot. Equal states keep only their least cost.
        """
        if not past:
            return np.array([22.0]), instance.zones.cores[z : z + 1], np.zeros(1)
        t, (running, level) = len(past) - 1, past[-1]
        room, cores_before, cost = (column[:, None, None] for column in histories(z, past[:-1]))
        cores = np.arange(instance.zones.fixed_cores[z] + running, instance.zones.cores[z] + 1)[:, None]
        before = (room, cores_before, past[-2][1] if t else 4)
        room, it, cooling = zone_slot(
            instance, z, t, before, running, cores, level, np.arange(21), np.arange(18, 28)
        )
        cost, safe = cost + dollars(instance, objective, z, t, it, cooling), is_safe(room)
        if t == slots[-1]:
            return None, None, cost.min(initial=math.inf, where=safe, keepdims=True)
        room, cores, cost = (np.broadcast_to(each, safe.shape)[safe] for each in (room, cores, cost))
        order = np.argsort(cost)
        kept = order[np.unique((room.round(11) + 100 * cores)[order], return_index=True)[1]]
        return room[kept], cores[kept], cost[kept]

    @cache
    def outcomes(z, starts):
        """The zone's least energy cost for each way in which its subtasks can end."""
        least = {}
        for levels in itertools.product(range(5), repeat=instance.slots):
            ends, running = run_jobs(instance, z, dict(starts), levels)
            if instance.zones.fixed_cores[z] + max(running) <= instance.zones.cores[z]:
                cost = histories(z, tuple(zip(running, levels, strict=True)))[2].item()
                least[tuple(ends.items())] = min(cost, least.get(tuple(ends.items()), math.inf))
        return least.items()

    best = math.inf
    for site in itertools.product(range(len(instance.site_ids)), repeat=instance.size):
        places = [
            [None, *((z, t) for z in zones for t in slots if instance.zones.site[z] == site[i])]
            for i in instance.subtasks.task
        ]
        for choice in itertools.product(*places):
            placed = {j: place for j, place in enumerate(choice) if place}
            starts = {j: t for j, (_, t) in placed.items()}
            if task_charges(instance, site, starts, starts) == math.inf:
                continue  # it breaks a rule even if each subtask takes one slot
            by_zone = [outcomes(z, tuple((j, t) for j, (at, t) in placed.items() if at == z)) for z in zones]
            for outcome in itertools.product(*by_zone):
                ends = dict(pair for pairs, _ in outcome for pair in pairs)
                best = min(
                    best, sum(cost for _, cost in outcome) + task_charges(instance, site, starts, ends)
                )
    return best

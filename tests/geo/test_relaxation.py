"""The bound against brute force: as a whole, and each of its parts at any prices."""

import itertools
import math
import os

import numpy as np
import pytest

import schedgap as sg
from schedgap.simulation.geo.world import world_of
from schedgap.solvers.geo.outlook import Outlook
from schedgap.solvers.geo.relaxation import runs
from schedgap.solvers.geo.relaxation.ascent import Ascent, first_guess
from schedgap.solvers.geo.relaxation.cores import switch_cores
from schedgap.solvers.geo.relaxation.lagrangian import Multipliers, Relaxation
from schedgap.solvers.geo.relaxation.rooms import corners_of
from tests.geo.cases import changed, small
from tests.geo.reference import DT, FREQUENCIES, brute_force, is_safe, tiny, zone_slot

TINY_CASES = int(os.environ.get("SCHEDGAP_TINY_CASES", 28))
"""Brute force is slow, so set this to some hundreds after a change to the relaxation or the rules."""


def relaxed(instance, objective="cost"):
    return Relaxation(Outlook.of(world_of(instance, objective)))


def shaken(prices, size, rng):
    power, rent, warmth, link = (
        part + size * (np.abs(part).mean() + 1e-5) * rng.standard_normal(part.shape) for part in prices
    )
    return Multipliers(power, np.maximum(0, rent), warmth, np.maximum(0, link))


@pytest.mark.parametrize("seed", range(TINY_CASES))
def test_no_multipliers_pass_the_optimum(seed):
    instance, objective, rng = (
        tiny(seed),
        ("cost", "cost", "carbon")[seed // 2 % 3],
        np.random.default_rng(seed),
    )
    relaxation, optimum = relaxed(instance, objective), brute_force(instance, objective)
    if relaxation.is_infeasible:
        assert optimum == math.inf
        return
    ascent = Ascent(relaxation)
    for _ in range(200):
        ascent.step()
    assert ascent.bound <= optimum
    for size in np.geomspace(1e-3, 1e3, 13):
        assert relaxation.value(shaken(ascent.best, size, rng)).bound <= optimum


def one_task(seed):
    """Up to four subtasks in any DAG, two sites, three unlike zones and seven slots."""
    rng = np.random.default_rng(seed)
    count = rng.integers(1, 5)
    edges = [pair for pair in itertools.combinations(range(count), 2) if rng.random() < 0.5]
    cores, tables = rng.integers(1, 4, count), sg.generate("geo", tasks=1, sites=2, slots=7, zones=1).tables()
    sites = tables["sites"]["id"].tolist()
    tables |= {
        "zones": {"site": [sites[0], *sites], "cores": [3, 2, 2], "fixed_cores": [0] * 3, "ghz": [2, 2.5, 3]},
        "subtasks": {
            "id": list("abcd"[:count]),
            "task": ["t0"] * count,
            "cores": cores,
            "work": cores * 2 * DT * rng.uniform(0.3, 2.4, count).round(1),
        },
        "edges": {"parent": ["abcd"[a] for a, _ in edges], "child": ["abcd"[b] for _, b in edges]},
    }
    return changed(
        tables,
        settings={"violation_price": [rng.choice([0, 0.02, 50])]},
        tasks={
            "arrival": [rng.integers(2)],
            "deadline": [rng.integers(2, 9)],
            "mbps": [rng.choice([60, 160])],
        },
    )


def runs_of(instance, core_price, subtask, site):
    """{(start, stop): least cost} over all zones and levels. A run that never ends stops at infinity."""
    cores, work, least = instance.subtasks.cores[subtask], instance.subtasks.work[subtask], {}

    def go_on(zone, start, slot, left, cost):
        if left <= 1e-9 or slot == instance.slots:
            key = start, slot if left <= 1e-9 else math.inf
            least[key] = min(cost, least.get(key, math.inf))
            return
        for level, frequency in enumerate(FREQUENCIES):
            done = cores * instance.zones.ghz[zone] * frequency * DT
            go_on(zone, start, slot + 1, left - done, cost + cores * core_price[zone, level, slot])

    for zone in np.flatnonzero((instance.zones.site == site) & (instance.zones.cores >= cores)):
        for start in range(instance.tasks.arrival[0], instance.slots):
            go_on(zone, start, start, work, 0.0)
    return least | {(math.inf, math.inf): 0.0}


def least_task_cost(instance, core_price, link_price):
    tasks, (parents, children), least = instance.tasks, instance.edges, math.inf
    for site in range(2):
        entry = 0.0
        if site != tasks.origin[0]:
            if tasks.mbps[0] > instance.sites.link_mbps[tasks.origin[0], site]:
                continue
            toll = link_price[tasks.arrival[0], tasks.origin[0], site]
            entry = instance.tariff.transfer_price * tasks.megabytes[0] + toll * tasks.mbps[0]
        options = [runs_of(instance, core_price, each, site) for each in range(len(instance.subtask_ids))]
        start, stop = (np.ix_(*([key[side] for key in each] for each in options)) for side in range(2))
        cost = sum(np.ix_(*(list(each.values()) for each in options)))
        for parent, child in zip(parents, children, strict=True):
            cost = np.where(stop[parent] <= start[child], cost, math.inf)
        last = np.max(np.broadcast_arrays(*stop), axis=0)
        violations = np.where(last == math.inf, 2, last > tasks.deadline[0])
        least = min(least, entry + (cost + instance.tariff.violation_price * violations).min())
    return least


@pytest.mark.parametrize("seed", range(200))
def test_a_task_is_never_charged_more_than_its_best_schedule(seed, monkeypatch):
    is_cut, is_negative = seed % 5 == 4, seed % 2
    if is_cut:
        monkeypatch.setattr(runs, "_MOST_ENTRIES", 300)
    instance, rng = one_task(seed), np.random.default_rng(seed)
    relaxation, shape = relaxed(instance), (3, instance.slots)
    power, rent = rng.uniform(-0.5 * is_negative, 0.5, shape), rng.uniform(0, 0.004, shape)
    prices = Multipliers(power, rent, np.zeros(shape), rng.uniform(0, 1e-4, (instance.slots, 2, 2)))
    core_price = power[:, None] * 0.018 * np.array(FREQUENCIES)[:, None] ** 3 + rent[:, None]
    exact = least_task_cost(instance, core_price[relaxation.outlook.kind], prices.link)
    charged = relaxation.tasks(prices)[0].item()
    assert charged <= exact + 1e-12
    if not is_cut and not is_negative and np.diff(instance.graph.parent_start).max() <= 1:
        assert charged == pytest.approx(exact, abs=1e-12)


@pytest.mark.parametrize("seed", range(200))
def test_no_state_of_a_room_is_cheaper_than_its_corners(seed):
    instance, rng, zone, slot = tiny(seed), np.random.default_rng(seed), seed % 2, seed % 3
    zones, outdoor_c = instance.zones, instance.series.temperature[instance.zones.site[zone], slot]
    kinds = Outlook.of(world_of(instance)).kinds
    corners = corners_of(
        kinds, int(np.flatnonzero(kinds.cores == zones.cores[zone])[0]), outdoor_c, outdoor_c <= 15, np.nan
    )
    states, fixed = [], zones.fixed_cores[zone]
    for level, level_before in (*rng.integers(5, size=(3, 2)), (4, 0)):
        before = rng.uniform(16, 29, 3000).clip(18, 27)
        cores, cores_before = rng.integers(fixed, zones.cores[zone], (2, 3000), endpoint=True)
        running, fan, set_point = rng.integers(
            [[0], [0], [18]], [cores - fixed + 1, [21] * 3000, [28] * 3000]
        )
        after, it_kw, cooling_kw = zone_slot(
            instance, zone, slot, (before, cores_before, level_before), running, cores, level, fan, set_point
        )
        states.append(np.column_stack([before, it_kw, after, cooling_kw])[is_safe(after)])
    prices = rng.standard_normal((4, 30))
    least = (corners @ prices).min(axis=0, initial=math.inf)
    assert (least <= (np.concatenate(states) @ prices).min(axis=0, initial=math.inf) + 1e-9).all()


def test_all_cores_doing_alike_is_best_at_prices_of_any_sign():
    rng = np.random.default_rng(0)
    on_cost, switch_cost, on = *rng.standard_normal((2, 300, 5)), np.empty((300, 5))
    switch_cores(on_cost, switch_cost, on)
    found = 3 * (on_cost * on + switch_cost * np.abs(np.diff(on, prepend=1))).sum(axis=1)
    paths = np.array(list(itertools.product(range(4), repeat=5)))
    costs = paths @ on_cost.T + np.abs(np.diff(paths, prepend=3)) @ switch_cost.T
    np.testing.assert_allclose(found, costs.min(axis=0), atol=1e-12)


def test_the_slope_is_a_supergradient():
    relaxation, rng = relaxed(small(season="winter")), np.random.default_rng(0)
    points = [shaken(first_guess(relaxation.outlook), size, rng) for size in (0, 0.001, 0.01, 0.1, 1)]
    for here, there in itertools.permutations(points, 2):
        value = relaxation.value(here)
        rise = sum((slope * (b - a)).sum() for slope, a, b in zip(value.slope, here, there, strict=True))
        assert relaxation.value(there).bound <= value.bound + rise + 1e-6

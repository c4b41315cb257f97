import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import schedgap as sg

from .reference import allowed, finish_times, make, tiny

seeds = st.integers(0, 10**6)


def any_schedule(instance, seed):
    rng = np.random.default_rng(seed)
    machines = [rng.choice(np.flatnonzero(row)) for row in instance.eligible()]
    return sg.BotSchedule.from_assignment(instance, machines, priority=rng.random(instance.size))


def test_an_example_worked_on_paper():
    instance = make([(0, 4, 1, 2), (0, 2, 1, 2), (1, 3, 1, 9), (10, 0, 1, 0)], [(2, 1), (1, 1)])
    verdict = sg.evaluate(instance, sg.BotSchedule([1, 0, 2, 3], [0, 0, 0, 1]))
    assert verdict.series["response"].tolist() == [3, 1, 3.5, 0]
    assert verdict.series["wait"].tolist() == [1, 0, 2, 0]
    expected = {
        "art": 1.875,
        "sr": 0.75,
        "missed": 1,
        "wait_mean": 0.75,
        "makespan": 10,
        "utilisation": 0.225,
    }
    assert {name: verdict.metrics[name] for name in expected} == expected


@given(seeds)
def test_it_agrees_with_the_plain_simulator(seed):
    instance = tiny(seed, most_tasks=40, most_machines=5)
    schedule = any_schedule(instance, seed)
    verdict = sg.evaluate(instance, schedule)
    response = np.array(finish_times(instance, schedule)) - instance.tasks.arrival
    assert verdict.series["response"] == pytest.approx(response, abs=1e-12)
    assert verdict.metrics["sr"] == np.mean(response <= instance.tasks.deadline + 1e-9)
    assert verdict.series["wait"].min() >= 0
    for name, values in verdict.series.items():
        reported = [verdict.metrics[f"{name}_{part}"] for part in ("p50", "p95", "p99", "max")]
        assert reported == pytest.approx(np.percentile(values, [50, 95, 99, 100]))


@given(seeds)
def test_eligibility_follows_the_rules(seed):
    instance = tiny(seed)
    for (task, machine), eligible in np.ndenumerate(instance.eligible()):
        assert eligible == allowed(instance, task, machine)


@given(seeds, st.sampled_from([(1, 2.0**31), (1024, 0), (1 / 64, 5)]))
def test_shifting_or_scaling_time_changes_nothing_else(seed, change):
    scale, shift = change
    tables = tiny(seed, most_tasks=20).tables()
    tables["tasks"]["arrival"] = np.floor(tables["tasks"]["arrival"] * 16) / 16
    instance = sg.BotInstance.from_tables(tables)
    for table, column in (("tasks", "arrival"), ("machines", "down_from")):
        tables[table][column] = tables[table][column] * scale + shift
    for column in ("length", "deadline"):
        tables["tasks"][column] = tables["tasks"][column] * scale
    before, after = sg.solve(instance, "mct"), sg.solve(sg.BotInstance.from_tables(tables), "mct")
    assert after.metrics["art"] == before.metrics["art"] * scale
    assert after.metrics["sr"] == before.metrics["sr"]


@pytest.mark.parametrize(
    ("tasks", "machines", "rule", "subject"),
    [
        ([0, 1], [0, 0], "missing", "t2"),
        ([0, 1, 2, 2], [0, 0, 0, 0], "duplicate", "t2"),
        ([0, 1, 2], [0, 1, 0], "memory", "t1"),
        ([0, 1, 2], [0, 0, 1], "machine-down", "t2"),
        ([0, 2, 1], [0, 0, 0], "overtaking", "t1"),
        ([0, 1, 2], [0, 0, 2], "unknown-machine", "t2"),
        ([0, 1, 2], [-1, 0, 0], "unknown-machine", "t0"),
        ([0, 1, 2, 10**9], [0, 0, 0, 0], "unknown-task", "1000000000"),
    ],
)
def test_each_broken_rule_is_named(tasks, machines, rule, subject):
    instance = make([(0, 1, 1, 9), (0, 1, 4, 9), (5, 1, 1, 9)], [(1, 4), (1, 2, 5)])
    verdict = sg.evaluate(instance, sg.BotSchedule(tasks, machines))
    assert [violation[:2] for violation in verdict.violations] == [(rule, subject)]
    assert not verdict.metrics


def test_indices_are_never_rounded():
    with pytest.raises(sg.InputError, match="whole numbers"):
        sg.BotSchedule([0, 1], [0, 0.5])

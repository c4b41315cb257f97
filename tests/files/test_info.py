import json

import numpy as np
import pytest

import schedgap as sg

MACHINES = {"speed": [100, 100], "memory": [1, 8]}


def facts(machines=MACHINES, **columns):
    tasks = {"arrival": [0, 0, 10], "length": 100, "memory": 1, "deadline": 5} | columns
    return sg.info(sg.from_frames("bot", tasks=tasks, machines=machines))


def test_size_and_load():
    found = facts()
    assert (found["tasks"], found["batches"], found["load"], found["warnings"]) == (3, 2, 0.15, [])
    assert facts(memory=8)["tightest_tier"] == {"memory_mb": 8, "machines": 1, "load": 0.3}
    assert facts(MACHINES | {"down_from": [5, None]})["load"] == 0.2
    assert facts(arrival=[4, 4, 4])["load"] is None


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({"length": 1000, "deadline": 99}, "overload: the work is 1.5 times"),
        ({"length": 400, "memory": [8, 8, 8]}, "overload: tasks that fit only the 1 machines with 8 MB"),
        ({"deadline": [5, 0.9, 1]}, "miss their deadline even on an idle machine: 1 of 3 (t1)"),
        ({"memory": 2}, "machines that can take no task: 1 of 2 (vm0)"),
        ({"machines": MACHINES | {"down_from": [0, None]}}, "machines that can take no task: 1 of 2 (vm0)"),
        ({"arrival": [0, 0, 10_000]}, "almost always idle"),
        ({"arrival": np.arange(9), "deadline": np.arange(9) + 2}, "like clock times"),
    ],
)
def test_what_looks_wrong(changes, warning):
    assert warning in facts(**changes)["warnings"][0]


def test_the_command_describes_a_knapsack(cli):
    items = {"weight": [2, 30], "profit": [1, 1]}
    sg.save(sg.from_frames("knapsack", items=items, knapsacks={"capacity": [1, 15]}), "k.json")
    found = json.loads(cli("info", "k.json", "--json").out)
    assert found["load"] == 2
    assert found["warnings"] == [
        "items that fit no knapsack: 1 of 2 (1)",
        "knapsacks that no item fits: 1 of 2 (0)",
    ]
    assert found["warnings"][0] in cli("info", "k.json").out

"""`fga` and `pso`."""

import itertools
import multiprocessing
import random
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import schedgap as sg
from schedgap.solvers.bot.batch_search import FitnessOptions

from .reference import allowed, finish_times, make, tiny

both = pytest.mark.parametrize("method", ["fga", "pso"])
QUICK = {"population": 10, "generations": 5}


def rows(result):
    return result.schedule.task.tolist(), result.schedule.machine.tolist()


def paper_fitness(instance, schedule):
    weight, tasks, total = FitnessOptions().weight, instance.tasks, 0
    for task, finish in enumerate(finish_times(instance, schedule)):
        response = finish - tasks.arrival[task]
        duration = tasks.length[task] / instance.machines.speed[schedule.machine_of[task]]
        total += weight * (duration / response if response else 1)
        total += (1 - weight) * (response <= tasks.deadline[task] + 1e-9)
    return total


@both
@given(seed=st.integers(0, 10_000))
def test_schedules_are_feasible(method, seed):
    assert sg.solve(tiny(seed), method, seed=seed, **QUICK).status == "feasible"


@both
@pytest.mark.parametrize("seed", range(8))
def test_reaches_the_best_fitness_of_a_tiny_batch(method, seed):
    instance = tiny(seed, most_tasks=4, one_batch=True)
    tasks, fleet = range(instance.size), range(len(instance.machine_ids))
    best = max(
        paper_fitness(instance, sg.BotSchedule.from_assignment(instance, machines, priority))
        for machines in itertools.product(*([m for m in fleet if allowed(instance, t, m)] for t in tasks))
        for priority in itertools.permutations(tasks)
    )
    assert paper_fitness(instance, sg.solve(instance, method).schedule) == pytest.approx(best)


@both
def test_the_weight_trades_waiting_for_deadlines(method):
    instance = make([(0, 1, 0, 9), (0, 5, 0, 5)], [(1, 1)])
    assert sg.solve(instance, method, weight=1).metrics["sr"] == 0.5
    assert sg.solve(instance, method, weight=0).metrics["sr"] == 1


@both
def test_the_seed_decides_and_global_random_state_is_left_alone(method):
    instance = sg.generate("bot", tasks=40)
    before = random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]  # noqa: NPY002
    first, other = (rows(sg.solve(instance, method, seed=seed, **QUICK)) for seed in (1, 2))
    assert before == (random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2])  # noqa: NPY002
    random.random()
    assert first == rows(sg.solve(instance, method, seed=1, **QUICK)) != other


def test_a_spawned_worker_gives_the_same_schedules():
    instance = sg.generate("bot", tasks=40)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for method in ("fga", "pso"):
            here = sg.solve(instance, method, **QUICK)
            assert rows(pool.submit(sg.solve, instance, method, **QUICK).result(timeout=120)) == rows(here)


@both
def test_a_spent_time_limit_leaves_one_generation_for_each_batch(method):
    instance = sg.generate("bot", tasks=40)
    result = sg.solve(instance, method, time_limit=0, generations=10**9)
    assert result.status == "feasible"
    assert result.details["evaluations"] == 50 * (len(instance.batch_start) - 1)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import schedgap as sg

from .reference import make, tiny

seeds = st.integers(0, 10**6)


def first_least(values):
    return int(np.flatnonzero(np.asarray(values) <= min(values) + 1e-9)[0])


def textbook(name):
    """Each heuristic as its definition reads, as a user's policy."""

    def policy(batch, machines):
        wait, left, chosen, order = machines.wait.copy(), list(range(len(batch.length))), {}, []
        while left:
            ends = np.where(machines.eligible, wait + batch.length[:, None] / machines.speed, np.inf)
            best, second = np.sort(np.c_[ends, np.full(len(ends), np.inf)])[left, :2].T
            rank = {"min-min": best, "max-min": -best, "sufferage": best - second}.get(name, left)
            task = left.pop(first_least(rank))
            machine = first_least(ends[task])
            if name == "olb":
                waits = np.where(machines.eligible[task], wait, np.inf)
                machine = np.where(waits <= waits.min() + 1e-9, machines.speed, 0).argmax()
            wait[machine], chosen[task] = ends[task, machine], machine
            order.append(task)
        return [chosen[task] for task in sorted(chosen)], order

    return policy


@pytest.mark.parametrize("name", ["mct", "olb", "min-min", "max-min", "sufferage"])
@given(seed=seeds)
def test_a_compiled_heuristic_follows_its_definition(name, seed):
    instance = tiny(seed, most_tasks=25, most_machines=5)
    ours, plain = sg.solve(instance, name).schedule, sg.solve(instance, textbook(name)).schedule
    assert (ours.task.tolist(), ours.machine.tolist()) == (plain.task.tolist(), plain.machine.tolist())


def test_round_robin_passes_over_machines_that_cannot_take_the_task():
    instance = make([(0, 1, memory, 1) for memory in (1, 2, 1, 1, 1)], [(1, 2), (1, 1), (1, 2)])
    assert sg.solve(instance, "round-robin").schedule.machine.tolist() == [0, 2, 0, 1, 2]


def test_random_is_seeded_and_even_among_eligible_machines():
    instance = make([(0, 1, 2, 1)] * 2000, [(1, 2), (1, 1), (1, 2)])
    first, again, other = (sg.solve(instance, "random", seed=seed).schedule.machine for seed in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()
    assert np.bincount(first).tolist() == pytest.approx([1000, 0, 1000], abs=80)

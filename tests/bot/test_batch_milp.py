import itertools

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import schedgap as sg
from schedgap.simulation.bot.online import observe
from tests.bot.reference import brute_force, make, tiny


def responses(batch, machines, machine_of, order):
    wait, response = list(machines.wait), np.empty(len(order))
    for task in order:
        wait[machine_of[task]] += batch.length[task] / machines.speed[machine_of[task]]
        response[task] = wait[machine_of[task]]
    return response


def late_and_total(batch, machines, machine_of, order):
    response = responses(batch, machines, machine_of, order)
    return int((response > batch.deadline + 1e-9).sum()), response.sum()


def every_outcome(batch, machines):
    return [
        late_and_total(batch, machines, machine_of, order)
        for machine_of in itertools.product(*map(np.flatnonzero, machines.eligible))
        for order in itertools.permutations(range(len(batch.length)))
    ]


def replay(instance, schedule):
    """Each batch as the policy saw it, with what the schedule did."""
    seen = []

    def follow(batch, machines):
        first = sum(len(each[0].length) for each in seen)
        rows = slice(first, first + len(batch.length))
        placements = schedule.machine_of[rows], schedule.task[rows] - first
        seen.append((batch, machines, placements))
        return placements

    sg.solve(instance, follow)
    return seen


@pytest.mark.parametrize(("objective", "enumerate_"), [("art", True), ("sr", True), ("sr", False)])
def test_each_batch_is_optimal_for_the_queues_that_it_finds(objective, enumerate_):
    ways = set()
    for seed in range(120):
        instance = tiny(seed, most_tasks=5)
        result = sg.solve(instance, "batch-milp", objective=objective, enumerate=enumerate_)
        ways |= set(result.details)
        for batch, machines, placements in replay(instance, result.schedule):
            late, total = late_and_total(batch, machines, *placements)
            outcomes = every_outcome(batch, machines)
            if objective == "art":
                assert total == pytest.approx(min(each for _, each in outcomes)), seed
            else:
                assert late == min(outcomes)[0], seed
                assert not enumerate_ or total == pytest.approx(min(outcomes)[1]), seed
    assert "batches_unproven" not in ways
    assert ("batches_solver" in ways) == (not enumerate_)


def test_the_trimmed_assignment_problem_has_the_full_ones_optimum():
    for seed in range(10):
        instance = sg.generate("bot", tasks=60, batch_size=500, machines=5, fleet="random", seed=seed)
        run_s = np.where(
            instance.eligible(), instance.tasks.length[:, None] / instance.machines.speed, np.inf
        )
        cost = np.hstack([k * run_s for k in range(1, 61)])
        best = cost[linear_sum_assignment(cost)].mean()
        assert sg.solve(instance, "batch-milp").objective == pytest.approx(best)


def test_later_tasks_do_not_change_earlier_decisions():
    instance = sg.generate("bot", tasks=80, batch_size=8, deadline=0.9, seed=2)
    cut, tables = instance.batch_start[5], instance.tables()
    tables["tasks"]["length"] = np.where(np.arange(80) < cut, instance.tasks.length, 999)
    one, other = (
        sg.solve(each, "batch-milp", objective="sr").schedule
        for each in (instance, sg.BotInstance.from_tables(tables))
    )
    assert (one.task[:cut] == other.task[:cut]).all()
    assert (one.machine[:cut] == other.machine[:cut]).all()


@pytest.mark.parametrize(("tasks", "time_limit"), [(1200, None), (30, 0)])
def test_a_batch_past_a_limit_is_placed_and_reported(tasks, time_limit):
    instance = sg.generate("bot", tasks=tasks, batch_size=1e6)
    result = sg.solve(instance, "batch-milp", time_limit=time_limit)
    assert result.details == {"batches_unproven": 1}
    assert result.objective < sg.solve(instance, "mct").objective


def test_on_one_batch_the_reductions_optimum_is_the_milps_sr():
    for seed in range(100):
        instance = tiny(seed, most_tasks=6, one_batch=True, one_deadline=True)
        batch, machines = observe(instance, 0, np.zeros(len(instance.machine_ids)))
        packed = sg.solve(sg.batch_to_knapsack(batch, machines), "milp")
        assert packed.status == "optimal"
        sr = packed.objective / instance.size
        assert sr == sg.solve(instance, "milp", objective="sr").objective == brute_force(instance)["sr"]
        late, _ = late_and_total(
            batch, machines, *sg.knapsack_to_placements(batch, machines, packed.schedule)
        )
        assert late == instance.size - packed.objective


def test_capacities_and_a_machine_that_is_busy_past_the_deadline():
    instance = make([(0, 0, 1, 2), (0, 3, 1, 2)], [(4, 1), (5, 1), (6, 1)])
    knapsack = sg.batch_to_knapsack(*observe(instance, 0, np.array([0.5, 2, 2.1])))
    assert knapsack.capacity == pytest.approx([6, 0, 0], abs=1e-7)
    assert knapsack.eligible.tolist() == [[True, True, False]] * 2


def test_the_reduction_refuses_unequal_deadlines_and_packings_that_do_not_fit():
    with pytest.raises(sg.InputError, match="one deadline"):
        sg.batch_to_knapsack(*observe(make([(0, 1, 1, 2), (0, 1, 1, 3)], [(1, 1)]), 0, np.zeros(1)))
    with pytest.raises(sg.InputError, match="capacity"):
        sg.knapsack_to_placements(
            *observe(make([(0, 5, 1, 2)], [(1, 1)]), 0, np.zeros(1)), sg.Packing([0], [0])
        )

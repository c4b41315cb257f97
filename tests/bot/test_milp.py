import numpy as np
import pytest

import schedgap as sg
from schedgap.formulations.bot import formulate
from schedgap.simulation.bot.workload import whole_instance
from schedgap.solvers.bot.polish import polish
from schedgap.solvers.clock import Clock
from schedgap.solvers.mip.driver import solve_mip
from schedgap.solvers.mip.settings import SolverSettings
from tests.bot.reference import brute_force, make, tiny


def assert_solved(instance, best):
    for objective, sign in (("art", 1), ("sr", -1)):
        result = sg.solve(instance, "milp", objective=objective)
        assert result.status == "optimal"
        assert result.objective == pytest.approx(best[objective], rel=1e-6, abs=0)
        assert sign * (result.bound - best[objective]) <= 1e-12 * best[objective]


def with_times(instance, change):
    tables = instance.tables()
    for table, column in [
        ("tasks", "arrival"),
        ("tasks", "length"),
        ("tasks", "deadline"),
        ("machines", "down_from"),
    ]:
        tables[table][column] = change(column, tables[table][column])
    return sg.BotInstance.from_tables(tables)


@pytest.mark.parametrize("first_seed", range(0, 200, 50))
def test_milp_agrees_with_brute_force(first_seed):
    for seed in range(first_seed, first_seed + 50):
        instance = tiny(seed, most_tasks=6)
        assert_solved(instance, brute_force(instance))


def test_the_sr_model_finds_the_optimum_without_a_start():
    for seed in range(200, 230):
        instance = tiny(seed, most_tasks=6)
        outcome = solve_mip(formulate(instance, "sr"), None, SolverSettings(), Clock(30))
        assert (
            sg.evaluate(instance, outcome.schedule).metrics["sr"]
            == outcome.bound
            == brute_force(instance)["sr"]
        )


@pytest.mark.parametrize("factor", [2.0**-30, 2.0**40])
def test_any_scale_of_time(factor):
    for seed in range(12):
        instance = with_times(tiny(seed, most_tasks=6), lambda _, times: times * factor)
        assert_solved(instance, brute_force(instance))


def test_arrivals_in_epoch_seconds():
    for seed in range(12):
        instance = with_times(tiny(seed, most_tasks=6), lambda _, times: np.round(times * 8) / 8)
        late = with_times(instance, lambda name, times: times + 1.7e9 * (name in ("arrival", "down_from")))
        assert_solved(late, brute_force(instance))


@pytest.mark.parametrize(("excess", "sr"), [(5e-10, 1), (2e-9, 0.5), (5e-8, 0.5), (5e-7, 0.5)])
@pytest.mark.parametrize(("arrival", "deadline"), [(0, 2), (0.5, 1.5)])
def test_a_deadline_missed_by_less_than_the_solvers_tolerance(excess, sr, arrival, deadline):
    instance = make([(0, 1, 1, 2), (arrival, 1 + excess, 1, deadline)], [(1, 1)])
    result = sg.solve(instance, "milp", objective="sr")
    assert (result.objective, result.bound) == (sr, sr)


def test_lengths_twelve_orders_of_magnitude_apart():
    """With these as coefficients, presolve took a worse schedule for the optimum."""
    tasks = [
        (1.86499050884075, 1052721555.6405034, 3, 1),
        (1.86499050884075, 4553.24802594479, 2, 1),
        (1.86499050884075, 0.002444010305022945, 0, 1),
        (1.86499050884075, 4097845.2949272366, 3, 1),
        (2.8998280764759925, 0.21825239247955763, 0, 1),
    ]
    instance = make(tasks, [(2.0, 4.0), (2e-06, 4.0)])
    assert_solved(instance, brute_force(instance))


def test_a_long_task_goes_first_when_it_is_due_first():
    assert sg.solve(make([(0, 1, 1, 3), (0, 2, 1, 2)], [(1, 1)]), "milp", objective="sr").objective == 1


def test_sr_ties_go_to_low_art():
    instance = make([(0, length, 1, 100) for length in (4, 1, 3, 2)], [(1, 1), (2, 1)])
    result = sg.solve(instance, "milp", objective="sr")
    assert result.metrics["art"] == pytest.approx(brute_force(instance)["art"])


def test_polishing_never_harms_and_often_helps():
    helped = 0
    for seed in range(100):
        instance = tiny(seed)
        before = sg.solve(instance, "random", seed=seed)
        after = sg.evaluate(instance, polish(whole_instance(instance), before.schedule, Clock())).metrics
        old, new = ((each["missed"], each["art"]) for each in (before.metrics, after))
        assert new <= old
        helped += new < old
    assert helped > 50


@pytest.mark.parametrize("objective", ["art", "sr"])
def test_without_time_it_is_as_good_as_the_best_list_heuristic(objective):
    instance = sg.generate("bot", tasks=200, batch_size=14, seed=3)
    result = sg.solve(instance, "milp", objective=objective, time_limit=0)
    sign = 1 if objective == "art" else -1
    for method in ("mct", "olb", "min-min", "max-min", "sufferage"):
        assert sign * result.objective <= sign * sg.solve(instance, method, objective=objective).objective
    assert result.bound is not None


@pytest.mark.parametrize(("objective", "tasks"), [("art", 10_000), ("sr", 20_000), ("art", 500_000)])
def test_past_the_size_limit_it_names_the_oracle(objective, tasks):
    with pytest.raises(sg.InputError, match=r"past its limit.*oracle"):
        sg.solve(sg.generate("bot", tasks=tasks), "milp", objective=objective)

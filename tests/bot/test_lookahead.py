import signal
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

import schedgap as sg
from schedgap.learners.bot.lookahead.experience import episode, play
from schedgap.learners.bot.lookahead.policy import Lookahead
from schedgap.learners.bot.lookahead.value import FIRST_TERMS, STEPS, backlog_cost, fixed_price, integrate
from schedgap.learners.policy_file import read_tensors, shipped_policy, write_tensors

from .reference import brute_force, make, tiny

NO_PRICE = {"backlog": "fixed", "fixed_weight": 0}
SHIPPED = shipped_policy("bot", "lookahead")
SMALL = {"environments": 1, "units": 16, "minibatch": 64}


def rebuilt(instance, tasks=(), machines=()):
    tables = instance.tables()
    return sg.BotInstance.from_tables(
        {"tasks": tables["tasks"] | dict(tasks), "machines": tables["machines"] | dict(machines)}
    )


def mean(instances, method, metric="art", **options):
    return np.mean([sg.solve(instance, method, **options).metrics[metric] for instance in instances])


@given(st.integers(0, 10_000), st.sampled_from([{}, {"backlog": "fixed"}, {"objective": "sr"}]))
def test_schedules_are_feasible(seed, options):
    assert sg.solve(tiny(seed), "lookahead", **options).status == "feasible"


@pytest.mark.parametrize("length", [0, 1e-30, 1e-15, 1e15])
@pytest.mark.parametrize("gap", [5e-324, 1, 1e13])
def test_extreme_numbers_still_give_a_schedule(length, gap):
    tasks = [(gap * (task // 3), length, task % 2, task % 3) for task in range(30)]
    assert sg.solve(make(tasks, [(1, 0), (1e-15, 1), (1e15, 1, 4 * gap)]), "lookahead").status == "feasible"


@pytest.mark.parametrize("seed", range(12))
def test_a_lone_tiny_batch_is_solved_exactly(seed):
    instance = tiny(seed, most_tasks=5, one_batch=True)
    assert sg.solve(instance, "lookahead", late_weight=0).objective == pytest.approx(
        brute_force(instance)["art"]
    )


@pytest.mark.parametrize("size", [32, 33, 150])
def test_windows_come_close_to_the_best_assignment(size):
    instance = sg.generate("bot", tasks=size, batch_size=1e6, fleet="random")
    duration = np.where(instance.eligible(), instance.tasks.length[:, None] / instance.machines.speed, np.inf)
    cost = (duration[:, :, None] * np.arange(1, size + 1)).reshape(size, -1)
    best = cost[linear_sum_assignment(cost)].mean()
    assert sg.solve(instance, "lookahead", late_weight=0).objective == pytest.approx(best, rel=0.005)


def test_the_late_weight_buys_deadlines():
    instance = make([(0, 2, 0, 9), (0, 4, 0, 2)], [(2, 1), (0.8, 1)])
    assert sg.solve(instance, "lookahead", late_weight=0).metrics["missed"] == 1
    assert sg.solve(instance, "lookahead").metrics["missed"] == 0


def test_the_cost_of_a_backlog_is_the_integral_of_its_price():
    prices = integrate(np.arange(1.0, STEPS + 1)[None], 25.0)
    # With a span of 25 s, step k starts at k * k seconds.
    assert [backlog_cost(prices, 0, backlog) for backlog in (0, 1, 4, 6)] == pytest.approx([0, 1, 7, 13])
    assert backlog_cost(prices, 0, 1001) - backlog_cost(prices, 0, 1000) == pytest.approx(STEPS)


@pytest.mark.parametrize("cut", [1, 7, 15])
def test_the_future_never_changes_earlier_decisions(cut):
    instance = sg.generate("bot", tasks=200, batch_size=12, seed=cut)
    tasks, seen = instance.tasks, instance.batch_start[cut]
    later = np.arange(instance.size) >= seen
    changed = {"length": tasks.length * (1 + 4 * later), "arrival": tasks.arrival + 9 * later}
    futures = [
        rebuilt(instance, tasks=changed),
        rebuilt(instance, tasks={name: column[:seen] for name, column in instance.tables()["tasks"].items()}),
        rebuilt(instance, machines={"down_from": np.where(np.arange(12) < 11, tasks.arrival[seen], np.inf)}),
    ]
    expected = sg.solve(instance, "lookahead").schedule
    for future in futures:
        schedule = sg.solve(future, "lookahead").schedule
        assert schedule.task[:seen].tolist() == expected.task[:seen].tolist()
        assert schedule.machine[:seen].tolist() == expected.machine[:seen].tolist()


def test_units_do_not_matter():
    instance = sg.generate("bot", batch_size=12)
    tasks, machines = instance.tasks, instance.machines
    scaled = rebuilt(
        instance,
        {"arrival": tasks.arrival * 4096, "deadline": tasks.deadline * 4096, "length": tasks.length * 64},
        {"speed": machines.speed / 64},
    )
    assert sg.solve(scaled, "lookahead").objective == 4096 * sg.solve(instance, "lookahead").objective


def test_the_shipped_policy_beats_the_heuristics_and_a_fixed_price():
    instances = [sg.generate("bot", batch_size=12, seed=seed) for seed in range(30)]
    art, missed = (
        min(mean(instances, method, metric) for method in ("mct", "olb", "min-min"))
        for metric in ("art", "missed")
    )
    assert mean(instances, "lookahead") < min(0.95 * art, mean(instances, "lookahead", backlog="fixed"))
    assert mean(instances, "lookahead", "missed") <= missed / 2


def test_the_shipped_policy_saw_training_seeds_only():
    instances = read_tensors(SHIPPED)[0].provenance["instances"]
    assert min(instance["provenance"]["seed"] for instance in instances) >= 1_000_000


def test_deciding_imports_no_torch():
    solve = "sg.solve(sg.generate('bot'), 'lookahead')"
    code = f"import sys, schedgap as sg; {solve}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_sample_counts_the_tasks_up_to_the_next_idle_time():
    instance = make([(time, 2, 0, 99) for time in (0, 1, 2, 3, 20, 21)], [(1, 1)])
    arrivals = []
    policy = Lookahead(
        lambda outlook, _: arrivals.append(outlook.arrivals) or fixed_price(outlook.arrivals, 0, 1), 0
    )
    samples = play(instance, policy, 1.0, np.random.default_rng(0))
    expected = np.array([2, 1, 0, 1]) / np.concatenate(arrivals[1:5])
    assert sorted(samples.effect[:, 0]) == pytest.approx(sorted(expected))


def test_episodes_reach_both_ends_of_a_long_instance():
    instance = sg.generate("bot", tasks=5000)
    first, last = episode(instance, 0), episode(instance, 1 - 1e-9)
    assert first.size < 2000
    assert (first.tasks.arrival[0], last.tasks.arrival[-1]) == (0, instance.tasks.arrival[-1])


def trap(periods):
    """A task that either machine can run, then at once six that need the faster one's memory.

    The faster machine saves the first task 0.1 s and costs the others 0.9 s each, so it is best left free.
    """
    period = [(0, 11, 0), *[(0.1, 2.2, 1)] * 6]
    tasks = [(3 * at + time, length, memory, 99) for at in range(periods) for time, length, memory in period]
    return make(tasks, [(11, 1), (10, 0)])


def test_training_finds_the_best_policy_of_a_toy_case(tmp_path):
    instance, output = trap(40), tmp_path / "policy.safetensors"
    curve = sg.train(instance, "lookahead", output, options=SMALL | {"steps": 40_000})

    def first_tasks(**options):
        return set(sg.solve(instance, "lookahead", **options).schedule.machine_of[7::7].tolist())

    assert first_tasks(**NO_PRICE) == {0}
    assert first_tasks(policy=output) == {1}
    assert curve[0].value == pytest.approx(10.6 / 7)
    assert min(point.value for point in curve) == pytest.approx(5.3 / 7, rel=0.03)


def test_trained_beats_untrained_on_other_seeds(tmp_path):
    output = tmp_path / "policy.safetensors"
    training = [sg.generate("bot", tasks=1000, batch_size=12, seed=1_000_000 + seed) for seed in range(6)]
    sg.train(training, "lookahead", output, options=SMALL | {"steps": 80_000})
    header, weights = read_tensors(output)
    weights |= {"weight2": np.zeros_like(weights["weight2"]), "bias2": FIRST_TERMS}
    write_tensors(tmp_path / "untrained.safetensors", header, weights)
    fresh = [sg.generate("bot", batch_size=12, seed=seed) for seed in range(20)]
    untrained = mean(fresh, "lookahead", policy=tmp_path / "untrained.safetensors")
    assert mean(fresh, "lookahead", policy=output) < 0.99 * untrained


def test_an_interrupted_training_resumes_to_the_same_file(tmp_path):
    instance, options = sg.generate("bot", seed=1_000_000), SMALL | {"steps": 16_000}
    whole, broken = tmp_path / "whole.safetensors", tmp_path / "broken.safetensors"
    sg.train(instance, "lookahead", whole, options=options)
    with pytest.raises(KeyboardInterrupt):
        sg.train(
            instance,
            "lookahead",
            broken,
            options=options,
            progress=lambda *_: signal.raise_signal(signal.SIGINT),
        )
    assert not broken.exists()
    rounds = []
    sg.train(instance, "lookahead", broken, options=options, progress=lambda done, _: rounds.append(done))
    assert rounds == [16_000]
    assert broken.read_bytes() == whole.read_bytes()


def test_training_that_can_learn_nothing_is_refused(tmp_path):
    output = tmp_path / "policy.safetensors"
    with pytest.raises(sg.InputError, match="nothing to train"):
        sg.train(trap(3), "lookahead", output, options={"backlog": "fixed"})
    with pytest.raises(sg.InputError, match="three or more batches"):
        sg.train(trap(1), "lookahead", output)
    assert not output.exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fixed_weight": 0.25}, "need backlog=fixed"),
        ({"backlog": "fixed", "policy": SHIPPED}, "takes no policy file"),
        ({"units": 8}, "trained with units=64"),
    ],
)
def test_options_that_would_be_ignored_are_refused(options, message):
    with pytest.raises(sg.InputError, match=message):
        sg.solve(trap(1), "lookahead", **options)


def test_weights_of_the_wrong_shape_never_reach_a_kernel(tmp_path):
    header, weights = read_tensors(SHIPPED)
    write_tensors(tmp_path / "cut.safetensors", header, weights | {"weight2": weights["weight2"][:, :3]})
    with pytest.raises(sg.InputError, match="schedgap train"):
        sg.solve(trap(1), "lookahead", policy=tmp_path / "cut.safetensors")

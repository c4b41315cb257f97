from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from hypothesis import given
from hypothesis import strategies as st
from pettingzoo.test import parallel_api_test, parallel_seed_test

import schedgap as sg
from schedgap.instances.arrays import frozen
from schedgap.learners.geo.game import Game
from schedgap.learners.geo.rules import Rules
from tests.geo.reference import tiny

FEW = {"top_tasks": 4, "top_subtasks": 6}


def small(seed=0, **parameters):
    return sg.generate("geo", **{"tasks": 60, "slots": 24, "zones": 2, "seed": seed} | parameters)


def random_steps(env, seed):
    """Yields what each step of an episode returns."""
    env.reset(seed=seed)
    for at, agent in enumerate(env.agents):
        env.action_space(agent).seed(seed + at)
    while env.agents:
        yield env.step({agent: env.action_space(agent).sample() for agent in env.agents})


def first_options(game):
    return {kind: np.zeros(len(choice.members), int) for kind, choice in game.choices.items()}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("case", "agents"), [(1, 7), (2, 4), (3, 3)])
def test_it_passes_pettingzoos_tests(case, agents):
    def make():
        return sg.GeoEnv([small(0), small(1)], case=case, forecast_error=0.2, **FEW)

    assert len(make().possible_agents) == agents
    parallel_api_test(make(), num_cycles=30)
    parallel_seed_test(make)


def test_observations_lie_in_their_spaces():
    env = sg.GeoEnv(small(load=3, link_scale=0), **FEW)
    for observations, *_ in random_steps(env, 0):
        assert all(seen in env.observation_space(agent) for agent, seen in observations.items())
        assert env.state() in env.state_space


@given(st.integers(0, 10_000))
def test_the_costs_add_up_to_the_judges_on_tiny_instances(seed):
    env = sg.GeoEnv(tiny(seed), **FEW)
    cost = sum(infos["global"]["cost"] for *_, infos in random_steps(env, seed))
    judged = sg.evaluate(env.instance, env.schedule())
    if judged.feasible:
        assert cost == pytest.approx(judged.metrics["cost"], abs=1e-9)
    else:  # Some of these rooms are beyond any control.
        assert {violation.rule for violation in judged.violations} == {"temperature"}


@pytest.mark.parametrize("objective", ["cost", "carbon"])
def test_without_penalties_the_global_return_is_the_objective(objective):
    instance = small(load=8, deadline_scale=0.5)
    env = sg.GeoEnv(instance, objective=objective, bandwidth_weight=0, balance_weight=0, **FEW)
    steps = [(rewards["global"], infos["global"]["cost"]) for _, rewards, _, _, infos in random_steps(env, 1)]
    rewards, costs = np.array(steps).T
    metrics = sg.evaluate(instance, env.schedule()).metrics
    assert metrics["unfinished"] > 0 and metrics["sla_violations"] > 2 * metrics["unfinished"]
    assert costs.sum() == pytest.approx(metrics[objective])
    assert rewards.sum() < 0 and rewards == pytest.approx(costs * rewards.sum() / costs.sum())


def test_observations_hold_nothing_from_beyond_the_forecast():
    instance, now = small(), 5
    tables = instance.tables()
    tables["series"]["price"] = np.where(tables["series"]["slot"] > now + 3, 900, tables["series"]["price"])
    tables["tasks"]["deadline"] = tables["tasks"]["deadline"] + 5 * (instance.tasks.arrival > now)
    tables["subtasks"]["work"] = instance.subtasks.work / (
        1 + (instance.tasks.arrival[instance.subtasks.task] > now)
    )
    envs = [sg.GeoEnv(each, forecast_horizon=3) for each in (instance, sg.GeoInstance.from_tables(tables))]
    pairs = zip(*(random_steps(env, 0) for env in envs), strict=True)
    same = [data_equivalence(one[0], other[0], exact=True) for one, other in pairs]
    assert same[: now + 1] == [True] * now + [False]


def test_only_the_most_pressing_tasks_can_move():
    instance = small(link_scale=100)
    game = Game(instance, "cost", Rules(top_tasks=1))
    shown = []
    while not game.run.done:
        choice = game.choices["site"]
        shown += choice.members.tolist()
        game.step(first_options(game) | {"site": (instance.tasks.origin[choice.members] + 1) % 3})
    moved = np.flatnonzero(game.run.state.schedule.site != instance.tasks.origin)
    assert len(shown) == len(set(instance.tasks.arrival)) < instance.size
    assert len(moved) > 0 and set(moved) <= set(shown)


def test_larger_sites_decide_more_tasks_by_default():
    rows = [
        sg.GeoEnv(small(zones=3, cores=cores)).action_space("global")["site"].shape for cores in (2048, 20480)
    ]
    assert rows == [(64,), (640,)]


def test_the_latest_start_is_granted_and_on_time():
    instance = sg.generate("geo", tasks=20, slots=64, cores=2048)
    game = Game(instance, "cost", Rules(case=3))
    waits = []
    while not game.run.done:
        choice = game.choices["start"]
        assert (choice.value[:, 0] == game.run.slot).all()
        waits += zip(choice.members, choice.value[:, -1], choice.value[:, -1] - game.run.slot, strict=True)
        game.step(first_options(game) | {"start": np.full(len(choice.members), -1)})
    subtasks, starts, waited = np.array(waits).T
    assert waited.max() > 10 and (game.run.state.schedule.start[subtasks] == starts).all()
    assert sg.evaluate(instance, game.run.state.schedule).metrics["sla_violations"] == 0


@pytest.mark.parametrize("case", [2, 3])
def test_the_lesser_cases_keep_statics_controls(case):
    env = sg.GeoEnv(small(season="summer"), case=case, **FEW)
    list(random_steps(env, 0))
    assert np.array_equal(env.schedule().controls, sg.solve(env.instance, "static").schedule.controls)
    assert (sg.evaluate(env.instance, env.schedule()).metrics["moved"] > 0) == (case == 2)


def test_what_is_prepaid_does_not_depend_on_when_work_runs():
    """So the training's shaped rewards rank whole episodes as their costs do."""
    instance = small(season="summer")
    flat = {name: frozen(np.full((3, 24), 30.0)) for name in ("price", "temperature")}
    instance = replace(instance, series=instance.series._replace(**flat))
    totals = []
    for option in (0, -1):
        game, prepaid = Game(instance, "cost", Rules(case=3)), 0.0
        while not game.run.done:
            start = np.full(len(game.choices["start"].members), option)
            prepaid += game.step(first_options(game) | {"start": start}).prepaid.sum()
        totals.append(prepaid)
    assert totals[0] > 0 and totals[0] == pytest.approx(totals[1])


def test_bad_input_is_refused_and_leaves_the_episode_whole():
    with pytest.raises(sg.InputError, match="differ in their numbers of sites or zones"):
        sg.GeoEnv([small(), small(sites=2)])
    with pytest.raises(sg.InputError, match="one or more geo instances"):
        sg.GeoEnv(sg.generate("bot", tasks=5))
    with pytest.raises(sg.InputError, match="case"):
        sg.GeoEnv(small(), case=4)
    env = sg.GeoEnv(small(), **FEW)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step({})
    with pytest.raises(sg.InputError, match="numbered 0 to 0"):
        env.reset(options={"instance": 1})
    env.reset(seed=0)
    actions = {agent: env.action_space(agent).sample() for agent in env.agents}
    for bad, message in [
        ({}, "missing"),
        ({"site": [0, 0, 0, 3]}, "from 0 to 2"),
        ({"site": [0]}, "4 option"),
    ]:
        with pytest.raises(sg.InputError, match=message):
            env.step(actions | {"global": bad})
    assert sum(1 for _ in range(24) if env.step(actions)) == 24 and not env.agents

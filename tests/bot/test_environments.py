import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

import schedgap as sg
from tests.bot.reference import make, tiny

KINDS = {
    "task": sg.TaskEnv,
    "batch": sg.BatchEnv,
    "narrow": lambda instances, **options: sg.BatchEnv(instances, width=2, **options),
    "rule for each task": lambda instances, **options: sg.BatchEnv(instances, variant="mct-olb", **options),
}


def play(env, act, **reset):
    observation, info = env.reset(**reset)
    rewards, truncated = [], False
    while not truncated:
        assert observation in env.observation_space
        observation, reward, terminated, truncated, info = env.step(act(observation, info["action_mask"]))
        assert not terminated
        rewards.append(reward)
    return rewards


def erratic(env):
    """An agent whose action changes with any change in the observation."""

    def act(observation, mask):
        rng = np.random.default_rng(list(observation.round(5).view(np.uint32)))
        return rng.integers(len(mask)) if isinstance(env, sg.TaskEnv) else rng.uniform(-1, 1, len(mask))

    return act


@pytest.mark.parametrize("kind", KINDS)
def test_gymnasiums_checker_passes(kind):
    instances = [sg.generate("bot", tasks=60, seed=seed, breakdowns=2) for seed in range(2)]
    check_env(KINDS[kind](instances, episode_tasks=30), skip_render_check=True)


@given(st.integers(0, 10**6), st.sampled_from(list(KINDS)))
def test_returns_are_evaluates_totals(seed, kind):
    instance = tiny(seed)
    for reward, sign in (("art", -1), ("sr", 1)):
        env = KINDS[kind](instance, reward=reward)
        total = sum(play(env, erratic(env)))
        metrics = sg.evaluate(instance, env.schedule()).metrics
        assert sign * total / instance.size == pytest.approx(metrics[reward], abs=1e-12)


@given(st.integers(0, 10**6), st.sampled_from(list(KINDS)))
def test_an_agent_decides_alike_in_the_environment_and_in_the_online_loop(seed, kind):
    env = KINDS[kind]([tiny(seed)])
    play(env, erratic(env))
    online = sg.solve(env.instance, env.policy(erratic(env))).schedule
    assert online.task.tolist() == env.schedule().task.tolist()
    assert online.machine.tolist() == env.schedule().machine.tolist()


def test_the_papers_rewards():
    instance = make([(0, 2, 0, 9), (0, 2, 0, 9), (0, 2, 0, 2.5), (0, 0, 0, 9)], [(2, 1), (1, 1)])
    machines = iter([0, 0, 0, 1])
    assert play(sg.TaskEnv(instance, reward="efficiency"), lambda *_: next(machines)) == [1, 0.5, 0, 1]
    alone = make([(0, 2, 0, 9), (0, 2, 0, 1)], [(2, 1)])
    assert play(sg.BatchEnv(alone, reward="batch-sr", width=2), lambda *_: [1, 0, 0]) == [0.5]


@pytest.mark.parametrize(
    ("variant", "number", "rule"),
    [
        ("full", -1, "mct"),
        ("full", 1, "olb"),
        ("drl-mct", 1, "mct"),
        ("drl-olb", -1, "olb"),
        ("mct-olb", 1, "olb"),
    ],
)
def test_equal_scores_give_the_plain_heuristic(variant, number, rule):
    instance = sg.generate("bot", tasks=200, batch_size=18, breakdowns=3)
    env = sg.BatchEnv(instance, variant=variant)
    play(env, lambda _, mask: np.full(len(mask), number))
    assert env.schedule().machine_of.tolist() == sg.solve(instance, rule).schedule.machine_of.tolist()


def test_masks_mark_eligible_machines_and_real_tasks():
    instance = make([(0, 1, 2, 1), (5, 1, 1, 1), (5, 1, 1, 1)], [(1, 1), (1, 2, 5), (1, 2)])
    env = sg.TaskEnv(instance)
    assert env.reset()[1]["action_mask"].tolist() == [False, True, True]
    env.step(0)
    assert env.schedule().machine.tolist() == [1]
    assert env.action_masks().tolist() == [True, False, True]
    assert sg.BatchEnv(instance, width=2).reset()[1]["action_mask"].tolist() == [True, False, True]
    assert sg.BatchEnv(instance, width=2, variant="drl-olb").reset()[1]["action_mask"].sum() == 1


@pytest.mark.parametrize("kind", KINDS)
def test_an_observation_holds_nothing_of_what_is_to_come(kind):
    present = [(0, 3, 1, 2), (0, 1, 2, 2)]
    futures = [
        make([*present, (1, 9, 1, 1)], [(1, 2), (2, 2)]),
        make([*present, (7, 2, 2, 5)], [(1, 2, 3), (2, 2)]),
    ]
    env = KINDS[kind](futures)
    first, second = (env.reset(options={"instance": number})[0] for number in range(2))
    assert first.tolist() == second.tolist()


@pytest.mark.parametrize("kind", KINDS)
def test_the_vector_form_plays_like_single_environments_and_restarts(kind):
    env = KINDS[kind](sg.generate("bot", tasks=25, breakdowns=1))
    vector, act = env.vector(3), erratic(env)
    expected = play(env, act)
    start, info = vector.reset(seed=0)
    observations = start
    for step, reward in enumerate(expected, 1):
        actions = [act(*pair) for pair in zip(observations, info["action_mask"], strict=True)]
        observations, rewards, terminated, truncated, info = vector.step(actions)
        assert rewards.tolist() == [reward] * 3
        assert truncated.tolist() == [step == len(expected)] * 3 and not terminated.any()
    assert (observations == start).all()
    assert info["final_obs"][:, :12].any(), "the last observation keeps the queues"


def test_episodes_are_whole_batches_and_copies_share_them():
    instance = sg.generate("bot", tasks=3000)
    env = sg.BatchEnv(instance, episode_tasks=40)
    for seed in range(5):
        play(env, erratic(env), seed=seed)
        tasks = np.sort(env.schedule().task)
        assert len(tasks) >= 40 and {tasks[0], tasks[-1] + 1} <= set(instance.batch_start)
    vector = env.vector(4, copies=2)
    vector.reset(seed=0)
    for _ in range(20):
        tasks = vector.step(vector.action_space.sample())[0][:, 12:].tolist()
        assert tasks[0] == tasks[1] != tasks[2] == tasks[3]


def test_misuse_is_refused():
    instance = make([(0, 1, 1, 1)], [(1, 1)])
    env = sg.TaskEnv(instance)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset()
    for action in (1, -1, 0.5, np.nan, [0, 0], "x"):
        with pytest.raises(sg.InputError, match="action"):
            env.step(action)
    env.step(0)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    with pytest.raises(sg.InputError, match="numbered 0 to 0"):
        env.reset(options={"instance": 1})
    with pytest.raises(sg.InputError, match="different machines"):
        sg.BatchEnv([instance, sg.generate("bot", tasks=5)])
    with pytest.raises(sg.InputError, match="width"):
        sg.BatchEnv(instance, width=0)
    with pytest.raises(sg.InputError, match="trained for 1 machines"):
        sg.solve(sg.generate("bot", tasks=5), env.policy(lambda *_: 0))

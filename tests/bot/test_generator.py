import pickle

import numpy as np
import pytest

import schedgap as sg


@pytest.mark.parametrize(("size", "mean"), [("small", 250), ("medium", 330), ("large", 430)])
def test_the_workload_has_its_stated_shape(size, mean):
    instance = sg.generate("bot", tasks=50_000, batch_size=8, task_size=size)
    tasks, starts = instance.tasks, instance.batch_start
    assert tasks.length.mean() == pytest.approx(mean, rel=0.02)
    assert (tasks.length.min(), tasks.length.max(), tasks.memory.min(), tasks.memory.max()) == (
        10,
        1000,
        0,
        1000,
    )
    assert np.diff(starts).mean() == pytest.approx(8, rel=0.02)
    assert np.diff(tasks.arrival[starts[:-1]]).mean() == pytest.approx(1, rel=0.05)
    assert instance.machines.speed.tolist() == [250] * 3 + [500] * 3 + [750] * 3 + [1000] * 3


def test_the_seed_fixes_the_content_and_the_fleet_leaves_the_tasks_alone():
    one = sg.generate("bot", seed=1)
    assert one == sg.generate("bot", seed=1) != sg.generate("bot", seed=2)
    other = sg.generate("bot", seed=1, machines=5, fleet="random", breakdowns=4)
    assert np.array_equal(one.tasks, other.tasks)
    assert np.isfinite(other.machines.down_from).tolist() == [True] * 4 + [False]


def test_an_instance_stays_read_only_on_its_way_to_a_worker():
    instance = sg.generate("bot", tasks=20)
    copy = pickle.loads(pickle.dumps(instance))
    assert (copy, copy.name) == (instance, instance.name)
    assert not any(column.flags.writeable for column in (*copy.tasks, *copy.machines))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"taks": 5}, "Did you mean 'tasks'"),
        ({"tasks": 0}, "tasks: Input should be greater"),
        ({"batch_size": float("nan")}, "batch_size"),
        ({"breakdowns": 12}, "at most 11"),
    ],
)
def test_bad_parameters_are_explained(parameters, message):
    with pytest.raises(sg.InputError, match=message):
        sg.generate("bot", **parameters)

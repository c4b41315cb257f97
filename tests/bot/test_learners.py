import json
import random
import signal
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy
import torch

import schedgap as sg
from schedgap.learners import training
from schedgap.learners.policy_file import read_tensors, shipped_policy, write_tensors
from tests.bot.reference import make

LEARNERS = ["aqesf", "cma-dqn", "rlq"]
ABLATIONS = ["drl-mct", "drl-olb", "mct-olb"]
BRIEF = {
    "aqesf": {"units": 8, "rollout": 256, "epochs": 1, "steps": 768},
    "cma-dqn": {"units": 8, "replay": 300, "target_update": 5, "steps": 768},
    "rlq": {"units": 8, "replay": 300, "target_update": 5, "steps": 768},
}


@pytest.fixture
def instance():
    return sg.generate("bot", tasks=60)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "policy.safetensors"


@pytest.fixture
def short_rounds(monkeypatch):
    monkeypatch.setattr(training, "ROUND_STEPS", 256)


def deadlines_in_turn(seed):
    """All three tasks are on time only on the fast machine (MCT), earliest deadline first."""
    rng = np.random.default_rng(seed)
    tasks = [(20 * batch, 10, 1, deadline) for batch in range(60) for deadline in 1 + rng.permutation(3)]
    return make(tasks, [(1, 1), (10, 1)])


def leave_room(count):
    """The first task does well on either fast machine, but only one of them holds the second."""
    tasks = [(30 * batch, 10, memory, 2) for batch in range(count) for memory in (1, 2)]
    return make(tasks, [(1, 2), (1, 2), (5, 2), (1, 2), (10, 1), (1, 2)])


def test_aqesf_learns_the_one_best_order_and_rule(file):
    options = {
        "units": 32,
        "steps": 16_000,
        "learning_rate": 3e-3,
        "rollout": 1024,
        "minibatch": 128,
        "width": 3,
    }
    curve = sg.train(deadlines_in_turn(1), "aqesf", file, objective="sr", options=options)
    result = sg.solve(deadlines_in_turn(2), "aqesf", policy=file)
    assert curve[0].step == 0 and curve[0].value < 0.8
    assert result.metrics["sr"] == 1
    assert (result.details["mct_calls"], result.details["olb_calls"]) == (180, 0)


@pytest.mark.parametrize("method", ["cma-dqn", "rlq"])
def test_dqn_learns_to_leave_room_for_the_next_task(method, file):
    curve = sg.train(leave_room(20), method, file, objective="sr", options={"steps": 16_000, "units": 32})
    assert curve[0].value <= 0.5
    assert sg.solve(leave_room(7), method, policy=file).schedule.machine_of.tolist() == [4, 2] * 7


@pytest.mark.usefixtures("short_rounds")
@pytest.mark.parametrize("method", LEARNERS)
def test_a_seed_fixes_the_file_and_the_callers_state_is_left_alone(method, instance, file):
    def state():
        numpy_state = np.random.get_state()  # noqa: NPY002
        seeds = random.getstate(), numpy_state[1].tolist(), numpy_state[2], torch.get_rng_state().tolist()
        return seeds, torch.get_num_threads(), torch.is_grad_enabled(), signal.getsignal(signal.SIGINT)

    def trained(seed):
        sg.train(instance, method, file, seed=seed, options=BRIEF[method])
        return file.read_bytes(), read_tensors(file)[1]["weight0"].tolist()

    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    before, first = state(), trained(3)
    assert state() == before
    torch.set_num_threads(threads)
    assert trained(3) == first and trained(4)[1] != first[1]


@pytest.mark.usefixtures("short_rounds")
@pytest.mark.parametrize("method", LEARNERS)
def test_a_training_resumed_after_ctrl_c_ends_as_an_unbroken_one(method, instance, file):
    sg.train(instance, method, file, options=BRIEF[method])
    unbroken = file.read_bytes()
    file.write_bytes(b"an older policy")
    with pytest.raises(KeyboardInterrupt):
        sg.train(
            instance,
            method,
            file,
            options=BRIEF[method],
            progress=lambda *_: signal.raise_signal(signal.SIGINT),
        )
    assert file.read_bytes() == b"an older policy"
    seen = []
    sg.train(instance, method, file, options=BRIEF[method], progress=lambda done, _: seen.append(done))
    assert seen == [512, 768]
    assert file.read_bytes() == unbroken
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.usefixtures("short_rounds")
def test_the_time_limit_leaves_a_trained_policy_and_a_checkpoint_of_its_own(instance, file):
    def steps(**changes):
        return sg.train(instance, "rlq", file, time_limit=1e-9, options=BRIEF["rlq"], **changes)[-1].step

    assert steps() == 256
    assert sg.solve(instance, "rlq", policy=file).details["training"] == {"steps": 256, "kept_step": 256}
    assert steps(seed=1) == 256
    assert steps() == 512
    for checkpoint in file.parent.glob("*.checkpoint"):
        checkpoint.write_bytes(checkpoint.read_bytes()[:100])
    with pytest.raises(sg.InputError, match="delete it"):
        steps()


@pytest.mark.usefixtures("short_rounds")
def test_the_command_writes_a_policy_with_its_provenance_and_a_curve(cli, instance, tmp_path):
    sg.save(instance, "a.json")
    settings = [f"--set={name}={value}" for name, value in (BRIEF["aqesf"] | {"variant": "drl-olb"}).items()]
    assert (
        cli("train", "a.json", "--method", "aqesf", "--seed", 5, *settings, "-o", "p.safetensors").code == 0
    )
    header = read_tensors("p.safetensors")[0]
    assert (header.format_version, header.method, header.options["variant"]) == (1, "aqesf", "drl-olb")
    assert header.provenance["seed"] == 5
    assert header.provenance["instances"][0]["hash"] == instance.content_hash
    assert (tmp_path / "p.curve.csv").read_text().startswith("step,seconds,value\n0,")
    solve = "solve", "a.json", "--method", "aqesf", "--policy", "p.safetensors", "--json"
    assert json.loads(cli(*solve).out)["details"]["olb_calls"] == instance.size
    refused = cli(*solve, "--set", "variant=drl-mct")
    assert refused.code == 2 and "--method aqesf --set variant=drl-mct" in refused.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "mct"], "not a learner"),
        (["--method", "rlq", "--set", "steps=0"], "steps"),
        (["--method", "aqesf", "--set", "copies=5"], "multiple"),
        (["--method", "rlq", "--device", "abacus"], "abacus"),
        (["--method", "rlq", "--time-limit", "0"], "time limit"),
        (["--method", "rlq", "--curve", "a.json"], "already used"),
        (["other.json", "--method", "rlq"], "different machines"),
    ],
)
def test_bad_training_input_writes_nothing(cli, instance, tmp_path, arguments, message):
    sg.save(instance, "a.json")
    sg.save(sg.generate("bot", tasks=9, machines=5), "other.json")
    code, _, err = cli("train", "a.json", *arguments, "-o", "p.safetensors")
    assert code == 2 and message in err
    assert len(list(tmp_path.iterdir())) == 2


def rewritten(header=None, **arrays):
    def write(file):
        old, weights = read_tensors(shipped_policy("bot", "rlq"))
        write_tensors(file, old.model_copy(update=header), weights | arrays)

    return write


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda file: None, "no such file"),
        (lambda file: file.write_bytes(shipped_policy("bot", "rlq").read_bytes()[:-9]), "not a whole"),
        (lambda file: torch.save({}, file), "not a whole"),
        (lambda file: safetensors.numpy.save_file({"a": np.ones(1)}, file), "no format_version"),
        (rewritten({"format_version": 2}), "newer"),
        (rewritten({"method": "aqesf"}), "it is for aqesf"),
        (rewritten({"options": {"depth": 1}}), "depth"),
        (rewritten(bias0=np.full(64, np.nan)), "not all finite"),
        (rewritten(bias0=np.zeros(3)), "shape"),
        (rewritten(units=np.zeros(3)), "units"),
        (rewritten(speed=np.ones(12)), "other speeds"),
    ],
)
def test_an_unusable_policy_names_the_command_that_trains_one(instance, file, write, message):
    write(file)
    with pytest.raises(sg.InputError, match=f"{message}.*`schedgap train INSTANCE.json --method rlq"):
        sg.solve(instance, "rlq", policy=file)


@pytest.mark.parametrize("method", LEARNERS)
def test_shipped_policies_take_the_default_fleet_in_any_order_and_no_other(method):
    instance = sg.generate("bot", tasks=300, batch_size=45, mean_gap=5, breakdowns=3)
    tables = instance.tables()
    by_falling_speed = np.argsort(-instance.machines.speed, kind="stable")
    tables["machines"] = {name: column[by_falling_speed] for name, column in tables["machines"].items()}
    reordered = sg.solve(sg.BotInstance.from_tables(tables), method)
    assert reordered.objective == pytest.approx(sg.solve(instance, method).objective)
    with pytest.raises(sg.InputError, match=r"trained for 12 machines.*schedgap train"):
        sg.solve(sg.generate("bot", tasks=9, machines=8), method)


@pytest.mark.parametrize("batch_size", [10, 12])
def test_shipped_aqesf_meets_more_deadlines_than_its_rules_on_unseen_tasks(batch_size):
    instance = sg.generate("bot", tasks=20_000, batch_size=batch_size, seed=batch_size)
    mct, olb, aqesf = (sg.solve(instance, method).metrics["sr"] for method in ("mct", "olb", "aqesf"))
    assert aqesf > max(mct, olb)


@pytest.mark.parametrize("variant", ABLATIONS)
def test_each_ablation_ships_a_policy(instance, variant):
    details = sg.solve(instance, "aqesf", variant=variant).details
    assert details["trained_with"]["variant"] == variant
    assert (details["mct_calls"] == 0, details["olb_calls"] == 0) == (
        variant == "drl-olb",
        variant == "drl-mct",
    )


def test_running_a_policy_loads_no_torch():
    code = (
        "import sys, schedgap as sg; sg.solve(sg.generate('bot', tasks=9), 'aqesf');"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

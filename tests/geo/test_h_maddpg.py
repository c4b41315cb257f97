import json
import random
import subprocess
import sys

import numpy as np
import pytest
import torch

import schedgap as sg
from schedgap.learners import training
from schedgap.learners.geo.h_maddpg.slopes import LARGEST_ERROR, Critique, actor_slope, critic_slope
from schedgap.learners.policy_file import read_tensors, shipped_policy, write_tensors

BRIEF = {"steps": 600, "units": 8, "critic_units": 8, "replay": 100, "minibatch": 16}


@pytest.fixture
def instance():
    return sg.generate("geo", tasks=40, slots=24, sites=2)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "policy.safetensors"


@pytest.fixture(autouse=True)
def short_rounds(monkeypatch):
    monkeypatch.setattr(training, "ROUND_STEPS", 200)


def toy(seed):
    """Site 0 is always dear. Site 1 is too while tasks arrive, and cheap from slot 12."""
    tables = sg.generate("geo", tasks=16, slots=24, sites=2, cores=1024, link_scale=100, seed=seed).tables()
    series, tasks = tables["series"], tables["tasks"]
    series["price"] = np.where((series["site"] == series["site"][-1]) & (series["slot"] >= 12), 10.0, 100.0)
    series["temperature"] = np.full(48, 25.0)
    tasks["deadline"] = np.full(16, 24)
    tables["subtasks"] = {"task": tasks["id"], "cores": np.full(16, 80), "work": np.full(16, 100.0)}
    return sg.GeoInstance.from_tables(tables | {"edges": {}})


def test_it_learns_to_move_to_wait_and_to_switch_cores_off(file, monkeypatch):
    monkeypatch.setattr(training, "ROUND_STEPS", 1500)
    options = {"steps": 9000, "minibatch": 64, "update_every": 4, "replay": 2000, "spikes": 0}
    curve = sg.train([toy(seed) for seed in range(4)], "h-maddpg", file, options=options)
    unseen = toy(9)
    result = sg.solve(unseen, "h-maddpg", policy=file)
    assert (result.schedule.site == 1).all() and (result.schedule.start >= 12).all()
    assert result.metrics["sla_violations"] == 0
    assert result.objective < 0.8 * sg.solve(unseen, "minimal").objective
    assert min(point.value for point in curve) < 0.8 * curve[0].value


def test_the_actors_slope_is_autograds():
    rng = np.random.default_rng(0)
    raw, gains, noise = rng.normal(size=(3, 6, 2, 4))
    allowed = rng.random(raw.shape) < [1, 0.7, 0.7, 0.7]
    masked = np.where(allowed, raw, -1e9)
    usual = np.mean(
        [
            np.abs(row[ok] - row[ok].mean()).mean()
            for row, ok in zip(*(each.reshape(-1, 4) for each in (gains, allowed)), strict=True)
        ]
    )
    logits = torch.tensor(masked, requires_grad=True)
    gain = ((logits + torch.tensor(noise)).softmax(2) * torch.tensor(gains / usual)).sum()
    entropy = torch.distributions.Categorical(logits=logits).entropy().sum()
    (-(gain + 0.3 * entropy) / 6).backward()
    assert actor_slope(masked, gains, allowed, noise, 0.3) == pytest.approx(logits.grad.numpy(), abs=1e-9)


def test_the_critics_slope_is_autograds():
    rng = np.random.default_rng(0)
    outputs, action, targets = (
        0.1 * rng.normal(size=shape) for shape in [(5, 3, 2, 5), (5, 3, 4), (5, 3, 2)]
    )
    tensor = torch.tensor(outputs, requires_grad=True)
    values = tensor[..., 0] + (tensor[..., 1:] * torch.tensor(action)[:, :, None]).sum(3)
    loss = torch.nn.functional.huber_loss(values, torch.tensor(targets), "sum", LARGEST_ERROR)
    (loss / 5).backward()
    slope = critic_slope(Critique(outputs[..., 0], outputs[..., 1:]), action, targets)
    assert slope.ravel() == pytest.approx(tensor.grad.numpy().ravel())


def test_a_seed_gives_the_same_file_and_leaves_other_generators_alone(instance, file):
    def states():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()  # noqa: NPY002

    before, files = states(), []
    for seed in (1, 1, 2):
        sg.train(instance, "h-maddpg", file, seed=seed, options=BRIEF | {"forecast_error": 0.1})
        sg.solve(instance, "h-maddpg", policy=file)
        files.append(read_tensors(file)[1]["start.weight0"].tobytes())
    assert files[0] == files[1] != files[2] and states() == before


def test_a_resumed_training_ends_as_an_unbroken_one(instance, file):
    sg.train(instance, "h-maddpg", file, options=BRIEF)
    unbroken = file.read_bytes()
    stopped = sg.train(instance, "h-maddpg", file, options=BRIEF, time_limit=1e-9)
    assert stopped[-1].step < BRIEF["steps"] and len(list(file.parent.glob("*.checkpoint"))) == 1
    sg.train(instance, "h-maddpg", file, options=BRIEF)
    assert file.read_bytes() == unbroken


@pytest.mark.parametrize(("case", "kinds"), [(2, {"site", "zone", "start"}), (3, {"zone", "start"})])
def test_the_cases_train_and_solve_on_the_command_line(cli, instance, case, kinds):
    sg.save(instance, "day.json")
    settings = [f"--set={name}={value}" for name, value in (BRIEF | {"case": case}).items()]
    assert cli("train", "day.json", "--method", "h-maddpg", *settings, "-o", "p.safetensors").code == 0
    assert {name.partition(".")[0] for name in read_tensors("p.safetensors")[1]} == kinds
    solved = json.loads(
        cli("solve", "day.json", "--method", "h-maddpg", "--policy", "p.safetensors", "--json").out
    )
    assert solved["status"] == "feasible" and solved["details"]["trained_with"]["case"] == case
    refused = cli("solve", "day.json", "--method", "h-maddpg", "--set", f"case={case}")
    assert refused.code == 2 and f"--set case={case}" in " ".join(refused.err.split())


@pytest.mark.parametrize("season", ["spring", "summer", "winter"])
def test_the_shipped_policy_beats_minimal_on_an_unseen_day(season):
    day = sg.generate("geo", season=season, seed=3)
    result = sg.solve(day, "h-maddpg")
    assert result.metrics["sla_violations"] == 0 and result.objective < sg.solve(day, "minimal").objective
    repairs = [count for name, count in result.details.items() if name.endswith("_repairs")]
    assert result.details["repairs"] == sum(repairs) > 0


def test_the_shipped_policy_takes_other_sites_and_another_forecast():
    day = sg.generate("geo", tasks=200, sites=5, zones=2)
    exact, blind = (sg.solve(day, "h-maddpg", forecast_horizon=slots) for slots in (32, 0))
    assert exact.metrics["sla_violations"] == 0 and exact.objective < blind.objective


def test_a_file_without_an_actor_is_refused(instance, file):
    header, weights = read_tensors(shipped_policy("geo", "h-maddpg"))
    write_tensors(file, header, {name: array for name, array in weights.items() if "level" not in name})
    with pytest.raises(sg.InputError, match="schedgap train"):
        sg.solve(instance, "h-maddpg", policy=file)


def test_solving_loads_no_torch():
    script = (
        "import sys, schedgap as sg; sg.solve(sg.generate('geo', tasks=5, slots=9), 'h-maddpg');"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0

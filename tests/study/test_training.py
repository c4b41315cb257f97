import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import schedgap as sg
from schedgap.experiments.study.work import Training

EXAMPLES = Path(__file__).parents[2] / "examples"
TRAIN = {"generate": "bot", "tasks": 20, "seed": [100]}


class PicksByTrainingSeed:
    def fit(self, instances, objective, seed, output):
        output.write_text(str(9 + seed))
        return [(1, 0.0, instances[0].provenance["seed"])]

    def load(self, path):
        self.machine = int(path.read_text())

    def __call__(self, batch, machines):
        return [self.machine] * len(batch.length)


def trained_seeds(done):
    seeds = [work.seed for work in done if isinstance(work, Training)]
    done.clear()
    return seeds


def test_a_learner_trains_once_a_seed_and_its_policy_is_cached(small, in_process, tmp_path):
    def run(instances, train=TRAIN):
        return sg.bench(instances, PicksByTrainingSeed, seeds=2, train=train, bound=False, output=tmp_path)

    frame = run(small[:1])
    assert trained_seeds(in_process) == [0, 1]
    assert frame["objective"].notna().all() and (frame["train_seconds"] > 0).all()
    assert pd.read_csv(tmp_path / "curves.csv")[["seed", "value"]].to_numpy().tolist() == [[0, 100], [1, 100]]
    policies = [
        tmp_path / each["file"] for each in json.loads((tmp_path / "manifest.json").read_text())["policies"]
    ]
    assert [path.read_text() for path in policies] == ["9", "10"]

    run(small)
    assert trained_seeds(in_process) == []
    policies[1].write_text("0")
    assert run(small)["objective"].notna().all()
    assert trained_seeds(in_process) == [1]
    run(small, TRAIN | {"seed": 101})
    assert trained_seeds(in_process) == [0, 1]


def test_a_learner_is_never_scored_untrained_or_on_its_training_set(small, in_process, tmp_path):
    with pytest.raises(sg.InputError, match="is a learner"):
        sg.bench(small, PicksByTrainingSeed)
    with pytest.raises(sg.InputError, match="the same content"):
        sg.bench(small, PicksByTrainingSeed, train=small[1])
    (tmp_path / "weights").write_text("11")
    frame = sg.bench(small, {"method": PicksByTrainingSeed, "policy": tmp_path / "weights"}, bound=False)
    assert frame["objective"].notna().all() and frame["train_seconds"].isna().all()


def test_a_failed_training_fails_its_rows(small, in_process):
    class Forgetful(PicksByTrainingSeed):
        def fit(self, instances, objective, seed, output):
            pass

    frame = sg.bench(small, [Forgetful, "mct"], train=TRAIN, bound=False)
    assert frame["status"].tolist() == ["failed", "feasible"] * 2
    assert frame["error"][0].startswith("its training failed")


def test_a_built_in_learner_is_scored_with_the_weights_that_it_trained(small, in_process, tmp_path):
    options = {"steps": 1, "units": 8}
    frame = sg.bench(
        small[0], {"method": "cma-dqn", "options": options}, train=TRAIN, bound=False, output=tmp_path
    )
    (policy,) = (tmp_path / "policies").iterdir()
    assert frame["objective"][0] == sg.solve(small[0], "cma-dqn", policy=policy).objective


def test_the_example_study_runs(cli, tmp_path, in_process):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    study = tmp_path / "examples" / "study.toml"
    smaller = {"tasks = 200": "tasks = 40", "tasks = 300": "tasks = 30", "generations = 6": "generations = 2"}
    for large, small in smaller.items():
        study.write_text(study.read_text().replace(large, small))
    assert cli("bench", study, "--seeds", 1, "--bound-time-limit", 0.05, "-o", "run").code == 0
    frame = pd.read_csv("run/results.csv")
    art = frame.groupby("method")["objective"].mean()
    assert frame["gap"].notna().all()
    assert max(art["shortest_first"], art["scorer"]) < art["mct"]

import json
import re
import shutil
import subprocess
from pathlib import Path

import highspy
import pytest

import schedgap as sg
from schedgap.experiments.export import read_solution
from schedgap.formulations.names import label
from tests.bot.reference import brute_force, make, tiny
from tests.knapsack import reference as knapsacks

ODD_IDS = ["a b", "a_b", "a-b", "a_b@0", "任务", "=1+1", "x" * 200 + "1", "x" * 200 + "2", "(1,2)", "1e5"]


@pytest.fixture(autouse=True)
def in_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def highs_alone(model, solution="model.sol", style=0):
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("mip_rel_gap", 0)
    assert highs.readModel(model) != highspy.HighsStatus.kError
    highs.run()
    assert highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    highs.writeSolution(solution, style)
    return highs.getObjectiveValue()


def value_read_back(instance, objective, path="model.sol"):
    return sg.evaluate(instance, read_solution(instance, path, objective)).metrics[objective]


def odd_names():
    tables = sg.generate("bot", tasks=len(ODD_IDS), batch_size=4, machines=3, deadline=0.7).tables()
    tables["tasks"]["id"], tables["machines"]["id"] = ODD_IDS, ODD_IDS[:3]
    return sg.BotInstance.from_tables(tables)


@pytest.mark.parametrize("model", ["model.mps", "model.lp"])
def test_highspy_alone_finds_the_same_optimum_and_its_solution_reads_back(model):
    for seed in range(40):
        instance = tiny(seed, most_tasks=6)
        for objective, best in brute_force(instance).items():
            sg.export(instance, model, objective)
            assert highs_alone(model) == pytest.approx(best, abs=1e-6), seed
            assert value_read_back(instance, objective) == pytest.approx(best), seed


@pytest.mark.parametrize("model", ["model.mps", "model.lp"])
def test_a_knapsack_keeps_its_sense(model):
    instance = knapsacks.make([6, 5, 5, 2], [7, 5, 5.5, 0], [10, 1])
    sg.export(instance, model)
    assert highs_alone(model) == value_read_back(instance, "profit") == 10.5


@pytest.mark.parametrize("model", ["model.mps", "model.lp"])
@pytest.mark.parametrize("objective", ["art", "sr"])
def test_any_ids_make_usable_names(model, objective):
    instance = odd_names()
    sg.export(instance, model, objective)
    assert highs_alone(model) == pytest.approx(value_read_back(instance, objective))


def test_names_are_readable_and_never_collide():
    labels = [label(name, position) for position, name in enumerate(ODD_IDS)]
    assert labels[:4] == ["a_b@0", "a_b", "a_b@2", "a_b_0@3"]
    assert len(set(labels)) == len(labels)


@pytest.mark.skipif(not shutil.which("cbc"), reason="cbc is not installed")
@pytest.mark.parametrize(("model", "objective"), [("m.lp", "art"), ("m.mps", "art"), ("m.lp", "sr")])
@pytest.mark.parametrize("printing", ["normal", "all"])
def test_a_solution_from_cbc(model, objective, printing):
    instance = odd_names()
    sg.export(instance, model, objective)
    subprocess.run(
        ["cbc", model, "solve", "printingOptions", printing, "solu", "cbc.sol"], capture_output=True
    )
    assert value_read_back(instance, objective, "cbc.sol") == pytest.approx(highs_alone(model))


TWO_TASKS = make([(0, 2, 1, 9), (0, 1, 1, 9)], [(1, 1), (1, 1)])
GUROBI = "# Solution for model sr\n# Objective value = 1\nassign(t0,vm0) -0\nassign(t0,vm1) 1\n"
GUROBI += "assign(t1,vm0) 9.999999e-01\non_time(t0,vm1) 1\non_time(t1,vm0) 1\n"
SCIP = "solution status: optimal solution found\nobjective value:   1\n"
SCIP += "".join(
    f"{name}({pair})  1 \t(obj:0)\n" for name in ("assign", "on_time") for pair in ("t0,vm1", "t1,vm0")
)


@pytest.mark.parametrize("text", [GUROBI, SCIP, "assign(t0,vm1) 1\r\nassign(t1,vm0) 1"])
def test_other_styles_of_solution_whatever_the_objective_asked_for(text):
    Path("x.sol").write_text(text)
    assert read_solution(TWO_TASKS, "x.sol", "art").machine_of.tolist() == [1, 0]


def test_the_sparse_style_of_highs():
    sg.export(TWO_TASKS, "model.mps")
    assert highs_alone("model.mps", style=4) == value_read_back(TWO_TASKS, "art") == 1.5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "found no variable"),
        ("x1 1\nx2 0\n", "found no variable"),
        ("\x00\x01\xff", "found no variable"),
        ("assign(t0,vm9) 1\n", r"no variable assign\(t0,vm9\)"),
        ("assign(t0,vm0) 0.5\n", "not a whole number"),
        ("assign(t0,vm0) 1\nassign(t0,vm0) 0\n", "line 2.*second value"),
        ("Infeasible - objective value 0.00000000\n", "found no solution"),
        ("Objective 1.5\n# Columns 12\nassign(t0,vm0) 1\n", "announces 12.*truncated"),
        (GUROBI.replace("assign(t1,vm0) 9.999999e-01", ""), "no variable of constraint one_machine"),
        (GUROBI[:-6], "line 7.*truncated"),
        (GUROBI.removesuffix("on_time(t1,vm0) 1\n"), "objective of 1, but its values give 0.5"),
    ],
)
def test_truncated_and_foreign_solutions_are_refused(text, message):
    Path("x.sol").write_text(text)
    with pytest.raises(sg.InputError, match=f"x.sol: .*{message}"):
        read_solution(TWO_TASKS, "x.sol", "sr")


def test_check_judges_a_solution_and_does_not_mend_it(cli):
    sg.save(knapsacks.make([6, 5], [1, 1], [10]), "k.json")
    Path("x.sol").write_text("pack(0,0) 1\npack(1,0) 1\n")
    code, out, _ = cli("check", "k.json", "x.sol")
    assert code == 1
    assert "above its capacity" in out


def test_csv_tables_read_back_to_an_equal_instance(cli):
    for instance in (odd_names(), sg.generate("bot", tasks=50, breakdowns=3, deadline_spread=0.5)):
        sg.save(instance, "i.json")
        assert cli("export", "i.json", "-o", "v1.0/").code == 0
        tables = "--tasks", "v1.0/tasks.csv", "--machines", "v1.0/machines.csv"
        assert cli("import", "bot", *tables, "-o", "back.json").code == 0
        assert sg.load("back.json") == instance


def test_a_batch_is_exported_on_the_queues_that_a_method_leaves(cli):
    instance = sg.generate("bot", tasks=60, batch_size=14, mean_gap=0.3, seed=5)
    seen = []

    def watch(batch, machines):
        seen.append(sg.batch_to_knapsack(batch, machines))
        first = instance.batch_start[len(seen) - 1]
        return schedule.machine_of[first : first + len(batch.length)]

    schedule = sg.solve(instance, "olb").schedule
    sg.solve(instance, watch)
    sg.save(instance, "i.json")
    for output in ("k.json", "k.lp"):
        assert cli("export", "i.json", "--batch", 2, "--after", "olb", "-o", output).code == 0
    knapsack = sg.load("k.json")
    assert knapsack.capacity == pytest.approx(seen[2].capacity)
    assert knapsack.item_ids[0] == instance.task_ids[instance.batch_start[2]]
    assert highs_alone("k.lp") == pytest.approx(json.loads(cli("solve", "k.json", "--json").out)["objective"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "m.mpx"], "Did you mean '.mps'"),
        (["-o", "m.mps", "--objective", "speed"], "unknown bot objective"),
        (["-o", "k.json", "--batch", 9], "batches 0 to 0"),
        (["-o", "k.json", "--batch", 0, "--after", "oracle"], "not an online method"),
        (["-o", "k.json", "--after", "mct"], "needs a batch"),
        (["-o", "i.json", "--batch", 0], "already used"),
        (["-o", "."], "tasks.csv exists"),
    ],
)
def test_bad_requests_write_nothing(cli, arguments, message):
    sg.save(TWO_TASKS, "i.json")
    Path("tasks.csv").write_text("id,owner\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    code, out, err = cli("export", "i.json", *arguments)
    assert (code, out) == (2, "")
    assert re.search(message, err)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before

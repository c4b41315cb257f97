import csv
from pathlib import Path

import numpy as np
import pytest

import schedgap as sg
from schedgap.instances.bot.alibaba import BATCH_INSTANCE, BATCH_TASK
from tests.files.conftest import MACHINES, TASKS

INSTANCE_ROWS = """\
a,M1,j1,1,Terminated,100,110,m1,1,1,16,20,0.5,0.6
b,M1,j1,1,Terminated,101,110,m1,1,1,48,50,0.25,0.6
b,M1,j1,1,Terminated,5000,5010,m1,2,2,32,40,,
c,M1,j2,1,Running,100,0,m1,1,1,,,,
d,M1,j2,1,Terminated,100,90,m1,1,1,5,5,1,1
e,M1,j2,1,Terminated,100,110,m1,1,1,,,,
f,M1,j3,1,Terminated,120,130,m1,1,1,400,400,0.5,0.5
"""
TASK_ROWS = "M1,1,j1,1,Terminated,100,108,50,0.2\nR2_1,9,j1,1,Terminated,200,200,100,0.4\n"


def trace(tmp_path, text, **parameters):
    (tmp_path / "trace.csv").write_text(text)
    return sg.import_alibaba(tmp_path / "trace.csv", **parameters)


def test_import_bot_writes_what_from_frames_reads(cli, read):
    expected = read()
    assert (
        cli("import", "bot", "--tasks", "tasks.csv", "--machines", "machines.csv", "-o", "i.json").code == 0
    )
    assert sg.load("i.json") == expected


@pytest.mark.parametrize(
    "tasks",
    [
        TASKS.replace("1000", "9000"),
        TASKS.replace("1200", "nan"),
        TASKS.replace("1200", "-5"),
        TASKS.replace("NA", "007"),
        TASKS.splitlines(keepends=True)[0],
        TASKS[:-8] + "\n",
    ],
    ids=["fits no machine", "nan", "negative", "duplicate id", "empty", "truncated"],
)
def test_bad_input_gets_one_message_and_leaves_the_output_alone(cli, tasks):
    files = {"tasks.csv": tasks, "machines.csv": MACHINES, "i.json": "old"}
    for name, text in files.items():
        Path(name).write_text(text)
    code, out, err = cli(
        "import", "bot", "--tasks", "tasks.csv", "--machines", "machines.csv", "-o", "i.json"
    )
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert err.startswith("error: tasks.csv")
    assert {path.name: path.read_text() for path in Path().iterdir()} == files


def test_an_import_never_replaces_its_input(cli, read):
    read()
    assert (
        cli("import", "bot", "--tasks", "tasks.csv", "--machines", "machines.csv", "-o", "tasks.csv").code
        == 2
    )
    assert Path("tasks.csv").read_text() == TASKS


def test_batch_instance_rows_are_mapped_or_counted(tmp_path):
    instance = trace(tmp_path, INSTANCE_ROWS, window=10, load=0.25)
    assert instance.task_ids.tolist() == ["a", "b#2", "f", "b#3"]
    assert instance.tasks.length.tolist() == [100, 300, 1000, 200]
    assert instance.tasks.memory.tolist() == [1024, 512, 1024, 0]
    assert instance.tasks.arrival == pytest.approx(np.array([0, 0, 0.5, 1]) * 1600 / 7500 / 0.25)
    assert sg.info(instance)["load"] == pytest.approx(0.25)
    assert list(instance.provenance["skipped"].values()) == [1, 1, 1]


def test_idle_windows_can_be_kept(tmp_path):
    arrival = trace(tmp_path, INSTANCE_ROWS, window=10, keep_idle=True).tasks.arrival
    assert arrival / arrival[-1] == pytest.approx([0, 0, 2 / 490, 1])


def test_batch_task_lengths_follow_the_work(tmp_path):
    instance = trace(tmp_path, TASK_ROWS)
    assert instance.task_ids.tolist() == ["j1/M1", "j1/R2_1"]
    assert instance.tasks.length.tolist() == [100, 10]


@pytest.mark.parametrize(("layout", "rows"), [(BATCH_INSTANCE, INSTANCE_ROWS), (BATCH_TASK, TASK_ROWS)])
def test_a_header_is_optional(tmp_path, layout, rows):
    with_header = trace(tmp_path, ",".join(layout.headerless) + "\n" + rows)
    for same in (trace(tmp_path, rows), trace(tmp_path, rows.replace("\n", ",\n"))):
        assert np.array_equal(with_header.tasks, same.tasks)


def test_the_row_limit_stops_before_a_broken_end(tmp_path):
    assert trace(tmp_path, INSTANCE_ROWS + "g,M1", limit=2).size == 2
    with pytest.raises(sg.InputError, match=r"row 8.*truncated"):
        trace(tmp_path, INSTANCE_ROWS + "g,M1")
    with pytest.raises(sg.InputError, match="no usable row among 1; skipped 1 not Terminated"):
        trace(tmp_path, INSTANCE_ROWS.splitlines()[3])


def test_import_alibaba_takes_a_fleet_and_tells_what_it_skipped(cli):
    Path("trace.csv").write_text(INSTANCE_ROWS)
    Path("machines.csv").write_text(MACHINES)
    code, _, err = cli(
        "import", "alibaba", "trace.csv", "--machines", "machines.csv", "--tasks", 3, "-o", "i.json"
    )
    assert code == 0
    assert "Kept 3 of the 7 rows read; skipped 1 not Terminated" in err
    assert sg.load("i.json").machine_ids.tolist() == ["slow", "fast"]


@pytest.mark.parametrize("name", ["batch_instance_10k.csv", "batch_task_first50k.csv"])
def test_the_defaults_make_real_samples_tell_methods_apart(shared_data, name):
    instance = sg.import_alibaba(shared_data / "alibaba2018" / name)
    facts = sg.info(instance)
    assert instance.size + sum(instance.provenance["skipped"].values()) == instance.provenance["rows_read"]
    assert (instance.size, facts["warnings"]) == (500, [])
    assert 8 <= facts["batch_size"]["mean"] <= 20
    good, poor = (sg.solve(instance, method).metrics for method in ("min-min", "random"))
    assert good["art"] < 0.8 * poor["art"]
    assert 0.3 < poor["sr"] < good["sr"]


def test_import_mkp(cli):
    Path("k.txt").write_text("2\r\n3\r\n10\r\n20\r\n1\t2\r\n3\t4\r\n5\t6\r\n")
    assert cli("import", "mkp", "k.txt", "-o", "k.json").code == 0
    instance = sg.load("k.json")
    assert [each.tolist() for each in (instance.capacity, instance.weight, instance.profit)] == [
        [10, 20], [1, 3, 5], [2, 4, 6],
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must begin with"),
        ("1\n2\n9\n1 2\n3", "need 7 numbers, but it has 6; is it truncated"),
        ("1\n1\n9\n1 -2\n", "row 4: '-2' is not a number of 0 or more"),
        ("1\n2\n9\n1\n2 3\n4\n", "row 4: an item's weight has no profit"),
    ],
)
def test_bad_mkp_files(tmp_path, text, message):
    (tmp_path / "k.txt").write_text(text)
    with pytest.raises(sg.InputError, match=message):
        sg.import_mkp(tmp_path / "k.txt")


def test_every_published_knapsack_file_is_read(shared_data):
    with (shared_data / "knapsack" / "optima.csv").open() as file:
        for row in csv.DictReader(file):
            instance = sg.import_mkp(shared_data / "knapsack" / row["set"] / row["instance"])
            assert instance.profit.max() <= float(row["optimum"]) <= instance.profit.sum()

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from pytest import approx

import schedgap as sg
from schedgap.experiments.drawing import BLUE, MOST_BARS, RED
from schedgap.experiments.plot import draw_schedule
from tests.report.test_report import NAMES, svg_texts


def queue(arrival, length, deadline, machines=("only",), **tasks):
    tables = {
        "tasks": {"arrival": arrival, "length": length, "memory": [0] * len(length), "deadline": deadline},
        "machines": {"id": machines, "speed": [1] * len(machines), "memory": [1] * len(machines)},
    }
    tables["tasks"] |= tasks
    instance = sg.BotInstance.from_tables(tables)
    return instance, sg.BotSchedule.from_assignment(instance, np.arange(len(length)) % len(machines))


def chart(instance, schedule):
    figure = Figure()
    draw_schedule(figure, instance, schedule)
    return figure.axes[0]


def spans(bars):
    return [
        (*path.get_extents().intervalx, round(path.get_extents().intervaly.mean()))
        for path in bars.get_paths()
    ]


def test_bars_are_the_runs_from_the_first_arrival_and_late_ones_are_red():
    epoch = 1.7e9
    bars = chart(*queue([epoch, epoch, epoch + 9], [2, 3, 1], [2, 4, 1])).collections[0]
    assert spans(bars) == [(0, 2, 0), (2, 5, 0), (9, 10, 0)]
    assert [tuple(colour[:3]) == to_rgb(RED) for colour in bars.get_facecolor()] == [False, True, False]


def test_a_large_schedule_is_drawn_as_load(tmp_path):
    count = 10 * MOST_BARS
    instance, schedule = queue(np.arange(count), [0.25] * count, [1] * count)
    cells = chart(instance, schedule).images[0].get_array()[0, :390]
    assert np.asarray(cells).mean(axis=0) == approx(0.75 + 0.25 * np.array(to_rgb(BLUE)), abs=1e-3)
    sg.plot(instance, schedule, tmp_path / "large.svg")
    assert (tmp_path / "large.svg").stat().st_size < 200_000


def test_ids_stay_text(tmp_path):
    machines = [f"{name}\x07" for name in NAMES]
    sg.plot(*queue([0] * 6, [1] * 6, [1] * 6, machines, id=NAMES), tmp_path / "ids.svg")
    assert {*NAMES, *(f"{name}  (1 MIPS)" for name in NAMES)} <= set(svg_texts(tmp_path / "ids.svg"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF")])
def test_formats_even_of_a_schedule_that_takes_no_time(tmp_path, name, start):
    sg.plot(*queue([0], [0], [0]), tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_refusals_leave_the_old_file(tmp_path):
    instance, schedule = queue([0, 0], [1, 1], [1, 1])
    (tmp_path / "a.svg").write_text("old")
    with pytest.raises(sg.InputError, match="is not placed"):
        sg.plot(instance, sg.BotSchedule([0], [0]), tmp_path / "a.svg")
    with pytest.raises(sg.InputError, match=r"\.svg, \.pdf or \.png"):
        sg.plot(instance, schedule, tmp_path / "a.gif")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_items_lie_end_to_end_in_their_knapsacks(tmp_path):
    tables = {"items": {"weight": [1, 2, 3, 4], "profit": [1] * 4}, "knapsacks": {"capacity": [5, 9, 2]}}
    instance = sg.KnapsackInstance.from_tables(tables)
    capacities, items = chart(instance, sg.Packing([1, 0, 2], [2, 0, 0])).collections
    assert spans(capacities) == [(0, 5, 0), (0, 9, 1), (0, 2, 2)]
    assert spans(items) == [(0, 3, 0), (3, 4, 0), (0, 2, 2)]
    sg.plot(instance, sg.Packing([], []), tmp_path / "empty.svg")
    assert "0 of 4 items packed: profit 0" in svg_texts(tmp_path / "empty.svg")

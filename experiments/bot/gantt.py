"""The Gantt chart of a `bot` schedule, above each task's response time."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ...instances.arrays import Bools, Floats, Ints
from ...instances.bot.instance import BotInstance
from ...simulation.bot.queues import are_late
from ...simulation.bot.schedule import BotSchedule
from ...simulation.problem import Evaluation
from ..drawing import (
    BLUE,
    GREY,
    LIGHT_BLUE,
    MOST_BARS,
    PALE,
    RED,
    draw_bars,
    label,
    label_rows,
    legend,
    name_bars,
    rows_height_in,
)

MOST_ARRIVAL_LINES = 30
LOAD_ROWS, LOAD_COLUMNS = 200, 400


class Timeline(NamedTuple):
    """Each task's run, in seconds from the first arrival."""

    machine: Ints
    arrival: Floats
    start: Floats
    finish: Floats
    late: Bools
    end: float


def draw(figure: Figure, instance: BotInstance, schedule: BotSchedule, evaluation: Evaluation) -> None:
    timeline = _timeline(instance, schedule, evaluation)
    count = len(instance.machine_ids)
    chart_in = rows_height_in(count)
    figure.set_figheight(chart_in + 2.4)
    chart, responses = figure.subplots(2, sharex=True, height_ratios=[chart_in, 1.2])
    chart.set_xlim(0, timeline.end)
    if instance.size <= MOST_BARS:
        keys = _draw_tasks(chart, instance, timeline)
    else:
        keys = _draw_load(chart, count, timeline)
    keys += _draw_breakdowns(chart, instance, timeline.end)
    _draw_responses(responses, timeline)

    speed = instance.machines.speed
    label_rows(chart, count, lambda row: f"{label(instance.machine_ids[row], 20)} ({speed[row]:g} MIPS)")
    metrics = evaluation.metrics
    chart.set_title(
        f"{instance.size:,} tasks: average response time {metrics['art']:.4g} s, {metrics['missed']:,} late"
    )
    legend(figure, [(Patch(color=colour), name) for colour, name in keys])


def _timeline(instance: BotInstance, schedule: BotSchedule, evaluation: Evaluation) -> Timeline:
    arrival = instance.tasks.arrival - instance.tasks.arrival[0]
    response = evaluation.series["response"]
    return Timeline(
        machine=schedule.machine_of,
        arrival=arrival,
        start=arrival + evaluation.series["wait"],
        finish=arrival + response,
        late=are_late(response, instance.tasks.deadline),
        end=1.01 * float((arrival + response).max()) or 1.0,
    )


def _draw_tasks(axes: Axes, instance: BotInstance, timeline: Timeline) -> list[tuple[str, str]]:
    colours = np.where(timeline.late, RED, np.where(instance.batch_of % 2, LIGHT_BLUE, BLUE))
    bars = (timeline.machine, timeline.start, timeline.finish)
    draw_bars(axes, *bars, colours)
    name_bars(axes, *bars, colours, instance.task_ids)
    arrivals = timeline.arrival[instance.batch_start[:-1]]
    if len(arrivals) <= MOST_ARRIVAL_LINES:
        axes.vlines(arrivals, -0.5, len(instance.machine_ids) - 0.5, GREY, "dotted", lw=0.8, zorder=0)
        axes.set_title("dotted: a batch arrives", loc="right", color=GREY)
    return [(BLUE, "on time"), (LIGHT_BLUE, "on time, alternate batches"), (RED, "late")]


def _draw_load(axes: Axes, machines: int, timeline: Timeline) -> list[tuple[str, str]]:
    """Each cell blends white, blue and red by its shares of idle, punctual and late time."""
    rows = min(machines, LOAD_ROWS)
    row_of = np.arange(machines) * rows // machines
    scale = LOAD_COLUMNS / timeline.end
    image = np.ones((rows, LOAD_COLUMNS, 3))
    for tasks, colour in ((~timeline.late, BLUE), (timeline.late, RED)):
        row = row_of[timeline.machine[tasks]]
        busy = _time_after(rows, row, timeline.start[tasks] * scale)
        busy -= _time_after(rows, row, timeline.finish[tasks] * scale)
        image -= (busy / np.bincount(row_of)[:, None])[..., None] * (1 - np.array(to_rgb(colour)))
    extent = (0, timeline.end, machines - 0.5, -0.5)
    axes.imshow(image.clip(0, 1), extent=extent, aspect="auto", interpolation="none")
    return [(BLUE, "busy with tasks on time (paler: partly idle)"), (RED, "busy with late tasks")]


def _time_after(rows: int, row: Ints, moment: Floats) -> Floats:
    """For each cell, the sum over its row's moments of the part of the cell that follows the moment."""
    column = moment.astype(np.int64)
    steps = np.zeros((rows, LOAD_COLUMNS + 1))
    np.add.at(steps, (row, column), column + 1 - moment)
    np.add.at(steps, (row, column + 1), moment - column)
    return steps.cumsum(axis=1)[:, :-1]


def _draw_breakdowns(axes: Axes, instance: BotInstance, end: float) -> list[tuple[str, str]]:
    down_from = instance.machines.down_from - instance.tasks.arrival[0]
    down = np.flatnonzero(down_from < end)
    if down.size == 0 or instance.size > MOST_BARS:
        return []
    draw_bars(axes, down, down_from[down], np.full(down.size, end), np.array([PALE])).set_zorder(0)
    return [(PALE, "takes no new task")]


def _draw_responses(axes: Axes, timeline: Timeline) -> None:
    crowded = len(timeline.late) > MOST_BARS
    response = timeline.finish - timeline.arrival
    for tasks, colour in ((~timeline.late, BLUE), (timeline.late, RED)):
        (dots,) = axes.plot(timeline.arrival[tasks], response[tasks], ".", color=colour, mew=0)
        dots.set(markersize=1 if crowded else 5, rasterized=crowded, clip_on=False, in_layout=False)
    axes.set(xlabel="seconds from the first arrival", ylabel="response time (s)", ylim=(0, None))
    axes.grid(axis="y")

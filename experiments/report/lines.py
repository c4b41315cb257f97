"""Charts with one line for each method: performance profiles and learning curves."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator, NullLocator

from ...instances.arrays import Floats
from ...simulation.problem import ROUNDING
from ..drawing import BLUE, COLOURS, GREY, label, legend
from ..statistics import shortfalls
from .contest import Contest

DASHES = ("-", "--", "-.", ":", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)))
PANEL_COLUMNS = 4
MOST_PANELS = 32
MOST_PROFILE_STEPS = 400
TIE_PERCENT = 100 * ROUNDING

Trace = Callable[[Axes, str, Line2D], None]
"""Draws one method's line in the style of a sample."""


def draw_lines(
    figure: Figure, methods: Sequence[str], trace: Trace, reference: str | None = None
) -> list[Axes]:
    """A few methods share one panel. More get a panel each, with `reference` in grey behind."""
    if len(methods) <= len(COLOURS):
        figure.set_figheight(3.6)
        axes = figure.subplots()
        keys = [
            (Line2D([], [], c=c, ls=d), name) for name, c, d in zip(methods, COLOURS, DASHES, strict=False)
        ]
        for sample, method in keys:
            trace(axes, method, sample)
        legend(figure, [(sample, label(method)) for sample, method in keys], columns=3)
        return [axes]

    shown = methods[:MOST_PANELS]
    rows = -(-len(shown) // PANEL_COLUMNS)
    figure.set_figheight(0.7 + 1.25 * rows)
    panels = [figure.add_subplot(rows, PANEL_COLUMNS, place + 1) for place in range(len(shown))]
    for place, (axes, method) in enumerate(zip(panels, shown, strict=True)):
        if place:
            axes.sharex(panels[0])
            axes.sharey(panels[0])
        if reference is not None:
            trace(axes, reference, Line2D([], [], c=GREY, lw=0.8))
        trace(axes, method, Line2D([], [], c=BLUE))
        axes.set_title(label(method, 26), pad=3)
        axes.tick_params(
            labelleft=place % PANEL_COLUMNS == 0, labelbottom=place >= len(shown) - PANEL_COLUMNS
        )
    notes = [f"grey: {label(reference)}"] if reference is not None else []
    if len(methods) > len(shown):
        notes.append(f"the first {len(shown)} of {len(methods)} methods")
    figure.suptitle("; ".join(notes), x=0.995, ha="right", size=9, color=GREY)
    return panels


def label_axes(figure: Figure, panels: Sequence[Axes], x: str, y: str) -> None:
    for axes in panels:
        axes.grid()
    if len(panels) == 1:
        panels[0].set(xlabel=x, ylabel=y)
    else:
        figure.supxlabel(x, size=9)
        figure.supylabel(y, size=9)


def plot_line(axes: Axes, x: Floats, y: Floats, sample: Line2D, **style: str) -> None:
    axes.plot(x, y, c=sample.get_color(), ls=sample.get_linestyle(), lw=sample.get_linewidth(), **style)  # type: ignore[arg-type]


def draw_profiles(figure: Figure, contest: Contest) -> None:
    distances = 100 * shortfalls(contest.rows)
    values = distances.to_numpy()
    apart = values[np.isfinite(values) & (values > TIE_PERCENT)]
    typical, right = (np.median(apart), 1.3 * apart.max()) if apart.size else (1.0, 1.0)

    def trace(axes: Axes, method: str, sample: Line2D) -> None:
        own = np.sort(distances[method].to_numpy())
        reached = own[np.isfinite(own)]
        x = np.array([0, *reached[:: 1 + len(reached) // MOST_PROFILE_STEPS], *reached[-1:], right])
        plot_line(
            axes, x, 100 * np.searchsorted(own, x + TIE_PERCENT) / len(own), sample, drawstyle="steps-post"
        )

    panels = draw_lines(figure, list(contest.ranking), trace, contest.leader)
    first = panels[0]
    decades = 10 ** np.arange(np.floor(np.log10(typical)), np.log10(right) + 1)
    first.set_xscale("symlog", linthresh=decades[0], linscale=0.6)
    roomy = len(decades) <= (5 if len(panels) == 1 else 3)
    first.set_xticks([0, *np.outer(decades, [1, 3] if roomy else [1]).flat])
    first.xaxis.set_major_formatter("{x:g}")
    first.xaxis.set_minor_locator(NullLocator())
    first.set(xlim=(0, right), ylim=(-3, 103), yticks=[0, 50, 100])
    label_axes(figure, panels, f"distance from the best known {contest.objective.label} (%)", "instances (%)")


def draw_curves(figure: Figure, contest: Contest, curves: pd.DataFrame) -> None:
    def trace(axes: Axes, method: str, sample: Line2D) -> None:
        for _, run in curves[curves["method"] == method].groupby("seed"):
            marker = "o" if len(run) == 1 else ""
            plot_line(axes, run["step"].to_numpy(), run["value"].to_numpy(), sample, marker=marker)

    panels = draw_lines(figure, curves["method"].unique().tolist(), trace)
    panels[0].xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    panels[0].xaxis.set_major_formatter(EngFormatter(sep=""))
    label_axes(figure, panels, "training step", contest.value_label)

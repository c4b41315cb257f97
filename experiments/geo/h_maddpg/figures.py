"""The paper's charts of the seasons and of the learning rates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter

from ...drawing import COLOURS, RED, legend
from .design import RATES, SEASONS


def seasons(scores: pd.DataFrame, methods: Sequence[str], figure: Figure) -> None:
    cost, pue = figure.subplots(1, 2)
    x, width = np.arange(len(SEASONS)), 0.8 / len(methods)
    colours = dict(zip(methods, COLOURS, strict=False))
    for axes, metric, name in ((cost, "cost", "mean cost ($ a day)"), (pue, "pue", "mean PUE")):
        means = scores.pivot_table(metric, index="season", columns="method").loc[[*SEASONS]]
        for place, (method, colour) in enumerate(colours.items()):
            axes.bar(x - 0.4 + place * width, means[method], width, align="edge", color=colour)
        axes.set(xticks=x, xticklabels=SEASONS, ylabel=name)
    pue.set_ylim(bottom=1)
    cost.hlines(scores.groupby("season")["bound"].mean().loc[[*SEASONS]], x - 0.45, x + 0.45, RED)
    keys = [(Patch(color=colour), method) for method, colour in colours.items()]
    legend(figure, [*keys, (Line2D([], [], c=RED), "bound")], columns=len(keys) + 1)


def convergence(curves: pd.DataFrame, figure: Figure) -> None:
    axes, keys = figure.subplots(), []
    for (rate, label), colour in zip(RATES.items(), COLOURS, strict=False):
        own = curves[curves["method"] == label]
        keys.append((axes.plot(own["step"], own["value"], c=colour, marker=".")[0], f"rate {rate:g}"))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set(xlabel="training steps", ylabel="cost on training days ($ a day)")
    legend(figure, keys)

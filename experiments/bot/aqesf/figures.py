"""The paper's running means and convergence curves."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from ....instances.arrays import Floats
from ....simulation.bot.queues import are_late
from ...drawing import legend


def cumulative(responses: Mapping[str, Floats], deadline: Floats, figure: Figure) -> None:
    """ART and SR over the tasks so far. The first hundredth is left out, as it swings too widely."""
    art, sr = figure.subplots(1, 2)
    count, first, entries = np.arange(1, len(deadline) + 1), len(deadline) // 100, []
    for method, response in responses.items():
        for axes, values in ((art, response), (sr, ~are_late(response, deadline))):
            (line,) = axes.plot(
                count[first:], (np.cumsum(values, dtype=np.float64) / count)[first:], linewidth=1
            )
        entries.append((line, method))
    art.set(xlabel="tasks", ylabel="ART so far (s)")
    sr.set(xlabel="tasks", ylabel="SR so far")
    legend(figure, entries)


def convergence(curves: Mapping[str, Sequence[Sequence[float]]], figure: Figure) -> None:
    axes = figure.subplots()
    entries = [(axes.plot(*np.transpose(curve), linewidth=1)[0], label) for label, curve in curves.items()]
    axes.set(xlabel="training steps", ylabel="SR on the training instances")
    legend(figure, entries)

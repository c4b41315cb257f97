"""A picture of a geo schedule: its cost in parts, and each site over time."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ...instances.arrays import Floats
from ...instances.geo.horizon import SLOT_HOURS
from ...instances.geo.instance import GeoInstance
from ...simulation.geo.physics import COLDEST_C, HOTTEST_C
from ...simulation.geo.schedule import GeoSchedule
from ...simulation.problem import Evaluation
from ..drawing import BLUE, COLOURS, GREY, INK, LIGHT_BLUE, ORANGE, RED, label, legend

PARTS = {
    "it_cost": ("IT", BLUE),
    "cooling_cost": ("cooling", LIGHT_BLUE),
    "transfer_cost": ("transfer", ORANGE),
    "sla_cost": ("SLA", RED),
}
"""The metrics that add up to the cost, with their names and colours."""
_TEMPERATURE, _PUE = "warmest room (°C), and its limits", "PUE"
_OCCUPANCY = "occupancy: busy and, dotted, active (% of cores)"


def draw(figure: Figure, instance: GeoInstance, schedule: GeoSchedule, evaluation: Evaluation) -> None:
    figure.set_figheight(7.6)
    panels = _site_series(instance, schedule, evaluation.series)
    grid = figure.add_gridspec(4, 2, height_ratios=[1, 7, 7, 7])
    _draw_cost(figure.add_subplot(grid[0, :]), evaluation.metrics)
    active = _percent_of_site(instance, np.asarray(schedule.controls.cores, float))
    hours = np.arange(instance.slots + 1) * SLOT_HOURS
    shown = np.sort(np.argsort(-evaluation.series["power"].sum(axis=1), kind="stable")[: len(COLOURS)])
    colours = dict(zip(shown.tolist(), COLOURS, strict=False))
    for place, (title, values) in enumerate(panels.items()):
        axes = figure.add_subplot(grid[1 + place % 3, place // 3])
        for site, colour in colours.items():
            axes.stairs(values[site], hours, baseline=None, color=colour, lw=1.1)
            if title == _OCCUPANCY:
                axes.stairs(active[site], hours, baseline=None, color=colour, lw=1.1, ls=":")
        axes.set(title=title, xlim=(0, hours[-1]))
        axes.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 4, 6, 10]))
        axes.grid()
        if place % 3 == 2:
            axes.set_xlabel(f"hours from {instance.start:%Y-%m-%d %H:%M} UTC")
        if title == _TEMPERATURE:
            axes.hlines([COLDEST_C, HOTTEST_C], 0, hours[-1], GREY, "dashed", lw=0.8, zorder=1)
        else:
            axes.set_ylim(bottom=min(axes.get_ylim()[0], 1 if title == _PUE else 0))
    keys = [(Line2D([], [], c=colour), label(instance.site_ids[site])) for site, colour in colours.items()]
    if others := len(instance.site_ids) - len(shown):
        keys.append((Line2D([], [], lw=0), f"not shown: {others} that use less energy"))
    legend(figure, keys)


def _site_series(
    instance: GeoInstance, schedule: GeoSchedule, series: Mapping[str, Floats]
) -> dict[str, Floats]:
    """Sites by slots, under their titles."""
    busy = series["occupancy"] * np.asarray(schedule.controls.cores)
    it_kw = series["it_power"]
    return {
        "price ($/MWh)": series["price"],
        "load (cores running tasks)": series["load"],
        "power (kW)": series["power"],
        _TEMPERATURE: np.maximum.reduceat(series["temperature"], instance.sites.zone_start[:-1]),
        _OCCUPANCY: _percent_of_site(instance, busy),
        _PUE: np.divide(series["power"], it_kw, out=np.ones_like(it_kw), where=it_kw > 0),
    }


def _percent_of_site(instance: GeoInstance, zone_cores: Floats) -> Floats:
    first = instance.sites.zone_start[:-1]
    shares: Floats = (
        np.add.reduceat(zone_cores, first) / np.add.reduceat(instance.zones.cores, first)[:, None]
    )
    return 100 * shares


def _draw_cost(axes: Axes, metrics: Mapping[str, float]) -> None:
    stack_parts(axes, {part: [metrics[part]] for part in PARTS})
    axes.set_axis_off()
    axes.margins(x=0)
    axes.set_title(f"cost ${metrics['cost']:z,.2f}, PUE {metrics['pue']:.2f}", weight="bold")
    keys = [
        Patch(color=colour, label=f"{name} ${metrics[part]:z,.2f}") for part, (name, colour) in PARTS.items()
    ]
    axes.legend(handles=keys, loc="lower right", bbox_to_anchor=(1, 1), ncols=len(keys), borderaxespad=0)


def stack_parts(axes: Axes, dollars: Mapping[str, Sequence[float]]) -> Floats:
    """A bar for each row, and its right end. A part that negative prices turn into income lies left of 0."""
    rows = np.arange(len(dollars["it_cost"]))
    left, right = np.zeros((2, len(rows)))
    for part, (_, colour) in PARTS.items():
        width = np.asarray(dollars[part], float)
        axes.barh(rows, width, 0.7, np.where(width < 0, left, right), color=colour)
        left, right = left + np.minimum(width, 0), right + np.maximum(width, 0)
    if left.any():
        axes.axvline(0, color=INK, lw=0.8)
    return np.asarray(right)

"""A picture of a packing: each knapsack's items, end to end, against its capacity."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ...instances.arrays import Floats
from ...instances.knapsack.instance import KnapsackInstance
from ...simulation.knapsack.packing import Packing
from ...simulation.problem import Evaluation
from .. import drawing
from ..drawing import BLUE, LIGHT_BLUE, MOST_BARS, PALE


def draw(figure: Figure, instance: KnapsackInstance, packing: Packing, evaluation: Evaluation) -> None:
    count = len(instance.capacity)
    figure.set_figheight(drawing.rows_height_in(count) + 1.2)
    axes = figure.subplots()
    axes.set(xlabel="weight", xlim=(0, 1.01 * instance.capacity.max() or 1))
    load = np.bincount(packing.knapsack, instance.weight[packing.item], count).astype(float)
    _draw_totals(axes, instance.capacity, PALE)
    if len(packing.item) <= MOST_BARS:
        _draw_items(axes, instance, packing, load)
    else:
        _draw_totals(axes, load, BLUE)
    drawing.label_rows(axes, count, lambda row: drawing.label(instance.knapsack_ids[row]))
    axes.set_ylabel("knapsack")
    profit = evaluation.metrics["profit"]
    axes.set_title(f"{len(packing.item):,} of {instance.size:,} items packed: profit {profit:,.10g}")
    drawing.legend(figure, [(Patch(color=BLUE), "packed items"), (Patch(color=PALE), "unused capacity")])


def _draw_totals(axes: Axes, totals: Floats, colour: str) -> None:
    drawing.draw_bars(axes, np.arange(len(totals)), np.zeros_like(totals), totals, np.array([colour]))


def _draw_items(axes: Axes, instance: KnapsackInstance, packing: Packing, load: Floats) -> None:
    order = np.lexsort((-instance.weight[packing.item], packing.knapsack))
    item, row = packing.item[order], packing.knapsack[order]
    weight = instance.weight[item]
    right = weight.cumsum() - (load.cumsum() - load)[row]
    place_in_row = np.arange(len(row)) - np.searchsorted(row, row)
    colours = np.where(place_in_row % 2, LIGHT_BLUE, BLUE)
    drawing.draw_bars(axes, row, right - weight, right, colours)
    drawing.name_bars(axes, row, right - weight, right, colours, instance.item_ids[item])

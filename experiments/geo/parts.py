"""Each method's cost in its parts, with its energy, PUE and carbon."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ..drawing import label, legend
from ..report.table import Column, Table
from ..report.wording import dollars, number
from ..totals import by_day, totals
from .plots import PARTS, stack_parts


def summed_metrics(rows: pd.DataFrame) -> pd.DataFrame:
    """By method, in the order of `totals`."""
    days = by_day(rows).drop(columns=["instance", "month"])
    days["it_energy"] = days["energy"] / days["pue"]
    sums = days.assign(days=1).groupby("method").sum(skipna=False).loc[totals(rows)["method"]]
    return sums.assign(pue=sums["energy"] / sums["it_energy"])


def parts_table(name: str, sums: pd.DataFrame) -> Table:
    columns = [
        Column("Method", sums.index.tolist(), numeric=False),
        Column("Days", [f"{count:,}" for count in sums["days"]]),
        *(
            Column(f"{noun[0].upper()}{noun[1:]} ($)", [*map(dollars, sums[part])])
            for part, (noun, _) in PARTS.items()
        ),
        Column("Cost ($)", [*map(dollars, sums["cost"])]),
        Column("MWh", [*map(number, sums["energy"] / 1000)]),
        Column("PUE", [f"{pue:.3f}" for pue in sums["pue"]]),
        Column("SLA violations", [f"{count:,g}" for count in sums["sla_violations"]]),
    ]
    if "carbon_tonnes" in sums and sums["carbon_tonnes"].notna().any():
        columns.append(Column("Carbon (t)", [*map(number, sums["carbon_tonnes"])]))
    caption = (
        "Sums over the days that each method solved. IT includes the auxiliary power that it brings, and PUE "
        "is all energy over the servers' energy. The cost has no price on carbon."
    )
    return Table(name, caption, columns)


def draw_parts(figure: Figure, sums: pd.DataFrame) -> None:
    figure.set_figheight(1.2 + 0.26 * len(sums))
    axes = figure.subplots()
    ends = stack_parts(axes, {part: sums[part].tolist() for part in PARTS})
    for row, (end, cost, days) in enumerate(zip(ends, sums["cost"], sums["days"], strict=True)):
        fewer = f"  (only {days} of {sums['days'].max()} days)" if days < sums["days"].max() else ""
        axes.annotate(dollars(cost) + fewer, (end, row), (5, 0), textcoords="offset points", va="center")
    axes.set_yticks(range(len(sums)), map(label, sums.index))
    axes.tick_params(axis="y", length=0)
    axes.set(xlabel="cost ($)", ylim=(len(sums) - 0.4, -0.6))
    axes.set_xlim(right=1.12 * ends.max() or None)
    axes.grid(axis="x")
    legend(figure, [(Patch(color=colour), name) for name, colour in PARTS.values()])

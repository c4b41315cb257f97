"""`schedgap import FORMAT`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .common import InstanceOutput, parse_settings, protect_inputs

if TYPE_CHECKING:
    from ..instances.base import Instance

app = typer.Typer(no_args_is_help=True, help="Make an instance from your own tables or a published format.")

Headings = Annotated[
    list[str] | None,
    typer.Option(
        "--column", metavar="OURS=YOURS", help="Your heading for a column, such as arrival=submitted."
    ),
]


def _write(instance: "Instance", output: Path) -> None:
    from ..instances.storage import save

    save(instance, output)
    typer.echo(f"Wrote {instance.name} ({instance.problem}, size {instance.size}) to {output}", err=True)


@app.command()
def bot(
    tasks: Annotated[
        Path, typer.Option(help="CSV: id, arrival (s), length (MI), memory (MB), deadline (s).")
    ],
    machines: Annotated[
        Path, typer.Option(help="CSV: id, speed (MIPS), memory (MB), optional down_from (s).")
    ],
    output: InstanceOutput,
    headings: Headings = None,
    deadline: Annotated[float | None, typer.Option(help="One deadline for every task, in seconds.")] = None,
) -> None:
    """Tasks and machines from two CSV files."""
    from ..experiments.importing import from_frames

    protect_inputs([output], [tasks, machines])
    columns = parse_settings(headings)
    _write(from_frames("bot", tasks=tasks, machines=machines, columns=columns, deadline=deadline), output)


@app.command()
def alibaba(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A batch_instance or batch_task file.")],
    output: InstanceOutput,
    limit: Annotated[int | None, typer.Option(help="Rows to read (a million).")] = None,
    tasks: Annotated[
        int | None, typer.Option(help="Rows to keep, evenly spread (500; all with --limit).")
    ] = None,
    window: Annotated[
        float | None, typer.Option(help="Trace seconds in a batch (for a mean batch of 8).")
    ] = None,
    load: Annotated[float | None, typer.Option(help="Work as a share of the fleet's capacity (0.5).")] = None,
    keep_idle: Annotated[
        bool, typer.Option("--keep-idle", help="Keep windows in which nothing starts.")
    ] = False,
    task_size: Annotated[str | None, typer.Option(help="small, medium or large (medium).")] = None,
    deadline: Annotated[float | None, typer.Option(help="Seconds after the arrival (1.8).")] = None,
    machines: Annotated[Path | None, typer.Option(help="CSV of machines (the paper's 12).")] = None,
) -> None:
    """A workload from Alibaba's cluster-trace-v2018, batched and scaled to a load."""
    from ..experiments.importing import import_alibaba

    protect_inputs([output], [file, machines])
    given: dict[str, Any] = {name: value for name, value in context.params.items() if value is not None}
    del given["file"], given["output"]
    _write(import_alibaba(file, **given), output)


@app.command()
def geo(
    sites: Annotated[Path, typer.Argument(help="A TOML file of sites, their series and dates.")],
    output: InstanceOutput,
    date: Annotated[str | None, typer.Option(help="Such as 2024-07-15 (the file's first date).")] = None,
    folder: Annotated[Path | None, typer.Option(help="Where its paths count from (its own folder).")] = None,
    seed: Annotated[int | None, typer.Option(help="Draws other tasks for the same date (0).")] = None,
) -> None:
    """One day at data centres with real prices, weather and carbon intensities."""
    from ..instances.geo.days import Days

    days = Days(sites, folder, {} if seed is None else {"seed": seed})
    protect_inputs([output], days.inputs)
    _write(days.instance(date), output)


@app.command()
def mkp(
    file: Annotated[Path, typer.Argument(help="m, n, m capacities, then n lines of weight and profit.")],
    output: InstanceOutput,
) -> None:
    """A multiple knapsack benchmark."""
    from ..experiments.importing import import_mkp

    protect_inputs([output], [file])
    _write(import_mkp(file), output)

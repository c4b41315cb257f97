"""`schedgap report`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def report(
    folder: Annotated[Path, typer.Argument(help="A run folder, as `schedgap bench -o` writes it.")],
    baseline: Annotated[str | None, typer.Option(help="The method to compare the others with.")] = None,
    excess: Annotated[bool, typer.Option("--excess", help="Divide by the bound, not the objective.")] = False,
    figures: Annotated[str, typer.Option(metavar="svg|pdf", help="The format of the figure files.")] = "svg",
) -> None:
    """Write a run's report.html, with Markdown and LaTeX tables and figure files. Nothing is run again."""
    from ..experiments.report import report

    typer.echo(report(folder, baseline, excess=excess, figures=figures))

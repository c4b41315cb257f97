"""`schedgap demo`."""

import typer

app = typer.Typer()

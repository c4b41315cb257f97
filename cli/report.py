"""`schedgap report`."""

import typer

app = typer.Typer()

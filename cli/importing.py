"""`schedgap importing`."""

import typer

app = typer.Typer()

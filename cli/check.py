"""`schedgap check`."""

import typer

app = typer.Typer()

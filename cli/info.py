"""`schedgap info`."""

import typer

app = typer.Typer()

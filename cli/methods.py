"""`schedgap methods`."""

from typing import Annotated

import typer

from ..experiments import registry
from .common import print_rows

app = typer.Typer()


@app.command()
def methods(
    problem: Annotated[str | None, typer.Argument(help="List only this problem's methods.")] = None,
    method: Annotated[str | None, typer.Argument(help="List this method's options.")] = None,
) -> None:
    """List the methods, or one method's options."""
    if problem and method:
        entry = registry.get_method(problem, method)
        typer.echo(f"{entry.name}: {entry.help}")
        fields = entry.options_type().model_fields
        options = [(name, str(field.default), field.description or "") for name, field in fields.items()]
        print_rows([("option", "default", "meaning"), *options] if options else [("It has no options.",)])
        return
    rows = [
        (each.problem, each.name, "online" if each.online else "offline", each.help)
        for each in registry.methods(problem)
    ]
    print_rows([("problem", "method", "kind", "what it does"), *rows])

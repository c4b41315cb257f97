"""`schedgap info`."""

from typing import Any

import typer

from .common import AsJson, InstanceFile, print_json, print_rows

app = typer.Typer()


@app.command()
def info(file: InstanceFile, as_json: AsJson = False) -> None:
    """Show an instance's size and load, and what looks wrong."""
    from ..experiments.info import info
    from ..instances.storage import load

    facts = info(load(file))
    if as_json:
        print_json(facts)
        return
    warnings = facts.pop("warnings")
    print_rows(
        [*((name, _shown(value)) for name, value in facts.items()), *(("warning", w) for w in warnings)]
    )


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        inner = {
            key: f"({_shown(each)})" if isinstance(each, dict) else _shown(each)
            for key, each in value.items()
        }
        return ", ".join(f"{key}: {text}" for key, text in inner.items()) or "-"
    if isinstance(value, float):
        return f"{value:.6g}"
    return "-" if value is None else str(value)

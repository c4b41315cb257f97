"""What an instance holds, and what looks wrong with it."""

from typing import Any

from ..instances.base import Instance
from ..instances.errors import InputError
from .registry import get_tool


def info(instance: Instance) -> dict[str, Any]:
    """Size and load figures, the provenance, and `warnings`, a list of sentences. Ready for JSON."""
    if not isinstance(instance, Instance):
        raise InputError(f"info needs an instance, not {type(instance).__name__}; read a file with load()")
    return {
        "name": instance.name,
        "problem": instance.problem,
        "hash": instance.content_hash,
        **get_tool(instance.problem, "description")(instance),
        "provenance": dict(instance.provenance),
    }

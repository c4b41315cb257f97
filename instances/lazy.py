"""Late imports, so that a command loads only the libraries that it uses."""

from importlib import import_module
from typing import Any


def resolve(reference: str) -> Any:
    """Import `"folder.module"` or `"folder.module:name"` from inside the package."""
    module_name, _, name = reference.partition(":")
    module = import_module(f"schedgap.{module_name}")
    return getattr(module, name) if name else module

"""Validated settings: a method's options, a generator's parameters, a file's fields."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from .errors import InputError, unknown_name


class Options(BaseModel):
    """Subclass with typed fields. The docstring under a field is its help text."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )

    @classmethod
    def parse(cls, values: Mapping[str, Any], kind: str = "option") -> Self:
        """Validate `values`, which may be text from a command line."""
        for name in values:
            if name not in cls.model_fields:
                raise unknown_name(kind, name, cls.model_fields)
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(f"{kind} {explain(error)}") from None


def explain(error: ValidationError) -> str:
    """The first fault in a line: where it is, what is wrong and what was given."""
    fault = error.errors(include_url=False)[0]
    where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"]).lstrip(".")
    message = fault["msg"].removeprefix("Value error, ")
    given = "" if isinstance(fault["input"], dict | list | bytes) else f" (got {fault['input']!r:.60})"
    return f"{where}: {message}{given}" if where else message

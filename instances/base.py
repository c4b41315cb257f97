"""What the instances of all problems share."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import ConfigDict
from pydantic_core import to_json

from .arrays import Columns
from .options import Options

FORMAT_VERSION = 1

Tables = dict[str, dict[str, np.ndarray[Any, Any]]]


class Section(Options):
    """A part of an instance file. Values are checked by the instance, which can name the row."""

    model_config = ConfigDict(strict=True, allow_inf_nan=True)


class Document(Section):
    """The fields of every instance file. A problem's subclass adds its tables."""

    format_version: Literal[1]
    problem: str
    name: str = ""
    units: dict[str, str] = {}  # noqa: RUF012
    provenance: dict[str, Any] = {}  # noqa: RUF012


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Instance(ABC):
    """Read-only arrays, validated once by `from_tables`. Equal content makes equal instances."""

    problem: ClassVar[str]
    units: ClassVar[Mapping[str, str]]
    document: ClassVar[type[Document]]

    name: str = ""
    provenance: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    @abstractmethod
    def from_tables(
        cls, tables: Mapping[str, Columns], name: str = "", provenance: Mapping[str, Any] | None = None
    ) -> Self:
        """Validate named tables of named columns."""

    @abstractmethod
    def tables(self) -> Tables:
        """The whole content, as `from_tables` takes it."""

    @property
    @abstractmethod
    def size(self) -> int:
        """How many things a schedule decides on: tasks or items."""

    @cached_property
    def content_hash(self) -> str:
        """SHA-256 of the tables. The name and the provenance do not count."""
        digest = hashlib.sha256(self.problem.encode())
        for table, columns in self.tables().items():
            for column, values in columns.items():
                digest.update(f"{table}.{column}{values.shape}".encode())
                is_text = values.dtype.kind == "T"
                digest.update(to_json(values.tolist()) if is_text else values.astype("<f8").tobytes())
        return digest.hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Instance) and self.content_hash == other.content_hash

    def __hash__(self) -> int:
        return hash(self.content_hash)

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickled arrays come back writable, which would also make Numba compile every kernel again.
        return self.from_tables, (self.tables(), self.name, dict(self.provenance))

    def __repr__(self) -> str:
        return f"<{self.problem} instance {self.name!r} of size {self.size}>"

"""Names for a model's parts in MPS, LP and solution files, such as `assign(t7,vm2)`."""

import re
from collections.abc import Callable
from typing import Any

import pyomo.environ as pyo

from ..instances.base import Instance
from .base import Formulation

LONGEST_ID = 32
"""Two ids and the rest of a name then fit in CBC's limit of 100 characters."""


def label(name: str, position: int) -> str:
    """An id as every solver reads it. One that had to change ends in `@position`, so none collide."""
    plain = re.sub(r"[^A-Za-z0-9_.]", "_", name[:LONGEST_ID])
    return name if plain == name else f"{plain}@{position}"


def labeler(instance: Instance, formulation: Formulation[Any]) -> Callable[[Any], str]:
    """The function that names a variable, a constraint or the objective."""
    labels = {
        table: [label(name, position) for position, name in enumerate(columns["id"].tolist())]
        for table, columns in instance.tables().items()
        if "id" in columns
    }

    def name_of(part: Any) -> str:
        family: str = part.parent_component().local_name
        index = part.index()
        if index is None:
            return family
        if part.ctype is not pyo.Var:
            return f"{family}({index})"
        indices = zip(formulation.axes[family], index if isinstance(index, tuple) else (index,), strict=True)
        return f"{family}({','.join(labels[axis][at] if axis else str(at) for axis, at in indices)})"

    return name_of

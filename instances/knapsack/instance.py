"""Items with weights and profits, and knapsacks that each hold a limited weight."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from ..arrays import Bools, CheckedColumns, Columns, Floats, Ids, Ints, frozen
from ..base import Document, Instance, Section, Tables
from ..errors import InputError


class ItemColumns(Section):
    id: list[str] | None = None
    weight: list[float]
    profit: list[float]


class KnapsackColumns(Section):
    id: list[str] | None = None
    capacity: list[float]


class EligibilityColumns(Section):
    """The pairs of ids that may go together. Without this table, all may."""

    item: list[str] | None = None
    knapsack: list[str] | None = None


class KnapsackDocument(Document):
    """An instance of the multiple knapsack problem."""

    problem: Literal["knapsack"]
    items: ItemColumns
    knapsacks: KnapsackColumns
    eligibility: EligibilityColumns = Field(default_factory=EligibilityColumns)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class KnapsackInstance(Instance):
    """Weights, profits and capacities are real numbers. Ids are 0-based positions unless they are given."""

    problem: ClassVar[str] = "knapsack"
    units: ClassVar[Mapping[str, str]] = {}
    document: ClassVar[type[Document]] = KnapsackDocument

    item_ids: Ids
    weight: Floats
    profit: Floats
    knapsack_ids: Ids
    capacity: Floats
    eligible: Bools
    """Items by knapsacks: whether the item may go there, whatever its weight."""
    restricted: bool
    """Some pair is not eligible."""

    @classmethod
    def from_tables(
        cls, tables: Mapping[str, Columns], name: str = "", provenance: Mapping[str, Any] | None = None
    ) -> Self:
        items = CheckedColumns("item", tables["items"])
        knapsacks = CheckedColumns("knapsack", tables["knapsacks"])
        pairs = dict(tables.get("eligibility", {}))
        eligible = (
            _mask(pairs, items, knapsacks) if pairs else np.broadcast_to(True, (items.size, knapsacks.size))
        )
        return cls(
            name=name,
            provenance=dict(provenance or {}),
            item_ids=frozen(items.ids),
            weight=frozen(items.numbers("weight")),
            profit=frozen(items.numbers("profit")),
            knapsack_ids=frozen(knapsacks.ids),
            capacity=frozen(knapsacks.numbers("capacity")),
            eligible=frozen(eligible),
            restricted=bool(pairs) and not eligible.all(),
        )

    def tables(self) -> Tables:
        tables: Tables = {
            "items": {"id": self.item_ids, "weight": self.weight, "profit": self.profit},
            "knapsacks": {"id": self.knapsack_ids, "capacity": self.capacity},
        }
        if self.restricted:
            item, knapsack = np.nonzero(self.eligible)
            tables["eligibility"] = {"item": self.item_ids[item], "knapsack": self.knapsack_ids[knapsack]}
        return tables

    @property
    def size(self) -> int:
        return len(self.item_ids)


def _mask(pairs: Columns, items: CheckedColumns, knapsacks: CheckedColumns) -> Bools:
    rows, columns = _positions(pairs, items), _positions(pairs, knapsacks)
    if len(rows) != len(columns):
        raise InputError(f"the eligibility table has {len(rows)} items but {len(columns)} knapsacks")
    mask = np.zeros((items.size, knapsacks.size), bool)
    mask[rows, columns] = True
    return mask


def _positions(pairs: Columns, table: CheckedColumns) -> Ints:
    """Where the ids in one column of the eligibility table stand in their own table."""
    if table.noun not in pairs:
        raise InputError(f"the eligibility table has no column {table.noun!r}")
    position_of = {name: position for position, name in enumerate(table.ids.tolist())}
    names = np.array(pairs[table.noun], dtype=np.dtypes.StringDType()).tolist()
    for row, name in enumerate(names, 1):
        if name not in position_of:
            raise InputError(
                f"eligibility row {row}, column {table.noun}: there is no {table.noun} {name!r}; use its id"
            )
    return np.array([position_of[name] for name in names], np.int64)

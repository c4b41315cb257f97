"""CSV output: atomic, exact, and safe to open in a spreadsheet."""

import csv
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ..files import PathLike, atomic_path
from .guard import guard_text

if TYPE_CHECKING:
    import pandas as pd


def write_table(table: "Mapping[str, Any] | pd.DataFrame", path: PathLike) -> None:
    """Write named columns. Floats keep every digit, and a missing value is a blank cell."""
    columns = {guard_text(str(name)): _cells(values) for name, values in table.items()}
    # Older versions of the csv module leave a lone carriage return unquoted, which would split the row.
    has_return = any("\r" in cell for cells in columns.values() for cell in cells if isinstance(cell, str))
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(
            file, lineterminator="\n", quoting=csv.QUOTE_ALL if has_return else csv.QUOTE_MINIMAL
        )
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))


def _cells(values: Any) -> list[Any]:
    if hasattr(values, "notna"):
        values = values.astype(object).where(values.notna(), None)
    cells: list[Any] = values.tolist() if hasattr(values, "tolist") else list(values)
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf" and not np.isnan(values).any():
        return cells
    return [guard_text(cell) if isinstance(cell, str) else cell if cell == cell else None for cell in cells]

"""The benchmark format of the multiple knapsack literature."""

from pathlib import Path

from ..errors import InputError
from ..files import PathLike
from ..tables.csv_file import read_utf8
from .instance import KnapsackInstance

_FORMAT = "m, n, then m capacities, then n lines of weight and profit"


def read_mkp(path: PathLike) -> KnapsackInstance:
    """Read m, n, m capacities, and then n lines that each hold a weight and a profit."""
    words = [
        (row, word)
        for row, line in enumerate(read_utf8(path).decode().splitlines(), 1)
        for word in line.split()
    ]
    numbers = [_number(path, row, word) for row, word in words]
    if len(numbers) < 2 or not all(count.is_integer() and count > 0 for count in numbers[:2]):
        raise InputError(f"{path}: it must begin with the numbers of knapsacks and of items; write {_FORMAT}")
    knapsacks, items = int(numbers[0]), int(numbers[1])
    first_item = 2 + knapsacks
    if len(numbers) != first_item + 2 * items:
        remedy = "is it truncated?" if len(numbers) < first_item + 2 * items else f"write {_FORMAT}"
        raise InputError(
            f"{path}: {knapsacks} knapsacks and {items} items need {first_item + 2 * items} numbers, "
            f"but it has {len(numbers)}; {remedy}"
        )
    for (row, _), (next_row, _) in zip(words[first_item::2], words[first_item + 1 :: 2], strict=True):
        if row != next_row:
            raise InputError(f"{path} row {row}: an item's weight has no profit beside it; write {_FORMAT}")
    tables = {
        "items": {"weight": numbers[first_item::2], "profit": numbers[first_item + 1 :: 2]},
        "knapsacks": {"capacity": numbers[2:first_item]},
    }
    try:
        return KnapsackInstance.from_tables(tables, Path(path).stem, {"mkp": Path(path).name})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _number(path: PathLike, row: int, word: str) -> float:
    try:
        number = float(word)
    except ValueError:
        number = float("nan")
    if not number >= 0:
        raise InputError(f"{path} row {row}: {word!r:.60} is not a number of 0 or more; write {_FORMAT}")
    return number

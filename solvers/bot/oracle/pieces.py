"""Piecewise linear functions of a machine's backlog, stored as rows (edge, base, slope) of one array.

A row is the line `base + slope * backlog` from the previous row's edge, exclusive, to its own, inclusive.
A function's first row starts at 0 inclusive, and its last is flat and has an infinite edge.
"""

from ....instances.arrays import Floats
from ....simulation.compiled import in_place

EDGE, BASE, SLOPE = range(3)
_JUMP_PENALTY = 16
"""Lowering an end makes a jump. Jumps breed more pieces, whose coarsening then makes more jumps."""


@in_place
def value_at(rows: Floats, first: int, end: int, backlog: float) -> float:
    last = end - 1
    while last - first > 8:
        middle = (first + last) // 2
        if rows[middle, EDGE] < backlog:
            first = middle + 1
        else:
            last = middle
    while rows[first, EDGE] < backlog:
        first += 1
    value: float = rows[first, BASE] + rows[first, SLOPE] * backlog
    return value


@in_place
def append(rows: Floats, first: int, end: int, edge: float, base: float, slope: float) -> int:
    """Extend the function in `first:end` with a line. Returns its new end."""
    if end > first and rows[end - 1, BASE] == base and rows[end - 1, SLOPE] == slope:
        end -= 1
    rows[end, EDGE], rows[end, BASE], rows[end, SLOPE] = edge, base, slope
    return end + 1


@in_place
def _line_below(rows: Floats, row: int, left: float, steepest: float) -> tuple[float, float, float]:
    """One line under this row and the next: its base, its slope, and what using it loses."""
    middle, right = rows[row, EDGE], rows[row + 1, EDGE]
    share = (middle - left) / (right - left) if right > left else 1.0
    slope = share * rows[row, SLOPE] + (1 - share) * rows[row + 1, SLOPE]
    jump = rows[row + 1, BASE] - rows[row, BASE] + (rows[row + 1, SLOPE] - rows[row, SLOPE]) * middle
    if jump > 0 and right > left:
        # A ramp stays close to a whole flight of stairs, where a level would fall ever further below it.
        slope = max(slope, min(steepest, slope + 2 * jump / (right - left)))
    near, far = rows[row, SLOPE] - slope, rows[row + 1, SLOPE] - slope
    a, b = rows[row, BASE] + near * left, rows[row, BASE] + near * middle
    c, d = rows[row + 1, BASE] + far * middle, rows[row + 1, BASE] + far * right
    base = min(min(a, b), min(c, d))
    return base, slope, max(max(a, b), max(c, d)) - base + _JUMP_PENALTY * (max(a, d) - base)


@in_place
def coarsen(rows: Floats, first: int, end: int, allowed: float, steepest: float) -> int:
    """Join neighbours where that loses `allowed` at most. The function never rises.

    A jump is smoothed into a slope of `steepest` at most, which keeps rounding errors bounded.
    """
    row, kept, left = first, first, 0.0
    while row < end:
        base, slope = rows[row, BASE], rows[row, SLOPE]
        if row < end - 2:
            joint_base, joint_slope, loss = _line_below(rows, row, left, steepest)
            if not loss > allowed:
                row, base, slope = row + 1, joint_base, joint_slope
        left = rows[row, EDGE]
        kept = append(rows, first, kept, left, base, slope)
        row += 1
    return kept

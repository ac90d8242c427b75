"""Exactly which stretches of line have no other line near them.

`compare.py` is quicker and errs toward a match, as a gate should. This is for judging an answer.
"""

import numpy as np

from spare3d.arrays import Floats
from spare3d.compiled import inlined, kernel
from spare3d.drawing.spans import clipped, subtract
from spare3d.primitives.boxes import highest, index_boxes, lowest, near_boxes, set_box
from spare3d.primitives.mesh import minus, moved


@inlined
def _in_disc(x: float, y: float, dx: float, dy: float, reach: float) -> tuple[float, float]:
    """The interval of t in which (x + t dx, y + t dy) is within `reach` of the origin."""
    squared = dx * dx + dy * dy
    middle, spare = -(x * dx + y * dy) / squared, reach**2 * squared - (x * dy - y * dx) ** 2
    if spare < 0:
        return np.inf, -np.inf
    return middle - np.sqrt(spare) / squared, middle + np.sqrt(spare) / squared


@inlined
def _within(lines: Floats, i: int, others: Floats, j: int, reach: float) -> tuple[float, float]:
    """The interval of line i that is within `reach` of other j: of its side, or of an end."""
    x, y = lines[i, 0] - others[j, 0], lines[i, 1] - others[j, 1]
    dx, dy = lines[i, 2] - lines[i, 0], lines[i, 3] - lines[i, 1]
    ux, uy = others[j, 2] - others[j, 0], others[j, 3] - others[j, 1]
    squared = ux * ux + uy * uy
    along, ahead, wide = x * ux + y * uy, dx * ux + dy * uy, reach * np.sqrt(squared)
    across, aside = x * uy - y * ux, dx * uy - dy * ux
    low, high = clipped(0.0, 1.0, along, along + ahead)
    low, high = clipped(low, high, squared - along, squared - along - ahead)
    low, high = clipped(low, high, wide - across, wide - across - aside)
    low, high = clipped(low, high, wide + across, wide + across + aside)
    if low > high:
        low, high = np.inf, -np.inf
    near, far = _in_disc(x, y, dx, dy, reach), _in_disc(x - ux, y - uy, dx, dy, reach)
    return min(low, near[0], far[0]), max(high, near[1], far[1])


@kernel
def unmatched(lines: Floats, others: Floats, reach: float) -> Floats:
    """The parts of (N, 4) segments that are farther than `reach` from all of (M, 4) others."""
    boxes = np.empty((len(others), 6))
    for j in range(len(others)):
        start, end = (others[j, 0], others[j, 1], 0.0), (others[j, 2], others[j, 3], 0.0)
        set_box(boxes, j, start, end, end, reach)
    index, found = index_boxes(boxes), np.empty(len(others), np.int32)
    spans, parts = np.empty((len(others) + 1, 2)), [(0.0, 0.0, 0.0, 0.0)][:0]
    for i in range(len(lines)):
        start, end = (lines[i, 0], lines[i, 1], 0.0), (lines[i, 2], lines[i, 3], 0.0)
        spans[0, 0], spans[0, 1], left = 0.0, 1.0, 1
        for n in range(near_boxes(index, lowest(start, end), highest(start, end), found)):
            low, high = _within(lines, i, others, found[n], reach)
            if low < high:
                left = subtract(spans, left, low, high)
            if not left:
                break
        for n in range(left):
            a = moved(start, minus(end, start), spans[n, 0])
            b = moved(start, minus(end, start), spans[n, 1])
            parts.append((a[0], a[1], b[0], b[1]))
    result = np.empty((len(parts), 4))
    for i, part in enumerate(parts):
        result[i, 0], result[i, 1], result[i, 2], result[i, 3] = part
    return result


@kernel
def length_of(segments: Floats) -> float:
    total = 0.0
    for i in range(len(segments)):
        total += np.hypot(segments[i, 2] - segments[i, 0], segments[i, 3] - segments[i, 1])
    return total

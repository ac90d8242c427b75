"""Hidden-line removal: each line is clipped, exactly, against the triangles in front of it."""

import numpy as np

from spare3d.arrays import Floats, Ints, Vector
from spare3d.compiled import inlined, kernel
from spare3d.drawing.outline import KIND, KNOWN_HIDDEN, ONLY_IF_VISIBLE, TESTED
from spare3d.drawing.spans import clipped, subtract
from spare3d.primitives.boxes import highest, index_boxes, lowest, near_boxes, set_box
from spare3d.primitives.mesh import corners, cross, dot, minus, moved

# All in px of the page.
OVERLAP = 1e-7  # triangles grow by this, so that no line shows through the crack between two
DEPTH = 1e-5  # a line is behind a triangle once it is this far from its plane
THINNEST = 1e-5  # a narrower triangle has no reliable plane
SHORTEST = 0.01

Piece = tuple[float, float, float, float, float, float, float]


@kernel
def occluders(points: Floats, triangles: Ints) -> tuple[Floats, Floats]:
    """The triangles that face the viewer, as (N, 13) rows of linear functions, and their boxes.

    The functions are positive on what a triangle hides: one of x, y, z and 1 for its plane, then
    one of x, y and 1 for each side.
    """
    rows, boxes, count = np.empty((len(triangles), 13)), np.empty((len(triangles), 6)), 0
    for t in range(len(triangles)):
        a, b, c = corners(points, triangles, t)
        normal = cross(minus(b, a), minus(c, a))  # points inward, since y runs down the page
        if normal[2] >= 0:
            continue
        longest = 0.0
        for k, (start, end) in enumerate(((a, b), (b, c), (c, a))):
            x, y = end[1] - start[1], start[0] - end[0]
            length = abs(x) + abs(y)
            rows[count, 4 + 3 * k], rows[count, 5 + 3 * k] = x, y
            rows[count, 6 + 3 * k] = OVERLAP * length - x * start[0] - y * start[1]
            longest = max(longest, length)
        if -normal[2] > THINNEST * longest:
            rows[count, 0], rows[count, 1], rows[count, 2] = normal
            rows[count, 3] = -dot(normal, a) - DEPTH * np.sqrt(dot(normal, normal))
            set_box(boxes, count, a, b, c, OVERLAP)
            count += 1
    return rows[:count], boxes[:count]


@inlined
def _inward(rows: Floats, t: int, side: int, start: Vector, end: Vector) -> tuple[float, float]:
    x, y, offset = rows[t, 4 + 3 * side], rows[t, 5 + 3 * side], rows[t, 6 + 3 * side]
    return x * start[0] + y * start[1] + offset, x * end[0] + y * end[1] + offset


@inlined
def _shadow(rows: Floats, t: int, start: Vector, end: Vector) -> tuple[float, float]:
    """The interval of the line that triangle `t` hides. It is empty if its ends are reversed."""
    plane = rows[t, 0], rows[t, 1], rows[t, 2]
    behind = dot(plane, start) + rows[t, 3], dot(plane, end) + rows[t, 3]
    a, b = _inward(rows, t, 0, start, end), _inward(rows, t, 1, start, end)
    c = _inward(rows, t, 2, start, end)
    # Most triangles miss. One test for that is quicker than a branch for each function.
    if min(min(max(behind), max(a)), min(max(b), max(c))) < 0:
        return 1.0, 0.0
    low, high = 0.0, 1.0
    for first, last in (behind, a, b, c):
        low, high = clipped(low, high, first, last)
    return low, high


@inlined
def _ends(lines: Floats, row: int, column: int) -> tuple[Vector, Vector]:
    return (
        (lines[row, column], lines[row, column + 1], lines[row, column + 2]),
        (lines[row, column + 3], lines[row, column + 4], lines[row, column + 5]),
    )


@inlined
def _piece(start: Vector, end: Vector, low: float, high: float, hidden: float) -> Piece:
    chord = minus(end, start)
    a, b = moved(start, chord, low), moved(end, chord, high - 1)
    return a[0], a[1], a[2], b[0], b[1], b[2], hidden


@kernel
def split_by_visibility(lines: Floats, rows: Floats, boxes: Floats) -> Floats:
    """(N, 7) pieces of the lines: both ends on the page with their heights, then 1 if hidden."""
    index = index_boxes(boxes)
    found, spans = np.empty(len(rows), np.int32), np.empty((len(rows) + 1, 2))
    gaps = np.empty((len(rows) + 2, 2))
    pieces = [(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)][:0]
    for line in range(len(lines)):
        start, end = _ends(lines, line, 0)
        length = abs(end[0] - start[0]) + abs(end[1] - start[1])
        if length < THINNEST:
            continue
        spans[0, 0], spans[0, 1], visible = 0.0, 1.0, 0
        if lines[line, KIND] != KNOWN_HIDDEN:
            a, b = _ends(lines, line, TESTED)
            high, visible = highest(a, b), 1
            for i in range(near_boxes(index, lowest(a, b), (high[0], high[1], np.inf), found)):
                first, last = _shadow(rows, found[i], a, b)
                if first < last:
                    visible = subtract(spans, visible, first, last)
                    if not visible:
                        break
        gaps[0, 0], gaps[0, 1], hidden = 0.0, 1.0, 1
        for i in range(visible):
            first, last = spans[i, 0], spans[i, 1]
            if (last - first) * length >= SHORTEST or last - first > 0.5:
                pieces.append(_piece(start, end, first, last, 0.0))
                hidden = subtract(gaps, hidden, first, last)
        for i in range(0 if lines[line, KIND] == ONLY_IF_VISIBLE else hidden):
            pieces.append(_piece(start, end, gaps[i, 0], gaps[i, 1], 1.0))
    result = np.empty((len(pieces), 7))
    for i, piece in enumerate(pieces):
        for k in range(7):
            result[i, k] = piece[k]
    return result

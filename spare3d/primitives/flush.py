"""Whether two meshes may touch exactly, as designed parts do, where others would cross."""

import numpy as np

from spare3d.arrays import Floats, Ints, Vector
from spare3d.compiled import inlined, kernel
from spare3d.primitives.mesh import ZERO, Mesh, corners, cross, dot, minus, moved, position

ASKEW = (0.5387, 0.3141, 0.7818)  # no designed face is square to it
AXES = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)


def may_be_flush(first: Mesh, second: Mesh, ignored: int, step: float) -> bool:
    """Whether one has a face in a plane of the other, or a vertex in one that is square to an axis.

    Distances count in whole `step`s, and triangles from the origin `ignored` on do not count.
    """
    return any(
        _lies_in(_planes(a.points, a.triangles, a.origin, ignored, step), *b, ignored, step)
        for a, b in ((first, second), (second, first))
    )


@inlined
def _key(square: Vector, point: Vector, step: float) -> int:
    """A number above zero for the plane through the point, whichever way it faces."""
    unit = moved(ZERO, square, (1 if dot(square, ASKEW) > 0 else -1) / np.sqrt(dot(square, square)))
    # The odd offset keeps the round values of designed parts away from the ties.
    distance, slope = np.rint(dot(unit, point) / step + 0.1137), dot(unit, ASKEW) * 65521
    return (int(distance) * 65537 + int(slope)) * 0x2545F491 >> 8 & 0x3FFFFFFF | 1 << 30


@inlined
def _face_key(points: Floats, triangles: Ints, t: int, step: float) -> int:
    """Zero for a triangle that has no area."""
    a, b, c = corners(points, triangles, t)
    square = cross(minus(b, a), minus(c, a))
    return _key(square, a, step) if dot(square, square) > 0 else 0


@inlined
def _slot(table: Ints, key: int) -> int:
    slot = key & len(table) - 1
    while table[slot] and table[slot] != key:
        slot = slot + 1 & len(table) - 1
    return slot


@kernel
def _planes(points: Floats, triangles: Ints, origin: Ints, ignored: int, step: float) -> Ints:
    """A hash set of the triangles' keys."""
    size = 64
    while size < 4 * len(triangles):
        size *= 2
    table = np.zeros(size, np.int32)
    for t in range(len(triangles)):
        if origin[t] < ignored:
            key = _face_key(points, triangles, t, step)
            table[_slot(table, key)] = key
    return table


@kernel
def _lies_in(
    planes: Ints, points: Floats, _: Ints, triangles: Ints, origin: Ints, ignored: int, step: float
) -> bool:
    for t in range(len(triangles)):
        if origin[t] < ignored and planes[_slot(planes, _face_key(points, triangles, t, step))]:
            return True
    for point in range(len(points)):
        for axis in AXES:
            if planes[_slot(planes, _key(axis, position(points, point), step))]:
                return True
    return False

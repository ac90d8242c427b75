"""A closed triangle mesh that knows its true surface normals, and what can be measured on it."""

from typing import NamedTuple

import numpy as np

from spare3d.arrays import Floats, Ints, Vector
from spare3d.compiled import inlined, kernel
from spare3d.primitives.boxes import highest, lowest

Bounds = tuple[Vector, Vector]  # the low corner of a box, and the high one
ZERO = (0.0, 0.0, 0.0)
# Surfaces that meet at less than this are tangent. Facet angles would not do: they exceed it all
# over a curved face.
CREASE_DEGREES = 1.5
CREASE_COSINE = float(np.cos(np.radians(CREASE_DEGREES)))
FIRST_SURFACE = 1 << 24  # origins from here on number the surfaces of a STEP file


class Mesh(NamedTuple):
    """Where surfaces meet, each has its own point, with its own normal, at the shared vertex."""

    points: Floats  # (P, 6) position, then the true surface's outward normal (zero at an apex)
    vertex: Ints  # (P,) for each point, the one point that stands for all at its position
    triangles: Ints  # (T, 3) points, anticlockwise from outside
    origin: Ints  # (T,) the number of the primitive, cutter or surface that made each triangle


@inlined
def position(points: Floats, point: int) -> Vector:
    return points[point, 0], points[point, 1], points[point, 2]


@inlined
def normal(points: Floats, point: int) -> Vector:
    return points[point, 3], points[point, 4], points[point, 5]


@inlined
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def moved(point: Vector, direction: Vector, distance: float) -> Vector:
    x, y, z = direction
    return point[0] + distance * x, point[1] + distance * y, point[2] + distance * z


@inlined
def corners(points: Floats, triangles: Ints, triangle: int) -> tuple[Vector, Vector, Vector]:
    return (
        position(points, triangles[triangle, 0]),
        position(points, triangles[triangle, 1]),
        position(points, triangles[triangle, 2]),
    )


@kernel
def facets(points: Floats, triangles: Ints) -> Floats:
    """(T, 4) each triangle's unit normal, then its area."""
    result = np.zeros((len(triangles), 4))
    for t in range(len(triangles)):
        a, b, c = corners(points, triangles, t)
        square = cross(minus(b, a), minus(c, a))
        length = np.sqrt(dot(square, square))
        if length > 0:
            for k in range(3):
                result[t, k] = square[k] / length
            result[t, 3] = length / 2
    return result


@kernel
def measures(points: Floats, triangles: Ints) -> tuple[Bounds, float]:
    """The bounds and the volume."""
    low, high, volume = (np.inf, np.inf, np.inf), (-np.inf, -np.inf, -np.inf), 0.0
    for point in range(len(points)):
        low, high = lowest(low, position(points, point)), highest(high, position(points, point))
    for t in range(len(triangles)):
        a, b, c = corners(points, triangles, t)
        volume += dot(minus(a, low), cross(minus(b, a), minus(c, a)))
    return (low, high), volume / 6


@inlined
def _root(parent: Ints, item: int) -> int:
    while parent[item] != item:
        parent[item] = parent[parent[item]]
        item = parent[item]
    return item


@kernel
def count_shells(vertex: Ints, triangles: Ints) -> int:
    """Closed surfaces in the mesh: one for each piece and one for each sealed void."""
    parent = vertex.copy()
    for t in range(len(triangles)):
        first = _root(parent, triangles[t, 0])
        parent[_root(parent, triangles[t, 1])] = first
        parent[_root(parent, triangles[t, 2])] = first
    shells = 0
    for point in range(len(parent)):
        shells += parent[point] == point
    return shells


@kernel
def spread_points(
    points: Floats, triangles: Ints, weights: Floats, chance: Floats
) -> tuple[Floats, Ints]:
    """(N, 3) points spread over the triangles in proportion to `weights`, and each one's triangle.

    `chance` is (N, 3) in [0, 1). Point i falls in the i-th of N equal shares of the total weight,
    which covers the surface more evenly than independent draws and needs no search.
    """
    count = len(chance)
    result, owner = np.empty((count, 3)), np.empty(count, np.int32)
    share, t, reached = weights.sum() / count, 0, weights[0]
    for i in range(count):
        while reached <= (i + chance[i, 0]) * share and t + 1 < len(weights):
            t += 1
            reached += weights[t]
        u, v = chance[i, 1], chance[i, 2]
        if u + v > 1:
            u, v = 1 - u, 1 - v
        a, b, c = corners(points, triangles, t)
        result[i, 0], result[i, 1], result[i, 2] = moved(moved(a, minus(b, a), u), minus(c, a), v)
        owner[i] = t
    return result, owner

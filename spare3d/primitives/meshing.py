"""Triangle meshes with true normals, from which the shapes make their own."""

import math

import numpy as np

from spare3d.arrays import Floats, Ints, Vector
from spare3d.compiled import kernel
from spare3d.primitives.mesh import Mesh, cross, dot, normal, position

Surface = tuple[Floats, Ints, Ints]  # the points, vertex and triangles of a `Mesh`
FEWEST_SEGMENTS, MOST_SEGMENTS = 16, 512
# Positions snap to a grid this much finer than the tolerance, so that faces meant to be flush
# are so even where 0.1 + 0.2 is not 0.3.
SNAP_BITS = 26


def segments(radius: float, tolerance: float) -> int:
    """Sides of a polygon within `tolerance` of its circle.

    A multiple of eight, so that a vertex lies on the outline in every standard view.
    """
    needed = math.pi * math.sqrt(radius / (2 * tolerance))
    return min(max(8 * math.ceil(needed / 8 - 1e-9), FEWEST_SEGMENTS), MOST_SEGMENTS)


def placed(
    surface: Surface, centre: Vector, tolerance: float, origin: int, motion: Floats | None = None
) -> Mesh:
    """The surface moved to `centre`, and then by a (3, 4) `motion`, which may mirror it."""
    points, vertex, triangles = surface
    if motion is None:
        points = points.copy()
    else:
        points, triangles, centre = turned(points, triangles, centre, motion)
    _place(points, centre, math.ldexp(1.0, math.frexp(tolerance)[1] - SNAP_BITS))
    return Mesh(points, vertex, triangles, np.full(len(triangles), origin, np.int32))


def turned(
    points: Floats, triangles: Ints, centre: Vector, motion: Floats
) -> tuple[Floats, Ints, Vector]:
    """A mesh turned by a (3, 4) motion, which may mirror it, and where that takes `centre`."""
    points, centre, mirrors = _turned(points, centre, motion)
    return points, triangles[:, ::-1].copy() if mirrors else triangles, centre


def joined(surfaces: list[Surface]) -> Surface:
    """Surfaces that do not meet, as one."""
    if len(surfaces) == 1:
        return surfaces[0]
    points, vertices, triangles = zip(*surfaces, strict=True)
    starts = np.cumsum([0, *map(len, points[:-1])], dtype=np.int32)
    return (
        np.concatenate(points),
        np.concatenate([each + start for each, start in zip(vertices, starts, strict=True)]),
        np.concatenate([each + start for each, start in zip(triangles, starts, strict=True)]),
    )


@kernel
def _turned(points: Floats, centre: Vector, motion: Floats) -> tuple[Floats, Vector, bool]:
    x, y, z = position(motion, 0), position(motion, 1), position(motion, 2)
    result = np.empty_like(points)
    for point in range(len(points)):
        for k, row in enumerate((x, y, z)):
            result[point, k] = dot(row, position(points, point))
            result[point, 3 + k] = dot(row, normal(points, point))
    moved = (
        dot(x, centre) + motion[0, 3],
        dot(y, centre) + motion[1, 3],
        dot(z, centre) + motion[2, 3],
    )
    return result, moved, dot(cross(x, y), z) < 0


@kernel
def _place(points: Floats, centre: Vector, grid: float) -> None:
    for point in range(len(points)):
        for k in range(3):
            points[point, k] = np.rint((points[point, k] + centre[k]) / grid) * grid


@kernel
def cuboid(size: Vector, rotation: Floats) -> Surface:
    """Point 8k + c is corner c (bit i set: the high side of axis i) on the face across axis k."""
    points, vertex = np.zeros((24, 6)), np.empty(24, np.int32)
    triangles = np.empty((12, 3), np.int32)
    for k in range(3):
        for corner in range(8):
            vertex[8 * k + corner] = corner
            for row in range(3):
                for i in range(3):
                    offset = ((corner >> i & 1) - 0.5) * size[i]
                    points[8 * k + corner, row] += rotation[row, i] * offset
                points[8 * k + corner, 3 + row] = rotation[row, k] * (2 * (corner >> k & 1) - 1)
        for side in range(2):
            first, u, v = 8 * k + (side << k), 1 << (k + 2 - side) % 3, 1 << (k + 1 + side) % 3
            t = 4 * k + 2 * side
            triangles[t, 0], triangles[t, 1], triangles[t, 2] = first, first + u, first + u + v
            t += 1
            triangles[t, 0], triangles[t, 1], triangles[t, 2] = first, first + u + v, first + v
    return points, vertex, triangles


@kernel
def revolved(outline: Floats, sides: int, axis: int) -> Surface:
    """A ring of `sides` points for each row of the (N, 4) outline, or one point on the axis."""
    rows, u, v = len(outline), (axis + 1) % 3, (axis + 2) % 3
    tiny = 0.0
    for row in range(rows):
        tiny = max(tiny, 1e-9 * outline[row, 0])
    points, vertex = np.empty((rows * sides, 6)), np.empty(rows * sides, np.int32)
    ring, count = np.empty((rows, sides), np.int32), 0
    cos, sin = np.empty(sides), np.empty(sides)
    for i in range(sides):
        cos[i], sin[i] = np.cos(i * (2 * np.pi / sides)), np.sin(i * (2 * np.pi / sides))
    for row in range(rows):
        radius, height, outward, upward = outline[row]
        twin = row  # an earlier ring in the same place: across a rim, or round a torus's tube
        for other in (max(row - 1, 0), 0):
            if abs(outline[other, 0] - radius) + abs(outline[other, 1] - height) < tiny:
                twin = other
        for i in range(sides):
            if radius < tiny and i > 0:
                ring[row, i] = ring[row, 0]
                continue
            ring[row, i] = count
            vertex[count] = ring[twin, i]
            points[count, u], points[count, 3 + u] = radius * cos[i], outward * cos[i]
            points[count, v], points[count, 3 + v] = radius * sin[i], outward * sin[i]
            points[count, axis], points[count, 3 + axis] = height, upward
            count += 1
    triangles, made = np.empty((2 * rows * sides, 3), np.int32), 0
    for row in range(rows - 1):
        for i in range(sides):
            j = (i + 1) % sides
            low, high = (ring[row, i], ring[row, j]), (ring[row + 1, i], ring[row + 1, j])
            for a, b, c in ((low[0], low[1], high[1]), (low[0], high[1], high[0])):
                if vertex[a] != vertex[b] and vertex[b] != vertex[c] and vertex[c] != vertex[a]:
                    triangles[made, 0], triangles[made, 1], triangles[made, 2] = a, b, c
                    made += 1
    return points[:count], vertex[:count], triangles[:made]


@kernel
def extruded(rows: Floats, twin: Ints, cap: Ints, height: float, axis: int) -> Surface:
    """The prism on an outline's (N, 4) rows, whose inside the (T, 3) rows `cap` cover.

    A row that ends an edge has as its `twin` the row that starts the next; any other, itself.
    Point kN + i is row i on the wall's foot, the wall's top, the bottom cap and the top cap.
    """
    count, u, v = len(rows), int(axis == 0), 2 - int(axis == 2)
    points, vertex = np.zeros((4 * count, 6)), np.empty(4 * count, np.int32)
    for point in range(4 * count):
        row, top = point % count, point // count % 2
        points[point, u], points[point, v] = rows[twin[row], 0], rows[twin[row], 1]
        points[point, axis], vertex[point] = (top - 0.5) * height, top * count + twin[row]
        if point < 2 * count:
            points[point, 3 + u], points[point, 3 + v] = rows[row, 2], rows[row, 3]
        else:
            points[point, 3 + axis] = 2 * top - 1
    triangles, made = np.empty((2 * count + 2 * len(cap), 3), np.int32), 0
    second, third = (2, 1) if axis == 1 else (1, 2)  # x, z and y are left-handed
    for row in range(count):
        if twin[row] == row:
            for b, c in ((row + 1, count + row + 1), (count + row + 1, count + row)):
                triangles[made, 0], triangles[made, second], triangles[made, third] = row, b, c
                made += 1
    for t in range(len(cap)):
        for corner, column in enumerate((0, second, third)):
            triangles[made, column] = 2 * count + cap[t, 2 - corner]
            triangles[made + 1, column] = 3 * count + cap[t, corner]
        made += 2
    return points, vertex, triangles[:made]

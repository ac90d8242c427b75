"""The lines that one view may show: creases, tangent edges and true silhouettes.

A silhouette is where the interpolated normal is square to the view. Following that, instead of
the mesh's edges, gives a smooth unbroken curve on a coarse mesh.
"""

import numpy as np

from spare3d.arrays import Floats, Ints, Vector
from spare3d.compiled import inlined, kernel
from spare3d.drawing.views import PAGE
from spare3d.primitives.mesh import ZERO, dot, minus, moved, normal, position

EDGE_ON = 1e-4  # a unit normal with less than this toward the viewer is square to the view
GRAZING = 0.15  # and with less than this, it is within a facet of a silhouette

# A line is a row of 13 numbers: its two ends, its two ends as they are tested for visibility,
# and its kind.
TESTED, KIND = 6, 12
USUAL, KNOWN_HIDDEN, ONLY_IF_VISIBLE = 0.0, 1.0, 2.0


@kernel
def project(points: Floats, axes: Floats, centre: Vector, scale: float) -> Floats:
    """(P, 6) page x, page y and height toward the viewer in px, then the normal in those axes."""
    projected = np.empty_like(points)
    for p in range(len(points)):
        offset = minus(position(points, p), centre)
        for k in range(3):
            projected[p, k] = dot(position(axes, k), offset) * scale + PAGE / 2
            projected[p, 3 + k] = dot(position(axes, k), normal(points, p))
        if abs(projected[p, 5]) < EDGE_ON:
            projected[p, 5] = 0.0
    return projected


@inlined
def _surface_point(points: Floats, a: int, b: int, t: float) -> tuple[Vector, Vector]:
    """The point of the true surface over `t` of the way along an edge, and the normal there."""
    first, second = normal(points, a), normal(points, b)
    chord, turn = minus(position(points, b), position(points, a)), minus(second, first)
    outward = moved(first, turn, t)
    bulge = t * (1 - t) / 2 * dot(chord, turn)
    return moved(moved(position(points, a), chord, t), outward, bulge), outward


@inlined
def _crossing(points: Floats, a: int, b: int) -> tuple[Vector, Vector]:
    """Where the silhouette crosses an edge. Both triangles beside it get the same bits."""
    if points[a, 5] < points[b, 5]:
        a, b = b, a
    return _surface_point(points, a, b, points[a, 5] / (points[a, 5] - points[b, 5]))


@inlined
def _add(
    lines: Floats, row: int, start: tuple[Vector, Vector], end: tuple[Vector, Vector], lift: float
) -> None:
    for k in range(3):
        lines[row, k], lines[row, TESTED + k] = start[0][k], start[0][k] + lift * start[1][k]
        lines[row, 3 + k], lines[row, TESTED + 3 + k] = end[0][k], end[0][k] + lift * end[1][k]
    lines[row, KIND] = USUAL


@inlined
def _side(start: float, end: float, third: float) -> float:
    """Whether the surface beside an edge faces the viewer (1), away (-1) or neither (0)."""
    if start * end < 0:
        return np.nan  # the silhouette crosses the edge, and the triangles draw it
    return float(np.sign(third if start == 0 and end == 0 else start + end))


@inlined
def _grazes(start: float, end: float, third: float) -> float:
    """1 if the surface is nearly edge-on along an edge, but not exactly so beside it; else 0."""
    nearly = min(abs(start), abs(end)) < GRAZING or start * end < 0
    return 1.0 if nearly and (start != 0 or end != 0 or third != 0) else 0.0


@kernel
def outline(
    points: Floats, triangles: Ints, creases: Ints, smooth: Ints, lift: float, tangents: bool
) -> Floats:
    """(N, 13) lines, from projected points and `Edges`; with `tangents`, those between surfaces.

    A silhouette is tested `lift` px off the surface, or the facets around it would hide it.
    """
    lines, count = np.empty((len(creases) + 2 * len(smooth) + len(triangles), 13)), 0
    for e in range(len(creases)):
        a, b, a2, b2 = creases[e, 0], creases[e, 1], creases[e, 3], creases[e, 4]
        # Where a surface grazes the view, its facets may lean the other way from it, and would
        # hide a crease that carries on the silhouette. A concave one is lifted off both sides.
        here = _grazes(points[a, 5], points[b, 5], points[creases[e, 2], 5])
        there = _grazes(points[a2, 5], points[b2, 5], points[creases[e, 5], 5])
        grazed = max(here, there)
        if creases[e, 6]:
            here = there = grazed
        first = moved(moved(ZERO, normal(points, a), here), normal(points, a2), there)
        last = moved(moved(ZERO, normal(points, b), here), normal(points, b2), there)
        _add(lines, count, (position(points, a), first), (position(points, b), last), lift)
        away = int(points[a, 5] + points[b, 5] < 0) + int(points[a2, 5] + points[b2, 5] < 0)
        # A ray toward the viewer from such a crease starts inside the solid.
        if away + creases[e, 6] >= 2 and not grazed:
            lines[count, KIND] = KNOWN_HIDDEN
        count += 1
    for e in range(len(smooth)):
        a, b, a2, b2 = smooth[e, 0], smooth[e, 1], smooth[e, 3], smooth[e, 4]
        if tangents and smooth[e, 6] and max(points[a, 5], points[b, 5]) > 0:
            grazed = _grazes(points[a, 5], points[b, 5], points[smooth[e, 2], 5])
            start, end = (
                (position(points, a), normal(points, a)),
                (position(points, b), normal(points, b)),
            )
            _add(lines, count, start, end, lift * grazed)
            lines[count, KIND] = ONLY_IF_VISIBLE
            count += 1
        if points[a, 5] * points[a2, 5] > 0 or points[b, 5] * points[b2, 5] > 0:
            continue
        here = _side(points[a, 5], points[b, 5], points[smooth[e, 2], 5])
        there = _side(points[a2, 5], points[b2, 5], points[smooth[e, 5], 5])
        # A step made of two fillets is edge-on along one line, though it never faces away.
        touches = here != 0 and points[a, 5] == points[b, 5] == points[a2, 5] == points[b2, 5] == 0
        if abs(here - there) > 0 or touches:
            ends = _surface_point(points, a, b, 0.0), _surface_point(points, a, b, 1.0)
            _add(lines, count, ends[0], ends[1], lift)
            count += 1
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        towards = points[a, 5], points[b, 5], points[c, 5]
        if min(towards) >= 0 or max(towards) <= 0:
            continue
        while (
            points[a, 5] * points[b, 5] > 0 or points[a, 5] * points[c, 5] > 0 or not points[a, 5]
        ):
            a, b, c = b, c, a  # until `a` is alone on its side
        _add(lines, count, _crossing(points, a, b), _crossing(points, a, c), lift)
        count += 1
    return lines[:count]

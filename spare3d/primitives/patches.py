"""A boolean on only those parts of two meshes that can meet.

manifold3d's time goes with all of its operands' triangles, of which a tool touches few. So each
mesh keeps the patch that reaches the other's box, and the rest shrinks to a scaffold of a few
triangles that keeps it closed. After the boolean, the rest is put back in the scaffold's place.

The box's six planes cut space into 27 cells. A vertex off the patch moves to one vertex of its own
cell, so a triangle that lies beyond a plane stays there: within the box, nothing changes sides.
"""

import math
from typing import NamedTuple

import numpy as np
from manifold3d import ManifoldError

from spare3d.arrays import Floats, Ints, Vector
from spare3d.compiled import inlined, kernel
from spare3d.primitives.flush import may_be_flush
from spare3d.primitives.manifolds import Operation, boolean, to_manifold, to_mesh
from spare3d.primitives.mesh import Bounds, Mesh, dot, measures, minus, position

# Each triangle of a scaffold has its own origin, from the first of these on. manifold3d would
# otherwise see one face there, and take vertices out of the rim where that runs straight.
SCAFFOLD, UNUSED = 1 << 30, (1 << 31) - 1
SWALLOWED = 1 << 6  # a cell
FEW = 200  # triangles in both meshes, on which the whole boolean is as quick


class Divided(NamedTuple):
    patch: Mesh  # with its scaffold
    rest: Mesh  # in which the patch's triangles count as scaffold
    rim: Ints  # the vertices that the two share


def patched_boolean(
    operation: Operation, solid: Mesh, bounds: Bounds, tool: Mesh, margin: float
) -> Mesh | None:
    """The result, unless the whole meshes would give it sooner or more surely."""
    if len(solid.triangles) + len(tool.triangles) <= FEW:
        return None
    box, volume = measures(tool.points, tool.triangles)
    fills_its_box = volume > (1 - 1e-12) * math.prod(minus(box[1], box[0]))
    first = _divided(solid, box, margin, fills_its_box and operation != "intersection")
    second = _divided(tool, bounds, margin, False)
    # manifold3d settles an exact contact by the normals of corners, which a scaffold alters.
    if may_be_flush(first.patch, second.patch, SCAFFOLD, margin):
        return None
    try:
        result = to_mesh(boolean(operation, to_manifold(first.patch), to_manifold(second.patch)))
    except ManifoldError:  # of a mesh that is out of reach, too little may be left
        return None
    for kept in {"union": (first, second), "difference": (first,), "intersection": ()}[operation]:
        result = _rejoined(result, kept, margin)
    result = Mesh(*_gathered(*result, SCAFFOLD))
    # Where two vertices of a rim lie in one place, the seam may not close.
    return result if _is_closed(result.vertex, result.triangles) else None


def _divided(mesh: Mesh, box: Bounds, margin: float, swallows: bool) -> Divided:
    """If the box `swallows` what lies within it, that goes to the scaffold too, and for good."""
    moved, in_patch, in_rest, rim = _shrunk(*mesh, _cells(mesh.points, *box, margin, swallows))
    patch = Mesh(*_gathered(mesh.points, mesh.vertex, moved, in_patch, UNUSED))
    return Divided(patch, Mesh(mesh.points, mesh.vertex, mesh.triangles, in_rest), rim)


def _rejoined(result: Mesh, kept: Divided, margin: float) -> Mesh:
    rest = kept.rest
    vertex = _onto_rim(result.points, result.vertex, rest.points, kept.rim, margin)
    added = result.points, vertex, result.triangles + len(rest.points), result.origin
    return Mesh._make(map(np.concatenate, zip(rest, added, strict=True)))


@kernel
def _cells(points: Floats, low: Vector, high: Vector, margin: float, swallows: bool) -> Ints:
    """(P,) a bit for each of the box's planes that a point lies well beyond, or `SWALLOWED`."""
    cells = np.empty(len(points), np.int32)
    for p in range(len(points)):
        beyond, within = 0, swallows
        for k in range(3):
            below, above = low[k] - points[p, k], points[p, k] - high[k]
            beyond |= (below > margin) << k | (above > margin) << 3 + k
            within &= max(below, above) < -margin
        cells[p] = SWALLOWED if within else beyond
    return cells


@kernel
def _shrunk(
    points: Floats, vertex: Ints, triangles: Ints, origin: Ints, cells: Ints
) -> tuple[Ints, Ints, Ints, Ints]:
    """The (T, 3) triangles once moved, their origins in the patch and in the rest, and the rim."""
    moved, count = np.empty((len(triangles), 3), np.int32), 0
    in_patch, in_rest = np.empty(len(origin), np.int32), np.empty(len(origin), np.int32)
    pins, rim = np.zeros(len(points), np.int32), np.empty(len(points), np.int32)
    for t in range(len(triangles)):
        shared = cells[triangles[t, 0]] & cells[triangles[t, 1]] & cells[triangles[t, 2]]
        if shared:
            in_patch[t], in_rest[t] = SCAFFOLD, SCAFFOLD if shared == SWALLOWED else origin[t]
            continue
        in_patch[t], in_rest[t] = origin[t], SCAFFOLD
        for k in range(3):
            moved[t, k], pins[vertex[triangles[t, k]]] = triangles[t, k], 1
    meeting = np.zeros(SWALLOWED + 1, np.int32)  # one more than where each cell's vertices move
    for t in range(len(triangles)):
        if in_patch[t] == SCAFFOLD:
            for k in range(3):
                corner = vertex[triangles[t, k]]
                if pins[corner] == 1:
                    pins[corner], rim[count] = 2, corner
                    count += 1
                if not meeting[cells[corner]] and not pins[corner]:
                    meeting[cells[corner]] = corner + 1
                moved[t, k] = corner if pins[corner] else meeting[cells[corner]] - 1
            a, b, c = moved[t, 0], moved[t, 1], moved[t, 2]
            in_patch[t] = UNUSED if a == b or b == c or c == a else SCAFFOLD + t
    return moved, in_patch, in_rest, rim[:count]


@kernel
def _gathered(
    points: Floats, vertex: Ints, triangles: Ints, origin: Ints, dropped: int
) -> tuple[Floats, Ints, Ints, Ints]:
    """A `Mesh` without the origins from `dropped` on, or any point that is then left over."""
    kept, sources = np.empty((len(triangles), 3), np.int32), np.empty(len(triangles), np.int32)
    places, shared = np.empty((len(points), 6)), np.empty(len(points), np.int32)
    # One more than the new number of each point, and of each vertex.
    numbers, firsts = np.zeros(len(points), np.int32), np.zeros(len(points), np.int32)
    count = made = 0
    for t in range(len(triangles)):
        if origin[t] >= dropped:
            continue
        for k in range(3):
            point = triangles[t, k]
            if not numbers[point]:
                for column in range(6):
                    places[count, column] = points[point, column]
                numbers[point] = count + 1
                if not firsts[vertex[point]]:
                    firsts[vertex[point]] = count + 1
                shared[count] = firsts[vertex[point]] - 1
                count += 1
            kept[made, k] = numbers[point] - 1
        sources[made] = origin[t]
        made += 1
    return places[:count], shared[:count], kept[:made], sources[:made]


@inlined
def _slot(table: Ints, points: Floats, place: Vector, step: float) -> int:
    """Where the table has one more than the number of the point at `place`, or else has room."""
    slot = int(dot(place, (1.0, 37.3, 1291.7)) / step) % len(table)
    while table[slot] and position(points, table[slot] - 1) != place:
        slot = (slot + 1) % len(table)
    return slot


@kernel
def _onto_rim(points: Floats, vertex: Ints, others: Floats, rim: Ints, step: float) -> Ints:
    """(P,) each point's vertex once they follow `others`: the rim's, if one lies in its place."""
    table, joined = np.zeros(4 * len(rim) + 1, np.int32), np.empty(len(points), np.int32)
    for i in range(len(rim)):
        table[_slot(table, others, position(others, rim[i]), step)] = rim[i] + 1
    for p in range(len(points)):
        found = table[_slot(table, others, position(points, p), step)]
        joined[p] = found - 1 if found else len(others) + vertex[p]
    return joined


@kernel
def _is_closed(vertex: Ints, triangles: Ints) -> bool:
    """Whether each edge is walked both ways, by a 64-bit sum in which the two cancel."""
    total = 0
    for t in range(len(triangles)):
        for k in range(3):
            a, b = vertex[triangles[t, k]], vertex[triangles[t, (k + 1) % 3]]
            mixed = ((a + b) << 32 | abs(a - b)) * 0x2545F4914F6CDD1D
            mixed = (mixed ^ mixed >> 29) * 0x5851F42D4C957F2D
            total += mixed if a < b else -mixed
    return total == 0

"""What short rays from a few points tell of a solid: where it is, and where it is thin."""

import numpy as np

from spare3d.arrays import Bools, Floats, Ints, Vector
from spare3d.compiled import inlined, kernel
from spare3d.primitives.boxes import BoxIndex, highest, index_boxes, lowest, near_boxes, set_box
from spare3d.primitives.mesh import Mesh, corners, cross, dot, minus, moved, position

OPPOSED = -0.75  # cosine between the normals of a sliver's two sides
ASIDE = (1.3e-7, 0.7e-7, 1.0)  # nearly up, so that a ray from a round place meets no edge


class Skin:
    """A solid's triangles, indexed once for any number of rays."""

    def __init__(self, mesh: Mesh, facets: Floats, above: float) -> None:
        self._rows, boxes = _rows(mesh.points, mesh.triangles, facets)
        self._index, self._top = index_boxes(boxes), above

    def holds(self, probes: Floats) -> Bools:
        """Which of (N, 3) points are inside."""
        return _inside(self._rows, self._index, probes, self._top)

    def thin(self, probes: Floats, sides: Floats, behind: float, ahead: float) -> int:
        """How many probes have a surface opposed to their `sides` within reach, either way."""
        return _count_thin(self._rows, self._index, probes, sides, behind, ahead)


@kernel
def _rows(points: Floats, triangles: Ints, faces: Floats) -> tuple[Floats, Floats]:
    """(T, 12) a corner, the steps to the other two, and the normal; and (T, 6) boxes."""
    rows, boxes = np.empty((len(triangles), 12)), np.empty((len(triangles), 6))
    for t in range(len(triangles)):
        a, b, c = corners(points, triangles, t)
        set_box(boxes, t, a, b, c, 0.0)
        for k in range(3):
            rows[t, k], rows[t, 3 + k], rows[t, 6 + k] = a[k], b[k] - a[k], c[k] - a[k]
            rows[t, 9 + k] = faces[t, k]
    return rows, boxes


@inlined
def _crossings(
    rows: Floats, index: BoxIndex, start: Vector, end: Vector, side: Vector, found: Ints
) -> int:
    """How many triangles the segment meets that are opposed to `side`; or all, if that is zero."""
    ray, count = minus(end, start), 0
    for i in range(near_boxes(index, lowest(start, end), highest(start, end), found)):
        t = found[i]
        if dot(side, side) == 0 or dot(side, (rows[t, 9], rows[t, 10], rows[t, 11])) < OPPOSED:
            ab, ac = (rows[t, 3], rows[t, 4], rows[t, 5]), (rows[t, 6], rows[t, 7], rows[t, 8])
            offset = minus(start, position(rows, t))
            across, up = cross(ray, ac), cross(offset, ab)
            volume = dot(ab, across)
            u, v, far = dot(offset, across) / volume, dot(ray, up) / volume, dot(ac, up) / volume
            count += u >= 0 and v >= 0 and u + v <= 1 and 0 <= far <= 1
    return count


@kernel
def _inside(rows: Floats, index: BoxIndex, probes: Floats, top: float) -> Bools:
    found, result = np.empty(len(rows), np.int32), np.empty(len(probes), np.bool_)
    for i in range(len(probes)):
        start = position(probes, i)
        end = moved(start, ASIDE, abs(top - start[2]))
        result[i] = _crossings(rows, index, start, end, (0.0, 0.0, 0.0), found) & 1
    return result


@kernel
def _count_thin(
    rows: Floats, index: BoxIndex, probes: Floats, sides: Floats, behind: float, ahead: float
) -> int:
    found, thin = np.empty(len(rows), np.int32), 0
    for i in range(len(probes)):
        probe, outward = position(probes, i), position(sides, i)
        start, end = moved(probe, outward, -behind), moved(probe, outward, ahead)
        thin += _crossings(rows, index, start, end, outward, found) > 0
    return thin

"""Meshing a program that nobody vouches for. Work is counted and not timed, so limits are exact."""

import numpy as np
from manifold3d import Manifold

from spare3d.arrays import Floats, Ints
from spare3d.compiled import kernel
from spare3d.errors import Spare3dError
from spare3d.primitives.booleans import Booleans
from spare3d.primitives.boxes import highest, index_boxes, lowest, near_boxes, set_box
from spare3d.primitives.manifolds import Operation
from spare3d.primitives.mesh import Mesh, corners

MOST_TRIANGLES = 40_000  # in all the shapes together, and in the solid at any step
MOST_WORK = 600_000  # over all booleans: their triangles, and the pairs of them that may cross
FEW_PAIRS = 1_000_000  # of triangles; a boolean with no more is quick however they lie


class Budget(Booleans):
    """Raises `Spare3dError` before any step that would cost too much."""

    def __init__(self) -> None:
        self._triangles, self._work = MOST_TRIANGLES, MOST_WORK

    def tool(self, mesh: Mesh) -> Manifold:
        self._triangles -= len(mesh.triangles)
        if self._triangles < 0:
            raise Spare3dError(f"its shapes need over {MOST_TRIANGLES:,} triangles")
        return super().tool(mesh)

    def combined(self, operation: Operation, first: Manifold, second: Manifold) -> Manifold:
        self._work -= first.num_tri() + second.num_tri()
        if first.num_tri() * second.num_tri() > FEW_PAIRS:
            self._work -= near_pairs(*_triangles(first), *_triangles(second), 0.0, self._work)
        if self._work < 0:
            raise Spare3dError("its shapes cross one another too often to be meshed")
        result = super().combined(operation, first, second)
        if result.num_tri() > MOST_TRIANGLES:
            raise Spare3dError(f"its solid needs over {MOST_TRIANGLES:,} triangles")
        return result

    def merged(self, operation: Operation, tools: list[Manifold]) -> Manifold:
        if len(tools) == 1:
            return tools[0]
        halves = tools[: len(tools) // 2], tools[len(tools) // 2 :]
        how: Operation = "intersection" if operation == "intersection" else "union"
        return self.combined(how, *(self.merged(operation, half) for half in halves))


def _triangles(solid: Manifold) -> tuple[Floats, Ints]:
    mesh = solid.to_mesh64()
    return np.array(mesh.vert_properties), mesh.tri_verts.astype(np.int32)


@kernel
def near_pairs(
    points: Floats, triangles: Ints, others: Floats, theirs: Ints, gap: float, most: int
) -> int:
    """About how many pairs of triangles have boxes within `gap`. It stops past `most`."""
    boxes, found = np.empty((len(triangles), 6)), np.empty(len(triangles), np.int32)
    for t in range(len(triangles)):
        a, b, c = corners(points, triangles, t)
        set_box(boxes, t, a, b, c, gap)
    index, pairs = index_boxes(boxes), 0
    for t in range(len(theirs)):
        a, b, c = corners(others, theirs, t)
        pairs += near_boxes(index, lowest(lowest(a, b), c), highest(highest(a, b), c), found)
        if pairs > most:
            break
    return pairs

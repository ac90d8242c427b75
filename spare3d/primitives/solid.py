"""A solid as the fast engine holds it: a mesh that carries true normals through cuts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from manifold3d import Manifold
from numpy.random import Generator

from spare3d.arrays import Floats, Vector
from spare3d.primitives.manifolds import Operation, boolean, to_manifold, to_mesh
from spare3d.primitives.mesh import (
    ZERO,
    Bounds,
    Mesh,
    count_shells,
    facets,
    measures,
    spread_points,
)
from spare3d.primitives.meshing import placed, turned
from spare3d.primitives.patches import patched_boolean
from spare3d.primitives.shapes import Primitive
from spare3d.primitives.skin import Skin

NOMINAL_SIZE = 100.0  # mm; the longest side that STEP solids are scaled to
PATCH_MARGIN = 1 / 64  # tolerances


def primitive_mesh(primitive: Primitive, tolerance: float, origin: int) -> Mesh:
    return placed(primitive.surface(tolerance), primitive.centre, tolerance, origin)


@dataclass(frozen=True, eq=False)
class Solid:
    form: Mesh | Manifold  # as it was made; the other is derived if it is needed
    tolerance: float  # how far the mesh may lie from the true surface
    operands: int = 1  # primitives and cutters so far; `Mesh.origin` counts them from zero
    cell: Vector | None = None  # of a grid that its faces lie on, and that a cutter must keep to
    patches: bool = True  # format 1's drawings come out to the digit only from whole booleans

    @classmethod
    def of(cls, primitive: Primitive, tolerance: float) -> "Solid":
        return cls(primitive_mesh(primitive, tolerance, 0), tolerance)

    def combined(self, operation: Operation, primitive: Primitive) -> "Solid":
        return self.with_tool(operation, self.tool(primitive))

    def tool(self, primitive: Primitive) -> Mesh:
        """Its mesh, as this solid's next operand."""
        return primitive_mesh(primitive, self.tolerance, self.operands)

    def with_tool(self, operation: Operation, tool: Mesh) -> "Solid":
        margin = PATCH_MARGIN * self.tolerance
        form = (
            self.patches and patched_boolean(operation, self.mesh, self.bounds, tool, margin)
        ) or boolean(operation, self.manifold, to_manifold(tool))
        return Solid(form, self.tolerance, self.operands + 1, self.cell, self.patches)

    def cut(self, cutter: Primitive) -> "Solid":
        return self.combined("difference", cutter)

    def turned(self, rotation: Floats) -> "Solid":
        """Turned about the origin by a (3, 3) matrix."""
        motion = np.column_stack([rotation, np.zeros(3)])
        cell = self.cell and tuple((np.abs(rotation) @ self.cell).tolist())
        if isinstance(self.form, Manifold):
            return replace(self, form=self.form.transform(motion), cell=cell)
        points, triangles, _ = turned(self.form.points, self.form.triangles, ZERO, motion)
        return replace(self, form=self.form._replace(points=points, triangles=triangles), cell=cell)

    @cached_property
    def mesh(self) -> Mesh:
        return self.form if isinstance(self.form, Mesh) else to_mesh(self.form)

    @cached_property
    def manifold(self) -> Manifold:
        return to_manifold(self.form) if isinstance(self.form, Mesh) else self.form

    @cached_property
    def facets(self) -> Floats:
        """(T, 4) each triangle's unit normal, then its area."""
        return facets(self.mesh.points, self.mesh.triangles)

    @cached_property
    def skin(self) -> Skin:
        return Skin(self.mesh, self.facets, self.bounds[1][2] + self.longest_side)

    @cached_property
    def _measures(self) -> tuple[Bounds, float]:
        return measures(self.mesh.points, self.mesh.triangles)

    @property
    def bounds(self) -> Bounds:
        return self._measures[0]

    @cached_property
    def extents(self) -> Vector:
        low, high = self.bounds
        return high[0] - low[0], high[1] - low[1], high[2] - low[2]

    @cached_property
    def longest_side(self) -> float:
        return max(self.extents)

    @property
    def volume(self) -> float:
        return self._measures[1]

    @cached_property
    def shells(self) -> int:
        return count_shells(self.mesh.vertex, self.mesh.triangles)

    @property
    def is_empty(self) -> bool:
        return not len(self.mesh.triangles)

    def surface_points(self, count: int, rng: Generator) -> tuple[Floats, Floats]:
        """(N, 3) points uniform over the surface, in random order, and their (N, 3) normals."""
        mesh, areas = self.mesh, self.facets[:, 3].copy()
        points, owner = spread_points(mesh.points, mesh.triangles, areas, rng.random((count, 3)))
        order = rng.permutation(count)
        return points.take(order, axis=0), self.facets.take(owner[order], axis=0)[:, :3]

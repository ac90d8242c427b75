"""The exact bounding box of a CSG solid, without OCCT.

The mesh supplies only starting points. The result lies on the primitives' analytic surfaces.
"""

import math
from collections.abc import Sequence

import numpy as np

from spare3d.arrays import Floats
from spare3d.primitives.extents.operands import Operand, Tables, build_tables, is_polyhedron
from spare3d.primitives.extents.search import find_extreme
from spare3d.primitives.meshing import MOST_SEGMENTS
from spare3d.primitives.solid import Solid

MIN_FACET_ERROR = 1 - math.cos(math.pi / MOST_SEGMENTS)  # of a radius, however fine the mesh
ROUNDOFF = 1e-13  # of the largest coordinate; thinner material is the residue of flush faces


def measure_bounds(operands: Sequence[Operand], solid: Solid) -> Floats:
    """Return the (2, 3) low and high corners of the solid that `operands` make, in order.

    `solid` is a mesh of the same solid, at any tolerance.
    """
    bounds = np.array(solid.bounds)
    if all(is_polyhedron(operand.primitive) for operand in operands):
        return bounds
    center, size, mesh = bounds.mean(axis=0), solid.longest_side, solid.mesh
    tables, outer_bounds = build_tables(operands, center, size)
    vertices = (mesh.points[mesh.vertex == np.arange(len(mesh.vertex)), :3] - center) / size
    min_depth = ROUNDOFF * (1 + float(np.abs(center).max()) / size)
    tolerance = max(solid.tolerance / size, MIN_FACET_ERROR * _find_max_radius(tables))
    for axis in range(3):
        ascending = vertices[np.argsort(vertices[:, axis], kind="stable")]
        for side, sign, seeds in ((0, -1.0, ascending), (1, 1.0, ascending[::-1].copy())):
            limit = sign * outer_bounds[side, axis]
            extreme = find_extreme(tables, seeds, axis, sign, limit, tolerance, min_depth)
            if np.isfinite(extreme):  # a film thinner than `min_depth` has no interior
                bounds[side, axis] = center[axis] + sign * extreme * size
    return bounds


def _find_max_radius(tables: Tables) -> float:
    """Return an upper bound of the radius of any arc or revolution in `tables`."""
    radii, sweeps = tables.edges[:, 6:].T
    half_sides = np.ptp(tables.boxes[tables.half_heights == 0], axis=1) / 2
    return float(max(radii[sweeps != 0].max(initial=0), half_sides.max(initial=0)))

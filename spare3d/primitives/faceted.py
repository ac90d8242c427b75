"""Solids that come as facets alone, whose true normals have to be guessed."""

import numpy as np
from manifold3d import Manifold

from spare3d.primitives.solid import Solid

SMOOTH = 25.0  # degrees; our coarsest circle turns by 22.5 at each corner


def smoothed(facets: Manifold, tolerance: float, angle: float = SMOOTH) -> Solid:
    """Facets that meet at less than `angle` degrees are taken for one curved surface."""
    return Solid(facets.calculate_normals(angle), tolerance)


def silhouette_hull(solid: Solid) -> Solid:
    """What is left of space once it is cut to the solid's outline along each axis."""
    hull, (low, high) = None, solid.bounds
    for k in range(3):
        turn = np.roll(np.eye(3), -1 - k, axis=0)  # axis k becomes z
        outline = solid.manifold.transform(np.column_stack([turn, np.zeros(3)])).project()
        prism = outline.simplify(solid.tolerance / 100).extrude(3 * (high[k] - low[k]))
        start = np.eye(3)[k] * (2 * low[k] - high[k])
        prism = prism.transform(np.column_stack([turn.T, start]))
        hull = prism if hull is None else hull ^ prism
    assert hull is not None
    return smoothed(hull, solid.tolerance)

"""The overall size that a question states, which an answer must meet to its last digit."""

import math
from typing import NamedTuple, Self

import numpy as np

from spare3d.arrays import Floats, Vector
from spare3d.drawing.views import PAGE, fineness
from spare3d.primitives.solid import Solid

RELATIVE_EPSILON = 1e-6  # of the longest side; STL files hold single precision
AXIS_ALIGNED_COSINE = 1 - 1e-6
MAX_EXACT_DIGITS = 4  # significant digits of a side that is stated in full


def count_decimal_places(size: Vector) -> int:
    """Return the decimal places that give a length to about a thousandth of the longest side."""
    return max(3 - round(math.log10(max(size))), 0)


def _count_stated_decimal_places(side: float, size: Vector, is_exact: bool) -> int:
    """Return those of `size`, or more if they give an exact `side`, such as 9.525, in full."""
    decimal_places = count_decimal_places(size)
    max_decimal_places = MAX_EXACT_DIGITS - 1 - math.floor(math.log10(side))
    for candidate in range(decimal_places, max_decimal_places + 1) if is_exact else ():
        if math.isclose(round(side, candidate), side, rel_tol=1e-8):
            return candidate
    return decimal_places


class SizeRequirement(NamedTuple):
    """Extents along x, y and z, in mm."""

    stated: Vector
    minimum: Vector
    maximum: Vector

    @classmethod
    def from_mesh_size(cls, size: Vector) -> Self:
        """For a version 1 reference, which holds only the extents of the truth's mesh.

        Unless they are all integers, the true ones may differ by the mesh's error at each end, and
        the stored program's by one last digit at each end.
        """
        if np.allclose(size, np.round(size), rtol=0, atol=RELATIVE_EPSILON * max(size)):
            return cls.from_size(size)
        last_digit = 10.0 ** -count_decimal_places(size)
        return cls.from_size(size, 2 * max(fineness(PAGE) * max(size), last_digit))

    @classmethod
    def from_size(cls, size: Vector, margin: float = 0.0) -> Self:
        """State `size`, which is known to within `margin` mm, and accept what rounds to it."""
        stated, tolerance = np.empty(3), np.empty(3)
        for axis, side in enumerate(size):
            decimal_places = _count_stated_decimal_places(side, size, is_exact=not margin)
            stated[axis] = round(side, decimal_places) or float(f"{side:.1g}")
            tolerance[axis] = margin + 10.0**-decimal_places / 2 + RELATIVE_EPSILON * max(size)
        rows = stated, stated - tolerance, stated + tolerance
        return cls(*(tuple(row.tolist()) for row in rows))

    def is_met_by(self, answer: Solid) -> bool:
        """Return whether the surface that the mesh `answer` stands for may have such extents."""
        extents = np.array(answer.extents)
        errors = np.maximum(self.minimum - extents, extents - self.maximum)
        return bool((errors <= 0).all() or (errors <= _get_extent_uncertainty(answer)).all())


def _get_extent_uncertainty(solid: Solid) -> Floats:
    """Return (3,) bounds on the difference between the mesh's extents and the true ones.

    An end is exact if the true normal at one of its vertices lies along the axis. Elsewhere a
    curved surface may reach beyond the facets, by twice the tolerance if it curves both ways.
    """
    positions, normals = solid.mesh.points[:, :3], solid.mesh.points[:, 3:]
    is_axis_aligned = np.abs(normals) > AXIS_ALIGNED_COSINE
    uncertainty = np.zeros(3)
    for end in solid.bounds:
        is_at_end = np.abs(positions - end) < RELATIVE_EPSILON * solid.longest_side
        is_exact = (is_at_end & is_axis_aligned).any(axis=0)
        uncertainty += np.where(is_exact, 0.0, 2 * solid.tolerance)
    return uncertainty

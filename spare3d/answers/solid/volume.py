"""Comparison of an answer's volume with the truth's, on the reference's sample points."""

import math
from functools import cached_property

import numpy as np

from spare3d.answers.solid.reference import Reference
from spare3d.arrays import Bits, Bools, Floats, Vector
from spare3d.compiled import kernel
from spare3d.drawing.views import PAGE, VIEWS
from spare3d.primitives.measures import ACROSS
from spare3d.primitives.occupancy import (
    CELLS,
    count,
    occupancy,
    project_samples,
    remove_samples_near_surface,
)
from spare3d.primitives.solid import Solid

MISMATCH_RADIUS = 8.0  # px of the page; a volume mismatch this near a line casts doubt on it
# Voids too small to draw would put surface near every sample point, and so excuse any mismatch.
MAX_SHELL_COUNT = 64


class VolumeComparison:
    """An answer laid over the truth, with the answer's point `center` at the truth's center."""

    def __init__(self, answer: Solid, center: Vector, reference: Reference) -> None:
        self._answer, self._center, self._reference = answer, center, reference
        mesh = answer.mesh
        self._inside = occupancy(mesh.points, mesh.triangles, center, reference.size)
        self._mismatches: dict[float, Bits] = {0.0: self._inside ^ reference.inside}

    @cached_property
    def _intersection_and_union(self) -> tuple[float, float]:
        """Both volumes, as fractions of the truth's bounding box."""
        reference = self._reference
        answer_fill = self._answer.volume / math.prod(reference.size)
        covered = count(self._inside & reference.inside) / max(count(reference.inside), 1)
        intersection = max(min(reference.fill * covered, answer_fill), 0.0)
        return intersection, answer_fill + reference.fill - intersection

    @property
    def iou(self) -> float:
        intersection, union = self._intersection_and_union
        return round(intersection / union, 9)

    def compute_tolerant_iou(self, tolerance: float) -> float:
        """Return the IoU, counting mismatches within `tolerance` px of the answer as matches."""
        near_count = count(self._mismatches[0.0]) - count(self.find_mismatches(tolerance))
        _, union = self._intersection_and_union
        return min(self.iou + near_count / CELLS**3 / union, 1.0)

    def find_mismatches(self, tolerance: float) -> Bits:
        """Return the sample points in just one solid that are over `tolerance` px from the answer's
        surface."""
        if tolerance not in self._mismatches:
            mismatches = self._mismatches[0.0]
            if mismatches.any() and self._answer.shells <= MAX_SHELL_COUNT:
                mesh, reference = self._answer.mesh, self._reference
                mismatches = remove_samples_near_surface(
                    mismatches,
                    mesh.points,
                    mesh.triangles,
                    self._center,
                    reference.size,
                    tolerance / reference.scale,
                )
            self._mismatches[tolerance] = mismatches
        return self._mismatches[tolerance]

    def find_points_near_mismatches(self, view: str, points: Floats, tolerance: float) -> Bools:
        """Return (N,) flags for the (N, 2) page points of `view` that have a mismatch nearby.

        A mismatch at any depth counts, since a view does not tell how deep a line lies.
        """
        page_axes, depth_axis = VIEWS[view].axes[:2], int(np.abs(VIEWS[view].axes[2]).argmax())
        transverse_axes = list(ACROSS[depth_axis])
        cell = np.take(self._reference.size, transverse_axes) * self._reference.scale / CELLS
        from_center = (points - PAGE / 2) @ page_axes[:, transverse_axes]
        cells = project_samples(self.find_mismatches(tolerance), depth_axis)
        return _find_points_near_cells(
            cells, from_center / cell + CELLS / 2, MISMATCH_RADIUS / cell
        )


@kernel
def _find_points_near_cells(cells: Bools, points: Floats, radii: Floats) -> Bools:
    """Return (N,) flags for the (N, 2) points within (2,) `radii` of any of (64, 64) set cells."""
    totals = np.zeros((CELLS + 1, CELLS + 1), np.int32)  # A summed-area table.
    for i in range(CELLS):
        for j in range(CELLS):
            totals[i + 1, j + 1] = cells[i, j] + totals[i, j + 1] + totals[i + 1, j] - totals[i, j]
    is_near = np.empty(len(points), np.bool_)
    for row in range(len(points)):
        low_i = int(min(max(points[row, 0] - radii[0], 0.0), CELLS))
        low_j = int(min(max(points[row, 1] - radii[1], 0.0), CELLS))
        high_i = int(min(max(points[row, 0] + radii[0] + 1, 0.0), CELLS))
        high_j = int(min(max(points[row, 1] + radii[1] + 1, 0.0), CELLS))
        corners = totals[high_i, high_j] + totals[low_i, low_j]
        is_near[row] = corners > totals[low_i, high_j] + totals[high_i, low_j]
    return is_near

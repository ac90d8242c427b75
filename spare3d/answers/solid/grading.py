"""Grading a solid by the views that it must have. docs/solid-generation.md gives the reasons."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from spare3d.answers.kind import Measures
from spare3d.answers.solid.lines import NEAR_MISS_TOLERANCE, TOLERANCE
from spare3d.answers.solid.reference import BaselineScores, Reference
from spare3d.answers.solid.sizes import SizeRequirement
from spare3d.answers.solid.views import AnswerView, ViewComparison, find_seam_lines
from spare3d.answers.solid.volume import VolumeComparison
from spare3d.arrays import Floats, Vector
from spare3d.drawing.draw import Subject
from spare3d.drawing.views import PAGE, THREE_VIEWS, VIEWS, Frame
from spare3d.errors import Rejected
from spare3d.primitives.faceted import silhouette_hull
from spare3d.primitives.occupancy import occupancy
from spare3d.primitives.shapes import Box
from spare3d.primitives.solid import Solid

# Past it the hull differs from the solid only by detail that scratches could stand for.
TRIVIAL_TOLERANT_IOU = 0.99
MAX_CENTERED_OFFSET = 0.25  # px; an answer whose ends are no farther off is only centered


@dataclass(frozen=True)
class GradingResult:
    """An answer laid over the truth. Each measure is computed when it is first read."""

    answer: Solid
    reference: Reference
    center: Vector  # the point of the answer that lies in the middle of each view
    volume: VolumeComparison
    answer_views: dict[str, AnswerView]

    @cached_property
    def views(self) -> dict[str, ViewComparison]:
        """Each view, compared at the tolerance that a solved answer must meet."""
        return self._compare_views(TOLERANCE)

    def _compare_views(self, tolerance: float) -> dict[str, ViewComparison]:
        return {
            name: view.compare(self.volume, tolerance) for name, view in self.answer_views.items()
        }

    @cached_property
    def has_stated_size(self) -> bool:
        return self.reference.size_requirement.is_met_by(self.answer)

    @property
    def solved(self) -> bool:
        return self.has_stated_size and all(view.matches for view in self.views.values())

    @property
    def measures(self) -> Measures:
        views = self._compare_views(NEAR_MISS_TOLERANCE).values()
        # What fails at the wider tolerance fails at the narrower, which is then not computed.
        solved = all(view.matches for view in views) and self.solved
        required_length = sum(view.required.length for view in views)
        missing_length = sum(view.missing.length + view.faked.length for view in views)
        # Measured on the given lines, so that drawing a line twice earns nothing.
        matched_length = max(required_length - missing_length, 0.0)
        # A faked line is both missing and extra, so that faking is worse than leaving it out.
        extra_length = sum(view.extra.length + view.faked.length for view in views)
        line_f1 = 2 * matched_length / ((matched_length + extra_length + required_length) or 1)
        tolerant_iou = self.volume.compute_tolerant_iou(NEAR_MISS_TOLERANCE)
        return self.reference.compute_measures(line_f1, self.volume.iou, tolerant_iou, solved)


def grade_solid(answer: Solid, reference: Reference, faceted: Solid | None = None) -> GradingResult:
    """Lay `answer` over the truth.

    Args:
        answer: The solid, in mm and at any position.
        reference: The truth.
        faceted: For a mesh file, the same solid with every edge between facets as a crease.
    """
    frame = Frame(Frame.around(answer).centre, PAGE / reference.scale)
    subject = Subject(answer, frame)
    faceted_subject = Subject(faceted, frame) if faceted else None
    views = {name: AnswerView(name, subject, faceted_subject, reference) for name in THREE_VIEWS}
    shortfall = np.subtract(reference.size, answer.extents) * reference.scale
    shift = _find_best_shift(shortfall, views)
    for view in views.values():
        view.align(shift)
    x, y, z = (frame.centre - shift / reference.scale).tolist()
    volume = VolumeComparison(answer, (x, y, z), reference)
    return GradingResult(answer, reference, (x, y, z), volume, views)


def _find_best_shift(shortfall: Floats, views: dict[str, AnswerView]) -> Floats:
    """Return the (3,) shift in px for an answer whose extents are `shortfall` px too small.

    Along each axis the answer is centered, or laid against an end if that matches more line. One
    missing boss would otherwise move every other line out of tolerance.
    """
    choices = [
        (0.0, gap / 2, -gap / 2) if abs(gap) > 2 * MAX_CENTERED_OFFSET else (0.0,)
        for gap in shortfall
    ]
    shifts = np.array(list(product(*choices)))
    missing_lengths: dict[tuple[str, float, float], float] = {}

    def measure_missing_length(shift: Floats) -> int:
        total = 0.0
        for name, view in views.items():
            x, y = (VIEWS[name].axes[:2] @ shift).tolist()
            if (name, x, y) not in missing_lengths:
                missing = view.required.find_unmatched(view.drawn.translate(x, y), TOLERANCE)
                missing_lengths[name, x, y] = missing.length
            total += missing_lengths[name, x, y]
        return round(total)

    return np.array(min(shifts, key=measure_missing_length) if len(shifts) > 1 else shifts[0])


def build_reference(
    subject: Subject,
    millimeters_per_unit: float,
    size_requirement: SizeRequirement,
    allow_trivial: bool,
) -> Reference:
    """Describe the true solid `subject`, and measure the baselines on it.

    Raises:
        Rejected: The visual hull nearly is the solid, and `allow_trivial` is false.
    """
    solid = subject.solid
    reference = Reference(
        size=solid.extents,
        size_requirement=SizeRequirement.from_size(solid.extents),
        fill=solid.volume / math.prod(solid.extents),
        inside=occupancy(
            solid.mesh.points, solid.mesh.triangles, subject.frame.centre, solid.extents
        ),
        views=subject.three_views(),
        seams={name: find_seam_lines(subject, name) for name in THREE_VIEWS},
    )
    box = grade_solid(Solid.of(Box(size=solid.extents), solid.tolerance), reference).measures
    hull_result = grade_solid(silhouette_hull(solid), reference)
    hull = hull_result.measures
    scores = box["line_f1"], hull["line_f1"], hull["iou"]
    x, y, z = (round(side * millimeters_per_unit, 12) for side in solid.extents)
    reference = reference._replace(
        size=(x, y, z),
        size_requirement=size_requirement,
        baselines=BaselineScores(*(round(score, 9) for score in scores)),
    )
    tolerant_iou = hull_result.volume.compute_tolerant_iou(NEAR_MISS_TOLERANCE)
    if not allow_trivial and (reference.is_trivial or tolerant_iou > TRIVIAL_TOLERANT_IOU):
        raise Rejected("its silhouettes nearly give the solid")
    return reference

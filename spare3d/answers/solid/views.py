"""Comparison of one view of an answer with the given view."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from spare3d.answers.solid.lines import NEAR_MISS_TOLERANCE, SAME_LINE_TOLERANCE, LineSet
from spare3d.answers.solid.reference import Reference
from spare3d.answers.solid.volume import VolumeComparison
from spare3d.arrays import Bools, Floats
from spare3d.drawing.cross_sections import (
    LineClass,
    ProjectedMesh,
    find_segments_of_class,
    index_triangles,
    subdivide_segments,
)
from spare3d.drawing.draw import Subject
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.outline import project
from spare3d.drawing.views import PAGE, VIEWS

# In px of the page.
MAX_UNMATCHED_LENGTH = 3.0  # in one view of a solved answer
SAMPLE_SPACING = 3.0  # between the points at which a line is classified


class ViewComparison(NamedTuple):
    given: LineSet
    required: LineSet  # the given lines, less the truth's seams
    missing: LineSet  # required, and not drawn
    extra: LineSet  # drawn, and not given
    faked: LineSet  # required, and drawn only by detail that is no real edge

    @property
    def matches(self) -> bool:
        unmatched_length = self.missing.length + self.faked.length + self.extra.length
        return unmatched_length <= MAX_UNMATCHED_LENGTH


class AnswerView:
    """One view of an answer, beside the given one."""

    def __init__(
        self, name: str, subject: Subject, faceted: Subject | None, reference: Reference
    ) -> None:
        """`faceted` is a mesh file's solid with every edge between facets as a crease."""
        self._name, self._subject = name, subject
        self._is_mesh_file = faceted is not None
        self._offset = np.zeros(2)
        self._segments = subject.pieces(VIEWS[name])
        # A mesh file does not say which of these are edges, so they may match but are never extra.
        self._facet_segments = faceted.pieces(VIEWS[name]) if faceted else self._segments[:0]
        self.drawn = LineSet.from_segments(self._segments)
        self.given = self.required = LineSet.from_drawing(reference.views[name])
        if name in reference.seams:
            self.required = self.given.subtract(LineSet.from_drawing(reference.seams[name]))

    def align(self, shift: Floats) -> None:
        """Move the answer by the (3,) `shift`, in px along x, y and z."""
        self._offset = VIEWS[self._name].axes[:2] @ shift
        self.drawn = self.drawn.translate(*self._offset.tolist())

    def compare(self, volume: VolumeComparison, tolerance: float) -> ViewComparison:
        """Match the lines within `tolerance` px."""
        uncredited = self._find_uncredited_lines(volume, tolerance)
        missing, faked = uncredited, LineSet.create_empty()
        if uncredited.length:
            missing = uncredited.find_unmatched(self.drawn, tolerance)
            faked = uncredited.subtract(missing)
        extra = self.drawn.find_unmatched(self.given, tolerance)
        if extra.length:
            extra = self._remove_artifacts(extra, volume, tolerance)
        return ViewComparison(self.given, self.required, missing, extra, faked)

    def _find_uncredited_lines(self, volume: VolumeComparison, tolerance: float) -> LineSet:
        """Return the required lines that the answer does not match.

        Where it has the truth's volume any of its lines may match; elsewhere only real edges.
        """
        if not volume.find_mismatches(tolerance).any():
            lines = self.required.find_unmatched(self.drawn, tolerance)
            if not self._is_mesh_file:
                return lines
            # An exporter's coarse facets can move a contour further than they move the volume.
            facet_lines = self._align_segments(self._facet_segments)
            return lines.find_unmatched(facet_lines, NEAR_MISS_TOLERANCE)
        segments = subdivide_segments(self._segments, SAMPLE_SPACING)
        is_suspect = self._find_segments_near_mismatches(segments, volume, tolerance)
        is_credited = ~is_suspect
        is_credited[is_suspect] = self._classify(segments[is_suspect], LineClass.REAL_EDGE)
        credited = segments[is_credited]
        if self._is_mesh_file:
            # Edges between facets are never extra, so dimples could offer them anywhere at no cost.
            segments = subdivide_segments(self._facet_segments, SAMPLE_SPACING)
            wedges = segments[self._classify(segments, LineClass.PLANAR_WEDGE)]
            credited = np.concatenate([credited, wedges])
        return self.required.find_unmatched(self._align_segments(credited), tolerance)

    def _remove_artifacts(
        self, lines: LineSet, volume: VolumeComparison, tolerance: float
    ) -> LineSet:
        """Return those of the answer's `lines` that are more than an artifact of its mesh."""
        segments = subdivide_segments(self._segments, SAMPLE_SPACING)
        is_artifact = self._classify(segments, LineClass.SEAM)
        # Only with the truth's volume, or a wrong solid would score higher as a mesh file.
        if self._is_mesh_file and not volume.find_mismatches(tolerance).any():
            is_artifact |= self._classify(segments, LineClass.FACETING_ARTIFACT)
        if not is_artifact.any():
            return lines
        edges = self._align_segments(segments[~is_artifact])
        return lines.subtract(lines.find_unmatched(edges, SAME_LINE_TOLERANCE))

    def _find_segments_near_mismatches(
        self, segments: Floats, volume: VolumeComparison, tolerance: float
    ) -> Bools:
        midpoints = (segments[:, :2] + segments[:, 3:5]) / 2 + self._offset
        return volume.find_points_near_mismatches(self._name, midpoints, tolerance)

    def _classify(self, segments: Floats, line_class: LineClass) -> Bools:
        return find_segments_of_class(self._mesh, segments, line_class)

    def _align_segments(self, segments: Floats) -> LineSet:
        return _split_layers(segments).translate(*self._offset.tolist())

    @cached_property
    def _mesh(self) -> ProjectedMesh:
        return _project_mesh(self._subject, self._name)


def _split_layers(segments: Floats) -> LineSet:
    """Convert (N, 7) classified segments, which may overlap."""
    is_hidden, ends = segments[:, 6] > 0, segments[:, [0, 1, 3, 4]]
    return LineSet(np.ascontiguousarray(ends[~is_hidden]), np.ascontiguousarray(ends[is_hidden]))


def _project_mesh(subject: Subject, view: str) -> ProjectedMesh:
    mesh, frame = subject.solid.mesh, subject.frame
    vertices = project(mesh.points, VIEWS[view].axes, frame.centre, PAGE / frame.side)
    return ProjectedMesh(vertices, mesh.triangles, index_triangles(vertices, mesh.triangles))


def find_seam_lines(subject: Subject, view: str) -> Drawing:
    """Return the lines of a true solid's `view` that only seams draw."""
    segments = subdivide_segments(subject.pieces(VIEWS[view]), SAMPLE_SPACING)
    is_seam = find_segments_of_class(_project_mesh(subject, view), segments, LineClass.SEAM)
    if not is_seam.any():
        return LineSet.create_empty().to_drawing()
    given, edges = LineSet.from_drawing(subject[view]), _split_layers(segments[~is_seam])
    return given.find_unmatched(edges, SAME_LINE_TOLERANCE).to_drawing()

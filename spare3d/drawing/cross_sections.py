"""Classification of a view's lines by the solid's cross-section around them.

Any tolerance admits detail below it, so a scratch, a dimple or a wire can draw any line. The
material around the line tells them apart. On a small circle around a real edge it is a wedge;
around a scratch or a dimple it is a half-plane, and around a wire or a sheet nearly nothing.

The section plane contains the view direction and is perpendicular to the line's projection. In it,
u runs across the line on the page, w runs toward the viewer, and the line is at the origin. All
lengths are in px of the 200 px page, and all angles in radians.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from spare3d.arrays import Bools, Floats, Ints, Vector
from spare3d.compiled import inlined, kernel
from spare3d.drawing.views import MESH_ERROR
from spare3d.primitives.boxes import BoxIndex, index_boxes, near_boxes, set_box
from spare3d.primitives.mesh import corners, dot, minus, moved, normal, position

# Relief up to this depth, and slits or sheets up to twice this width, never make a real edge.
MAX_FAKE_RELIEF = 1.4
INNER_RADIUS, OUTER_RADIUS, MAX_RADIUS = 1.5, 4.0, 24.0
MIN_CORNER_TURN = 2 * float(np.arcsin(MAX_FAKE_RELIEF / OUTER_RADIUS))  # 41 degrees
STRAIGHTNESS_TOLERANCE = 0.03  # between the directions of a planar face at two radii

SEAM_RADIUS = 0.5
MAX_SEAM_STEP = 1.25 * MESH_ERROR
MIN_SEAM_COSINE = float(np.cos(np.radians(25)))  # between the normals on either side

MAX_FACET_TURN = float(np.radians(35))  # in the section, between facets of a curved surface

MAX_CROSSING_COUNT = 32
# Triangles examined in one call. Past it, no segment gets the benefit of its classification.
MAX_TRIANGLE_VISITS = 20_000_000
# Along a segment. It is not 0.5, where a symmetric solid has vertices in the section plane.
SAMPLE_POSITION = 0.4817

# The columns of a crossing of the surface with a circle.
ANGLE, NORMAL, IS_CURVED, CROSSING_COLUMN_COUNT = 0, 1, 4, 5


class LineClass(IntEnum):
    # A wedge of material, or a contour, that is larger than any detail within the tolerance.
    REAL_EDGE = 0
    # Where a curved surface is tangent to another or coincides with it, and their facets cross.
    SEAM = 1
    # In a mesh file: a contour that guessed normals misplace, or the crack between two bodies.
    FACETING_ARTIFACT = 2
    # A real edge between two planar faces, at a shallow or an acute angle.
    PLANAR_WEDGE = 3


class _Scratch(NamedTuple):
    candidates: Ints  # (T,) indices of the triangles near a circle
    crossings: Floats  # (MAX_CROSSING_COUNT, CROSSING_COLUMN_COUNT), sorted by angle
    visit_count: Ints  # (1,) how many triangles have been examined


class ProjectedMesh(NamedTuple):
    """A mesh in the coordinates of one view."""

    vertices: Floats  # (P, 6) page x, page y and height, then the true normal
    triangles: Ints  # (T, 3) vertex indices
    box_index: BoxIndex  # of the triangles' bounding boxes


@kernel
def index_triangles(vertices: Floats, triangles: Ints) -> BoxIndex:
    """Index the bounding boxes of (T, 3) triangles on (P, 6) vertices."""
    boxes = np.empty((len(triangles), 6))
    for triangle in range(len(triangles)):
        a, b, c = corners(vertices, triangles, triangle)
        set_box(boxes, triangle, a, b, c, 0.0)
    return index_boxes(boxes)


@inlined
def _interpolate(start: Vector, end: Vector, fraction: float) -> Vector:
    return moved(start, minus(end, start), fraction)


@inlined
def _intersect_edge(
    vertices: Floats, a: int, b: int, center: Vector, tangent: Vector
) -> tuple[Vector, Vector]:
    """Return the point (u, w, 0) where edge a-b meets the section plane, and the normal there."""
    start, end = minus(position(vertices, a), center), minus(position(vertices, b), center)
    fraction = dot(start, tangent) / dot(minus(start, end), tangent)
    x, y, w = _interpolate(start, end, fraction)
    u = y * tangent[0] - x * tangent[1]
    return (u, w, 0.0), _interpolate(normal(vertices, a), normal(vertices, b), fraction)


@inlined
def _is_ahead(vertices: Floats, vertex: int, center: Vector, tangent: Vector) -> bool:
    return bool(dot(minus(position(vertices, vertex), center), tangent) > 0)


@kernel
def _find_crossings(
    mesh: ProjectedMesh,
    center: Vector,
    tangent: Vector,
    radius: float,
    scratch: _Scratch,
) -> int:
    """Find where the surface crosses a circle in the section plane.

    Args:
        mesh: The surface.
        center: The circle's center.
        tangent: The unit normal of the section plane, whose third component is 0.
        radius: The circle's radius.
        scratch: Receives the crossings.

    Returns:
        The number of crossings, or 0 if they do not fit.
    """
    vertices, triangles, index = mesh
    candidates, crossings, visit_count = scratch
    extent = abs(tangent[1]), abs(tangent[0]), 1.0
    low, high = moved(center, extent, -radius), moved(center, extent, radius)
    candidate_count, count = near_boxes(index, low, high, candidates), 0
    visit_count[0] += candidate_count
    for i in range(candidate_count):
        triangle = candidates[i]
        a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
        a_is_ahead = _is_ahead(vertices, a, center, tangent)
        b_is_ahead = _is_ahead(vertices, b, center, tangent)
        c_is_ahead = _is_ahead(vertices, c, center, tangent)
        if a_is_ahead == b_is_ahead == c_is_ahead:
            continue
        # Make `a` the vertex that is alone on its side of the plane.
        if a_is_ahead == b_is_ahead:
            a, c = c, a
        elif a_is_ahead == c_is_ahead:
            a, b = b, a
        start, start_normal = _intersect_edge(vertices, a, b, center, tangent)
        end, end_normal = _intersect_edge(vertices, a, c, center, tangent)
        step = minus(end, start)
        nearest = -dot(start, step) / dot(step, step)
        squared_half_chord = nearest**2 - (dot(start, start) - radius**2) / dot(step, step)
        if not squared_half_chord > 0:
            continue
        for sign in (-1.0, 1.0):
            fraction = nearest + sign * np.sqrt(squared_half_chord)
            if not 0 <= fraction < 1:
                continue
            if count == MAX_CROSSING_COUNT:
                return 0
            u, w, _ = moved(start, step, fraction)
            angle, row = np.arctan2(w, u), count
            while row and crossings[row - 1, ANGLE] > angle:  # Insertion sort.
                _copy_row(crossings, row - 1, row)
                row -= 1
            crossings[row, ANGLE] = angle
            for axis, value in enumerate(_interpolate(start_normal, end_normal, fraction)):
                crossings[row, NORMAL + axis] = value
            variation = minus(normal(vertices, a), normal(vertices, b))
            other_variation = minus(normal(vertices, a), normal(vertices, c))
            spread = dot(variation, variation) + dot(other_variation, other_variation)
            crossings[row, IS_CURVED] = spread > 1e-8
            count += 1
    return count


@inlined
def _copy_row(crossings: Floats, source: int, target: int) -> None:
    for column in range(CROSSING_COLUMN_COUNT):
        crossings[target, column] = crossings[source, column]


@inlined
def _get_angle_between(first: float, second: float) -> float:
    """Return the angle between two directions, from 0 to pi."""
    difference = abs(first - second)
    return min(difference, 2 * np.pi - difference)


@inlined
def _remove_thin_arcs(crossings: Floats, count: int, radius: float, max_width: float) -> int:
    """Remove the crossings of slits and sheets up to `max_width`, and return the new count."""
    while count >= 2:
        first, smallest_angle = 0, np.inf
        for i in range(count):
            angle = _get_angle_between(crossings[i, ANGLE], crossings[(i + 1) % count, ANGLE])
            if angle < smallest_angle:
                first, smallest_angle = i, angle
        if 2 * radius * np.sin(smallest_angle / 2) > max_width:
            break
        kept_count = 0
        for i in range(count):
            if i != first and i != (first + 1) % count:
                _copy_row(crossings, i, kept_count)
                kept_count += 1
        count = kept_count
    return count


@inlined
def _is_corner_or_contour(crossings: Floats, count: int, radius: float) -> bool:
    """Return whether the surface turns sharply, or stays on one side of the view ray."""
    if count != 2:
        return count > 2  # Such as two solids that touch along the edge.
    first, second = crossings[0, ANGLE], crossings[1, ANGLE]
    if np.pi - _get_angle_between(first, second) > MIN_CORNER_TURN:
        return True
    first_u, second_u = radius * np.cos(first), radius * np.cos(second)
    return bool(min(first_u, second_u) > -2 * MESH_ERROR or max(first_u, second_u) < 2 * MESH_ERROR)


@inlined
def _has_crossing_at(crossings: Floats, count: int, angle: float) -> bool:
    nearest = np.inf
    for i in range(count):
        nearest = min(nearest, _get_angle_between(crossings[i, ANGLE], angle))
    return nearest < STRAIGHTNESS_TOLERANCE


@inlined
def _get_section_plane(segments: Floats, row: int) -> tuple[Vector, Vector]:
    """Return a point on the segment, and the unit direction of its projection."""
    start = segments[row, 0], segments[row, 1], segments[row, 2]
    dx, dy, dz = minus((segments[row, 3], segments[row, 4], segments[row, 5]), start)
    length = np.hypot(dx, dy)
    return moved(start, (dx, dy, dz), SAMPLE_POSITION), (dx / length, dy / length, 0.0)


@inlined
def _is_sharp_edge(mesh: ProjectedMesh, center: Vector, tangent: Vector, scratch: _Scratch) -> bool:
    """It is a corner or a contour at both the inner and the outer radius."""
    count = _find_crossings(mesh, center, tangent, INNER_RADIUS, scratch)
    if not _is_corner_or_contour(scratch.crossings, count, INNER_RADIUS):
        return False
    count = _find_crossings(mesh, center, tangent, OUTER_RADIUS, scratch)
    count = _remove_thin_arcs(scratch.crossings, count, OUTER_RADIUS, 2 * MAX_FAKE_RELIEF)
    return _is_corner_or_contour(scratch.crossings, count, OUTER_RADIUS)


@inlined
def _is_planar_wedge(
    mesh: ProjectedMesh, center: Vector, tangent: Vector, scratch: _Scratch
) -> bool:
    """Its angle is shallow or acute, and both faces extend until it exceeds any fake relief."""
    crossings = scratch.crossings
    count = _find_crossings(mesh, center, tangent, INNER_RADIUS, scratch)
    is_wedge, first, second = count == 2, crossings[0, ANGLE], crossings[1, ANGLE]
    half_angle = _get_angle_between(first, second) / 2
    radius = 1.01 * MAX_FAKE_RELIEF / min(np.sin(half_angle), np.cos(half_angle))
    if not (is_wedge and OUTER_RADIUS < radius < MAX_RADIUS):
        return False
    count = _find_crossings(mesh, center, tangent, radius, scratch)
    count = _remove_thin_arcs(crossings, count, radius, 2 * MAX_FAKE_RELIEF)
    return _has_crossing_at(crossings, count, first) and _has_crossing_at(crossings, count, second)


@inlined
def _is_seam(crossings: Floats, count: int, tangent: Vector) -> bool:
    """The true normals on either side agree, and there is no step above the mesh error."""
    if count != 2 or not crossings[0, IS_CURVED] + crossings[1, IS_CURVED]:
        return False
    first = crossings[0, NORMAL], crossings[0, NORMAL + 1], crossings[0, NORMAL + 2]
    second = crossings[1, NORMAL], crossings[1, NORMAL + 1], crossings[1, NORMAL + 2]
    cosine = dot(first, second) / np.sqrt(dot(first, first) * dot(second, second))
    is_contour = first[2] * second[2] <= 0
    if is_contour or not cosine > MIN_SEAM_COSINE:
        return False
    du = SEAM_RADIUS * (np.cos(crossings[0, ANGLE]) - np.cos(crossings[1, ANGLE]))
    dw = SEAM_RADIUS * (np.sin(crossings[0, ANGLE]) - np.sin(crossings[1, ANGLE]))
    chord = -du * tangent[1], du * tangent[0], dw
    return abs(dot(chord, _interpolate(first, second, 0.5))) < MAX_SEAM_STEP


@inlined
def _is_faceting_artifact(crossings: Floats, count: int) -> bool:
    """Once cracks as wide as the mesh error are closed, the surface is absent or nearly flat."""
    count = _remove_thin_arcs(crossings, count, SEAM_RADIUS, 2 * MESH_ERROR)
    turn = np.pi - _get_angle_between(crossings[0, ANGLE], crossings[1, ANGLE])
    return count == 0 or (count == 2 and turn < MAX_FACET_TURN)


@kernel
def _classify_segments(mesh: ProjectedMesh, segments: Floats, line_class: int) -> Bools:
    flags = np.zeros(len(segments), np.bool_)
    crossings = np.zeros((MAX_CROSSING_COUNT, CROSSING_COLUMN_COUNT))
    scratch = _Scratch(np.empty(len(mesh.triangles), np.int32), crossings, np.zeros(1, np.int64))
    for row in range(len(segments)):
        if scratch.visit_count[0] > MAX_TRIANGLE_VISITS:
            break
        center, tangent = _get_section_plane(segments, row)
        if line_class == LineClass.SEAM:
            count = _find_crossings(mesh, center, tangent, SEAM_RADIUS, scratch)
            flags[row] = _is_seam(crossings, count, tangent)
        elif line_class == LineClass.FACETING_ARTIFACT:
            count = _find_crossings(mesh, center, tangent, SEAM_RADIUS, scratch)
            flags[row] = _is_faceting_artifact(crossings, count)
        elif line_class == LineClass.REAL_EDGE and _is_sharp_edge(mesh, center, tangent, scratch):
            flags[row] = True
        else:
            flags[row] = _is_planar_wedge(mesh, center, tangent, scratch)
    return flags


def find_segments_of_class(mesh: ProjectedMesh, segments: Floats, line_class: LineClass) -> Bools:
    """Return (N,) flags for the (N, 7) short segments of a view of `mesh` in `line_class`."""
    return _classify_segments(mesh, segments, int(line_class))


@kernel
def subdivide_segments(segments: Floats, max_length: float) -> Floats:
    """Split (N, 7) segments into (M, 7) parts whose projections are at most `max_length` long."""
    part_counts = np.empty(len(segments), np.int64)
    for row in range(len(segments)):
        length = np.hypot(segments[row, 3] - segments[row, 0], segments[row, 4] - segments[row, 1])
        part_counts[row] = int(np.ceil(min(length / max_length, 128)))
    parts, part_row = np.empty((part_counts.sum(), 7)), 0
    for row in range(len(segments)):
        for part in range(part_counts[row]):
            for axis in range(3):
                step = (segments[row, 3 + axis] - segments[row, axis]) / part_counts[row]
                parts[part_row, axis] = segments[row, axis] + part * step
                parts[part_row, 3 + axis] = segments[row, axis] + (part + 1) * step
            parts[part_row, 6] = segments[row, 6]
            part_row += 1
    return parts

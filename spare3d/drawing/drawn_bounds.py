"""What the lines of F, T and R show of a solid's bounding box, and how precisely.

Lines have rounded coordinates, and follow a mesh whose facets fall short of a curved face.
Lengths are in px of the page.
"""

import cmath
import math
from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from manifold3d import CrossSection

from spare3d.arrays import Floats
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.views import MESH_ERROR, PAGE, VIEWS

ROUNDING_ERROR = 0.6 / UNIT
MAX_FACET_ERROR = 3 * MESH_ERROR  # of a doubly curved face, in the coarsest mesh
SILHOUETTE_ERROR = 0.7 * MESH_ERROR  # either way, since it is extrapolated from the facets
MAX_FACET_ANGLE = 1.45  # radians between neighboring facets
MIN_CORNER_OFFSET = 1.5 / UNIT  # from the line through its neighbors, for a vertex to count
ARC_TOLERANCE = 0.15  # relative, between the facets of a circular arc


class Outline(Enum):
    """The shape of an outline at its extreme, from the most certain to the least."""

    FLAT = auto()
    CORNER = auto()
    ARC = auto()
    CURVE = auto()


class Reach(NamedTuple):
    """How far the solid extends from the frame's center in one direction: from `low` to `high`."""

    low: float
    high: float
    outline: Outline


def measure_reaches(views: Mapping[str, Drawing]) -> dict[tuple[int, int], Reach]:
    """Return the reach on each (side, axis) that `views` show. Side 0 is the low one."""
    per_view: dict[tuple[int, int], list[Reach]] = {}
    for name, drawing in views.items():
        hull = _compute_hull(drawing)
        for page_axis, direction in enumerate(VIEWS[name].axes[:2]):
            axis = int(np.abs(direction).argmax())
            for side, sign in enumerate((-direction[axis], direction[axis])):
                points = sign * hull[:, page_axis] + 1j * hull[:, 1 - page_axis]
                per_view.setdefault((side, axis), []).append(_measure_reach(points.tolist()))
    return {key: _merge_reaches(reaches) for key, reaches in per_view.items()}


def reaches_outside(views: Mapping[str, Drawing], side: int, axis: int, box: Floats) -> bool:
    """Return whether a view has its extreme on (`side`, `axis`) at some point beside `box`.

    `box` is (2, 3) corners from the frame's center.
    """
    for name, drawing in views.items():
        view_axes = VIEWS[name].axes
        if view_axes[2, axis]:
            continue
        points = _list_points(drawing) @ view_axes[:2]
        levels = points[:, axis] if side else -points[:, axis]
        extremes = points[levels >= levels.max() - ROUNDING_ERROR]
        is_beside = (extremes < box[0] - MAX_FACET_ERROR) | (extremes > box[1] + MAX_FACET_ERROR)
        if is_beside[:, view_axes[2] == 0].any():
            return True
    return False


def _list_points(drawing: Drawing) -> Floats:
    """Return the (N, 2) ends of the lines of `drawing`, from the page's center."""
    return np.concatenate([drawing.visible, drawing.hidden]).reshape(-1, 2) / UNIT - PAGE / 2


def _compute_hull(drawing: Drawing) -> Floats:
    """Return the (N, 2) vertices of the convex hull of `drawing`, from the page's center."""
    points = _list_points(drawing)
    polygons = CrossSection.hull_points(points).simplify(MIN_CORNER_OFFSET).to_polygons()
    return np.asarray(polygons[0]) if polygons else points


def _merge_reaches(reaches: list[Reach]) -> Reach:
    """Return the reach that one or two views give together.

    A cylinder's side looks flat in one of its two views, so the other decides.
    """
    lows, highs, outlines = zip(*reaches, strict=True)
    if len(reaches) < 2 or Outline.CURVE in outlines or max(lows) > min(highs) + SILHOUETTE_ERROR:
        level = max(lows) + ROUNDING_ERROR
        return Reach(level - SILHOUETTE_ERROR, level + SILHOUETTE_ERROR, Outline.CURVE)
    deciding = [reach for reach in reaches if reach.outline is Outline.ARC] or reaches
    outline = max(outlines, key=lambda outline: outline.value)
    overshoot = SILHOUETTE_ERROR if outline is Outline.CORNER else 0  # a silhouette may end there
    return Reach(min(r.low for r in deciding) - overshoot, max(r.high for r in deciding), outline)


def _measure_reach(hull: list[complex]) -> Reach:
    """Return the reach along the real axis of the outline whose convex polygon is `hull`."""
    top = max(range(len(hull)), key=lambda index: hull[index].real)
    level = hull[top].real
    low, high = level - ROUNDING_ERROR, level + ROUNDING_ERROR
    before, after = hull[top - 1], hull[(top + 1) % len(hull)]
    first = top - 1 if _get_slope(before - hull[top]) < _get_slope(after - hull[top]) else top
    a, b, c, d = (hull[(first + offset) % len(hull)] for offset in (-1, 0, 1, 2))
    if len({a, b, c}) < 3 or c == d:  # the view is one line
        return Reach(low, high, Outline.CURVE)
    length, tilt = abs(c - b), math.asin(_get_slope(c - b))
    turns = abs(cmath.phase((c - b) / (b - a))), abs(cmath.phase((d - c) / (c - b)))
    sagitta = length / 2 * math.tan(min(turns) / 4)  # were the side from b to c a facet
    if min(turns) > MAX_FACET_ANGLE or sagitta > MAX_FACET_ERROR:
        is_flat = abs((c - b).real) <= 2 * ROUNDING_ERROR
        return Reach(low, high, Outline.FLAT if is_flat else Outline.CORNER)
    is_regular = math.isclose(*turns, rel_tol=ARC_TOLERANCE) and all(
        math.isclose(abs(side), length, rel_tol=ARC_TOLERANCE / 5, abs_tol=3 * ROUNDING_ERROR)
        for side in (b - a, d - c)
    )
    if not is_regular:
        return Reach(low, high, Outline.CURVE)
    half_angle = sum(turns) / 4
    radius = length / 2 / math.sin(half_angle)
    bulge = radius * (1 - math.cos(max(half_angle - tilt, 0)))
    error = ARC_TOLERANCE * bulge + ROUNDING_ERROR
    return Reach(max(low, low + bulge - error), high + bulge + error, Outline.ARC)


def _get_slope(side: complex) -> float:
    """Return the sine of the angle between `side` and the imaginary axis."""
    return abs(side.real) / abs(side) if side else 1.0

"""The axes of a solid's holes, bosses and turned faces, and their centre lines in F, T and R."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from spare3d.arrays import Floats
from spare3d.drawing.draw import Subject
from spare3d.drawing.views import PAGE, View
from spare3d.primitives.measures import ACROSS

# All in px of the page.
SAME, LEVEL, SMALLEST_RADIUS = 0.3, 0.01, 0.35
WIDEST_OPENING = np.radians(195)  # so the end of a slot has an axis, and a fillet has none
FEWEST_EDGES, MOST_CIRCLES = 4, 500
DIAMETER_TOLERANCE, ROUND_TOLERANCE = 1e-4, 0.02  # relative


class Axis(NamedTuple):
    along: int  # x, y or z
    box: Floats  # (2, 3) around its round faces, from the frame's centre


def round_axes(subject: Subject) -> list[Axis]:
    """Those that run along x, y or z. Faces about one axis may each give it."""
    mesh, frame = subject.solid.mesh, subject.frame
    places = (mesh.points[:, :3] - frame.centre) * (PAGE / frame.side)
    edges = np.stack([mesh.triangles, np.roll(mesh.triangles, 1, axis=1)], axis=2).reshape(-1, 2)
    edges = edges[(mesh.points[edges[:, 0], 3:] != mesh.points[edges[:, 1], 3:]).any(axis=1)]
    ends, normals = places[edges], mesh.points[edges, 3:]
    return [axis for along in range(3) for axis in _axes_along(along, ends, normals)]


def _axes_along(along: int, ends: Floats, normals: Floats) -> Iterator[Axis]:
    """From (N, 2, 3) edges. On a turned face, the normals at a level edge's ends meet on its axis.

    On a cylinder, so do those of any edge, when seen along it.
    """
    across = [k for k in range(3) if k != along]
    lean = np.linalg.norm(normals[..., across], axis=2)
    is_level = np.abs(ends[:, 0, along] - ends[:, 1, along]) < LEVEL
    usable = (lean.min(axis=1) > 0.9999) | is_level & (lean.min(axis=1) > 0.1)
    heights, points = ends[usable][..., along], ends[usable][..., across]
    outward = normals[usable][..., across] / lean[usable, :, None]
    chord, turn = points[:, 1] - points[:, 0], outward[:, 1] - outward[:, 0]
    radii = (chord * turn).sum(axis=1) / np.maximum((turn**2).sum(axis=1), 1e-6)
    circles = np.column_stack([points[:, 0] - radii[:, None] * outward[:, 0], np.abs(radii)])
    fits = np.linalg.norm(chord - radii[:, None] * turn, axis=1) < 0.05 * np.hypot(*chord.T)
    left = np.flatnonzero(fits & (circles[:, 2] > SMALLEST_RADIUS) & (circles[:, 2] < PAGE / 2))
    _, first, counts = np.unique(
        np.rint(circles[left] / SAME), axis=0, return_index=True, return_counts=True
    )
    for circle in circles[left[first[np.argsort(-counts, kind="stable")[:MOST_CIRCLES]]]]:
        is_own = np.abs(circles[left] - circle).max(axis=1, initial=0) < SAME
        own, left = left[is_own], left[~is_own]
        if len(own):  # a free-form face has scraps that are only nearly of one circle
            own = own[np.abs(circles[own] - np.median(circles[own], axis=0)).max(axis=1) < LEVEL]
        if len(own) >= FEWEST_EDGES and _opening(points[own] - circle[:2]) < WIDEST_OPENING:
            *centre, radius = np.median(circles[own], axis=0)
            box = np.empty((2, 3))
            box[:, across] = np.add(centre, [[-radius], [radius]])
            box[:, along] = heights[own].min(), heights[own].max()
            yield Axis(along, box)


def _opening(offsets: Floats) -> float:
    """The widest angle about a centre in which none of these (N, 2, 2) points lies."""
    angles = np.sort(np.arctan2(offsets[..., 1], offsets[..., 0]), axis=None)
    return float(np.diff(angles, append=angles[0] + 2 * np.pi).max())


def find_diameters(subject: Subject, extents: Sequence[float]) -> set[int]:
    """Return the axes along which the solid's overall size is that of one round outline.

    `extents` are its exact width, depth and height, in px.
    """
    frame, points = subject.frame, subject.solid.mesh.points
    positions = (points[:, :3] - frame.centre) * (PAGE / frame.side)
    diameters: set[int] = set()
    for axes in map(list, ACROSS):
        first, second = (extents[axis] for axis in axes)
        is_equal = math.isclose(first, second, rel_tol=DIAMETER_TOLERANCE)
        if is_equal and _is_round(positions[:, axes], points[:, 3:][:, axes], first / 2):
            diameters.update(axes)
    return diameters


def _is_round(positions: Floats, normals: Floats, radius: float) -> bool:
    """Return whether a circle of `radius` contains the (N, 2) `positions`, and is their outline.

    On that circle, each of the (N, 2) projected `normals` points away from its center.
    """
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    centers = positions - radius * normals / np.maximum(lengths, 1e-9)
    # The mesh of a thin rod has few sides, so the middle of its box is only near the center.
    middle = (positions.min(axis=0) + positions.max(axis=0)) / 2
    tolerance = min(SAME, ROUND_TOLERANCE * radius)
    is_near = np.linalg.norm(centers - middle, axis=1) < min(SAME, radius / 4)
    is_near &= lengths[:, 0] > 0.1
    if not is_near.any():
        return False
    center = np.median(centers[is_near], axis=0)
    on_circle = is_near & (np.linalg.norm(centers - center, axis=1) < tolerance)
    return bool(
        len(np.unique(normals[on_circle].round(3), axis=0)) > FEWEST_EDGES
        and _opening(positions[on_circle] - center) < WIDEST_OPENING
        and np.linalg.norm(positions - center, axis=1).max() < radius + tolerance
    )


def centre_lines(axes: list[Axis], view: View, beyond: float) -> Floats:
    """(N, 2, 2) ends on the page: a cross where an axis is seen end-on, and else the axis.

    Each runs `beyond` its faces, and lines that overlap are one.
    """
    spans: list[tuple[int, float, float, float]] = []
    for along, box in axes:
        seen = np.sort(box @ view.axes[:2].T, axis=0) + PAGE / 2
        for way in (0, 1):
            if view.axes[2, along] or view.axes[way, along]:
                level = float(seen[:, 1 - way].mean())
                spans.append((way, level, seen[0, way] - beyond, seen[1, way] + beyond))
    lines, last = defaultdict[tuple[int, float], list[tuple[float, float]]](list), (-1, 0.0)
    for way, level, low, high in sorted(spans):
        last = last if last[0] == way and level - last[1] < 2 * SAME else (way, level)
        lines[last].append((low, high))
    ends = [
        np.roll([[low, level], [high, level]], way, axis=1)
        for (way, level), own in lines.items()
        for low, high in _merged(own)
    ]
    return np.reshape(ends, (-1, 2, 2))


def _merged(spans: list[tuple[float, float]]) -> list[tuple[float, float]]:
    merged = [min(spans)]
    for low, high in sorted(spans):
        if low > merged[-1][1]:
            merged.append((low, high))
        merged[-1] = merged[-1][0], max(merged[-1][1], high)
    return merged

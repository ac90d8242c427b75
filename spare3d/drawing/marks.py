"""The marks that styles and sheets share: hatching, chain lines and arrowheads."""

import math
from collections.abc import Sequence

import numpy as np

from spare3d.arrays import Floats, Ints
from spare3d.drawing.polylines import UNIT

HATCH_SPACING = 4.0  # px of the page


def whole(points: Floats) -> Ints:
    """(N, 4) segments from pairs of points. Only a damaged outline leaves one over."""
    rounded = np.rint(points[: len(points) // 2 * 2]).astype(np.int32).reshape(-1, 4)
    return np.compress((rounded[:, :2] != rounded[:, 2:]).any(axis=1), rounded, axis=0)


def hatching(outline: Ints) -> Ints:
    """(N, 4) lines at 45° across all that the closed (M, 4) `outline` encloses."""
    if not len(outline):
        return outline
    # Each line is where x + y has one value. Half a unit keeps that off the outline's corners.
    sums, step = outline[:, ::2] + outline[:, 1::2], round(HATCH_SPACING * UNIT * 2**0.5)
    levels = np.arange(sums.min() // step, sums.max() // step + 1) * step + 0.5
    level, edge = np.nonzero((sums[:, 0] < levels[:, None]) != (sums[:, 1] < levels[:, None]))
    along = (levels[level] - sums[edge, 0]) / (sums[edge, 1] - sums[edge, 0])
    x = outline[edge, 0] + along * (outline[edge, 2] - outline[edge, 0])
    return whole(np.column_stack([x, levels[level] - x])[np.lexsort([x, level])])


def plane_axes(plane: Ints) -> tuple[Floats, Floats, Floats, Floats]:
    """The ends of a plane that is seen edge-on, its direction, and the way that it is looked at."""
    start, end = plane[0].reshape(2, 2).astype(float)
    along = (end - start) / math.dist(start, end)
    return start, end, along, np.array([-along[1], along[0]])


def chain_line(start: Floats, end: Floats, pattern: Sequence[float], step: int = 1) -> Floats:
    """Pairs of points. `pattern`, a dash, a gap, a dot and a gap, recurs between whole dashes.

    It does so a multiple of `step` times.
    """
    repeats = step * int((math.dist(start, end) - pattern[0]) / sum(pattern) / step + 0.7)
    steps = np.cumsum([0, *[*pattern] * repeats, pattern[0]])
    return np.asarray(start + np.outer(steps / steps[-1], end - start))


def arrowhead(tip: Floats, ahead: Floats, length: float, degrees: float, width: float) -> Floats:
    """Pairs of points, with which a pen of `width` fills a head that points `ahead`."""
    half = length * math.tan(math.radians(degrees / 2))
    across = np.linspace(-half, half, 2 + int(4 * half / width))
    points = np.full((2 * len(across) + 2, 2), tip)
    points[1:-2:2] += np.outer(across, (-ahead[1], ahead[0])) - length * ahead
    points[-2:] = points[[1, -3]]
    return points

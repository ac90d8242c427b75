"""Which of a fixed set of points lie in a solid. Two such sets give an IoU with no boolean.

A box is crossed by 64 × 64 rays along y, each with 64 points. Every ray and its points are offset
within their cells, so that no grid of faces lines up with them. Releases store the result, so the
points must never move.
"""

import numpy as np

from spare3d.arrays import Bits, Bools, Floats, Ints, Vector
from spare3d.compiled import inlined, kernel
from spare3d.primitives.boxes import highest, lowest
from spare3d.primitives.mesh import ZERO, corners, cross, dot, minus, moved

CELLS = 64
_OFFSETS = np.outer(np.arange(CELLS**2) + 1.0, np.sqrt([2, 3, 7])) % 1
_EVERY = ~np.uint64(0)


@kernel
def _crossed(points: Floats, triangles: Ints, offsets: Floats) -> Bits:
    """For each ray, a bit for each point that lies behind an odd number of triangles."""
    rays = np.zeros(CELLS**2, np.uint64)
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        x, y, z = points[a, 0], points[a, 1], points[a, 2]
        bx, by, bz = points[b, 0] - x, points[b, 1] - y, points[b, 2] - z
        cx, cy, cz = points[c, 0] - x, points[c, 1] - y, points[c, 2] - z
        area = bx * cz - bz * cx
        if abs(area) < 1e-12:
            continue
        left, right = max(x + min(0.0, bx, cx), 0.0), min(x + max(0.0, bx, cx), CELLS - 1.0)
        low, high = max(z + min(0.0, bz, cz), 0.0), min(z + max(0.0, bz, cz), CELLS - 1.0)
        for row in range(int(min(low, CELLS)), int(max(high, -1.0)) + 1):
            for column in range(int(min(left, CELLS)), int(max(right, -1.0)) + 1):
                ray = CELLS * row + column
                across, up = column + offsets[ray, 0] - x, row + offsets[ray, 2] - z
                u, v = (across * cz - up * cx) / area, (bx * up - bz * across) / area
                if u >= 0 and v >= 0 and u + v <= 1:
                    first = max(y + u * by + v * cy - offsets[ray, 1] + 1, 0.0)
                    if first < CELLS:
                        rays[ray] ^= _EVERY << np.uint64(first)
    return rays


@inlined
def _clip_to_half_space(
    low: float, high: float, x: float, z: float, origin: Vector, normal: Vector, distance: float
) -> tuple[float, float]:
    """Clip the interval of y on the ray at (x, z) to at most `distance` in front of a plane."""
    limit = distance * np.sqrt(dot(normal, normal)) - dot(minus((x, 0.0, z), origin), normal)
    if normal[1] > 0:
        return low, min(high, limit / normal[1])
    if normal[1] < 0:
        return max(low, limit / normal[1]), high
    return (low, high) if limit >= 0 else (np.inf, -np.inf)


@kernel
def _clear_near_triangles(
    samples: Bits, vertices: Floats, triangles: Ints, cell: Vector, distance: float, offsets: Floats
) -> None:
    """Clear the bits of `samples` that lie in any triangle's prism, grown by `distance`.

    Args:
        samples: (4096,) one word for each ray.
        vertices: (P, 3) positions, from the low corner of the box.
        triangles: (T, 3) vertex indices.
        cell: The size of one of the box's cells.
        distance: In the units of `vertices`.
        offsets: (4096, 3) each ray's offset within its cells.
    """
    for triangle in range(len(triangles)):
        a, b, c = corners(vertices, triangles, triangle)
        normal = cross(minus(b, a), minus(c, a))
        if not dot(normal, normal) > 0:
            continue
        low = moved(lowest(lowest(a, b), c), (1.0, 1.0, 1.0), -distance)
        high = moved(highest(highest(a, b), c), (1.0, 1.0, 1.0), distance)
        layers = _get_bits_from(low[1] / cell[1] - 1) & ~_get_bits_from(high[1] / cell[1])
        for row in range(_clamp_index(low[2] / cell[2]), _clamp_index(high[2] / cell[2] + 1)):
            for column in range(
                _clamp_index(low[0] / cell[0]), _clamp_index(high[0] / cell[0] + 1)
            ):
                ray = CELLS * row + column
                if not samples[ray] & layers:
                    continue
                x, z = (column + offsets[ray, 0]) * cell[0], (row + offsets[ray, 2]) * cell[2]
                if not (low[0] <= x <= high[0] and low[2] <= z <= high[2]):
                    continue
                first, last = low[1], high[1]
                for origin, outward in (
                    (a, normal),
                    (a, minus(ZERO, normal)),
                    (a, cross(minus(b, a), normal)),
                    (b, cross(minus(c, b), normal)),
                    (c, cross(minus(a, c), normal)),
                ):
                    first, last = _clip_to_half_space(first, last, x, z, origin, outward, distance)
                after_first = _get_bits_from(first / cell[1] - offsets[ray, 1])
                samples[ray] &= ~after_first | _get_bits_from(last / cell[1] - offsets[ray, 1])


@inlined
def _clamp_index(coordinate: float) -> int:
    return int(min(max(coordinate, 0.0), CELLS))


@inlined
def _get_bits_from(coordinate: float) -> np.uint64:
    """Return the word with the bits set whose indices are above `coordinate`."""
    first = _clamp_index(coordinate + 1)
    return _EVERY << np.uint64(first) if first < CELLS else np.uint64(0)


def remove_samples_near_surface(
    samples: Bits, vertices: Floats, triangles: Ints, center: Vector, size: Vector, distance: float
) -> Bits:
    """Return those of the (4096,) `samples` of a box that are over `distance` from a mesh."""
    remaining = samples.copy()
    from_corner = vertices[:, :3] - center + np.divide(size, 2)
    cell = size[0] / CELLS, size[1] / CELLS, size[2] / CELLS
    _clear_near_triangles(remaining, from_corner, triangles, cell, distance, _OFFSETS)
    return remaining


def project_samples(samples: Bits, axis: int) -> Bools:
    """Return the (64, 64) cells that hold a sample along `axis`, indexed by the other two axes."""
    words = samples.reshape(CELLS, CELLS)  # Indexed by z and x, with one bit for each y.
    if axis == 1:
        return np.ascontiguousarray((words != 0).T)
    merged = np.bitwise_or.reduce(words, axis=1 if axis == 0 else 0)
    bits = np.unpackbits(merged.astype("<u8").view(np.uint8), bitorder="little").view(bool)
    return np.ascontiguousarray(
        bits.reshape(CELLS, CELLS).T if axis == 0 else bits.reshape(CELLS, CELLS)
    )


def occupancy(points: Floats, triangles: Ints, centre: Vector, size: Vector) -> Bits:
    """(4096,) the points of that box that lie inside a closed mesh."""
    return _crossed(((points[:, :3] - centre) / size + 0.5) * CELLS, triangles, _OFFSETS)


def count(points: Bits) -> int:
    return int(np.bitwise_count(points).sum())

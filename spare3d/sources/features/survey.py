"""The places on a solid where a primitive may go, and the faces that it must keep clear of.

A new face is flush with the solid's or well clear of them: a near miss draws as a doubled line.
"""

import math
from bisect import bisect
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from spare3d.arrays import Floats, Ints, Vector
from spare3d.compiled import kernel
from spare3d.primitives.mesh import spread_points
from spare3d.primitives.shapes import Box, Primitive
from spare3d.primitives.solid import Solid
from spare3d.sources.features.dice import STEP, vector
from spare3d.sources.features.grid import Grid

CLEARANCE = 0.035  # of the longest side
MOST_LEVELS = 14  # along one axis; a part with more has no gaps left to keep clear in
SITES = 64
_RIM = np.array([(0, math.cos(k * math.pi / 4), math.sin(k * math.pi / 4)) for k in range(8)])
# Points round a circle and round a square, across each axis.
_RIMS = [[np.roll(rim, k, axis=1) for k in range(3)] for rim in (_RIM, np.sign(_RIM.round(3)))]


class Site(NamedTuple):
    """A point of the surface, and the axis and direction that it mostly faces."""

    point: Vector
    axis: int
    outward: int
    origin: int  # the primitive that it lies on

    @property
    def across(self) -> tuple[int, int]:
        return (self.axis + 1) % 3, (self.axis + 2) % 3

    def at(self, level: float) -> Vector:
        point = list(self.point)
        point[self.axis] = level
        return vector(point)


@kernel
def _levels(points: Floats, triangles: Ints, axis: int, gap: float) -> Floats:
    """(N, 2) coordinates at which the surface faces along `axis`, and 1 if it is flat there."""
    levels, count = np.empty((MOST_LEVELS + 1, 2)), 0
    for t in range(len(triangles)):
        facing, level = 0, 0.0
        for corner in range(3):
            if abs(points[triangles[t, corner], 3 + axis]) > 1 - 1e-9:
                facing, level = facing + 1, points[triangles[t, corner], axis]
        for known in range(count if facing else 0):
            if abs(levels[known, 0] - level) < gap and levels[known, 1] == (facing == 3):
                facing = 0
        if facing:
            levels[count, 0], levels[count, 1] = level, facing == 3
            count += 1
            if count > MOST_LEVELS:
                break
    return levels[:count]


@kernel
def _squareness(faces: Floats) -> Floats:
    """Each triangle's weight. Surface that is square to an axis is where a feature looks meant."""
    weights = np.empty(len(faces))
    for t in range(len(faces)):
        most = max(abs(faces[t, 0]), abs(faces[t, 1]), abs(faces[t, 2]))
        weights[t] = faces[t, 3] * (most * most * most) * (most * most * most)
    return weights


@kernel
def _sites(points: Floats, owner: Ints, faces: Floats, origin: Ints, step: float) -> Floats:
    """(N, 6) rows as a `Site` has them."""
    sites = np.empty((len(points), 6))
    for i in range(len(points)):
        axis, t = 0, owner[i]
        for k in range(3):
            sites[i, k] = np.rint(points[i, k] / step) * step
            axis = k if abs(faces[t, k]) > abs(faces[t, axis]) else axis
        sites[i, 3], sites[i, 4], sites[i, 5] = axis, 1 if faces[t, axis] > 0 else -1, origin[t]
    return sites


class Survey:
    """What placing needs to know about one solid."""

    def __init__(self, solid: Solid, rng: Generator) -> None:
        self.low, self.high = solid.bounds
        self.extents, self.side = solid.extents, solid.longest_side
        self.clearance = CLEARANCE * self.side
        # A program may be in metres. A power of two keeps the grid exact.
        self._step = STEP * (1 if self.side >= 16 else 2.0 ** math.floor(math.log2(self.side / 64)))
        self.boldness = 1.0  # scales new features; a frail solid needs it lower
        across = (sorted((self.extents[k - 1], self.extents[k - 2])) for k in range(3))
        self._breadths: list[float] = [max(a**0.7 * b**0.3, 0.3 * self.side) for a, b in across]
        self.grid = Grid(solid) if solid.cell else None
        self.levels = []
        for k in range(3):
            levels = _levels(solid.mesh.points, solid.mesh.triangles, k, 1e-6 * self.side).tolist()
            ends = [(self.low[k], False), (self.high[k], False)]
            self.levels.append(levels + ends if len(levels) <= MOST_LEVELS else ends)
        self._sorted_levels = [sorted(level for level, _ in levels) for levels in self.levels]
        self._solid, mesh = solid, solid.mesh
        weights, chance = _squareness(solid.facets), rng.random((SITES, 3))
        points, owner = spread_points(mesh.points, mesh.triangles, weights, chance)
        self._sites = _sites(points, owner, solid.facets, mesh.origin, self._step)

    def snapped(self, length: float) -> float:
        return round(length / self._step) * self._step

    def site(self, rng: Generator) -> Site:
        return self.site_at(int(rng.random() * SITES))

    def site_at(self, number: int) -> Site:
        x, y, z, axis, outward, origin = self._sites[number].tolist()
        return Site((x, y, z), int(axis), int(outward), int(origin))

    def crowds(self, axis: int, value: float) -> bool:
        levels = self._sorted_levels[axis]
        return bisect(levels, value - self.clearance) != bisect(levels, value + self.clearance)

    def settled(self, axis: int, value: float, outward: int, flush: bool = False) -> float:
        """`value`, moved onto a flat face nearby if `flush`, or else outward until it is clear."""
        if flush:
            for level, flat in self.levels[axis]:
                if flat and abs(level - value) < 2.5 * self.clearance:
                    return level
        value = self.snapped(value)
        while self.crowds(axis, value):
            value += outward * self.snapped(0.7 * self.clearance)
        return value

    def beyond(self, axis: int, outward: int) -> float:
        edge = self.high[axis] if outward > 0 else self.low[axis]
        return self.snapped(edge + outward * 2 * self.clearance)

    def off_face(self, site: Site, inward: bool) -> Vector:
        """A hair off the site: an equator that lay in a face would cost a whole boolean."""
        hair = site.outward * self._step / 4
        return site.at(site.point[site.axis] + (-hair if inward else hair))

    def is_clear(self, centre: Sequence[float], extents: Vector, axes: Sequence[int]) -> bool:
        for k in axes:
            half = extents[k] / 2
            if self.crowds(k, centre[k] - half) or self.crowds(k, centre[k] + half):
                return False
        return True

    def surrounds(self, primitive: Primitive, site: Site) -> bool:
        """Whether there is material all round the primitive's foot: it hangs over no edge."""
        k, centre, extents = site.axis, primitive.centre, primitive.extents()
        foot = centre[k] - site.outward * extents[k] / 2
        behind = self.low[k] if site.outward > 0 else self.high[k]
        level = (site.point[k] + sorted((foot, behind, site.point[k]))[1]) / 2
        is_box = isinstance(primitive, Box)  # which may stand flush with a face
        reach = [0.99 * e / 2 if is_box else e / 2 + self.clearance for e in extents]
        probes = _RIMS[is_box][k] * reach + [level if i == k else centre[i] for i in range(3)]
        return all(self._solid.skin.holds(probes).tolist())

    def overlap(self, centre: Vector, extents: Vector) -> float:
        """The share of the solid's box that this box takes."""
        share, low, high = 1.0, self.low, self.high
        for k in range(3):
            start, end = centre[k] - extents[k] / 2, centre[k] + extents[k] / 2
            share *= (min(end, high[k]) - max(start, low[k])) / self.extents[k]
        return share

    def breadth(self, site: Site) -> float:
        """A typical width of the solid across the site's axis."""
        return self.boldness * self._breadths[site.axis]

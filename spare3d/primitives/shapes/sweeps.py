"""A profile, extruded or revolved."""

from functools import lru_cache
from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from spare3d.arrays import Vector
from spare3d.errors import Spare3dError
from spare3d.primitives.measures import AXES, Length, optional
from spare3d.primitives.meshing import Surface, extruded, joined, revolved, segments
from spare3d.primitives.profile import TINY, Profile
from spare3d.primitives.region import Region
from spare3d.primitives.shapes.shape import PLANES, Shape

MOST_HOLES = 200
MOST_MESH_POINTS = 2_000_000
_LATHES = {"x": "YX", "y": "XY", "z": "XZ"}  # CadQuery's planes whose second direction is the axis
_region = lru_cache(maxsize=256)(Region)  # checking, measuring and meshing all need it


class Sweep(Shape):
    profile: Profile
    holes: tuple[Profile, ...] = optional((), max_length=MOST_HOLES)

    @model_validator(mode="after")
    def _is_simple(self) -> Self:
        self.region.require_simple()
        return self

    @property
    def region(self) -> Region:
        return _region(self.profile, self.holes)

    @property
    def corners(self) -> int:
        return len(self.profile) + sum(map(len, self.holes))


class Extrude(Sweep):
    """The profile lies across `axis`, measured from `centre`, and half `height` goes each way."""

    kind: Literal["extrude"] = "extrude"
    height: Length

    def extents(self) -> Vector:
        region = self.region
        sides = [high - low for low, high in zip(region.low, region.high, strict=True)]
        sides.insert(AXES.index(self.axis), self.height)
        return sides[0], sides[1], sides[2]

    def surface(self, tolerance: float) -> Surface:
        return extruded(*self.region.covered(tolerance), self.height, AXES.index(self.axis))

    def workplane(self, cq: Any) -> Any:
        start = self._on_axis(self.height / (2 if self.axis == "y" else -2))  # XZ faces down y
        plane = cq.Workplane(PLANES[self.axis], origin=start)
        return self.region.sketched(plane).extrude(self.height)


class Revolve(Sweep):
    """A point of the profile is its distance from `axis`, and its height along it from `centre`."""

    kind: Literal["revolve"] = "revolve"

    @model_validator(mode="after")
    def _keeps_to_one_side(self) -> Self:
        if self.region.low[0] < -TINY * self.region.high[0]:
            raise ValueError("profile: it crosses the axis; no distance from that is negative")
        return self

    def extents(self) -> Vector:
        region = self.region
        return self._along(2 * region.high[0], region.high[1] - region.low[1])

    def surface(self, tolerance: float) -> Surface:
        region, surfaces = self.region, []
        sides = segments(region.high[0], tolerance)
        outlines = region.outlines(tolerance)
        if sides * sum(len(rows) for rows, _ in outlines) > MOST_MESH_POINTS:
            raise Spare3dError(f"a revolved profile needs over {MOST_MESH_POINTS:,} mesh points")
        for rows, _ in outlines:
            on_axis = rows[:, 0] < TINY * rows[:, 0].max()
            rows[on_axis & (np.abs(rows[:, 2]) > 1e-6), 2:] = 0.0  # an apex, as a cone has
            surfaces.append(revolved(rows, sides, AXES.index(self.axis)))
        return joined(surfaces)

    def workplane(self, cq: Any) -> Any:
        plane = cq.Workplane(_LATHES[self.axis], origin=self.centre)
        return self.region.sketched(plane).revolve(360, (0, 0, 0), (0, 1, 0))

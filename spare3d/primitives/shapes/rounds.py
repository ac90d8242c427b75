"""The sphere, cylinder, cone and torus."""

import math
from abc import abstractmethod
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from spare3d.arrays import Floats, Vector
from spare3d.primitives.measures import AXES, Length, Radius
from spare3d.primitives.meshing import Surface, revolved, segments
from spare3d.primitives.shapes.shape import PLANES, Shape


def _arc(start: float, stop: float, steps: int, radius: float, offset: float) -> Floats:
    angles = start + np.arange(steps + 1) * ((stop - start) / steps)
    outline = np.empty((steps + 1, 4))
    outline[:, 2], outline[:, 3] = np.cos(angles), np.sin(angles)
    outline[:, :2] = radius * outline[:, 2:]
    outline[:, 0] += offset
    return outline


def _frustum(low: float, high: float, height: float) -> Floats:
    slant, half = math.hypot(height, low - high), height / 2
    normal = (height / slant, (low - high) / slant)
    # An apex has no normal. Zero makes a silhouette, where normal · view = 0, run through it.
    bottom = [(0, -half, 0, -1), (low, -half, 0, -1), (low, -half, *normal)]
    top = [(high, half, *normal), (high, half, 0, 1), (0, half, 0, 1)]
    rows = (bottom if low else [(0, -half, 0, 0)]) + (top if high else [(0, half, 0, 0)])
    return np.array(rows, dtype=float)


class Round(Shape):
    """Its `outline`, revolved about its axis."""

    @abstractmethod
    def outline(self, tolerance: float) -> Floats:
        """(N, 4) rows of distance from the axis, height, and the outward normal in those two."""

    def surface(self, tolerance: float) -> Surface:
        outline = self.outline(tolerance)
        segment_count = segments(float(outline[:, 0].max()), tolerance)
        return revolved(outline, segment_count, AXES.index(self.axis))


class Sphere(Round):
    kind: Literal["sphere"] = "sphere"
    radius: Length

    fill: ClassVar[float] = 0.5

    def extents(self) -> Vector:
        return self._along(2 * self.radius, 2 * self.radius)

    def outline(self, tolerance: float) -> Floats:
        steps = segments(self.radius, tolerance) // 2
        return _arc(-math.pi / 2, math.pi / 2, steps, self.radius, 0.0)

    def workplane(self, cq: Any) -> Any:
        return cq.Workplane(PLANES[self.axis], origin=self.centre).sphere(self.radius)


class Cylinder(Round):
    kind: Literal["cylinder"] = "cylinder"
    radius: Length
    height: Length

    def extents(self) -> Vector:
        return self._along(2 * self.radius, self.height)

    def outline(self, tolerance: float) -> Floats:
        return _frustum(self.radius, self.radius, self.height)

    def workplane(self, cq: Any) -> Any:
        plane = cq.Workplane(PLANES[self.axis], origin=self.centre)
        return plane.cylinder(self.height, self.radius)


class Cone(Round):
    """`radius` at the low end of the axis and `top_radius` at the high end. One may be zero."""

    kind: Literal["cone"] = "cone"
    radius: Radius
    top_radius: Radius = 0.0
    height: Length

    fill: ClassVar[float] = 0.3

    @model_validator(mode="after")
    def _tapers(self) -> Self:
        if self.radius == self.top_radius:
            raise ValueError("a cone's two radii must differ")
        return self

    def extents(self) -> Vector:
        return self._along(2 * max(self.radius, self.top_radius), self.height)

    def outline(self, tolerance: float) -> Floats:
        return _frustum(self.radius, self.top_radius, self.height)

    def workplane(self, cq: Any) -> Any:
        foot, up = self._on_axis(-self.height / 2), self._along(0.0, 1.0)
        return cq.Workplane(cq.Solid.makeCone(self.radius, self.top_radius, self.height, foot, up))


class Torus(Round):
    kind: Literal["torus"] = "torus"
    radius: Length
    tube_radius: Length

    fill: ClassVar[float] = 0.4

    @model_validator(mode="after")
    def _has_a_hole(self) -> Self:
        if self.tube_radius >= self.radius:
            raise ValueError("a torus's tube_radius must be less than its radius")
        return self

    def extents(self) -> Vector:
        return self._along(2 * (self.radius + self.tube_radius), 2 * self.tube_radius)

    def outline(self, tolerance: float) -> Floats:
        steps = segments(self.tube_radius, tolerance)
        return _arc(0.0, 2 * math.pi, steps, self.tube_radius, self.radius)

    def workplane(self, cq: Any) -> Any:
        up = self._along(0.0, 1.0)
        return cq.Workplane(cq.Solid.makeTorus(self.radius, self.tube_radius, self.centre, up))

"""One step of a program: a shape, what is done with it, and its copies."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from spare3d.arrays import Floats
from spare3d.primitives.manifolds import Operation
from spare3d.primitives.measures import AXES, Axis, Coordinate, Position, optional
from spare3d.primitives.shapes import Primitive
from spare3d.primitives.turns import rotation
from spare3d.records import Record

MOST_SHAPES = 5000  # after a program's base, copies included


class Pattern(Record):
    """`count` shapes in all: in a line, `spacing` apart; or round `axis`, `angle` degrees apart."""

    count: int = Field(ge=1, le=MOST_SHAPES)
    spacing: Position | None = optional(None)
    axis: Axis | None = optional(None)
    centre: Position = optional((0.0, 0.0, 0.0))
    angle: float | None = optional(None, ge=-360, le=360)

    @model_validator(mode="after")
    def _is_linear_or_circular(self) -> Self:
        if self.spacing is None and self.axis is None:
            raise ValueError("give spacing for a line, or axis for a circle")
        if self.spacing and (self.axis or self.angle is not None or any(self.centre)):
            raise ValueError("spacing makes a line, which takes no axis, centre or angle")
        if not any(self.spacing or [self.degrees]):
            raise ValueError("its copies would all be in one place")
        return self

    @property
    def degrees(self) -> float:
        return 360 / self.count if self.angle is None else self.angle

    def motion(self, number: int) -> Floats:
        matrix = np.eye(3, 4)
        if self.axis:
            matrix[:, :3] = rotation(AXES.index(self.axis), number * self.degrees)
            matrix[:, 3] = self.centre - (matrix[:, :3] * self.centre).sum(axis=1)
        else:
            matrix[:, 3] = number * np.array(self.spacing)
        return matrix


class Step(Record):
    """It is done once for each copy: those of `pattern`, and then their images in each mirror."""

    op: Operation
    primitive: Primitive
    pattern: Pattern | None = optional(None)
    mirror: dict[Axis, Coordinate] | None = optional(None)  # {"x": 0} is the plane x = 0

    def __hash__(self) -> int:
        return hash((self.op, self.primitive, self.pattern))

    @property
    def copies(self) -> int:
        return (self.pattern.count if self.pattern else 1) << len(self.mirror or ())

    def motions(self) -> list[Floats | None]:
        """The (3, 4) matrix that makes each copy. The first is the shape itself, and has none."""
        found: list[Floats] = [np.eye(3, 4)]
        if self.pattern:
            found += map(self.pattern.motion, range(1, self.pattern.count))
        for axis, level in (self.mirror or {}).items():
            images = np.array(found)
            images[:, AXES.index(axis)] *= -1
            images[:, AXES.index(axis), 3] += 2 * level
            found += list(images)
        return [None, *found[1:]]

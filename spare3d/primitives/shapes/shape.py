"""What every shape states about itself."""

from abc import abstractmethod
from typing import Any, ClassVar

from pydantic import field_validator

from spare3d.arrays import Vector
from spare3d.primitives.measures import Axis, Position, optional
from spare3d.primitives.meshing import Surface
from spare3d.records import Record

PLANES = {"x": "YZ", "y": "XZ", "z": "XY"}  # CadQuery's plane across each axis


class Shape(Record):
    kind: str
    name: str = optional("", max_length=80)  # of the feature that it makes, such as "rib"
    centre: Position = (0.0, 0.0, 0.0)
    axis: Axis = "z"

    fill: ClassVar[float] = 0.75  # about what share of its bounding box it takes

    @field_validator("name")
    @classmethod
    def _is_one_line(cls, name: str) -> str:
        if not name.isprintable():  # it becomes a comment in a script
            raise ValueError("a name is one line of text")
        return name

    @abstractmethod
    def extents(self) -> Vector:
        """The sides of its bounding box."""

    @abstractmethod
    def surface(self, tolerance: float) -> Surface:
        """Its mesh with true normals, were its centre the origin."""

    @abstractmethod
    def workplane(self, cq: Any) -> Any:
        """Its exact form. `cq` is the cadquery module, or a `Script` that writes the calls down."""

    @property
    def corners(self) -> int:
        """How many points its profiles list."""
        return 0

    def _along(self, across: float, along: float) -> Vector:
        if self.axis == "x":
            return along, across, across
        return (across, along, across) if self.axis == "y" else (across, across, along)

    def _on_axis(self, height: float) -> Vector:
        x, y, z = (a + b for a, b in zip(self.centre, self._along(0.0, height), strict=True))
        return x, y, z

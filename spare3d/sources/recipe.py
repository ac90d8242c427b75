"""The JSON that rebuilds a question's solids."""

from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from spare3d.arrays import Vector
from spare3d.primitives.program import Program
from spare3d.primitives.shapes import Primitive
from spare3d.primitives.solid import Solid
from spare3d.records import Record


class SourceFile(Record):
    """A STEP file, whose solids are moved by minus `centre` (in mm) and then scaled."""

    name: str
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    centre: Vector
    scale: float
    proportions: Vector | None = None  # which decide its split; format 1 has none
    # The B-rep's low and high corner, moved and scaled alike. Older releases have none.
    bounds: tuple[Vector, Vector] | None = None


class ProgramFile(Record):
    """The file that a program was read from."""

    name: str
    proportions: Vector  # which decide its split


class Recipe(Record):
    """A program or a file, then `cuts`, then `turn`; then the task's own choices."""

    program: Program | None = None
    file: SourceFile | None = None
    read_from: ProgramFile | None = None
    cuts: tuple[Primitive, ...] = ()
    turn: tuple[Vector, Vector, Vector] | None = None
    option_cuts: tuple[Primitive | tuple[Primitive, ...], ...] = ()
    option_poses: tuple[int, ...] = ()
    spec: dict[str, Any] = Field(default_factory=dict)  # any others

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.program is None) == (self.file is None):
            raise ValueError("a recipe holds either a program or a file")
        return self

    @property
    def given(self) -> SourceFile | ProgramFile | None:
        """The user's file that the solid is from, unless it was grown."""
        return self.file or self.read_from

    def having(self, **fields: object) -> "Recipe":
        return self.model_copy(update=fields)

    def to_json(self) -> str:
        unused: dict[str, Any] = {name: True for name, value in self if not value}
        if self.file:
            unused["file"] = {name for name, value in self.file if value is None}
        return self.model_dump_json(exclude=unused, fallback=lambda array: array.tolist())

    def choosing(self, spec: dict[str, Any]) -> "Recipe":
        """With a task's choices. Its options' cuts and poses are read without the task."""
        known = {name: spec[name] for name in ("option_cuts", "option_poses") if name in spec}
        return self.having(**known, spec={name: spec[name] for name in spec if name not in known})

    def cutters(self, option: int) -> tuple[Primitive, ...]:
        """What is cut from the solid to give that option's."""
        own = self.option_cuts[option] if self.option_cuts else ()
        return own if isinstance(own, tuple) else (own,)

    def applied(self, source: Solid) -> Solid:
        """The source's solid with this recipe's cuts and turn."""
        for cutter in self.cuts:
            source = source.cut(cutter)
        return source.turned(np.array(self.turn)) if self.turn else source

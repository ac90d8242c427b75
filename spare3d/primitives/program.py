"""CSG programs: a first shape, and the shapes that are joined to it or cut from it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError, model_validator

from spare3d.errors import Spare3dError
from spare3d.primitives.booleans import MOST_IN_TURN, Booleans
from spare3d.primitives.faults import program_fault
from spare3d.primitives.manifolds import Operation
from spare3d.primitives.mesh import Mesh
from spare3d.primitives.meshing import placed
from spare3d.primitives.parsing import decode_program, normalize_keys
from spare3d.primitives.script import script
from spare3d.primitives.shapes import Primitive
from spare3d.primitives.solid import Solid, primitive_mesh
from spare3d.primitives.steps import MOST_SHAPES
from spare3d.primitives.steps import Step as Step
from spare3d.records import Record

MOST_CORNERS = 50_000  # in all of a program's profiles, copies included
# While the solid stays within these multiples of its base's size, the base sets the tolerance.
# A sampler can then add a step without meshing the earlier ones again.
BASE_SCALE_RANGE = (0.6, 2.5)


class Program(Record):
    base: Primitive
    steps: tuple[Step, ...] = Field(default=(), max_length=MOST_SHAPES, fail_fast=True)

    @model_validator(mode="after")
    def _is_within_limits(self) -> Self:
        shapes, corners = 0, self.base.corners
        for number, step in enumerate(self.steps, start=1):
            shapes += step.copies
            corners += step.copies * step.primitive.corners
            if shapes > MOST_SHAPES or corners > MOST_CORNERS:
                raise ValueError(
                    f"step {number}: with their copies, steps may hold {MOST_SHAPES:,} shapes,"
                    f" and profiles {MOST_CORNERS:,} points"
                )
        return self

    @classmethod
    def of(cls, **typed: Any) -> Self:
        return cls._checked(typed, "this")

    @classmethod
    def parse(cls, text: str, name: str = "this") -> Self:
        """From JSON that someone wrote. Raises `Spare3dError`, which names the step at fault."""
        try:
            typed = decode_program(text)
        except ValueError as error:
            raise Spare3dError(f"{name} is not a CSG program: invalid JSON: {error}") from None
        return cls._checked(typed, name)

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.parse(path.read_text("utf-8-sig", errors="replace"), str(path))

    @classmethod
    def _checked(cls, typed: Any, name: str) -> Self:
        try:
            return cls.model_validate(normalize_keys(typed))
        except ValidationError as error:
            fault = program_fault(error, typed)
        except ValueError as error:
            fault = str(error)
        raise Spare3dError(f"{name} is not a CSG program: {fault}")

    @property
    def shapes(self) -> list[Primitive]:
        """The base, then each step's. `Mesh.origin` counts them."""
        return [self.base, *(step.primitive for step in self.steps)]

    def cadquery(self) -> str:
        """A script that leaves the solid in `result`."""
        return script(self.base, self.steps)

    @property
    def _goes_in_turn(self) -> bool:
        """A short program of bare primitives goes step by step, as the `csg` sampler made it."""
        return (
            len(self.steps) <= MOST_IN_TURN
            and all(step.copies == 1 for step in self.steps)
            and not any(shape.name or shape.corners for shape in self.shapes)
        )

    def stages(self) -> list[tuple[Operation, list[int]]]:
        """The steps that go into each boolean: neighbours of one operation go together."""
        steps = self.steps
        if self._goes_in_turn:
            return [(step.op, [i]) for i, step in enumerate(steps)]
        return [(op, list(run)) for op, run in groupby(range(len(steps)), lambda i: steps[i].op)]

    def solid(self, fineness: float, patches: bool = True) -> Solid:
        """The solid, meshed to within about `fineness` × its size."""
        scale = max(self.base.extents())
        solid = self._built(fineness * scale, patches)
        if BASE_SCALE_RANGE[0] <= solid.longest_side / scale <= BASE_SCALE_RANGE[1]:
            return solid
        return self._built(fineness * solid.longest_side, patches)

    def _built(self, tolerance: float, patches: bool) -> Solid:
        if not (patches and self._goes_in_turn):
            return replace(self.meshed(tolerance, Booleans()), patches=patches)
        solid = Solid.of(self.base, tolerance)
        for step in self.steps:
            solid = solid.combined(step.op, step.primitive)
        return _unless_empty(solid)

    def meshed(self, tolerance: float, booleans: Booleans) -> Solid:
        base = booleans.tool(primitive_mesh(self.base, tolerance, 0))
        stages = [
            (operation, [booleans.tool(mesh) for i in run for mesh in self._copies(i, tolerance)])
            for operation, run in self.stages()
        ]
        return _unless_empty(Solid(booleans.applied(base, stages), tolerance, 1 + len(self.steps)))

    def _copies(self, index: int, tolerance: float) -> Iterator[Mesh]:
        step = self.steps[index]
        surface, centre = step.primitive.surface(tolerance), step.primitive.centre
        return (placed(surface, centre, tolerance, index + 1, each) for each in step.motions())


def _unless_empty(solid: Solid) -> Solid:
    if solid.is_empty:
        raise Spare3dError("the CSG program leaves nothing: its solid is empty")
    return solid

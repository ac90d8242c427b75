"""The solid in an answer: a program in a reply, or a STEP or STL file. Nothing in it is ever run.

What is at fault in an answer raises `Rejected`, with the reason.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from manifold3d import ManifoldError

from spare3d.answers.solid.extraction import extract_program_text
from spare3d.drawing.views import PAGE, fineness
from spare3d.errors import Rejected, Spare3dError
from spare3d.primitives.budget import Budget, near_pairs
from spare3d.primitives.faceted import smoothed
from spare3d.primitives.measures import LARGEST
from spare3d.primitives.program import Program
from spare3d.primitives.solid import NOMINAL_SIZE, Solid
from spare3d.sources.outcome import outcome, solid_of
from spare3d.step.guard import Guard
from spare3d.step.limits import Limits

MAX_PROGRAM_LENGTH = 200_000  # characters; a block of 150 cuts takes about 15,000
MAX_SHAPE_COUNT, MAX_PROFILE_POINT_COUNT = 500, 2000  # with their copies
MAX_NEAR_PAIR_COUNT = 200_000_000  # of triangles, in one view
NEAR_PAIR_DISTANCE = 3.0  # px of the page
COPLANAR_DEGREES = 0.1  # between facets of one plane, whose corners are rounded
FILE_LIMITS = Limits(max_file_mb=20, max_seconds=10, max_triangles=100_000)

_TOO_MANY_SHAPES = (
    f"the program has over {MAX_SHAPE_COUNT} shapes"
    f" or {MAX_PROFILE_POINT_COUNT:,} points of profile"
)


class SubmittedSolid(NamedTuple):
    solid: Solid
    faceted: Solid | None = None  # from STL: with every edge between facets as a crease


def parse_reply(reply: str) -> Program:
    """Return the program that a model's `reply` gives as its answer."""
    text = extract_program_text(reply)
    if len(text) > MAX_PROGRAM_LENGTH:
        raise Rejected(f"the program is over {MAX_PROGRAM_LENGTH:,} characters long")
    # Checked before parsing, since validating a profile takes time.
    if text.count("[") > 2 * MAX_SHAPE_COUNT + MAX_PROFILE_POINT_COUNT:
        raise Rejected(_TOO_MANY_SHAPES)
    try:
        return Program.parse(text.encode(errors="replace").decode(), "the answer")
    except Spare3dError as error:
        raise Rejected(str(error)[:300]) from None


def mesh_program(program: Program, longest_side: float) -> SubmittedSolid:
    """Mesh `program` as finely as the drawings of a truth with that `longest_side` need."""
    shape_count = 1 + sum(step.copies for step in program.steps)
    point_count = sum(step.copies * step.primitive.corners for step in program.steps)
    if (
        shape_count > MAX_SHAPE_COUNT
        or point_count + program.base.corners > MAX_PROFILE_POINT_COUNT
    ):
        raise Rejected(_TOO_MANY_SHAPES)
    try:
        return SubmittedSolid(program.meshed(fineness(PAGE) * longest_side, Budget()))
    except Spare3dError as error:
        raise Rejected(str(error)) from None
    except ManifoldError:
        raise Rejected("a shape is too small or too far out to be meshed") from None


def validate_density(solid: Solid, scale: float) -> None:
    """Reject a mesh that would take too long to draw at `scale` px for each mm."""
    points, _, triangles, _ = solid.mesh
    if len(triangles) ** 2 <= MAX_NEAR_PAIR_COUNT:
        return
    for axis in range(3):
        projected = points * (np.arange(6) != axis)
        mesh = projected, triangles
        if (
            near_pairs(*mesh, *mesh, NEAR_PAIR_DISTANCE / scale, MAX_NEAR_PAIR_COUNT)
            > MAX_NEAR_PAIR_COUNT
        ):
            raise Rejected("its triangles lie too densely to be drawn; is it far too small?")


def read_file(content: bytes) -> SubmittedSolid:
    """Read the `content` of a STEP or STL file."""
    if len(content) > FILE_LIMITS.most_bytes:
        raise Rejected(f"the file is over {FILE_LIMITS.max_file_mb:g} MB")
    return _read_step(content) if b"ISO-10303-21" in content[:1000] else _read_stl(content)


@cache
def _get_step_reader() -> Guard:
    return Guard(FILE_LIMITS)


def _read_step(content: bytes) -> SubmittedSolid:
    facts, mesh = outcome(content, _get_step_reader(), PAGE, FILE_LIMITS, screened=False, format=2)
    if mesh is None:
        raise Rejected(f"the STEP file gives no solid: {facts['skipped']}")
    return SubmittedSolid(_denormalize(solid_of(mesh, PAGE), facts["scale"], facts["centre"]))


def _read_stl(content: bytes) -> SubmittedSolid:
    from spare3d.answers.solid import stl  # Its import of scipy would delay every command.

    corners = stl.parse_stl(content)
    if len(corners) > FILE_LIMITS.max_triangles:
        raise Rejected(f"the STL file has over {FILE_LIMITS.max_triangles:,} triangles")
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    if not (np.abs(corners) < LARGEST).all() or (high - low).max() < 1 / LARGEST:
        raise Rejected("the STL file has no size, or a point that is NaN or vast")
    center, scale = (low + high) / 2, NOMINAL_SIZE / (high - low).max()
    tolerance = fineness(PAGE) * NOMINAL_SIZE
    manifold = stl.build_manifold((corners - center) * scale, tolerance)
    if not manifold.volume() > 0:
        raise Rejected("the STL file encloses no volume")
    manifold = stl.fuse_bodies(manifold)
    if manifold.num_tri() ** 2 > MAX_NEAR_PAIR_COUNT:  # Exporters divide small fillets very finely.
        manifold = manifold.simplify(tolerance / 10)
    if manifold.is_empty():
        raise Rejected("the STL file encloses no volume")
    solids = smoothed(manifold, tolerance), smoothed(manifold, tolerance, COPLANAR_DEGREES)
    return SubmittedSolid(*(_denormalize(solid, scale, center.tolist()) for solid in solids))


def _denormalize(normalized: Solid, scale: float, center: list[float]) -> Solid:
    """Move a solid that was centered and multiplied by `scale` back to its place, in mm."""
    transform = np.column_stack([np.eye(3) / scale, center])
    return Solid(normalized.manifold.transform(transform), normalized.tolerance / scale)

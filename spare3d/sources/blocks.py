"""A block on a grid, carved by boxes and wedges. The grid grows with the number of cuts."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from spare3d.arrays import Ints
from spare3d.errors import Rejected
from spare3d.files import json_digest
from spare3d.primitives.measures import ACROSS, AXES
from spare3d.primitives.program import Program
from spare3d.primitives.shapes import Extrude, Primitive
from spare3d.primitives.solid import Solid, primitive_mesh
from spare3d.sources.cells import AXIS, CELL, CHANCES, EDGE, carved, layer_sizes

PROPOSALS_A_CUT = 60
FINE = 8  # cells a side, from which a task's own cutters keep to the grid too
REDRAWN, ENDINGS = 4, 100  # the last few cuts are drawn again, until the family suits


def grid_side(cuts: int) -> int:
    return round(2 * math.sqrt(cuts))


def sample_block(
    primitives: tuple[int, int],
    fineness: float,
    rng: Generator,
    rejections: Counter[str],
    admits: Callable[[str], bool] = lambda family: True,
) -> tuple[Program, Solid]:
    """A block with `primitives[0]` to `primitives[1]` cuts, of a family that `admits` passes."""
    count = int(rng.integers(primitives[0], primitives[1] + 1))
    side = grid_side(count)
    cuts: Ints = np.empty((0, 8), np.int64)
    reach = 1.65 * side / count**0.47
    # So that a section's plane can pass well clear of every face.
    unused = 1 + rng.integers(side // 3, side - side // 3, 3) if side >= FINE else np.zeros(3, int)
    for _ in range(ENDINGS):
        start = cuts[: max(len(cuts) - REDRAWN, 0)]
        chances = rng.random((PROPOSALS_A_CUT * (count - len(start)), CHANCES))
        cuts = carved(side, start, count, reach, unused, chances)
        if len(cuts) == count and admits(_family(cuts)):
            break
    else:
        raise Rejected("no sound CSG step found")
    base = _box([0, 0, 0], [side * size for size in CELL]) | {"name": "block"}
    steps = [{"op": "difference", "primitive": _cutter(cut)} for cut in cuts.tolist()]
    program = Program.model_validate({"base": base, "steps": steps})
    return program, replace(program.solid(fineness), cell=CELL if side >= FINE else None)


def block_family(program: Program) -> str:
    """The same for one solid however it is cut, turned or mirrored."""
    return _family(np.array([_cut(step.primitive) for step in program.steps]))


def is_on_grid(program: Program) -> bool:
    """Whether every corner of every shape is a corner of a cell."""
    meshes = (primitive_mesh(shape, 1.0, 0) for shape in program.shapes)
    return not any((mesh.points[:, :3] % CELL).any() for mesh in meshes)


def _family(cuts: Ints) -> str:
    layers = layer_sizes(grid_side(len(cuts)), cuts).tolist()
    return f"block-{json_digest(sorted(min(each, each[::-1]) for each in layers))[:12]}"


def _cut(cutter: Primitive) -> list[int]:
    """The inverse of `_cutter`."""
    low = [at - size / 2 for at, size in zip(cutter.centre, cutter.extents(), strict=True)]
    axis = edge = -1
    if isinstance(cutter, Extrude):
        axis, edge = AXES.index(cutter.axis), 0
        for k, start, corner in zip(
            ACROSS[axis], cutter.region.low, cutter.profile[0], strict=True
        ):
            low[k] = start
            edge |= (corner != start) << (k - axis - 1) % 3
    high = [start + size for start, size in zip(low, cutter.extents(), strict=True)]
    return [1 + round(end[k] / CELL[k]) for end in (low, high) for k in range(3)] + [axis, edge]


def _box(low: list[int], high: list[int]) -> dict[str, Any]:
    return {
        "kind": "box",
        "centre": [(a + b) / 2 for a, b in zip(low, high, strict=True)],
        "size": [b - a for a, b in zip(low, high, strict=True)],
    }


def _cutter(cut: list[int]) -> dict[str, Any]:
    low, high = ([(cut[first + k] - 1) * CELL[k] for k in range(3)] for first in (0, 3))
    axis = cut[AXIS]
    if axis < 0:
        return _box(low, high)
    ends = {}  # across the wedge: its right angle's level, and then the far one
    for i in range(2):
        k = (axis + 1 + i) % 3
        ends[k] = (high[k], low[k]) if cut[EDGE] >> i & 1 else (low[k], high[k])
    u, v = (ends[k] for k in ACROSS[axis])
    return {
        "kind": "extrude",
        "axis": AXES[axis],
        "centre": [(low[k] + high[k]) / 2 * (k == axis) for k in range(3)],
        "height": high[axis] - low[axis],
        "profile": [(u[0], v[0]), (u[1], v[0]), (u[0], v[1])],
    }

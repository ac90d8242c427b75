"""The fourteen views, the frame, and the page that they map a solid onto.

Lines are always worked out on a page of 200 × 200 px, with y down, whatever the image's size.
"""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np

from spare3d.arrays import Floats, Vector
from spare3d.errors import Spare3dError, unknown
from spare3d.primitives.solid import Solid

PAGE = 200
FRAME_RATIO = 1.7  # the frame's side over the solid's longest side
MESH_ERROR = 0.12  # px of the image by which a mesh may stray from the true surface
SMALLEST_SIZE, LARGEST_SIZE = 32, 4096
SMALLEST_ASKED = 128  # px, at which lines that differ on the page still lie over a pixel apart


@dataclass(frozen=True, eq=False)
class View:
    axes: Floats  # (3, 3) unit rows: right on the page, down the page, toward the viewer

    @classmethod
    def looking(cls, toward: Vector, right: Vector) -> "View":
        """`toward` points at the viewer, and `right` is square to it."""
        axes = np.array([right, np.cross(right, toward), toward], dtype=float)
        return cls(axes / np.linalg.norm(axes, axis=1, keepdims=True))

    @cached_property
    def is_pictorial(self) -> bool:
        """Whether it looks along no axis. Only such a view shows where surfaces meet smoothly."""
        return bool(np.abs(self.axes[2]).max() < 1 - 1e-9)


_CORNERS = ((-1, -1), (1, -1), (1, 1), (-1, 1))
VIEWS = {
    "f": View.looking((0, -1, 0), (1, 0, 0)),
    "t": View.looking((0, 0, 1), (1, 0, 0)),
    "r": View.looking((1, 0, 0), (0, 1, 0)),
    **{
        str(1 + i): View.looking((x, y, 1 if i < 4 else -1), (-y, x, 0))
        for i, (x, y) in enumerate(2 * _CORNERS)
    },
    "back": View.looking((0, 1, 0), (-1, 0, 0)),
    "left": View.looking((-1, 0, 0), (0, -1, 0)),
    "bottom": View.looking((0, 0, -1), (1, 0, 0)),
}
THREE_VIEWS = ("f", "t", "r")
POSES = (1, 2, 3, 4, 5, 6, 7, 8)
PAPER_VIEWS = (*THREE_VIEWS, *map(str, POSES))
_LONG_NAMES = {"front": "f", "top": "t", "right": "r"}


def view_name(typed: str | int) -> str:
    name = str(typed).strip().lower()
    name = _LONG_NAMES.get(name, name)
    if name not in VIEWS:
        raise unknown("view", typed, VIEWS)
    return name


@dataclass(frozen=True)
class Frame:
    centre: Vector
    side: float

    @classmethod
    def around(cls, solid: Solid) -> "Frame":
        low, high = solid.bounds
        centre = (low[0] + high[0]) / 2, (low[1] + high[1]) / 2, (low[2] + high[2]) / 2
        return cls(centre, FRAME_RATIO * solid.longest_side)

    def normalised(self, points: Floats) -> Floats:
        """(N, 3) points, centred on the frame and divided by the solid's longest side."""
        return (points - self.centre) * (FRAME_RATIO / self.side)


def whole_size(size: float) -> int:
    if not (isinstance(size, Real) and size in range(SMALLEST_SIZE, LARGEST_SIZE + 1)):
        raise Spare3dError(
            f"size must be a whole number from {SMALLEST_SIZE} to {LARGEST_SIZE} px, not {size!r}"
        )
    return int(size)


def detail(size: int) -> int:
    """The size that meshes and legibility are judged for. Beyond these bounds it changes little."""
    return min(max(size, PAGE), 1024)


def fineness(size: int) -> float:
    """The mesh tolerance, as a share of the longest side, that an image of `size` px needs."""
    return MESH_ERROR * FRAME_RATIO / detail(size)


def camera(view: View, size: int) -> Floats:
    """The (2, 4) matrix that takes a normalised point (x, y, z, 1) to an image's (x, y)."""
    return np.column_stack([view.axes[:2] * (size / FRAME_RATIO) + 0.0, [size / 2, size / 2]])

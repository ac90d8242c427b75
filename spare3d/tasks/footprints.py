"""Attribute a witness's line to the cut that causes it, from the cutters' projected outlines."""

from typing import NamedTuple

import numpy as np

from spare3d.answers.choice import Witness
from spare3d.arrays import Bools, Floats
from spare3d.drawing.views import PAGE, VIEWS, Frame, View
from spare3d.primitives.shapes import Box, Primitive
from spare3d.tasks.question import Question

TOLERANCE_PX = 1.0
CUT_NAMES = {
    "box": "rectangular cut",
    "cylinder": "cylindrical cut",
    "cone": "conical cut",
    "sphere": "spherical cut",
    "torus": "ring-shaped cut",
}
_ANGLES = np.radians(np.arange(0, 360, 10))
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


class Cut(NamedTuple):
    option_index: int  # of the option whose solid has the cut
    name: str


def find_causing_cut(question: Question, witness: Witness) -> Cut | None:
    """Return the cut that alone adds or removes the line `witness.along`, if there is one.

    Two options' views can differ only within the outlines of the cutters that they do not share.
    So a cutter is the cause if its outline contains the line and no other such outline meets it.
    """
    recipe, pair = question.recipe, (question.answer, witness.option)
    if not recipe.option_cuts or not (view := question.views(witness.option).get(witness.view)):
        return None
    points = np.reshape(witness.along, (-1, 2))
    overlaps = []
    for option_index, other_index in (pair, pair[::-1]):
        for cutter in recipe.cutters(option_index):
            if cutter not in recipe.cutters(other_index):
                is_inside = _test_outline(cutter, points, VIEWS[view], question.frame)
                if is_inside.any():
                    overlaps.append((Cut(option_index, _get_cut_name(cutter)), is_inside.all()))
    if len(overlaps) != 1:
        return None
    cut, contains_line = overlaps[0]
    return cut if contains_line else None


def _get_cut_name(cutter: Primitive) -> str:
    is_slanted = isinstance(cutter, Box) and cutter.angle % 90
    return cutter.name or ("slanted cut" if is_slanted else CUT_NAMES.get(cutter.kind, "cut"))


def _test_outline(cutter: Primitive, points: Floats, view: View, frame: Frame) -> Bools:
    """Return which of the (N, 2) page `points` are in the convex outline of `cutter` in `view`."""
    scale = PAGE / frame.side
    vertices = cutter.surface(TOLERANCE_PX / 2 / scale)[0][:, :3] + cutter.centre
    projected = (vertices - frame.centre) @ view.axes[:2].T * scale + PAGE / 2
    support = (projected @ _DIRECTIONS).max(axis=0)
    return np.asarray((points @ _DIRECTIONS <= support + TOLERANCE_PX).all(axis=1))

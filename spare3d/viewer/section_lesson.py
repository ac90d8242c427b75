"""The quiz's introduction to sections: one straight cut through a simple solid, in three steps."""

from dataclasses import replace
from functools import cache

import numpy as np

from spare3d.drawing.draw import Subject
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.section import Plane
from spare3d.drawing.styles import Style, style_named
from spare3d.drawing.views import PAGE, VIEWS, fineness
from spare3d.outputs.figures.figure import drawing_figure
from spare3d.outputs.figures.layout import Tile
from spare3d.primitives.program import Program, Step
from spare3d.primitives.shapes import Box, Cylinder
from spare3d.tasks.question import Question
from spare3d.viewer.board import cropped, window

# A stepped block with a blind hole. It is asymmetric, so its section shows the view direction.
_SOLID = Program(
    base=Box(size=(100, 60, 50)),
    steps=(
        Step(op="difference", primitive=Box(size=(60, 80, 50), centre=(50, 0, 25))),
        Step(op="difference", primitive=Cylinder(radius=16, height=60, centre=(-15, 0, 25))),
    ),
)
_PLANE = Plane(VIEWS["f"], 0.0)
_FRONT_HALF = Box(size=(200, 100, 200), centre=(0, -50, 0))
_PICTORIAL_VIEW = VIEWS["2"]


def has_cutting_plane(question: Question) -> bool:
    """Return whether a drawing of `question` marks a cutting plane."""
    return any(len(question.drawing(name).plane) for name in question.names)


def has_slanted_plane(question: Question) -> bool:
    """Return whether `question` marks a cutting plane that is neither horizontal nor vertical."""
    planes = np.concatenate([question.drawing(name).plane for name in question.names])
    return bool((planes[:, :2] != planes[:, 2:]).all(axis=1).any())


@cache
def draw_section_steps() -> tuple[Drawing, Drawing, Drawing]:
    """Return the top view with the plane, the solid cut open, and the section."""
    subject = Subject(_SOLID.solid(fineness(2 * PAGE)))
    section = _PLANE.section(subject)
    # The plane passes through the frame's center, so its page maps linearly to the other view's.
    center = PAGE * UNIT // 2
    projection = _PLANE.view.axes[:2] @ _PICTORIAL_VIEW.axes[:2].T
    outline = (section.cut.reshape(-1, 2) - center) @ projection + center
    back_half = Subject(subject.solid.cut(_FRONT_HALF), subject.frame).draw(_PICTORIAL_VIEW)
    cut_open = replace(
        back_half, hidden=back_half.hidden[:0], cut=np.rint(outline).astype(np.int32).reshape(-1, 4)
    )
    return _PLANE.marked(subject, "t"), cut_open, section


def build_section_tiles(style: Style | str) -> list[Tile]:
    """Return the drawings of `draw_section_steps` at one scale, in `style`."""
    style, drawings = style_named(style), draw_section_steps()
    viewport = window(stroke for drawing in drawings for stroke in style.strokes(drawing))
    return [
        Tile(label, cropped(drawing_figure(drawing, style), viewport))
        for label, drawing in zip(("Top", "Cut open", "Section"), drawings, strict=True)
    ]

"""As in the SPARE3D paper: visible lines are black, and hidden ones red. A plane is blue."""

import numpy as np

from spare3d.arrays import Bools, Bytes, Ints
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.marks import chain_line, hatching, plane_axes, whole
from spare3d.drawing.masks import least_ink
from spare3d.drawing.polylines import HIDDEN_WIDTH, VISIBLE_WIDTH
from spare3d.drawing.styles.style import Stroke, Style

HATCH_WIDTH, PLANE_WIDTH = 50, 110
CHAIN = (900, 250, 100, 250)
ARROW, BARB = 1200, (450, 220)


class Paper(Style):
    name, visible, hidden = "paper", "black", "red"

    def strokes(self, drawing: Drawing) -> list[Stroke]:
        weight = self.weight
        strokes = [Stroke("hidden", drawing.hidden, HIDDEN_WIDTH * weight, "red")]
        if len(drawing.cut):
            strokes.insert(0, Stroke("hatch", hatching(drawing.cut), HATCH_WIDTH * weight))
        if len(drawing.plane):
            strokes.append(Stroke("arrows", _marks(drawing.plane), PLANE_WIDTH * weight, "blue"))
        return [*strokes, Stroke("visible", drawing.visible, VISIBLE_WIDTH * weight)]

    def read(self, image: Bytes) -> tuple[Bools, Bools]:
        red, green, blue = np.moveaxis(image, -1, 0).astype(np.int16)
        others = np.maximum(green, blue)
        visible = 255 - np.maximum(red, others) >= least_ink(VISIBLE_WIDTH, len(image))
        return visible, ~visible & (red - others >= least_ink(HIDDEN_WIDTH, len(image)))

    def is_shown_in(self, image: Bytes) -> bool:
        return bool(self.read(image)[1].any())


def _marks(plane: Ints) -> Ints:
    start, end, along, ahead = plane_axes(plane)
    points = list(chain_line(start, end, CHAIN))
    for tip in (start, end):
        barbs = (tip - BARB[0] * ahead + side * BARB[1] * along for side in (-1, 1))
        points += [each for tail in (tip - ARROW * ahead, *barbs) for each in (tail, tip)]
    return whole(np.array(points))

"""After ISO 128: all black, with thick visible lines and dashed hidden ones of half their width."""

from functools import lru_cache

import numpy as np

from spare3d.arrays import Bools, Bytes, Floats, Ints
from spare3d.drawing.dashes import dashes
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.marks import arrowhead, chain_line, hatching, plane_axes, whole
from spare3d.drawing.masks import least_ink, near
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.styles.style import Stroke, Style
from spare3d.drawing.views import PAGE

THICK, THIN = 120, 60
# In widths of the line, between the centres of its round ends: so dashes are 12 and gaps 3.
DASH, GAP = 11, 4
PLANE_END, ARROW, ARROWHEAD, LETTER = 650, 1300, 700, 650
_X = np.array([[-0.35, -0.5], [0.35, 0.5], [-0.35, 0.5], [0.35, -0.5]])  # A to H name options
# Blurred by this many px, a thick line stays darker than this, and a thin one does not.
BLUR, DARK = 0.7, 0.39 * 255
FEWEST_DASHES = 3


class Drafting(Style):
    name, visible, hidden = "drafting", "thick", "dashed"
    gap = (GAP - 1) * THIN / UNIT
    smallest = PAGE  # below it, the gaps close up

    def strokes(self, drawing: Drawing) -> list[Stroke]:
        thick, thin = THICK * self.weight, THIN * self.weight
        dashed = _dashes(drawing, thin)
        strokes = [Stroke("dashes", dashed, thin), Stroke("visible", drawing.visible, thick)]
        if len(drawing.cut):
            strokes.append(Stroke("hatch", hatching(drawing.cut), thin))
        if len(drawing.plane):
            strokes += _cutting_plane(drawing.plane, thick, thin)
        return strokes

    def read(self, image: Bytes) -> tuple[Bools, Bools]:
        from scipy.ndimage import gaussian_filter

        scale, ink = self.weight * len(image) / PAGE, 255 - image[..., 1]
        lines = ink >= least_ink(THIN * self.weight, len(image))
        cores = gaussian_filter(ink, BLUR * scale, output=np.float32, truncate=3) >= DARK
        visible = lines & near(cores, 1 + 0.2 * scale)
        return visible, lines & ~visible

    def is_shown_in(self, image: Bytes) -> bool:
        """A dash is a thin piece of ink that touches no other, and is of about that length."""
        from scipy.ndimage import label

        visible, hidden = self.read(image)
        pieces, count = label(visible | hidden, np.ones((3, 3)))
        thick, thin = (np.bincount(pieces[each], minlength=count + 1) for each in (visible, hidden))
        width = THIN / UNIT * self.weight * len(image) / PAGE
        usual = DASH * width * max(width, 1)  # pixels
        return bool(((thick == 0) & (thin > usual / 3) & (thin < 4 * usual)).sum() >= FEWEST_DASHES)


@lru_cache(maxsize=16)  # for a question's PNGs, and then its SVGs
def _dashes(drawing: Drawing, width: float) -> Ints:
    return dashes(drawing.hidden, drawing.visible, width, DASH * width, GAP * width)


def centre_line(start: Floats, end: Floats, width: float) -> Floats:
    """Pairs of points: long dashes of 24 widths, with dots between and a dash in the middle."""
    return chain_line(start, end, [each * width for each in (23, GAP, 0.1, GAP)], 2)


def _cutting_plane(plane: Ints, thick: float, thin: float) -> list[Stroke]:
    """A centre line with thick ends, at each of which an arrow and a letter stand."""
    start, end, along, ahead = plane_axes(plane)
    narrow, wide = [centre_line(start, end, thin)], []
    for tip, outward in ((start, -along), (end, along)):
        point = tip - outward * PLANE_END / 3 - ahead * thick
        narrow.append(arrowhead(point, ahead, ARROWHEAD, 30, thin))
        wide += [tip, tip - outward * PLANE_END]
        wide += [point - ahead * ARROW, point - ahead * ARROWHEAD * 0.9]
        narrow.append(point - ahead * ARROW * 0.75 + outward * LETTER * 1.1 + _X * LETTER)
    return [
        Stroke("arrows", whole(np.vstack(narrow)), thin),
        Stroke("ends", whole(np.array(wide)), thick),
    ]

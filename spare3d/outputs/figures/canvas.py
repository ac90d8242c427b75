"""Lines and lettering that become pixels, or a figure. Lengths are in px of the 200 px page."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

from spare3d.arrays import Bytes, Floats, Ints
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.marks import whole
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.raster import painted
from spare3d.drawing.styles import PAPER, Style
from spare3d.drawing.styles.drafting import THICK, THIN
from spare3d.drawing.styles.style import Stroke
from spare3d.drawing.svg import path_data
from spare3d.outputs.figures.figure import Figure, element, estimate_text_width, text

CAP_HEIGHT = 0.75  # em


class Words(NamedTuple):
    words: str
    x: float
    y: float  # of the middle of a capital letter
    size: float
    anchor: str = "middle"  # or "start"
    upright: bool = True  # or else read from the right

    def estimate_box(self) -> tuple[float, float, float, float]:
        """Return the left, top, right and bottom of its capital letters."""
        length, height = self.size * estimate_text_width(self.words), CAP_HEIGHT * self.size
        width, height = (length, height) if self.upright else (height, length)
        left = self.x - (width / 2 if self.anchor == "middle" else 0)
        return left, self.y - height / 2, left + width, self.y + height / 2


@dataclass(frozen=True)
class Canvas:
    width: float
    height: float
    style: Style = PAPER
    strokes: list[Stroke] = field(default_factory=list)
    lettering: list[Words] = field(default_factory=list)

    @property
    def thin(self) -> float:
        return THIN * self.style.weight / UNIT

    @property
    def thick(self) -> float:
        return THICK * self.style.weight / UNIT

    def draw(self, drawing: Drawing, origin: ArrayLike, zoom: float = 1) -> Floats:
        """With its page's corner at `origin`. Returns the two corners of the box around its ink.

        Its pens, dashes and hatching do not grow with `zoom`, nor depend on where it lies.
        """
        self.add(strokes := self.style.strokes(zoomed(drawing, zoom)), origin)
        return np.asarray(box_around([stroke.segments for stroke in strokes]) + np.asarray(origin))

    def add(self, strokes: list[Stroke], origin: ArrayLike) -> None:
        shift = np.rint(np.tile(origin, 2) * UNIT).astype(np.int32)
        self.strokes.extend(each._replace(segments=each.segments + shift) for each in strokes)

    def rule(self, name: str, points: ArrayLike, width: float) -> None:
        """A line between each pair of points."""
        self.strokes.append(Stroke(name, whole(np.reshape(points, (-1, 2)) * UNIT), width * UNIT))

    def outline(self, name: str, corners: ArrayLike, width: float) -> None:
        points = np.asarray(corners)
        self.rule(name, np.hstack([points, np.roll(points, -1, axis=0)]), width)

    def frame(self, name: str, x0: float, y0: float, x1: float, y1: float, width: float) -> None:
        self.outline(name, [(x0, y0), (x1, y0), (x1, y1), (x0, y1)], width)

    def write(self, words: str, x: float, y: float, size: float, anchor: str = "middle") -> None:
        self.lettering.append(Words(words, x, y, size, anchor))

    def pixels(self, scale: float) -> Bytes:
        """(height × scale, width × scale, 3) RGB. It needs no font of the system's."""
        width, height = round(self.width * scale), round(self.height * scale)
        image = painted(self.strokes, width, height, scale / UNIT)
        for words, x, y, size, anchor, upright in self.lettering:
            ink = _lettered(words, round(size * scale))
            ink = ink if upright else np.rot90(ink)
            top = max(round(y * scale - len(ink) / 2), 0)
            left = max(round(x * scale - (anchor == "middle") * ink.shape[1] / 2), 0)
            under = image[top : top + len(ink), left : left + ink.shape[1]]
            np.minimum(under, ink[: len(under), : under.shape[1]], out=under)
        return image

    def figure(self) -> Figure:
        paths = "".join(
            element("path", class_=name, d=path_data(lines), stroke=colour, stroke_width=pen / UNIT)
            for name, lines, pen, colour in self.strokes
            if len(lines)
        )
        parts = [element("g", paths, fill="none", stroke_linecap="round", stroke_linejoin="round")]
        for words, x, y, size, anchor, upright in self.lettering:
            written = text(words, x, y, size, "black", anchor)
            turn = f"rotate(-90 {x:.2f} {y:.2f})"
            parts.append(written if upright else element("g", written, transform=turn))
        return Figure(self.width, self.height, "".join(parts))


def zoomed(drawing: Drawing, zoom: float) -> Drawing:
    layers = ("visible", "hidden", "cut", "plane")
    return replace(drawing, **{n: whole(getattr(drawing, n).reshape(-1, 2) * zoom) for n in layers})


def box_around(layers: list[Ints]) -> Floats:
    """(2, 2): the low and the high corner, in px, around (N, 4) segments."""
    x, y = np.concatenate(layers).reshape(-1, 2).T
    return np.asarray(np.array([[x.min(), y.min()], [x.max(), y.max()]]) / UNIT)


@lru_cache(maxsize=1024)
def _lettered(words: str, size: int) -> Bytes:
    font = _font(size)
    image = Image.new("RGB", (int(font.getlength(words)) + 2, size * 3 // 2), "white")
    ImageDraw.Draw(image).text((1, round(1.1 * size)), words, "black", font, anchor="ls")
    return np.asarray(image)


_font = lru_cache(ImageFont.load_default)

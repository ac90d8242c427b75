"""A drawing as SVG, and back. The view box is always the 200 px page."""

import re
from functools import lru_cache

import numpy as np
import svgwrite

from spare3d.arrays import Bytes, Ints
from spare3d.compiled import inlined, kernel
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.styles import PAPER, Style
from spare3d.drawing.styles.style import Stroke
from spare3d.drawing.views import PAGE

_MOVE, _LINE, _SPACE, _POINT, _ZERO = b"ML .0"
_PATH_DATA = re.compile(r'class="(visible|hidden|cut|plane)" d="([^"]*)"')


@lru_cache
def _template(size: int, pens: tuple[tuple[str, float, str], ...]) -> str:
    page = svgwrite.Drawing(size=(size, size), viewBox=f"0 0 {PAGE} {PAGE}", debug=False)
    page.add(page.rect(size=(PAGE, PAGE), fill="white"))
    group = page.add(page.g(fill="none", stroke_linecap="round", stroke_linejoin="round"))
    for name, width, colour in pens:
        group.add(page.path("%s", class_=name, stroke=colour, stroke_width=round(width / UNIT, 3)))
    return str(page.tostring())


def svg(drawing: Drawing, size: int, style: Style = PAPER) -> str:
    """Each layer that the style does not draw as it is follows unseen, so that none is lost."""
    strokes = style.strokes(drawing)
    layers = {"hidden": drawing.hidden, "visible": drawing.visible}
    layers |= {name: lines for name in ("cut", "plane") if len(lines := getattr(drawing, name))}
    drawn = {stroke.name for stroke in strokes}
    strokes += [Stroke(name, layers[name], 0, "none") for name in layers if name not in drawn]
    pens = tuple((stroke.name, stroke.width, stroke.colour) for stroke in strokes)
    return _template(size, pens) % tuple(path_data(stroke.segments) for stroke in strokes)


def path_data(segments: Ints) -> str:
    """For (N, 4) segments in hundredths, from 0 to 99,999."""
    return str(_path_data(segments).data, "ascii")


def read_svg(text: str) -> Drawing:
    """The drawing that `svg` wrote. Raises TypeError unless the text holds both kinds of line."""
    paths = _PATH_DATA.findall(text)
    return Drawing(**{name: _segments(np.frombuffer(d.encode(), np.uint8)) for name, d in paths})


@inlined
def _write(text: Bytes, at: int, prefix: int, hundredths: int) -> int:
    text[at] = prefix
    at += 1
    for power in (10000, 1000, 100, 10, 1):
        if power == 10:
            text[at] = _POINT
            at += 1
        text[at] = _ZERO + np.uint32(hundredths) // np.uint32(power) % np.uint32(10)
        at += hundredths >= power or power <= 100
    return at


@kernel
def _path_data(segments: Ints) -> Bytes:
    text, at = np.empty(28 * len(segments), np.uint8), 0
    for i in range(len(segments)):
        if i == 0 or segments[i, 0] != segments[i - 1, 2] or segments[i, 1] != segments[i - 1, 3]:
            at = _write(text, _write(text, at, _MOVE, segments[i, 0]), _SPACE, segments[i, 1])
        at = _write(text, _write(text, at, _LINE, segments[i, 2]), _SPACE, segments[i, 3])
    return text[:at]


@kernel
def _segments(text: Bytes) -> Ints:
    segments, count = np.empty((len(text) // 4 + 1, 4), np.int32), 0
    at = x = y = 0
    while at < len(text):
        command, next_x, number = text[at], 0, 0
        at += 1
        while at < len(text) and text[at] != _MOVE and text[at] != _LINE:
            if text[at] == _SPACE:
                next_x, number = number, 0
            elif text[at] != _POINT:
                # Held to the page, since the kernels that take drawings do not check bounds.
                number = min(max(10 * number + int(np.int64(text[at])) - _ZERO, 0), PAGE * UNIT)
            at += 1
        if command == _LINE and count < len(segments) and (x != next_x or y != number):
            segments[count, 0], segments[count, 1] = x, y
            segments[count, 2], segments[count, 3] = next_x, number
            count += 1
        x, y = next_x, number
    return segments[:count]

"""Drawing a figure on Cairo. It knows the part of SVG that `figure.py` and its users write.

No XML parser is involved: OCCT loads the system's libexpat, after which Python's `pyexpat` may
fail to import. Importing this loads Cairo.
"""

import io
import math
import re
from base64 import b64decode
from collections.abc import Iterable
from html.parser import HTMLParser
from typing import Any, BinaryIO

import cairocffi
from PIL import ImageColor

from spare3d.outputs.figures.figure import Figure
from spare3d.outputs.figures.fonts import shape_text

type Attributes = dict[str, str]

POINTS_PER_UNIT = 72 / 96
# Those that an element passes on to its children, with their initial values.
_INHERITED: Attributes = {
    "fill": "black",
    "fill-opacity": "1",
    "stroke": "none",
    "stroke-opacity": "1",
    "stroke-width": "1",
    "stroke-linecap": "butt",
    "stroke-linejoin": "miter",
    "stroke-dasharray": "",
}
_LINE_CAPS = {"butt": cairocffi.LINE_CAP_BUTT, "round": cairocffi.LINE_CAP_ROUND}
_LINE_JOINS = {"miter": cairocffi.LINE_JOIN_MITER, "round": cairocffi.LINE_JOIN_ROUND}
_ANCHOR_FRACTIONS = {"start": 0.0, "middle": 0.5, "end": 1.0}
_PATH_COMMAND = re.compile(r"([A-DF-Za-df-z])([^A-DF-Za-df-z]*)")  # "e" starts an exponent
_TRANSFORM = re.compile(r"(\w+)\(([^)]*)\)")


def render_png(figure: Figure, scale: float) -> bytes:
    """Return `figure` on white, at `scale` pixels to each of its units."""
    width, height = (max(round(side * scale), 1) for side in (figure.width, figure.height))
    surface = cairocffi.ImageSurface(cairocffi.FORMAT_RGB24, width, height)
    context = cairocffi.Context(surface)
    context.set_source_rgb(1, 1, 1)
    context.paint()
    context.scale(scale)
    _Painter(context).paint(figure)
    return bytes(surface.write_to_png())


def write_pdf(pages: Iterable[Figure], file: BinaryIO) -> None:
    """Write one page to `file` for each of `pages`, with the fonts embedded."""
    surface = cairocffi.PDFSurface(file, 1, 1)
    try:
        for page in pages:
            surface.set_size(page.width * POINTS_PER_UNIT, page.height * POINTS_PER_UNIT)
            context = cairocffi.Context(surface)
            context.scale(POINTS_PER_UNIT)
            _Painter(context).paint(page)
            surface.show_page()
    finally:
        surface.finish()


def _parse_numbers(text: str) -> list[float]:
    return [float(number) for number in text.replace(",", " ").split()]


class _Painter(HTMLParser):
    """Draws each element as its tags are read. Raises `ValueError` for one that it cannot draw."""

    def __init__(self, context: Any) -> None:
        super().__init__()
        self._context = context
        self._open_elements = [_INHERITED]
        options = cairocffi.FontOptions()
        options.set_antialias(cairocffi.ANTIALIAS_GRAY)
        options.set_hint_style(cairocffi.HINT_STYLE_NONE)
        context.set_font_options(options)

    def paint(self, figure: Figure) -> None:
        self.feed(figure.markup)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: self._open_elements[-1][name] for name in _INHERITED}
        attributes |= {name: value or "" for name, value in attrs}
        self._open_elements.append(attributes)
        self._context.save()
        self._apply_transform(attributes.get("transform", ""))
        match tag:
            case "g" | "text":
                return
            case "image":
                self._draw_image(attributes)
                return
            case "path":
                self._trace_path(attributes["d"])
            case "rect":
                names = "x", "y", "width", "height", "rx"
                self._trace_rectangle(*(float(attributes.get(name, 0)) for name in names))
            case "circle":
                x, y, radius = (float(attributes[name]) for name in ("cx", "cy", "r"))
                self._context.arc(x, y, radius, 0, math.tau)
                self._context.close_path()
            case _:
                raise ValueError(f"cannot draw the SVG element {tag}")
        self._fill_and_stroke(attributes)

    def handle_endtag(self, tag: str) -> None:
        self._open_elements.pop()
        self._context.restore()

    def handle_data(self, data: str) -> None:
        attributes, context = self._open_elements[-1], self._context
        text = re.sub(r"[ \t\r\n]+", " ", data).strip(" ")  # as SVG collapses white space
        if not text or not self._set_color(attributes, "fill"):
            return
        size = float(attributes["font-size"])
        runs = shape_text(text, attributes["font-weight"] == "bold")
        width = size * sum(run.width for run in runs)
        left = float(attributes["x"]) - _ANCHOR_FRACTIONS[attributes["text-anchor"]] * width
        baseline = float(attributes["y"])
        context.set_font_size(size)
        for run in runs:
            glyphs = [(index, left + size * x, baseline + size * y) for index, x, y in run.glyphs]
            flags = cairocffi.TEXT_CLUSTER_FLAG_BACKWARD if run.is_right_to_left else 0
            context.set_font_face(run.font.cairo_face)
            context.show_text_glyphs(run.text, glyphs, run.clusters, flags)
            left += size * run.width

    def _apply_transform(self, transform: str) -> None:
        context = self._context
        for name, arguments in _TRANSFORM.findall(transform):
            match name, _parse_numbers(arguments):
                case "translate", [x, y]:
                    context.translate(x, y)
                case "scale", [factor]:
                    context.scale(factor)
                case "rotate", [degrees, *center]:
                    x, y = center or (0, 0)
                    context.translate(x, y)
                    context.rotate(math.radians(degrees))
                    context.translate(-x, -y)
                case _:
                    raise ValueError(f"cannot apply the SVG transform {name}({arguments})")

    def _trace_path(self, data: str) -> None:
        context = self._context
        for command, arguments in _PATH_COMMAND.findall(data):
            match command, _parse_numbers(arguments):
                case "L", [x, y]:
                    context.line_to(x, y)
                case "M", [x, y]:
                    context.move_to(x, y)
                case "l", [x, y]:
                    context.rel_line_to(x, y)
                case "h", [x]:
                    context.rel_line_to(x, 0)
                case "v", [y]:
                    context.rel_line_to(0, y)
                case "H", [x]:
                    context.line_to(x, context.get_current_point()[1])
                case "V", [y]:
                    context.line_to(context.get_current_point()[0], y)
                case "Z", []:
                    context.close_path()
                case _:
                    raise ValueError(f"cannot draw the SVG path command {command}{arguments}")

    def _trace_rectangle(
        self, x: float, y: float, width: float, height: float, radius: float
    ) -> None:
        radius = min(radius, width / 2, height / 2)
        left, top, right, bottom = x + radius, y + radius, x + width - radius, y + height - radius
        centers = (right, bottom), (left, bottom), (left, top), (right, top)
        for quadrant, center in enumerate(centers):
            self._context.arc(*center, radius, quadrant * math.pi / 2, (quadrant + 1) * math.pi / 2)
        self._context.close_path()

    def _draw_image(self, attributes: Attributes) -> None:
        content = b64decode(attributes["href"].removeprefix("data:image/png;base64,"))
        image = cairocffi.ImageSurface.create_from_png(io.BytesIO(content))
        self._context.scale(
            float(attributes["width"]) / image.get_width(),
            float(attributes["height"]) / image.get_height(),
        )
        self._context.set_source_surface(image)
        self._context.paint()

    def _fill_and_stroke(self, attributes: Attributes) -> None:
        context = self._context
        if self._set_color(attributes, "fill"):
            context.fill_preserve()
        if self._set_color(attributes, "stroke"):
            context.set_line_width(float(attributes["stroke-width"]))
            context.set_line_cap(_LINE_CAPS[attributes["stroke-linecap"]])
            context.set_line_join(_LINE_JOINS[attributes["stroke-linejoin"]])
            context.set_dash(_parse_numbers(attributes["stroke-dasharray"]))
            context.stroke_preserve()
        context.new_path()

    def _set_color(self, attributes: Attributes, name: str) -> bool:
        """Use the color of `name`, "fill" or "stroke". Return False if it has none."""
        if attributes[name] == "none":
            return False
        opacity = float(attributes[f"{name}-opacity"]) * float(attributes.get("opacity", 1))
        channels = (channel / 255 for channel in ImageColor.getrgb(attributes[name]))
        self._context.set_source_rgba(*channels, opacity)
        return True

"""Pieces of SVG that know their size, and the few marks that all our pictures are made of."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from spare3d.drawing.drawing import Drawing
from spare3d.drawing.styles import PAPER, Style
from spare3d.drawing.svg import svg
from spare3d.drawing.views import PAGE

INK, MUTED, RULE, ACCENT, RIGHT = "#16202e", "#5f6b7c", "#d9dee6", "#2456d6", "#15803d"
FONT = "Inter, Helvetica Neue, Arial, sans-serif"


@dataclass(frozen=True)
class Figure:
    """Displays itself in a notebook."""

    width: float
    height: float
    markup: str = ""

    def at(self, x: float, y: float, scale: float = 1) -> str:
        """As a part of a larger figure."""
        return f'<g transform="translate({x:g} {y:g}) scale({scale:g})">{self.markup}</g>'

    def under(self, *markup: str) -> "Figure":
        return Figure(self.width, self.height, self.markup + "".join(markup))

    def padded(self, margin: float) -> "Figure":
        """On white, so that it can be read on a dark page."""
        width, height = self.width + 2 * margin, self.height + 2 * margin
        return Figure(width, height, box(0, 0, width, height, "white") + self.at(margin, margin))

    def svg(self, scale: float = 1) -> str:
        size = f'width="{self.width * scale:g}" height="{self.height * scale:g}"'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="{FONT}"'
            f' viewBox="0 0 {self.width:g} {self.height:g}">{self.markup}</svg>'
        )

    def _repr_svg_(self) -> str:
        return self.svg()


def element(tag: str, content: str = "", /, **attributes: object) -> str:
    """`stroke_width` is written as `stroke-width`, and `class_` as `class`."""
    written = "".join(
        f' {name.strip("_").replace("_", "-")}="{escape(_written(value))}"'
        for name, value in attributes.items()
    )
    return f"<{tag}{written}>{content}</{tag}>"


def _written(value: object) -> str:
    return f"{round(value, 2):g}" if isinstance(value, float) else str(value)


def text(
    words: str,
    x: float,
    y: float,
    size: float,
    fill: str = INK,
    anchor: str = "start",
    bold: bool = False,
) -> str:
    """`y` is the middle of a capital letter."""
    style = {"font_size": size, "font_weight": "bold" if bold else "normal", "fill": fill}
    return element("text", escape(words), x=x, y=y + 0.36 * size, text_anchor=anchor, **style)


def estimate_text_width(line: str) -> float:
    """Return the width of `line` in em, in a wide font, since an SVG's font is its viewer's."""
    return sum(map(_estimate_character_width, line))


def _estimate_character_width(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0.0
    if unicodedata.east_asian_width(character) in ("W", "F") or character in "MWmw@%…ЖШЩЮжшщю":
        return 1.0
    return 0.8 if character.isupper() else 0.65


def box(x: float, y: float, width: float, height: float, fill: str, **style: object) -> str:
    return element("rect", x=x, y=y, width=width, height=height, fill=fill, **style)


def badge(words: str, x: float, y: float, radius: float, fill: str, ink: str = "white") -> str:
    disc = element("circle", cx=x, cy=y, r=radius, fill=fill)
    return disc + text(words, x, y, 1.2 * radius, ink, "middle", bold=True)


def drawing_figure(drawing: Drawing, style: Style = PAPER) -> Figure:
    """Written again from its lines, so that nothing else in a stored SVG can reach a page."""
    page = svg(drawing, PAGE, style)
    return Figure(PAGE, PAGE, page[page.index("<g ") : page.index("</svg>")])  # the lines alone


def grid(figures: Sequence[Figure], columns: int, gap: float) -> Figure:
    """In rows, each figure in a cell as large as the largest."""
    across = max(figure.width for figure in figures) + gap
    down = max(figure.height for figure in figures) + gap
    placed = (f.at(i % columns * across, i // columns * down) for i, f in enumerate(figures))
    rows = -(-len(figures) // columns)
    return Figure(min(columns, len(figures)) * across - gap, rows * down - gap, "".join(placed))


def stack(figures: Sequence[Figure], gap: float) -> Figure:
    """One above another."""
    y, placed = 0.0, []
    for figure in figures:
        placed.append(figure.at(0, y))
        y += figure.height + gap
    return Figure(max(figure.width for figure in figures), y - gap, "".join(placed))

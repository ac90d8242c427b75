"""A solid on a sheet of A4: F, T and R to scale, an isometric view, and a title block."""

import math
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from spare3d.arrays import Floats
from spare3d.drawing.dashes import uncovered
from spare3d.drawing.draw import Subject
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.marks import whole
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.styles import Style
from spare3d.drawing.styles.drafting import THICK, centre_line
from spare3d.drawing.styles.style import Stroke
from spare3d.drawing.views import THREE_VIEWS, VIEWS
from spare3d.errors import Rejected
from spare3d.outputs.figures.canvas import Canvas, zoomed
from spare3d.outputs.figures.centres import centre_lines, find_diameters, round_axes
from spare3d.outputs.figures.dimensions import TYPE, segments_of
from spare3d.outputs.figures.figure import Figure, estimate_text_width
from spare3d.outputs.figures.pages import PAPERS
from spare3d.outputs.figures.projection import Arrangement, Labelled, Projection
from spare3d.outputs.printing import SUFFIXES, png, save
from spare3d.sources.extents import get_millimetres_per_px, measure_extents
from spare3d.sources.recipe import Recipe
from spare3d.tasks.statement import ISOMETRIC

SHEET_VIEWS = (*THREE_VIEWS, ISOMETRIC.view)
SHEET_STYLE = "drafting"
DETAIL = 1024  # the size that its solid is meshed for
SHEET_SIZE = 1680  # px; the height of its PNG
MM = 2  # px of the canvas
WIDTH, HEIGHT = 297 * MM, 210 * MM
LEFT, TOP, RIGHT, BOTTOM = 20 * MM, 10 * MM, WIDTH - 10 * MM, HEIGHT - 10 * MM
BLOCK_HEIGHT, FIELD, TITLE_FIELD = 16 * MM, 28 * MM, 96 * MM
LONGEST_TITLE = 50
JOINERS = "\u200c\u200d"  # invisible, but part of Persian and Indic spelling
# Those of ISO 5455, with steps between, so that the views fill three quarters of their room.
SCALES = (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)


class Sheet(Figure):
    """A4, on which the stated scale is true. A notebook shows it."""

    def png(self, size: int = SHEET_SIZE) -> bytes:
        """`size` px high."""
        return png(self, size / self.height)

    def save(self, path: str | PathLike[str], size: int = SHEET_SIZE) -> None:
        """As .pdf, .svg, or a .png that is `size` px high."""
        save(self, path, size / self.height if str(path).lower().endswith(".png") else 1)

    def save_all(self, stem: Path, size: int) -> None:
        stem.parent.mkdir(parents=True, exist_ok=True)
        for suffix in SUFFIXES:
            self.save(stem.with_suffix(suffix), size)


def sheet_of(
    subject: Subject,
    recipe: Recipe,
    drawings: Mapping[str, Drawing],
    title: str,
    projection: Projection,
    style: Style,
) -> Sheet:
    """`drawings` are the subject's `SHEET_VIEWS`. Raises `Rejected` if one is blank."""
    if not all(len(each.visible) for each in drawings.values()):
        raise Rejected("a view is blank, or too small to show on a sheet")
    canvas = Canvas(
        WIDTH, HEIGHT, style.weighted(0.5 * MM * UNIT / THICK)
    )  # pens of 0.5 and 0.25 mm
    views, pictorial = {view: drawings[view] for view in THREE_VIEWS}, drawings[ISOMETRIC.view]
    isometric = Labelled("", replace(pictorial, hidden=pictorial.hidden[:0]))
    plain = Arrangement(
        projection, (LEFT + 4, TOP + 4, RIGHT - 4, BOTTOM - BLOCK_HEIGHT - 4), views
    )
    ways = replace(plain, corner=isometric), replace(plain, cells=[isometric])
    arranged = max(ways, key=lambda way: way.fullest)
    millimetres = get_millimetres_per_px(subject.frame, recipe)
    drawn, real = round_scale(arranged.fullest / MM / millimetres)
    zoom = drawn / real * MM * millimetres
    axes = round_axes(subject)
    extents = measure_extents(recipe, subject.frame, views, solid=subject.solid)
    diameters = find_diameters(subject, [extent.value / millimetres for extent in extents])
    labels = ["Ø" * (axis in diameters) + extents[axis].format_label() for axis in range(3)]
    origins = arranged.draw(canvas, zoom, labels)
    for view, origin in origins.items():
        lines = centre_lines(axes, VIEWS[view], 2 * MM / zoom) * zoom
        _draw_centres(canvas, lines, zoomed(views[view], zoom), origin)
    _title_block(canvas, title, f"{drawn:g}:{real:g}", projection)
    height, width = PAPERS["a4"]
    return Sheet(width, height, canvas.figure().padded(0).at(0, 0, width / WIDTH))


def round_scale(most: float) -> tuple[float, float]:
    """The largest that is no more than `most`, such as 2:1 or 1:2.5."""
    decade = 10 ** math.floor(abs(math.log10(most)))
    steps = [step * decade for step in SCALES]
    if most >= 1:
        return max(step for step in steps if step <= most), 1
    return 1, min(step for step in steps if step * most >= 1)


def _draw_centres(canvas: Canvas, lines: Floats, view: Drawing, origin: Floats) -> None:
    """An edge, seen or hidden, takes precedence over a centre line."""
    pen = canvas.thin * UNIT
    chains = [point for start, end in lines * UNIT for point in centre_line(start, end, pen)]
    bare = uncovered(whole(np.reshape(chains, (-1, 2))), segments_of(view), pen)
    canvas.add([Stroke("centres", whole(bare.reshape(-1, 2)), pen)], origin)


def _clean_title(title: str) -> str:
    """Return `title` as one line of at most `LONGEST_TITLE` characters, with no control codes."""
    composed = unicodedata.normalize("NFC", title)  # macOS decomposes the letters in file names
    printable = (char if char.isprintable() or char in JOINERS else " " for char in composed)
    line = " ".join("".join(printable).split())
    return line if len(line) <= LONGEST_TITLE else line[: LONGEST_TITLE - 1] + "…"


def _title_block(canvas: Canvas, title: str, scale: str, projection: Projection) -> None:
    canvas.frame("border", LEFT, TOP, RIGHT, BOTTOM, 0.7 * MM)
    x, y, mark = WIDTH / 2, HEIGHT / 2, 5 * MM  # the centring marks of ISO 5457
    ends = [(x, TOP - mark), (x, TOP), (x, BOTTOM), (x, BOTTOM + mark)]
    canvas.rule(
        "border", [*ends, (LEFT - mark, y), (LEFT, y), (RIGHT, y), (RIGHT + mark, y)], 0.7 * MM
    )
    top, left = BOTTOM - BLOCK_HEIGHT, RIGHT - 3 * FIELD - TITLE_FIELD
    canvas.frame("border", left, top, RIGHT, BOTTOM, 0.7 * MM)
    fields = {"Title": _clean_title(title), "Scale, on A4": scale, "Dimensions in": "mm"}
    for name, value in (fields | {projection.name.capitalize(): ""}).items():
        width = TITLE_FIELD if name == "Title" else FIELD
        size = min(1.4 * TYPE, (width - 8) / (estimate_text_width(value) + 0.1))
        canvas.rule("border", [(left, top), (left, BOTTOM)], canvas.thin)
        canvas.write(name, left + 3, top + 6, 0.6 * TYPE, "start")
        canvas.write(value, left + width / 2, BOTTOM - 12, size)
        left += width
    projection.symbol(canvas, RIGHT - FIELD / 2, BOTTOM - 12)

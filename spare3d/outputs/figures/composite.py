"""A question's drawings as one image, whose sides are whole multiples of a drawing's.

So it too suits the image processors that a single drawing suits.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from spare3d.arrays import Bytes
from spare3d.drawing.styles.style import Stroke
from spare3d.drawing.views import PAGE, THREE_VIEWS
from spare3d.outputs.figures.canvas import Canvas
from spare3d.outputs.figures.dimensions import TYPE
from spare3d.outputs.figures.projection import Arrangement, Labelled, Projection
from spare3d.sources.extents import measure_extents
from spare3d.tasks.question import Question

RULE, LABEL, FOOT = 0.35, 14, 26  # px of the page
SIDES = ("width", "depth", "height")
COLUMNS = ("frame", "recipe")  # that a sheet needs, beside the drawings


class Shown(NamedTuple):
    """One of a prompt's drawings."""

    name: str
    label: str
    place: tuple[int, int]  # its row and column among tiles
    view: str = ""  # if it is one of the given F, T and R, which a sheet aligns

    @property
    def title(self) -> str:
        return self.label[0].upper() + self.label[1:].removesuffix(" drawing")


def composite(
    question: Question, shown: Sequence[Shown], projection: Projection | None = None
) -> Bytes:
    """RGB pixels: a tile for each drawing, or a sheet in `projection` if it has views to align."""
    style, scale = question.style, question.size / PAGE
    if projection and is_sheet(shown):
        return _sheet(question, shown, projection).pixels(scale)
    return tiles({each: style.strokes(question.drawing(each.name)) for each in shown}).pixels(scale)


def is_sheet(shown: Sequence[Shown]) -> bool:
    return any(each.view for each in shown)


def tiles(drawings: Mapping[Shown, list[Stroke]]) -> Canvas:
    """A label lies in a corner of its tile, which no view of a solid in its frame reaches."""
    places = np.array([each.place[::-1] for each in drawings])
    corners = (places - places.min(axis=0)) * PAGE
    canvas = Canvas(*(corners.max(axis=0) + PAGE).tolist())
    for (each, strokes), (x, y) in zip(drawings.items(), corners.tolist(), strict=True):
        canvas.add(strokes, (x, y))
        canvas.frame("tile", x, y, x + PAGE, y + PAGE, RULE)
        canvas.write(each.title, x + 3, y + 9, LABEL, "start")
    return canvas


def _sheet(question: Question, shown: Sequence[Shown], projection: Projection) -> Canvas:
    views = {each.view: question.drawing(each.name) for each in shown if each.view}
    others = [each for each in shown if not each.view]
    cells = [Labelled(each.title, question.drawing(each.name)) for each in others]
    corner = cells.pop(0) if others and others[0].name not in question.statement.options else None
    canvas = Canvas(PAGE * (2 + -(-len(cells) // 2)), 2 * PAGE, question.style)
    area = 0, 0, canvas.width, canvas.height - FOOT
    arranged = Arrangement(projection, area, views, corner, cells)
    arranged.draw(canvas, arranged.fullest, _format_dimensions(question))
    canvas.rule("foot", [(0, area[3]), area[2:]], canvas.thin)
    projection.symbol(canvas, 30, middle := canvas.height - FOOT / 2)
    words = f"{projection.name.capitalize()} projection. Dimensions in mm."
    canvas.write(words, 60, middle, TYPE, "start")
    return canvas


@lru_cache(maxsize=1)  # an export draws a question once for each order of its options
def _format_dimensions(question: Question) -> list[str]:
    """Return the width, depth and height that `question` states, or else those of its solid."""
    if all(question.statement.facts.get(side) == "number" for side in SIDES):
        return [f"{question.given[side]:.10g}" for side in SIDES]
    # A missing view is measured too: it tells a cylinder's side from a planar face.
    views = {
        view: question.drawing(name)
        for name, view in question.views(question.option).items()
        if view in THREE_VIEWS and name in question.given
    }
    extents = measure_extents(question.recipe, question.frame, views, question.option)
    return [extent.format_label() for extent in extents]

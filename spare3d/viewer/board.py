"""A question's tiles for a screen, with the empty margin of their page cut away."""

from base64 import b64encode
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from spare3d.drawing.polylines import UNIT
from spare3d.drawing.styles.style import Stroke
from spare3d.drawing.views import PAGE
from spare3d.outputs.figures.figure import Figure, element
from spare3d.outputs.figures.layout import Tile, answer_tile, given_tiles, option_tiles
from spare3d.tasks.question import Question
from spare3d.viewer.look import Look

MARGIN = 4  # px around the lines
Window = tuple[float, float, float, float]  # x, y, width and height on the page


class Board(NamedTuple):
    givens: list[Tile]
    options: list[Tile]


def window(strokes: Iterable[Stroke], margin: float = MARGIN) -> Window:
    """The least that holds them all, so that they keep one scale and stay in line."""
    points = np.concatenate([stroke.segments for stroke in strokes]).reshape(-1, 2) / UNIT
    low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
    x, y, width, height = np.round([*low, *high - low], 1).tolist()
    return x, y, width, height


def cropped(figure: Figure, shown: Window) -> Figure:
    x, y, width, height = shown
    return Figure(width, height, figure.at(-x, -y))


def png_figure(png: bytes) -> Figure:
    address = f"data:image/png;base64,{b64encode(png).decode()}"
    return Figure(PAGE, PAGE, element("image", href=address, width=PAGE, height=PAGE))


def board(question: Question, look: Look) -> Board:
    """Isometric drawings share one window, and the rest another. Neither depends on the answer."""
    question, statement = question.styled(*look), question.statement
    names = statement.options
    views = {name: view for i in range(len(names) or 1) for name, view in question.views(i).items()}
    given = [name for name in statement.given_drawings if name in question.given]
    windows: dict[str, Window] = {}
    for isometric in (False, True):
        if alike := [name for name in given if views.get(name, "").isdecimal() == isometric]:
            strokes = (question.style.strokes(question.drawing(name)) for name in alike)
            windows |= dict.fromkeys(alike, window(chain.from_iterable(strokes)))

    def fitted(tile: Tile, name: str) -> Tile:
        if name not in windows:
            return tile
        figure = png_figure(question.png(name)) if look.size else tile.figure
        return Tile(tile.label, cropped(figure, windows[name]))

    placed = {panel.place: panel.name for panel in statement.givens}
    return Board(
        [fitted(t, placed.get(divmod(i, 2), "")) for i, t in enumerate(given_tiles(question))],
        [fitted(t, names[i] if names else "") for i, t in enumerate(option_tiles(question))],
    )


def truth_tile(question: Question, look: Look) -> Tile:
    """For a question that has no options."""
    question = question.styled(*look)
    tile, drawn = answer_tile(question), question.statement.true_drawings
    return Tile(tile.label, png_figure(question.png(drawn[0]))) if look.size and drawn else tile

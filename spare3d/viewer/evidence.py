"""Why an option is wrong: a view as it is and as the option implies, with what differs marked."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from spare3d.answers.choice import Witness
from spare3d.answers.reading import LETTERS
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.matching import unmatched
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.svg import path_data
from spare3d.drawing.views import PAGE
from spare3d.outputs.figures.figure import ACCENT, Figure, box, drawing_figure, element
from spare3d.outputs.figures.layout import Tile
from spare3d.sources.library import Library
from spare3d.tasks.counterexamples import draw_witness_views, get_cited_witnesses
from spare3d.tasks.question import Question
from spare3d.tasks.reasons import reasons
from spare3d.viewer.board import cropped, window

MATCH_RADIUS = 1.5  # px of the page, within which a line of the other drawing is the same line
BOX = 14  # px across
HIGHLIGHT = {
    "class_": "highlight",
    "stroke": "#ffe45c",
    "stroke_width": 5,
    "stroke_linecap": "round",
    "stroke_linejoin": "round",
}


class Evidence(NamedTuple):
    option: int
    words: str
    tiles: list[Tile]


def evidence(question: Question, library: Library | None) -> list[Evidence]:
    """Against each wrong option. Without a library, which has the solid, it is in words alone."""
    words = reasons(question)
    return [
        Evidence(
            each.option, words[each.option], _tiles(question, each, library) if library else []
        )
        for each in get_cited_witnesses(question)
    ]


def _tiles(question: Question, witness: Witness, library: Library) -> list[Tile]:
    drawings, letter = draw_witness_views(question, witness, library), LETTERS[witness.option]
    labels = "As given", f"If {letter} were right"
    if witness.view not in question.given:
        labels = "The answer", f"Option {letter}"
    has, lacks = drawings if witness.drawn_in == "answer" else drawings[::-1]
    layers = (has.visible, lacks.visible), (has.hidden, lacks.hidden)
    lacked = np.concatenate(
        [unmatched(own / UNIT, other / UNIT, MATCH_RADIUS) for own, other in layers]
    )
    data = path_data(np.rint(lacked * UNIT).astype(np.int32))
    shown = window(chain(*map(question.style.strokes, drawings)), BOX / 2 + 2)

    def marked(drawing: Drawing) -> Figure:
        band = element(
            "path", d=data, fill="none", opacity=1 if drawing is has else 0.45, **HIGHLIGHT
        )
        lines = drawing_figure(drawing, question.style).markup
        return cropped(Figure(PAGE, PAGE, band + lines + _box(witness)), shown)

    return list(map(Tile, labels, map(marked, drawings)))


def _box(witness: Witness) -> str:
    """Around the middle of the line that the words are about. Format 1 has only a box."""
    x, y, width, height = (*witness.along[2:4], 0, 0) if witness.along else witness.box
    around = x - BOX / 2, y - BOX / 2, width + BOX, height + BOX
    return box(*around, ACCENT, fill_opacity=0.15, rx=2, stroke=ACCENT, class_="witness")

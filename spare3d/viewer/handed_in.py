"""What a run handed in, as pictures."""

from typing import NamedTuple

from spare3d.answers import Cloud, Image, SolidAnswer
from spare3d.answers.cloud import as_cloud
from spare3d.answers.solid.grading import GradingResult
from spare3d.answers.solid.words import in_words
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.styles.style import Stroke
from spare3d.drawing.svg import path_data
from spare3d.drawing.views import PAGE, VIEWS
from spare3d.evaluation.score.grading import Result
from spare3d.outputs.figures.cloud import cloud_figure
from spare3d.outputs.figures.figure import Figure, element
from spare3d.outputs.figures.layout import Tile
from spare3d.outputs.figures.marked import LEGEND, marked_strokes
from spare3d.tasks.question import Question
from spare3d.tasks.statement import ISOMETRIC, THREE_PANELS
from spare3d.viewer.board import cropped, png_figure, window
from spare3d.viewer.failures import FAILURES, cause_of


class HandedIn(NamedTuple):
    tile: Tile | None = None  # a drawing or a cloud
    views: tuple[Tile, ...] = ()  # a solid's, each over the given one
    legend: str = ""
    words: str = ""


def handed_in(question: Question, result: Result) -> HandedIn:
    kind, given = question.statement.answer, result.prediction
    try:
        if given and isinstance(kind, Image):
            return HandedIn(Tile("Its drawing", png_figure(given.load())))
        if given and isinstance(kind, Cloud):
            points = as_cloud(given.load(), given.place)
            figure = cloud_figure(points, VIEWS[ISOMETRIC.view])
            return HandedIn(Tile(f"Its {len(points):,} points", figure))
        if given and isinstance(kind, SolidAnswer) and not result.reason:
            return _overlaid(kind.verdict(given.load(), question.truth[kind.key], given.place))
    except FAILURES as failure:  # its file has changed since it was graded
        return HandedIn(words=f"It cannot be shown: {cause_of(failure)}")
    return HandedIn(words=result.reason and f"It is invalid: {result.reason}.")


def _overlaid(verdict: GradingResult) -> HandedIn:
    strokes = {panel.name: marked_strokes(verdict.views[panel.view]) for panel in THREE_PANELS}
    shown = window(stroke for own in strokes.values() for stroke in own)
    views = (Tile(name.capitalize(), cropped(_figure(own), shown)) for name, own in strokes.items())
    return HandedIn(None, tuple(views), LEGEND, in_words(verdict))


def _figure(strokes: list[Stroke]) -> Figure:
    paths = (
        element("path", d=path_data(lines), class_=name, stroke=colour, stroke_width=width / UNIT)
        for name, lines, width, colour in strokes
    )
    return Figure(PAGE, PAGE, element("g", "".join(paths), fill="none", stroke_linecap="round"))

"""A question as an engineer expects it: top over front, right beside front, then the options.

Pages, sheets and notebooks all arrange the same tiles.
"""

from typing import NamedTuple

from spare3d.answers import Choice, Cloud, Worded
from spare3d.answers.choice import Witness
from spare3d.answers.reading import LETTERS
from spare3d.drawing.views import PAGE, VIEWS
from spare3d.outputs.figures.cloud import MOST_DOTS, cloud_figure
from spare3d.outputs.figures.figure import (
    INK,
    MUTED,
    RIGHT,
    RULE,
    Figure,
    badge,
    box,
    drawing_figure,
    element,
    grid,
    stack,
    text,
)
from spare3d.outputs.figures.poses import poses_figure
from spare3d.tasks.question import Question
from spare3d.tasks.statement import ISOMETRIC

# No red, which is a hidden line.
OPTION_COLOURS = (
    "#2456d6",
    "#c76a00",
    "#9333ea",
    "#0b87a1",
    "#be185d",
    "#4d7c0f",
    "#57534e",
    "#a16207",
)
GAP, AISLE = 8, 28
BLOCK = 2 * PAGE + GAP
WIDTH = 2 * BLOCK + AISLE


class Tile(NamedTuple):
    label: str
    figure: Figure


def witness_mark(witness: Witness) -> str:
    """Its box. Each option's letter takes another corner, since boxes often coincide."""
    x, y, width, height = witness.box
    x, y, width, height = x - 4, y - 4, width + 8, height + 8
    colour, (below, after) = OPTION_COLOURS[witness.option], divmod(witness.option % 4, 2)
    outline = box(x, y, width, height, colour, fill_opacity=0.13, stroke=colour, rx=3)
    corner = x + (width + 3 if after else -3), y + (height + 3 if below else -3)
    letter = badge(LETTERS[witness.option], *corner, 6.5, colour)
    return element("g", outline + letter, class_="witness")


def _drawn(question: Question, name: str, witnesses: bool) -> Figure:
    """A witness is marked on its view if that is given, and else on the distractor."""
    options = question.statement.options
    marks = [
        witness_mark(witness)
        for witness in (witnesses and question.witnesses) or ()
        if name == (witness.view if witness.view in question.given else options[witness.option])
    ]
    return drawing_figure(question.drawing(name), question.style).under(*marks)


def _worded(words: str, size: float, fill: str = INK) -> Figure:
    return Figure(PAGE, PAGE, text(words, PAGE / 2, PAGE / 2, size, fill, "middle"))


def _poses(question: Question, option: int = 0) -> list[int]:
    return [int(view) for view in question.views(option).values() if view.isdecimal()]


def given_tiles(question: Question, witnesses: bool = False) -> list[Tile]:
    """Rows of two. If the question names a pose, a free corner shows where it is."""
    tiles = {}
    for panel in question.statement.givens:
        given = panel.name in question.given
        figure = _drawn(question, panel.name, witnesses) if given else _worded("?", 64, RULE)
        tiles[panel.place] = Tile(
            panel.label.removesuffix(" view").removesuffix(" drawing").capitalize(), figure
        )
    if ISOMETRIC.place not in tiles and (poses := _poses(question)[:1]):
        tiles[ISOMETRIC.place] = Tile(f"Pose {poses[0]}", poses_figure(poses))
    rows, nothing = range(max(max(tiles)[0] + 1, 2)), Tile("", Figure(PAGE, PAGE))
    return [tiles.get((row, column), nothing) for row in rows for column in (0, 1)]


def option_tiles(question: Question, witnesses: bool = False) -> list[Tile]:
    """None unless it is a choice."""
    kind, options = question.statement.answer, question.statement.options
    if options or not isinstance(kind, Choice):
        return [Tile("", _drawn(question, name, witnesses)) for name in options]
    poses = [_poses(question, option) for option in range(kind.count)]
    return [
        Tile(words, poses_figure(own)) if poses.count(own) == 1 else Tile("", _worded(words, 18))
        for words, own in zip(kind.options(question.given), poses, strict=True)
    ]


def answer_tile(question: Question, most_points: int = MOST_DOTS) -> Tile:
    kind = question.statement.answer
    if isinstance(kind, Choice):
        return option_tiles(question)[question.option]
    for name in question.statement.true_drawings:
        return Tile(name.replace("_", " ").capitalize(), _drawn(question, name, False))
    if isinstance(kind, Cloud):
        points = question.truth[kind.column]
        return Tile(
            f"{len(points):,} points", cloud_figure(points, VIEWS[ISOMETRIC.view], most_points)
        )
    assert isinstance(kind, Worded)
    return Tile("Answer", _worded(kind.worded(question.answer), 32))


def blank_tile(question: Question) -> Tile:
    """Room for an answer: isometric dot paper, if it is to be drawn."""
    if not question.statement.answer.shows_solid:
        return Tile("Answer", Figure(PAGE, PAGE))
    dots = (
        f"M{5.6 + column * 8.58:.1f} {6 + 9.9 * row + 4.95 * (column % 2):.1f}h.01"
        for column in range(23)
        for row in range(20 - column % 2)
    )
    pen = {"stroke": "#b4bdcb", "stroke_width": 0.9, "stroke_linecap": "round"}
    return Tile("", Figure(PAGE, PAGE, element("path", d="".join(dots), **pen)))


def framed(tile: Tile, side: float = PAGE, letter: str = "", right: bool = False) -> Figure:
    if not tile.figure.markup and not tile.label:
        return Figure(side, side)
    edge = {"stroke": RIGHT if right else RULE, "stroke_width": 2.5 if right else 1, "rx": 6}
    parts = [tile.figure.at(0, 0, side / PAGE), box(0, 0, side, side, "none", **edge)]
    if letter:
        fill, ink = (RIGHT, "white") if right else ("#e9edf3", INK)
        parts.append(badge(letter, 17, 17, 11, fill, ink))
    if tile.label:
        parts.append(text(tile.label, 34 if letter else 10, 17, 12.5, MUTED))
    return Figure(side, side, "".join(parts))


def tiles_figure(
    question: Question, answer: bool = True, witnesses: bool = False, most_points: int = MOST_DOTS
) -> Figure:
    """The drawings alone."""
    given = grid([framed(tile) for tile in given_tiles(question, witnesses)], 2, GAP)
    options = [
        framed(tile, PAGE, LETTERS[i], answer and i == question.answer)
        for i, tile in enumerate(option_tiles(question, witnesses))
    ]
    if options:
        return grid([given, grid(options, 2, GAP)], 2, AISLE)
    wanted = answer_tile(question, most_points) if answer else blank_tile(question)
    return grid([given, framed(wanted, BLOCK, right=answer)], 2, AISLE)


def caption(question: Question) -> str:
    difficulty = "" if question.difficulty is None else f" · difficulty {question.difficulty:.2f}"
    return f"{question.task} · {question.split} · {question.digits}{difficulty}"


def heading(title: str, note: str = "") -> Figure:
    size = min(18, round(WIDTH / (0.6 * len(title)), 1))
    lines = text(title, 0, 10, size, bold=True) + (note and text(note, 0, 33, 12.5, MUTED))
    return Figure(WIDTH, 42 if note else 22, lines)


def question_figure(question: Question, answer: bool = True, witnesses: bool = False) -> Figure:
    """One question under its heading, with its answer marked in green unless told otherwise."""
    parts = [
        heading(question.heading, caption(question)),
        tiles_figure(question, answer, witnesses),
    ]
    return stack(parts, 10).padded(16)

"""Questions set on sheets of paper."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from spare3d.answers import Choice, Number
from spare3d.drawing.styles import Style
from spare3d.drawing.views import PAGE
from spare3d.outputs.figures.figure import INK, MUTED, RULE, Figure, box, grid, stack, text
from spare3d.outputs.figures.layout import (
    BLOCK,
    WIDTH,
    answer_tile,
    framed,
    heading,
    question_figure,
    tiles_figure,
)
from spare3d.outputs.figures.poses import poses_figure
from spare3d.tasks.question import Question

Paper = tuple[float, float]
PAPERS: dict[str, Paper] = {"a4": (793.7, 1122.5), "letter": (816, 1056)}  # at 96 to the inch
MARGIN = 48
KEY_COLUMNS, KEY_ROWS = 5, 6
_EXAM_HEIGHT = 3 * (BLOCK + 52) + 2 * 30

_INSTRUCTIONS = (
    "Each question is about one solid, seen from the top, front and right.",
    "{visible} lines are edges that can be seen from that side.",
    "{hidden} lines, which are thinner, are hidden behind the surface.",
    "",
    "An isometric drawing shows the solid from one of eight poses.",
    "Poses 1 to 4 are above it, and 5 to 8 below. In the picture, F, T",
    "and R are the faces that the front, top and right views look at.",
    "",
    "Where there are options, exactly one is right. Circle its letter.",
)


def contact_pages(
    questions: Iterable[Question], paper: Paper, name: str, witnesses: bool
) -> Iterator[Figure]:
    figures = (question_figure(question, witnesses=witnesses) for question in questions)
    for number, some in enumerate(_batches(figures, 10), 1):
        room = Figure(2 * some[0].width, 5 * max(each.height for each in some))
        yield _page(room.under(grid(some, 2, 0).markup), paper, name, str(number))


def exam_pages(
    questions: Iterable[Question], paper: Paper, name: str, style: Style
) -> Iterator[Figure]:
    """Instructions and numbered questions, and then the key on pages of its own."""
    key: list[Figure] = []

    def numbered() -> Iterator[Figure]:
        for number, question in enumerate(questions, 1):
            key.append(_key_entry(number, question))
            title = heading(f"{number}.  {question.heading}", question.statement.hint)
            yield stack([title, tiles_figure(question, answer=False)], 10)

    for number, some in enumerate(_batches(chain([_instructions(style)], numbered()), 3), 1):
        content = stack(some, 30)
        room = Figure(WIDTH, max(_EXAM_HEIGHT, content.height), content.markup)
        yield _page(room, paper, name, str(number))
    for number, some in enumerate(_batches(key, KEY_COLUMNS * KEY_ROWS), 1):
        entries = grid(some, KEY_COLUMNS, 14)
        room = Figure(KEY_COLUMNS * (PAGE + 14) - 14, KEY_ROWS * (some[0].height + 14) + 44)
        content = room.under(text("Answer key", 0, 14, 28, bold=True), entries.at(0, 52))
        yield _page(content, paper, name, f"Key {number}")


def tile_scale(paper: Paper) -> float:
    """The scale at which a test's page shows its drawings."""
    return _scale(Figure(WIDTH, _EXAM_HEIGHT), paper)


def _scale(content: Figure, paper: Paper) -> float:
    return min((paper[0] - 2 * MARGIN) / content.width, (paper[1] - 2 * MARGIN) / content.height)


def _instructions(style: Style) -> Figure:
    words = {"visible": style.visible.capitalize(), "hidden": style.hidden.capitalize()}
    lines = [text(t.format(**words), 0, 190 + 24 * i, 15.5) for i, t in enumerate(_INSTRUCTIONS)]
    blanks = [
        text(label, x, 104, 15.5, MUTED) + box(x + 56, 114, length, 1, INK)
        for label, x, length in (("Name", 0, 440), ("Date", 540, WIDTH - 596))
    ]
    title = text("Spatial reasoning test", 0, 24, 34, bold=True)
    poses = poses_figure().at(WIDTH - 1.45 * PAGE, 132, 1.45)
    rule = box(0, BLOCK + 28, WIDTH, 1, RULE)
    return Figure(WIDTH, BLOCK + 32, "".join([title, *blanks, poses, *lines, rule]))


def _key_entry(number: int, question: Question) -> Figure:
    kind = question.statement.answer
    letter = kind.worded(question.answer) if isinstance(kind, Choice | Number) else ""
    label = text(f"{number}.  {letter}", 0, 10, 18, bold=True)
    label += text(question.digits, PAGE, 10, 12.5, MUTED, "end")
    return stack([Figure(PAGE, 22, label), framed(answer_tile(question))], 4)


def _page(content: Figure, paper: Paper, name: str, number: str) -> Figure:
    (width, height), scale = paper, _scale(content, paper)
    left, foot = (width - scale * content.width) / 2, height - MARGIN / 2 - 4
    footer = text(name, left, foot, 9, MUTED) + text(number, width - left, foot, 9, MUTED, "end")
    return Figure(width, height, content.at(left, MARGIN - 6, scale) + footer).padded(0)


def _batches(figures: Iterable[Figure], size: int) -> Iterator[list[Figure]]:
    remaining = iter(figures)
    while batch := list(islice(remaining, size)):
        yield batch

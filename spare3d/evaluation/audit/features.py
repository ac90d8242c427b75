"""What the audit's probes see of a choice task: never the recipe, the frame or a witness."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from spare3d.answers import Choice
from spare3d.arrays import Bools, Bytes, Floats, Ints
from spare3d.compiled import kernel
from spare3d.drawing.picture import Picture
from spare3d.drawing.styles import PAPER
from spare3d.evaluation.clustering import get_solid_id
from spare3d.outputs.release.files import ShardFile
from spare3d.tasks.question import Question

GRID = 10
DIRECTIONS = 12  # 15° each, centred on the horizontal
BENDS = (2.0, 6.0, 14.0, 35.0)  # degrees between two segments, at the edges of the bins
BAG = 1 + DIRECTIONS + len(BENDS)  # numbers for each colour


class Features(NamedTuple):
    """N questions. Each has W drawings that a blind solver lacks, and S that it sees."""

    ids: Ints  # (N,)
    families: Ints  # (N,) strings
    solid_ids: Ints  # (N,) strings
    answers: Ints  # (N,)
    asked: Ints  # (N,) strings: the given facts
    poses: Ints  # (N, options) the pose that each option would make the seen drawings from, or 0
    withheld_sizes: Floats  # (N, W, 2) bytes of PNG and of SVG; 1 for a drawing that is left out
    withheld_bags: Floats  # (N, W, 2 × BAG) ink, its directions and its bends, in each colour
    sizes: Floats  # (N, S, 2); the options come last
    bags: Floats  # (N, S, 2 × BAG)
    grids: Floats  # (N, S, 2 × GRID²) black and hidden ink in each cell
    has_options: Bools  # (N,) whether the options are drawings

    @classmethod
    def joined(cls, parts: Iterable["Features"]) -> "Features":
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


def read_features(file: ShardFile) -> Features:
    statement, rows = file.statement, []
    assert isinstance(statement.answer, Choice)
    seen = [name for name in statement.given_drawings if name not in statement.withheld]
    for question in file.questions():
        views = map(question.views, range(statement.answer.count))
        poses = ([int(v[name]) for name in seen if v.get(name, "").isdecimal()] for v in views)
        rows.append(
            (
                *(int(question.digits), question.family, get_solid_id(question)),
                *(question.answer, repr(question.facts)),
                [[*each, 0][0] for each in poses],
                *_sizes_and_bags(question, statement.withheld),
                *_sizes_and_bags(question, seen),
                np.reshape([_inks(question.picture(name)) for name in seen], (-1, 2 * GRID**2)),
                bool(statement.options),
            )
        )
    return Features._make(map(np.array, zip(*rows, strict=True)))


def _sizes_and_bags(question: Question, names: Sequence[str]) -> tuple[Floats, Floats]:
    sizes, bags = np.ones((len(names), 2)), np.zeros((len(names), 2 * BAG), np.float32)
    for i, name in enumerate(names):
        if name in question.given:
            drawing = question.drawing(name)
            sizes[i] = len(question.png(name)), len(question.svg(name))
            bags[i, :BAG], bags[i, BAG:] = _bag(drawing.visible), _bag(drawing.hidden)
    return sizes, bags


def _inks(picture: Picture) -> Floats:
    """Where a style has no red, its hidden lines can still be told, so a probe is given them."""
    grid = _ink_grid(picture.pixels())
    if picture.style != PAPER:
        grid[GRID**2 :] = _ink_grid(picture.styled(PAPER).pixels())[GRID**2 :]
    return grid


@kernel
def _ink_grid(pixels: Bytes) -> Floats:
    size, grid = len(pixels), np.zeros((2, GRID, GRID), np.float32)
    for y in range(size):
        for x in range(size):
            if pixels[y, x, 1] < 255:
                red, green = np.int64(pixels[y, x, 0]), np.int64(pixels[y, x, 1])
                grid[0, y * GRID // size, x * GRID // size] += 255 - red
                grid[1, y * GRID // size, x * GRID // size] += red - green
    return grid.ravel() / np.float32(255)


@kernel
def _bag(segments: Ints) -> Floats:
    """Length of line, the same by direction, and counts of bends by angle. Places are lost."""
    bag, previous = np.zeros(BAG, np.float32), 0.0
    for i in range(len(segments)):
        dx, dy = float(segments[i, 2] - segments[i, 0]), float(segments[i, 3] - segments[i, 1])
        length, heading = np.hypot(dx, dy), np.degrees(np.arctan2(dy, dx))
        bag[0] += length
        bag[1 + int(np.rint(heading * DIRECTIONS / 180)) % DIRECTIONS] += length
        if i and segments[i, 0] == segments[i - 1, 2] and segments[i, 1] == segments[i - 1, 3]:
            bend, kind = abs((heading - previous + 180) % 360 - 180), 0
            for edge in BENDS:
                kind += bend >= edge
            if kind:
                bag[DIRECTIONS + kind] += 1
        previous = heading
    return bag

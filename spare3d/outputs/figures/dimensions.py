"""The lines and the text of an overall dimension, after ISO 129."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from spare3d.arrays import Floats, Ints
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.marks import arrowhead
from spare3d.drawing.polylines import UNIT
from spare3d.outputs.figures.canvas import Canvas, Words
from spare3d.outputs.figures.figure import estimate_text_width

# All in px.
TYPE, ARROW, STANDOFF, CLEAR, BEYOND = 10, 7, 21, 2, 4
TEXT_OFFSET = 0.65 * TYPE  # from a line to the middle of the text above it
TEXT_CLEARANCE = 1.5
ROOM = STANDOFF + TYPE + 2  # that a dimension takes beside its view
# For each axis of the solid, the views that show it and the page's axis there, the better first.
SHOWN_IN = ((("f", 0), ("t", 0)), (("r", 0), ("t", 1)), (("f", 1), ("r", 1)))


def segments_of(drawing: Drawing) -> Ints:
    return np.concatenate([drawing.visible, drawing.hidden])


class Dimension(NamedTuple):
    """The overall size of a view along one axis of the page."""

    text: str
    points: Floats  # (N, 2) the ends of the view's lines
    view_box: Floats  # (2, 2) corners of the box around the view, with its marks
    axis: int
    side: int  # ±1: the side of `view_box` that it lies on, along the other axis
    outward: int  # ±1: the end, away from the other views, past which a long text goes

    @property
    def level(self) -> float:
        """The coordinate of its dimension line on the other axis."""
        return float(self.view_box[int(self.side > 0), 1 - self.axis] + self.side * STANDOFF)

    @property
    def span(self) -> tuple[float, float]:
        coordinates = self.points[:, self.axis]
        return float(coordinates.min()), float(coordinates.max())

    def get_position(self, along: float, across: float) -> Floats:
        return np.array((across, along) if self.axis else (along, across))


type Box = tuple[float, float, float, float]  # left, top, right and bottom


class _Placement(NamedTuple):
    words: Words
    leader: Box | None = None  # the dimension line, continued under a text outside it


def draw_dimensions(canvas: Canvas, dimensions: Sequence[Dimension], area: Floats) -> None:
    """Draw `dimensions`, each with its text clear of all else and within the (2, 2) `area`."""
    for dimension in dimensions:
        ends = np.clip(_list_line_ends(dimension, canvas.thin), area[0] + 0.5, area[1] - 0.5)
        canvas.rule("dimension", ends, canvas.thin)
    lines = np.concatenate([stroke.segments for stroke in canvas.strokes]) / UNIT
    text_boxes = np.reshape([words.estimate_box() for words in canvas.lettering], (-1, 4))
    obstacles = np.vstack([lines, text_boxes])
    is_clear = partial(_is_clear, obstacles=obstacles, texts=text_boxes, area=area)
    candidates = [_list_placements(dimension) for dimension in dimensions]
    preferred = [placements[0] for placements in candidates]
    for words, leader in _choose_placements(candidates, is_clear) or preferred:
        if leader:
            canvas.rule("dimension", leader, canvas.thin)
        canvas.lettering.append(words)


def _choose_placements(
    candidates: Sequence[list[_Placement]],
    is_clear: Callable[[_Placement], bool],
    selected: tuple[_Placement, ...] = (),
) -> tuple[_Placement, ...]:
    """Extend `selected` by a clear placement from each list, with no collision; or return ()."""
    if not candidates:
        return selected
    for placement in candidates[0]:
        if any(_collide(placement, other) for other in selected) or not is_clear(placement):
            continue
        if complete := _choose_placements(candidates[1:], is_clear, (*selected, placement)):
            return complete
    return ()


def _list_line_ends(dimension: Dimension, pen_width: float) -> list[Floats]:
    """Return the (2,) ends of its dimension line, extension lines and arrowheads, in pairs."""
    _, points, _, axis, side, _ = dimension
    (low, high), level, get_position = dimension.span, dimension.level, dimension.get_position
    inward = 1 if high - low > 2.5 * ARROW else -1  # too short a line has its arrowheads outside
    tail = 2 * ARROW * (inward < 0)
    ends = [get_position(low - tail, level), get_position(high + tail, level)]
    for end, direction in ((low, -1), (high, 1)):
        # An extension line starts at the solid, which need not reach the corner of its box.
        foot = side * float((side * points[np.abs(points[:, axis] - end) < 0.04, 1 - axis]).max())
        ends += [get_position(end, foot + side * CLEAR), get_position(end, level + side * BEYOND)]
        tip, heading = get_position(end, level), get_position(direction * inward, 0)
        ends += [*arrowhead(tip, heading, ARROW, 18, pen_width)]
    return ends


def _list_placements(dimension: Dimension) -> list[_Placement]:
    """Return the positions for its text, the best first.

    They are between the extension lines, past either end, beyond the extension lines' tips, and
    farther past either end.
    """
    (low, high), level, outward = dimension.span, dimension.level, dimension.outward
    middle, width = (low + high) / 2, TYPE * estimate_text_width(dimension.text)

    def create_words(along: float, across: float) -> Words:
        x, y = (across, along) if dimension.axis else (along, across)
        return Words(dimension.text, x, y, TYPE, upright=not dimension.axis)

    def place_outside(direction: int, distance: float) -> _Placement:
        end = high if direction > 0 else low
        start, stop = sorted((end, end + direction * (distance + width)))
        leader = (level, start, level, stop) if dimension.axis else (start, level, stop, level)
        center = end + direction * (distance + width / 2)
        return _Placement(create_words(center, level - TEXT_OFFSET), leader)

    fits = width + 2 * TEXT_CLEARANCE < high - low
    beyond = level + dimension.side * (BEYOND + TEXT_OFFSET)
    return [
        *([_Placement(create_words(middle, level - TEXT_OFFSET))] if fits else []),
        *(place_outside(direction, ARROW + 2) for direction in (outward, -outward)),
        *(_Placement(create_words(middle + k * outward * width / 2, beyond)) for k in (0, 1, -1)),
        *(place_outside(sign * outward, k * ROOM) for k in (1, 2) for sign in (1, -1)),
    ]


def _is_clear(placement: _Placement, obstacles: Floats, texts: Floats, area: Floats) -> bool:
    """Return whether its text is in `area` and avoids `obstacles`, and its leader `texts`."""
    box = placement.words.estimate_box()
    if (box[:2] < area[0]).any() or (box[2:] > area[1]).any() or _overlaps_any(box, obstacles):
        return False
    return not (placement.leader and _overlaps_any(placement.leader, texts))


def _collide(first: _Placement, second: _Placement) -> bool:
    first_box, second_box = first.words.estimate_box(), second.words.estimate_box()
    pairs = (first_box, second_box), (first_box, second.leader), (second_box, first.leader)
    return any(other and _overlaps(box, other) for box, other in pairs)


def _overlaps(box: Box, other: Box) -> bool:
    gap = max(other[0] - box[2], box[0] - other[2], other[1] - box[3], box[1] - other[3])
    return gap < TEXT_CLEARANCE


def _overlaps_any(box: Box, others: Floats) -> bool:
    """Return whether `box` nears the box around any of the (N, 4) pairs of points."""
    low, high = np.minimum(others[:, :2], others[:, 2:]), np.maximum(others[:, :2], others[:, 2:])
    gaps = np.maximum(low - box[2:], box[:2] - high)
    return bool((np.maximum(gaps[:, 0], gaps[:, 1]) < TEXT_CLEARANCE).any())

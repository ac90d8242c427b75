"""F, T and R in line with each other, after ISO 5456, with other drawings at the same scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spare3d.arrays import Bools, Floats
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.marks import chain_line
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.section import OVERHANG
from spare3d.drawing.views import PAGE, THREE_VIEWS, VIEWS
from spare3d.errors import unknown
from spare3d.outputs.figures.canvas import Canvas, box_around
from spare3d.outputs.figures.dimensions import (
    ROOM,
    SHOWN_IN,
    TYPE,
    Dimension,
    draw_dimensions,
    segments_of,
)

# All in px.
MARGIN, GAP, WIDEST_GAP, LABEL, SYMBOL = 8, 26, 60, 18, 14
PLANE_MARKS = 12  # how far a cutting plane's arrows may reach past its ends


class Projection(NamedTuple):
    name: str
    side: int  # 1 if each view lies on the side that it is seen from, and -1 if opposite
    places: str

    def symbol(self, canvas: Canvas, x: float, y: float) -> None:
        """A cone with its tip cut off and pointing left, beside its view from the left."""
        radius, cone = SYMBOL / 2, x + self.side * SYMBOL * 0.7
        circles, turn = 2 * x - cone, np.linspace(0, 2 * np.pi, 40, endpoint=False)
        corners = np.array([(-1, -0.5), (1, -1), (1, 1), (-1, 0.5)])
        canvas.outline("symbol", corners * radius + (cone, y), 0.8 * canvas.thick)
        for each in (radius, radius / 2):
            ring = np.column_stack([np.cos(turn), np.sin(turn)]) * each + (circles, y)
            canvas.outline("symbol", ring, 0.8 * canvas.thick)
        ends = np.array([(x - 1.4 * SYMBOL, y), (x + 1.4 * SYMBOL, y)])
        upright = [(circles, y - 1.4 * radius), (circles, y + 1.4 * radius)]
        axis = chain_line(ends[0], ends[1], (15, 1.8, 0.1, 1.8))
        canvas.rule("symbol", [*axis, *upright], 0.8 * canvas.thin)


THIRD_ANGLE = Projection(
    "third-angle", 1, "The top view is above the front view, and the right view is to its right."
)
FIRST_ANGLE = Projection(
    "first-angle", -1, "The top view is below the front view, and the right view is to its left."
)
PROJECTIONS = {each.name: each for each in (THIRD_ANGLE, FIRST_ANGLE)}


def projection_named(typed: str) -> Projection:
    word = str(typed).strip().lower().removesuffix("angle").rstrip(" _-")
    name = {"1": "first", "1st": "first", "3": "third", "3rd": "third"}.get(word, word) + "-angle"
    if name not in PROJECTIONS:
        raise unknown("projection", typed, PROJECTIONS)
    return PROJECTIONS[name]


class Labelled(NamedTuple):
    label: str
    lines: Drawing


@dataclass(frozen=True)
class Arrangement:
    """Every cell shows the same part of the page, so that none can be told by its crop or scale."""

    projection: Projection
    area: tuple[float, float, float, float]  # left, top, right and bottom
    views: Mapping[str, Drawing]  # one or more of F, T and R
    corner: Labelled | None = None  # in the corner that they leave free
    cells: Sequence[Labelled] = ()  # to their right, in up to two rows

    @cached_property
    def _solid(self) -> Floats:
        """(2, 3): the box around the solid, in px from the frame's centre."""
        seen = [
            (_window([lines]) - PAGE / 2) @ VIEWS[v].axes[:2] for v, lines in self.views.items()
        ]
        shown = np.repeat([VIEWS[view].axes[2] == 0 for view in self.views], 2, axis=0)
        corners = np.ma.array(np.vstack(seen), mask=~shown)
        return np.array([corners.min(axis=0).filled(0), corners.max(axis=0).filled(0)])

    @cached_property
    def _marked(self) -> Bools:
        """Whether a cutting plane runs out of its view across the page, and down it."""
        beyond = np.zeros(2, bool)
        for lines in self.views.values():
            if len(lines.plane):
                (low, high), ends = _window([lines]), box_around([lines.plane])
                beyond |= (ends[0] < low + OVERHANG) | (ends[1] > high - OVERHANG)
        return beyond

    @cached_property
    def _grid(self) -> Floats:
        """How many columns and rows of cells there are."""
        return np.array([-(-len(self.cells) // 2), min(len(self.cells), 2)])

    @cached_property
    def _needs(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Each a width and a height: of the views, which grow and do not; and of a cell, alike."""
        width, depth, height = self._solid[1] - self._solid[0]
        corner = np.ptp(_window([self.corner.lines]), axis=0) if self.corner else np.zeros(2)
        # A plane's marks may lie on either side of the view that has them.
        sides = 3 * self._marked
        growing = np.array([width, height]) + np.maximum(corner, depth) + sides * OVERHANG
        fixed = np.array([0, LABEL * bool(self.corner)]) + 2 * MARGIN + ROOM + self._gap
        cell = np.ptp(_window([each.lines for each in self.cells]), axis=0) if self.cells else 0
        room = np.array([0, LABEL]) + 2 * MARGIN
        return growing, fixed + sides * PLANE_MARKS, cell * self._grid, room * self._grid

    @property
    def _gap(self) -> float:
        """Without the front view, dimensions lie between the views, clear of its question mark."""
        return GAP if "f" in self.views else ROOM + 1.5 * TYPE

    @property
    def _size(self) -> Floats:
        return np.subtract(self.area[2:], self.area[:2])

    @property
    def fullest(self) -> float:
        """The zoom at which it fills its area."""
        (views, fixed, cells, room), (width, height) = self._needs, self._size
        across = (width - fixed[0] - room[0]) / (views[0] + cells[0])
        down = min((height - fixed[1]) / views[1], (height - room[1]) / max(cells[1], 1))
        return float(min(across, down))

    def draw(self, canvas: Canvas, zoom: float, overall: Sequence[str]) -> dict[str, Floats]:
        """With that width, depth and height. Returns where the corner of each view's page lies."""
        views, fixed, cells, room = self._needs
        needed = views * zoom + fixed, cells * zoom + room
        own = self._size * (needed[0][0] / (needed[0][0] + needed[1][0]), 1)
        self._draw_cells(canvas, zoom, self.area[0] + own[0])
        origins = self._place_views(canvas, zoom, own, own - needed[0])
        inks = {view: canvas.draw(lines, origins[view], zoom) for view, lines in self.views.items()}
        dimensions = []
        for shown_in, text in zip(SHOWN_IN, overall, strict=True):
            if seen := [(view, axis) for view, axis in shown_in if view in self.views]:
                view, axis = seen[0]
                points = (
                    segments_of(self.views[view]).reshape(-1, 2) * (zoom / UNIT) + origins[view]
                )
                side = self.projection.side * (1 - 2 * axis)  # away from the other views
                # Width and height are measured in line with the front view, and depth beside it.
                outward = side if (view, axis) in SHOWN_IN[1] else -side
                dimensions.append(Dimension(text, points, inks[view], axis, side, outward))
        own_area = np.array([self.area[:2], (self.area[0] + own[0], self.area[3])])
        draw_dimensions(canvas, dimensions, own_area)
        return origins

    def _place_views(
        self, canvas: Canvas, zoom: float, own: Floats, spare: Floats
    ) -> dict[str, Floats]:
        """With the corner's drawing, and a mark for a view that is left out."""
        width, depth, height = (self._solid[1] - self._solid[0]) * zoom
        marks = self._marked * (OVERHANG * zoom + PLANE_MARKS)
        gap = min(self._gap + float(spare.min()) / 3, WIDEST_GAP) + marks
        corner = np.full(2, depth)
        if self.corner:
            window = _window([self.corner.lines]) * zoom
            corner = np.maximum(corner, window[1] - window[0] + (0, LABEL))
        toward = np.array([1, -1]) * self.projection.side  # the other views, from the front one
        half = np.array([width, height]) / 2
        front = self.area[:2] + own / 2 - toward * (gap + corner - ROOM) / 2
        step = toward * (half + gap + depth / 2)
        centres = {"f": front, "t": front + step * (0, 1), "r": front + step * (1, 0)}
        if self.corner:
            x, y = front + toward * (half + gap + corner / 2)
            ink = canvas.draw(self.corner.lines, (x, y + LABEL / 2) - window.mean(axis=0), zoom)
            canvas.write(self.corner.label, x, ink[0, 1] - 0.6 * LABEL, TYPE)
        for view in THREE_VIEWS:
            if view not in self.views:
                canvas.write("?", centres[view][0], centres[view][1], 3 * TYPE)
        middle = self._solid.mean(axis=0)
        return {v: centres[v] - (VIEWS[v].axes[:2] @ middle + PAGE / 2) * zoom for v in self.views}

    def _draw_cells(self, canvas: Canvas, zoom: float, left: float) -> None:
        if not self.cells:
            return
        _, top, right, bottom = self.area
        cell = np.array([right - left, bottom - top]) / self._grid
        middle = _window([each.lines for each in self.cells]).mean(axis=0) * zoom
        for place, (label, lines) in enumerate(self.cells):
            x, y = (left, top) + cell * divmod(place, self._grid[0])[::-1]
            canvas.draw(lines, (x, y + LABEL / 2) + cell / 2 - middle, zoom)
            if len(self.cells) > 1:
                canvas.frame("cell", x, y, x + cell[0], y + cell[1], canvas.thin)
            canvas.write(label, x + 6, y + 0.7 * LABEL, 1.3 * TYPE, "start")


def _window(drawings: Sequence[Drawing]) -> Floats:
    return box_around([segments_of(each) for each in drawings])

"""The lines of one view, and the tolerances within which they match."""

from typing import NamedTuple, Self

import numpy as np

from spare3d.arrays import Floats, Ints
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.matching import length_of, unmatched
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.views import PAGE

# What a model can see: a line may be off by 1.5 px of the 448 px image that it is shown.
PROMPT_SIZE_PX, PROMPT_TOLERANCE_PX = 448, 1.5

# In px of the 200 px page.
TOLERANCE = PROMPT_TOLERANCE_PX * PAGE / PROMPT_SIZE_PX  # for a solved answer
NEAR_MISS_TOLERANCE = 2 * TOLERANCE  # for the dense reward
SAME_LINE_TOLERANCE = 0.05


class LineSet(NamedTuple):
    """(N, 4) segments as x0, y0, x1, y1, in px of the page."""

    visible: Floats
    hidden: Floats

    @classmethod
    def create_empty(cls) -> Self:
        return cls(np.empty((0, 4)), np.empty((0, 4)))

    @classmethod
    def from_drawing(cls, drawing: Drawing) -> Self:
        return cls(drawing.visible / UNIT, drawing.hidden / UNIT)

    @classmethod
    def from_segments(cls, segments: Floats) -> Self:
        """Merge (N, 7) classified segments, as `Subject.pieces` gives, so that none overlap."""
        return cls.from_drawing(Drawing.of(segments))

    def to_drawing(self) -> Drawing:
        return Drawing(_round_segments(self.visible), _round_segments(self.hidden))

    @property
    def length(self) -> float:
        return length_of(self.visible) + length_of(self.hidden)

    def translate(self, x: float, y: float) -> "LineSet":
        if not x and not y:
            return self
        offset = np.array([x, y, x, y])
        return LineSet(self.visible + offset, self.hidden + offset)

    def concatenate(self, other: "LineSet") -> "LineSet":
        return LineSet(*map(np.concatenate, zip(self, other, strict=True)))

    def subtract(self, subset: "LineSet") -> "LineSet":
        """Return these lines without `subset`, which holds parts of them."""
        return LineSet(
            unmatched(self.visible, subset.visible, SAME_LINE_TOLERANCE),
            unmatched(self.hidden, subset.hidden, SAME_LINE_TOLERANCE),
        )

    def find_unmatched(self, other: "LineSet", tolerance: float) -> "LineSet":
        """Return the parts of these lines that have no line of `other` within `tolerance`.

        A visible line needs a visible match. A hidden one may lie under a visible one.
        """
        hidden = unmatched(self.hidden, other.hidden, tolerance)
        return LineSet(
            unmatched(self.visible, other.visible, tolerance),
            unmatched(hidden, other.visible, tolerance),
        )


def _round_segments(segments: Floats) -> Ints:
    """Convert (N, 4) segments to a drawing's integer units, less those that become points."""
    rounded = np.rint(segments * UNIT).clip(0, PAGE * UNIT).astype(np.int32)
    return np.ascontiguousarray(rounded[(rounded[:, :2] != rounded[:, 2:]).any(axis=1)])

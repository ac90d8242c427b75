"""A solid cut by a plane: the cut face's true shape, and the plane as a view shows it."""

from dataclasses import dataclass, replace

import numpy as np

from spare3d.arrays import Floats
from spare3d.drawing.draw import Subject
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.views import PAGE, VIEWS, Frame, View

OVERHANG = 9  # px by which a plane's line runs past the drawing


@dataclass(frozen=True)
class Plane:
    """Square to `view`, and `height` px from the frame's centre toward its viewer."""

    view: View
    height: float

    def heights(self, points: Floats, frame: Frame) -> Floats:
        """How many px each of the (N, 3) points lies before the plane."""
        offsets = (points - frame.centre) @ self.view.axes[2]
        return np.asarray(offsets * (PAGE / frame.side) - self.height)

    def section(self, subject: Subject) -> Drawing:
        """The cut face alone, with nothing that lies behind it."""
        # With y up, so that the solid is not mirrored and stays outside out.
        turn = self.view.axes * [[1], [-1], [1]] * (PAGE / subject.frame.side)
        placed = subject.solid.manifold.transform(
            np.column_stack([turn, -turn @ subject.frame.centre])
        )
        loops = placed.slice(self.height).simplify(0.01).to_polygons()
        edges = np.vstack(
            [np.empty((0, 4)), *(np.hstack([each, np.roll(each, -1, 0)]) for each in loops)]
        )
        edges = edges * (1, -1, 1, -1) + PAGE / 2
        pieces = np.zeros((len(edges), 7))
        pieces[:, [0, 1, 3, 4]] = edges
        cut = np.rint(edges * UNIT).astype(np.int32)
        return replace(Drawing.of(pieces), cut=cut[(cut[:, :2] != cut[:, 2:]).any(axis=1)])

    def marked(self, subject: Subject, name: str) -> Drawing:
        """The subject's front, top or right view, which must see the plane edge-on."""
        page, frame = VIEWS[name].axes[:2], subject.frame
        box = np.sort(
            np.subtract(subject.solid.bounds, frame.centre) @ page.T * (PAGE / frame.side), 0
        )
        toward = page @ self.view.axes[2]
        along, middle = np.array([-toward[1], toward[0]]), self.height * toward
        moves = np.abs(along) > 1e-9
        # Where the line enters and leaves the box, grown by the overhang.
        crossings = np.sort(
            (box + np.array([[-OVERHANG], [OVERHANG]]) - middle)[:, moves] / along[moves], 0
        )
        ends = PAGE / 2 + middle + np.outer([crossings[0].max(), crossings[1].min()], along)
        return replace(subject[name], plane=np.rint(ends * UNIT).astype(np.int32).reshape(1, 4))

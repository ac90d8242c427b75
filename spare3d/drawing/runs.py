"""One line to point at, of those that one drawing has and another lacks."""

import numpy as np

from spare3d.arrays import Bits, Bools, Floats, Ints
from spare3d.compiled import inlined, kernel
from spare3d.drawing.compare import HIDDEN, MARGIN, NEAR, ONE, VISIBLE
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.polylines import UNIT

Box = tuple[int, int, int, int]  # x, y, width and height in px
CORNER = 0.85  # the cosine of a turn at which one line ends and the next begins


@inlined
def _is_set(maps: Bits, plane: int, x: int, y: int) -> bool:
    return bool(maps[plane, x + MARGIN >> 6, y + MARGIN] >> np.uint64(x + MARGIN & 63) & ONE)


@kernel
def _longest_run(
    segments: Ints, colour: int, own: Bits, other: Bits, box: Box
) -> tuple[int, Floats]:
    """How many of the trace's samples the best run has, and its (3, 2) start, middle and end."""
    run, best, most = [(0.0, 0.0)][:0], np.zeros((3, 2)), 0
    counted, last_x, last_y = 0, 0.0, 0.0
    for i in range(len(segments)):
        dx, dy = float(segments[i, 2] - segments[i, 0]), float(segments[i, 3] - segments[i, 1])
        length = np.sqrt(dx * dx + dy * dy)
        joined = segments[i, 0] == segments[i - 1, 2] and segments[i, 1] == segments[i - 1, 3]
        if not joined or dx * last_x + dy * last_y < CORNER * length:
            run.clear()
        last_x, last_y, steps = dx / length, dy / length, int(length) // UNIT + 1
        for step in range(steps):
            share = (step + 0.5) / steps
            at = segments[i, 0] + share * dx, segments[i, 1] + share * dy
            x, y = int(at[0]) // UNIT, int(at[1]) // UNIT
            inside = 0 <= x - box[0] < box[2] and 0 <= y - box[1] < box[3]
            if not inside or _is_set(other, NEAR + colour, x, y):
                run.clear()
                continue
            counted = (counted if len(run) else 0) + _is_set(own, colour, x, y)
            run.append(at)
            if counted > most:
                most = counted
                for row, point in enumerate((run[0], run[len(run) // 2], run[-1])):
                    best[row, 0], best[row, 1] = point
    return most, best


def plainest_line(has: Drawing, lacks: Drawing, box: Box) -> tuple[str, list[float]]:
    """The longest such line in the box: its layer, and x and y of its start, middle and end."""
    found = {
        layer: _longest_run(getattr(has, layer), colour, has.trace, lacks.trace, box)
        for layer, colour in (("visible", VISIBLE), ("hidden", HIDDEN))
    }
    layer = max(found, key=lambda layer: found[layer][0])
    return layer, (np.rint(found[layer][1].ravel()) / UNIT).tolist()


def is_near_visible_line(drawing: Drawing, points: Floats) -> Bools:
    """Return which of the (N, 2) page `points` are within two cells of a visible line."""
    cells = points.astype(int).tolist()
    return np.array([_is_set(drawing.trace, NEAR + VISIBLE, x, y) for x, y in cells])

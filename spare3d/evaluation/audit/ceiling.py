"""A solver with no learning that sees only the PNGs. It shows that the pictures hold the answer.

A point of a line in one drawing lies somewhere along its ray, and there every other drawing must
have ink too. The option that leaves the fewest points with no such place is chosen.
"""

from typing import cast

import numpy as np

from spare3d.answers import Choice
from spare3d.arrays import Bools, Floats, Ints
from spare3d.compiled import kernel
from spare3d.drawing.views import FRAME_RATIO, VIEWS
from spare3d.tasks.question import Question

ON_A_LINE, BY_A_LINE = 150, 235  # such a pixel has less green, whatever the colour of the line
STEP = 1.0  # px along a ray


def unexplained(question: Question) -> list[int] | None:
    """For each option, the pixels of ink left unexplained. None unless all are standard views."""
    green = {name: question.pixels(name)[..., 1] for name in question.names}
    ink = {name: np.argwhere(each < ON_A_LINE) for name, each in green.items()}
    found = []
    for option in range(cast(Choice, question.statement.answer).count):
        views = question.views(option)
        if len(views) < 3 or not set(question.statement.options[option : option + 1]) <= set(views):
            return None
        axes = np.array([VIEWS[view].axes for view in views.values()])
        masks = np.array([green[name] < BY_A_LINE for name in views])
        others = ~np.eye(len(views), dtype=bool)
        found.append(
            sum(
                _stranded(ink[name], axes[rest, :2] @ own.T, masks[rest])
                for name, own, rest in zip(views, axes, others, strict=True)
            )
        )
    return found


@kernel
def _stranded(pixels: Ints, maps: Floats, masks: Bools) -> int:
    """How many of a drawing's (N, 2) pixels, as row and column, find no depth that fits.

    `maps` is (M, 2, 3): from its x, y and depth to x and y in each of the M other drawings.
    """
    size, count = masks.shape[1], 0
    reach, starts = size / FRAME_RATIO * 3**0.5 / 2, np.empty((len(masks), 2))
    step, steps = 0, int(np.ceil(2 * reach / STEP))
    for i in range(len(pixels)):
        x, y = pixels[i, 1] + 0.5 - size / 2, pixels[i, 0] + 0.5 - size / 2
        for other in range(len(masks)):
            for k in range(2):
                starts[other, k] = size / 2 + x * maps[other, k, 0] + y * maps[other, k, 1]
        # A pixel's depth is mostly near its neighbour's, so the search goes round from there.
        step, tried, fits = (step - 2) % steps, 0, 0
        while tried < steps and fits < len(masks):
            depth = step * STEP - reach
            column = starts[fits, 0] + depth * maps[fits, 0, 2]
            row = starts[fits, 1] + depth * maps[fits, 1, 2]
            if 0 <= row < size and 0 <= column < size and masks[fits, int(row), int(column)]:
                fits += 1
            else:
                step, tried, fits = step + 1 if step + 1 < steps else 0, tried + 1, 0
        count += fits < len(masks)
    return count

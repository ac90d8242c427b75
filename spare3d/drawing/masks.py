"""Lines as the pixels that they cover."""

import numpy as np

from spare3d.arrays import Bools
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.views import PAGE


def least_ink(width: float, size: int) -> float:
    """Of 255. A line that straddles two pixels gives each half its width, and both must count."""
    return 255 * min(0.5, 0.75 * width * size / (UNIT * PAGE) / 2)


def near(mask: Bools, reach: float) -> Bools:
    """The pixels within `reach` of one that is set."""
    (height, width), steps, half = mask.shape, int(reach), 0
    padded, found = np.pad(mask, steps), np.zeros_like(mask)
    rows = padded[:, steps : steps + width].copy()
    for down in range(steps, -1, -1):  # the rows of a disc, the shortest first
        while (half + 1) ** 2 + down**2 <= reach**2:
            half += 1
            rows |= padded[:, steps - half :][:, :width] | padded[:, steps + half :][:, :width]
        found |= rows[steps - down :][:height] | rows[steps + down :][:height]
    return found

"""How hard a choice is: how alike its candidates look, once their drawings are blurred.

Every candidate is taken as the answer in turn, so that neither difficulty nor a filter on it tells
which one is. The powers are fitted to the errors of small trained networks.
"""

import math
from collections.abc import Mapping
from functools import cache
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from spare3d.arrays import Bits, Floats
from spare3d.compiled import kernel
from spare3d.drawing.compare import HIDDEN, LEAST_DIFFERENCE, ROWS, VISIBLE, WORDS, count_bits
from spare3d.drawing.drawing import Drawing

if TYPE_CHECKING:
    from spare3d.tasks.gates import Evidence

Against = Mapping[tuple[int, int], "Evidence"]  # option j, were option i the true one

CELL = 16  # px
CELLS = ROWS // CELL
BLUR = (1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16)  # across cells, each way
OPTION_POWER, VIEW_POWER, INK_POWER = -0.6, -0.3, 0.9
USUAL_LURE = 120.0  # the median on CSG, where the options are one solid cut in several ways


def difficulty(options: list[Drawing], against: Against, usual_lure: float) -> float:
    """From 0 to 1, and a half where the distractors lure as much as is usual in their task."""
    blurred = cache(lambda drawing: _blurred(drawing.trace))
    lure = 0.0
    for (i, j), each in against.items():
        if each.view in each.views:  # or else the option is ruled out without the given views
            apart, _ = _apart(blurred(options[i]), blurred(options[j]))
            views_apart, ink = _apart(blurred(each.truth), blurred(each.other))
            lure += apart**OPTION_POWER * views_apart**VIEW_POWER * ink**INK_POWER / len(options)
    return lure**2 / (lure**2 + usual_lure**2)


@kernel
def _blurred(trace: Bits) -> Floats:
    """(CELLS, CELLS) roots of each cell's px of line. Under a root, ink on blank counts most."""
    cells, across = np.zeros((CELLS + 4, CELLS + 4)), np.zeros((CELLS + 4, CELLS))
    for word in range(WORDS):
        for y in range(ROWS):
            bits, x = trace[VISIBLE, word, y] | trace[HIDDEN, word, y], 64 // CELL * word
            while bits:
                cells[2 + y // CELL, 2 + x] += count_bits(bits & np.uint64(2**CELL - 1))
                bits, x = bits >> np.uint64(CELL), x + 1
    for y in range(CELLS + 4):
        for x in range(CELLS):
            for step in range(len(BLUR)):
                across[y, x] += BLUR[step] * cells[y, x + step]
    roots = np.zeros((CELLS, CELLS))
    for y in range(CELLS):
        for x in range(CELLS):
            for step in range(len(BLUR)):
                roots[y, x] += BLUR[step] * across[y + step, x]
            roots[y, x] = math.sqrt(roots[y, x])
    return roots


@kernel
def _apart(first: Floats, second: Floats) -> tuple[float, float]:
    """One more than their squared distance, and their mean px of line."""
    distance, ink = 1.0, 0.0
    for y in range(CELLS):
        for x in range(CELLS):
            distance += (first[y, x] - second[y, x]) ** 2
            ink += (first[y, x] ** 2 + second[y, x] ** 2) / 2
    return distance, ink


def format_1_difficulty(against: Against) -> float:
    """As format 1 stores it: from the length of the least contradiction, and its hidden share."""
    found = []
    for true in {i for i, _ in against}:
        length, hidden = min(each.difference[:2] for (i, _), each in against.items() if i == true)
        plainness = math.log(length / LEAST_DIFFERENCE, 1000 / LEAST_DIFFERENCE)
        found.append((1 - 0.3) * (1 - min(plainness, 1.0)) + 0.3 * (hidden / length))
    return fmean(found)

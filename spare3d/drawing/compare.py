"""Where two drawings differ.

Two drawings differ when at least 20 px of line in one has no line of the same colour within
1.5 px in the other. The measure here is cautious, so that what it passes surely differs:

- A line is sampled once for each px of its longer direction, so a count is at most a length.
- A sample is matched by any sample of the other drawing within two cells, which takes in all that
  lies within 1.5 px and some that lies within 3 or 4.
- A hidden line beside a visible one is not counted, since the visible one may cover it.
"""

from typing import NamedTuple

import numpy as np

from spare3d.arrays import Bits, Ints
from spare3d.compiled import inlined, kernel
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.views import PAGE

LEAST_DIFFERENCE = 20  # px

# A trace is four bit maps of (WORDS, ROWS): the visible and the hidden samples, then the cells
# near each. A margin of cells around the page spares the bounds checks. Kernels read the
# shape from the array, since loops of a known length are unrolled, and then slow to compile.
VISIBLE, HIDDEN, NEAR = 0, 1, 2
MARGIN, WORDS, ROWS = 4, 4, PAGE + 8
ONE, LAST = np.uint64(1), np.uint64(63)
BLOCK = 8  # px; `densest_box` searches in steps of this
SMALLEST_WINDOW = 5  # blocks
AROUND = 11  # px; the side of the square about a sample in which clutter is counted
ANY_CLUTTER = AROUND**2


class Difference(NamedTuple):
    length: int  # px of unmatched line, in whichever drawing has more
    hidden: int  # how much of that is hidden line
    in_first: bool


@inlined
def _mark(maps: Bits, plane: int, x: int, y: int) -> None:
    maps[plane, x + MARGIN >> 6, y + MARGIN] |= ONE << np.uint64(x + MARGIN & 63)


@inlined
def _sample(maps: Bits, colour: int, segments: Ints) -> None:
    """Mark where each segment crosses the middle of a cell, and, as near only, its ends."""
    for i in range(len(segments)):
        _mark(maps, NEAR + colour, segments[i, 0] // UNIT, segments[i, 1] // UNIT)
        _mark(maps, NEAR + colour, segments[i, 2] // UNIT, segments[i, 3] // UNIT)
        steep = int(abs(segments[i, 3] - segments[i, 1]) > abs(segments[i, 2] - segments[i, 0]))
        a0, a1, b0 = segments[i, steep], segments[i, 2 + steep], segments[i, 1 - steep]
        slope = (segments[i, 3 - steep] - b0) / (a1 - a0)
        for a in range((min(a0, a1) + UNIT // 2) // UNIT, (max(a0, a1) + UNIT // 2) // UNIT):
            b = int((b0 + slope * (a * UNIT + UNIT // 2 - a0) + 0.25) * (1 / UNIT))
            _mark(maps, colour, b if steep else a, a if steep else b)


@inlined
def _grow(maps: Bits, colour: int, wide: Bits) -> None:
    """Grow what is near a colour by a cell in all eight directions. `wide` is scratch."""
    _, words, rows = maps.shape
    for word in range(words):
        for y in range(rows):
            bits = maps[colour, word, y] | maps[NEAR + colour, word, y]
            wide[0, word, y], wide[1, word + 1, y] = bits | bits << ONE | bits >> ONE, bits
    for word in range(words):
        for y in range(rows):
            wide[0, word, y] |= wide[1, word, y] >> LAST | wide[1, word + 2, y] << LAST
        for y in range(rows - 2):
            grown = wide[0, word, y] | wide[0, word, y + 1] | wide[0, word, y + 2]
            maps[NEAR + colour, word, y + 1] = grown


@kernel
def _traced(visible: Ints, hidden: Ints, maps: Bits, scratch: Bits) -> None:
    for colour, segments in ((HIDDEN, hidden), (VISIBLE, visible)):
        _sample(maps, colour, segments)
        _grow(maps, colour, scratch)
        if colour == VISIBLE:
            for word in range(maps.shape[1]):
                for y in range(maps.shape[2]):
                    maps[HIDDEN, word, y] &= ~maps[NEAR + VISIBLE, word, y]
        _grow(maps, colour, scratch)


def trace(visible: Ints, hidden: Ints) -> Bits:
    maps = np.zeros((4, WORDS, ROWS), np.uint64)
    _traced(visible, hidden, maps, np.zeros((2, WORDS + 2, ROWS), np.uint64))
    return maps


@inlined
def count_bits(bits: np.uint64) -> int:
    count = 0
    while bits:  # LLVM turns this loop into one instruction
        bits &= bits - ONE
        count += 1
    return count


@inlined
def _unmatched(first: Bits, second: Bits, colour: int) -> int:
    count = 0
    for word in range(first.shape[1]):
        for y in range(first.shape[2]):
            count += count_bits(first[colour, word, y] & ~second[NEAR + colour, word, y])
    return count


@kernel
def _difference(first: Bits, second: Bits) -> tuple[int, int, bool]:
    hidden, other_hidden = _unmatched(first, second, HIDDEN), _unmatched(second, first, HIDDEN)
    length = hidden + _unmatched(first, second, VISIBLE)
    other_length = other_hidden + _unmatched(second, first, VISIBLE)
    # A tie goes to the side with less hidden line, whichever came first.
    if (length, -hidden) >= (other_length, -other_hidden):
        return length, hidden, True
    return other_length, other_hidden, False


def difference(first: Bits, second: Bits) -> Difference:
    """How two traces differ."""
    return Difference(*_difference(first, second))


@inlined
def _line_around(maps: Bits, x: int, y: int) -> int:
    left = min(max(x - AROUND // 2, 0), 64 * WORDS - AROUND)
    word, shift, count = left >> 6, np.uint64(left & 63), 0
    for row in range(max(y - AROUND // 2, 0), min(y + AROUND // 2 + 1, ROWS)):
        bits = (maps[VISIBLE, word, row] | maps[HIDDEN, word, row]) >> shift
        if left & 63 > 64 - AROUND:
            beyond = maps[VISIBLE, word + 1, row] | maps[HIDDEN, word + 1, row]
            bits |= beyond << np.uint64(64) - shift
        count += count_bits(bits & np.uint64(2**AROUND - 1))
    return count


@kernel
def _clear_cells(first: Bits, second: Bits, clutter: int, most: int) -> Ints:
    """(N, 2) up to `most` samples that `second` lacks, with at most `clutter` px of line about."""
    cells, count = np.empty((most, 2), np.int32), 0
    for colour in range(len(first) - NEAR):
        for word in range(first.shape[1]):
            for y in range(first.shape[2]):
                bits = first[colour, word, y] & ~second[NEAR + colour, word, y]
                while bits:
                    x = 64 * word + count_bits(~bits & bits - ONE)
                    bits &= bits - ONE
                    if max(_line_around(first, x, y), _line_around(second, x, y)) <= clutter:
                        cells[count, 0], cells[count, 1] = x, y
                        count += 1
                        if count == most:
                            return cells
    return cells[:count]


def stands_clear(first: Bits, second: Bits, clutter: int) -> bool:
    """Whether 20 px of `first` that `second` lacks lie where neither has more `clutter`."""
    return len(_clear_cells(first, second, clutter, LEAST_DIFFERENCE)) == LEAST_DIFFERENCE


def densest_box(first: Bits, second: Bits, clutter: int) -> tuple[int, int, int, int]:
    """x, y, width and height of a small box that holds 20 px such as `stands_clear` finds."""
    return _densest_box(_clear_cells(first, second, clutter, ROWS * ROWS), ROWS // BLOCK)


@kernel
def _densest_box(cells: Ints, blocks: int) -> tuple[int, int, int, int]:
    sums = np.zeros((blocks + 1, blocks + 1), np.int32)
    for i in range(len(cells)):
        sums[cells[i, 1] // BLOCK + 1, cells[i, 0] // BLOCK + 1] += 1
    for row in range(blocks):
        for column in range(blocks):
            above, beside = sums[row, column + 1], sums[row + 1, column]
            sums[row + 1, column + 1] += above + beside - sums[row, column]
    most = best_row = best_column = 0
    for window in range(SMALLEST_WINDOW, blocks + 1):
        for row in range(blocks + 1 - window):
            for column in range(blocks + 1 - window):
                count = sums[row + window, column + window] - sums[row, column + window]
                count -= sums[row + window, column] - sums[row, column]
                if count > most:
                    most, best_row, best_column = count, row, column
        if most >= LEAST_DIFFERENCE:
            break
    left = top = ROWS
    right = bottom = 0
    for i in range(len(cells)):
        x, y = cells[i, 0], cells[i, 1]
        if 0 <= x // BLOCK - best_column < window and 0 <= y // BLOCK - best_row < window:
            left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
    return left - MARGIN, top - MARGIN, right - left + 1, bottom - top + 1

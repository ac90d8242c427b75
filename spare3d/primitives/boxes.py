"""Which of many boxes may overlap a given one.

Each axis is cut into slabs. For each slab, one bit set holds the boxes that start at or before
it, and another those that end at or after it, so a query is the AND of six sets. A first level
with one bit for each 64 boxes lets a query skip most words of a large set.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe import numbers

from spare3d.arrays import Bits, Floats, Ints, Vector
from spare3d.compiled import inlined, kernel

FEWEST_SLABS, MOST_SLABS = 32, 256
ONE = np.uint64(1)
trailing_zeros: Any = numbers.trailing_zeros


class BoxIndex(NamedTuple):
    sets: Bits  # (groups + words, 6, slabs): starts along x, y and z, then ends
    groups: int  # how many words the first level takes
    origin: Vector
    scale: Vector


@inlined
def _slab(value: float, origin: float, scale: float, slabs: int) -> int:
    return int(min(max((value - origin) * scale, 0.0), slabs - 1.0))


@inlined
def _span(boxes: Floats, axis: int, slabs: int) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for i in range(len(boxes)):
        low, high = min(low, boxes[i, axis]), max(high, boxes[i, 3 + axis])
    return (low, slabs / (high - low)) if high > low else (0.0, 0.0)


@kernel
def index_boxes(boxes: Floats) -> BoxIndex:
    """`boxes` is (N, 6): the low corner, then the high corner."""
    words = (len(boxes) + 63) >> 6
    groups = (words + 63) >> 6
    slabs = min(max(int(2 * len(boxes) ** 0.5), FEWEST_SLABS), MOST_SLABS)
    x, y, z = _span(boxes, 0, slabs), _span(boxes, 1, slabs), _span(boxes, 2, slabs)
    origin, scale = (x[0], y[0], z[0]), (x[1], y[1], z[1])
    sets = np.zeros((groups + words, 6, slabs), np.uint64)
    for i in range(len(boxes)):
        for side in range(6):
            slab = _slab(boxes[i, side], origin[side % 3], scale[side % 3], slabs)
            sets[groups + (i >> 6), side, slab] |= ONE << np.uint64(i & 63)
            sets[i >> 12, side, slab] |= ONE << np.uint64(i >> 6 & 63)
    for word in range(groups + words):
        for slab in range(1, slabs):
            for axis in range(3):
                sets[word, axis, slab] |= sets[word, axis, slab - 1]
                sets[word, 3 + axis, slabs - 1 - slab] |= sets[word, 3 + axis, slabs - slab]
    return BoxIndex(sets, groups, origin, scale)


@inlined
def _matches(sets: Bits, word: int, low: tuple[int, ...], high: tuple[int, ...]) -> np.uint64:
    starts = sets[word, 0, high[0]] & sets[word, 1, high[1]] & sets[word, 2, high[2]]
    ends: np.uint64 = sets[word, 3, low[0]] & sets[word, 4, low[1]] & sets[word, 5, low[2]]
    return ends & np.uint64(starts)


@inlined
def _slabs(point: Vector, origin: Vector, scale: Vector, slabs: int) -> tuple[int, int, int]:
    return (
        _slab(point[0], origin[0], scale[0], slabs),
        _slab(point[1], origin[1], scale[1], slabs),
        _slab(point[2], origin[2], scale[2], slabs),
    )


@inlined
def near_boxes(index: BoxIndex, low: Vector, high: Vector, found: Ints) -> int:
    """Put in `found`, in order, every box that overlaps this one and a few that come close."""
    sets, groups, origin, scale = index
    slabs, count = sets.shape[2], 0
    first, last = _slabs(low, origin, scale, slabs), _slabs(high, origin, scale, slabs)
    for group in range(groups):
        words = _matches(sets, group, first, last)
        while words:
            word = 64 * group + np.int64(trailing_zeros(words))
            words &= words - ONE
            bits = _matches(sets, groups + int(word), first, last)
            while bits:
                found[count] = 64 * word + np.int64(trailing_zeros(bits))
                count += 1
                bits &= bits - ONE
    return count


@inlined
def lowest(a: Vector, b: Vector) -> Vector:
    return min(a[0], b[0]), min(a[1], b[1]), min(a[2], b[2])


@inlined
def highest(a: Vector, b: Vector) -> Vector:
    return max(a[0], b[0]), max(a[1], b[1]), max(a[2], b[2])


@inlined
def set_box(boxes: Floats, i: int, a: Vector, b: Vector, c: Vector, margin: float) -> None:
    """Make box i the one around three points."""
    for k in range(3):
        boxes[i, k] = min(a[k], b[k], c[k]) - margin
        boxes[i, 3 + k] = max(a[k], b[k], c[k]) + margin

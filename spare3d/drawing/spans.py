"""Intervals along a line segment, as fractions of its length."""

from spare3d.arrays import Floats
from spare3d.compiled import inlined


@inlined
def clipped(low: float, high: float, start: float, end: float) -> tuple[float, float]:
    """The part of [low, high] where a quantity that runs from `start` to `end` is positive."""
    crossing = start / (start - end)
    if start < 0:
        low = max(low, crossing) if end >= 0 else 2.0
    elif end < 0:
        high = min(high, crossing)
    return low, high


@inlined
def subtract(spans: Floats, count: int, low: float, high: float) -> int:
    """Take [low, high] from the first `count` rows of (N, 2) `spans`, and return the new count."""
    for i in range(count - 1, -1, -1):
        start, end = spans[i, 0], spans[i, 1]
        if high <= start or low >= end:
            continue
        if low > start:
            spans[i, 1] = low
            if high < end:
                spans[count, 0], spans[count, 1] = high, end
                count += 1
        elif high < end:
            spans[i, 0] = high
        else:
            count -= 1
            spans[i, 0], spans[i, 1] = spans[count, 0], spans[count, 1]
    return count

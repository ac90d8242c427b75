"""From loose pieces of line to polylines, with no ink laid twice.

In front, top and right views most lines lie on top of others. The result depends on the pieces
and not on their order, so an SVG says nothing about the mesh or about which cut came last.
"""

import numpy as np

from spare3d.arrays import Floats, Ints
from spare3d.compiled import inlined, kernel
from spare3d.drawing.spans import clipped, subtract
from spare3d.drawing.views import PAGE
from spare3d.primitives.boxes import index_boxes, near_boxes, set_box

UNIT = 100  # coordinates are whole hundredths of a px, as are the lengths below
VISIBLE_WIDTH, HIDDEN_WIDTH = 140, 80
UNDER_VISIBLE = (VISIBLE_WIDTH - HIDDEN_WIDTH) / 2  # a hidden line this close does not show
SAME_LINE = 1.5
PARALLEL_SINE = 0.15
SPECK = 40  # a shorter polyline, alone, would draw as a dot
NEIGHBOURS = 400


def polylines(pieces: Floats) -> tuple[Ints, Ints]:
    """The visible and the hidden (N, 4) segments of (N, 7) pieces."""
    keys = _keys(pieces)
    keys.sort()
    visible, hidden = _uncovered(_segments(keys))
    return _chained(visible), _chained(hidden)


@inlined
def _whole(value: float) -> int:
    # The odd offset keeps the round values of designed parts away from the ties.
    return int(min(max(value * UNIT + 0.5013, 0.0), PAGE * UNIT))


@kernel
def _keys(pieces: Floats) -> Ints:
    """Each piece as one number, by which the visible come first, and then by their ends."""
    keys, count = np.empty(len(pieces), np.int64), 0
    for i in range(len(pieces)):
        start = _whole(pieces[i, 0]) << 15 | _whole(pieces[i, 1])
        end = _whole(pieces[i, 3]) << 15 | _whole(pieces[i, 4])
        if start != end:
            keys[count] = int(pieces[i, 6]) << 60 | min(start, end) << 30 | max(start, end)
            count += 1
    return keys[:count]


@kernel
def _segments(keys: Ints) -> Ints:
    """(N, 5) whole ends and 1 if hidden, from sorted keys, each once."""
    segments, count = np.empty((len(keys), 5), np.int32), 0
    for i in range(len(keys)):
        if i == 0 or keys[i] != keys[i - 1]:
            for k in range(4):
                segments[count, k] = keys[i] >> 45 - 15 * k & 0x7FFF
            segments[count, 4] = keys[i] >> 60
            count += 1
    return segments[:count]


@inlined
def covered(
    segments: Ints, lengths: Floats, i: int, j: int, within: float, sine: float, cap: float
) -> tuple[float, float]:
    """The interval of segment i that runs along segment j. It is empty if its ends are reversed.

    It lies `within` that distance, wholly or at an angle under `sine`, and up to `cap` past an end.
    """
    x, y = float(segments[j, 2] - segments[j, 0]), float(segments[j, 3] - segments[j, 1])
    x0, y0 = segments[i, 0] - segments[j, 0], segments[i, 1] - segments[j, 1]
    x1, y1 = segments[i, 2] - segments[j, 0], segments[i, 3] - segments[j, 1]
    first, last = x * y0 - y * x0, x * y1 - y * x1
    reach, low, high = within * lengths[j], 1.0, 0.0
    if max(abs(first), abs(last)) <= reach or abs(last - first) < sine * lengths[i] * lengths[j]:
        low, high = clipped(0.0, 1.0, reach - first, reach - last)
        low, high = clipped(low, high, reach + first, reach + last)
        first, last, end = x * x0 + y * y0, x * x1 + y * y1, lengths[j] ** 2
        cap *= lengths[j]
        low, high = clipped(low, high, first + cap, last + cap)
        low, high = clipped(low, high, end + cap - first, end + cap - last)
    return low, high


@kernel
def _uncovered(segments: Ints) -> tuple[Ints, Ints]:
    """What is left of each visible and each hidden segment once the earlier ones are drawn."""
    count = len(segments)
    boxes, lengths = np.empty((count, 6)), np.empty(count)
    for i in range(count):
        start = float(segments[i, 0]), float(segments[i, 1]), 0.0
        end = float(segments[i, 2]), float(segments[i, 3]), 0.0
        set_box(boxes, i, start, end, end, UNDER_VISIBLE / 2)
        lengths[i] = np.sqrt((end[0] - start[0]) ** 2 + (end[1] - start[1]) ** 2)
    index, found, spans = index_boxes(boxes), np.empty(count, np.int32), np.empty((count + 1, 2))
    kept, visible = [(0, 0, 0, 0)][:0], 0
    for i in range(count):
        spans[0, 0], spans[0, 1], left = 0.0, 1.0, 1
        low, high = (boxes[i, 0], boxes[i, 1], 0.0), (boxes[i, 3], boxes[i, 4], 0.0)
        for n in range(near_boxes(index, low, high, found)):
            if found[n] >= i or not left:
                break
            # Lines of one colour must coincide outright, or one would nick another that it grazes.
            within, sine, cap = SAME_LINE, 0.0, 0.0
            if segments[i, 4] != segments[found[n], 4]:
                within, sine, cap = UNDER_VISIBLE, PARALLEL_SINE, UNDER_VISIBLE
            first, last = covered(segments, lengths, i, found[n], within, sine, cap)
            if first < last:
                left = subtract(spans, left, first, last)
        x, y = segments[i, 0] + 0.5, segments[i, 1] + 0.5
        dx, dy = segments[i, 2] - segments[i, 0], segments[i, 3] - segments[i, 1]
        for n in range(left):
            first, last = spans[n, 0], spans[n, 1]
            ends = int(x + first * dx), int(y + first * dy), int(x + last * dx), int(y + last * dy)
            if ends[0] != ends[2] or ends[1] != ends[3]:
                kept.append(ends)
                visible += 1 - segments[i, 4]
    result = np.empty((len(kept), 4), np.int32)
    for i, ends in enumerate(kept):
        result[i, 0], result[i, 1], result[i, 2], result[i, 3] = ends
    return result[:visible], result[visible:]


@kernel
def _partners(ends: Ints) -> Ints:
    """For each of the (N, 2) ends, another at the same point or -1. Partners are mutual."""
    mask = 63
    while mask < 2 * len(ends):
        mask = 2 * mask + 1
    waiting, partner = np.full(mask + 1, -1, np.int32), np.full(len(ends), -1, np.int32)
    for end in range(len(ends)):
        x, y = ends[end, 0], ends[end, 1]
        slot = (x * 40503 + y * 2654435761) >> 9 & mask
        while waiting[slot] >= 0 and (ends[waiting[slot], 0] != x or ends[waiting[slot], 1] != y):
            slot = slot + 1 & mask
        other = waiting[slot]
        if other >= 0 and partner[other] < 0:
            partner[end], partner[other] = other, end
        waiting[slot] = end
    return partner


@kernel
def _chained(segments: Ints) -> Ints:
    """The segments in polyline order, with straight runs joined and specks dropped."""
    ends = segments.reshape(-1, 2)  # segment s has ends 2s and 2s + 1
    partner = _partners(ends)
    result, count, in_chain = np.empty_like(segments), 0, np.full(len(segments), -1, np.int32)
    for seed in range(len(segments)):
        if in_chain[seed] >= 0:
            continue
        end = 2 * seed
        while partner[end] >= 0 and partner[end] >> 1 != seed:
            end = partner[end] ^ 1
        first, length = count, 0
        while end >= 0 and in_chain[end >> 1] < 0:
            in_chain[end >> 1] = seed
            x, y = ends[end, 0], ends[end, 1]
            dx, dy = ends[end ^ 1, 0] - x, ends[end ^ 1, 1] - y
            length += max(abs(dx), abs(dy))
            if count == first or not _continues(result, count - 1, dx, dy):
                result[count, 0], result[count, 1] = x, y
                count += 1
            result[count - 1, 2], result[count - 1, 3] = x + dx, y + dy
            end = partner[end ^ 1]
        if length < SPECK and _stands_alone(ends, seed, in_chain):
            count = first
    return result[:count]


@inlined
def _stands_alone(ends: Ints, seed: int, in_chain: Ints) -> bool:
    """Whether no other polyline ends beside this one. Segments lie in order of x, so few may."""
    for end in range(max(2 * seed - NEIGHBOURS, 0), min(2 * seed + NEIGHBOURS, len(ends))):
        gap = max(abs(ends[end, 0] - ends[2 * seed, 0]), abs(ends[end, 1] - ends[2 * seed, 1]))
        if gap < 2 * SPECK and in_chain[end >> 1] != seed:
            return False
    return True


@inlined
def _continues(segments: Ints, i: int, dx: int, dy: int) -> bool:
    """Whether a step of (dx, dy) carries segment i straight on, to within rounding."""
    x, y = segments[i, 2] - segments[i, 0], segments[i, 3] - segments[i, 1]
    # The bound is on the step's far end, so that a finely divided curve cannot drift straight.
    return bool(x * dx + y * dy > 0 and abs(x * dy - y * dx) <= max(abs(x), abs(y)))

"""Hidden lines as dashes: even along each smooth run, whole at its ends, and never doubled.

Polylines take any turn at a junction, and keep curves that only nearly coincide, whose dashes would
fill each other's gaps. So they are first joined anew into runs, and thinned.
"""

import numpy as np

from spare3d.arrays import Floats, Ints
from spare3d.compiled import inlined, kernel
from spare3d.drawing.polylines import covered
from spare3d.drawing.spans import subtract
from spare3d.primitives.boxes import index_boxes, near_boxes, set_box

# Lengths are in hundredths of a px.
SMOOTH = 0.8  # the cosine of the sharpest turn that is no corner
FACET = 300  # between two shorter segments, as on a small curve, only a reversal is a corner
MEET = 8  # ends this close are one point
ALONGSIDE = 0.3  # the sine of the widest angle at which lines double each other
JOINED = 30  # what thinning leaves of a run goes on over a gap this small


@kernel
def dashes(hidden: Ints, visible: Ints, width: float, dash: float, gap: float) -> Ints:
    """(N, 4) segments to draw for `hidden`, with a pen of `width` and `visible` twice as wide."""
    return _dashed(_thinned(_runs(hidden), visible, width), width, dash, gap)


def uncovered(lines: Ints, edges: Ints, width: float) -> Floats:
    """What is left of (N, 4) `lines`, for a pen of `width`, where none runs along an edge."""
    return _thinned(np.pad(lines, ((0, 0), (0, 1))), edges, width)[:, :4]


@inlined
def _length(segments: Ints, i: int) -> float:
    x, y = float(segments[i, 2] - segments[i, 0]), float(segments[i, 3] - segments[i, 1])
    return float(np.sqrt(x * x + y * y))


@inlined
def _flow(segments: Ints, lengths: Floats, a: int, b: int) -> float:
    """The higher, the more smoothly ends `a` and `b` join; under 0 if they do not.

    Segment s has ends 2s and 2s + 1.
    """
    i, j, p, q = a >> 1, b >> 1, 2 * (a & 1), 2 * (b & 1)
    if (
        max(abs(segments[i, p] - segments[j, q]), abs(segments[i, p + 1] - segments[j, q + 1]))
        > MEET
    ):
        return -1.0
    dot = 0.0
    for k in range(2):
        into = segments[i, p + k] - segments[i, 2 - p + k]
        dot += into * float(segments[j, 2 - q + k] - segments[j, q + k])
    cosine = dot / (lengths[i] * lengths[j])
    is_smooth = cosine > (SMOOTH if max(lengths[i], lengths[j]) > FACET else -0.6)
    return 1 + cosine if is_smooth else -1.0


@kernel
def _partners(segments: Ints, lengths: Floats) -> Ints:
    """For each end, the one that carries its line smoothly on, or -1. Partners are mutual."""
    partner = np.full(2 * len(segments), -1, np.int32)
    for end in range(1, len(partner) - 1, 2):
        if _flow(segments, lengths, end, end + 1) > 0:
            partner[end], partner[end + 1] = end + 1, end
    loose, count = np.empty(len(partner), np.int64), 0  # x, then the end
    for end in range(len(partner)):
        if partner[end] < 0:
            loose[count] = np.int64(segments[end >> 1, 2 * (end & 1)]) << 32 | end
            count += 1
    loose[:count].sort()
    for i in range(count):
        end, best, smoothest = loose[i] & 0xFFFFFFFF, -1, 0.0
        for j in range(i + 1, count):
            if partner[end] >= 0 or (loose[j] >> 32) - (loose[i] >> 32) > MEET:
                break
            other = loose[j] & 0xFFFFFFFF
            if partner[other] < 0 and other != end ^ 1:
                flow = _flow(segments, lengths, end, other)
                if flow > smoothest:
                    best, smoothest = other, flow
        if best >= 0:
            partner[end], partner[best] = best, end
    return partner


@kernel
def _runs(segments: Ints) -> Ints:
    """(N, 5): the segments along smooth runs, the longest run first, with each one's run."""
    count = len(segments)
    lengths = np.empty(count)
    for i in range(count):
        lengths[i] = _length(segments, i)
    partner, taken = _partners(segments, lengths), np.zeros(count, np.bool_)
    heads, runs = np.empty(count, np.int64), 0  # minus a run's length, then its first end
    for seed in range(count):
        if taken[seed]:
            continue
        head = 2 * seed
        while partner[head] >= 0 and partner[head] >> 1 != seed:
            head = partner[head] ^ 1
        end, length = head, 0.0
        while end >= 0 and not taken[end >> 1]:
            taken[end >> 1] = True
            length += lengths[end >> 1]
            end = partner[end ^ 1]
        heads[runs] = -np.int64(length) << 32 | head
        runs += 1
    heads[:runs].sort()
    result, at = np.empty((count, 5), np.int32), 0
    for run in range(runs):
        end = heads[run] & 0xFFFFFFFF
        while end >= 0 and taken[end >> 1]:
            taken[end >> 1] = False
            for k in range(4):
                result[at, k] = segments[end >> 1, k ^ 2 * (end & 1)]
            result[at, 4], at, end = run, at + 1, partner[end ^ 1]
    return result


@kernel
def _thinned(runs: Ints, visible: Ints, width: float) -> Floats:
    """(N, 5): the runs, less what would run together with a visible line or an earlier run."""
    first, count = len(visible), len(visible) + len(runs)
    lines, boxes, lengths = np.empty((count, 4), np.int32), np.empty((count, 6)), np.empty(count)
    for i in range(count):
        for k in range(4):
            lines[i, k] = visible[i, k] if i < first else runs[i - first, k]
        start, end = (
            (1.0 * lines[i, 0], 1.0 * lines[i, 1], 0.0),
            (1.0 * lines[i, 2], 1.0 * lines[i, 3], 0.0),
        )
        set_box(boxes, i, start, end, end, 0.75 * width)
        lengths[i] = _length(lines, i)
    index, found, spans = index_boxes(boxes), np.empty(count, np.int32), np.empty((count + 1, 2))
    kept = [(0.0, 0.0, 0.0, 0.0, 0.0)][:0]
    for i in range(first, count):
        spans[0, 0], spans[0, 1], left = 0.0, 1.0, 1
        low, high = (boxes[i, 0], boxes[i, 1], 0.0), (boxes[i, 3], boxes[i, 4], 0.0)
        for n in range(near_boxes(index, low, high, found)):
            if found[n] >= i or not left:
                break
            since, until = covered(lines, lengths, i, found[n], 1.5 * width, ALONGSIDE, 0.0)
            if since < until:
                left = subtract(spans, left, since, until)
        x, y, run = lines[i, 0], lines[i, 1], 1.0 * runs[i - first, 4]
        dx, dy = lines[i, 2] - x, lines[i, 3] - y
        for _ in range(left):  # in order along the segment
            nearest = 0
            for n in range(left):
                nearest = n if spans[n, 0] < spans[nearest, 0] else nearest
            since, until, spans[nearest, 0] = spans[nearest, 0], spans[nearest, 1], 2.0
            kept.append((x + since * dx, y + since * dy, x + until * dx, y + until * dy, run))
    result = np.empty((len(kept), 5))
    for i, row in enumerate(kept):
        for k in range(5):
            result[i, k] = row[k]
    return result


@inlined
def _goes_on(runs: Floats, i: int, j: int) -> bool:
    step = max(abs(runs[j, 0] - runs[i, 2]), abs(runs[j, 1] - runs[i, 3]))
    return bool(runs[i, 4] == runs[j, 4] and step <= JOINED)


@kernel
def _spacing(length: float, closed: bool, dash: float, gap: float) -> tuple[float, float]:
    """The period and the dash that fit a run. Gaps never stretch, so a line reads as one kind."""
    span, fewest = (length, 4) if closed else (length + gap, 2)
    count = max(int(span / (dash + gap) + 0.5), min(fewest, int(span / (1.5 * gap))))
    return (span / count, span / count - gap) if count else (2 * span, span)


@kernel
def _dashed(runs: Floats, width: float, dash: float, gap: float) -> Ints:
    lengths = np.empty(len(runs))
    for i in range(len(runs)):
        lengths[i] = np.sqrt((runs[i, 2] - runs[i, 0]) ** 2 + (runs[i, 3] - runs[i, 1]) ** 2)
    result = np.empty((3 * len(runs) + int(lengths.sum() / gap), 4), np.int32)
    count = stop = 0
    while stop < len(runs):
        first, stop, length = stop, stop + 1, lengths[stop]
        while stop < len(runs) and _goes_on(runs, stop - 1, stop):
            stop, length = stop + 1, length + lengths[stop]
        if length < width:  # a crumb that thinning left
            continue
        period, ink = _spacing(length, _goes_on(runs, stop - 1, first), dash, gap)
        walked = 0.0
        for i in range(first, stop):
            for k in range(int(walked / period), int((walked + lengths[i]) / period) + 1):
                since, until = (
                    max(k * period - walked, 0.0),
                    min(k * period + ink - walked, lengths[i]),
                )
                if until - since > 1.5:  # so that its ends differ once they are whole
                    for axis in range(2):
                        slope = (runs[i, 2 + axis] - runs[i, axis]) / lengths[i]
                        result[count, axis] = int(runs[i, axis] + since * slope + 0.5)
                        result[count, 2 + axis] = int(runs[i, axis] + until * slope + 0.5)
                    count += 1
            walked += lengths[i]
    return result[:count]

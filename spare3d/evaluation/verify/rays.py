"""Judging lines by casting rays, which shares no code with hidden-line removal."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree

from spare3d.arrays import Bools, Floats
from spare3d.drawing.draw import Subject
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.styles import PAPER
from spare3d.drawing.views import PAGE, VIEWS, View
from spare3d.sources.library import Library
from spare3d.tasks.question import Question

TOLERANCE = 1.5  # px
STEP = 0.25  # px between the samples of a line
RAY_SPREAD = 0.25  # px. A line lies on the surface, where a single ray only grazes.
UNDER_BLACK = 0.7  # px; half a visible line's width
SPACING = 25  # px of line for each point that a release is checked at
LEAST_AGREEMENT = 0.9  # of a question's points; a wall thinner than the mesh's error costs some
FAINTEST = 40  # of 255: the least ink that a line leaves in the pixel that it runs through
_AROUND = [(0.0, 0.0)] + [(np.cos(a), np.sin(a)) for a in np.arange(8) * np.pi / 4 + 0.2]


def ray_faults(question: Question, library: Library) -> Iterator[str]:
    """Whether the stored lines are black where rays get out, and red where they do not."""
    subject, rng, verdicts = question.subject(library), np.random.default_rng(0), []
    for name, view in question.views(question.option).items():
        points, hidden, agrees = ray_cast(subject, VIEWS[view], SPACING, rng)
        image = question.picture(name).styled(PAPER).pixels().astype(np.int16)
        x, y = np.clip(points * len(image) / PAGE, 0, len(image) - 1).astype(int).T
        red, green, _ = image[y, x].T
        is_black, is_red = 255 - red > FAINTEST, red - green > FAINTEST
        under = near(points, subject[view].visible / UNIT)
        verdicts += [*agrees & np.where(hidden, is_red | under, is_black)]
    if verdicts and (share := np.mean(verdicts)) < LEAST_AGREEMENT:
        yield f"rays confirm only {share:.0%} of its visible and hidden lines"


def ray_cast(
    subject: Subject, view: View, spacing: float, rng: Generator
) -> tuple[Floats, Bools, Bools]:
    """Random (N, 2) points along our lines, whether we call each hidden, and whether rays agree.

    Rays find a point visible if one that starts within a quarter px of it gets out to the viewer.
    A hidden point that they find visible still agrees if a visible line is drawn over it.
    """
    pieces = subject.pieces(view)
    lengths = np.linalg.norm(pieces[:, 3:5] - pieces[:, :2], axis=1)
    chosen = pieces[
        rng.choice(len(pieces), int(lengths.sum() / spacing) + 1, p=lengths / lengths.sum())
    ]
    points = chosen[:, :3] + rng.random((len(chosen), 1)) * (chosen[:, 3:6] - chosen[:, :3])
    px, manifold = subject.frame.side / PAGE, subject.solid.manifold
    offsets = np.array([(x, y, 1.0) for x, y in _AROUND]) * RAY_SPREAD @ view.axes * px
    places = (points - PAGE / 2) @ view.axes * px + subject.frame.centre
    outward = view.axes[2] * 2 * subject.frame.side
    escapes = np.array(
        [
            any(not manifold.ray_cast(start, start + outward) for start in place + offsets)
            for place in places
        ]
    )
    hidden = chosen[:, 6] == 1
    covered = near(points[:, :2], subject.draw(view).visible / UNIT, UNDER_BLACK)
    return points[:, :2], hidden, np.where(hidden, ~escapes | covered, escapes)


def samples(segments: Floats) -> tuple[Floats, Floats]:
    """Points along (N, 4) segments in px, and the length that each stands for."""
    start, chord = segments[:, :2], segments[:, 2:] - segments[:, :2]
    lengths = np.linalg.norm(chord, axis=1)
    counts = np.ceil(lengths / STEP).astype(int)
    owner = np.repeat(np.arange(len(segments)), counts)
    along = (np.arange(len(owner)) - np.repeat(np.cumsum(counts) - counts, counts) + 0.5) / counts[
        owner
    ]
    return start[owner] + along[:, None] * chord[owner], lengths[owner] / counts[owner]


def near(points: Floats, segments: Floats, reach: float = TOLERANCE) -> Bools:
    if not len(segments):
        return np.zeros(len(points), bool)
    gaps, _ = KDTree(samples(segments)[0]).query(points, distance_upper_bound=reach)
    return np.asarray(gaps <= reach)

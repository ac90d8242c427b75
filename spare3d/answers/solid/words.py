"""A verdict in words, with each line's place in the answer's own coordinates."""

from collections.abc import Iterator

import numpy as np

from spare3d.answers.solid.grading import GradingResult
from spare3d.answers.solid.views import ViewComparison
from spare3d.arrays import Floats
from spare3d.drawing.matching import length_of
from spare3d.drawing.views import PAGE, VIEWS
from spare3d.primitives.measures import AXES

MOST_NAMED = 8  # lines of one view
NAMES = {"f": "front", "t": "top", "r": "right"}
JOINED, STRAIGHT_ON = 0.05, 0.85  # px, and a cosine, within which one segment continues another


def in_words(verdict: GradingResult) -> str:
    if verdict.solved:
        return "Solved: all three views match."
    reference, said = verdict.reference, ["Not solved. Places are in your own coordinates, in mm."]
    if not verdict.has_stated_size:
        actual = " × ".join(map(reference.format_length, verdict.answer.extents))
        stated = " × ".join(f"{side:.10g}" for side in reference.size_requirement.stated)
        said.append(f"Its overall size is {actual}, and should be {stated}.")
    for view, comparison in verdict.views.items():
        said.append(f"The {NAMES[view]} view {'matches.' if comparison.matches else 'differs:'}")
        faults = [] if comparison.matches else sorted(_faults(comparison), key=lambda f: -f[0])
        said += [f"- {what} {_place(run, view, verdict)}" for _, what, run in faults[:MOST_NAMED]]
        if len(faults) > MOST_NAMED:
            said.append(f"- and {len(faults) - MOST_NAMED} shorter ones")
    return "\n".join(said)


def _faults(comparison: ViewComparison) -> Iterator[tuple[float, str, Floats]]:
    for lines, what in (
        (comparison.missing, "it lacks a {}"),
        (comparison.extra, "it has an extra {}"),
        (comparison.faked, "it has only detail too fine to count, for the {}"),
    ):
        for kind, segments in zip(("visible", "hidden"), lines, strict=True):
            for run in _runs(segments):
                name = f"{kind} {'line' if len(run) == 1 else 'curve'}"
                yield length_of(run), what.format(name), run


def _runs(segments: Floats) -> list[Floats]:
    """Polylines, split at their corners."""
    steps = segments[:, 2:] - segments[:, :2]
    steps /= np.maximum(np.hypot(*steps.T), 1e-9)[:, None]
    apart = np.abs(segments[1:, :2] - segments[:-1, 2:]).max(axis=1, initial=0) > JOINED
    turned = (steps[1:] * steps[:-1]).sum(axis=1) < STRAIGHT_ON
    return np.split(segments, 1 + np.flatnonzero(apart | turned)) if len(segments) else []


def _place(run: Floats, view: str, verdict: GradingResult) -> str:
    axes, written = VIEWS[view].axes[:2], verdict.reference.format_length
    points = (run.reshape(-1, 2) - PAGE / 2) @ axes / verdict.reference.scale + verdict.center
    shown = np.abs(axes).argmax(axis=1)
    if len(run) == 1:
        ends = (", ".join(f"{AXES[k]} = {written(end[k])}" for k in shown) for end in points)
        return "from {} to {}".format(*ends)
    spans = (
        f"{AXES[k]} = {written(min(points[:, k]))} to {written(max(points[:, k]))}" for k in shown
    )
    return f"that spans {' and '.join(spans)}"

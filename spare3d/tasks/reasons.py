"""The text that examines each option of a choice question. Like the answer, it is ground truth.

Each option gets a prediction, an observation of a drawing and a verdict, in that order. The text
depends only on the question's row, and not on the style, size or layout of its drawings.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from spare3d.answers import Choice
from spare3d.answers.choice import Witness
from spare3d.arrays import Floats
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.runs import is_near_visible_line
from spare3d.errors import listing
from spare3d.tasks.counterexamples import (
    Counterexample,
    CounterexampleKind,
    compute_bounds,
    find_counterexamples,
)
from spare3d.tasks.footprints import Cut, find_causing_cut
from spare3d.tasks.question import Question
from spare3d.tasks.statement import Statement

COORDINATE_DEFINITION = (
    "In each drawing as shown, x runs from 0 at the object's leftmost point to 100 at its"
    " rightmost, and y from 0 at its highest point to 100 at its lowest."
)
MIN_STRAIGHT_LENGTH_PX = 12  # a shorter chord can be one facet of a curve
MAX_STRAIGHT_DEVIATION_PX = 0.03  # of the line's midpoint from its chord
MAX_AXIS_OFFSET_PX = 0.05  # between the endpoints of a horizontal or vertical line, across it
MIN_SLANTED_SINE = 0.15  # of the angle to the nearest axis
MIN_POINT_DISTANCE_PX = 3  # closer endpoints are those of a closed curve
# Of a straight line's length. Its endpoints are not cited, because other lines meet it there.
CITED_FRACTIONS = np.linspace(0.15, 0.85, 8)[:, None]


class _Evidence(NamedTuple):
    counterexample: Counterexample
    cut: Cut | None


def columns(statement: Statement) -> list[str]:
    """Return the columns that `explanation` reads, besides the inputs and the answer."""
    lines = [f"{name}_svg" for name in statement.given_drawings]
    return ["witnesses", "recipe", "frame", *lines] if isinstance(statement.answer, Choice) else []


def reasons(question: Question, rotation: int = 0) -> dict[int, str]:
    """Return the text for each distractor by its stored index, with the letters of `rotation`.

    Show `COORDINATE_DEFINITION` with it.
    """
    if not isinstance(kind := question.statement.answer, Choice):
        return {}
    return {
        index: _examine_option(question, index, kind.worded(index, rotation), evidence)
        for index, evidence in _collect_evidence(question).items()
    }


def explanation(question: Question, rotation: int = 0) -> str:
    """Return `COORDINATE_DEFINITION` and a line for each option, or "" if there are no options."""
    kind = question.statement.answer
    if not isinstance(kind, Choice) or not (evidence := _collect_evidence(question)):
        return ""
    order = kind.order(rotation)
    answer_evidence = _select_answer_evidence(evidence, order[order.index(question.answer) + 1 :])
    lines = [COORDINATE_DEFINITION]
    for letter, index in zip(kind.letters, order, strict=True):
        text = _examine_option(question, index, letter, evidence.get(index, answer_evidence))
        lines.append(f"{letter}: {text}")
    return "\n".join(lines)


@lru_cache(maxsize=1)  # an export explains all rotations of a question consecutively
def _collect_evidence(question: Question) -> dict[int, _Evidence]:
    """Return the evidence against each distractor of `question`, by its stored index."""
    evidence = {}
    for counterexample in find_counterexamples(question):
        kind, witness = counterexample
        cut = find_causing_cut(question, witness) if kind is CounterexampleKind.LINE else None
        evidence[witness.option] = _Evidence(counterexample, cut)
    return evidence


def _select_answer_evidence(evidence: dict[int, _Evidence], later_indices: list[int]) -> _Evidence:
    """Return the evidence on which the correct option is examined: that of a distractor.

    It is pseudorandom, so that the kind of evidence does not correlate with the verdict. It is from
    `later_indices` if there are any, so that the text has not yet stated the observation.
    """
    candidates = [evidence[index] for index in later_indices or evidence]
    seed = sum(sum(candidate.counterexample.witness.box) for candidate in candidates)
    return candidates[seed % len(candidates)]


def _examine_option(question: Question, option_index: int, letter: str, evidence: _Evidence) -> str:
    """Return the prediction, observation and verdict for `option_index`, shown as `letter`."""
    statement, poses = question.statement, question.recipe.option_poses
    (kind, witness), cut = evidence
    is_correct = option_index == question.answer
    is_in_answer = witness.drawn_in == "answer"
    if witness.view in question.given:
        name = witness.view
        label = "the " + next(panel.label for panel in statement.givens if panel.name == name)
        is_observed = is_in_answer
    else:  # the witness compares two options' drawings
        name, label = statement.options[option_index], f"drawing {letter}"
        is_observed = is_in_answer == is_correct
    drawing = question.drawing(name)
    is_predicted = is_observed == is_correct

    option = f"{letter} (pose {poses[option_index]})" if poses and not statement.options else letter
    premise = f"If {option} were right, {label} would"
    if kind is CounterexampleKind.LINE:
        line = _describe_line(witness, drawing)
        cause = ""
        if cut and cut.option_index == option_index:
            cause = f", because of {letter}'s {cut.name}"
        prediction = f"{premise} have {'a' if is_predicted else 'no'} {line}{cause}"
        subject = label[0].upper() + label[1:]
        observation = f"{subject} has {'such a' if is_observed else 'no such'} line"
    elif kind is CounterexampleKind.ASPECT:
        is_wide = witness.box[2] > witness.box[3]
        aspect = "wider than it is tall" if is_wide == is_correct else "taller than it is wide"
        prediction = f"{premise} be {aspect}"
        observation = "It is" if is_correct else "It is not"
    else:
        region = _describe_region(witness, drawing)
        prediction = f"Compare {label} with what {option} implies, in {region}"
        observation = "Their lines agree there" if is_correct else "Their lines differ there"

    if is_correct:
        return f"{prediction}. {observation}, so {letter} fits."
    actual_pose = f": it is from pose {poses[option_index]}" if poses and statement.options else ""
    return f"{prediction}. {observation}, so {letter} is wrong{actual_pose}."


def _describe_line(witness: Witness, drawing: Drawing) -> str:
    """Return a noun phrase for the line `witness.along`, in the coordinates of `drawing`."""
    points = np.reshape(witness.along, (3, 2))
    start, _, end = points
    is_hidden = witness.line == "hidden"
    if direction := _classify_direction(points):
        points = start + CITED_FRACTIONS * (end - start)
        if is_hidden:
            is_clear = ~is_near_visible_line(drawing, points)
            points = points[is_clear] if is_clear.mean() >= 0.5 else points
        points = points[[0, -1]]
    elif is_hidden or np.hypot(*(end - start)) < MIN_POINT_DISTANCE_PX:
        # The start of a hidden curve is often under the visible line to which it is tangent.
        points = points[1:]
    coordinates = np.rint(_convert_to_percent(points, drawing))
    return f"{direction} {witness.line} line through {listing(_format_points(coordinates))}".strip()


def _describe_region(witness: Witness, drawing: Drawing) -> str:
    """Return a noun phrase for a rectangle around `witness.box`, in `drawing`'s coordinates."""
    x, y, width, height = witness.box
    minimum, maximum = _convert_to_percent(np.array([[x, y], [x + width, y + height]]), drawing)
    first, second = _format_points(np.array([np.floor(minimum), np.ceil(maximum)]))
    return f"the rectangle from {first} to {second}"


def _classify_direction(points: Floats) -> str:
    """Return the direction of a line from its (3, 2) start, middle and end, or "" if unclear."""
    (x, y), (dx, dy) = (points[1:] - points[0]).tolist()
    length = np.hypot(dx, dy)
    if length < MIN_STRAIGHT_LENGTH_PX or abs(x * dy - y * dx) > MAX_STRAIGHT_DEVIATION_PX * length:
        return ""
    if (axis_offset := min(abs(dx), abs(dy))) <= MAX_AXIS_OFFSET_PX:
        return "horizontal" if abs(dx) > abs(dy) else "vertical"
    return "slanted" if axis_offset >= MIN_SLANTED_SINE * length else ""


def _convert_to_percent(points: Floats, drawing: Drawing) -> Floats:
    """Convert (N, 2) `points` from page px to the coordinates of `COORDINATE_DEFINITION`."""
    minimum, maximum = compute_bounds(drawing)
    return np.asarray(100 * (points - minimum) / np.maximum(maximum - minimum, 1))


def _format_points(coordinates: Floats) -> list[str]:
    """Return the text "(x, y)" for each row of the (N, 2) integral `coordinates`."""
    return [f"({x}, {y})" for x, y in coordinates.astype(int).tolist()]

"""The counterexample that an explanation cites against each distractor, from the question's row."""

from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from spare3d.answers.choice import Witness
from spare3d.arrays import Floats
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.runs import plainest_line
from spare3d.drawing.views import PAGE, THREE_VIEWS
from spare3d.sources.library import Library
from spare3d.tasks.poses import implied_turn, same_side
from spare3d.tasks.question import Question
from spare3d.tasks.statement import TOP

MIN_SIDE_DIFFERENCE_PX = 8  # between the top view's width and height, to cite its aspect


class CounterexampleKind(Enum):
    LINE = auto()  # `witness.along` is on a line that only one of the two drawings has
    ASPECT = auto()  # the distractor swaps the width and the height of the top view
    REGION = auto()  # the two drawings differ in `witness.box`, on an unknown line


class Counterexample(NamedTuple):
    kind: CounterexampleKind
    witness: Witness


def find_counterexamples(question: Question) -> list[Counterexample]:
    """Return one counterexample for each stored witness of `question`, in the same order."""
    return [_select_counterexample(question, witness) for witness in question.witnesses or ()]


def get_cited_witnesses(question: Question) -> list[Witness]:
    """Return the witnesses of `question`, with the view, box and line that its reasons cite."""
    return [counterexample.witness for counterexample in find_counterexamples(question)]


def draw_witness_views(
    question: Question, witness: Witness, library: Library
) -> tuple[Drawing, Drawing]:
    """Return the view of `witness` for the answer, and for the distractor `witness.option`."""
    options, poses = question.statement.options, question.recipe.option_poses
    if witness.view not in question.given:
        return question.drawing(options[question.answer]), question.drawing(options[witness.option])
    given, subject = question.drawing(witness.view), question.subject(library, witness.option)
    view = question.views(witness.option)[witness.view]
    if poses and view in THREE_VIEWS:
        quarter_turns = implied_turn(bool(options), poses[question.answer], poses[witness.option])
        return given, subject.three_views(quarter_turns)[view]
    return given, replace(subject[view], plane=given.plane)


def compute_bounds(drawing: Drawing) -> Floats:
    """Return the (2, 2) minimum and maximum corners of the lines of `drawing`, in page px."""
    x, y = np.concatenate([drawing.visible, drawing.hidden]).reshape(-1, 2).T
    return np.asarray(np.array([[x.min(), y.min()], [x.max(), y.max()]]) / UNIT)


def _select_counterexample(question: Question, witness: Witness) -> Counterexample:
    # A quarter turn of an oblong solid moves its outline, so the stored line can be far outside
    # the given view, where coordinates relative to that view identify nothing.
    if _is_quarter_turn(question, witness.option):
        minimum, maximum = compute_bounds(question.drawing(TOP.name))
        width, height = maximum - minimum
        if abs(width - height) >= MIN_SIDE_DIFFERENCE_PX:
            box = round(minimum[0]), round(minimum[1]), round(width), round(height)
            outline = witness._replace(view=TOP.name, box=box, drawn_in="answer", line="", along=())
            return Counterexample(CounterexampleKind.ASPECT, outline)
    if witness.along:
        return Counterexample(CounterexampleKind.LINE, witness)
    if _can_draw_from_row(question, witness):
        return Counterexample(CounterexampleKind.LINE, _recover_line(question, witness))
    return Counterexample(CounterexampleKind.REGION, witness)


def _is_quarter_turn(question: Question, option_index: int) -> bool:
    """Return whether that option implies the solid rotated by 90° or 270° about the z axis."""
    if not (poses := question.recipe.option_poses) or TOP.name not in question.given:
        return False
    pose, answer_pose = poses[option_index], poses[question.answer]
    return pose in same_side(answer_pose) and (pose - answer_pose) % 2 == 1


def _can_draw_from_row(question: Question, witness: Witness) -> bool:
    """Return whether `draw_witness_views` needs neither a STEP file nor a custom task's code."""
    recipe = question.recipe
    if witness.view not in question.given:
        return True
    return bool(recipe.program and (recipe.option_cuts or recipe.option_poses))


def _recover_line(question: Question, witness: Witness) -> Witness:
    """Return a format 1 `witness`, which stores only a box, with its `line` and `along`."""
    views = draw_witness_views(question, witness, Library(None, PAGE, format=1))
    with_line, without_line = views if witness.drawn_in == "answer" else views[::-1]
    layer, coordinates = plainest_line(with_line, without_line, witness.box)
    return witness._replace(line=layer, along=coordinates)

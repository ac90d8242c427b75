"""What the two pose tasks share: four poses of one solid, and the proof that they differ."""

from collections.abc import Iterator
from functools import cache
from typing import Any, ClassVar

import numpy as np

from spare3d.drawing.draw import Subject
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.views import POSES
from spare3d.primitives.solid import Solid
from spare3d.tasks.gates import Evidence, contradiction, proof
from spare3d.tasks.question import Question
from spare3d.tasks.statement import ISOMETRIC, THREE_PANELS
from spare3d.tasks.task import Slot, Task

_QUARTER_TURN = np.array([[0.0, -1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]])


def same_side(pose: int) -> tuple[int, ...]:
    """The four poses from above, or the four from below."""
    return POSES[:4] if pose <= 4 else POSES[4:]


def three_views(subject: Subject, quarters: int = 0) -> dict[str, Drawing]:
    views = subject.three_views(quarters)
    return {panel.name: views[panel.view] for panel in THREE_PANELS}


def implied_turn(question_gives_pose: bool, true: int, other: int) -> int:
    """The quarter turns that make the solid into the one that pose `other` would imply.

    A given drawing turns the solid with the camera; a given pose turns it to meet the camera.
    """
    return (true - other if question_gives_pose else other - true) % 4


class PoseTask(Task):
    usual_lures: ClassVar[tuple[float, float]]  # for difficulty, under `paper` and under `hard`

    def proved(self, subject: Subject, poses: tuple[int, ...], slot: Slot) -> dict[str, Any]:
        """The three views, and the truth."""
        given, size = three_views(subject), slot.judged_at

        @cache
        def against_turned(turn: int) -> Evidence:
            return contradiction(given, three_views(subject, turn), size)

        def against(i: int, j: int) -> Evidence:
            if poses[j] in same_side(poses[i]):
                gives_pose = bool(self.statement.options)
                return against_turned(implied_turn(gives_pose, poses[i], poses[j]))
            true, other = ({ISOMETRIC.name: subject[poses[k]]} for k in (i, j))
            # Any of the three views will do.
            return contradiction(true, other, size)._replace(views=tuple(given))

        options, usual = [subject[pose] for pose in poses], self.usual_lures[slot.hard]
        return given | proof(options, against, slot.answer, size, usual)

    def check(self, question: Question, hard: bool) -> Iterator[str]:
        poses = question.recipe.option_poses
        if hard and set(poses) != set(same_side(poses[0])):
            yield "its poses are not from one side"

    def solve(self, question: Question, solid: Solid) -> list[int]:
        """It turns the solid itself, where `build` turns the camera, so each checks the other."""
        turned = [Subject(solid.turned(np.linalg.matrix_power(_QUARTER_TURN, k))) for k in range(4)]
        return [
            option
            for option in range(len(question.recipe.option_poses))
            if any(
                not any(
                    subject[view].differs(question.drawing(name))
                    for name, view in question.views(option).items()
                )
                for subject in turned
            )
        ]

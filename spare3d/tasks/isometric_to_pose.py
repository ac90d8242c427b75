"""Given F/T/R and one isometric drawing: which of four poses is it from?"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from numpy.random import Generator

from spare3d.answers import Choice
from spare3d.formatting import format_values
from spare3d.sources.recipe import Recipe
from spare3d.tasks.poses import PoseTask, same_side
from spare3d.tasks.question import Question
from spare3d.tasks.statement import ISOMETRIC, THREE_PANELS, Statement
from spare3d.tasks.task import Slot, Spec, Workpiece

PAPER_POSES = (1, 2, 5, 6)


class IsometricToPose(PoseTask):
    statement = Statement(
        name="isometric-to-pose",
        number=2,
        asks="Which of four poses is the isometric drawing from?",
        givens=(*THREE_PANELS, replace(ISOMETRIC, view="{option}", withheld=False)),
        answer=Choice(4, listed_in="poses", noun="Pose"),
        facts={"poses": "integers"},
        strata={"side_of": (1, 5)},
        prompt="From which pose is the isometric drawing made?",
        hint="Find the corner from which the solid looks like the isometric drawing.",
        needs_asymmetry=True,
    )
    usual_lures = 6, 25

    def sample(
        self, piece: Workpiece, slot: Slot, rng: Generator, rejections: Counter[str]
    ) -> Spec:
        return {"option_poses": same_side(slot.strata["side_of"]) if slot.hard else PAPER_POSES}

    def build(self, piece: Workpiece, recipe: Recipe, slot: Slot) -> dict[str, Any]:
        poses = recipe.option_poses
        proved = self.proved(piece, poses, slot)
        return proved | {ISOMETRIC.name: piece[poses[slot.answer]], "poses": poses}

    def check(self, question: Question, hard: bool) -> Iterator[str]:
        poses = question.recipe.option_poses
        if (
            not tuple(question.poses or ())
            == poses
            == (same_side(poses[0]) if hard else PAPER_POSES)
        ):
            yield f"its poses are {format_values(question.poses or ())}"

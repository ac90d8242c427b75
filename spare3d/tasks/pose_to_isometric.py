"""Given F/T/R and a pose: which of four isometric drawings of the solid is from that pose?"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from numpy.random import Generator

from spare3d.answers import Choice
from spare3d.drawing.views import POSES
from spare3d.sources.recipe import Recipe
from spare3d.tasks.poses import PoseTask, same_side
from spare3d.tasks.question import Question
from spare3d.tasks.statement import THREE_PANELS, Statement
from spare3d.tasks.task import Slot, Spec, Workpiece


class PoseToIsometric(PoseTask):
    statement = Statement(
        name="pose-to-isometric",
        number=3,
        asks="Which of four isometric drawings is from the given pose?",
        givens=THREE_PANELS,
        answer=Choice(4, "{pose}"),
        facts={"pose": "integer"},
        strata={"pose": POSES},
        heading="Which of four isometric drawings is from pose {pose}?",
        prompt="Drawings A to D are isometric drawings of this same object, from four different"
        " poses. Which one is from pose {pose}?",
        hint="All four options show this solid. Only one is drawn from the marked corner.",
        needs_asymmetry=True,
    )
    usual_lures = 10, 25

    def sample(
        self, piece: Workpiece, slot: Slot, rng: Generator, rejections: Counter[str]
    ) -> Spec:
        asked = slot.strata["pose"]
        others = [pose for pose in (same_side(asked) if slot.hard else POSES) if pose != asked]
        poses = [others[i] for i in rng.permutation(len(others))[:3]]
        poses.insert(slot.answer, asked)
        return {"option_poses": tuple(poses)}

    def build(self, piece: Workpiece, recipe: Recipe, slot: Slot) -> dict[str, Any]:
        poses = recipe.option_poses
        proved = self.proved(piece, poses, slot) | {"pose": poses[slot.answer]}
        return proved | {name: piece[poses[i]] for i, name in enumerate(self.statement.options)}

    def check(self, question: Question, hard: bool) -> Iterator[str]:
        yield from super().check(question, hard)
        if question.recipe.option_poses[question.answer] != question.pose:
            yield "its answer is not the drawing from the asked pose"

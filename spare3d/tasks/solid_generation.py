"""Given F/T/R and the overall size: give the solid. Any that has those views is right."""

from collections.abc import Iterator
from typing import Any

from spare3d.answers import SolidAnswer
from spare3d.answers.solid.grading import build_reference
from spare3d.answers.solid.reference import is_current_version, parse_reference
from spare3d.answers.solid.sizes import SizeRequirement
from spare3d.answers.solid.target import target
from spare3d.drawing.svg import svg
from spare3d.drawing.views import PAGE
from spare3d.primitives.program import Program, Step
from spare3d.sources.blocks import is_on_grid
from spare3d.sources.cells import CELL
from spare3d.sources.extents import measure_extents
from spare3d.sources.recipe import Recipe
from spare3d.tasks.poses import three_views
from spare3d.tasks.question import Question
from spare3d.tasks.statement import ISOMETRIC, THREE_PANELS, Statement
from spare3d.tasks.task import Slot, Task, Workpiece

SIDES = ("width", "depth", "height")
GRID = (
    " It is carved by boxes and wedges, on a grid that fills that box with {} × {} × {} mm cells."
)


class SolidGeneration(Task):
    statement = Statement(
        name="solid-generation",
        number=8,
        asks="Give a solid that has these three views.",
        givens=THREE_PANELS,
        answer=SolidAnswer(),
        facts={**dict.fromkeys(SIDES, "number"), "grid": "text"},
        heading="Give a solid of {width} × {depth} × {height} mm that has these three views.",
        prompt="Give a solid that has these front, top and right views. The x axis runs to the"
        " right, y to the back and z up, from any origin. The box around the object measures"
        " {width} mm along x, {depth} along y and {height} along z.{grid}",
        upright=True,
    )

    def build(self, piece: Workpiece, recipe: Recipe, slot: Slot) -> dict[str, Any]:
        views = three_views(piece) | {ISOMETRIC.name: piece[ISOMETRIC.view]}
        slot.require_legible(views.values())
        extents = measure_extents(recipe, piece.frame, piece.three_views(), solid=piece.solid)
        width, depth, height = (extent.value for extent in extents)
        margin = max(extent.high - extent.low for extent in extents) / 2
        reference = build_reference(
            piece,
            1 / recipe.file.scale if recipe.file else 1.0,
            SizeRequirement.from_size((width, depth, height), margin),
            allow_trivial=slot.as_it_is,
        )
        program = _program(recipe)
        return {
            **views,
            **dict(zip(SIDES, reference.size_requirement.stated, strict=True)),
            "grid": GRID.format(*CELL) if program and is_on_grid(program) else "",
            "answer": target(program, reference) if program else "",
            "reference": reference.serialize(),
        }

    def check(self, question: Question, hard: bool) -> Iterator[str]:
        stored = question.truth["reference"]
        reference = parse_reference(stored)
        for panel in THREE_PANELS:
            if svg(reference.views[panel.view], PAGE) != svg(question.drawing(panel.name), PAGE):
                yield f"it is judged by another {panel.label} than it gives"
        if question.answer and not SolidAnswer().is_right(question.answer, stored, {}, 0):
            yield "its own program does not solve it"

    def get_outdated_columns(self, question: Question) -> tuple[str, ...]:
        if is_current_version(question.truth["reference"]):
            return ()
        return (*SIDES, "answer", "reference")


def _program(recipe: Recipe) -> Program | None:
    if not recipe.program:
        return None
    cuts = (Step(op="difference", primitive=cutter) for cutter in recipe.cuts)
    return recipe.program.model_copy(update={"steps": (*recipe.program.steps, *cuts)})

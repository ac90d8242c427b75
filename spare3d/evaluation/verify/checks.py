"""The guarantees that one question can break on its own."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np

from spare3d.answers import Choice, Cloud
from spare3d.arrays import Bytes, Floats
from spare3d.drawing.compare import LEAST_DIFFERENCE
from spare3d.drawing.legibility import illegibility
from spare3d.drawing.picture import Picture
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.views import PAGE, THREE_VIEWS, VIEWS, camera
from spare3d.errors import Rejected
from spare3d.formatting import format_values
from spare3d.sources.families import proportions
from spare3d.sources.grammars import GRAMMARS, PARTS
from spare3d.sources.library import Library
from spare3d.tasks.question import Question
from spare3d.tasks.task import Slot, Task, Workpiece, question_of

OUTLINE_SLACK = 1.0  # px
PROPORTION_SLACK = 0.005  # between two meshes of one file


def stored_faults(
    question: Question, images: Mapping[str, Bytes], settings: dict[str, Any]
) -> Iterator[str]:
    """What the row alone shows to be wrong."""
    for name, image in images.items():
        redrawn = Picture(question.drawing(name), settings["size"], question.style)
        if question.svg(name).rstrip() != redrawn.svg():
            yield f"{name}'s SVG is not one of our drawings"
        if not np.array_equal(image, redrawn.pixels()):
            yield f"{name}'s PNG does not match its SVG"
        if fault := illegibility(redrawn.lines, settings["size"]):
            yield f"{name} is {fault}"
    if question.source in GRAMMARS:
        yield from _grown_faults(question, settings)
    if isinstance(kind := question.statement.answer, Choice):
        yield from _choice_faults(question, kind, settings)
    if isinstance(kind, Cloud):
        yield from _cloud_faults(question, np.asarray(question.points), settings["points"])


def _grown_faults(question: Question, settings: dict[str, Any]) -> Iterator[str]:
    grammar, program = GRAMMARS[str(question.source)], question.recipe.program
    if not program:
        yield f"it is from {question.source}, but has no program"
        return
    low, high = settings["primitives"] or grammar.usual
    if not low <= grammar.primitives(program) <= high:
        yield f"its solid does not have {low} to {high} primitives"
    if question.primitives != grammar.primitives(program):
        yield f"its solid does not have the {question.primitives} primitives that it states"
    if grammar.family and grammar.family(program) != question.family:
        yield "its family is not that of its solid"
    if question.source == PARTS and (held := set(settings["hold_out"])):
        shown = held & {shape.name for shape in program.shapes}
        if bool(shown) != (question.split == "test"):
            yield f"it has {', '.join(sorted(shown)) or 'no feature'} of those that are held out"


def _choice_faults(question: Question, kind: Choice, settings: dict[str, Any]) -> Iterator[str]:
    if len({(len(question.png(name)), len(question.svg(name))) for name in kind.drawings}) > 1:
        yield "its options' files differ in size"
    for first, second in combinations(kind.drawings, 2):
        if not question.drawing(first).differs(question.drawing(second)):
            yield f"{first} and {second} do not differ"
    if question.answer not in range(kind.count):
        yield f"its answer is {question.answer}"
        return
    witnesses = question.witnesses or []
    if sorted([question.answer, *(each.option for each in witnesses)]) != list(range(kind.count)):
        yield "its witnesses are not against exactly the distractors"
    if any(witness.length < LEAST_DIFFERENCE for witness in witnesses):
        yield f"a witness has under {LEAST_DIFFERENCE} px of line"
    low, high = settings["difficulty"]
    if question.difficulty is None or not low <= question.difficulty <= high:
        yield f"its difficulty, {question.difficulty}, is out of range"


def _cloud_faults(question: Question, points: Floats, count: int) -> Iterator[str]:
    if points.shape != (count, 3) or not np.isfinite(points).all():
        yield f"its cloud is not {count} finite points"
        return
    columns = np.ascontiguousarray(points.T)
    bounds = np.array([[*columns.min(axis=1), 1], [*columns.max(axis=1), 1]])
    for name, view in question.views().items():
        # These views look along an axis, so the cloud's box projects to its image's box.
        cloud, drawing = (
            np.sort(bounds @ camera(VIEWS[view], PAGE).T, axis=0),
            question.drawing(name),
        )
        lines = np.concatenate([drawing.visible, drawing.hidden]).reshape(-1, 2) / UNIT
        if (
            view in THREE_VIEWS
            and len(lines)
            and (
                (cloud[0] < lines.min(axis=0) - OUTLINE_SLACK).any()
                or (cloud[1] > lines.max(axis=0) + OUTLINE_SLACK).any()
            )
        ):
            yield f"its cloud lies outside the {name} drawing"


def rebuilt_faults(
    question: Question, task: Task, settings: dict[str, Any], library: Library
) -> Iterator[str]:
    """What rebuilding the question from its recipe, and solving it, show to be wrong."""
    recipe, solid = question.recipe, library.solid(question.recipe)
    if recipe.given and (stated := recipe.given.proportions):
        uncut = library.solid(recipe.having(cuts=())) if recipe.cuts else solid
        if not np.allclose(proportions(uncut), stated, 0, PROPORTION_SLACK):
            yield "its solid does not have the proportions that its recipe states"
    if (fits := task.solve(question, solid)) not in (None, [question.answer]):
        yield (
            f"its answer is {question.answer}, but the options that fit its drawings are"
            f" {format_values(fits or ())}"
        )
    hard, look = settings["profile"] == "hard", (settings["size"], question.style)
    outdated_columns = task.get_outdated_columns(question)
    # An outdated question passed the checks of its own version, which may differ from today's.
    slot = Slot(
        question.option, {}, hard, settings["points"], *look, library.format, bool(outdated_columns)
    )
    try:
        again = question_of(task, Workpiece(solid), recipe, slot, question.provenance)
    except Rejected as rejection:
        yield f"rebuilt from its recipe, {rejection.reason}"
        return
    built = {**again.given, **again.truth}
    for name, stored in {**question.given, **question.truth}.items():
        if name not in ("recipe", *outdated_columns) and not _same(built.get(name), stored):
            yield f"its recipe gives another {name}"


def _same(built: Any, stored: Any) -> bool:
    if isinstance(built, Picture):
        # The PNGs have been held to the SVGs, and their bytes may change with the compressor.
        return bool(built.svg() == stored.svg().rstrip())
    return bool(np.array_equal(built, stored) if isinstance(built, np.ndarray) else built == stored)

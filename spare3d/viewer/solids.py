"""Questions' solids, rebuilt on demand. The last few are kept, so that turning one is quick."""

import threading
from functools import lru_cache

from numpy.random import default_rng

from spare3d.arrays import Floats
from spare3d.drawing.draw import Subject
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.views import View
from spare3d.errors import Rejected, Spare3dError
from spare3d.outputs.exports.solids import solid_step
from spare3d.outputs.figures.cloud import MOST_DOTS
from spare3d.sources.library import Library
from spare3d.step.guard import Guard
from spare3d.tasks.question import Question
from spare3d.viewer.evidence import Evidence, evidence
from spare3d.viewer.failures import FAILURES, cause_of


class Solids:
    def __init__(self, library: Library) -> None:
        self._library, self._guard = library, Guard(library.limits)
        self._subjects = lru_cache(maxsize=8)(self._subject)
        # Solids fill their caches lazily, and the guard takes one call at a time.
        self._drawing, self._exporting = threading.Lock(), threading.Lock()

    def _subject(self, question: Question) -> Subject:
        return question.subject(self._library)

    def drawing(self, question: Question, view: View) -> Drawing:
        with self._drawing:
            return self._subjects(question).draw(view)

    def points(self, question: Question) -> Floats:
        """The question's own cloud, or one like it if its task has none."""
        if question.points is not None:
            return question.points
        with self._drawing:
            points, _ = self._subjects(question).solid.surface_points(MOST_DOTS, default_rng(0))
        return question.frame.normalised(points).astype("float32")

    def evidence(self, question: Question, style: str | None) -> tuple[list[Evidence], str]:
        """Against each wrong option; and, if the solid cannot be had, why it is in words alone."""
        try:
            with self._drawing:
                return evidence(question.styled(style), self._library), ""
        except FAILURES as failure:
            return evidence(question, None), cause_of(failure)

    def step(self, question: Question) -> bytes:
        contents: list[bytes] = []
        with self._exporting:
            if source := question.recipe.file:
                self._library.fetch([source], lambda _, content: contents.append(content))
            try:
                return solid_step(question, self._library, next(iter(contents), None), self._guard)
            except Rejected as rejection:
                raise Spare3dError(
                    f"question {question.id} cannot be written as STEP: {rejection.reason}"
                ) from None

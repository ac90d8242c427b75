"""What tasks share whose options are one solid, cut in several ways.

The candidates are found before the answer is looked at, so none is more typical than another.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from functools import partial, reduce
from itertools import chain, takewhile
from typing import Any, NamedTuple

from numpy.random import Generator

from spare3d.drawing.drawing import Drawing
from spare3d.errors import Rejected, Stuck
from spare3d.primitives.shapes import Primitive
from spare3d.primitives.solid import Solid
from spare3d.sources.features.cutting import Suits, cuts, sound_cut
from spare3d.sources.recipe import Recipe
from spare3d.tasks.difficulty import USUAL_LURE
from spare3d.tasks.gates import contradiction, proof, require_distinct, require_legible
from spare3d.tasks.question import Question
from spare3d.tasks.task import Slot, Spec, Task, Workpiece

CUTTER_TRIES = 20
Cutters = tuple[Primitive, ...]


class CutTask(Task):
    usual_lures = USUAL_LURE, USUAL_LURE  # for difficulty, under `paper` and under `hard`

    def givens(self, candidate: Workpiece, spec: Spec) -> dict[str, Drawing]:
        """What the question would give, were this candidate the true one."""
        return {panel.name: candidate[panel.view] for panel in self.statement.givens}

    @abstractmethod
    def option(self, candidate: Workpiece, spec: Spec) -> Drawing:
        """The candidate as an option."""

    def build(self, piece: Workpiece, recipe: Recipe, slot: Slot) -> dict[str, Any]:
        options, givens = self._drawn(piece, recipe)
        size = slot.judged_at
        truth = proof(
            options,
            lambda i, j: contradiction(givens[i], givens[j], size),
            slot.answer,
            size,
            self.usual_lures[slot.hard],
        )
        return givens[slot.answer] | dict(zip(self.statement.options, options, strict=True)) | truth

    def solve(self, question: Question, solid: Solid) -> list[int]:
        fitting = [
            option
            for option, given in zip(*self._drawn(Workpiece(solid), question.recipe), strict=True)
            if not any(lines.differs(question.drawing(name)) for name, lines in given.items())
        ]
        return [
            place
            for place, name in enumerate(self.statement.options)
            if any(not option.differs(question.drawing(name)) for option in fitting)
        ]

    def _drawn(
        self, piece: Workpiece, recipe: Recipe
    ) -> tuple[list[Drawing], list[dict[str, Drawing]]]:
        candidates = [cut(piece, recipe.cutters(i)) for i in range(len(recipe.option_cuts))]
        return (
            [self.option(candidate, recipe.spec) for candidate in candidates],
            [self.givens(candidate, recipe.spec) for candidate in candidates],
        )


def cut(piece: Workpiece, cutters: Cutters) -> Workpiece:
    return reduce(Workpiece.cut, cutters, piece)


class Search(NamedTuple):
    """Finding cuts that differ as options and in what is given. A failed one is replaced."""

    task: CutTask
    piece: Workpiece
    spec: Spec
    slot: Slot  # under `hard`, a feature's variants are one cutter, moved
    rng: Generator
    rejections: Counter[str]
    suits: Suits | None = None

    def one_feature(self, count: int) -> list[Primitive]:
        return [cutter for (cutter,) in self._varied([()], count)]

    def two_features(self) -> list[Cutters]:
        """Two features, each in two ways. Finding one of them leaves two of the four."""
        return self._varied(self._varied([()], 2), 2)

    def _varied(self, stems: Sequence[Cutters], count: int) -> list[Cutters]:
        """Each of the stems with each of `count` more cutters, shuffled."""
        first, *others = (cut(self.piece, stem) for stem in stems)
        found: list[Cutters] = []
        kept: list[tuple[Drawing, dict[str, Drawing]]] = []
        # A hard solid gets more tries only while they are finding something.
        one_cutter = self.slot.hard
        batches = 1 if one_cutter else count
        search = partial(
            cuts, first.solid, CUTTER_TRIES, self.rng, self.rejections, one_cutter, self.suits
        )
        earned = takewhile(lambda batch: batch * len(stems) <= len(found), range(batches))
        for cutter, remainder in chain.from_iterable(search() for _ in earned):
            try:
                trial = [*kept, self._fair(first.cut(cutter, remainder), kept)]
                for other in others:
                    left = sound_cut(other.solid, cutter, self.rng)
                    trial.append(self._fair(other.cut(cutter, left), trial))
            except Rejected as rejection:
                self.rejections[rejection.reason] += 1
                continue
            kept, found = trial, found + [(*stem, cutter) for stem in stems]
            if len(found) == count * len(stems):
                return [found[i] for i in self.rng.permutation(len(found))]
        raise Stuck("too few distinct cuts found")

    def _fair(
        self, candidate: Workpiece, others: list[tuple[Drawing, dict[str, Drawing]]]
    ) -> tuple[Drawing, dict[str, Drawing]]:
        option = self.task.option(candidate, self.spec)
        require_distinct(((option, other) for other, _ in others), self.slot.size)
        given = self.task.givens(candidate, self.spec)
        require_legible([option, *given.values()], self.slot.size)
        for _, other in others:
            contradiction(given, other, self.slot.size)
        return option, given

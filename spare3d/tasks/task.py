"""What a task must provide to ask a question, and what it is given."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, ClassVar, SupportsIndex

import numpy as np
from numpy.random import Generator

from spare3d.drawing.draw import Subject
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.picture import Picture
from spare3d.drawing.styles import PAPER, Style
from spare3d.drawing.views import Frame
from spare3d.errors import Spare3dError
from spare3d.primitives.shapes import Primitive
from spare3d.primitives.solid import Solid
from spare3d.sources.recipe import Recipe
from spare3d.tasks.gates import require_legible
from spare3d.tasks.question import Provenance, Question
from spare3d.tasks.statement import Statement

Spec = dict[str, Any]  # a task's own random choices, which the recipe stores


@dataclass(frozen=True)
class Slot:
    """What the plan has fixed for a question, whichever solid it comes to be about."""

    answer: int  # the place of the true option
    strata: Mapping[str, Any]
    hard: bool
    points: int
    size: int
    style: Style = PAPER
    format: int = 2  # of the release, whose gates they are
    as_it_is: bool = False  # a user asks about this very solid, however easy or dense it is

    @property
    def judged_at(self) -> int | None:
        """The `size` to give the gates."""
        return None if self.format == 1 else self.size

    def require_legible(self, drawings: Iterable[Drawing]) -> None:
        """Raise `Rejected` if any of `drawings` is too small or too dense, unless `as_it_is`."""
        if not self.as_it_is:
            require_legible(drawings, self.judged_at)


class Workpiece(Subject):
    """A subject that keeps its cuts and pictures, so that `build` repeats nothing of `sample`."""

    def __init__(self, solid: Solid, frame: Frame | None = None) -> None:
        super().__init__(solid, frame)
        self._cuts: dict[Primitive, Workpiece] = {}
        self.pictures: dict[Drawing, Picture] = {}

    def cut(self, cutter: Primitive, remainder: Solid | None = None) -> "Workpiece":
        """In the same frame. `remainder` is the solid that is left, if the caller has it."""
        if cutter not in self._cuts:
            remainder = remainder or self.solid.cut(cutter)
            self._cuts[cutter] = Workpiece(remainder, self.frame)
        return self._cuts[cutter]


class Task(ABC):
    """`sample` and `build` raise `Rejected` for a solid that makes no fair question."""

    statement: ClassVar[Statement]
    loaded_from = ""  # the user's file and the class, if it came from one

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """A worker cannot import a task that came from a file, so it loads the file too."""
        if self.loaded_from:
            return resolve_name("spare3d.tasks:task_named"), (self.loaded_from,)
        return super().__reduce_ex__(protocol)

    def sample(
        self, piece: Workpiece, slot: Slot, rng: Generator, rejections: Counter[str]
    ) -> Spec:
        """Make every random choice, and count any lesser rejections on the way."""
        return {}

    @abstractmethod
    def build(self, piece: Workpiece, recipe: Recipe, slot: Slot) -> dict[str, Any]:
        """Each drawing, fact and truth that the statement names, from the choices in `recipe`."""

    def check(self, question: Question, hard: bool) -> Iterator[str]:
        """What the stored question alone shows to be against this task's own rules."""
        yield from ()

    def get_outdated_columns(self, question: Question) -> tuple[str, ...]:
        """Return the columns of a stored `question` that `build` would now write differently."""
        return ()

    def solve(self, question: Question, solid: Solid) -> list[int] | None:
        """The options that fit the stored drawings, found without `build`, if the task can."""
        return None


def question_of(
    task: Task, piece: Workpiece, recipe: Recipe, slot: Slot, provenance: Provenance
) -> Question:
    """What the task builds, held to its statement, with what is given apart from the truth."""
    statement, built = task.statement, task.build(piece, recipe, slot)
    panels = {panel.name for panel in statement.givens}
    wanted = {*statement.options, *statement.facts, *statement.answer.columns}
    if odd := (built.keys() - panels) ^ wanted:
        raise Spare3dError(
            f"the task {statement.name} does not build what it states: {', '.join(sorted(odd))}"
        )
    drawings = {name: built[name] for name in statement.drawings if name in built}
    slot.require_legible(drawings.values())
    for name, lines in drawings.items():
        built[name] = piece.pictures.setdefault(lines, Picture(lines, slot.size, slot.style))
    truth = {name: built.pop(name) for name in statement.answer.columns}
    frame = {"centre": list(piece.frame.centre), "side": piece.frame.side}
    truth |= provenance._asdict() | {"frame": frame, "recipe": recipe.to_json()}
    given = {name: _plain(value) for name, value in built.items()}
    return Question(statement, given, truth)


def _plain(value: Any) -> Any:
    """As a stored row gives it back."""
    return value if isinstance(value, Picture) else np.asarray(value).tolist()

"""A question, stored or fresh."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from spare3d.answers import Choice, Image
from spare3d.answers.choice import Witness
from spare3d.arrays import Bytes, Floats
from spare3d.drawing.draw import Subject
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.picture import Picture, StoredPicture
from spare3d.drawing.raster import padded
from spare3d.drawing.styles import Style, look
from spare3d.drawing.views import Frame, view_name
from spare3d.errors import unknown
from spare3d.sources.library import Library
from spare3d.sources.recipe import Recipe
from spare3d.tasks.statement import OPTION, Statement, filled


class Provenance(NamedTuple):
    """Where a question's solid is from."""

    family: str
    source: str | None  # as `--solids` names it; format 1 has none
    primitives: int | None  # of a program; for a block, its cuts


@dataclass(frozen=True, eq=False)
class Question:
    """An attribute that the question's task does not have is None."""

    statement: Statement = field(repr=False)
    given: Mapping[str, Any] = field(repr=False)  # all that a solver may see: pictures and facts
    truth: Mapping[str, Any] = field(repr=False)  # all the rest
    id: str = ""
    split: str = ""
    shown_as: Callable[["Question"], str] | None = field(default=None, repr=False)  # SVG

    @property
    def task(self) -> str:
        return self.statement.name

    @property
    def digits(self) -> str:
        """The id without the mark that ties it to its release."""
        return self.id.partition("-")[0]

    @property
    def heading(self) -> str:
        return filled(self.statement.heading or self.statement.asks, self.given)

    @property
    def facts(self) -> dict[str, Any]:
        return {name: self.given[name] for name in self.statement.facts}

    @property
    def names(self) -> tuple[str, ...]:
        """Its drawings, the given ones first."""
        held = {**self.given, **self.truth}
        return tuple(name for name in self.statement.drawings if name in held)

    def picture(self, name: str) -> Picture:
        picture = self.given.get(name) or self.truth.get(name)
        if not isinstance(picture, Picture):
            raise unknown("drawing", name, self.names)
        return picture

    def styled(self, style: Style | str | None = None, size: int | None = None) -> "Question":
        """With its drawings in that style and at that size. None leaves either as it is."""
        if not self.names:  # it was read without them
            return self
        style, size = look(style, size, (self.style, self.size))
        given, truth = (
            {n: v.styled(style, size) if isinstance(v, Picture) else v for n, v in each.items()}
            for each in (self.given, self.truth)
        )
        return replace(self, given=given, truth=truth)

    @property
    def style(self) -> Style:
        return self.picture(self.names[0]).style

    @property
    def size(self) -> int:
        return self.picture(self.names[0]).size

    def png(self, name: str) -> bytes:
        image, peers = self.picture(name).png(), self._peers(name)
        return padded(image, max(len(each.png()) for each in peers)) if peers else image

    def svg(self, name: str) -> str:
        longest = max((len(each.svg()) for each in self._peers(name)), default=0)
        return self.picture(name).svg().ljust(longest)

    def _peers(self, name: str) -> list[Picture]:
        """Those to whose size its files must yet be padded.

        A busy cut swells both its option's file and the given ones, which would tell the answer.
        Where the options are not drawn, the sizes of the given views would hint at a pose.
        """
        is_choice = isinstance(self.statement.answer, Choice)
        alike = self.statement.options or self.statement.withheld
        if not is_choice or name not in alike or isinstance(self.picture(name), StoredPicture):
            return []
        return [self.picture(each) for each in self.names if each in alike]

    def pixels(self, name: str) -> Bytes:
        """(size, size, 3) RGB."""
        return self.picture(name).pixels()

    def drawing(self, name: str) -> Drawing:
        return self.picture(name).lines

    def views(self, option: int = 0) -> dict[str, str]:
        """The standard view that each drawing is of the solid, were `option` the answer."""
        statement, kind, facts = self.statement, self.statement.answer, dict(self.given)
        views = {panel.name: panel.view for panel in statement.givens if panel.name in self.given}
        if isinstance(kind, Image):
            views[kind.name] = kind.view
        elif isinstance(kind, Choice) and kind.listed_in:
            facts[OPTION] = facts[kind.listed_in][option]
        elif isinstance(kind, Choice):
            views[kind.drawings[option]] = kind.view
        return {name: view_name(filled(view, facts)) for name, view in views.items() if view}

    @property
    def answer(self) -> Any:
        """An option's place, or a number."""
        return self.truth.get("answer")

    @property
    def option(self) -> int:
        """The answer if there are options, and else 0."""
        return self.answer if isinstance(self.statement.answer, Choice) else 0

    @property
    def pose(self) -> int | None:
        return self.given.get("pose")

    @property
    def poses(self) -> list[int] | None:
        return self.given.get("poses")

    @property
    def difficulty(self) -> float | None:
        return self.truth.get("difficulty")

    @property
    def witnesses(self) -> list[Witness] | None:
        stored = self.truth.get("witnesses")
        return stored and [Witness(**each | {"box": tuple(each["box"])}) for each in stored]

    @property
    def points(self) -> Floats | None:
        return self.truth.get("points")

    @property
    def family(self) -> str:
        return str(self.truth["family"])

    @property
    def source(self) -> str | None:
        return self.truth.get("source")

    @property
    def primitives(self) -> int | None:
        return self.truth.get("primitives")

    @property
    def provenance(self) -> Provenance:
        return Provenance(self.family, self.source, self.primitives)

    @property
    def frame(self) -> Frame:
        return Frame(tuple(self.truth["frame"]["centre"]), self.truth["frame"]["side"])

    @cached_property
    def recipe(self) -> Recipe:
        return Recipe.model_validate_json(self.truth["recipe"])

    def subject(self, library: Library, option: int | None = None) -> Subject:
        """The solid that it is about, or else the one that `option` shows, ready to draw."""
        solid = library.solid(self.recipe)
        for cutter in self.recipe.cutters(self.option if option is None else option):
            solid = solid.cut(cutter)
        return Subject(solid, self.frame)

    def _repr_svg_(self) -> str | None:
        return self.shown_as(self) if self.shown_as else None

"""Filling one place. A rejection changes the attempt, and never the answer."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from numpy.random import Generator

from spare3d.drawing.views import fineness
from spare3d.errors import Impossible, Rejected, Stuck
from spare3d.generator.plan import Group, Place
from spare3d.primitives.solid import Solid
from spare3d.primitives.turns import ORIENTATIONS
from spare3d.sources.features.cutting import cuts
from spare3d.sources.grammars import GRAMMARS, Order
from spare3d.sources.library import Library
from spare3d.sources.model import Model
from spare3d.sources.recipe import Recipe
from spare3d.tasks.question import Provenance, Question
from spare3d.tasks.task import Slot, Workpiece, question_of

CSG_ATTEMPTS = 1500  # each has a new solid, so only a very narrow request uses them up
FILE_ATTEMPTS = 10  # on one STEP solid, before the place gets another
MOST_STUCK = 2  # of those attempts, before the rest are given up
CUTTER_TRIES = 6


class Stocked(NamedTuple):
    """A given solid, before it is meshed."""

    recipe: Recipe
    provenance: Provenance
    chosen: bool = False  # by the user, as the one solid to ask about

    @classmethod
    def named(cls, recipe: Recipe, family: str, source: str) -> "Stocked":
        return cls(
            recipe,
            Provenance(family, source, len(recipe.program.shapes) if recipe.program else None),
        )

    @classmethod
    def of(cls, model: Model) -> "Stocked":
        return cls.named(model.recipe, model.family, model.folder)


class Source(NamedTuple):
    """A solid to ask about."""

    solid: Solid
    recipe: Recipe
    provenance: Provenance
    chosen: bool = False
    cut_first: bool = False

    @classmethod
    def given(cls, stocked: Stocked, library: Library, cut_first: bool) -> "Source":
        return cls(library.solid(stocked.recipe), *stocked, cut_first)


# It may raise `Rejected`.
type Maker[Made] = Callable[[Source, Slot, Generator, Counter[str]], Made]


@dataclass(frozen=True)
class Asker:
    """Makes one question for each of the tasks that share them."""

    tasks: Group
    difficulty: tuple[float, float] = (0.0, 1.0)

    def __call__(
        self, source: Source, slot: Slot, rng: Generator, rejections: Counter[str]
    ) -> list[Question]:
        piece, (low, high) = Workpiece(source.solid), self.difficulty
        recipe = source.recipe.choosing(self.tasks[0].sample(piece, slot, rng, rejections))
        questions = [question_of(t, piece, recipe, slot, source.provenance) for t in self.tasks]
        if not all(each.difficulty is None or low <= each.difficulty <= high for each in questions):
            raise Rejected("difficulty out of range")
        return questions


def attempts[Made](
    place: Place,
    make: Maker[Made],
    given: Source | None,
    rejections: Counter[str],
    first: int = 0,
) -> Iterator[tuple[Made, int]]:
    """What passes every gate, with its attempt, from `first` on: about `given`, or random CSG.

    A given solid can run out of attempts. Random CSG doing so raises `Impossible`.
    """
    slot, stuck = place.slot(), 0
    if given and given.chosen:
        slot = replace(slot, as_it_is=True)
    turns = slot.hard and not place.statement.upright
    for attempt in range(first, first + (FILE_ATTEMPTS if given else CSG_ATTEMPTS)):
        rng = place.rng(attempt)
        try:
            source = given or random_source(place, rng, rejections)
            if given and (given.cut_first or (attempt > first and not place.statement.cuts)):
                source = _cut(source, rng, rejections)
            made = make(_turned(source, rng) if turns else source, slot, rng, rejections)
        except Rejected as rejection:
            rejections[rejection.reason] += 1
            stuck += isinstance(rejection, Stuck)
            if given and stuck == MOST_STUCK:
                return
        else:
            yield made, attempt
    if not given:
        raise Impossible(
            f"no {place.statement.name} question on {place.source} passed in {CSG_ATTEMPTS}"
            f" attempts ({commonest(rejections)}); widen --difficulty or change --primitives"
        )


def commonest(rejections: Counter[str]) -> str:
    return "; ".join(cause for cause, _ in rejections.most_common(3))


def random_source(place: Place, rng: Generator, rejections: Counter[str]) -> Source:
    """A random solid of a family that may serve there. Raises `Rejected` now and then."""
    settings, name = place.settings, place.source
    order = Order(
        settings.primitives_of(name),
        fineness(settings.size),
        place.split,
        place.statement.answer.shows_solid,
        settings.hold_out,
    )
    program, solid, family = GRAMMARS[name].grow(order, rng, rejections)
    provenance = Provenance(family, name, GRAMMARS[name].primitives(program))
    return Source(solid, Recipe(program=program), provenance)


def _cut(source: Source, rng: Generator, rejections: Counter[str]) -> Source:
    for cutter, remainder in cuts(source.solid, CUTTER_TRIES, rng, rejections):
        return source._replace(solid=remainder, recipe=source.recipe.having(cuts=(cutter,)))
    raise Stuck("no sound cut found")


def _turned(source: Source, rng: Generator) -> Source:
    turn = ORIENTATIONS[rng.integers(len(ORIENTATIONS))]
    recipe = source.recipe.having(turn=tuple(map(tuple, turn.tolist())))
    return source._replace(solid=source.solid.turned(turn), recipe=recipe)

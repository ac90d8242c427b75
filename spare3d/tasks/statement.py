"""All that a task states about itself. A release stores it, and everything else only reads it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import product
from typing import Any, Literal

from pydantic import TypeAdapter

from spare3d.answers import Choice, Kind
from spare3d.errors import Spare3dError

MOST_QUESTIONS = 10**7  # a task; the digits of an id before these are the task's number
OPTION = "option"  # in a panel's view: the listed value that is the answer
COMMON_TRUTH = ("family", "source", "primitives", "frame", "recipe")
FactType = Literal["integer", "number", "text", "integers", "texts"]


@dataclass(frozen=True)
class Panel:
    """One given drawing."""

    name: str
    view: str  # a standard view, with a fact's name in braces standing for its value
    label: str
    place: tuple[int, int]  # the row, and the column, which is 0 or 1
    withheld: bool = True  # from a blind solver


# They line up as on an engineering drawing, in third-angle projection.
FRONT = Panel("front", "f", "front view", (1, 0))
TOP = Panel("top", "t", "top view", (0, 0))
RIGHT = Panel("right", "r", "right view", (1, 1))
ISOMETRIC = Panel("isometric", "2", "isometric drawing", (0, 1))
THREE_PANELS = (FRONT, TOP, RIGHT)


@dataclass(frozen=True, eq=False)
class Statement:
    """In `heading` and `prompt`, a fact's name in braces stands for its value."""

    name: str
    number: int  # in ids and random streams
    asks: str  # in one sentence
    givens: tuple[Panel, ...]  # a question may leave one out
    answer: Kind
    facts: Mapping[str, FactType] = field(default_factory=dict)  # what is given but not drawn
    # What the plan balances, with the answer. Where one is a fact too, `verify` counts it.
    strata: Mapping[str, Sequence[int | str]] = field(default_factory=dict)
    heading: str = ""  # over one question; by default `asks`
    prompt: str = ""  # the question as a language model gets it; by default the heading
    hint: str = ""  # for people
    shares: int | None = None  # the number of the task whose solids and inputs it uses
    cuts: bool = False  # it cuts its solid anyway, so a used solid serves as well as a fresh one
    needs_asymmetry: bool = False
    upright: bool = False  # the `hard` profile does not turn its solids

    def __post_init__(self) -> None:
        object.__setattr__(self, "strata", {key: tuple(each) for key, each in self.strata.items()})
        # Names become paths, columns and identifiers in the code of exports.
        names = ["id", *self.drawings, *self.facts, *COMMON_TRUTH]
        names += [name for name, kind in self.answer.columns.items() if kind]
        places = {panel.place for panel in self.givens}
        for holds, fault in (
            (re.fullmatch(r"[a-z][a-z0-9-]{0,60}", self.name), "is not named like my-task"),
            (1 <= self.number <= 99, "needs a number from 1 to 99"),
            (all(re.fullmatch(r"[a-z]\w{0,60}", n, re.A) for n in names), "has an odd column name"),
            (len(set(names)) == len(names), "has two columns of one name"),
            (len(places) == len(self.givens) > 0, "needs drawings, each in a place of its own"),
            (places <= {(r, c) for r in range(4) for c in (0, 1)}, "has a place outside 4 × 2"),
            (all(self.strata.values()), "has a stratum with no values"),
        ):
            if not holds:
                raise Spare3dError(f"the task {self.name!r:.80} {fault}")

    @property
    def lead(self) -> int:
        return self.shares or self.number

    @cached_property
    def options(self) -> tuple[str, ...]:
        """The names of the drawings to choose from."""
        return self.answer.drawings if isinstance(self.answer, Choice) else ()

    @cached_property
    def withheld(self) -> tuple[str, ...]:
        return tuple(panel.name for panel in self.givens if panel.withheld)

    @cached_property
    def given_drawings(self) -> tuple[str, ...]:
        return (*(panel.name for panel in self.givens), *self.options)

    @cached_property
    def true_drawings(self) -> tuple[str, ...]:
        return tuple(name for name, kind in self.answer.columns.items() if kind is None)

    @cached_property
    def drawings(self) -> tuple[str, ...]:
        return (*self.given_drawings, *self.true_drawings)

    @cached_property
    def variants(self) -> list[dict[str, int | str]]:
        """Each thing that it can ask: the combinations of those strata that are given as facts."""
        names = [name for name in self.strata if name in self.facts]
        return [
            dict(zip(names, each, strict=True))
            for each in product(*(self.strata[n] for n in names))
        ]

    def digits(self, index: int) -> str:
        """How a question's id starts. `index` counts through train, validation and test."""
        return f"{self.number * MOST_QUESTIONS + index:08d}"

    def to_json(self) -> Any:
        return _adapter().dump_python(self, mode="json")

    @staticmethod
    def of(stored: Any) -> "Statement":
        """From `to_json`. Raises `ValueError` if it is damaged."""
        return _adapter().validate_python(stored)


@cache
def _adapter() -> TypeAdapter[Statement]:
    return TypeAdapter(Statement)


def filled(template: str, facts: Mapping[str, Any]) -> str:
    """Unlike `str.format`, this lets a stored template reach nothing but the facts."""
    return re.sub(r"\{(\w+)\}", lambda name: str(facts.get(name[1], name[0])), template)

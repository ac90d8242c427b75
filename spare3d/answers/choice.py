"""One of several options."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import pyarrow as pa

from spare3d.answers.kind import Facts
from spare3d.answers.reading import LETTERS, read_choice
from spare3d.answers.worded import Reply, Worded, as_number, as_reply
from spare3d.errors import Spare3dError, listing


class Witness(NamedTuple):
    """Where one distractor is contradicted."""

    option: int
    view: str  # a given drawing's name; or "isometric", for a pose from the other side
    box: tuple[int, int, int, int]  # x, y, width and height on the 200 px page
    length: int  # px of line in that view, of one drawing, that the other lacks
    hidden: int  # how much of that is hidden line
    drawn_in: str  # which has the line: the "answer" or the "distractor"
    # The longest such line in the box, which format 1 does not tell.
    line: str = ""  # "visible" or "hidden"
    along: Sequence[float] = ()  # x and y of its start, its middle and its end


_WITNESS = (
    *(pa.int8(), pa.string(), pa.list_(pa.int16()), pa.int32(), pa.int32(), pa.string()),
    *(pa.string(), pa.list_(pa.float64())),
)

_COLUMNS = {
    "answer": pa.int8(),
    "difficulty": pa.float64(),
    "witnesses": pa.list_(pa.struct(zip(Witness._fields, _WITNESS, strict=True))),
    "settled_by": pa.list_(pa.string()),
}


@dataclass(frozen=True)
class Choice(Worded):
    """The options are drawings from `view`, or else the values of the given list `listed_in`."""

    count: int = 4
    view: str = ""
    listed_in: str = ""
    noun: str = "Drawing"  # an option's text is this, and then its letter or its value
    kind: Literal["choice"] = field(default="choice", kw_only=True)

    instructions = (
        "Training samples have `answer` in their JSON: the place of the right option, from 0.\n"
        "Submit a CSV file with the columns `id` and `answer`. Ranked by accuracy.\n"
    )

    def __post_init__(self) -> None:
        if not 2 <= self.count <= len(LETTERS):
            raise Spare3dError(f"a choice has from 2 to {len(LETTERS)} options, not {self.count}")

    @property
    def columns(self) -> dict[str, pa.DataType | None]:
        return _COLUMNS

    @property
    def drawings(self) -> tuple[str, ...]:
        return () if self.listed_in else tuple(f"option_{i}" for i in range(self.count))

    @property
    def letters(self) -> str:
        return LETTERS[: self.count]

    @property
    def chance(self) -> float:
        return 1 / self.count

    @property
    def rotations(self) -> int:
        return self.count

    @property
    def request(self) -> str:
        return f'End your reply with a line "Answer: X", where X is {listing(self.letters, "or")}.'

    def order(self, rotation: int) -> list[int]:
        """Under `rotation`, letter A stands for the option of that number."""
        return [(place + rotation) % self.count for place in range(self.count)]

    def options(self, facts: Facts, rotation: int = 0) -> list[str]:
        if not self.listed_in:
            return [f"{self.noun} {letter}" for letter in self.letters]
        if (
            self.listed_in not in facts
        ):  # a sample of the user's own making: letters still name them
            return [""] * self.count
        return [f"{self.noun} {facts[self.listed_in][i]}".strip() for i in self.order(rotation)]

    def worded(self, truth: Any, rotation: int = 0) -> str:
        return truth if isinstance(truth, str) else LETTERS[(truth - rotation) % self.count]

    def is_right(self, reply: str | float, truth: Any, facts: Facts, rotation: int) -> bool | None:
        options = self.options(facts, rotation)
        place = read_choice(reply, options) if isinstance(reply, str) else reply
        if place is None or place not in range(self.count):
            return None
        return LETTERS[int(place)] == self.worded(as_reply(truth, "the truth"), rotation)

    def of_one_file(self, replies: list[Reply], places: list[str]) -> list[Reply]:
        """Among numbers, a number is an option's place. Among words it is a reply like them."""
        numbers = {i: n for i, reply in enumerate(replies) if (n := as_number(reply)) is not None}
        if 2 * len(numbers) <= sum(reply not in (None, "") for reply in replies):
            return replies
        for i, number in numbers.items():
            if as_reply(number, places[i]) not in range(self.count):  # as counting from 1 leads to
                raise Spare3dError(
                    f"{places[i]} is {number:g}; choices are 0 to {self.count - 1}, or A to"
                    f" {self.letters[-1]}, or an option's own text"
                )
        return [numbers.get(i, reply) for i, reply in enumerate(replies)]

"""What the answers that are text share: a language model can give them."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from spare3d.answers.kind import AnswerKind, Facts, Measures
from spare3d.answers.messages import get_message_body, is_message
from spare3d.answers.truncation import TruncatedReply
from spare3d.errors import Spare3dError

Reply = str | float | None


@dataclass(frozen=True)
class Worded(AnswerKind):
    suffixes: ClassVar[tuple[str, ...]] = (".csv", ".tsv", ".json", ".jsonl")
    handed_in = "a row of a CSV or JSON file"
    worst: ClassVar[Measures] = {"accuracy": 0.0}
    ranked_by: ClassVar[tuple[str, ...]] = ("accuracy",)
    rewarded = ("accuracy",)
    grader_version: ClassVar[int] = 2

    @property
    def chance(self) -> float | None:
        return None

    @property
    def slack(self) -> float:
        """How far off a right answer may be."""
        return 0.0

    @property
    def rotations(self) -> int:
        """The ways in which a question can be put, with its options turned."""
        return 1

    @property
    @abstractmethod
    def request(self) -> str:
        """A prompt's last line."""

    def options(self, facts: Facts, rotation: int = 0) -> list[str]:
        """Each option's own text, in the order of the letters."""
        return []

    @abstractmethod
    def worded(self, truth: Any, rotation: int = 0) -> str:
        """The true answer as a reply gives it."""

    @abstractmethod
    def is_right(self, reply: str | float, truth: Any, facts: Facts, rotation: int) -> bool | None:
        """None if the reply is unclear."""

    def measure(
        self, prediction: Any, truth: Any, facts: Facts, place: str, rotation: int = 0
    ) -> Measures | None:
        reply = as_reply(prediction, place)
        right = None if reply is None else self.is_right(reply, truth, facts, rotation)
        return None if right is None else {"accuracy": float(right)}

    def reply_in(self, value: Any, place: str) -> Any:
        return as_reply(value, place)


def as_reply(value: Any, place: str) -> Reply:
    """Text or a number, from either; from an array of one; or from a chat's messages."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        if all(map(is_message, value)):
            return as_reply(get_message_body(value, place), place)
        if len(value) == 1:
            return as_reply(value[0], place)
    if is_message(value):
        return as_reply(get_message_body([value], place), place)
    if value is None or isinstance(value, str):
        return value
    if not isinstance(value, int | float) or isinstance(value, bool):
        raise Spare3dError(
            f"{place} is not one number or text, nor a chat's messages, but {type(value).__name__}"
        )
    if isinstance(value, float) and math.isnan(value):
        raise Spare3dError(f"{place} is NaN")
    return value


def as_number(reply: Reply) -> float | None:
    """If the whole reply is one, as a spreadsheet may write it."""
    if isinstance(reply, TruncatedReply):
        return None
    try:
        return float(str(reply).strip().removesuffix(",0"))
    except ValueError:
        return None

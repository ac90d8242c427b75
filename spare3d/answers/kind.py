"""What every kind of answer provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import pyarrow as pa

Measures = dict[str, float]
Facts = Mapping[str, Any]  # what a question gives, by name


class Invalid(Measures):
    """The measures of a prediction that is no answer at all, and why."""

    def __init__(self, measures: Measures, reason: str) -> None:
        super().__init__(measures)
        self.reason = reason


@dataclass(frozen=True)
class AnswerKind(ABC):
    """It is plain data, so that a release can say how its tasks are graded."""

    suffixes: ClassVar[tuple[str, ...]]  # of the files that predictions come in
    handed_in: ClassVar[str]  # the same in words
    instructions: ClassVar[str]  # for a challenge's entrants
    worst: ClassVar[Measures]  # what a question with no prediction scores
    ranked_by: ClassVar[tuple[str, ...]]  # the measure that ranks, then those that break its ties
    rewarded: ClassVar[tuple[str, ...]]  # the measures whose mean is the reward
    shows_solid: ClassVar[bool] = False  # so that any other picture of the solid gives it away
    # Every score reports it. Increment it when a prediction can get different measures than before.
    grader_version: ClassVar[int] = 1

    @property
    def column(self) -> str:
        """The name of the true answer, in a row and in a sample."""
        return "answer"

    @property
    def key(self) -> str:
        """The name of the truth that `measure` takes."""
        return self.column

    @property
    def taught(self) -> tuple[str, ...]:
        """The truth that goes with a training sample."""
        return tuple(dict.fromkeys([self.column, self.key]))

    @property
    @abstractmethod
    def columns(self) -> dict[str, pa.DataType | None]:
        """The truth that a question stores. A drawing has no type."""

    @abstractmethod
    def measure(
        self, prediction: Any, truth: Any, facts: Facts, place: str, rotation: int = 0
    ) -> Measures | None:
        """None if the prediction is unclear. A malformed one raises, and `place` names it."""


def harmonic_mean(precision: float, recall: float) -> float:
    return float(2 * precision * recall / (precision + recall)) if precision + recall else 0.0

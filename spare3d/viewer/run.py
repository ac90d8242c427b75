"""One run's replies, graded as `score` grades them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spare3d.answers import Choice
from spare3d.evaluation.score.grading import Result

OUTCOMES = ("right", "wrong", "unclear", "missing")


class Reply(NamedTuple):
    result: Result
    option: int | None  # that it was read as, by its place in the release

    @property
    def outcome(self) -> str:
        if self.result.status != "answered":
            return self.result.status
        ranked_by = self.result.question.statement.answer.ranked_by[0]
        return "right" if self.result.measures[ranked_by] == 1 else "wrong"

    @property
    def counted_outcomes(self) -> tuple[str, ...]:
        """The outcomes that it counts toward: an unclear reply also scores as a wrong one."""
        return ("wrong", "unclear") if self.outcome == "unclear" else (self.outcome,)

    @property
    def text(self) -> str:
        """A model that is cut short may leave half a character, which no page can hold."""
        reply = self.result.reply
        return "" if reply is None else str(reply).encode(errors="replace").decode()


@dataclass
class OutcomeCount:
    """The totals of one outcome in one task. They differ only if the options were rotated."""

    reply_count: int = 0
    question_count: int = 0


class Run:
    def __init__(self, name: str, results: Sequence[Result]) -> None:
        self.name = name
        self.replies: dict[str, list[Reply]] = {}  # by the question's digits: one a rotation
        tasks = defaultdict[str, list[Result]](list)
        for result in results:
            tasks[result.question.task].append(result)
        for own in tasks.values():
            for result, option in zip(own, _options(own), strict=True):
                self.replies.setdefault(result.question.digits, []).append(Reply(result, option))
        self.having: dict[str, list[str]] = {outcome: [] for outcome in OUTCOMES}
        self.counts = {task: {outcome: OutcomeCount() for outcome in OUTCOMES} for task in tasks}
        for digits, replies in self.replies.items():
            counts = self.counts[replies[0].result.question.task]
            for reply in replies:
                for outcome in reply.counted_outcomes:
                    counts[outcome].reply_count += 1
            for outcome in self.get_outcomes(digits):
                counts[outcome].question_count += 1
                self.having[outcome].append(digits)

    def get_outcomes(self, digits: str) -> list[str]:
        """Return the outcomes under which the question with id `digits` is listed.

        It has one reply per rotation. It is right if every reply is, and otherwise has each
        outcome of the replies that are not right.
        """
        replies = self.replies.get(digits, ())
        outcomes = {outcome for reply in replies for outcome in reply.counted_outcomes}
        return sorted(outcomes - {"right"} or outcomes, key=OUTCOMES.index)


def _options(results: Sequence[Result]) -> list[int | None]:
    """For one task's results: the option that each would have been right about."""
    kind = results[0].question.statement.answer
    if not isinstance(kind, Choice):
        return [None] * len(results)
    given = [result.reply for result in results]

    def option(result: Result, reply: str | float) -> int | None:
        facts, turn = result.question.given, result.rotation
        return next((i for i in range(kind.count) if kind.is_right(reply, i, facts, turn)), None)

    meant = zip(results, kind.of_one_file(given, [""] * len(given)), strict=True)
    return [None if reply is None else option(result, reply) for result, reply in meant]

"""Predictions against questions, whether those are from a release or from a challenge."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from spare3d.answers import Choice, Worded
from spare3d.answers.kind import Invalid, Measures
from spare3d.answers.worded import Reply, as_reply
from spare3d.errors import Spare3dError
from spare3d.evaluation.clustering import SOLID_ID_COLUMNS
from spare3d.evaluation.score.predictions import Prediction
from spare3d.tasks.floor import COLUMNS
from spare3d.tasks.question import Question
from spare3d.tasks.statement import Statement


class Result(NamedTuple):
    """One question, under one rotation of its options."""

    question: Question  # `grade` keeps only the small `graded_columns`; `results` adds the others
    rotation: int
    prediction: Prediction | None  # its `load` gives what was handed in, such as a file's bytes
    status: Literal["answered", "unclear", "missing"]
    measures: Measures  # the worst, unless it is answered

    @property
    def reply(self) -> Reply:
        """As it was written; or, for a drawing, a cloud or a file of its own, where it is."""
        if not (given := self.prediction):
            return None
        kind = self.question.statement.answer
        if not isinstance(kind, Worded) or given.suffix not in ("", ".csv"):
            return given.place
        reply = kind.reply_in(given.load(), given.place)
        return reply if isinstance(reply, Reply | int) else given.place

    @property
    def reason(self) -> str:
        """Why the answer is invalid, if it is."""
        return self.measures.reason if isinstance(self.measures, Invalid) else ""

    @property
    def grader_version(self) -> int:
        """The version of the rules that produced `measures`."""
        return self.question.statement.answer.grader_version


def graded_columns(statement: Statement) -> list[str]:
    own = *SOLID_ID_COLUMNS, "difficulty", "primitives"
    return list({*own, *COLUMNS, *statement.facts, statement.answer.column, statement.answer.key})


def unknown_id(prediction: Prediction) -> Spare3dError:
    if prediction.mark:
        return Spare3dError(
            f"{prediction.place}: unknown id {prediction.id!r}, which is another release's"
        )
    return Spare3dError(f"{prediction.place}: unknown id {prediction.id[:40]!r}")


def grade(
    statement: Statement,
    questions: Iterable[Question],
    predictions: Sequence[Prediction],
    done: Callable[[int], object] = int,
) -> list[Result]:
    """If any prediction is for turned options, each question counts once under each rotation.

    Each question is read once, in order, so `questions` may be lazy.
    """
    kind, waiting = statement.answer, _by_question(statement, predictions)
    turned = any(each.rotation for each in predictions)
    rotations = kind.rotations if isinstance(kind, Worded) and turned else 1
    results = []
    for question in questions:
        given, truth = waiting.pop(question.digits, {}), question.truth[kind.key]
        if not isinstance(kind, Worded):
            question = replace(question, truth={**question.truth, kind.column: None})
        for rotation in range(rotations):
            if rotation not in given:
                results.append(Result(question, rotation, None, "missing", kind.worst))
                continue
            each, meant = given[rotation]
            if each.mark and each.id != question.id:
                raise unknown_id(each)
            found = kind.measure(meant.load(), truth, question.given, each.place, rotation)
            status: Literal["answered", "unclear"] = "answered" if found else "unclear"
            results.append(Result(question, rotation, each, status, found or kind.worst))
        done(1)
    for strays in waiting.values():
        raise unknown_id(next(iter(strays.values()))[0])
    return results


def _by_question(
    statement: Statement, predictions: Sequence[Prediction]
) -> dict[str, dict[int, tuple[Prediction, Prediction]]]:
    """By the id's digits and the rotation: each as written, and as its file shows it is meant.

    Each must be of the task's kind, and the only one.
    """
    kind = statement.answer
    found = defaultdict[str, dict[int, tuple[Prediction, Prediction]]](dict)
    rotations = kind.rotations if isinstance(kind, Worded) else 1
    for each in predictions:
        if each.suffix and each.suffix not in kind.suffixes:
            raise Spare3dError(f"{each.place}: question {each.id} is answered by {kind.handed_in}")
        if each.rotation >= rotations:
            raise Spare3dError(
                f"{each.place}: the rotation must be 0 to {rotations - 1}, not {each.rotation}"
            )
        if earlier := found[each.digits].get(each.rotation):
            raise Spare3dError(f"{each.place}: id {each.id} is repeated, after {earlier[0].place}")
        found[each.digits][each.rotation] = each, each
    if isinstance(kind, Choice):
        places = [f"{each.place}: the answer for {each.id}" for each in predictions]
        replies = [as_reply(each.load(), at) for each, at in zip(predictions, places, strict=True)]
        for each, reply in zip(predictions, kind.of_one_file(replies, places), strict=True):
            found[each.digits][each.rotation] = each, each.holding(reply)
    return found

"""One number for one answer, for reinforcement learning."""

from collections.abc import Mapping
from functools import cache
from statistics import fmean
from typing import Any

from pydantic import TypeAdapter

from spare3d.answers import Kind, Worded
from spare3d.answers.kind import AnswerKind
from spare3d.answers.worded import as_number, as_reply
from spare3d.errors import Spare3dError, unknown
from spare3d.tasks import TASKS


def reward(sample: Mapping[str, Any], answer: Any) -> float:
    """From 0 to 1, for one sample of `stream`, `ask` or `dataset`.

    A choice is right or wrong. A drawing gets the mean of its line F1s, a cloud its F-score, and a
    solid 1 if it has the given views, or else up to 0.9.
    """
    kind, truth = kind_and_truth(sample)
    if isinstance(kind, Worded) and not isinstance(truth := as_reply(truth, "the truth"), str):
        # With no prompt to answer, a bare number is meant as the truth's is.
        reply = as_reply(answer, "the answer")
        is_digit = isinstance(reply, str) and reply.strip() in tuple("01234567")
        answer = as_number(reply) if is_digit else reply
    found = kind.measure(answer, truth, sample, "the answer")
    return fmean(found[name] for name in kind.rewarded) if found else 0.0


def kind_and_truth(sample: Mapping[str, Any]) -> tuple[AnswerKind, Any]:
    kind = _kind(sample["task"], sample.get("grading"))
    if kind.key not in sample:
        raise Spare3dError(f"a sample of {sample['task']} needs its {kind.key} to be judged")
    return kind, sample[kind.key]


@cache
def _kind(task: str, grading: str | None) -> AnswerKind:
    """A sample that has passed through a trainer may have kept only its task and its answer."""
    if grading:
        kind: AnswerKind = TypeAdapter(Kind).validate_json(grading)
        return kind
    if task not in TASKS:
        raise unknown("task", task, TASKS)
    return TASKS[task].statement.answer

"""Questions whose large columns, such as drawings and point clouds, are read on first use."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

from spare3d.answers import Worded
from spare3d.evaluation.score.grading import Result, graded_columns
from spare3d.outputs.release.files import Questions
from spare3d.outputs.release.rows import GROUP_ROWS, schema


@dataclass(frozen=True, eq=False, repr=False)
class _LazyColumns(Mapping[str, Any]):
    """The `attribute` of `questions[index]`. Only `deferred_names` are read from the release."""

    loaded: Mapping[str, Any]
    deferred_names: Collection[str]
    questions: Questions
    index: int
    attribute: Literal["given", "truth"]

    def _read_all(self) -> dict[str, Any]:
        return _read_columns(self.questions, self.index, self.attribute)

    def __getitem__(self, name: str) -> Any:
        return (self._read_all() if name in self.deferred_names else self.loaded)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._read_all())

    def __len__(self) -> int:
        return len(self._read_all())

    def __repr__(self) -> str:
        return repr(self._read_all())


@lru_cache(maxsize=2 * GROUP_ROWS)
def _read_columns(questions: Questions, index: int, attribute: str) -> dict[str, Any]:
    return dict(getattr(questions[index], attribute))


def attach_lazy_columns(results: Sequence[Result], questions: Questions) -> list[Result]:
    """Return `results` with complete questions. They were graded from `questions`, in order."""
    statement = results[0].question.statement
    deferred_names = set(schema(statement).names) - set(graded_columns(statement))
    if not isinstance(statement.answer, Worded):
        deferred_names.add(statement.answer.column)  # which grading discards, to save memory
    graded_by_id = {result.question.id: result.question for result in results}
    complete_by_id = {
        question_id: replace(
            question,
            given=_LazyColumns(question.given, deferred_names, questions, index, "given"),
            truth=_LazyColumns(question.truth, deferred_names, questions, index, "truth"),
        )
        for index, (question_id, question) in enumerate(graded_by_id.items())
    }
    return [result._replace(question=complete_by_id[result.question.id]) for result in results]

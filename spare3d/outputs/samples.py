"""A question as a dict that a DataLoader collates: the same from a release and from the stream."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import Any, Literal, overload

import numpy as np

from spare3d.drawing.picture import Picture
from spare3d.drawing.styles import Style
from spare3d.errors import Spare3dError, unknown
from spare3d.outputs.figures.composite import composite
from spare3d.outputs.figures.projection import Projection, projection_named
from spare3d.outputs.prompts import (
    Manner,
    get_default_prompt_size,
    has_prompt,
    prompt_of,
    require_blind,
)
from spare3d.outputs.release import Release, as_release
from spare3d.outputs.release.files import Questions
from spare3d.tasks.question import Question
from spare3d.tasks.reasons import explanation
from spare3d.tasks.statement import Statement

Sample = dict[str, Any]
Form = Literal["arrays", "prompt", "composite"]


@dataclass(frozen=True)
class Samples(Sequence[Sample]):
    """Each sample is made when it is asked for, and a slice makes none."""

    make: Callable[[int], Sample]
    indices: range

    def __len__(self) -> int:
        return len(self.indices)

    @overload
    def __getitem__(self, index: int) -> Sample: ...
    @overload
    def __getitem__(self, index: slice) -> "Samples": ...
    def __getitem__(self, index: int | slice) -> "Sample | Samples":
        if isinstance(index, slice):
            return replace(self, indices=self.indices[index])
        return self.make(self.indices[index])

    def __iter__(self) -> Iterator[Sample]:
        return map(self.make, self.indices)

    def __repr__(self) -> str:
        return f"Samples({self.indices})"


@dataclass(frozen=True)
class Presenter:
    """Turns one task's questions into samples."""

    statement: Statement
    form: Form
    blind: bool
    cadquery: bool = False
    as_sheets: bool = False  # each question comes with a projection

    def __post_init__(self) -> None:
        if self.form not in (forms := ("arrays", "prompt", "composite")):
            raise unknown("form", self.form, forms)
        if self.form != "arrays" and not has_prompt(self.statement):
            raise Spare3dError(
                f"{self.statement.name} is not answered in text, so its only form is arrays"
            )
        if self.as_sheets and self.form != "composite":
            raise Spare3dError("a projection arranges one image, so it needs form='composite'")
        if self.blind:
            require_blind(self.statement)

    @cached_property
    def _grading(self) -> str:
        return json.dumps(self.statement.to_json()["answer"])

    def __call__(self, question: Question, projection: Projection | None = None) -> Sample:
        sample: Sample = {
            "task": question.task,
            "family": question.family,
            "source": question.source or "",
            "primitives": question.primitives or 0,
            "grading": self._grading,
            **look_of(question.style),
        }
        sample |= {name: _collatable(value) for name, value in question.facts.items()}
        if (kind := self.statement.answer).key != kind.column:
            sample[kind.key] = question.truth[kind.key]
        if question.difficulty is not None:
            sample["difficulty"] = question.difficulty
        return sample | (
            self._arrays(question) if self.form == "arrays" else self._prompt(question, projection)
        )

    def _arrays(self, question: Question) -> Sample:
        statement, column = self.statement, self.statement.answer.column
        names = [
            n for n in statement.given_drawings if not (self.blind and n in statement.withheld)
        ]
        sample = {name: question.pixels(name) for name in names if name in question.given}
        # A drawing that a question leaves out is a blank page, so that all have the same keys.
        sample |= {
            name: np.full_like(next(iter(sample.values())), 255)
            for name in names
            if name not in sample
        }
        return sample | {column: _collatable(question.truth[column])}

    def _prompt(self, question: Question, projection: Projection | None) -> Sample:
        manner = Manner(self.form == "composite", self.blind, self.cadquery, projection)
        prompt = prompt_of(question, manner)
        if manner.composite:
            images = [composite(question, prompt.drawings, projection)]
        else:
            images = [question.pixels(each.name) for each in prompt.drawings]
        truth = {"answer": prompt.answer, "reason": "" if self.blind else explanation(question)}
        layout = {"projection": projection.name} if projection else {}
        return {"prompt": prompt.text, "images": np.stack(images), **truth, **layout}


def look_of(style: Style) -> Sample:
    return {"style": style.name, "line_width": style.weight}


def _collatable(value: Any) -> Any:
    if isinstance(value, Picture):
        return value.pixels()
    # A copy, since PyTorch wants arrays that it may write to.
    is_array = isinstance(value, list | np.ndarray) and not isinstance(value[0], str)
    return np.array(value) if is_array else value


@dataclass(frozen=True)
class _Stored:
    questions: Questions
    present: Presenter
    projection: Projection | None

    def __call__(self, index: int) -> Sample:
        question = self.questions[index]
        return {"id": question.id, **self.present(question, self.projection)}


def dataset(
    release: Release | str | PathLike[str],
    task: str,
    split: str = "train",
    *,
    form: Form = "arrays",
    blind: bool = False,
    cadquery: bool = False,
    style: str | None = None,
    size: int | None = None,
    projection: str | None = None,
) -> Samples:
    """One split of a release, ready for a DataLoader, in any style and at any size."""
    release = as_release(release)
    if size is None and form != "arrays" and release.size == release.settings["size"]:
        size = get_default_prompt_size(release.statement(task), release.size)
    release = release.styled(style, size)
    questions, layout = (
        release.questions(task, split),
        projection_named(projection) if projection else None,
    )
    present = Presenter(release.statement(task), form, blind, cadquery, bool(layout))
    return Samples(_Stored(questions, present, layout), range(len(questions)))

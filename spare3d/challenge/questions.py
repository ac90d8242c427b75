"""Making the task tracks: each phase is built as a release, of which only parts go public."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile, ZipInfo

import numpy as np
import PIL.Image

from spare3d.answers import Image, Worded
from spare3d.challenge.plan import PHASES, TRAIN, Bundles, Plan
from spare3d.drawing.raster import digest
from spare3d.files import write_json
from spare3d.generator.build import build
from spare3d.generator.settings import Settings
from spare3d.outputs.exports.webdataset import npy, write_tar
from spare3d.outputs.release import Release
from spare3d.outputs.release.card import LICENCE
from spare3d.outputs.release.licensing import Origin, find_origins, format_terms
from spare3d.outputs.release.rows import row_of, writing_rows
from spare3d.sources.families import document_of
from spare3d.tasks.question import Question
from spare3d.tasks.statement import Statement


@dataclass
class _Kept:
    """What separate builds cannot know of each other."""

    tested: set[int | str] = field(default_factory=set)  # drawings, and Onshape documents
    training_files: set[tuple[str, str]] = field(default_factory=set)

    def as_truth(
        self, questions: Iterable[Question], path: Path, statement: Statement
    ) -> Iterator[Question]:
        """The questions, each written whole to `path` as it passes."""
        path.parent.mkdir(exist_ok=True)
        with writing_rows(path, statement) as truth:
            for question in questions:
                truth.add(row_of(question))
                self.tested |= _traces(question)
                yield question

    def for_training(self, questions: Iterable[Question]) -> Iterator[Question]:
        for question in questions:
            if self.tested.isdisjoint(_traces(question)):
                if file := question.recipe.file:
                    self.training_files.add((file.name, file.sha256))
                yield question


def write_tasks(plan: Plan, bundles: Bundles, cache: Path | None) -> dict[str, dict[str, int]]:
    """Returns how many questions each task has in each phase."""
    counts: dict[str, dict[str, int]] = {task: {} for task in plan.statements}
    kept = _Kept()
    origins: set[Origin] = set()
    for phase in reversed(PHASES):
        with TemporaryDirectory(dir=bundles.private) as work:
            release = _built(Path(work, phase), phase, plan, bundles, cache)
            origins |= find_origins(release)
            for task, statement in plan.statements.items():
                (folder := bundles.public / task).mkdir(exist_ok=True)
                questions = _renumbered(release.questions(task), plan.numbers(phase))
                if phase == TRAIN:
                    questions, truths = kept.for_training(questions), [*statement.answer.taught]
                else:
                    path, truths = bundles.private / task / f"{phase}.parquet", []
                    questions = kept.as_truth(questions, path, statement)
                ids = []
                for number in count():
                    if not (some := list(islice(questions, plan.settings.shard_size))):
                        break
                    write_tar(folder / f"{phase}-{number:05d}.tar", some, truths)
                    ids += [question.id for question in some]
                if phase != TRAIN:
                    _write_template(folder / f"template-{phase}", statement, ids, release.size)
                counts[task][phase] = len(ids)
    if plan.settings.roots:
        listed = [{"name": name, "sha256": sha256} for name, sha256 in sorted(kept.training_files)]
        write_json(bundles.public / "training-files.json", listed)
        (bundles.public / LICENCE).write_text(format_terms(origins), encoding="utf-8")
    return counts


def _built(out: Path, phase: str, plan: Plan, bundles: Bundles, cache: Path | None) -> Release:
    settings: dict[str, Any] = dict(plan.settings) | {
        "seed": plan.seed("tasks", phase),
        "split": [int(each == phase) for each in PHASES],
        "questions": len(plan.numbers(phase)),
    }
    if phase == TRAIN:
        settings["uses"] = max(plan.settings.uses, Settings().uses)
    return build(out, jobs=bundles.jobs, cache=cache, progress=bundles.progress, **settings)


def _renumbered(questions: Iterable[Question], numbers: range) -> Iterator[Question]:
    for question, number in zip(questions, numbers, strict=True):
        digits = question.statement.digits(number)
        yield replace(question, id=question.id.replace(question.digits, digits))


def _traces(question: Question) -> set[int | str]:
    document = question.recipe.file and document_of(question.recipe.file.name)
    return {digest(question.png(name)) for name in question.names} | (
        {document} if document else set()
    )


def _write_template(stem: Path, statement: Statement, ids: list[str], size: int) -> None:
    """A valid submission that answers nothing."""
    if isinstance(kind := statement.answer, Worded):
        with stem.with_suffix(".csv").open("w", newline="") as file:
            csv.writer(file).writerows([("id", "answer"), *((each, "") for each in ids)])
        return
    blank = npy(np.zeros((1, 3), np.float32))
    if isinstance(kind, Image):
        PIL.Image.new("RGB", (size, size), "white").save(page := io.BytesIO(), "PNG")
        blank = page.getvalue()
    with ZipFile(stem.with_suffix(".zip"), "w") as archive:
        for each in ids:
            archive.writestr(ZipInfo(each + kind.suffixes[0]), blank)

"""Tar shards for WebDataset, one for each of the release's files."""

import io
import json
import tarfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from spare3d.answers import Choice
from spare3d.drawing.picture import Picture
from spare3d.files import write_json
from spare3d.outputs.exports.format import Format, Target
from spare3d.outputs.release import Release
from spare3d.outputs.release.files import ShardFile
from spare3d.tasks.question import Question


def npy(array: object) -> bytes:
    np.save(buffer := io.BytesIO(), np.asarray(array))
    return buffer.getvalue()


def _members(question: Question, truths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    facts = {"id": question.id}
    told = {name: question.truth[name] for name in truths if name in question.truth}
    for name, value in {**question.given, **told}.items():
        if isinstance(value, Picture):
            yield f"{name}.png", question.png(name)
        elif isinstance(value, np.ndarray):
            yield f"{name}.npy", npy(value)
        else:
            facts[name] = value
    if "answer" in told and isinstance(question.statement.answer, Choice):
        yield "cls", str(question.answer).encode()
    yield "json", json.dumps(facts).encode()


def write_tar(path: Path, questions: Iterable[Question], truths: Sequence[str]) -> None:
    """All that each question gives, and of its truth only what `truths` names."""
    with tarfile.open(path, "w", format=tarfile.USTAR_FORMAT) as shard:
        for question in questions:
            for ending, content in _members(question, truths):
                member = tarfile.TarInfo(f"{question.id}.{ending}")  # with no time and no owner
                member.size = len(content)
                shard.addfile(member, io.BytesIO(content))


def _shard(file: ShardFile) -> str:
    return Path(file.name).with_suffix(".tar").as_posix()


def write_file(file: ShardFile, target: Target) -> None:
    statement = file.statement
    truths = [*statement.answer.taught, "family", "difficulty"]
    (target.folder / file.task).mkdir(exist_ok=True)
    questions = file.questions(["id", *statement.given_drawings, *statement.facts, *truths])
    write_tar(target.folder / _shard(file), questions, truths)


def finish(release: Release, target: Target, results: list[None]) -> None:
    """A tar does not say how many samples it holds, and a training loop needs to know."""
    counts = {_shard(file): file.rows for file in release.files}
    write_json(target.folder / "shards.json", {"release": release.hash, "samples": counts})


FORMAT = Format(write_file, finish)

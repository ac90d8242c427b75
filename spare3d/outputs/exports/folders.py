"""The folder layout that the original SPARE3D loaders read."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from spare3d.answers import Choice, Cloud, Worded
from spare3d.outputs.exports.format import Format, Target
from spare3d.outputs.exports.solids import write_solid
from spare3d.outputs.release import Release
from spare3d.outputs.release.files import ShardFile
from spare3d.tasks.question import Question
from spare3d.tasks.statement import THREE_PANELS


def question_folder(question: Question, target: Target) -> Path:
    """Make the question's folder, with its `question.json` and, if asked for, its solid."""
    folder = target.folder / question.task / question.split / question.id
    folder.mkdir(parents=True)
    facts = {"id": question.id, **question.facts}
    facts |= {
        n: question.truth[n] for n in ("family", "frame", "difficulty") if n in question.truth
    }
    if target.step_files:
        facts |= write_solid(question, target, folder / "solid.step")
    (folder / "question.json").write_text(json.dumps(facts))
    return folder


def _stem(question: Question, name: str) -> str:
    statement = question.statement
    if statement.answer.shows_solid:
        return f"Dic3V/{question.id}_{name}" if name in question.given else f"DicAns/{name}"
    stems = {panel.name: f"{question.id}_{panel.view}" for panel in THREE_PANELS}
    stems |= {panel.name: "answer" for panel in statement.givens if panel.view == "{option}"}
    return stems.get(name, name.removeprefix("option_"))


def write_file(file: ShardFile, target: Target) -> dict[str, Any]:
    answers, kind = {}, file.statement.answer
    for question in file.questions():
        folder = question_folder(question, target)
        if isinstance(kind, Worded):
            is_listed = isinstance(kind, Choice) and kind.listed_in
            answers[question.id] = str(question.answer) if is_listed else question.answer
        if kind.shows_solid:
            (folder / "Dic3V").mkdir()
            (folder / "DicAns").mkdir()
        for name in question.names:
            stem = f"{folder}/{_stem(question, name)}"
            for suffix, content in (
                ("png", question.png(name)),
                ("svg", question.svg(name).encode()),
            ):
                with open(f"{stem}.{suffix}", "wb") as image:
                    image.write(content)
        for name, value in question.facts.items():
            if isinstance(value, int):
                (folder / f"{name}_{value}.txt").write_bytes(b"")
        if isinstance(kind, Cloud):
            np.save(folder / "DicAns" / f"{question.id}.npy", question.truth[kind.column])
    return answers


def finish(release: Release, target: Target, results: list[dict[str, Any]]) -> None:
    answers: dict[Path, dict[str, Any]] = defaultdict(dict)
    for file, found in zip(release.files, results, strict=True):
        if found:
            answers[target.folder / file.task / file.split] |= found
    for folder, mapping in answers.items():
        (folder / "answer.json").write_text(json.dumps(mapping))


FORMAT = Format(write_file, finish, takes_step=True)

"""A finished release on disk. Nothing is loaded until it is asked for."""

import copy
import json
import logging
from collections.abc import Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from spare3d.claims import is_ours
from spare3d.drawing.styles import PAPER, Style, look, style_named
from spare3d.drawing.views import detail
from spare3d.errors import Spare3dError, unknown
from spare3d.files import json_digest
from spare3d.outputs.release.files import Questions, ShardFile
from spare3d.paths import parse_local_path
from spare3d.sources.families import SPLITS
from spare3d.sources.grammars import GRAMMARS
from spare3d.sources.library import Library
from spare3d.sources.recipe import Recipe
from spare3d.step.limits import Limits
from spare3d.tasks import PAPER_TASKS, TASKS, hyphenated
from spare3d.tasks.question import Question
from spare3d.tasks.statement import MOST_QUESTIONS, Statement

log = logging.getLogger(__name__)

FORMAT_VERSION = 3
MANIFEST = "release.json"
AUDIT = "audit.json"
WORK = ".work"  # holds all that an unfinished build has made


def release_hash(files: list[dict[str, Any]]) -> str:
    return json_digest(files)[:16]


class Release:
    """`release.questions(task, split)` is a sequence, and `release[id]` is one question."""

    def __init__(self, path: str | PathLike[str], manifest: dict[str, Any] | None = None) -> None:
        self.path = parse_local_path(path, "release")
        self.manifest = manifest or _read_manifest(self.path)
        try:
            self.format: int = self.manifest["format_version"]
            self.settings: dict[str, Any] = self.manifest["settings"]
            self.hash: str = self.manifest["hash"]
            self.size: int = self.settings["size"]
            self.style = style_named(self.settings.get("style", PAPER))
            # Format 1 could hold only the paper's tasks, and did not describe them.
            described = (
                map(Statement.of, self.manifest["tasks"])
                if self.format > 1
                else (task.statement for task in PAPER_TASKS)
            )
            known = {statement.name: statement for statement in described}
            self.statements = {name: known[name] for name in self.settings["tasks"]}
            self.files = [
                ShardFile(self.path.absolute(), self.statements[file["task"]], self.style, **file)
                for file in self.manifest["files"]
            ]
            for file in self.files:
                if Path(file.name).parts[:-1] != (file.task,) or file.split not in SPLITS:
                    raise ValueError(f"it names a foreign file, {file.name}")
            if release_hash(self.manifest["files"]) != self.hash:
                raise ValueError("its hash is not that of its files")
        except (KeyError, TypeError, ValueError, Spare3dError) as error:
            cause = str(error).partition("\n")[0]
            raise Spare3dError(f"{self.path / MANIFEST} is damaged: {cause}") from None

    def __repr__(self) -> str:
        return f"Release({str(self.path)!r})"

    def styled(self, style: Style | str | None = None, size: int | None = None) -> "Release":
        """Its questions, drawn in that style and at that size as they are read."""
        shown = copy.copy(self)
        shown.style, shown.size = wanted = look(style, size, (self.style, self.size))
        stored = self.settings["size"]
        if size and detail(shown.size) < detail(stored):
            log.warning(
                "%s was built at %d px; smaller, its lines can run together", self.path, stored
            )
        shown.files = [
            replace(file, restyled=None if wanted == (file.style, stored) else wanted)
            for file in self.files
        ]
        return shown

    @property
    def is_restyled(self) -> bool:
        return any(file.restyled for file in self.files)

    @property
    def tasks(self) -> list[str]:
        return list(dict.fromkeys(file.task for file in self.files))

    @property
    def sources(self) -> list[str]:
        solids = self.settings["solids"]
        return solids if isinstance(solids, list) else [solids]

    @property
    def made_from(self) -> str:
        """Its sources, in words."""
        words = (GRAMMARS[s].words if s in GRAMMARS else "CAD models" for s in self.sources)
        return " and ".join(dict.fromkeys(words))

    def statement(self, task: str) -> Statement:
        """Of one of its tasks, however the name is typed."""
        if (name := hyphenated(task)) in self.statements:
            return self.statements[name]
        if name in TASKS:
            raise Spare3dError(f"{self.path} has no {name} questions")
        raise unknown("task", task, self.statements)

    def questions(self, task: str | None = None, split: str | None = None) -> Questions:
        task = self.statement(task).name if task else None
        if split and (split := split.strip().lower()) not in SPLITS:
            raise unknown("split", split, SPLITS)
        return Questions(
            [f for f in self.files if task in (None, f.task) and split in (None, f.split)]
        )

    def __getitem__(self, question_id: str | int) -> Question:
        """By its id, or by the id's digits alone."""
        digits, _, mark = str(question_id).strip().lower().partition("-")
        if digits.isdecimal() and len(digits) < 20:
            number, index = divmod(int(digits), MOST_QUESTIONS)
            for task, statement in self.statements.items():
                if statement.number == number and index < len(questions := self.questions(task)):
                    question = questions[index]
                    if not mark or question.id.partition("-")[2] == mark:
                        return question
        raise KeyError(question_id)

    def __contains__(self, question_id: object) -> bool:
        try:
            return bool(self[str(question_id)])
        except KeyError:
            return False

    def __iter__(self) -> Iterator[Question]:
        return iter(self.questions())

    def __len__(self) -> int:
        return len(self.questions())

    @property
    def audit(self) -> dict[str, Any] | None:
        """What `spare3d audit --save` measured on this very release, if it has been run."""
        try:
            saved = dict(json.loads((self.path / AUDIT).read_bytes()))
        except (FileNotFoundError, ValueError):
            return None
        return saved if saved.get("release") == self.hash else None

    def library(
        self, solids: str | PathLike[str] | None = None, cache: str | PathLike[str] | None = None
    ) -> Library:
        """What rebuilds this release's solids. `solids` is where its STEP files now are."""
        limits = Limits(**{name: self.settings[name] for name in Limits.model_fields})
        return Library(solids, self.settings["size"], cache, limits, format=self.format)

    def recipes(self) -> Iterator[Recipe]:
        return (question.recipe for question in self.questions().select(["recipe"]))

    def prepared_library(
        self, solids: str | PathLike[str] | None, cache: str | PathLike[str] | None
    ) -> Library:
        """A library with every mesh that the release needs in its cache."""
        library = self.library(solids, cache)
        if self.manifest["catalogue"]:
            library.prepare(recipe.file for recipe in self.recipes() if recipe.file)
        return library


def _read_manifest(path: Path) -> dict[str, Any]:
    if not path.exists():
        raise Spare3dError(f"{path} does not exist")
    if not (path / MANIFEST).is_file():
        if not is_ours(path / WORK):
            raise Spare3dError(f"{path} is not a release: it has no {MANIFEST}")
        done = sum(1 for _ in (path / WORK).glob("markers/*.json"))
        raise Spare3dError(
            f"{path} is unfinished: it has {done} finished shards but no {MANIFEST};"
            " run the same build command again, without --part"
        )
    try:
        manifest = dict(json.loads((path / MANIFEST).read_text("utf-8")))
    except (ValueError, TypeError) as error:
        raise Spare3dError(f"{path / MANIFEST} is damaged: {error}") from None
    if manifest.get("format_version") not in range(1, FORMAT_VERSION + 1):
        raise Spare3dError(
            f"{path} has format version {manifest.get('format_version')}, and this spare3d reads"
            f" up to version {FORMAT_VERSION}; upgrade spare3d"
        )
    return manifest


def as_release(release: Release | str | PathLike[str]) -> Release:
    return release if isinstance(release, Release) else Release(release)

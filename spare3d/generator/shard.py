"""The one routine that builds a shard, wherever it runs."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from spare3d.drawing.raster import digest
from spare3d.files import atomically, checksum, json_digest
from spare3d.generator.allotment import Grant
from spare3d.generator.asking import Asker, Source, Stocked, attempts
from spare3d.generator.plan import Shard
from spare3d.generator.settings import Settings
from spare3d.generator.workspace import Workspace
from spare3d.outputs.release.rows import Row, RowWriter, row_of, writing_rows
from spare3d.sources.library import Library
from spare3d.tasks.question import Question
from spare3d.tasks.statement import Statement

Rows = dict[str, Row]  # of one place, by task


class Filled(NamedTuple):
    """What the finish needs to know of one question."""

    digests: Sequence[int]  # of its drawings, each once
    attempt: int
    cut: bool


class Marker(NamedTuple):
    """Written last: a shard with no marker, or with other checksums, is not there."""

    checksums: dict[str, str]  # by task
    slots: list[Filled | None]  # None where the slot's STEP solid gave no question
    rejections: dict[str, int]


class Job(NamedTuple):
    """What every shard of a build shares."""

    settings: Settings
    libraries: dict[str, Library]  # of the sources that are files
    workspace: Workspace

    def path(self, shard: Shard, task: str) -> Path:
        return self.workspace.folder / shard.file(task)

    def marker(self, shard: Shard) -> Marker | None:
        stored = self.workspace.load(f"markers/{shard.name}.json")
        if stored is None:
            return None
        slots = [slot and Filled(*slot) for slot in stored["slots"]]
        return Marker(stored["checksums"], slots, stored["rejections"])

    def is_built(self, shard: Shard) -> bool:
        marker = self.marker(shard)
        return marker is not None and all(
            (path := self.path(shard, task)).is_file() and checksum(path) == marker.checksums[task]
            for task in marker.checksums
        )

    def questions(
        self,
        shard: Shard,
        index: int,
        grant: Grant | None,
        rejections: Counter[str],
        first: int = 0,
    ) -> Iterator[tuple[Rows, Filled]]:
        """The place's possible questions."""
        place = shard.place(self.settings, index)
        source = grant and Source.given(
            Stocked.of(grant.model), self.libraries[place.source], grant.cut_first
        )
        ask = Asker(shard.tasks, self.settings.difficulty)
        for questions, attempt in attempts(place, ask, source, rejections, first):
            rows = {
                q.task: row_of(q) | {"id": self._id(q, shard.offset + index)} for q in questions
            }
            digests = {digest(q.picture(name).png()) for q in questions for name in q.names}
            is_cut = bool(source) and "cuts" in json.loads(questions[0].truth["recipe"])
            yield rows, Filled(sorted(digests), attempt, is_cut)

    def _id(self, question: Question, index: int) -> str:
        """Its mark follows from the build and the given drawings, so no other release has it."""
        shown = [digest(question.picture(n).png()) for n in question.names if n in question.given]
        return (
            f"{question.statement.digits(index)}-{json_digest([self.workspace.stamp, shown])[:6]}"
        )

    @contextmanager
    def writer(self, statement: Statement, path: Path) -> Iterator[RowWriter]:
        with (
            atomically(path, self.workspace.scratch) as temporary,
            writing_rows(temporary, statement) as rows,
        ):
            yield rows


def build_shard(job: Job, shard: Shard, grants: Sequence[Grant | None]) -> int:
    """Write the shard's files and then its marker. Returns how many questions it was to make."""
    rejections = Counter[str]()
    slots: list[Filled | None] = []
    with ExitStack() as stack:
        files = {
            each.name: stack.enter_context(job.writer(each, job.path(shard, each.name)))
            for each in shard.statements
        }
        for index, grant in zip(shard.indices, grants, strict=True):
            found = next(job.questions(shard, index, grant, rejections), None)
            slots.append(found[1] if found else None)
            if found:
                for task, file in files.items():
                    file.add(found[0][task])
    checksums = {task: checksum(job.path(shard, task)) for task in files}
    job.workspace.save(
        f"markers/{shard.name}.json", Marker(checksums, slots, dict(rejections))._asdict()
    )
    return len(shard.indices) * len(shard.tasks)

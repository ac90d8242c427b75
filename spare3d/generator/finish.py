"""The last stage, in one process: fill the gaps, replace repeats, and publish the release."""

import os
import shutil
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from spare3d.drawing.views import VIEWS, camera
from spare3d.errors import Impossible, Spare3dError
from spare3d.files import atomically, checksum, write_json
from spare3d.generator.allotment import Allotment
from spare3d.generator.asking import FILE_ATTEMPTS
from spare3d.generator.plan import Shard
from spare3d.generator.shard import Filled, Job, Marker, Rows
from spare3d.generator.workspace import Workspace
from spare3d.outputs.release import FORMAT_VERSION, MANIFEST, Release, release_hash
from spare3d.outputs.release.card import write_card
from spare3d.outputs.release.files import ShardFile
from spare3d.outputs.release.rows import read_rows
from spare3d.sources.families import SPLITS, split_counts
from spare3d.tasks.statement import Statement

MOST_REPEATS = 200  # in a row, which only a source that has few solids can give


class Drawn:
    """The digests of the drawings in the release, at 8 bytes each."""

    def __init__(self, digests: "array[int]") -> None:
        self._all = np.sort(np.frombuffer(digests, np.uint64))
        self._repeated = set(self._all[1:][self._all[1:] == self._all[:-1]].tolist())
        self._taken: set[int] = set()

    def keeps(self, digests: Sequence[int]) -> bool:
        """For a shard's question, in slot order: whether it is the first with its drawings."""
        return self._take(self._repeated.intersection(digests))

    def admits(self, digests: Sequence[int]) -> bool:
        """For a replacement: whether its drawings are new."""
        wanted = np.array(digests, np.uint64)
        absent = np.searchsorted(self._all, wanted) == np.searchsorted(self._all, wanted, "right")
        return bool(absent.all()) and self._take(set(digests))

    def _take(self, digests: set[int]) -> bool:
        if free := self._taken.isdisjoint(digests):
            self._taken |= digests
        return free


@dataclass
class Finisher:
    job: Job
    shards: list[Shard]
    allotment: Allotment | None
    drawn: Drawn
    rejections: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    cut: Counter[str] = field(default_factory=Counter)
    failed: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def mended(self, shard: Shard, marker: Marker) -> list[tuple[Path, dict[str, Any]]]:
        """Where each of the shard's files now is, with no gap or repeat, and its description."""
        self.rejections[shard.lead].update(marker.rejections)
        replaced: dict[int, Rows] = {}
        for index, filled in zip(shard.indices, marker.slots, strict=True):
            if not filled or not self.drawn.keeps(filled.digests):
                replaced[index], filled = self._replacement(shard, index, filled)
            self.cut.update(marker.checksums.keys() if filled.cut else ())
        files = []
        for statement in shard.statements:
            task, path = statement.name, self.job.path(shard, statement.name)
            if replaced:
                path = self._rewritten(shard, statement, marker, replaced)
            sha256 = checksum(path) if replaced else marker.checksums[task]
            named = {"task": task, "split": shard.split, "name": shard.file(task)}
            files.append((path, named | {"rows": len(shard.indices), "sha256": sha256}))
        return files

    def _replacement(self, shard: Shard, index: int, repeat: Filled | None) -> tuple[Rows, Filled]:
        rejections, failed = self.rejections[shard.lead], self.failed[shard.lead]
        place, repeats = shard.place(self.job.settings, index), 0
        grant = self.allotment.grant(place) if self.allotment else None
        first = repeat.attempt + 1 if repeat else FILE_ATTEMPTS
        if repeat:
            rejections["a drawing repeats"] += 1
        tries_own = repeat is not None
        while True:
            for rows, filled in (
                self.job.questions(shard, index, grant, rejections, first) if tries_own else ()
            ):
                if self.drawn.admits(filled.digests):
                    return rows, filled
                rejections["a drawing repeats"] += 1
                if not grant and (repeats := repeats + 1) == MOST_REPEATS:
                    raise self._exhausted(shard, index, "raise --primitives, or lower --questions")
            assert self.allotment and grant  # random CSG never runs out quietly
            rejections["a solid gave no question"] += 1
            failed[grant.model.sha256] += 1
            self.allotment.give_back(grant)
            grant = self.allotment.spare(place, failed)
            if grant is None:
                raise self._exhausted(
                    shard, index, "add files, or change --questions, --difficulty or --uses"
                )
            first, tries_own = first + FILE_ATTEMPTS, True

    def _exhausted(self, shard: Shard, index: int, remedy: str) -> Impossible:
        """The split can give its earlier places, and the later ones that need no mending."""
        settings, found = self.job.settings, index
        place = shard.place(settings, index)
        for each in self.shards:
            if (each.lead, each.split) == (shard.lead, shard.split):
                for later, filled in zip(each.indices, _marker(self.job, each).slots, strict=True):
                    found += bool(later > index and filled and self.drawn.keeps(filled.digests))
        most = found * sum(settings.split) // settings.split[SPLITS.index(place.split)]
        return Impossible(
            f"{settings.solids[settings.sources.index(place.source)]} can give about {most}"
            f" questions a task, not {settings.questions}: its {place.split} solids ran out in"
            f" {place.statement.name}; {remedy}"
        )

    def _rewritten(
        self, shard: Shard, statement: Statement, marker: Marker, replaced: dict[int, Rows]
    ) -> Path:
        """The shard's own file stays, so that a finish can start again."""
        built = self.job.path(shard, statement.name)
        rows, path = read_rows(built), built.with_suffix(".mended")
        with self.job.writer(statement, path) as writer:
            for index, filled in zip(shard.indices, marker.slots, strict=True):
                stored = next(rows) if filled else {}
                writer.add(replaced[index][statement.name] if index in replaced else stored)
        return path


def _marker(job: Job, shard: Shard) -> Marker:
    stored = job.marker(shard)
    assert stored
    return stored


def finish(
    job: Job,
    shards: list[Shard],
    allotment: Allotment | None,
    catalogue: dict[str, Any] | None,
    done: Callable[[int], object],
) -> None:
    digests = array("Q")
    for shard in shards:
        digests.extend(d for filled in _marker(job, shard).slots if filled for d in filled.digests)
    finisher, found = Finisher(job, shards, allotment, Drawn(digests)), []
    for shard in shards:
        found += finisher.mended(shard, _marker(job, shard))
        done(1)
    settings, workspace = job.settings, job.workspace
    tasks = [task.statement.name for task in settings.tasks]
    found.sort(key=lambda each: tasks.index(each[1]["task"]))
    files = [file for _, file in found]
    manifest = {
        "format_version": FORMAT_VERSION,
        "hash": release_hash(files),
        **workspace.identity,
        "tasks": [task.statement.to_json() for task in settings.tasks],
        "cameras": {name: camera(view, settings.size).tolist() for name, view in VIEWS.items()},
        "counts": dict.fromkeys(tasks, split_counts(settings.questions, settings.split)),
        "cut_first": {task: finisher.cut[task] for task in tasks},
        "rejections": {
            task: dict(sorted(counts.items())) for task, counts in finisher.rejections.items()
        },
        "catalogue": catalogue,
        "files": files,
    }
    _publish(Release(workspace.out, manifest), [path for path, _ in found], workspace)


def _publish(release: Release, built: list[Path], workspace: Workspace) -> None:
    """Nothing leaves the workspace until all is known to be there, and nothing is overwritten."""
    before = workspace.finished()
    if before and before.hash != release.hash:
        raise Impossible(
            f"the missing files of {release.path} come out otherwise here, as they may with other"
            " libraries; build it anew in another folder"
        )
    missing = set(missing_files(release))
    for file, path in zip(release.files, built, strict=True):
        if file in missing:
            with atomically(file.path, workspace.scratch) as temporary:
                try:
                    os.link(path, temporary)
                except OSError:  # a file system without hard links
                    shutil.copyfile(path, temporary)
    write_card(release, workspace.scratch)
    if not before:
        write_json(release.path / MANIFEST, release.manifest, workspace.scratch)


def missing_files(release: Release) -> list[ShardFile]:
    """One that is there but changed is refused, since the change may be a user's work."""
    for file in release.files:
        if file.path.exists() and not file.is_whole():
            raise Spare3dError(
                f"{file.path} is not as it was built; to have it restored, move it away and run"
                " this again"
            )
    return [file for file in release.files if not file.path.exists()]

"""`spare3d build`: catalogue, plan, shards and finish, each going on from what is already done."""

import logging
import os
from collections import Counter
from dataclasses import dataclass
from importlib.metadata import version
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from spare3d.claims import is_ours
from spare3d.drawing.styles import STYLES
from spare3d.errors import Impossible, Spare3dError
from spare3d.files import is_writable
from spare3d.generator.allotment import Allotment, Grant
from spare3d.generator.asking import Stocked
from spare3d.generator.catalogue import Selection, other_inputs, progress_of, read_batches
from spare3d.generator.finish import finish, missing_files
from spare3d.generator.plan import Shard, shards
from spare3d.generator.pools import Usable, sort_out
from spare3d.generator.settings import Settings
from spare3d.generator.shard import Job, build_shard
from spare3d.generator.supply import Stock, Supply
from spare3d.generator.trial import try_difficulty
from spare3d.generator.warmup import warm_up
from spare3d.generator.workspace import Workspace
from spare3d.outputs.release import Release
from spare3d.parallel import core_count, run_all, workers_for
from spare3d.paths import parse_local_path
from spare3d.progress import progress_bar
from spare3d.sources.library import Library
from spare3d.sources.model import Model
from spare3d.step.cache import default_cache
from spare3d.tasks.own import code_digest

TRIAL_QUESTIONS = 5
MOST_CAUSES = 5  # in one line of error

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Venue:
    """Where the work runs. Nothing here changes a byte of the release."""

    jobs: int | None
    scheduler: str | None
    part: tuple[int, int] | None
    progress: bool

    def takes(self, number: int) -> bool:
        return not self.part or number % self.part[1] == self.part[0] - 1


def build(
    out: str | PathLike[str],
    *,
    jobs: int | None = None,
    cache: str | PathLike[str] | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **settings: Any,
) -> Release:
    """Build a release in `out`, or go on with one. The settings are those of `spare3d build`."""
    _run(out, Settings.of(**settings), cache, Venue(jobs, scheduler, None, progress))
    return Release(out)


def build_part(
    out: str | PathLike[str],
    part: int,
    parts: int,
    *,
    jobs: int | None = None,
    cache: str | PathLike[str] | None = None,
    progress: bool = False,
    **settings: Any,
) -> None:
    """Do share `part` of `parts`, from 1, of the first unfinished parallel stage."""
    if not 1 <= part <= parts:
        raise Spare3dError(f"part {part}/{parts} does not exist: I/N needs I from 1 to N")
    _run(out, Settings.of(**settings), cache, Venue(jobs, None, (part, parts), progress))


def _run(
    out: str | PathLike[str], settings: Settings, cache: str | PathLike[str] | None, venue: Venue
) -> None:
    out = parse_local_path(out, "out")
    cache = parse_local_path(cache, "cache") if cache else None
    cores = core_count(venue.jobs)
    samples = [Selection(settings, number) for number in range(len(settings.roots))]
    identity = {
        "version": version("spare3d"),
        "settings": settings.recorded(),
        "inputs": [sample.digest for sample in samples] or None,
        "task_code": code_digest(settings.tasks),
    }
    workspace = Workspace(out.absolute(), identity)
    release = workspace.finished()
    read = release and release.manifest["catalogue"]
    for sample, (count, digest) in zip(samples, read["inputs"] if read else (), strict=False):
        if digest != sample.digest_of(count):
            raise other_inputs(workspace)
    if _is_whole(release) and not is_ours(workspace.folder):
        log.info("%s is already built", out)
        return
    with workspace.claimed(alone=not venue.part):
        try:
            if not _is_whole(workspace.finished()):
                cache = cache or _own_cache(workspace, venue)
                readers = 1 if venue.scheduler else cores
                libraries = {
                    name: Library(root, settings.size, cache, settings.limits, readers)
                    for name, root in settings.roots.items()
                }
                _stages(Job(settings, libraries, workspace), samples, venue)
        except Impossible:
            if not venue.part:
                workspace.discard()
            raise
        if not venue.part:
            workspace.discard()


def _own_cache(workspace: Workspace, venue: Venue) -> Path | None:
    """A cache that lasts for this build, where the user's cannot be counted on.

    Other nodes may not see this home folder, or may not write to it. All of them see OUT.
    """
    folder, fresh = workspace.folder / "cache", not (workspace.folder / "catalogue").exists()
    from_step = workspace.identity["inputs"] is not None
    elsewhere = (venue.part or venue.scheduler) and not os.environ.get("SPARE3D_CACHE")
    if from_step and fresh and (elsewhere or not is_writable(default_cache())):
        folder.mkdir(exist_ok=True)
    return folder if folder.exists() else None


def _is_whole(release: Release | None) -> bool:
    return release is not None and not missing_files(release)


def _stages(job: Job, samples: list[Selection], venue: Venue) -> None:
    allotment = catalogue = None
    warm_up(job.settings.grammars)
    STYLES[job.settings.style].warm_up()
    found = [_catalogue(job, sample, venue) for sample in samples]
    read = [models for models in found if models is not None]
    if len(read) < len(found):
        log.info("this part has read its files; once all have, run the parts again for the shards")
        return
    if samples:
        usable, dropped = sort_out(chain(*read), job.settings)
        for sample, models in zip(samples, read, strict=True):
            _require_solids(sample, models, usable, dropped)
        allotment = Allotment(usable, job.settings)
        catalogue = {
            "read": sum(map(len, read)),
            "inputs": [[len(m), s.digest_of(len(m))] for s, m in zip(samples, read, strict=True)],
            "programs": sum(bool(model.program) for model in chain(*read)),
            "usable": {split: len(found) for split, found in usable.items()},
            "skipped": dict(sorted(Counter(dropped.values()).items())),
            "skipped_files": dict(sorted(dropped.items())),
        }
    planned = list(shards(job.settings))
    _shards(job, [s for i, s in enumerate(planned) if venue.takes(i)], allotment, venue)
    if not venue.part:
        with progress_bar("finish", len(planned), "shards", venue.progress) as bar:
            finish(job, planned, allotment, catalogue, bar.update)


def _catalogue(job: Job, sample: Selection, venue: Venue) -> list[Model] | None:
    """Every sampled file's outcome; or None for a part, if there was still reading to do."""
    library = job.libraries[sample.source]
    while True:
        models, unread = progress_of(sample, job.workspace)
        if not unread:
            return [model._replace(folder=sample.source) for model in models]
        mine = [batch for number, batch in unread if venue.takes(number)]
        with progress_bar(
            "read", sum(len(b.entries) for b in mine), "files", venue.progress
        ) as bar:
            if venue.scheduler:
                arguments = [([batch], library, job.workspace) for batch in mine]
                for count in run_all(read_batches, arguments, None, venue.scheduler):
                    bar.update(count)
            else:
                read_batches(mine, library, job.workspace, bar.update)
        if venue.part:
            return None


def _require_solids(
    sample: Selection, models: list[Model], usable: Usable, dropped: dict[str, str]
) -> None:
    if not any(model.folder == sample.source for model in chain(*usable.values())):
        counts = Counter(dropped[model.name] for model in models).most_common(MOST_CAUSES)
        causes = ", ".join(f"{n} {why}" for why, n in counts) or "no STEP file"
        raise Impossible(f"{sample.settings.solids[0]} holds no usable solid: {causes}")


def _supply(job: Job, shard: Shard, allotment: Allotment | None) -> Supply:
    """Some of the solids of the shard's task and split, for a trial."""
    stocks = {}
    for name, library in job.libraries.items():
        assert allotment
        grants = allotment.grants[name, shard.lead, shard.split][: job.settings.shard_size]
        stocks[name] = Stock(library, [Stocked.of(grant.model) for grant in grants])
    return Supply(stocks)


def _shards(job: Job, planned: list[Shard], allotment: Allotment | None, venue: Venue) -> None:
    def arguments(shard: Shard) -> tuple[Job, Shard, list[Grant | None]]:
        places = (shard.place(job.settings, index) for index in shard.indices)
        return job, shard, [allotment.grant(place) if allotment else None for place in places]

    # The longest first, so that no worker is left with one at the end.
    waiting = sorted((s for s in planned if not job.is_built(s)), key=lambda s: -len(s.indices))
    if len(waiting) < len(planned):
        log.info(
            "going on from %d finished shards of %d", len(planned) - len(waiting), len(planned)
        )
    work = list(map(arguments, waiting))
    # If the cache has been emptied since the reading, one pass here spares one for each question.
    models = [grant.model for *_, grants in work for grant in grants if grant]
    for name, library in job.libraries.items():
        library.prepare(m.source for m in models if m.folder == name and not m.program)
    if job.settings.difficulty != (0, 1):
        firsts = {shard.lead: shard for _, shard, _ in reversed(work)}.values()
        supplies = [(shard.tasks[0], _supply(job, shard, allotment)) for shard in firsts]
        try_difficulty(job.settings, supplies, TRIAL_QUESTIONS)
    total = sum(len(shard.indices) * len(shard.tasks) for shard in waiting)
    jobs = workers_for(total, venue.jobs)
    with progress_bar("build", total, "questions", venue.progress) as bar:
        for count in run_all(build_shard, work, jobs, venue.scheduler):
            bar.update(count)

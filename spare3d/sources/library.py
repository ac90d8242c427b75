"""STEP files as solids: read under guard, through the cache, and found again by their hashes."""

import hashlib
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import groupby
from os import PathLike
from pathlib import Path

from spare3d.drawing.views import fineness
from spare3d.errors import Rejected, Spare3dError
from spare3d.paths import parse_local_path
from spare3d.primitives.mesh import Mesh
from spare3d.primitives.solid import Solid
from spare3d.sources.archives import TOO_LARGE
from spare3d.sources.containers import Entry, all_entries, deliver, is_program
from spare3d.sources.model import Model, program_model
from spare3d.sources.outcome import UNFIT, may_be_a_limit, outcome, solid_of
from spare3d.sources.recipe import Recipe, SourceFile
from spare3d.step.cache import MeshCache, default_cache
from spare3d.step.guard import Guard
from spare3d.step.limits import Limits, Mishap

# Apart from any library, which threads share and workers are sent.
_READERS: ContextVar["tuple[Library, list[Guard]] | None"] = ContextVar("readers", default=None)


class Library:
    """The STEP files at `root`, meshed for images of `size` px. `root` may be None for CSG.

    `format` is that of the release whose solids these are, which decides how files are meshed.
    """

    def __init__(
        self,
        root: str | PathLike[str] | None,
        size: int,
        cache: str | PathLike[str] | None = None,
        limits: Limits | None = None,
        jobs: int = 1,
        format: int = 2,
    ) -> None:
        # Absolute, since a library travels to workers that may have another working directory.
        self.root = parse_local_path(root, "solids").absolute() if root else None
        self.fineness, self.limits, self.jobs = fineness(size), limits or Limits(), jobs
        self.size, self.format = size, min(format, 2)  # Later formats have the same solids.
        cache_directory = parse_local_path(cache or default_cache(), "cache")
        self._cache = MeshCache(cache_directory.absolute(), self.fineness, self.format)

    @contextmanager
    def readers(self) -> Iterator[list[Guard]]:
        """This thread's child processes, which last until the outermost of these ends."""
        if (held := _READERS.get()) and held[0] is self:
            yield held[1]
            return
        guards = [Guard(self.limits) for _ in range(self.jobs)]
        token = _READERS.set((self, guards))
        try:
            yield guards
        finally:
            _READERS.reset(token)
            for guard in guards:
                guard.close()

    def read(
        self, wanted: Sequence[Entry], done: Callable[[int], object] = int, screened: bool = False
    ) -> list[Model]:
        """The outcome for each entry, in order. `done(1)` is called as each is settled.

        If `screened`, a file that is plainly no use for questions is skipped as early as can be.
        """
        assert self.root
        models: dict[Entry, Model] = {}
        for archive, members in _by_archive(wanted):
            hashes = self._cache.known_hashes(archive)
            for entry in members:
                sha256 = hashes.get(_alias(entry))
                if sha256 and (model := self._cached(entry.name, sha256, screened)):
                    models[entry] = model
        for entry in wanted:
            if entry.size > self.limits.most_bytes:
                models[entry] = Model(entry.name, skipped=TOO_LARGE)
        done(len(models))
        with self.readers() as guards:
            fresh = self._read_files(
                [entry for entry in wanted if entry not in models], guards, done, screened
            )
        for archive, members in _by_archive(fresh):
            self._cache.remember_hashes(archive, {_alias(e): fresh[e].sha256 for e in members})
        return [models.get(entry) or fresh[entry] for entry in wanted]

    def _read_files(
        self,
        wanted: list[Entry],
        guards: list[Guard],
        done: Callable[[int], object],
        screened: bool,
    ) -> dict[Entry, Model]:
        """This thread decompresses, a few files ahead of `jobs` threads with a reader each."""
        assert self.root
        futures: dict[Entry, Future[Model]] = {}
        idle, room = list(guards), threading.Semaphore(4 * self.jobs)
        failures: list[BaseException] = []

        def settle(entry: Entry, content: bytes | Rejected) -> Model:
            guard = idle.pop()
            try:
                if isinstance(content, Rejected):
                    return Model(entry.name, skipped=content.reason)
                return self.model(entry.name, content, guard, screened)
            except BaseException as failure:
                failures.append(failure)
                raise
            finally:
                idle.append(guard)
                room.release()
                done(1)

        def receive(entry: Entry, content: bytes | Rejected) -> None:
            room.acquire()
            if failures:
                raise failures[0]
            futures[entry] = pool.submit(settle, entry, content)

        pool = ThreadPoolExecutor(self.jobs)
        try:
            deliver(self.root, wanted, receive, self.limits.most_bytes)
            return {entry: future.result() for entry, future in futures.items()}
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _cached(self, name: str, sha256: str, screened: bool) -> Model | None:
        facts, mesh = self._cache.load(sha256) or (None, None)
        if facts is None:
            return None
        limits, unfit = facts.pop("limits"), facts.pop("unfit")
        if unfit and screened:
            return Model(name, sha256, skipped=unfit)
        if mesh and len(mesh.triangles) > self.limits.max_triangles:
            return Model(name, sha256, skipped="over the triangle limit")
        skipped = facts.get("skipped", "")
        # A file is read again only if other limits, or no screening, might let it through.
        if skipped in UNFIT or (may_be_a_limit(skipped) and limits != self.limits.model_dump()):
            return None
        return Model(name, sha256, **facts)

    def model(self, name: str, content: bytes, guard: Guard, screened: bool = False) -> Model:
        """The outcome for one file's bytes. If `screened`, one unfit for questions is skipped."""
        sha256 = hashlib.sha256(content).hexdigest()
        if is_program(name):
            return program_model(name, sha256, content, self.size)
        if model := self._cached(name, sha256, screened):
            return model
        read = partial(outcome, content, guard, self.size, self.limits, format=self.format)
        try:
            # Screened first in any case, so that what was drawn before changes no build.
            facts, mesh = read(screened=True)
            unfit = facts["skipped"] if facts.get("skipped") in UNFIT else ""
            if unfit and not screened:
                facts, mesh = read(screened=False)
        except Mishap as mishap:
            return Model(name, sha256, skipped=mishap.reason)
        self._cache.store(
            sha256, facts | {"limits": self.limits.model_dump(), "unfit": unfit}, mesh
        )
        return Model(name, sha256, **facts)

    def _mesh(self, source: SourceFile) -> Mesh | None:
        return (self._cache.load(source.sha256) or (None, None))[1]

    def file_solid(self, source: SourceFile) -> Solid:
        mesh = self._mesh(source)
        if mesh is None:
            self._mesh_again([source])
            mesh = self._mesh(source)
        if mesh is None:
            raise Spare3dError(f"{source.name} could not be meshed again")
        return solid_of(mesh, self.size, self.format)

    def solid(self, recipe: Recipe) -> Solid:
        """The recipe's solid before any option's cut."""
        if recipe.program:
            return recipe.applied(recipe.program.solid(self.fineness, patches=self.format > 1))
        assert recipe.file
        return recipe.applied(self.file_solid(recipe.file))

    def prepare(self, sources: Iterable[SourceFile]) -> None:
        """Put these files' meshes in the cache, with one pass over each archive."""
        self._mesh_again(source for source in sources if not self._cache.has(source.sha256))

    def _mesh_again(self, sources: Iterable[SourceFile]) -> None:
        with self.readers() as guards:
            self.fetch(sources, lambda source, content: self.model(source.name, content, guards[0]))

    def fetch(
        self, sources: Iterable[SourceFile], receive: Callable[[SourceFile, bytes], object]
    ) -> None:
        """Hand over each file's bytes, found by hash wherever it now lies under the root."""
        missing = {source.sha256: source for source in sources}

        def check(entry: Entry, content: bytes | Rejected) -> None:
            if isinstance(content, Rejected):
                return
            if source := missing.pop(hashlib.sha256(content).hexdigest(), None):
                receive(source, content)

        if missing and self.root:
            names = {Path(source.name).name for source in missing.values()}
            listed = all_entries(self.root)
            listed = [entry for entry in listed if entry.size <= self.limits.most_bytes]
            for same_name in (True, False):
                likely = [
                    e for e in listed if missing and (Path(e.name).name in names) == same_name
                ]
                deliver(self.root, likely, check, self.limits.most_bytes)
        if missing:
            first, *others = sorted(source.name for source in missing.values())
            more = f" (and {len(others)} more)" if others else ""
            where = (
                f"is not in {self.root}" if self.root else "is needed; give its place with --solids"
            )
            raise Spare3dError(f"the STEP file {first}{more} {where}")


def _by_archive(listed: Iterable[Entry]) -> Iterator[tuple[str, Iterator[Entry]]]:
    return groupby(sorted(entry for entry in listed if entry.member), lambda e: e.container)


def _alias(entry: Entry) -> str:
    return f"{entry.size} {entry.crc} {entry.member}"

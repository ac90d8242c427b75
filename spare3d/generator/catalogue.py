"""The first stage of a STEP build: read a seeded sample of the files, and freeze each outcome."""

import logging
import math
from collections.abc import Callable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

from spare3d.errors import Spare3dError
from spare3d.files import json_digest
from spare3d.generator.plan import SAMPLE, random_stream, task_groups
from spare3d.generator.pools import most_questions, sort_out
from spare3d.generator.settings import Settings
from spare3d.generator.workspace import Workspace
from spare3d.sources.containers import Entry, containers, entries, other_files, sealed
from spare3d.sources.library import Library
from spare3d.sources.model import Model

log = logging.getLogger(__name__)
SURPLUS = 1.25  # files read for each question, since some are dropped
LOOSE_FILES = 64  # in one batch
ARCHIVE_SHARES = 10  # batches of one archive; each node unpacks a solid block up to its own
FEWEST_MEMBERS = 8  # in a batch
AMPLE_USES = 4  # more files are read while some split would use its solids more often than this


class Batch(NamedTuple):
    """What one worker reads: some neighbouring members of one archive, or some loose files."""

    name: str
    entries: list[Entry]


class Selection:
    """The files in seeded order, a whole archive at a time, so that few archives are opened."""

    def __init__(self, settings: Settings, number: int = 0) -> None:
        """Of that source among those that are files."""
        self.source, self._root = list(settings.roots.items())[number]
        self.settings, self._number = settings.share_of(self.source), number
        self._containers = containers(self._root)
        if others := other_files(self._root):
            log.info("%s also holds %s, not read", self._root, others)
        self._entries = self._shuffled()
        wanted = SURPLUS * self.settings.questions * len(task_groups(settings))
        self._rounds = [list(islice(self._entries, math.ceil(wanted)))]

    def _shuffled(self) -> Iterator[Entry]:
        rng = random_stream(self.settings.seed, SAMPLE)
        for i in rng.permutation(len(self._containers)):
            listed = entries(self._root, self._containers[i])
            for entry in (listed[j] for j in rng.permutation(len(listed))):
                unread = entry.size > self.settings.most_bytes
                yield entry if unread else sealed(self._root, entry)

    @property
    def digest(self) -> str:
        """Changes with the files' names, and with the content of those first sampled."""
        return json_digest([self._containers, self._rounds[0]])

    def digest_of(self, read: int) -> str:
        """Changes with the content of any of the `read` files that a build took, in any round."""
        rounds = 0
        while sum(map(len, self._rounds[:rounds])) < read and self.batches(rounds):
            rounds += 1
        return json_digest(self._rounds[:rounds])

    def batches(self, round_number: int) -> list[Batch]:
        """Each round after the first doubles the sample. It is empty once the files run out."""
        while len(self._rounds) <= round_number:
            self._rounds.append(list(islice(self._entries, sum(map(len, self._rounds)))))
        wanted = sorted(self._rounds[round_number])
        loose = [entry for entry in wanted if not entry.member]
        packed = groupby((entry for entry in wanted if entry.member), lambda entry: entry.container)
        groups = []
        for members in (list(members) for _, members in packed):
            groups += _runs(members, max(FEWEST_MEMBERS, math.ceil(len(members) / ARCHIVE_SHARES)))
        groups += _runs(loose, LOOSE_FILES)
        return [
            Batch(f"catalogue/{self._number}-{round_number}-{i:05d}.json", group)
            for i, group in enumerate(groups)
        ]


def _runs(listed: list[Entry], length: int) -> list[list[Entry]]:
    return [listed[i : i + length] for i in range(0, len(listed), length)]


def read_batches(
    batches: list[Batch],
    library: Library,
    workspace: Workspace,
    done: Callable[[int], object] = int,
) -> int:
    """Those of one archive share one pass over it. Returns how many files were read."""
    with library.readers():
        for _, group in groupby(batches, lambda batch: batch.entries[0].container):
            together = list(group)
            wanted = [entry for batch in together for entry in batch.entries]
            models = iter(library.read(wanted, done, screened=True))
            for batch in together:
                read = list(islice(models, len(batch.entries)))
                # A time-out may fall differently another time, so the first outcome stands.
                if workspace.load(batch.name) is None:
                    workspace.save(
                        batch.name, {"models": read, "inputs": json_digest(batch.entries)}
                    )
    return sum(len(batch.entries) for batch in batches)


def other_inputs(workspace: Workspace) -> Spare3dError:
    return Spare3dError(
        f"{workspace.out} was built with other input files; name another folder, or delete it"
    )


def progress_of(
    sample: Selection, workspace: Workspace
) -> tuple[list[Model], list[tuple[int, Batch]]]:
    """The models read so far, and the numbered batches to read next: none, once it is whole."""
    models, settings = list[Model](), sample.settings
    for round_number in range(64):
        batches = sample.batches(round_number)
        stored = [workspace.load(batch.name) for batch in batches]
        for batch, each in zip(batches, stored, strict=True):
            if each and each.get("inputs") != json_digest(batch.entries):
                raise other_inputs(workspace)
        if unread := [(i, batch) for i, batch in enumerate(batches) if stored[i] is None]:
            return models, unread
        models += [Model(*fields) for each in stored if each for fields in each["models"]]
        ample = min(AMPLE_USES, math.ceil(settings.uses / 2))
        if (
            not batches
            or most_questions(sort_out(models, settings)[0], settings, ample) == settings.questions
        ):
            break
    return models, []

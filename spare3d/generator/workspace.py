"""An unfinished release: who may write to it, what it was started with, and what is done."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from spare3d.claims import claimed, discard, is_ours
from spare3d.errors import Spare3dError
from spare3d.files import atomically, json_digest, require_vacant, write_json
from spare3d.formatting import describe_changes
from spare3d.outputs.release import MANIFEST, WORK, Release


@dataclass(frozen=True)
class Workspace:
    out: Path  # absolute, since workers may have another working directory
    identity: dict[str, Any]  # the version, the settings, and hashes of the inputs and own tasks

    @property
    def folder(self) -> Path:
        return self.out / WORK

    @property
    def scratch(self) -> Path:
        return self.folder / "scratch"

    @cached_property
    def stamp(self) -> str:
        return json_digest(self.identity)

    def load(self, name: str) -> dict[str, Any] | None:
        """What `save` stored, or None if that is absent, damaged or another build's."""
        try:
            stored = json.loads((self.folder / name).read_bytes())
            if stored["stamp"] == self.stamp and stored["checksum"] == json_digest(stored["value"]):
                return dict(stored["value"])
        except (OSError, ValueError, KeyError, TypeError):
            pass
        return None

    def save(self, name: str, value: dict[str, Any]) -> None:
        stored = {"stamp": self.stamp, "checksum": json_digest(value), "value": value}
        with atomically(self.folder / name, self.scratch) as temporary:
            temporary.write_text(json.dumps(stored), encoding="utf-8")

    def finished(self) -> Release | None:
        """The release that is here already. Refuses a folder that holds anything else."""
        if (self.out / MANIFEST).exists():
            release = Release(self.out)
            self._require_same(release.manifest)
            return release
        if not is_ours(self.folder):
            require_vacant(self.out, but=WORK)  # another part may be making it this moment
        return None

    @contextmanager
    def claimed(self, alone: bool) -> Iterator[None]:
        """Parts share the folder, since they write different shards. A plain build has it alone."""
        # The listing comes first: another part makes the lock before anything else.
        if self.folder.exists() and any(self.folder.iterdir()) and not is_ours(self.folder):
            require_vacant(self.folder)
        with claimed(self.folder, f"another build is running in {self.out}", shared=not alone):
            self.scratch.mkdir(exist_ok=True)
            started = self.folder / "identity.json"
            if not started.exists():
                write_json(started, self.identity, self.scratch)
            try:
                self._require_same(json.loads(started.read_bytes()))
            except ValueError:  # cut short by a power failure; each marker's stamp still guards it
                write_json(started, self.identity, self.scratch)
            yield

    def _require_same(self, theirs: dict[str, Any]) -> None:
        before, now = (
            {"version": each["version"], **each["settings"]} for each in (theirs, self.identity)
        )
        changes = describe_changes(before, now)
        if not changes and theirs["inputs"] != self.identity["inputs"]:
            changes = ["other input files"]
        if not changes and theirs.get("task_code") != self.identity["task_code"]:
            changes = ["other code for its tasks"]
        if changes:
            raise Spare3dError(
                f"{self.out} was built with {'; '.join(changes)}; name another folder, or delete it"
            )

    def discard(self) -> None:
        discard(self.folder)
        with suppress(OSError):
            self.out.rmdir()  # only if that was all it held

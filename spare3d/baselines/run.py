"""A run's folder, and the record in it of what is trained there."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spare3d.baselines.settings import Training
from spare3d.claims import LOCK, claimed
from spare3d.errors import Spare3dError
from spare3d.files import require_vacant, write_json
from spare3d.formatting import describe_changes
from spare3d.outputs.release import Release

RECORD, BEST = "run.json", "best.pt"
PASSES = 20  # over the training split, unless the steps are given


@dataclass(frozen=True)
class Run:
    release: Release
    training: Training
    folder: Path

    @property
    def steps(self) -> int:
        questions = len(self.release.questions(self.training.task, "train"))
        return self.training.steps or math.ceil(PASSES * questions / self.training.batch)

    @property
    def identity(self) -> dict[str, Any]:
        resolved = {"steps": self.steps, "size": self.training.size or self.release.size}
        return {"release": self.release.hash} | self.training.model_dump() | resolved

    def finished(self) -> dict[str, Any] | None:
        """The record, if this run has ended. Refuses a folder that holds anything else."""
        try:
            record = dict(json.loads((self.folder / RECORD).read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            require_vacant(self.folder, but=LOCK)
            return None
        except (ValueError, TypeError):
            raise Spare3dError(f"{self.folder / RECORD} is damaged; name another --out") from None
        if changes := describe_changes(record, self.identity):
            raise Spare3dError(
                f"{self.folder} holds a run with {'; '.join(changes)};"
                " name another --out, or delete it"
            )
        return record if "predictions" in record else None

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """One training at a time. If it fails at once, the folder is free for other settings."""
        with claimed(self.folder, f"another training is running in {self.folder}"):
            write_json(self.folder / RECORD, self.identity)
            for half_written in self.folder.glob(".*.tmp"):  # by a kill, and as large as the model
                if half_written.is_file():
                    half_written.unlink()
            try:
                yield
            finally:
                (self.folder / LOCK).unlink()
                if [path.name for path in self.folder.iterdir()] == [RECORD]:
                    (self.folder / RECORD).unlink()

    def finish(self, **results: Any) -> dict[str, Any]:
        record = self.identity | results
        write_json(self.folder / RECORD, record)
        return record

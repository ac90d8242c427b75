"""What an export format must provide, and what it is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spare3d.answers import Worded
from spare3d.answers.kind import AnswerKind
from spare3d.drawing.styles import Style
from spare3d.outputs.prompts import Manner
from spare3d.outputs.release import Release
from spare3d.outputs.release.files import ShardFile
from spare3d.sources.library import Library


@dataclass(frozen=True)
class Target:
    """Where and how to export. It travels to each worker."""

    folder: Path
    style: Style
    size: int
    library: Library
    step_files: Path | None = None  # with --step: a folder of the source files, named by hash
    manner: Manner = field(default_factory=Manner)
    rotations: bool = False  # each question is asked again under each turn of its options

    @property
    def described(self) -> dict[str, Any]:
        """All that an export's prompts and images depend on, beside the release and rotations."""
        layout = self.manner.projection
        look = {"projection": layout and layout.name, "style": self.style.name, "size": self.size}
        return self.manner._asdict() | look


@dataclass(frozen=True)
class Format:
    write_file: Callable[[ShardFile, Target], Any]  # one Parquet file's questions, on any worker
    finish: Callable[[Release, Target, list[Any]], None] | None = None  # gets those results
    needs_solids: bool = False
    takes_step: bool = False
    holds: type = AnswerKind  # only the tasks whose answers are of this kind

    @property
    def prompts(self) -> bool:
        """Whether it is for language models."""
        return issubclass(self.holds, Worded)

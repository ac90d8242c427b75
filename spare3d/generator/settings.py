"""Everything that decides a release's bytes, and reading it as people type it."""

import re
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import (
    Field,
    InstanceOf,
    NonNegativeInt,
    PrivateAttr,
    field_validator,
    model_validator,
)

from spare3d.drawing.styles import PAPER, style_named
from spare3d.drawing.views import LARGEST_SIZE, PAGE
from spare3d.errors import Spare3dError, unknown
from spare3d.paths import parse_local_path
from spare3d.sources.families import RATIO, SPLITS
from spare3d.sources.grammars import CSG, GRAMMARS, PARTS
from spare3d.sources.parts.grammar import FEATURES
from spare3d.step.limits import Limits
from spare3d.tasks import PAPER_TASKS, listed, tasks_named
from spare3d.tasks.statement import MOST_QUESTIONS
from spare3d.tasks.task import Task

SHARD_SIZE = 250
MOST_SHARDS = 9_990  # of a task; the Hugging Face Hub allows 10,000 files in a folder


def _usual_shard_size(settings: dict[str, Any]) -> int:
    return max(SHARD_SIZE, -(-settings.get("questions", 0) // MOST_SHARDS))


class Settings(Limits):
    solids: tuple[str, ...] = (CSG,)  # grammars and paths
    questions: int = Field(default=500, ge=1, le=MOST_QUESTIONS)
    tasks: tuple[InstanceOf[Task], ...] = PAPER_TASKS
    profile: Literal["paper", "hard"] = "paper"
    seed: int = Field(default=0, ge=0, lt=2**128)
    size: int = Field(default=PAGE, le=LARGEST_SIZE)
    style: str = PAPER.name
    split: tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt] = RATIO
    all_in: Literal["train", "validation", "test"] | None = None
    difficulty: tuple[float, float] = (0.0, 1.0)
    primitives: tuple[int, int] | None = None  # or each grammar's usual ones
    hold_out: tuple[str, ...] = ()
    points: int = Field(default=10_000, ge=1, le=1_000_000)
    uses: int = Field(default=8, ge=1, le=1000)
    shard_size: int = Field(default_factory=_usual_shard_size, ge=1, le=100_000)
    # Found once, since a worker may have another working directory.
    _names: dict[str, str] = PrivateAttr(default_factory=dict)

    @property
    def sources(self) -> list[str]:
        """The name of each of `solids`, with no path of this machine."""
        return [self._names[source] for source in self.solids]

    @property
    def grammars(self) -> list[str]:
        return [source for source in self.solids if source in GRAMMARS]

    @property
    def roots(self) -> dict[str, Path]:
        """Where the files are, under each such source's name."""
        return {
            self._names[each]: Path(each).expanduser()
            for each in self.solids
            if each not in GRAMMARS
        }

    def primitives_of(self, grammar: str) -> tuple[int, int]:
        return self.primitives or GRAMMARS[grammar].usual

    def share_of(self, name: str) -> Self:
        """As if that source alone were to make its share of the questions, rounded up."""
        if len(self.solids) == 1:
            return self
        questions = self.questions // len(self.solids) + sum(self.split)
        solids = (self.solids[self.sources.index(name)],)
        return self.model_copy(update={"solids": solids, "questions": questions})

    @property
    def limits(self) -> Limits:
        return Limits(**{name: getattr(self, name) for name in Limits.model_fields})

    def recorded(self) -> dict[str, Any]:
        """As a release holds them, with no path of the machine that built it."""
        sources, limits = self.sources, self.limits.model_dump()
        named = {
            "solids": sources if len(sources) > 1 else sources[0],
            "tasks": [task.statement.name for task in self.tasks],
        }
        return named | self.model_dump(mode="json", exclude={*named, *limits}) | limits

    @model_validator(mode="before")
    @classmethod
    def _all_in_one_split(cls, typed: dict[str, Any]) -> dict[str, Any]:
        if (only := str(typed.get("all_in")).strip().lower()) in SPLITS:
            return {"split": [int(split == only) for split in SPLITS]} | typed
        return typed

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        self._names = {source: _name(source) for source in self.solids}
        style_named(self.style).telling(self.size)
        if self.all_in and self.grammars:
            raise ValueError("all_in: it is for files alone; random solids need only --split")
        if self.all_in and self.split[SPLITS.index(self.all_in)] != sum(self.split):
            raise ValueError(f"split: with every file in {self.all_in}, the others stay empty")
        for name in self.grammars:
            if self.primitives_of(name)[1] > (most := GRAMMARS[name].most):
                raise ValueError(f"primitives: LOW:HIGH must lie from 2 to {most} for {name}")
        if self.hold_out and PARTS not in self.solids:
            raise ValueError(f"hold_out: only {PARTS} has features with names")
        if len(set(self.sources)) < len(self.solids):
            [(name, _)] = Counter(self.sources).most_common(1)
            raise ValueError(f"solids: two are named {name}, and each question names its own")
        return self

    @field_validator("style", mode="before")
    @classmethod
    def _known_style(cls, typed: Any) -> str:
        return style_named(typed).name

    @field_validator("solids", mode="before")
    @classmethod
    def _sources(cls, typed: Any) -> Any:
        if not (sources := list(dict.fromkeys(map(_source, _each(typed))))):
            raise ValueError("name at least one")
        return sources

    @field_validator("profile", "all_in", mode="before")
    @classmethod
    def _lower(cls, typed: Any) -> Any:
        return typed.strip().lower() if isinstance(typed, str) else typed

    @field_validator("questions", "seed", "size", "points", "uses", "shard_size", mode="before")
    @classmethod
    def _not_a_flag(cls, typed: Any) -> Any:
        if isinstance(typed, bool):
            raise ValueError("input should be a whole number")
        return typed

    @field_validator("tasks", mode="before")
    @classmethod
    def _known_tasks(cls, typed: Any) -> Any:
        if not (chosen := tasks_named(typed)):
            raise ValueError("name at least one task")
        return chosen

    @field_validator("split", "difficulty", "primitives", mode="before")
    @classmethod
    def _numbers(cls, typed: Any, context: Any) -> Any:
        if typed is None and context.field_name == "primitives":
            return None
        parts = re.split(r"\s*[:/]\s*", typed.strip()) if isinstance(typed, str) else typed
        parts = list(parts) if isinstance(parts, list | tuple) else [parts]
        if context.field_name == "primitives" and len(parts) == 1:
            parts *= 2
        usual = cls.model_fields[context.field_name].default or GRAMMARS[CSG].usual
        example = ":".join(f"{part:g}" for part in usual)
        if len(parts) != example.count(":") + 1:
            raise ValueError(f"write it like {example}")
        return parts

    @field_validator("split")
    @classmethod
    def _some_split(cls, ratio: tuple[int, int, int]) -> tuple[int, int, int]:
        if not 0 < sum(ratio) <= 10_000:
            raise ValueError("its three parts must add up to between 1 and 10000")
        return ratio

    @field_validator("difficulty")
    @classmethod
    def _a_range(cls, span: tuple[float, float]) -> tuple[float, float]:
        if not 0 <= span[0] < span[1] <= 1:
            raise ValueError("LOW:HIGH must rise, from 0 to at most 1")
        return span

    @field_validator("primitives")
    @classmethod
    def _a_count(cls, span: tuple[int, int] | None) -> tuple[int, int] | None:
        if span and not 2 <= span[0] <= span[1]:
            raise ValueError("LOW:HIGH must start from 2 or more, with LOW first")
        return span

    @field_validator("hold_out", mode="before")
    @classmethod
    def _known_features(cls, typed: Any) -> Any:
        spelt = {re.sub(r"[\s_-]+", " ", name): name for name in FEATURES}
        words = [re.sub(r"[\s_-]+", " ", str(each).lower()) for each in listed(typed)]
        for word in words:
            if word not in spelt:
                raise unknown("feature", word, FEATURES)
        return sorted({spelt[word] for word in words})


def _source(typed: Any, folder: Path | None = None) -> str:
    """A grammar's name, or a path, which may be from `folder`."""
    if isinstance(typed, Path):
        return str(parse_local_path(typed, "solids").expanduser().absolute())
    if not isinstance(typed, str) or not typed.strip():
        raise Spare3dError(
            f"bad setting solids: give {', '.join(GRAMMARS)} or a path, not {typed!r}"
        )
    if (name := typed.strip().lower()) in GRAMMARS:
        return name
    if name.startswith(f"{CSG}:"):
        raise unknown("source", typed, GRAMMARS)
    path = parse_local_path(typed, "solids")
    return _source(folder / path.expanduser()) if folder else typed


def _each(typed: Any) -> list[Any]:
    return list(typed) if isinstance(typed, list | tuple) else [typed]


def _name(source: str) -> str:
    if source in GRAMMARS:
        return source
    name = Path(source).expanduser().resolve().name
    return f"./{name}" if name.lower().partition(":")[0] == CSG else name


def read_config(path: Path) -> dict[str, Any]:
    """A TOML file's settings. Keys may be in any case, with - or _, and under one table heading."""
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise Spare3dError(f"{path} is not valid UTF-8 TOML: {error}") from None
    settings: dict[str, Any] = {}
    known = [*Settings.model_fields, "jobs", "cache"]
    for heading, content in table.items():
        for key, value in content.items() if isinstance(content, dict) else [(heading, content)]:
            name = key.lower().replace("-", "_")
            if name not in known:
                raise Spare3dError(f"{path}: {unknown('setting', key, known)}")
            if name in settings:
                raise Spare3dError(f"{path} sets {name} twice")
            settings[name] = value
    if (
        not isinstance(settings.get("cache", ""), str)
        or not str(settings.get("jobs", 1)).isdecimal()
    ):
        raise Spare3dError(f"{path}: jobs must be a whole number, and cache a path in quotes")
    if "jobs" in settings:
        settings["jobs"] = int(settings["jobs"])
    # A path in a file means the same wherever the command is run.
    if "solids" in settings:
        settings["solids"] = [_source(each, path.parent) for each in _each(settings["solids"])]
    if "cache" in settings:
        settings["cache"] = path.parent / parse_local_path(settings["cache"], "cache").expanduser()
    if isinstance(tasks := settings.get("tasks"), str | list):
        settings["tasks"] = [
            str(path.parent / parse_local_path(each, "tasks")) if ".py" in each else each
            for each in map(str, listed(tasks))
        ]
    return settings

"""What the exports for language models share: each question as a prompt with its images."""

import inspect
import re
from collections.abc import Iterator
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from spare3d.answers import Worded
from spare3d.drawing.raster import png_of
from spare3d.outputs.exports.format import Target
from spare3d.outputs.figures.composite import COLUMNS, Shown, composite
from spare3d.outputs.prompts import Prompt, prompt_of
from spare3d.outputs.release.files import ShardFile
from spare3d.tasks import reasons

ROTATION_STEP = 10**8  # past the ids of a task, which all start alike
_PACKAGE_IMPORT = re.compile(r"^from (spare3d\.[\w.]+) import (?:\([^)]*\)|.*)\n", re.M)
# The columns of `Posed.facts`.
FACTS = {
    "id": pa.string(),
    "rotation": pa.int64(),
    "task": pa.string(),
    "split": pa.string(),
    "difficulty": pa.float64(),
    "options": pa.list_(pa.string()),
    "tolerance": pa.float64(),
    "reason": pa.string(),
    "reference": pa.string(),
}


class Posed(NamedTuple):
    """One question under one rotation of its options."""

    id: str
    rotation: int
    prompt: Prompt
    images: dict[str, bytes]  # PNGs in the prompt's order, by a file name
    facts: dict[str, Any]  # for the consumer's records, never for the model

    @property
    def number(self) -> int:
        """For a consumer that wants a whole number that no other row has."""
        return int(self.id.partition("-")[0]) + self.rotation * ROTATION_STEP

    @property
    def key(self) -> str:
        """For a consumer that wants no two rows alike. `spare3d score` reads it as an id."""
        return f"{self.id}-r{self.rotation}" if self.rotation else self.id


def posed(file: ShardFile, target: Target) -> Iterator[Posed]:
    statement, kind = file.statement, file.statement.answer
    assert isinstance(kind, Worded)
    truths = [*kind.taught, "difficulty", *reasons.columns(statement)]
    if target.manner.composite:
        truths += [*COLUMNS, *(f"{name}_svg" for name in statement.given_drawings)]
    for question in file.questions(["id", *statement.given_drawings, *statement.facts, *truths]):
        sheets: dict[tuple[Shown, ...], dict[str, bytes]] = {}
        for rotation in range(kind.rotations if target.rotations else 1):
            prompt = prompt_of(question, target.manner, rotation)
            if target.manner.composite and (shown := prompt.drawings) not in sheets:
                sheet = composite(question, shown, target.manner.projection)
                sheets[shown] = {f"{question.id}_composite_{rotation}.png": png_of(sheet)}
            images = sheets.get(prompt.drawings) or {
                f"{question.id}_{each.name}.png": question.png(each.name)
                for each in prompt.drawings
            }
            facts = {
                "id": question.id,
                "rotation": rotation,
                "task": file.task,
                "split": file.split,
            }
            facts |= {"difficulty": question.difficulty, "options": prompt.options}
            facts["reason"] = "" if target.manner.blind else reasons.explanation(question, rotation)
            facts["reference"] = question.truth.get("reference", "")
            yield Posed(question.id, rotation, prompt, images, facts | {"tolerance": kind.slack})


def posed_with_files(file: ShardFile, target: Target) -> Iterator[tuple[Posed, list[str]]]:
    """Each with its images on disk, and their paths from the task's folder."""
    folder = Path("images", Path(file.name).stem)  # one a shard, so that none grows large
    (target.folder / file.task / folder).mkdir(parents=True)
    written: set[str] = set()
    for each in posed(file, target):
        for name in each.images.keys() - written:
            (target.folder / file.task / folder / name).write_bytes(each.images[name])
            written.add(name)
        yield each, [(folder / name).as_posix() for name in each.images]


def short_name(task: str) -> str:
    """As harnesses name things."""
    return f"spare3d_{task.replace('-', '_')}"


def write_harness_file(name: str, path: Path) -> None:
    """Write the module `name` of `harness/` to `path`, with its spare3d imports inlined."""
    source = files("spare3d.outputs.exports.harness").joinpath(name).read_text("utf-8")
    path.write_text(_inline_imports(source, set()), encoding="utf-8")


def _inline_imports(source: str, inlined_modules: set[str]) -> str:
    """Replace each import from spare3d by its module's source, unless in `inlined_modules`."""

    def get_module_body(statement: re.Match[str]) -> str:
        if (module_name := statement[1]) in inlined_modules:
            return ""
        inlined_modules.add(module_name)
        body = inspect.getsource(import_module(module_name)).split('"""\n', 1)[1]
        return _inline_imports(body, inlined_modules) + "\n"

    return _PACKAGE_IMPORT.sub(get_module_body, source)

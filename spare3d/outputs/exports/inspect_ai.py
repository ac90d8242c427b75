"""Samples for Inspect AI as JSON Lines, with their images and the file that defines the tasks."""

from typing import Any

from spare3d.answers import Worded
from spare3d.files import write_json
from spare3d.outputs.exports.format import Format, Target
from spare3d.outputs.exports.parts import join_text, part_path, splits, write_json_lines
from spare3d.outputs.exports.posing import Posed, posed_with_files, short_name, write_harness_file
from spare3d.outputs.messages import content_of
from spare3d.outputs.release import Release
from spare3d.outputs.release.files import ShardFile

# Inspect finds tasks by reading the file for this decorator, so each is written out.
_TASK = """

@task
def {name}(split: str = "{split}") -> Task:
    return questions("{task}", split)
"""


def _sample(each: Posed, paths: list[str]) -> dict[str, Any]:
    content = content_of(each.prompt.text, ({"type": "image", "image": path} for path in paths))
    return {
        "id": each.key,
        "input": [{"role": "user", "content": content}],
        "target": each.prompt.answer,
        "metadata": each.facts,
    }


def write_file(file: ShardFile, target: Target) -> None:
    samples = (_sample(each, paths) for each, paths in posed_with_files(file, target))
    write_json_lines(part_path(file, target), samples)


def finish(release: Release, target: Target, results: list[None]) -> None:
    for (task, split), parts in splits(release, target).items():
        join_text(parts, target.folder / task / f"{split}.jsonl")
    facts = {"release": release.hash, "rotations": target.rotations, **target.described}
    write_json(target.folder / "export.json", facts)
    write_harness_file("inspect_tasks.py", path := target.folder / "tasks.py")
    with path.open("a", encoding="utf-8") as file:
        for task in release.tasks:
            last = release.questions(task).files[-1].split  # test, if it is there
            file.write(_TASK.format(name=short_name(task), task=task, split=last))
    write_harness_file("inspect_predictions.py", target.folder / "predictions.py")


FORMAT = Format(write_file, finish, holds=Worded)

"""Conversations for supervised fine-tuning: JSON Lines of messages, with their images as files."""

import logging

from spare3d.answers import Worded
from spare3d.files import write_json
from spare3d.outputs.exports.format import Format, Target
from spare3d.outputs.exports.parts import join_text, part_path, splits, write_json_lines
from spare3d.outputs.exports.posing import posed_with_files, short_name
from spare3d.outputs.messages import true_reply
from spare3d.outputs.release import Release
from spare3d.outputs.release.files import ShardFile

log = logging.getLogger(__name__)

# How LLaMA-Factory is told of this layout.
_LAYOUT = {
    "formatting": "sharegpt",
    "columns": {"messages": "messages", "images": "images"},
    "tags": {
        "role_tag": "role",
        "content_tag": "content",
        "user_tag": "user",
        "assistant_tag": "assistant",
    },
}


def write_file(file: ShardFile, target: Target) -> None:
    rows = (
        {
            **each.facts,
            "messages": [
                {"role": "user", "content": each.prompt.text},
                {"role": "assistant", "content": reply},
            ],
            "images": [f"{file.task}/{path}" for path in paths],
        }
        for each, paths in posed_with_files(file, target)
        if (reply := true_reply(each.prompt.answer, each.facts))
    )
    write_json_lines(part_path(file, target), rows)


def finish(release: Release, target: Target, results: list[None]) -> None:
    listed = {}
    for (task, split), parts in splits(release, target).items():
        join_text(parts, path := target.folder / task / f"{split}.jsonl")
        if path.stat().st_size:  # a loader stops at an empty file
            name = f"{short_name(task)}_{split}"
            listed[name] = {"file_name": f"{task}/{split}.jsonl", **_LAYOUT}
    write_json(target.folder / "dataset_info.json", listed)
    for task in release.tasks:
        if lacking := sum(each.answer == "" for each in release.questions(task).select(["answer"])):
            log.info("leaving out %d of %s, whose solids have no program to learn", lacking, task)


FORMAT = Format(write_file, finish, holds=Worded)

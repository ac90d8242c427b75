"""A folder of tasks for lmms-eval's `--include_path`, with their questions as Parquet."""

import pyarrow as pa

from spare3d.answers import SolidAnswer, Worded
from spare3d.outputs.exports.format import Format, Target
from spare3d.outputs.exports.parts import IMAGES, join_batches, part_path, splits, write_batches
from spare3d.outputs.exports.posing import FACTS, posed, short_name, write_harness_file
from spare3d.outputs.release import Release
from spare3d.outputs.release.files import ShardFile

SCHEMA = pa.schema(
    {
        **FACTS,
        "prompt": pa.string(),
        "answer": pa.string(),
        "images": IMAGES,
    },
    # As images, which it then leaves out of its logs.
    metadata={"huggingface": '{"info": {"features": {"images": [{"_type": "Image"}]}}}'},
)
_TASK = """\
task: {name}{suffix}
tag: spare3d{suffix}
dataset_path: parquet
dataset_kwargs:
  data_files:
    {split}: {task}/{split}.parquet
test_split: {split}
output_type: generate_until
doc_to_visual: !function utils.doc_to_visual
doc_to_text: !function utils.doc_to_text
doc_to_messages: !function utils.doc_to_messages
doc_to_target: answer
process_results: !function utils.{judge}
generation_kwargs:
  max_new_tokens: 2048
  temperature: 0
  do_sample: false
  until: ["<|endoftext|>"]  # the default, a blank line, would cut reasoning short
metadata:
  version: "{release}"
metric_list:
"""
_METRIC = """\
  - metric: {0}
    aggregation: !function utils.{0}
    higher_is_better: true
"""


def write_file(file: ShardFile, target: Target) -> None:
    rows = (
        {
            **each.facts,
            "prompt": each.prompt.text,
            "answer": each.prompt.answer,
            "images": [{"bytes": image} for image in each.images.values()],
        }
        for each in posed(file, target)
    )
    write_batches(part_path(file, target), rows, SCHEMA)


def finish(release: Release, target: Target, results: list[None]) -> None:
    judge, metrics = "process_results", ["accuracy"]
    if target.rotations:
        judge, metrics = "process_rotated_results", ["accuracy", "circular_accuracy"]
    for (task, split), parts in splits(release, target).items():
        join_batches(parts, target.folder / task / f"{split}.parquet", SCHEMA)
        name, suffix = short_name(task), "" if split == "test" else f"_{split}"
        text = _TASK.format(
            name=name, suffix=suffix, task=task, split=split, judge=judge, release=release.hash
        )
        partly = ["reward"] if isinstance(release.statement(task).answer, SolidAnswer) else []
        (target.folder / f"{name}{suffix}.yaml").write_text(
            text + "".join(map(_METRIC.format, metrics + partly))
        )
    write_harness_file("lmms_utils.py", target.folder / "utils.py")


FORMAT = Format(write_file, finish, holds=Worded)

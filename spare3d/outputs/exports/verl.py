"""Parquet for reinforcement learning with verl, and the reward for its data source."""

import pyarrow as pa

from spare3d.answers import Worded
from spare3d.errors import Spare3dError
from spare3d.outputs.exports.format import Format, Target
from spare3d.outputs.exports.parts import IMAGES, join_batches, part_path, splits, write_batches
from spare3d.outputs.exports.posing import FACTS, posed, write_harness_file
from spare3d.outputs.messages import NO_REWARD
from spare3d.outputs.release import Release
from spare3d.outputs.release.files import ShardFile

SCHEMA = pa.schema(
    {
        "data_source": pa.string(),
        "prompt": pa.list_(pa.struct({"role": pa.string(), "content": pa.string()})),
        "images": IMAGES,
        "ability": pa.string(),
        "reward_model": pa.struct({"style": pa.string(), "ground_truth": pa.string()}),
        "extra_info": pa.struct({"index": pa.int64(), **FACTS}),
    }
)


def write_file(file: ShardFile, target: Target) -> None:
    if target.manner.cadquery:
        raise Spare3dError(NO_REWARD)
    rows = (
        {
            "data_source": f"spare3d/{file.task}",  # verl reports each source's reward apart
            "prompt": [{"role": "user", "content": each.prompt.text}],
            "images": [{"bytes": image} for image in each.images.values()],
            "ability": "spatial reasoning",
            "reward_model": {"style": "rule", "ground_truth": each.prompt.answer},
            "extra_info": each.facts | {"index": each.number},
        }
        for each in posed(file, target)
    )
    write_batches(part_path(file, target), rows, SCHEMA)


def finish(release: Release, target: Target, results: list[None]) -> None:
    for (task, split), parts in splits(release, target).items():
        join_batches(parts, target.folder / task / f"{split}.parquet", SCHEMA)
    write_harness_file("verl_reward.py", target.folder / "reward.py")
    write_harness_file("verl_reward_manager.py", target.folder / "reward_manager.py")


FORMAT = Format(write_file, finish, holds=Worded)

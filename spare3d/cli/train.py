"""`spare3d train`."""

import shlex
from pathlib import Path
from typing import Any

import click

from spare3d.cli import options
from spare3d.cli.options import setting


@click.command(
    "train", epilog="Example: spare3d train my-release --task isometric-to-pose --model vgg16"
)
@options.release
@options.once("task", required=True, metavar="T", help="The task to learn.")
@setting(
    "model",
    "M",
    "For a choice task resnet50, vgg16, bagnet or any timm backbone; else pix2pix, pix2pix-small,"
    " foldingnet or atlasnet.",
    "the first that fits",
)
@setting("formulation", "binary|metric", "For the two tasks with drawings as options.", "binary")
@setting("encoder", "M", "The backbone before a point decoder.", "resnet18")
@click.option("--pretrained", is_flag=True, help="Start from timm's weights, which it downloads.")
@click.option(
    "--blind", is_flag=True, help="Hide the given views, to see what shortcuts alone score."
)
@click.option("--stream", is_flag=True, help="Train on fresh questions, not the training split.")
@setting("steps", "N", "Batches to train on.", "20 passes over the split")
@setting("batch", "N", "Questions in a batch.", 32)
@setting("learning-rate", "R", "At its peak.", "the model's own")
@setting("size", "PX", "Scale the drawings to this side.", "the release's")
@setting("seed", "S", "For the first weights and the order of questions.", 0)
@setting("out", "DIR", "The run's folder.", "under runs/")
@setting("device", "cpu|cuda:N", "Where to train.", "a GPU if there is one")
@options.solids
@options.cache
@options.jobs
def command(release: Path, **values: Any) -> None:
    """Train a baseline on RELEASE, or go on with one, and predict the test split."""
    from spare3d.baselines.train import train

    trained = train(release, progress=True, **options.typed(values))
    record = trained.record
    click.echo(
        f"The best validation {record['measure']} is {record['validation']:.3f}, at step"
        f" {record['best_step']} of {record['steps']}. To score its test predictions, run:"
    )
    words = ["spare3d", "score", release, trained.predictions, "--task", record["task"]]
    click.echo(shlex.join(map(str, words)))

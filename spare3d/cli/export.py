"""`spare3d export`."""

from pathlib import Path
from typing import Any

import click

from spare3d.cli import options


@click.command("export", epilog="Example: spare3d export my-release my-folders --format folders")
@options.release
@options.out
@click.option(
    "--format",
    required=True,
    metavar="FORMAT",
    help="folders, views, webdataset or croissant; or, for language models, vlmevalkit, lmms-eval,"
    " inspect, verl or chat.",
)
@options.once("task", metavar="T", help="Only this task.")
@options.once("split", metavar="S", help="Only this split.")
@options.look
@click.option("--rotations", is_flag=True, help="Ask under all four rotations of the options.")
@click.option("--blind", is_flag=True, help="Leave the front, top and right views out of prompts.")
@click.option("--cadquery", is_flag=True, help="Ask for a solid as a CadQuery script, not as JSON.")
@click.option("--step", is_flag=True, help="Add each question's solid, as solid.step.")
@options.solids
@options.cache
@options.jobs
def command(release: Path, out: Path, **values: Any) -> None:
    """Write RELEASE to the new folder OUT in another form."""
    from spare3d.outputs.exports import export

    click.echo(f"Exported to {export(release, out, progress=True, **values)}.")

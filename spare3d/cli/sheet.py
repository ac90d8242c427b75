"""`spare3d sheet`."""

import re
from pathlib import Path
from typing import Any

import click

from spare3d.cli import options


@click.command("sheet", epilog="Example: spare3d sheet my-release exam.pdf --test --count 20")
@options.release
@options.out
@click.option("--test", is_flag=True, help="A test to print, with its answer key on the last page.")
@options.several("tasks", "A,B", "Only these.", "all; for a test, those answered in text", "--task")
@options.once("split", metavar="S", help="Only this split.  [default: all; for a test, test]")
@click.option("--count", default=10, metavar="N", show_default=True, help="Questions in all.")
@click.option("--seed", default=0, metavar="S", show_default=True, help="Picks the questions.")
@options.several("ids", "A,B", "These questions.", "a sample")
@click.option("--witnesses", is_flag=True, help="Mark where each distractor is contradicted.")
@click.option("--paper", default="a4", metavar="a4|letter", show_default=True, help="Page size.")
@options.style("the release's")
@click.option(
    "--size",
    type=int,
    metavar="PX",
    help="The side of each drawing in a PNG or SVG.  [default: 200]",
)
@click.option("--force", is_flag=True, help="Replace OUT if it exists.")
def command(release: Path, out: Path, tasks: str | None, ids: str | None, **values: Any) -> None:
    """Lay out some of RELEASE's questions in OUT: a .pdf, .png or .svg."""
    from spare3d.outputs.sheet import sheet
    from spare3d.tasks import listed

    names = list(map(str, listed(tasks or "")))
    named = re.findall(r"[^,;\s]+", ids or "")
    written = sheet(release, out, tasks=names, ids=named, progress=True, **values)
    click.echo(f"Wrote {len(written)} question{'s' * (len(written) > 1)} to {out}.")
